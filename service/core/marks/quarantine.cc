#include "service/core/marks/quarantine.h"

#include <algorithm>
#include <map>

#include "common/status.h"
#include "fmt/format.h"
#include "service/core/judge/judge.h"
#include "service/core/units/lifecycle.h"
#include "service/core/units/lineage.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// Returns the longest quarantine that a rule or a lease demands for any table of the entry's unit.
std::optional<absl::Duration> KeepFor(const Survey& survey, const Entry& entry) {
  std::optional<absl::Duration> longest;
  for (Oid oid : survey.UnitOf(entry).members) {
    const auto& [table, verdict, root] = *survey.Find(oid);
    if (const Rule* rule = verdict.rule; rule && Quarantines(rule->action)) {
      longest = std::max(longest, std::optional(rule->keep_for));
    }
    if (verdict.lease == nullptr || !table.marks().lease) continue;
    if (const Fate fate = EndOfLease(table, survey.policies()); Quarantines(fate.action)) {
      longest = std::max(longest, std::optional(fate.keep_for));
    }
  }
  return longest;
}

// The first archive that any configuration demands for a table of the entry's unit.
Destination ArchiveOfUnit(const Survey& survey, const Entry& entry) {
  for (Oid oid : survey.UnitOf(entry).members) {
    const auto& [table, verdict, root] = *survey.Find(oid);
    if (verdict.rule && !verdict.rule->archive_to.empty())
      return {verdict.rule->archive_to, verdict.rule->name};
    Destination demanded = DemandedArchive(table, Ancestors(survey, table), survey.policies());
    if (!demanded.to.empty()) return demanded;
  }
  return {};
}

// Returns the cause to store in a quarantine's mark. If a lease has no `keep_for`, the cause is the
// table's rule, so that the rule's `keep_for` applies even if it is raised later.
Cause CauseOfTerm(const Entry& entry, const Policy& policy) {
  const std::optional<Lease>& lease = entry.table.marks().lease;
  if (entry.verdict.lease != nullptr && lease && !lease->keep_for &&
      Quarantines(entry.verdict.action)) {
    const Rule* rule = policy.rules.FirstSelecting(entry.table);
    if (rule && Quarantines(rule->action)) return {Reason::kRule, rule->name};
  }
  return CauseOf(entry);
}

}  // namespace

Cause CauseOf(const Entry& entry) {
  const auto& [table, verdict, root] = entry;
  if (verdict.reason == Reason::kUnfinished) return table.quarantine()->cause;
  if (verdict.reason == Reason::kQuarantineEnded && table.quarantine())
    return {verdict.reason, table.quarantine()->cause.source};
  if (verdict.rule != nullptr) return {verdict.reason, verdict.rule->name};
  return {verdict.reason, verdict.lease ? verdict.lease->owner : ""};
}

// An `only_in` in the table's own database was asked under the batch's locks, and `on_collect` has
// usually deleted its row by now. So only an `only_in` in another database is asked again. It has
// to name only the root of a unit.
RegistrySource SourceToAskAgain(const Entry& entry) {
  const Rule* rule = entry.verdict.rule;
  if (rule == nullptr) return {};
  if (rule->only_in.empty() || rule->registry_database.empty() || !entry.leads_unit())
    return rule->live_source();
  return {.query = rule->only_in, .database = rule->registry_database, .names_garbage = true};
}

std::string LeasedBy(const Entry& entry) {
  if (const Quarantine* mark = entry.table.quarantine()) return mark->leased_by;
  const std::optional<Lease>& own = entry.table.marks().lease;
  const Lease* lease = own ? &*own : entry.verdict.lease;
  if (lease == nullptr) return "";
  return lease->taken_by.empty() ? "someone who is not on record" : lease->taken_by;
}

std::vector<MarkedTable> MarkAsLeaving(const Survey& survey, Oids tables, RunId run) {
  std::vector<MarkedTable> marked;
  marked.reserve(tables.size());
  struct OfUnit {
    std::optional<absl::Duration> keep_for;
    int64_t size = 0;
    Destination archive;
  };
  std::map<Oid, OfUnit> units;  // Keyed by each unit's root.
  for (Oid oid : tables) {
    const Entry& entry = *survey.Find(oid);
    if (entry.table.quarantine()) continue;
    const auto [term, added] = units.try_emplace(survey.UnitOf(entry).root());
    if (added) {
      const auto is_new = [&](Oid member) { return !survey.Find(member)->table.quarantine(); };
      term->second = {KeepFor(survey, entry),
                      std::ranges::count_if(survey.UnitOf(entry).members, is_new),
                      ArchiveOfUnit(survey, entry)};
    }
    const Handling handling = HandlingOf(survey, entry);
    Quarantine mark = {.origin = entry.table.name,
                       .schema = entry.table.name.schema,
                       .run = run,
                       .since = survey.control.now,
                       .stage = Stage::kLeaving,
                       .action = entry.verdict.action,
                       .cause = CauseOfTerm(entry, *survey.policy),
                       .unit_size = term->second.size,
                       .leased_by = LeasedBy(entry),
                       .unless_in = SourceToAskAgain(entry).Spell(),
                       .inherited = handling.is_carried()};
    if (handling.role == MemberRole::kView) {
      mark.attachment = {entry.root, survey.Find(entry.root)->table.known_as()};
    }
    marked.push_back({entry.table.id, entry.table.name, {.quarantine = std::move(mark)}});
  }
  // A unit with no term of its own is quarantined either for the sake of its archive, or because it
  // and other units depend on each other in a ring. In the second case it gets the longest term of
  // these units.
  absl::Duration longest;
  for (const auto& [first, unit] : units)
    longest = std::max(longest, unit.keep_for.value_or(longest));
  for (MarkedTable& table : marked) {
    Quarantine& mark = *table.marks.quarantine;
    const OfUnit& unit = units.at(survey.UnitOf(*survey.Find(table.id.oid)).root());
    if (!Quarantines(mark.action)) continue;
    mark.keep_for =
        unit.keep_for.value_or(unit.archive.to.empty() ? longest : absl::ZeroDuration());
    mark.archive_to = unit.archive.to;
    mark.archived_by = unit.archive.rule;
  }
  return marked;
}

