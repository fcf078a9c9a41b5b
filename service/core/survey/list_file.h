// The file of a rule's `unless_listed`: a list of names, or dbt's manifest.json.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/name.h"
#include "service/core/database/table.h"
#include "service/core/policy/policy.h"

namespace tablegc {

struct ListFile {
  // Whether the file names the table or schema, in any spelling.
  bool Names(const TableName& name) const;

  // Whether any name in the file could be in the schema.
  bool Mentions(const std::string& schema) const { return has_bare_names || Names({schema}); }

  std::set<TableName> names;                     // An empty schema stands for any schema.
  std::optional<std::set<std::string>> schemas;  // The schemas of a manifest's models and seeds.
  bool has_bare_names = false;                   // The file has a name without a schema.
  // When the file was written, or the manifest generated. The file cannot name a table that was
  // created later.
  absl::Time written;
};

// Finds the tables that a file does not name, but that may be live all the same. Rules and vetoes
// both use this class, so that a sweep keeps what the file's own rule keeps.
class ListReach {
 public:
  // `schemas_rule` is the file's rule if that rule selects whole schemas, and otherwise null.
  ListReach(const ListFile& list, const Rule* schemas_rule);

  ListGap GapFor(const Table& table) const;

 private:
  const ListFile& list_;
  const bool about_schemas_;
  // The file is a manifest, and none of its models is in a schema that the rule selects.
  bool of_other_target_ = false;
};

// Every batch asks for the file, so it is parsed again only when it has changed. A file that names
// nothing is an error. Errors name the file. Thread-safe.
absl::StatusOr<std::shared_ptr<const ListFile>> ReadListFile(const std::string& path);

}  // namespace tablegc
