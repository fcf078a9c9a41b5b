// The file of a rule's `unless_listed`: a list of names, or dbt's manifest.json.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/name.h"

namespace tablegc {

struct ListFile {
  // Whether the file names the table or schema, in any spelling.
  bool Names(const TableName& name) const;
  // Whether the file can say what is live in the schema. A manifest that was made for another
  // target builds in other schemas, and must not make this schema's models look like orphans.
  bool Covers(const std::string& schema) const { return !schemas || schemas->contains(schema); }
  // Whether any name in the file could be in the schema.
  bool Mentions(const std::string& schema) const { return has_bare_names || Names({schema}); }

  std::set<TableName> names;                     // An empty schema stands for any schema.
  std::optional<std::set<std::string>> schemas;  // The schemas of a manifest's models and seeds.
  bool has_bare_names = false;                   // The file has a name without a schema.
  // When the file was written, or the manifest generated. The file cannot name a table that was
  // created later.
  absl::Time written;
};

// Every batch asks for the file, so it is parsed again only when it has changed. A file that names
// nothing is an error. Errors name the file. Thread-safe.
absl::StatusOr<std::shared_ptr<const ListFile>> ReadListFile(const std::string& path);

}  // namespace tablegc
