#include "service/core/marks/editing.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/chunks.h"
#include "common/text/units.h"
#include "service/core/marks/quarantine.h"
#include "service/core/survey/explain.h"

#include "service/core/survey/vetoes.h"
#include "service/core/units/judge_all.h"
#include "service/core/units/lifecycle.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

constexpr absl::Duration kWaitInGate = absl::Milliseconds(25);
constexpr int kMaxAttempts = 50;

absl::StatusOr<std::vector<Oid>> Resolve(Transaction& transaction, const Target& target) {
  if (target.names.empty()) return transaction.store().FindMarked({MarkKind::kLease, target.owner});
  ASSIGN_OR_RETURN(std::vector<Oid> oids,
                   transaction.catalog().Find(Lookup::kObject, target.names));
  for (size_t i = 0; i < oids.size(); ++i) {
    if (oids[i] != 0) continue;
    ASSIGN_OR_RETURN(const std::vector<Oid> quarantined, FindKnownAs(transaction, target.names[i]));
    if (quarantined.size() > 1 && !target.with_namesakes) {
      return Refused("{} quarantined {}s were named {}; use the name that `tablegc list` shows",
                     quarantined.size(), NounFor(target.names[i]), Display(target.names[i]));
    }
    oids[i] = quarantined.front();
  }
  if (target.with_namesakes) RETURN_IF_ERROR(AddNamesakes(transaction, target.names, oids));
  return oids;
}

// The maps are ordered, so all callers write their marks in the same order.
using Edits = std::map<MarkKind, std::map<Oid, MarkedTable>>;

// Applies the edits to the other tables that they affect. A caller who leases a schema, or takes
// partitions along, must have access to every table that the lease covers. Ending the quarantine of
// a root ends the quarantine of its members. A unit has one archive, so waiving the archive for any
// member waives it for all.
absl::Status ExtendToMembers(const Call& call, Survey& survey, bool waiving, Edits& edits) {
  std::vector<MarkedTable> leased;
  std::map<Oid, Quarantine> leaders;  // For each member, the edited mark that it follows.
  for (const auto& [kind, tables] : edits) {
    for (const auto& [oid, table] : tables) {
      if (kind == MarkKind::kLease && table.marks.lease) leased.push_back(table);
      if (kind != MarkKind::kQuarantine) continue;
      const Entry& entry = *survey.Find(oid);
      if (!HandlingOf(survey, entry).is_root() && !waiving) continue;
      for (Oid member : survey.UnitOf(entry).members)
        leaders.try_emplace(member, *table.marks.quarantine);
    }
  }
  for (Oid oid : CoveredByLeases(survey, leased))
    RETURN_IF_ERROR(CheckLeaseAccess(call, survey.Find(oid)->table));
  for (const auto& [oid, leader] : leaders) {
    Table& table = survey.Find(oid)->table;
    if (!table.quarantine() || table.inherits_quarantine()) continue;
    Marks marks = table.marks();
    if (waiving) {
      marks.quarantine->archive_waived = true;
    } else {
      RETURN_IF_ERROR(EndQuarantine(*marks.quarantine, leader.flag_lifted));
    }
    edits[MarkKind::kQuarantine][oid] = {table.id, table.name, marks};
    table.stored_marks = std::make_shared<const Marks>(std::move(marks));
  }
  return absl::OkStatus();
}

// Returns the ledger event for a change to a hold or a lease, if the change gets one. Taking or
// renewing a lease gets none: leases come and go by the thousand, and the row for a drop names who
// took the lease.
std::optional<Event> EventOf(MarkKind kind, const Marks& before, const Marks& after) {
  if (kind == MarkKind::kHold && after.hold) return Event::kHeld;
  if (kind == MarkKind::kHold && before.hold) return Event::kUnheld;
  if (kind == MarkKind::kHold || !before.lease) return std::nullopt;
  if (!after.lease) return Event::kUnleased;
  return after.lease->released && !before.lease->released ? std::optional(Event::kReleased)
                                                          : std::nullopt;
}

