#include "service/core/marks/marks.h"

#include <algorithm>
#include <set>

#include "common/remedy.h"
#include "common/text/units.h"
#include "service/core/judge/judge.h"
#include "service/core/marks/editing.h"
#include "service/core/marks/quarantine.h"
#include "service/core/survey/explain.h"
#include "service/core/units/judge_all.h"
#include "service/core/units/lineage.h"
#include "service/core/units/schema.h"

namespace tablegc {
namespace {

absl::Status CheckManaged(const Table& table, const Policy& policy) {
  if (table.quarantine()) {
    return Refused("{} is in quarantine; restore it first", Display(table.known_as()));
  }
  return CheckManaged(table.name, policy);
}

// Checks `ttl` against the lease bounds of every configuration. A heartbeat must stay cheap, so the
// owner's tables are read only if the bounds of another configuration forbid this `ttl`.
absl::Status CheckBoundsOfOwner(ManagedDatabase& database, Transaction& transaction,
                                const std::string& owner, absl::Duration ttl) {
  Survey survey = {.policy = database.policy()};
  RETURN_IF_ERROR(CheckLeaseBounds(ttl, "", *survey.policy));
  RETURN_IF_ERROR(ReadControl(transaction.store(), survey));
  const auto allows = [ttl](const Policy& other) { return CheckLeaseBounds(ttl, "", other).ok(); };
  if (std::ranges::all_of(survey.policies().others, allows)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Oid> leased,
                   transaction.store().FindMarked({MarkKind::kLease, owner}));
  ASSIGN_OR_RETURN(const std::vector<Table> tables, transaction.catalog().Tables(leased, {}));
  for (const Table& table : tables)
    RETURN_IF_ERROR(CheckLeaseBounds(ttl, table.name.schema, survey.policies()));
  return absl::OkStatus();
}

// Returns the first table of the unit that was used in quarantine or that a registry names again,
// or null. It examines the facts and not the verdicts, since a verdict that shows a hold or an
// exclusion hides the flag.
const Table* FindFlagged(const Survey& survey, const Table& table) {
  for (Oid oid : survey.UnitOf(*survey.Find(table.id.oid)).members) {
    const Table& member = survey.Find(oid)->table;
    const Quarantine* mark = member.quarantine();
    if (mark == nullptr || mark->flag_lifted) continue;
    if (member.veto() && member.veto()->named) return &member;
    if (!mark->flag.empty() || ShowsUseInQuarantine(survey, member)) return &member;
  }
  return nullptr;
}

// Only a table that a rule quarantined, and that had no lease, may be released by its old name.
// Otherwise a job that ends its lease too late would have the table dropped for good.
bool MayReleaseByOldName(const Quarantine& mark) {
  return IsByRule(mark.cause.reason) && !mark.cause.source.empty() && mark.leased_by.empty() &&
         mark.stage == Stage::kQuarantined;
}

absl::Status CheckOwnQuarantine(const Table& table) {
  if (table.inherits_quarantine()) {
    return Refused(
        "{} is in quarantine with its whole schema. To act on that quarantine, name the whole "
        "schema {} instead",
        Display(table.known_as()), Display(table.name.schema));
  }
  if (table.quarantine()->moved()) return absl::OkStatus();
  return Refused("{} is on its way into quarantine already", Display(table.name));
}

ChangedKind ReleaseQuarantine(const Table& table, Marks& marks, const Survey& survey,
                              const Target& target, bool keep_flags) {
  RETURN_IF_ERROR(CheckOwnQuarantine(table));
  const bool by_present_name = std::ranges::count(target.names, table.name) > 0;
  const bool lifts_flag = by_present_name && !keep_flags;
  const Remedy release = Remedy::For(RemedyKind::kRelease, table.name);
  if (!lifts_flag && FindFlagged(survey, table))
    return WithRemedy(
        Refused("{} is in quarantine already, and is flagged", Display(table.known_as())), release);
  if (!by_present_name && (target.names.empty() || !MayReleaseByOldName(*table.quarantine()))) {
    return WithRemedy(Refused("{} is in quarantine already", Display(table.known_as())), release);
  }
  RETURN_IF_ERROR(EndQuarantine(*marks.quarantine, lifts_flag));
  return MarkKind::kQuarantine;
}

// Adds a note to `changed` for each held table in quarantine that once had one of the names.
absl::Status NoteHeldNamesakes(ManagedDatabase& database, const std::vector<TableName>& names,
                               Changed& changed) {
  return database.Transact(TransactionMode::kRead, [&](Transaction& transaction) -> absl::Status {
    std::vector<Oid> namesakes;
    RETURN_IF_ERROR(AddNamesakes(transaction, names, namesakes));
    ASSIGN_OR_RETURN(const Survey survey, SurveyTables(transaction, database.policy(), namesakes));
    for (Oid oid : namesakes) {
      const Entry* entry = survey.Find(oid);
      if (entry == nullptr || !entry->table.marks().hold || entry->table.marks().hold->inherited)
        continue;
      changed.notes.push_back(
          fmt::format("An earlier {} is in quarantine, and is held. To lift that hold, unhold {}.",
                      Mention(entry->table), Mention(entry->table.name)));
    }
    return absl::OkStatus();
  });
}

absl::Status NoLease(const Table& table) {
  return NotFound("{} has no lease; register it first", Display(table.known_as()));
}

}  // namespace

absl::Status CheckManaged(const TableName& name, const Policy& policy) {
  if (policy.Manages(name.schema)) return absl::OkStatus();
  return Refused("{} is outside managed_schemas ({}), so tablegc leaves it alone", Display(name),
                 Join(policy.managed_schemas));
}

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
  if (!last.empty() && last.front().event == Event::kDroppedByHand) {
    return NotFound("there is no {} {}: {} dropped it at {}, in {}", NounFor(name), Display(name),
                    last.front().caller, FormatUtc(last.front().time), last.front().note);
  }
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
    if (root == 0 || survey.UnitOf(*survey.Find(root)).lost == 0) continue;
    losses.push_back(DescribeLoss(survey, *survey.Find(root)));
  }
  return losses;
}

