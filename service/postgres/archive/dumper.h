#pragma once

#include <memory>
#include <string>

#include "service/core/database/dumper.h"
#include "service/postgres/conninfo.h"
#include "service/postgres/pool.h"

namespace tablegc::postgres {

struct ArchiveAccess {
  Pool& pool;
  std::string pooled;  // The connection string that all other work uses.
  Conninfo direct;
  std::string database;
  std::string password_file;  // If set, the password is read from this file.
};

// Makes a Dumper that runs pg_dump, pg_restore and rclone. The pool must outlive it.
std::unique_ptr<Dumper> MakeDumper(ArchiveAccess access);

}  // namespace tablegc::postgres