absl::Status Apply(Store& store, const Call& call, Changed& changed, const Editing& edit) {
  Edits edits;
  std::vector<LedgerEntry> ledger;
  for (Oid oid : changed.tables) {
    Entry* entry = changed.survey.Find(oid);
    if (entry == nullptr) return NotFound("the table with id {} has just been dropped", oid);
    Table& table = entry->table;
    RETURN_IF_ERROR(CheckLeaseAccess(call, table));
    Marks marks = table.marks();
    ASSIGN_OR_RETURN(const std::optional<MarkKind> changed_kind,
                     edit.change(table, marks, changed.survey));
    if (!changed_kind) continue;
    const MarkKind kind = *changed_kind;
    if (const std::optional<Event> event = kind == MarkKind::kQuarantine
                                               ? edit.quarantine_event
                                               : EventOf(kind, table.marks(), marks)) {
      const bool hold = kind == MarkKind::kHold;
      ledger.push_back({.event = *event,
                        .oid = oid,
                        .name = table.known_as(),
                        .caller = call.caller,
                        .reason = hold ? Reason::kHeld : Reason::kLeased,
                        .kind = table.kind,
                        .leased_by = hold ? "" : LeasedBy(*entry),
                        .note = edit.note,
                        .owner = std::string(table.owner)});
    }
    edits[kind][oid] = {table.id, table.name, marks};
    table.stored_marks = std::make_shared<const Marks>(std::move(marks));
  }
  RETURN_IF_ERROR(
      ExtendToMembers(call, changed.survey, edit.quarantine_event == Event::kArchiveWaived, edits));
  for (auto& [kind, by_oid] : edits) {
    std::vector<MarkedTable> tables;
    for (auto& [oid, table] : by_oid) tables.push_back(std::move(table));
    RETURN_IF_ERROR(store.Write(record::SaveMarks{kind, tables}));
  }
  JudgeAll(changed.survey);
  return ledger.empty() ? absl::OkStatus() : store.Write(record::Append{ledger});
}

// If another transaction has locked any of the marks, this function fails and puts the call's
// tables in `busy`, so that the caller can wait for them outside the gate.
absl::StatusOr<Changed> EditInGate(ManagedDatabase& database, Transaction& transaction,
                                   const Call& call, const Editing& edit, std::vector<Oid>& busy) {
  const Target& target = edit.target;
  const Terms* heartbeat = edit.heartbeat;
  Store& store = transaction.store();
  RETURN_IF_ERROR(transaction.EnterGate(GateSide::kCaller));
  std::optional<std::vector<Oid>> earlier;
  if (!call.request_id.empty()) {
    ASSIGN_OR_RETURN(earlier, store.ClaimRequest(call.request_id));
  }
  if (!earlier) {
    RETURN_IF_ERROR(
        CheckOwnerAccess(database, transaction, call, heartbeat ? heartbeat->owner : target.owner));
  }
  Changed changed;
  ASSIGN_OR_RETURN(changed.tables, earlier ? *earlier : Resolve(transaction, target));
  if (!earlier && !edit.only_holds) {
    transaction.SetBounds({.lock_wait = kWaitInGate});
    const absl::Status locked = store.LockMarks(changed.tables);
    if (absl::IsAborted(locked)) busy = changed.tables;
    RETURN_IF_ERROR(locked);
    transaction.SetBounds({});
  }
  std::vector<Oid> covered = changed.tables;
  // A schema becomes a unit only once it has its lease, so SurveyUnits() would leave out its
  // contents. We add them, because the caller's access to them has to be checked now.
  if (call.scope) {
    ASSIGN_OR_RETURN(const std::vector<Oid> contents,
                     ListContents(transaction.catalog(), changed.tables));
    covered.insert(covered.end(), contents.begin(), contents.end());
  }
  ASSIGN_OR_RETURN(changed.survey, SurveyUnits(transaction, database.policy(), covered));
  if (earlier || target.names.empty()) {
    std::erase_if(changed.tables, [&](Oid oid) { return !changed.survey.Find(oid); });
  }
  if (earlier) return changed;
  if (target.names.empty()) {  // Another job may have taken a table over before we locked it.
    ASSIGN_OR_RETURN(std::vector<Oid> still, Resolve(transaction, target));
    std::ranges::sort(still);
    std::erase_if(changed.tables, [&](Oid oid) {
      return !std::ranges::binary_search(still, oid) ||
             !CheckLeaseAccess(call, changed.survey.Find(oid)->table).ok();
    });
  }
  const auto in_quarantine = [&](Oid oid) {
    return changed.survey.Find(oid) && changed.survey.Find(oid)->table.quarantine();
  };
  if (edit.asks_registries && std::ranges::any_of(changed.tables, in_quarantine))
    RETURN_IF_ERROR(AskForVetoes(transaction, changed.survey));
  RETURN_IF_ERROR(Apply(store, call, changed, edit));
  if (heartbeat) RETURN_IF_ERROR(store.Heartbeat(heartbeat->owner, heartbeat->ttl).status());
  if (!call.request_id.empty()) {
    RETURN_IF_ERROR(store.Write(record::SaveRequest{call.request_id, changed.tables}));
  }
  return changed;
}

}  // namespace

