// The facts that only `report` needs.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "service/core/database/mentions.h"
#include "service/core/database/oid.h"

namespace tablegc {

// The facts of one table or materialized view.
struct Profile {
  int64_t columns = 0;  // A hash of the columns' names and types, in any order.
  int64_t column_count = 0;
  int64_t indexes = 0;
  int64_t foreign_keys = 0;
  bool has_key = false;
  bool has_airbyte_columns = false;
  bool owner_has_left = false;  // The owner cannot log in.
  bool has_rows = false;
  // No row has been written since this time, as an ANALYZE or the table's files show.
  absl::Time unwritten_since = absl::InfiniteFuture();
};

struct Profiles {
  absl::flat_hash_map<Oid, Profile> of_tables;
  std::map<Oid, std::string> comments;  // On relations and schemas.
  // The schemas with a routine that can be called, or with a sequence that no table owns.
  std::set<Oid> schemas_with_code;
  MentionIndex statements;  // From pg_stat_statements.
  // How often pg_dump has run since the counters started, on the server and the named standbys.
  // Dumps of some tables, and dumps without rows, count too.
  int64_t dumps = 0;
  absl::Time last_dump = absl::InfinitePast();  // The server records this from version 16 on.
  // The database existed when the counters started. A copy of a template has its rows without
  // any write being counted.
  bool predates_counters = false;
  // No other session can still have counts to report.
  bool all_reported = false;
};

}  // namespace tablegc
