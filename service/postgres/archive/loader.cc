#include "service/postgres/archive/loader.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "common/chunks.h"
#include "common/status.h"
#include "common/text/printable.h"
#include "re2/re2.h"
#include "service/postgres/archive/plain_script.h"
#include "service/postgres/archive/sql_text.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// A larger piece is no faster, and loses more work if it is interrupted for another session.
constexpr int64_t kMostLocksOfAPiece = 1000;
constexpr size_t kStatementsPerPiece = 100;
constexpr int kMaxInterruptions = 10;
constexpr size_t kQuotedBytes = 160;

// True if a lock could not be acquired, or if the watcher has ended our session because it blocked
// another session.
bool IsInterruption(const absl::Status& error) {
  return absl::IsAborted(error) || absl::IsUnavailable(error);
}

// Whether the step needs a transaction of its own. A refresh does, and so do both steps of a
// foreign key to a table outside the unit. Adding the key blocks that table's writers, and
// validating the key can take long.
bool GoesAlone(const LoadStep& step) {
  return !step.locks_outside.schema.empty() || step.phase == LoadPhase::kRefresh ||
         (step.phase == LoadPhase::kForeignKeys &&
          step.sql.find(" VALIDATE CONSTRAINT ") != std::string::npos);
}

}  // namespace

Loader::Loader(DirectConnection& connection, const Script& script, const ArchiveLimits& limits,
               std::map<std::string, std::string> schemas)
    : connection_(connection),
      script_(script),
      limits_(limits),
      outcomes_(script.steps.size()),
      schemas_(std::move(schemas)) {}

absl::Status Loader::Run(StepIndexes steps) {
  RETURN_IF_ERROR(ReadSearchPath());
  RETURN_IF_ERROR(Admit(steps, true));
  RETURN_IF_ERROR(RunPhases(steps, LoadPhase::kDefinitions, LoadPhase::kDefinitions));
  RETURN_IF_ERROR(ResetGrants(steps, LoadPhase::kRows));
  const auto is_late = [this](size_t step) {
    return !outcomes_[step].done &&
           script_.steps[step].entry == script_.steps[step].entry->object &&
           script_.steps[step].phase != LoadPhase::kSchema;
  };
  const bool some_objects_come_late = std::ranges::any_of(steps, is_late);
  RETURN_IF_ERROR(RunPhases(steps, LoadPhase::kDefinitions, LoadPhase::kPolicies));
  RETURN_IF_ERROR(AddDenyAllPolicies(steps));
  if (some_objects_come_late) RETURN_IF_ERROR(ResetGrants(steps, LoadPhase::kGrants));
  for (size_t step : steps) {
    const LoadStep& taken = script_.steps[step];
    if (taken.essential && taken.phase <= LoadPhase::kPolicies && !outcomes_[step].done)
      failed_units_.try_emplace(taken.unit, step);
  }
  RETURN_IF_ERROR(RunPhases(steps, LoadPhase::kGrants, LoadPhase::kRefresh));
  NoteFailedUnits(steps);
  RETURN_IF_ERROR(ResetGrants(steps, LoadPhase::kSchema));
  RETURN_IF_ERROR(RunPhases(steps, LoadPhase::kSchema, LoadPhase::kSchema));
  for (size_t step : steps) {
    if (script_.steps[step].essential && !outcomes_[step].done)
      failed_units_.try_emplace(script_.steps[step].unit, step);
  }
  return absl::OkStatus();
}

absl::Status Loader::ReadSearchPath() {
  if (roles_path_) return absl::OkStatus();
  return connection_.Query(
      "SELECT reset_val, EXISTS (SELECT FROM pg_event_trigger WHERE evtenabled <> 'D')"
      " FROM pg_settings WHERE name = 'search_path'",
      {}, [this](Row& row) {
        roles_path_ = row.Text();
        event_triggers_ = row.Bool();
      });
}

