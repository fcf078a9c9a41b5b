#include "service/postgres/archive/rehearsal.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "common/status.h"
#include "common/text/printable.h"
#include "service/postgres/archive/loader.h"
#include "service/postgres/archive/scenes.h"
#include "service/postgres/archive/sql_text.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

constexpr int kTriesOfAScene = 5;

// Two sessions that create the same schema would wait for each other, so the name includes the
// process id of our backend.
std::string ScratchSchema(const DirectConnection& connection, size_t number) {
  return fmt::format("tablegc_rehearsal_{}_{}", connection.pid(), number);
}

// Adding a foreign key blocks the writers of the table that it refers to. So in a rehearsal, a key
// to a table outside the unit refers to an empty stand-in with the same columns.
class StandIns {
 public:
  explicit StandIns(DirectConnection& connection)
      : connection_(connection), schema_(ScratchSchema(connection, 0)) {}

  // FailedPrecondition if a real restore could not make the key.
  absl::Status Redirect(LoadStep& step) {
    const std::vector<Token> tokens = Tokenize(step.sql);
    const std::string key = std::ranges::find(tokens, "CONSTRAINT", &Token::text)[1].Unquoted();
    std::pair<std::string, std::string> target;
    bool allowed = false;
    RETURN_IF_ERROR(
        connection_.Query(sql::kStandInForKey, {Quote(step.object().name), key}, [&](Row& row) {
          target = {row.Text(), row.Text()};
          allowed = row.Bool();
        }));
    if (target.first.empty()) return Refused("a restore would add foreign key {}", Display(key));
    if (!allowed) {
      return Refused(
          "a restore could not make foreign key {}, since tablegc's role lacks REFERENCES on {}, "
          "or USAGE on its schema",
          Display(key), text::Printable(target.first));
    }
    const auto [known, is_new] = numbers_.try_emplace(target, numbers_.size() + 1);
    const TableName stand_in = {schema_, fmt::format("key_{}", known->second)};
    // The copy's description gets the table name that is in the archive. If the referenced table
    // has been renamed since the dump, the comparison then shows a difference.
    const auto referenced = std::ranges::find(tokens, "REFERENCES", &Token::text);
    const std::string archived_name = fmt::format("{}.{}", referenced[1].text, referenced[3].text);
    originals_[{step.unit, Display(stand_in) + "("}] = archived_name + "(";
    const TableName outside = std::exchange(step.locks_outside, {});
    step.sql = fmt::format(
        "CREATE SCHEMA IF NOT EXISTS {}; CREATE TABLE IF NOT EXISTS {} {}; {}", schema_,
        Quote(stand_in), target.second,
        Rename(step.sql, [&](const TableName& name) { return name == outside ? stand_in : name; }));
    step.locks += is_new ? 8 : 1;
    return absl::OkStatus();
  }

  std::string WithRealNames(const std::string& expressions, size_t unit) const {
    const size_t start = expressions.find(schema_ + ".");
    if (start == std::string::npos) return expressions;
    const std::string name = expressions.substr(start, expressions.find('(', start) + 1 - start);
    const auto found = originals_.find({unit, name});
    return found == originals_.end() ? expressions
                                     : absl::StrReplaceAll(expressions, {{name, found->second}});
  }

 private:
  DirectConnection& connection_;
  const std::string schema_;
  std::map<std::pair<std::string, std::string>, size_t> numbers_;    // By table and columns.
  std::map<std::pair<size_t, std::string>, std::string> originals_;  // By unit and stand-in.
};

class Rehearsal final : public Loader {
 public:
  Rehearsal(DirectConnection& connection, const Script& script, const ArchiveLimits& limits,
            const std::map<std::string, std::string>& schemas,
            const std::map<size_t, RowSample>& samples, const StandIns& stand_ins)
      : Loader(connection, script, limits, schemas), samples_(samples), stand_ins_(stand_ins) {
    for (const auto& [in_file, scratch] : schemas) in_files_[scratch] = in_file;
  }

  absl::Status Execute(std::vector<Rehearsed>& results) {
    for (const Scene& scene : CutIntoScenes(script_, limits_.locks)) {
      if (scene.locks > limits_.most_locks) {
        const LoadStep& first = script_.steps[scene.subjects.front()];
        Fail(results, first.unit,
             fmt::format("rehearsing {} takes about {} locks at once, and the budget is {}. Raise "
                         "limits.lock_share or max_locks_per_transaction",
                         Display(first.entry->name), scene.locks, limits_.most_locks));
        continue;
      }
      absl::Status status = Play(scene, results);
      for (int tries = 1;
           tries < kTriesOfAScene && (absl::IsUnavailable(status) || absl::IsAborted(status));
           ++tries) {
        absl::SleepFor(limits_.max_stall * tries);
        status = Play(scene, results);
      }
      RETURN_IF_ERROR(status);
    }
    return absl::OkStatus();
  }

 private:
  std::string Opening() const override { return "SAVEPOINT piece;"; }

