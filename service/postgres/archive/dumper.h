#pragma once

#include <memory>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/watched_connection.h"

namespace tablegc::postgres {

// Makes a Dumper that runs pg_dump, pg_restore and rclone. The pool must outlive it.
std::unique_ptr<Dumper> MakeDumper(DirectAccess access);

}  // namespace tablegc::postgres