absl::StatusOr<Changed> Register(ManagedDatabase& database, const Call& call,
                                 const std::vector<TableName>& names, const Terms& terms) {
  RETURN_IF_ERROR(CheckLeaseBounds(terms.ttl, "", *database.policy()));
  const auto lease = [&](const Table& table, Marks& marks, const Survey& survey) -> ChangedKind {
    RETURN_IF_ERROR(CheckManaged(table, *database.policy()));
    if (table.name == TableName{"public"})
      return Refused("schema public cannot be leased, because tablegc never removes it");
    RETURN_IF_ERROR(CheckLeaseBounds(terms.ttl, table.name.schema, survey.policies()));
    if (terms.refuse_takeover) RETURN_IF_ERROR(CheckNoOtherJob(survey, table, terms.owner));
    Lease& own = marks.lease ? *marks.lease : marks.lease.emplace(Lease{.parent = table.parent()});
    own.name = table.name;
    own.end = survey.control.now + terms.ttl;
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
                              std::optional<absl::Duration> ttl,
                              std::span<const TableName> only_lengthen) {
  const auto renew = [&](const Table& table, Marks& marks, const Survey& survey) -> ChangedKind {
    RETURN_IF_ERROR(CheckManaged(table, *database.policy()));
    if (!marks.lease) return NoLease(table);
    if (ttl) RETURN_IF_ERROR(CheckLeaseBounds(*ttl, table.name.schema, survey.policies()));
    marks.lease->ttl = ttl.value_or(marks.lease->ttl);
    const absl::Time end = survey.control.now + marks.lease->ttl;
    if (end < marks.lease->end && std::ranges::count(only_lengthen, table.name) > 0)
      return std::nullopt;
    marks.lease->end = end;
    marks.lease->released = false;
    return MarkKind::kLease;
  };
  return Edit(database, call, {.target = {names}, .change = renew});
}

absl::StatusOr<Renewal> RenewOwner(ManagedDatabase& database, const Call& call,
                                   const std::string& owner, std::optional<absl::Duration> ttl) {
  return database.Transact(
      TransactionMode::kDurable, [&](Transaction& transaction) -> absl::StatusOr<Renewal> {
        RETURN_IF_ERROR(transaction.EnterGate(GateSide::kCaller));
        RETURN_IF_ERROR(CheckOwnerAccess(database, transaction, call, owner));
        if (ttl) RETURN_IF_ERROR(CheckBoundsOfOwner(database, transaction, owner, *ttl));
        ASSIGN_OR_RETURN(const Renewal renewal, transaction.store().Heartbeat(owner, ttl));
        if (renewal.tables > 0) return renewal;
        return NotFound(
            "{} has no leased table: its tables were released or collected, or never registered",
            owner);
      });
}

absl::StatusOr<Changed> Release(ManagedDatabase& database, const Call& call, const Target& target,
                                bool keep_flags) {
  const auto release = [&](const Table& table, Marks& marks, const Survey& survey) -> ChangedKind {
    if (table.quarantine()) return ReleaseQuarantine(table, marks, survey, target, keep_flags);
    if (!marks.lease) return NoLease(table);
    marks.lease->end = std::min(marks.lease->end, survey.control.now);
    marks.lease->released = true;
    return MarkKind::kLease;
  };
  return Edit(database, call, {.target = target, .change = release, .asks_registries = true});
}

absl::StatusOr<Changed> WaiveArchive(ManagedDatabase& database, const Call& call,
                                     const std::vector<TableName>& names, const std::string& note) {
  const auto waive = [](const Table& table, Marks& marks, const Survey& survey) -> ChangedKind {
    if (!table.quarantine())
      return Refused("{} is not in quarantine, so no archive of it is pending", Mention(table));
    RETURN_IF_ERROR(CheckOwnQuarantine(table));
    const auto needs_archive = [&](Oid oid) {
      const Table& member = survey.Find(oid)->table;
      return member.quarantine() && !ArchiveOf(member, survey.policies()).to.empty();
    };
    if (std::ranges::none_of(survey.UnitOf(*survey.Find(table.id.oid)).members, needs_archive))
      return std::nullopt;
    marks.quarantine->archive_waived = true;
    return MarkKind::kQuarantine;
  };
  return Edit(database, call,
              {.target = {names},
               .change = waive,
               .note = note,
               .quarantine_event = Event::kArchiveWaived});
}

absl::StatusOr<Changed> Unregister(ManagedDatabase& database, const Call& call,
                                   const Target& target) {
  const auto forget = [](const Table&, Marks& marks, const Survey&) -> ChangedKind {
    marks.lease.reset();
    return MarkKind::kLease;
  };
  return Edit(database, call, {.target = target, .change = forget});
}

absl::StatusOr<Changed> PutHold(ManagedDatabase& database, const Call& call,
                                const std::vector<TableName>& names, const std::string& note,
                                absl::Duration lasting) {
  std::set<Oid> held_longer;
  const auto hold = [&](const Table& table, Marks& marks, const Survey& survey) -> ChangedKind {
    if (!table.quarantine()) RETURN_IF_ERROR(CheckManaged(table, *database.policy()));
    // A namesake in quarantine keeps its own hold, with that hold's author and note, unless the new
    // hold lasts longer.
    const bool named = !table.quarantine() || std::ranges::count(names, table.name) > 0;
    const bool has_own = marks.hold && !marks.hold->inherited;
    Hold fresh = {.since = survey.control.now,
                  .caller = call.caller,
                  .note = note,
                  .lost = marks.hold ? marks.hold->lost : 0,
                  .until = survey.control.now + lasting};
    if (has_own) {
      if (!named && marks.hold->until >= fresh.until) return std::nullopt;
      if (marks.hold->until > fresh.until) held_longer.insert(table.id.oid);
      fresh.until = std::max(fresh.until, marks.hold->until);
      fresh.restore_asked_by = marks.hold->restore_asked_by;
    }
    marks.hold = std::move(fresh);
    return MarkKind::kHold;
  };
  ASSIGN_OR_RETURN(Changed changed, Edit(database, call,
                                         {.target = {.names = names, .with_namesakes = true},
                                          .change = hold,
                                          .only_holds = true,
                                          .note = note}));
  if (!held_longer.empty()) {
    changed.notes.push_back(
        fmt::format("{} had a longer hold already, so the later end still applies. To shorten a "
                    "hold, lift it first.",
                    text::Plural(held_longer.size(), "table")));
  }
  if (changed.tables.size() > names.size())
    RETURN_IF_ERROR(NoteHeldNamesakes(database, names, changed));
  return changed;
}

absl::StatusOr<Changed> LiftHold(ManagedDatabase& database, const Call& call,
                                 const std::vector<TableName>& names) {
  const auto lift = [](const Table&, Marks& marks, const Survey&) -> ChangedKind {
    marks.hold.reset();
    return MarkKind::kHold;
  };
  ASSIGN_OR_RETURN(Changed changed,
                   Edit(database, call, {.target = {names}, .change = lift, .only_holds = true}));
  RETURN_IF_ERROR(NoteHeldNamesakes(database, names, changed));
  return changed;
}

}  // namespace tablegc
