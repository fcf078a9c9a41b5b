#pragma once

#include <string>

#include "service/core/database/oid.h"

namespace tablegc {

// One of a server's databases.
struct ListedDatabase {
  std::string name;
  Oid oid = 0;
  bool ordinary = false;  // The database is not a template, and our role may connect to it.
};

}  // namespace tablegc
