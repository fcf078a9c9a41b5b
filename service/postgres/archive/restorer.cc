#include "service/postgres/archive/restorer.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <tuple>

#include "common/chunks.h"
#include "common/remedy.h"
#include "service/postgres/archive/emptied_tables.h"
#include "service/postgres/archive/loader.h"
#include "service/postgres/archive/plain_script.h"
#include "service/postgres/archive/sql_text.h"
#include "service/postgres/session.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

constexpr size_t kTablesPerDrop = 50;

std::map<std::string, std::string> SchemasFor(const LoadRequest& request) {
  std::map<std::string, std::string> schemas;
  for (const ArchivedUnit& unit : request.units) {
    for (const ArchivedTable& member : unit.members) {
      const std::string& schema = member.name.schema;
      schemas[schema] = request.rows_only ? RowsOnlySchema(schema) : schema;
    }
  }
  return schemas;
}

// A real restore. Each piece commits together with the record that its steps are done.
class Restorer final : public Loader, private RowSink {
 public:
  Restorer(DirectConnection& connection, DumpReader& reader, const Script& script,
           const ArchiveLimits& limits, const LoadRequest& request)
      : Loader(connection, script, limits, SchemasFor(request)),
        reader_(reader),
        all_(script.steps.size()),
        rows_only_(request.rows_only) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  absl::Status Execute(std::vector<Loaded>& results) {
    RETURN_IF_ERROR(
        connection_.Query("SELECT EXISTS (SELECT FROM pg_publication WHERE puballtables)", {},
                          [this](Row& row) { hides_rows_ = row.Bool(); }));
    RETURN_IF_ERROR(ReadProgress());
    RETURN_IF_ERROR(ForgetWhatIsGone());
    RETURN_IF_ERROR(Run(all_));
    for (size_t unit = 0; unit < results.size(); ++unit) results[unit].status = StatusOf(unit);
    for (size_t index : all_) {
      const LoadStep& step = script_.steps[index];
      if (outcomes_[index].done || failed_units_.contains(step.unit)) continue;
      results[step.unit].missing.push_back(
          fmt::format("A part of {} is missing: {}.{}",
                      Display(script_.units[step.unit].archived->root().origin), Explain(index),
                      step.substitute.empty() ? ""
                                              : " In its place, tablegc has created a policy of "
                                                "the same name that hides every row."));
    }
    RETURN_IF_ERROR(RemoveFailedTables());
    return Admit(all_, false);
  }

 private:
  TableName RootOf(size_t unit) const {
    return AsLoaded(script_.units[unit].archived->root().name);
  }

  std::string Opening() const override {
    return fmt::format("BEGIN; SELECT pg_advisory_xact_lock_shared({}, {});", kAdvisoryKey,
                       kLoadingPieceSlot);
  }

  std::string Closing(StepIndexes steps) const override {
    std::vector<std::string> rows;
    for (size_t index : steps) {
      const LoadStep& step = script_.steps[index];
      const TableName root = RootOf(step.unit);
      rows.push_back(fmt::format("({}, {}, {}, {})", Literal(root.schema), Literal(root.table),
                                 step.archive, step.key));
    }
    return rows.empty() ? "COMMIT"
                        : fmt::format("INSERT INTO tablegc.loading VALUES {}; COMMIT",
                                      fmt::join(rows, ", "));
  }

  std::string Undoing() const override { return "ROLLBACK"; }

  absl::Status Recover(const absl::Status& /*loss*/) override {
    RETURN_IF_ERROR(connection_.Connect());
    return ReadProgress();
  }

  // Reads which steps are done. A backend whose client has gone may still commit its piece, so we
  // first wait for any such piece. A crash may also have lost the last commits.
  absl::Status ReadProgress() {
    RETURN_IF_ERROR(connection_.Execute(
        fmt::format("SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({}, {})",
                    kAdvisoryKey, kLoadingPieceSlot)));
    Columns roots(2);
    for (size_t unit = 0; unit < script_.units.size(); ++unit)
      roots.AddRow(RootOf(unit).schema, RootOf(unit).table);
    std::set<std::tuple<size_t, int64_t, int64_t>> done;
    RETURN_IF_ERROR(connection_.Query(sql::kLoadingProgress, {roots}, [&](Row& row) {
      done.insert({row.Int(), row.Int(), row.Int()});
    }));
    bool taken_back = false;
    for (size_t index : all_) {
      const LoadStep& step = script_.steps[index];
      const bool is_done = done.contains({step.unit, step.archive, step.key});
      taken_back |= outcomes_[index].done && !is_done;
      if (is_done) outcomes_[index] = {.done = true};
    }
    ASSIGN_OR_RETURN(const std::vector<std::string> epoch,
                     connection_.Texts("SELECT (pg_stat_get_archiver()).stats_reset"));
    const bool crashed = !epoch_.empty() && epoch_ != epoch;
    epoch_ = epoch;
    return taken_back || crashed
               ? absl::UnavailableError(
                     "the server has crashed during the restore. Run the restore again")
               : absl::OkStatus();
  }

