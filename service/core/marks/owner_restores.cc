#include "service/core/marks/owner_restores.h"

#include "common/log.h"
#include "common/remedy.h"
#include "service/core/marks/restore.h"
#include "service/core/survey/explain.h"

namespace tablegc {
namespace {

// SQL has checked only that the caller owns this one table. But a restore brings back the table's
// whole unit, and attaches a partition to its live parent.
absl::Status CheckOneOwner(const Survey& survey, const Entry& entry) {
  const Oids members = survey.UnitOf(entry).members;
  for (Oid oid : members) {
    const Table& member = survey.Find(oid)->table;
    for (const Entry* changed : {survey.Find(oid), survey.Find(member.former_parent())}) {
      if (changed == nullptr || changed->table.owner == entry.table.owner) continue;
      return Refused(
          "the restore would also change {}, which belongs to role {}. Ask an operator to restore "
          "the table",
          Mention(changed->table), Display(std::string(changed->table.owner)));
    }
  }
  return absl::OkStatus();
}

// Takes the request off the table's hold. The hold itself stays.
absl::Status CloseRequest(ManagedDatabase& database, Oid oid, const absl::Status& outcome) {
  return database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) -> absl::Status {
    ASSIGN_OR_RETURN(const Survey survey, SurveyTables(transaction, database.policy(), {&oid, 1}));
    const Entry* entry = survey.Find(oid);
    if (entry == nullptr || !entry->table.marks().hold || entry->table.marks().hold->inherited)
      return absl::OkStatus();
    Hold hold = *entry->table.marks().hold;
    hold.restore_asked_by.clear();
    if (!outcome.ok()) {
      constexpr std::string_view kRefused = "; the restore was refused: ";
      hold.note = fmt::format("{}{}{}", hold.note.substr(0, hold.note.find(kRefused)), kRefused,
                              AdviceIn(outcome).cause);
    }
    const MarkedTable held = {entry->table.id, entry->table.name, {.hold = std::move(hold)}};
    return transaction.store().Write(record::SaveMarks{MarkKind::kHold, {&held, 1}});
  });
}

absl::Status AnswerRequest(ManagedDatabase& database, Oid oid) {
  ASSIGN_OR_RETURN(const Survey survey,
                   database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                     return SurveyUnits(transaction, database.policy(), {&oid, 1});
                   }));
  const Entry* entry = survey.Find(oid);
  if (entry == nullptr || !entry->table.marks().hold ||
      !survey.policy->Manages(entry->table.known_as().schema))
    return absl::OkStatus();
  const std::string& asker = entry->table.marks().hold->restore_asked_by;
  if (asker.empty()) return absl::OkStatus();  // Another instance was first.
  if (!entry->table.quarantine()) return CloseRequest(database, oid, absl::OkStatus());

  absl::Status outcome = CheckOneOwner(survey, *entry);
  if (outcome.ok())
    outcome = Restore(database, {.caller = asker}, {.which = {.oid = oid}}).status();
  if (absl::IsUnavailable(outcome) || absl::IsAborted(outcome) || absl::IsDeadlineExceeded(outcome))
    return outcome;
  Log(LogLevel::kInfo, {.database = database.name(), .caller = asker}, "{} asked for {} back: {}",
      asker, Mention(entry->table), outcome.ok() ? "restored" : Message(outcome));
  return CloseRequest(database, oid, outcome);
}

}  // namespace

void RestoreForOwners(ManagedDatabase& database) {
  const auto asked = database.Transact(TransactionMode::kRead, [](Transaction& transaction) {
    return transaction.store().FindMarked({.kind = MarkKind::kHold, .restore_asked = true});
  });
  for (Oid oid : asked.value_or(std::vector<Oid>())) {
    if (const absl::Status status = AnswerRequest(database, oid); !status.ok()) {
      Log(LogLevel::kWarning, {.database = database.name()},
          "a restore that an owner has asked for is put off: {}", Message(status));
    }
  }
}

}  // namespace tablegc
