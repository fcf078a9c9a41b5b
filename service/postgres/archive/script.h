#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/dump_reader.h"

// Turns archived units into the steps that make them anew. A rehearsal and a real restore both
// start here. All names are still those in the files.
namespace tablegc::postgres {

// Steps are taken in this order. Rows are loaded before any trigger or policy could act on them,
// and nobody gets a grant before the policies are in place.
enum class LoadPhase : uint8_t {
  kDefinitions,
  kRows,
  kIndexes,  // Also constraints, triggers, rules and the values of sequences.
  kForeignKeys,
  kPolicies,
  kGrants,
  kRefresh,  // Of materialized views.
  // A whole schema gets its owner and its grants last, since they could take away our own access.
  kSchema,
};

// Statements that succeed or fail together.
struct LoadStep {
  size_t unit = 0;  // Index into Script::units.
  int64_t archive = 0;
  int64_t key = 0;  // Identifies the step within its archive, also for a later process.
  const ArchiveFile* file = nullptr;
  const DumpEntry* entry = nullptr;
  LoadPhase phase = LoadPhase::kDefinitions;
  std::string sql;            // Empty for rows.
  std::vector<size_t> needs;  // Indexes into Script::steps.
  int64_t locks = 1;          // An estimate.
  bool essential = false;     // The unit must not be restored if this step fails.
  // For a foreign key to a table outside the unit, that table. Adding the key blocks its writers.
  TableName locks_outside;
  // For rows that go into a plain table, that table.
  TableName plain_table;
  // For a restrictive policy, the SQL for a policy that hides every row. That SQL runs if the step
  // fails.
  std::string substitute;

  const DumpEntry& object() const { return *entry->object; }
};

struct ScriptUnit {
  const ArchivedUnit* archived = nullptr;
  absl::Status status;          // An error if its files cannot be read. It then has no steps.
  std::set<TableName> defined;  // The names that its steps create.
  std::set<std::string> roles;  // The roles that own its objects, or have granted rights on them.
  // The unit is a whole schema, and the text of some routine contains the schema's old name.
  bool names_own_schema = false;

  // Whether this name, as a file has it, means one of the unit's own objects.
  bool Owns(const TableName& name) const {
    return archived->is_schema() ? name.schema == archived->root().name.schema
                                 : defined.contains(name);
  }
};

struct Script {
  std::vector<ScriptUnit> units;
  std::vector<LoadStep> steps;  // By phase, and within a phase in the order of their files.
  // For a name in the files that is outside its unit, the name that the object has now.
  std::map<TableName, TableName> aliases;
};

// One of a unit's entries, and the archive that has it.
struct UnitEntry {
  int64_t archive = 0;
  const DumpEntry* entry = nullptr;
};

// All entries of the unit, in the order of their files.
absl::StatusOr<std::vector<UnitEntry>> ReadEntries(DumpReader& reader, const ArchivedUnit& unit);

// If the entry attaches a partition, the parent's name.
std::optional<TableName> ParentAttachedTo(const DumpEntry& entry);

// If the statement gives an object its owner, that role.
std::optional<std::string> OwnerSetBy(const std::string& statement);

enum class Linking : uint8_t {
  kTogether,  // A step waits for the steps of other units that it depends on.
  kApart,     // The other units exist already, under the names that the files have.
};

// The script borrows the reader's contents and the units.
Script MakeScript(DumpReader& reader, std::span<const ArchivedUnit> units,
                  std::map<TableName, TableName> aliases, Linking linking);

}  // namespace tablegc::postgres