absl::Status Loader::RunPhases(StepIndexes steps, LoadPhase first, LoadPhase last) {
  for (int64_t before_all = -1; std::exchange(before_all, progress_) != progress_;) {
    for (LoadPhase phase = first; phase <= last;
         phase = static_cast<LoadPhase>(static_cast<int>(phase) + 1)) {
      for (int64_t before = -1; std::exchange(before, progress_) != progress_;)
        RETURN_IF_ERROR(RunPhase(steps, phase));
      // Later phases would put triggers on a table whose rows have failed, so that failure is
      // final.
      for (size_t step : steps) {
        if (phase == LoadPhase::kRows && script_.steps[step].phase == phase &&
            !outcomes_[step].error.ok())
          failed_units_.try_emplace(script_.steps[step].unit, step);
      }
    }
  }
  return absl::OkStatus();
}

bool Loader::IsWorthTrying(size_t step) const {
  const Outcome& outcome = outcomes_[step];
  return !outcome.done && outcome.failed_after < progress_ &&
         outcome.interruptions < kMaxInterruptions &&
         !failed_units_.contains(script_.steps[step].unit);
}

absl::Status Loader::RunPhase(StepIndexes steps, LoadPhase phase) {
  std::vector<size_t> piece;
  int64_t locks = 0;
  for (size_t index : steps) {
    const LoadStep& step = script_.steps[index];
    if (step.phase != phase || !IsWorthTrying(index)) continue;
    if (step.locks > limits_.most_locks) {
      outcomes_[index].error = Refused(
          "it takes about {} locks at once, and the budget is {}. Raise limits.lock_share or "
          "max_locks_per_transaction",
          step.locks, limits_.most_locks);
      continue;
    }
    if (phase == LoadPhase::kRows) {
      if (std::ranges::all_of(step.needs, [this](size_t need) { return outcomes_[need].done; }))
        piece.push_back(index);
      continue;
    }
    if (!piece.empty() && (locks + step.locks > std::min(limits_.locks, kMostLocksOfAPiece) ||
                           GoesAlone(step) || GoesAlone(script_.steps[piece.back()]))) {
      RETURN_IF_ERROR(Try(std::exchange(piece, {})));
      locks = 0;
    }
    piece.push_back(index);
    locks += step.locks;
  }
  if (phase != LoadPhase::kRows) return Try(piece);
  while (!piece.empty()) {
    RETURN_IF_ERROR(LoadRows(piece));
    std::erase_if(piece, [this](size_t step) {
      return !IsInterruption(outcomes_[step].error) ||
             outcomes_[step].interruptions >= kMaxInterruptions;
    });
  }
  return absl::OkStatus();
}

// Runs a piece. If the piece fails, each half is tried separately, to find the step that is to
// blame.
absl::Status Loader::Try(StepIndexes piece) {
  std::vector<size_t> ready;
  absl::flat_hash_set<size_t> earlier;
  for (size_t step : piece) {
    const auto is_met = [&](size_t need) { return outcomes_[need].done || earlier.contains(need); };
    if (outcomes_[step].done || !std::ranges::all_of(script_.steps[step].needs, is_met)) continue;
    ready.push_back(step);
    earlier.insert(step);
  }
  if (ready.empty()) return absl::OkStatus();
  absl::Status status = Attempt(ready, /*wide_path=*/false);
  if (status.ok()) return status;
  RETURN_IF_ERROR(CleanUpAfter(status));
  if (ready.size() == 1) return TryAlone(ready.front(), status);
  RETURN_IF_ERROR(Try(StepIndexes(ready).first(ready.size() / 2)));
  return Try(StepIndexes(ready).subspan(ready.size() / 2));
}

// Retries a step that has failed alone. The step may call a function whose body relies on a search
// path, so after an ordinary error it is tried once more with a wider path.
absl::Status Loader::TryAlone(size_t step, absl::Status error) {
  Outcome& outcome = outcomes_[step];
  for (bool wide_path = false; !outcome.done;) {
    if (IsInterruption(error)) {
      if (++outcome.interruptions >= kMaxInterruptions) break;
      absl::SleepFor(limits_.max_stall * outcome.interruptions);
    } else if (std::exchange(wide_path, true)) {
      break;
    }
    error = Attempt({&step, 1}, wide_path);
    RETURN_IF_ERROR(CleanUpAfter(error));
  }
  if (outcome.done) return absl::OkStatus();
  outcome.error = error;
  outcome.failed_after = progress_;
  return absl::OkStatus();
}