  // After a restore was interrupted, someone may have dropped objects that it had created. The
  // steps for those objects are marked as not done.
  absl::Status ForgetWhatIsGone() {
    std::vector<size_t> done;
    Columns names(2);
    for (size_t index : all_) {
      const LoadStep& step = script_.steps[index];
      if (!outcomes_[index].done) continue;
      const bool in_relation = step.object().is_relation();
      const TableName name = !step.plain_table.schema.empty() ? step.plain_table
                             : in_relation                    ? step.object().name
                                           : script_.units[step.unit].archived->root().name;
      names.AddRow(AsLoaded(name).schema, name.table);
      done.push_back(index);
    }
    Columns gone(4);
    auto index = done.begin();
    RETURN_IF_ERROR(connection_.Query(sql::kLoadedRelations, {names}, [&](Row& row) {
      const LoadStep& step = script_.steps[*index];
      const bool schema_exists = row.Bool();
      const bool exists = row.Bool() || (schema_exists && !step.object().is_relation());
      if (!exists || (row.Bool() && step.entry->is_rows())) {
        outcomes_[*index] = {};
        gone.AddRow(RootOf(step.unit).schema, RootOf(step.unit).table, step.archive, step.key);
      }
      ++index;
    }));
    return connection_.Execute(sql::kForgetSteps, {gone});
  }

  absl::Status LoadRows(StepIndexes steps) override {
    std::map<std::string, std::vector<size_t>> by_file;
    for (size_t step : steps) by_file[script_.steps[step].file->place].push_back(step);
    for (const auto& [place, some] : by_file) {
      std::vector<int64_t> entries;
      by_entry_.clear();
      for (size_t step : some)
        by_entry_[entries.emplace_back(script_.steps[step].entry->id)] = step;
      RETURN_IF_ERROR(reader_.ReadRows(*script_.steps[some.front()].file, entries, *this));
      if (!by_entry_.empty())
        return absl::DataLossError("pg_restore has skipped the rows of some tables in " + place);
    }
    return absl::OkStatus();
  }

  absl::Status Begin(int64_t entry, const std::string& copy_statement) override {
    if (!by_entry_.contains(entry))
      return absl::DataLossError("pg_restore has printed rows that were not asked for");
    entry_ = entry;
    copying_ = StartRows(by_entry_.at(entry), copy_statement);
    return absl::OkStatus();
  }

  absl::Status Add(std::string_view rows) override {
    if (copying_.ok()) copying_ = connection_.SendRows(rows);
    return absl::OkStatus();
  }

  absl::Status End() override { return FinishRows(by_entry_.extract(entry_).mapped(), copying_); }

  absl::Status StatusOf(size_t index) const {
    const ScriptUnit& unit = script_.units[index];
    if (!failed_units_.contains(index)) return unit.status;
    std::string message =
        Explain(failed_units_.at(index)) + ". Remove the cause and restore it again";

    if (unit.archived->is_schema())
      message += fmt::format(
          ". What has been loaded stays in schema {} for the next try. If you will not try again, "
          "drop that schema",
          RootOf(index).schema);
    const absl::Status error = absl::FailedPreconditionError(message);
    return rows_only_ ? error : WithRemedy(error, {RemedyKind::kRestoreRowsOnly});
  }

  // Drops the relations that were loaded for failed units. They have no marks, so nothing else
  // would ever collect them.
  absl::Status RemoveFailedTables() {
    std::vector<std::string> statements;
    std::vector<std::string> tables;
    for (size_t index : std::views::reverse(all_)) {
      const LoadStep& step = script_.steps[index];
      if (!outcomes_[index].done || !step.entry->is_relation() || step.key < 0 ||
          !failed_units_.contains(step.unit) || script_.units[step.unit].archived->is_schema()) {
        continue;
      }
      const std::string name = Quote(AsLoaded(step.entry->name));
      step.entry->type == "TABLE" ? tables.push_back(name)
                                  : statements.push_back(fmt::format(
                                        "DROP {} IF EXISTS {} RESTRICT", step.entry->type, name));
    }
    if (statements.empty() && tables.empty()) return absl::OkStatus();
    for (const auto some : Chunks<std::string>(tables, kTablesPerDrop))
      statements.push_back(fmt::format("DROP TABLE IF EXISTS {} RESTRICT", fmt::join(some, ", ")));
    // What cannot be dropped stays for the next try.
    for (const std::string& statement : statements) RunStatements({statement}).IgnoreError();
    return ForgetWhatIsGone();
  }

  DumpReader& reader_;
  std::vector<size_t> all_;
  const bool rows_only_;
  // This value changes with a crash, which empties unlogged tables.
  std::vector<std::string> epoch_;
  std::map<int64_t, size_t>
      by_entry_;  // The steps whose rows are still to come from the open file.
  int64_t entry_ = 0;
  absl::Status copying_;
};

}  // namespace

absl::StatusOr<std::vector<Loaded>> LoadUnits(DirectConnection& connection, DumpReader& reader,
                                              const ArchiveLimits& limits,
                                              const LoadRequest& request) {
  Script script = request.rows_only
                      ? MakePlainScript(reader, request.units)
                      : MakeScript(reader, request.units, request.aliases, Linking::kTogether);
  std::vector<Loaded> results(request.units.size());
  RETURN_IF_ERROR(RefillEmptiedTables(reader, script, results));
  RETURN_IF_ERROR(Restorer(connection, reader, script, limits, request).Execute(results));
  return results;
}

}  // namespace tablegc::postgres
