#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/model/catalog.h"
#include "tests/support/postgres_server.h"

namespace tablegc::testing::model {

enum class Place { kHome, kQuarantine, kGone };

// What the server shows of one table.
struct Seen {
  Place place = Place::kGone;
  std::string name;  // The table's present name.
  Ids parents;
  std::string changed_by;  // The transaction that last changed its row in pg_class.
  int64_t own_rows = 0;
  std::string checksum;      // A checksum of the table's own rows.
  int64_t rows_through = 0;  // The number of rows, including those of the table's descendants.
};

// One entry for each table of the catalog.
using Sight = std::vector<Seen>;

// Follows the tables of a catalog by their OIDs. It knows nothing of tablegc's own tables.
class Watcher {
 public:
  // The tables must still have their original names.
  Watcher(const Catalog& catalog, Sql& sql);

  // Reads the state of every table. No table may be moved during this call.
  Sight Look();

 private:
  void ReadRows(Sight& sight);

  const Catalog& catalog_;
  Sql& sql_;
  std::string oids_;  // As an SQL array, in the catalog's order.
};

}  // namespace tablegc::testing::model