// A routine that names its own schema works only while the schema has its original name. So the
// frame renames such a schema for the duration of the piece, if the original name is free. The
// rename is undone in the same transaction, so no other session ever sees it.
absl::StatusOr<Loader::Frame> Loader::FrameFor(StepIndexes piece, bool wide_path) {
  Frame frame;
  std::vector<std::string> path = {"pg_catalog"};
  std::set<size_t> units;
  std::set<std::string> taken;
  for (size_t step : piece) {
    if (!units.insert(script_.steps[step].unit).second) continue;
    const ScriptUnit& unit = script_.units[script_.steps[step].unit];
    const ArchivedTable& root = unit.archived->root();
    const std::string& loaded = schemas_.at(root.name.schema);
    if (wide_path) path.insert(path.end(), {Quote(loaded), Quote(root.origin.schema)});
    // Values of a type such as regclass name the schema as it was called in quarantine, so the
    // schema is not renamed while such rows are loaded.
    const LoadStep& first = script_.steps[step];
    if (first.entry->is_rows() &&
        RE2::PartialMatch(first.object().statements.front(),
                          R"(\n    \S+ reg(class|type|proc|procedure|namespace|config)\b)")) {
      continue;
    }
    if (!unit.names_own_schema || script_.steps[step].phase == LoadPhase::kSchema ||
        !taken.insert(root.origin.schema).second)
      continue;
    ASSIGN_OR_RETURN(
        const std::vector<std::string> holders,
        connection_.Texts("SELECT oid FROM pg_namespace WHERE nspname = $1", {root.origin.schema}));
    if (!holders.empty()) continue;
    frame.before +=
        fmt::format("ALTER SCHEMA {} RENAME TO {};", Quote(loaded), Quote(root.origin.schema));
    frame.after +=
        fmt::format("ALTER SCHEMA {} RENAME TO {};", Quote(root.origin.schema), Quote(loaded));
    frame.renamed[root.name.schema] = root.origin.schema;
  }
  // Event triggers may rely on the role's own path.
  if ((wide_path || event_triggers_) && !roles_path_->empty()) path.push_back(*roles_path_);
  frame.before.insert(
      0,
      fmt::format("{} SET LOCAL enable_seqscan = on; SELECT set_config('search_path', {}, true);",
                  Opening(), Literal(absl::StrJoin(path, ", "))));
  return frame;
}

std::string Loader::Translate(const LoadStep& step, const std::string& sql,
                              const Frame& frame) const {
  return Rename(sql, [&](const TableName& name) -> TableName {
    if (!script_.units[step.unit].Owns(name))
      return script_.aliases.contains(name) ? script_.aliases.at(name) : name;
    return frame.renamed.contains(name.schema)
               ? TableName{frame.renamed.at(name.schema), name.table}
               : AsLoaded(name);
  });
}

// The whole piece is sent to the server at once, so no lock stays held if this process pauses.
absl::Status Loader::Attempt(StepIndexes piece, bool wide_path) {
  ASSIGN_OR_RETURN(const Frame frame, FrameFor(piece, wide_path));
  std::string sql = frame.before;
  const bool blocks_writers = !script_.steps[piece.front()].locks_outside.schema.empty();
  if (blocks_writers)
    sql += fmt::format("SET LOCAL lock_timeout = {};",
                       std::max<int64_t>(1, absl::ToInt64Milliseconds(limits_.max_stall * 0.3)));
  std::string_view settings;
  for (size_t index : piece) {
    const LoadStep& step = script_.steps[index];
    if (std::exchange(settings, step.entry->settings) != step.entry->settings && step.key > 0)
      sql += settings;
    sql += Translate(step, step.sql, frame) + "\n";
  }
  const absl::Time began = absl::Now();
  RETURN_IF_ERROR(connection_.Execute(sql + frame.after + Closing(piece)));
  for (size_t step : piece) NoteDone(step);
  // Writers that were blocked get as much time as the piece took before the next key is added.
  if (blocks_writers) absl::SleepFor(std::min(absl::Now() - began, limits_.max_stall));
  return absl::OkStatus();
}

absl::Status Loader::CleanUpAfter(const absl::Status& error) {
  if (error.ok() || absl::IsCancelled(error)) return error;
  const absl::Status undone = absl::IsUnavailable(error) ? error : connection_.Execute(Undoing());
  return absl::IsUnavailable(undone) ? Recover(undone) : undone;
}

