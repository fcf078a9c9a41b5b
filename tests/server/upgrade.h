#pragma once

#include <memory>

#include "tests/support/postgres_server.h"
#include "tests/support/process.h"

namespace tablegc::testing {

// Stops `old`, runs pg_upgrade on it, and returns the new server, which is running.
inline std::unique_ptr<PostgresServer> Upgraded(PostgresServer& old) {
  old.Stop();
  auto upgraded = std::make_unique<PostgresServer>();
  upgraded->Connect("postgres", "postgres")("DROP DATABASE app WITH (FORCE)");
  upgraded->Connect("postgres", "postgres")("DROP ROLE gc, app");
  upgraded->Stop();
  const TempDir work;
  GiveToUnprivileged(work.path());
  MustExecute(
      {{"env", "-C", work.path(), PostgresProgram("pg_upgrade"), "-U", "postgres", "-b",
        PostgresProgram(""), "-B", PostgresProgram(""), "-d", old.data(), "-D", upgraded->data()},
       "",
       true});
  upgraded->Start();
  return upgraded;
}

}  // namespace tablegc::testing