  // A piece that loads rows is rolled back, because a foreign key would fail on a mere sample of
  // the rows.
  std::string Closing(StepIndexes steps) const override {
    if (!steps.empty() && script_.steps[steps.front()].phase == LoadPhase::kRows) return Undoing();
    return "SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL enable_seqscan = off; RELEASE "
           "piece";
  }

  std::string Undoing() const override { return "ROLLBACK TO piece; RELEASE piece"; }

  // A lost connection has rolled back the whole scene, so there is nothing to resume.
  absl::Status Recover(const absl::Status& loss) override { return loss; }

  absl::Status LoadRows(StepIndexes steps) override {
    for (size_t step : steps) {
      const RowSample& sample = samples_.at(step);
      absl::Status status = StartRows(step, sample.copy_statement);
      if (status.ok()) status = connection_.SendRows(sample.rows);
      RETURN_IF_ERROR(FinishRows(step, status));
    }
    return absl::OkStatus();
  }

  void Fail(std::vector<Rehearsed>& results, size_t unit, const std::string& failure) const {
    if (results[unit].failure.empty()) results[unit].failure = WithOriginalNames(failure, unit);
  }

  absl::Status Play(const Scene& scene, std::vector<Rehearsed>& results) {
    RETURN_IF_ERROR(connection_.Connect());
    RETURN_IF_ERROR(connection_.Execute("BEGIN"));
    absl::Status status = MakeAndDescribe(scene, results);
    status.Update(connection_.Execute("ROLLBACK"));
    return status;
  }

  absl::Status MakeAndDescribe(const Scene& scene, std::vector<Rehearsed>& results) {
    failed_units_.clear();
    std::vector<size_t> steps;
    for (size_t step : scene.steps) {
      // Refreshing a materialized view could read live tables for hours. Its rows have their own
      // check.
      const LoadPhase phase = script_.steps[step].phase;
      const bool skipped = phase == LoadPhase::kRefresh ||
                           (phase == LoadPhase::kRows &&
                            (!samples_.contains(step) || samples_.at(step).rows.empty()));
      outcomes_[step] = {.done = skipped};
      if (!skipped) steps.push_back(step);
    }
    RETURN_IF_ERROR(Run(steps));
    for (size_t step : steps) {
      if (!outcomes_[step].done)
        Fail(results, script_.steps[step].unit, "in a restore, " + Explain(step));
    }

    std::vector<TableName> names;
    std::vector<size_t> units;
    for (size_t subject : scene.subjects) {
      const LoadStep& step = script_.steps[subject];
      if (!step.entry->is_relation() && step.entry->type != "SCHEMA") continue;
      names.push_back(AsLoaded(step.entry->name));
      units.push_back(step.unit);
    }
    ASSIGN_OR_RETURN(const std::vector<Description> descriptions, Describe(connection_, names));
    for (size_t i = 0; i < names.size(); ++i) {
      for (const auto& [object, definition] : descriptions[i]) {
        results[units[i]].copy[ReplaceSchemas(object, in_files_)] = {
            ReplaceSchemas(definition.attributes, in_files_),
            ReplaceSchemas(stand_ins_.WithRealNames(definition.expressions, units[i]), in_files_)};
      }
    }
    return absl::OkStatus();
  }

  const std::map<size_t, RowSample>& samples_;
  const StandIns& stand_ins_;
  std::map<std::string, std::string>
      in_files_;  // For each scratch schema, the schema that it copies.
};

}  // namespace

absl::StatusOr<std::vector<Rehearsed>> Rehearse(DirectConnection& connection, Script script,
                                                const std::map<size_t, RowSample>& samples,
                                                const ArchiveLimits& limits) {
  std::vector<Rehearsed> results(script.units.size());
  std::map<std::string, std::string> schemas;
  for (const ScriptUnit& unit : script.units) {
    for (const ArchivedTable& member : unit.archived->members) {
      if (!schemas.contains(member.name.schema))
        schemas.emplace(member.name.schema, ScratchSchema(connection, schemas.size() + 1));
    }
  }
  StandIns stand_ins(connection);
  for (LoadStep& step : script.steps) {
    if (!script.units[step.unit].status.ok()) continue;
    absl::Status status =
        step.locks_outside.schema.empty() ? absl::OkStatus() : stand_ins.Redirect(step);
    // A parent outside the unit is not copied, and the original partition is attached to that
    // parent. So the copy of the partition has no parent to attach to.
    if (const std::optional<TableName> parent = ParentAttachedTo(*step.entry);
        parent && !script.units[step.unit].Owns(*parent)) {
      status =
          Refused("the restore of {} cannot be rehearsed, since its parent {} is in another schema",
                  Display(step.object().name), Display(*parent));
    }
    if (!absl::IsFailedPrecondition(status)) RETURN_IF_ERROR(status);
    if (status.ok()) continue;
    results[step.unit].failure = Message(status);
    script.units[step.unit].status = status;
  }
  RETURN_IF_ERROR(
      Rehearsal(connection, script, limits, schemas, samples, stand_ins).Execute(results));
  return results;
}

}  // namespace tablegc::postgres
