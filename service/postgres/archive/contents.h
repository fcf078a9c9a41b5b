#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/name.h"

namespace tablegc::postgres {

// One entry of a dump's table of contents.
struct DumpEntry {
  int64_t id = 0;
  uint32_t oid = 0;
  std::string type;            // As pg_restore has it, such as "TABLE" or "FK CONSTRAINT".
  std::vector<int64_t> needs;  // The ids of the entries that must be restored before this one.
  std::vector<std::string> statements;  // Empty for the rows of a table.
  std::string settings;                 // Statements that choose its tablespace and access method.
  TableName name;  // The name of the object that the entry creates, if the object has a schema.
  // The entry that creates the object which this entry is a part of. A table's parts are its rows,
  // sequences, indexes, keys, triggers, policies, comments, grants and so on. If this entry is not
  // a part of anything, the pointer refers to the entry itself.
  const DumpEntry* object = nullptr;

  bool is_rows() const { return type == "TABLE DATA"; }
  bool is_relation() const {
    return type == "TABLE" || type == "VIEW" || type == "MATERIALIZED VIEW" ||
           type == "FOREIGN TABLE";
  }
};

// The entries of a dump, in an order in which they can be restored.
class Contents {
 public:
  // Takes the output of `pg_restore --list --verbose`.
  explicit Contents(std::string_view listing);
  Contents(Contents&&) = default;

  // A list for `pg_restore --use-list` of all entries but rows.
  std::string ListOfDefinitions() const;
  // Takes what `pg_restore --verbose` prints for ListOfDefinitions(), and sets each entry's
  // statements and object.
  void AddDefinitions(std::string_view script);

  // The relation or sequence that had this OID, or null.
  const DumpEntry* FindRelation(uint32_t oid) const;
  const DumpEntry* FindRelation(const TableName& name) const {
    return by_name_.contains(name) && by_name_.at(name)->is_relation() ? by_name_.at(name)
                                                                       : nullptr;
  }
  // The schema itself, and all objects in it that are neither relations nor sequences.
  std::vector<const DumpEntry*> OtherObjectsIn(const std::string& schema) const;
  // The object's own entry, and those of its parts.
  const std::vector<const DumpEntry*>& EntriesOf(const DumpEntry& object) const {
    return parts_.at(&object);
  }

 private:
  void ReadStatements(std::string_view script);
  const DumpEntry* ObjectOf(DumpEntry& entry);
  DumpEntry* WholeOf(const DumpEntry& entry);

  int server_major_ = 0;  // The major version of the server that was dumped.
  std::vector<DumpEntry> entries_;
  absl::flat_hash_map<int64_t, DumpEntry*> by_id_;
  absl::flat_hash_map<uint32_t, DumpEntry*> relations_;
  std::map<TableName, DumpEntry*> by_name_;  // Relations, indexes, sequences and domains.
  std::multimap<std::string, const DumpEntry*> others_;  // By schema.
  absl::flat_hash_map<const DumpEntry*, std::vector<const DumpEntry*>> parts_;
};

// Returns the entry's id if `comment` is what `pg_restore --verbose` prints before an entry.
std::optional<int64_t> EntryAnnouncedBy(std::string_view comment);

}  // namespace tablegc::postgres
