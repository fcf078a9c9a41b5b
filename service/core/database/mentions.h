// References to tables that the catalog does not track: names in the bodies of functions, in
// pg_cron's jobs and in pg_partman's configuration.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/name.h"
#include "service/core/database/oid.h"

namespace tablegc {

struct MentionIndex {
  struct Source {
    std::string what;    // Such as "the body of function public.audit()".
    Oid function = 0;    // 0 for a job or a setting.
    std::string schema;  // The schema that the function is in.
  };
  struct Mention {
    std::string schema;  // Empty if the name stands alone, and so could be in any schema.
    size_t source = 0;   // The index in `sources` of the code that has the name.
  };

  std::vector<Source> sources;
  absl::flat_hash_map<std::string, std::vector<Mention>> by_name;
};

struct Mentions {
  std::vector<std::shared_ptr<const MentionIndex>> indexes;
  // Set if pg_partman is installed, but our role may not read its configuration.
  std::string partman_schema;
  std::map<TableName, std::string> partman_retention;  // By parent, for the sets that have one.
  std::string partman_grant;  // The GRANT statements that would let our role read it.
};

}  // namespace tablegc
