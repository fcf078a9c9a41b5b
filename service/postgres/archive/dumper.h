#pragma once

#include <memory>
#include <string>

#include "service/core/database/archives.h"

namespace tablegc::postgres {

struct ProgramLogin {
  std::string conninfo;  // Without any secret.
  std::string password;
  std::string password_file;  // If set, it has the password.
};

// On pg_dump, pg_restore and rclone.
std::unique_ptr<Dumper> MakeDumper(ProgramLogin login);

}  // namespace tablegc::postgres
