#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "service/core/database/database.h"
#include "service/core/database/listing.h"
#include "service/postgres/conninfo.h"
#include "service/postgres/headroom.h"
#include "service/postgres/pool.h"

namespace tablegc::postgres {

// One PostgreSQL server with its standbys, and the connections to them. Thread-safe.
class Cluster {
 public:
  // If there are standbys, one of the connections is reserved for queries to them. Work on archives
  // opens its own connections, to `direct` if that is given.
  Cluster(Conninfo primary, std::vector<Conninfo> standbys, Pool::Options pool,
          std::optional<Conninfo> direct = std::nullopt);

  // The database connects on first use. The cluster must outlive the database.
  std::unique_ptr<Database> Open(const std::string& database);

  // Lists the server's databases. The query runs in the database that the connection string names,
  // or in `postgres` if that fails.
  absl::StatusOr<std::vector<ListedDatabase>> List();

  // Makes every call under way, and every later one, fail as Unavailable.
  void Close() {
    pool_.Close();
    registry_pool_.Close();
  }

 private:
  const Conninfo primary_;
  const Conninfo direct_;
  const std::vector<Conninfo> standbys_;
  const std::string password_file_;
  Pool pool_;
  Pool registry_pool_;  // Has one connection, for registries in other databases.
  HeadroomGauge gauge_;
};

}  // namespace tablegc::postgres
