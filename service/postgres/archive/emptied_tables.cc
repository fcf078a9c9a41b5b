#include "service/postgres/archive/emptied_tables.h"

#include "common/status.h"
#include "service/postgres/archive/sql_text.h"

namespace tablegc::postgres {
namespace {

// Returns the entry with the table's rows in this file, or null if it has no row of the table.
absl::StatusOr<const DumpEntry*> FindRows(DumpReader& reader, const ArchiveFile& file,
                                          const TableName& table) {
  ASSIGN_OR_RETURN(const Contents* contents, reader.ContentsOf(file));
  const DumpEntry* object = contents->FindRelation(table);
  if (object == nullptr) return nullptr;
  for (const DumpEntry* entry : contents->EntriesOf(*object)) {
    if (!entry->is_rows()) continue;
    ASSIGN_OR_RETURN(auto samples, reader.SampleRows(file, {&entry->id, 1}));
    if (samples[entry->id].count > 0) return entry;
  }
  return nullptr;
}

// From version 15 on, the crash has reset the table's sequences too.
void RestoreSequences(Script& script, const DumpEntry& table,
                      const std::vector<const DumpEntry*>& earlier) {
  for (LoadStep& step : script.steps) {
    if (step.entry->object != &table || step.entry->type != "SEQUENCE SET" ||
        !step.sql.ends_with("false);"))
      continue;
    for (const DumpEntry* entry : earlier) {
      if (entry->type == "SEQUENCE SET" &&
          QualifiedNames(entry->statements.front()) == QualifiedNames(step.sql))
        step.sql = entry->statements.front();
    }
  }
}

}  // namespace

absl::Status RefillEmptiedTables(DumpReader& reader, Script& script, std::vector<Loaded>& results) {
  for (LoadStep& step : script.steps) {
    const ArchivedUnit& unit = *script.units[step.unit].archived;
    const DumpEntry& table = step.object();
    if (!step.entry->is_rows() || unit.before_a_reset.empty() ||
        !table.statements.front().starts_with("CREATE UNLOGGED "))
      continue;
    ASSIGN_OR_RETURN(const DumpEntry* latest, FindRows(reader, *step.file, table.name));
    if (latest != nullptr) continue;
    for (const ArchiveFile& file : unit.before_a_reset) {
      const absl::StatusOr<const DumpEntry*> rows = FindRows(reader, file, table.name);
      if (!rows.ok()) {
        results[step.unit].missing.push_back(
            fmt::format("The unlogged table {} is empty. If a crash has emptied it, its rows were "
                        "in an earlier archive, but {}.",
                        Display(table.name.table), Message(rows.status())));
      }
      if (rows.value_or(nullptr) == nullptr) continue;
      ASSIGN_OR_RETURN(const Contents* contents, reader.ContentsOf(file));
      RestoreSequences(script, table, contents->EntriesOf(*(*rows)->object));
      results[step.unit].notes.push_back(
          fmt::format("The unlogged table {} was emptied in quarantine, so its rows come from {}.",
                      Display(table.name.table), file.place));
      step.file = &file;
      step.entry = *rows;
      break;
    }
  }
  return absl::OkStatus();
}

}  // namespace tablegc::postgres