absl::Status AddNamesakes(Transaction& transaction, std::span<const TableName> names,
                          std::vector<Oid>& oids) {
  std::set<Oid> known(oids.begin(), oids.end());
  // Keyed by schema. Most schemas have no table in quarantine, and then cost only one query.
  std::map<std::string, bool> has_quarantine;
  for (const TableName& name : names) {
    const auto [schema, added] = has_quarantine.try_emplace(name.schema);
    if (added) {
      ASSIGN_OR_RETURN(const std::vector<Oid> any,
                       transaction.store().FindMarked({.origin_schema = name.schema}));
      schema->second = !any.empty();
    }
    if (!schema->second) continue;
    ASSIGN_OR_RETURN(const std::vector<Oid> namesakes, FindQuarantined(transaction, name));
    std::ranges::copy_if(namesakes, std::back_inserter(oids),
                         [&](Oid oid) { return known.insert(oid).second; });
  }
  return absl::OkStatus();
}

// A worker may use a job's id if it has access to at least one table that is leased under that id.
// So nobody can lock a job out of its heartbeat by leasing another table under the job's id.
absl::Status CheckOwnerAccess(ManagedDatabase& database, Transaction& transaction, const Call& call,
                              const std::string& owner) {
  if (!call.scope || owner.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Oid> leased,
                   transaction.store().FindMarked({MarkKind::kLease, owner}));
  for (Oids chunk : Chunks<Oid>(leased, 16)) {  // The first table nearly always settles it.
    ASSIGN_OR_RETURN(const Survey survey, SurveyTables(transaction, database.policy(), chunk));
    for (Oid oid : chunk) {
      const Entry* entry = survey.Find(oid);
      if (entry && CheckLeaseAccess(call, entry->table).ok()) return absl::OkStatus();
    }
  }
  if (leased.empty()) return absl::OkStatus();
  return Forbidden(
      fmt::format("the leases of job {} do not belong to caller {}", owner, call.caller));
}

absl::Status CheckNoOtherJob(const Survey& survey, const Table& table, const std::string& owner) {
  const std::optional<Lease>& lease = table.marks().lease;
  if (!lease || lease->released || lease->owner.empty() || lease->owner == owner)
    return absl::OkStatus();
  const bool in_grace = survey.Find(table.id.oid)->verdict.reason == Reason::kLeaseGrace;
  if (lease->end <= survey.control.now && !in_grace) return absl::OkStatus();
  return Refused("{} is leased by the job {}, which may still be using it", Mention(table),
                 lease->owner);
}

absl::Status EndQuarantine(Quarantine& mark, bool lift_flag) {
  mark.back = {};
  mark.released = true;
  mark.flag_lifted |= lift_flag;
  return Advance(mark, Transition::kRelease);
}

// No batch can commit while a caller is in the gate, so any long wait is done outside it.
absl::StatusOr<Changed> Edit(ManagedDatabase& database, const Call& call, const Editing& edit) {
  for (const TableName& name : edit.target.names) RETURN_IF_ERROR(CheckSchemaAccess(call, name));
  for (int attempt = 1;; ++attempt) {
    std::vector<Oid> busy;
    absl::StatusOr<Changed> changed =
        database.Transact(TransactionMode::kDurable, [&](Transaction& transaction) {
          return EditInGate(database, transaction, call, edit, busy);
        });
    if (busy.empty() || attempt == kMaxAttempts) return changed;
    RETURN_IF_ERROR(database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
      return transaction.store().LockMarks(busy);
    }));
  }
}

}  // namespace tablegc
