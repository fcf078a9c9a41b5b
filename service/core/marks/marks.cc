#include "service/core/marks/marks.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/chunks.h"
#include "common/text/units.h"
#include "service/core/marks/quarantine.h"
#include "service/core/survey/explain.h"
#include "service/core/survey/lineage.h"
#include "service/core/survey/units.h"

namespace tablegc {
namespace {

constexpr absl::Duration kWaitInGate = absl::Milliseconds(25);
constexpr int kMaxAttempts = 50;

// Edits a copy of one table's marks, and says which kind it changed.
using Change = absl::FunctionRef<absl::StatusOr<MarkKind>(const Table&, Marks&, absl::Time now)>;

absl::StatusOr<std::vector<Oid>> Resolve(Transaction& transaction, const Target& target) {
  if (target.names.empty()) return transaction.store().FindMarked({MarkKind::kLease, target.owner});
  ASSIGN_OR_RETURN(std::vector<Oid> oids,
                   transaction.catalog().Find(Lookup::kObject, target.names));
  for (size_t i = 0; i < oids.size(); ++i) {
    if (oids[i] != 0) continue;
    ASSIGN_OR_RETURN(const std::vector<Oid> quarantined, FindKnownAs(transaction, target.names[i]));
    if (quarantined.size() > 1) {
      return Refused("{} quarantined {}s were named {}; use the name that `tablegc list` shows",
                     quarantined.size(), NounFor(target.names[i]), Display(target.names[i]));
    }
    oids[i] = quarantined.front();
  }
  return oids;
}

// A job's id is its worker's as long as one of the leases under it is. So nobody can lock a job out
// of its heartbeat by adding a table to it.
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
  return Forbidden(fmt::format("the leases of {} are not {}'s", owner, call.caller));
}

// It also calls off a restore that has not finished.
void EndQuarantine(Quarantine& mark) {
  if (mark.stage == Stage::kReturning)
    mark.stage = mark.moved() ? Stage::kQuarantined : Stage::kLeaving;
  mark.back = {};
  mark.released = true;
}

using Edits = std::map<MarkKind, std::map<Oid, MarkedTable>>;  // In one order for all callers.

// A lease on a schema, or one that takes partitions along, needs access to all that it covers.
// Ending the quarantine of a root ends that of its members.
absl::Status ExtendToMembers(const Call& call, Survey& survey, Edits& edits) {
  std::vector<Oid> takers;
  std::vector<Oid> released;
  std::set<Oid> schemas;
  for (const auto& [kind, tables] : edits) {
    for (const auto& [oid, table] : tables) {
      const std::optional<Lease>& lease = table.marks.lease;
      if (kind == MarkKind::kLease && lease && !lease->take_along.empty()) takers.push_back(oid);
      if (kind == MarkKind::kLease && lease && IsSchema(oid)) schemas.insert(oid);
      if (kind != MarkKind::kQuarantine || IsSchema(oid)) continue;
      const Entry& entry = *survey.Find(oid);
      const Oids members = IsTop(survey, entry) ? survey.TablesWith(entry) : Oids();
      released.insert(released.end(), members.begin(), members.end());
    }
  }
  for (Oid oid : Descendants(survey, takers)) {
    RETURN_IF_ERROR(CheckLeaseAccess(call, survey.Find(oid)->table));
  }
  for (const Entry& entry : survey.entries) {
    if (schemas.contains(entry.table.schema)) RETURN_IF_ERROR(CheckLeaseAccess(call, entry.table));
  }
  for (Oid oid : released) {
    Table& table = survey.Find(oid)->table;
    if (!table.quarantine()) continue;
    Marks marks = table.marks();
    EndQuarantine(*marks.quarantine);
    edits[MarkKind::kQuarantine][oid] = {table.id, table.name, marks};
    table.stored_marks = std::make_shared<const Marks>(std::move(marks));
  }
  return absl::OkStatus();
}

// Null if the change is no news. Leases come and go by the thousand, and their drops name their
// takers.
std::optional<Event> EventOf(MarkKind kind, const Marks& before, const Marks& after) {
  if (kind == MarkKind::kQuarantine) return Event::kReleased;
  if (kind == MarkKind::kHold && after.hold) return Event::kHeld;
  if (kind == MarkKind::kHold && before.hold) return Event::kUnheld;
  if (kind == MarkKind::kHold || !before.lease) return std::nullopt;
  if (!after.lease) return Event::kUnleased;
  return after.lease->released && !before.lease->released ? std::optional(Event::kReleased)
                                                          : std::nullopt;
}

absl::Status Apply(Store& store, const Call& call, Changed& changed, Change change) {
  Edits edits;
  std::vector<LedgerEntry> ledger;
  for (Oid oid : changed.tables) {
    Entry* entry = changed.survey.Find(oid);
    if (entry == nullptr) return NotFound("the table with id {} has just been dropped", oid);
    Table& table = entry->table;
    RETURN_IF_ERROR(CheckLeaseAccess(call, table));
    Marks marks = table.marks();
    ASSIGN_OR_RETURN(const MarkKind kind, change(table, marks, changed.survey.control.now));
    if (const std::optional<Event> event = EventOf(kind, table.marks(), marks)) {
      const bool hold = kind == MarkKind::kHold;
      ledger.push_back({.event = *event,
                        .oid = oid,
                        .name = table.known_as(),
                        .caller = call.caller,
                        .reason = hold ? Reason::kHeld : Reason::kLeased,
                        .kind = table.kind,
                        .leased_by = hold ? "" : LeasedBy(*entry),
                        .note = hold && marks.hold ? marks.hold->note : ""});
    }
    edits[kind][oid] = {table.id, table.name, marks};
    table.stored_marks = std::make_shared<const Marks>(std::move(marks));
  }
  RETURN_IF_ERROR(ExtendToMembers(call, changed.survey, edits));
  for (auto& [kind, by_oid] : edits) {
    std::vector<MarkedTable> tables;
    for (auto& [oid, table] : by_oid) tables.push_back(std::move(table));
    RETURN_IF_ERROR(store.Write(record::SaveMarks{kind, tables}));
  }
  JudgeAll(changed.survey);
  return ledger.empty() ? absl::OkStatus() : store.Write(record::Append{ledger});
}

struct Editing {
  Target target;
  Change change;
  const Terms* heartbeat = nullptr;
  // A hold is written whatever it was before, so it need not wait for a job that has the lease's
  // row locked.
  bool only_holds = false;
};

// If another transaction has marks locked, it fails and leaves their tables in `busy`.
absl::StatusOr<Changed> EditInGate(ManagedDatabase& database, Transaction& transaction,
                                   const Call& call, const Editing& edit, std::vector<Oid>& busy) {
  const auto& [target, change, heartbeat, only_holds] = edit;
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
  if (!earlier && !only_holds) {
    transaction.SetBounds({.lock_wait = kWaitInGate});
    const absl::Status locked = store.LockMarks(changed.tables);
    if (absl::IsAborted(locked)) busy = changed.tables;
    RETURN_IF_ERROR(locked);
    transaction.SetBounds({});
  }
  std::vector<Oid> covered = changed.tables;
  if (call.scope) {  // A schema is no unit until it has its lease, and its contents need checking
                     // now.
    std::vector<Oid> schemas;
    std::ranges::copy_if(changed.tables, std::back_inserter(schemas), IsSchema);
    ASSIGN_OR_RETURN(const std::vector<Oid> contents,
                     transaction.catalog().List(listing::ContentsOf{schemas}));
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
  RETURN_IF_ERROR(Apply(store, call, changed, change));
  if (heartbeat) RETURN_IF_ERROR(store.Heartbeat(heartbeat->owner, heartbeat->ttl).status());
  if (!call.request_id.empty()) {
    RETURN_IF_ERROR(store.Write(record::SaveRequest{call.request_id, changed.tables}));
  }
  return changed;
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

absl::Status CheckManaged(const Table& table, const Policy& policy) {
  if (table.quarantine()) {
    return Refused("{} is in quarantine; restore it first", Display(table.known_as()));
  }
  if (policy.Manages(table.name.schema)) return absl::OkStatus();
  return Refused("{} is outside managed_schemas ({}), so tablegc leaves it alone",
                 Display(table.name), Join(policy.managed_schemas));
}

absl::Status CheckTtl(const Policy& policy, std::optional<absl::Duration> ttl) {
  if (!ttl || (policy.min_lease <= *ttl && *ttl <= policy.max_lease)) return absl::OkStatus();
  const bool brief = *ttl < policy.min_lease;
  return Invalid("a lease of {} is too {} is {}", text::SpellDuration(*ttl),
                 brief ? "short: min_lease" : "long: max_lease",
                 text::SpellDuration(brief ? policy.min_lease : policy.max_lease));
}

// A job that releases its table late must not destroy the only way back, and nor must anyone by
// mistake for a table that is in use.
bool MayReleaseByOldName(const Table& table) {
  const Quarantine& mark = *table.quarantine();
  return IsByRule(mark.cause.reason) && !mark.cause.source.empty() && mark.leased_by.empty() &&
         !table.sighting.used && mark.stage == Stage::kQuarantined;
}

absl::Status NoLease(const Table& table) {
  return NotFound("{} has no lease; register it first", Display(table.known_as()));
}

}  // namespace

absl::StatusOr<std::vector<Oid>> FindQuarantined(Transaction& transaction, const TableName& name) {
  ASSIGN_OR_RETURN(std::vector<Oid> found, transaction.store().FindMarked({.origin = name}));
  if (name.table.empty()) return found;
  ASSIGN_OR_RETURN(const std::vector<Oid> schemas,
                   transaction.store().FindMarked({.origin = TableName{name.schema}}));
  if (schemas.empty()) return found;
  ASSIGN_OR_RETURN(const std::vector<Table> renamed, transaction.catalog().Tables(schemas, {}));
  std::vector<TableName> names;
  for (const Table& schema : renamed) {
    if (schema.name.schema.starts_with(kQuarantinePrefix))
      names.push_back({schema.name.schema, name.table});
  }
  ASSIGN_OR_RETURN(const std::vector<Oid> members,
                   transaction.catalog().Find(Lookup::kObject, names));
  std::ranges::remove_copy(members, std::back_inserter(found), 0);
  return found;
}

absl::StatusOr<std::vector<Oid>> FindKnownAs(Transaction& transaction, const TableName& name) {
  ASSIGN_OR_RETURN(std::vector<Oid> found, transaction.catalog().Find(Lookup::kObject, {&name, 1}));
  if (found.front() != 0) return found;
  ASSIGN_OR_RETURN(found, FindQuarantined(transaction, name));
  if (!found.empty()) return found;

  for (const std::string& part : {name.schema, name.table}) {
    if (const absl::Status fits = CheckLength(part); !fits.ok()) {
      return Invalid("there is no {} {}: {}", NounFor(name), Display(name), Message(fits));
    }
  }
  ASSIGN_OR_RETURN(const auto last, transaction.store().History({.table = name}));
  if (last.empty() || last.front().event != Event::kDropped) {
    return NotFound("there is no {} {}", NounFor(name), Display(name));
  }
  return NotFound("there is no {} {}: run {} dropped it at {}", NounFor(name), Display(name),
                  last.front().run, FormatUtc(last.front().time));
}

std::vector<std::string> LossesOf(const Survey& survey, Oids tables) {
  std::set<Oid> roots;
  for (Oid oid : tables) roots.insert(survey.Find(oid)->root);
  std::vector<std::string> losses;
  for (Oid root : roots) {
    if (root == 0 || survey.units.at(root).lost == 0) continue;
    losses.push_back(DescribeLoss(survey, *survey.Find(root)));
  }
  return losses;
}

absl::StatusOr<Changed> Register(ManagedDatabase& database, const Call& call,
                                 const std::vector<TableName>& names, const Terms& terms) {
  RETURN_IF_ERROR(CheckTtl(*database.policy(), terms.ttl));
  const auto lease = [&](const Table& table, Marks& marks,
                         absl::Time now) -> absl::StatusOr<MarkKind> {
    RETURN_IF_ERROR(CheckManaged(table, *database.policy()));
    if (table.name == TableName{"public"})
      return Refused("schema public never goes, so it takes no lease");
    Lease& own = marks.lease ? *marks.lease : marks.lease.emplace();
    own.name = table.name;
    own.end = now + terms.ttl;
    own.ttl = terms.ttl;
    own.released = false;
    own.caller = call.identity();
    own.taken_by = call.caller;
    if (!terms.owner.empty()) own.owner = terms.owner;
    if (terms.action) own.action = terms.action;
    if (terms.keep_for) own.keep_for = terms.keep_for;
    if (!terms.take_along.empty()) own.take_along = terms.take_along;
    return MarkKind::kLease;
  };
  return Edit(database, call, {{names}, lease, terms.owner.empty() ? nullptr : &terms});
}

absl::StatusOr<Changed> Renew(ManagedDatabase& database, const Call& call,
                              const std::vector<TableName>& names,
                              std::optional<absl::Duration> ttl) {
  RETURN_IF_ERROR(CheckTtl(*database.policy(), ttl));
  const auto renew = [&](const Table& table, Marks& marks,
                         absl::Time now) -> absl::StatusOr<MarkKind> {
    RETURN_IF_ERROR(CheckManaged(table, *database.policy()));
    if (!marks.lease) return NoLease(table);
    marks.lease->ttl = ttl.value_or(marks.lease->ttl);
    marks.lease->end = now + marks.lease->ttl;
    marks.lease->released = false;
    return MarkKind::kLease;
  };
  return Edit(database, call, {.target = {names}, .change = renew});
}

absl::StatusOr<Renewal> RenewOwner(ManagedDatabase& database, const Call& call,
                                   const std::string& owner, std::optional<absl::Duration> ttl) {
  RETURN_IF_ERROR(CheckTtl(*database.policy(), ttl));
  return database.Transact(
      TransactionMode::kDurable, [&](Transaction& transaction) -> absl::StatusOr<Renewal> {
        RETURN_IF_ERROR(transaction.EnterGate(GateSide::kCaller));
        RETURN_IF_ERROR(CheckOwnerAccess(database, transaction, call, owner));
        ASSIGN_OR_RETURN(const Renewal renewal, transaction.store().Heartbeat(owner, ttl));
        if (renewal.tables > 0) return renewal;
        return NotFound(
            "{} has no leased table: they were released or collected, or never registered", owner);
      });
}

absl::StatusOr<Changed> Release(ManagedDatabase& database, const Call& call, const Target& target) {
  const auto release = [&](const Table& table, Marks& marks,
                           absl::Time now) -> absl::StatusOr<MarkKind> {
    if (table.quarantine()) {
      if (table.went_with_schema()) {
        return Refused("{} is in quarantine with its whole schema. To end that early, release {}",
                       Display(table.known_as()), AsArgument({table.name.schema}));
      }
      if (!table.quarantine()->moved()) {
        return Refused("{} is on its way into quarantine already", Display(table.name));
      }
      if (std::ranges::count(target.names, table.name) == 0 &&
          (target.names.empty() || !MayReleaseByOldName(table))) {
        return Refused("{} is in quarantine already. To end that early, release {}",
                       Display(table.known_as()), AsArgument(table.name));
      }
      EndQuarantine(*marks.quarantine);
      return MarkKind::kQuarantine;
    }
    if (!marks.lease) return NoLease(table);
    marks.lease->end = std::min(marks.lease->end, now);
    marks.lease->released = true;
    return MarkKind::kLease;
  };
  return Edit(database, call, {.target = target, .change = release});
}

absl::StatusOr<Changed> Unregister(ManagedDatabase& database, const Call& call,
                                   const Target& target) {
  const auto forget = [](const Table&, Marks& marks, absl::Time) {
    marks.lease.reset();
    return MarkKind::kLease;
  };
  return Edit(database, call, {.target = target, .change = forget});
}

absl::StatusOr<Changed> PutHold(ManagedDatabase& database, const Call& call,
                                const std::vector<TableName>& names, const std::string& note) {
  const auto hold = [&](const Table& table, Marks& marks,
                        absl::Time now) -> absl::StatusOr<MarkKind> {
    if (!table.quarantine()) RETURN_IF_ERROR(CheckManaged(table, *database.policy()));
    marks.hold = {now, call.caller, note, marks.hold ? marks.hold->lost : 0};
    return MarkKind::kHold;
  };
  return Edit(database, call, {.target = {names}, .change = hold, .only_holds = true});
}

absl::StatusOr<Changed> LiftHold(ManagedDatabase& database, const Call& call,
                                 const std::vector<TableName>& names) {
  const auto lift = [](const Table&, Marks& marks, absl::Time) {
    marks.hold.reset();
    return MarkKind::kHold;
  };
  return Edit(database, call, {.target = {names}, .change = lift, .only_holds = true});
}

}  // namespace tablegc