void Loader::NoteDone(size_t step) {
  outcomes_[step] = {.done = true};
  ++progress_;
}

absl::Status Loader::StartRows(size_t index, const std::string& copy_statement) {
  const LoadStep& step = script_.steps[index];
  ASSIGN_OR_RETURN(const Frame frame, FrameFor({&index, 1}, /*wide_path=*/true));
  const bool plain = !step.plain_table.schema.empty();
  std::string sql = plain ? CopyInto(step.plain_table, copy_statement) : copy_statement;
  after_rows_ = frame.after;
  // Logical decoding sees neither the rows of an unlogged table, nor those that a rewrite copies.
  if (hides_rows_ && (plain || !step.object().statements.front().starts_with("CREATE UNLOGGED "))) {
    const std::string alter = "ALTER TABLE " + Quote(plain ? step.plain_table : step.object().name);
    sql.insert(0, alter + " SET UNLOGGED;");
    after_rows_.insert(0, Translate(step, alter + " SET LOGGED;", frame));
  }
  return connection_.Execute(frame.before + Translate(step, sql, frame));
}

absl::Status Loader::FinishRows(size_t step, absl::Status status) {
  if (status.ok()) status = connection_.EndRows();
  if (status.ok()) status = connection_.Execute(after_rows_ + Closing({&step, 1}));
  if (status.ok()) NoteDone(step);
  RETURN_IF_ERROR(CleanUpAfter(status));
  if (Outcome& outcome = outcomes_[step]; !outcome.done) {
    outcome.error = status;
    outcome.failed_after = progress_;
    outcome.interruptions += IsInterruption(status) ? 1 : 0;
  }
  return absl::OkStatus();
}