std::vector<const MarkedTable*> NoteAttachments(const Survey& survey, std::span<const Tie> ties,
                                                std::span<MarkedTable> tables) {
  std::map<Oid, std::string> bounds;
  for (const Tie& tie : ties) {
    if (tie.kind == TieKind::kParent) bounds[tie.table] = tie.what;
  }
  std::vector<const MarkedTable*> roots;
  for (MarkedTable& table : tables) {
    const Entry& entry = *survey.Find(table.id.oid);
    const Entry* parent = survey.Find(entry.table.parent());
    if (parent == nullptr || !HandlingOf(survey, entry).is_detached()) continue;
    table.marks.quarantine->attachment = {parent->oid(), parent->table.name, bounds[entry.oid()]};
    roots.push_back(&table);
  }
  return roots;
}

absl::StatusOr<QuarantineSchemas> CreateQuarantineSchemas(Transaction& transaction,
                                                          const Survey& survey, Oids tables) {
  QuarantineSchemas destinations;
  for (Oid oid : tables) {
    const Entry& entry = *survey.Find(oid);
    if (HandlingOf(survey, entry).is_moved()) destinations.try_emplace(entry.table.name.schema);
  }
  for (auto& [origin, destination] : destinations) {
    ASSIGN_OR_RETURN(destination, transaction.CreateQuarantineSchema(origin));
  }
  return destinations;
}

absl::StatusOr<std::vector<MarkedTable>> MoveToQuarantine(Transaction& transaction,
                                                          const Survey& survey, Oids tables,
                                                          std::span<const Tie> ties, RunId run,
                                                          const QuarantineSchemas& destinations,
                                                          bool detached) {
  std::vector<MarkedTable> moved = MarkAsLeaving(survey, tables, run);
  for (const MarkedTable* root : NoteAttachments(survey, ties, moved)) {
    RETURN_IF_ERROR(
        detached ? transaction.Apply(ddl::DropBoundProofs{{&root->id.oid, 1}})
                 : transaction.Apply(ddl::Detach{root->name, *root->marks.quarantine->attachment}));
  }
  for (Oid oid : tables) {
    const Table& table = survey.Find(oid)->table;
    if (table.quarantine()) moved.push_back({table.id, table.name, table.marks()});
  }

  std::map<std::string, std::vector<TableName>> by_origin;
  const auto is_moved = [&](const MarkedTable& table) {
    return HandlingOf(survey, *survey.Find(table.id.oid)).is_moved();
  };
  const std::span<const MarkedTable> one_by_one(
      moved.begin(), std::ranges::stable_partition(moved, is_moved).begin());
  std::vector<Oid> oids;
  for (const MarkedTable& table : one_by_one) {
    by_origin[table.name.schema].push_back(table.name);
    oids.push_back(table.id.oid);
  }
  for (const auto& [origin, names] : by_origin)
    RETURN_IF_ERROR(transaction.Apply(ddl::Move{names, destinations.at(origin)}));
  for (MarkedTable& table : moved) {
    Quarantine& mark = *table.marks.quarantine;
    const Oid root = survey.Find(table.id.oid)->root;
    mark.schema = is_moved(table) ? destinations.at(table.name.schema)
                                  : fmt::format("{}{}_{}", kQuarantinePrefix, run, Bare(root));
    table.name.schema = mark.schema;
    RETURN_IF_ERROR(Advance(mark, Transition::kMove));
    mark.run = run;
    mark.since = survey.control.now;
  }
  if (oids.empty()) return moved;
  RETURN_IF_ERROR(ConfirmNames(transaction, one_by_one));
  RETURN_IF_ERROR(transaction.Apply(ddl::MoveStatistics{oids}));
  return moved;
}

absl::Status RenameSchemas(Transaction& transaction, const Survey& survey,
                           std::span<const MarkedTable> renamed) {
  std::vector<MarkedTable> schemas;
  std::vector<TableName> from;
  std::vector<TableName> to;
  for (const MarkedTable& schema : renamed) {
    if (!HandlingOf(survey, *survey.Find(schema.id.oid)).is_renamed()) continue;
    schemas.push_back({schema.id, schema.name});
    from.push_back(survey.Find(schema.id.oid)->table.name);
    to.push_back(schema.name);
  }
  if (schemas.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(transaction.Apply(ddl::RenameSchemas{from, to}));
  return ConfirmNames(transaction, schemas);
}

absl::Status SaveQuarantines(Store& store, std::span<const MarkedTable> tables) {
  std::vector<MarkedTable> own;
  std::ranges::copy_if(tables, std::back_inserter(own),
                       [](const MarkedTable& table) { return !table.marks.quarantine->inherited; });
  return store.Write(record::SaveMarks{MarkKind::kQuarantine, own});
}

absl::Status ConfirmNames(Transaction& transaction, std::span<const MarkedTable> tables) {
  std::vector<TableName> names;
  std::vector<Oid> intended;
  for (const MarkedTable& table : tables) {
    names.push_back(table.name);
    intended.push_back(table.id.oid);
  }
  return transaction.Expect(expect::Named{names, intended}, kSchemaRenamed);
}

}  // namespace tablegc