absl::Status Loader::RunStatements(const std::vector<std::string>& statements) {
  RETURN_IF_ERROR(ReadSearchPath());
  ASSIGN_OR_RETURN(const Frame frame, FrameFor({}, /*wide_path=*/false));
  for (const auto some : Chunks<std::string>(statements, kStatementsPerPiece)) {
    const absl::Status status = connection_.Execute(
        fmt::format("{} {}; {}", frame.before, fmt::join(some, ";"), Closing({})));
    RETURN_IF_ERROR(CleanUpAfter(status));
    RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

absl::Status Loader::Admit(StepIndexes steps, bool admit) {
  std::set<size_t> units;
  for (size_t step : steps) units.insert(script_.steps[step].unit);
  for (size_t step : steps) {
    // Once a whole schema has begun to get its original grants, its privileges must not be changed
    // here.
    if (script_.steps[step].phase == LoadPhase::kSchema && (!admit || outcomes_[step].done))
      units.erase(script_.steps[step].unit);
  }
  std::map<std::string, std::set<std::string>> roles;
  for (size_t index : units) {
    const ScriptUnit& unit = script_.units[index];
    std::set<std::string> schemas = {unit.archived->root().name.schema};
    if (!unit.archived->is_schema()) {
      for (const TableName& name : unit.defined) schemas.insert(name.schema);
    }
    for (const std::string& schema : schemas)
      roles[schemas_.at(schema)].insert(unit.roles.begin(), unit.roles.end());
  }
  for (const auto& [schema, names] : roles) {
    const Params params = {schema, std::vector(names.begin(), names.end()), admit};
    ASSIGN_OR_RETURN(const std::vector<std::string> statements,
                     connection_.Texts(sql::kAdmitOwners, params));
    RETURN_IF_ERROR(RunStatements(statements));
  }
  return absl::OkStatus();
}

// Marks the units that lack an essential step as failed. A unit that depends on a failed unit must
// not be restored either, so it is marked too.
void Loader::NoteFailedUnits(StepIndexes steps) {
  for (size_t known = -1; std::exchange(known, failed_units_.size()) != failed_units_.size();) {
    for (size_t index : steps) {
      const LoadStep& step = script_.steps[index];
      if (step.essential && step.phase < LoadPhase::kSchema && !outcomes_[index].done)
        failed_units_.try_emplace(step.unit, index);
      for (size_t need : step.needs) {
        const auto failed = failed_units_.find(script_.steps[need].unit);
        if (outcomes_[index].done && failed != failed_units_.end())
          failed_units_.try_emplace(step.unit, failed->second);
      }
    }
  }
}

absl::Status Loader::AddDenyAllPolicies(StepIndexes steps) {
  for (size_t index : steps) {
    const LoadStep& step = script_.steps[index];
    if (outcomes_[index].done || step.substitute.empty() || failed_units_.contains(step.unit))
      continue;
    // An earlier try may have created the substitute already, under the same name as the policy.
    if (Message(outcomes_[index].error).ends_with("already exists")) continue;
    const absl::Status status = RunStatements({Translate(step, step.substitute, {})});
    if (absl::IsCancelled(status)) return status;
    if (!status.ok()) failed_units_.try_emplace(step.unit, index);
  }
  return absl::OkStatus();
}

absl::Status Loader::ResetGrants(StepIndexes steps, LoadPhase before) {
  const LoadPhase granting = std::max(before, LoadPhase::kGrants);
  std::set<size_t> settled;  // The units that have begun to get their own grants.
  for (size_t step : steps) {
    if (outcomes_[step].done && script_.steps[step].phase >= granting)
      settled.insert(script_.steps[step].unit);
  }
  std::vector<std::string> relations;
  std::vector<std::string> schemas;
  for (size_t index : steps) {
    const LoadStep& step = script_.steps[index];
    const DumpEntry& entry = *step.entry;
    if (settled.contains(step.unit) ||
        (before == LoadPhase::kSchema && failed_units_.contains(step.unit)))
      continue;
    if (entry.type == "SCHEMA") schemas.push_back(Quote(AsLoaded(entry.name)));
    if (entry.is_relation() || entry.type == "SEQUENCE")
      relations.push_back(Quote(AsLoaded(entry.name)));
  }
  const std::vector<std::string> none;
  if (before == LoadPhase::kSchema && schemas.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<std::string> statements,
                   connection_.Texts(sql::kResetGrants, before == LoadPhase::kSchema
                                                            ? Params{none, none, schemas}
                                                            : Params{relations, schemas, none}));
  return RunStatements(statements);
}

std::string Loader::Explain(size_t index) const {
  // A step that was never tried was waiting for another step. Follow the dependencies to the step
  // that failed.
  size_t cause = index;
  for (std::set<size_t> seen; outcomes_[cause].error.ok() && seen.insert(cause).second;) {
    const std::vector<size_t>& needs = script_.steps[cause].needs;
    const auto missing =
        std::ranges::find_if(needs, [this](size_t need) { return !outcomes_[need].done; });
    const auto failed = failed_units_.find(script_.steps[cause].unit);
    cause = missing != needs.end()          ? *missing
            : failed != failed_units_.end() ? failed->second
                                            : cause;
  }
  const auto quote = [this](size_t one) {
    const LoadStep& step = script_.steps[one];
    if (step.entry->is_rows())
      return WithOriginalNames("loading the rows of " + Display(step.object().name), step.unit);
    const std::string words = WithOriginalNames(
        absl::StrJoin(absl::StrSplit(step.sql, absl::ByAnyChar(" \n"), absl::SkipEmpty()), " "),
        step.unit);
    return fmt::format("`{}{}`", text::Printable(Clip(words, kQuotedBytes)),
                       words.size() > kQuotedBytes ? "..." : "");
  };
  const std::string error =
      outcomes_[cause].error.ok()
          ? "it is part of a dependency cycle"
          : WithOriginalNames(Message(outcomes_[cause].error), script_.steps[cause].unit);
  if (cause == index) return fmt::format("{} fails: {}", quote(index), error);
  return fmt::format("{} depends on {}, which fails: {}", quote(index), quote(cause), error);
}

std::string Loader::WithOriginalNames(const std::string& text, size_t unit) const {
  std::map<std::string, std::string> originals;
  for (const ArchivedTable& member : script_.units[unit].archived->members) {
    if (originals.contains(member.name.schema)) continue;
    originals[member.name.schema] = originals[schemas_.at(member.name.schema)] =
        Display(member.origin.schema);
  }
  return ReplaceSchemas(text, originals);
}

}  // namespace tablegc::postgres
