#include "service/core/units/schema.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "fmt/format.h"
#include "service/core/judge/judge.h"
#include "service/core/units/agreement.h"

namespace tablegc {
namespace {

// Whether the member appeared after its schema was quarantined. The rename gave the schema, and
// every object that was checked with it, the same `first_seen`.
bool IsNewcomer(const Table& member, const Table& schema) {
  return member.sighting.first_seen > schema.sighting.first_seen;
}

// Each schema that meets the condition, followed by what the survey has of its contents.
std::vector<Entries> WithContents(Survey& survey, bool (*condition)(const Entry&)) {
  std::vector<Entries> schemas;
  absl::flat_hash_map<Oid, size_t> places;
  for (Entry& entry : survey.entries) {
    if (!IsSchema(entry.oid()) || !condition(entry)) continue;
    places[entry.oid()] = schemas.size();
    schemas.push_back({&entry});
  }
  if (schemas.empty()) return schemas;
  for (Entry& entry : survey.entries) {
    const auto place = places.find(entry.table.schema);
    if (place != places.end()) schemas[place->second].push_back(&entry);
  }
  return schemas;
}

// A hold counts even outside managed_schemas.
bool Covers(const Entry& schema) {
  return schema.table.marks().hold || schema.verdict.is_held_or_leased();
}

bool ClaimsContents(const Entry& schema) {
  const auto& [table, verdict, root] = schema;
  return Covers(schema) || verdict.rule || verdict.reason == Reason::kLeaseEnded ||
         table.quarantine();
}

void Cover(const Entry& schema, std::span<Entry* const> contents) {
  const Verdict covered = {
      .state = schema.table.marks().hold ? State::kHeld : State::kLeased,
      .reason = Reason::kParentKept,
      .blocker = schema.oid(),
      .obstacle = absl::Cord("it is in schema " + Display(schema.table.known_as()))};
  for (Entry* entry : contents) {
    if (!entry->verdict.is_held_or_leased() && entry->verdict.reason != Reason::kUnmanaged)
      entry->verdict = covered;
  }
}

// If a member's own counters still show use, the schema's verdict names that member, which explains
// the flag better than the schema's mark does.
void PointAtFlaggedMember(Verdict& of_schema, std::span<Entry* const> contents) {
  const auto flagged = std::ranges::find(contents, State::kFlagged,
                                         [](const Entry* entry) { return entry->verdict.state; });
  if (of_schema.reason != Reason::kUsedInQuarantine || of_schema.obstacle.empty() ||
      flagged == contents.end())
    return;
  of_schema.blocker = (*flagged)->oid();
  of_schema.obstacle = "it goes only together with " + Display((*flagged)->table.known_as());
}

void FlagNewcomers(const Table& schema, std::span<Entry* const> contents) {
  if (schema.quarantine()->flag_lifted || schema.quarantine()->stage == Stage::kReturning) return;
  for (Entry* entry : contents) {
    if (entry->verdict.is_held_or_leased() || entry->verdict.reason == Reason::kUnmanaged ||
        !IsNewcomer(entry->table, schema))
      continue;
    entry->verdict = {.state = State::kFlagged,
                      .reason = Reason::kUsedInQuarantine,
                      .obstacle = absl::Cord(
                          "it was created, replaced or renamed after its schema was taken away")};
  }
}

void Select(Entry& schema, std::span<Entry* const> contents, absl::Time now) {
  Verdict& verdict = schema.verdict;
  const auto counts_use = [](const Entry* entry) { return TraitsOf(entry->table.kind).counts_use; };
  if (verdict.rule && verdict.rule->idle_for > absl::ZeroDuration() && !contents.empty() &&
      std::ranges::none_of(contents, counts_use)) {
    verdict.state = State::kKept;
    verdict.reason = Reason::kNoEvidence;
    verdict.due_at = absl::InfiniteFuture();
    verdict.obstacle = "it has no table whose counters could show that the schema is idle";
  }
  for (Entry* entry : contents) {
    std::optional<Verdict> in_schema = JudgeInSchema(*entry, schema, now);
    if (in_schema)
      entry->verdict = verdict.reason == Reason::kNoEvidence ? verdict : *std::move(in_schema);
  }
}

bool IsDecidedApart(const Entry& entry, const Verdict& of_schema) {
  const auto& [table, verdict, root] = entry;
  return table.quarantine() || (verdict.rule && verdict.rule != of_schema.rule) ||
         (verdict.due() && verdict.lease && verdict.lease != of_schema.lease);
}

void WaitFor(const Entry& content, Verdict& of_schema) {
  of_schema.Block(Reason::kDependent, "it contains " + Display(content.table.name), content.oid());
  if (!MayFallDueLater(content.verdict)) return;
  of_schema.state = State::kKept;
  of_schema.reason = content.verdict.reason;
  of_schema.due_at = content.verdict.due_at;
}

// Maps each table that has children in other schemas to one of those children.
absl::flat_hash_map<Oid, Oid> ChildrenElsewhere(const Survey& survey) {
  absl::flat_hash_map<Oid, Oid> children;
  for (const Entry& entry : survey.entries) {
    for (Oid up : entry.table.parents) {
      const Entry* parent = survey.Find(up);
      if (parent && parent->table.schema != entry.table.schema) children[up] = entry.oid();
    }
  }
  return children;
}

// An object with its own rule, lease or quarantine is removed with its schema only if the whole
// schema can be removed now. Otherwise this function takes such objects out of the unit. A tree
// that is half way into quarantine, or that reaches into another schema, must first be removed
// as a tree.
void LeaveOutOthers(Survey& survey, Entries& unit, const absl::flat_hash_map<Oid, Oid>& elsewhere) {
  Entry& schema = *unit.front();
  const auto is_apart = [&](const Entry* entry) { return IsDecidedApart(*entry, schema.verdict); };
  const auto keeper = std::ranges::find_if(unit, [&](const Entry* entry) {
    return !entry->verdict.due() || entry->table.quarantine() ||
           (is_apart(entry) && elsewhere.contains(entry->oid()));
  });
  if (keeper == unit.end() || std::ranges::none_of(unit, is_apart)) return;
  const Entry& staying = **keeper;
  std::vector<Oid>& witnesses = survey.parted[schema.oid()].witnesses = {staying.oid()};
  if (elsewhere.contains(staying.oid())) witnesses.push_back(elsewhere.at(staying.oid()));
  if (is_apart(&staying)) WaitFor(staying, schema.verdict);
  std::erase_if(unit, is_apart);
}

// A rename locks nothing in the schema. But if the rule has a registry, the batch locks the tables
// of a small schema all the same. A job that uses a table while it registers the schema then comes
// either before the registry is asked, or after the commit.
bool IsLockedForRename(const Survey& survey, const Entry& member) {
  constexpr size_t kMostMembers = 50;
  const Rule* rule = survey.Find(member.root)->verdict.rule;
  return rule != nullptr && rule->has_registry() && TraitsOf(member.table.kind).lockable &&
         survey.UnitOf(member).members.size() <= kMostMembers + 1;
}

}  // namespace

const Table& HolderOfMark(const Survey& survey, const Table& quarantined) {
  return quarantined.inherits_quarantine() ? survey.Find(quarantined.schema)->table : quarantined;
}

bool ShowsUseInQuarantine(const Survey& survey, const Table& quarantined) {
  return WasUsedInQuarantine(quarantined) ||
         IsNewcomer(quarantined, HolderOfMark(survey, quarantined));
}

void InheritQuarantine(Survey& survey) {
  for (Entry& entry : survey.entries) {
    if (!entry.table.inherits_quarantine()) continue;
    Marks own = entry.table.marks();
    own.quarantine.reset();
    entry.table.stored_marks = std::make_shared<const Marks>(std::move(own));
  }
  const auto in_quarantine = [](const Entry& schema) {
    return schema.table.quarantine() != nullptr;
  };
  for (const Entries& unit : WithContents(survey, in_quarantine)) {
    for (Entry* entry : std::span(unit).subspan(1)) {
      Marks marks = entry->table.marks();
      Quarantine& mark = marks.quarantine.emplace(*unit.front()->table.quarantine());
      mark.inherited = true;
      mark.origin.table = entry->table.name.table;
      if (mark.back.new_name) mark.back.new_name->table = mark.origin.table;
      entry->table.stored_marks = std::make_shared<const Marks>(std::move(marks));
    }
  }
}

void JudgeContents(Survey& survey) {
  for (const Entries& unit : WithContents(survey, ClaimsContents)) {
    Entry& schema = *unit.front();
    const std::span<Entry* const> contents = std::span(unit).subspan(1);
    if (Covers(schema)) {
      Cover(schema, contents);
    } else if (schema.table.quarantine()) {
      FlagNewcomers(schema.table, contents);
      PointAtFlaggedMember(schema.verdict, contents);
    } else {
      Select(schema, contents, survey.control.now);
    }
  }
}

std::vector<std::vector<Entry*>> FindSchemaUnits(Survey& survey) {
  std::vector<Entries> units = WithContents(survey, ClaimsContents);
  if (units.empty()) return units;
  const absl::flat_hash_map<Oid, Oid> elsewhere = ChildrenElsewhere(survey);
  for (Entries& unit : units) {
    const Entry& schema = *unit.front();
    if (schema.table.quarantine()) continue;
    if (Covers(schema)) {  // A tree that is half way into quarantine remains a tree.
      std::erase_if(unit, [](const Entry* entry) { return entry->table.quarantine() != nullptr; });
    } else {
      LeaveOutOthers(survey, unit, elsewhere);
    }
  }
  return units;
}

void AddTiesToOutsideParents(const Survey& survey, std::vector<Tie>& ties) {
  for (const Entry& entry : survey.entries) {
    if (ShapeOf(entry) != Shape::kSchema) continue;
    for (Oid up : entry.table.parents) {
      const Entry* parent = survey.Find(up);
      if (parent == nullptr || parent->root == entry.root) continue;
      ties.push_back({entry.oid(), TieKind::kShared,
                      fmt::format("the rows of {} belong to {}", Display(entry.table.known_as()),
                                  Display(parent->table.known_as())),
                      up});
    }
  }
}

void BlockSchemasThatGrew(Survey& fresh, Oids planned) {
  if (std::ranges::none_of(planned, IsSchema)) return;
  const absl::flat_hash_set<Oid> known(planned.begin(), planned.end());
  for (const Entry& entry : fresh.entries) {
    if (known.contains(entry.oid()) || !known.contains(entry.table.schema)) continue;
    Verdict& verdict = fresh.Find(entry.table.schema)->verdict;
    if (!verdict.due()) continue;
    verdict.Block(Reason::kChanged,
                  Display(entry.table.known_as()) + " has come into it since the plan was made");
  }
}

Handling HandlingInSchema(const Survey& survey, const Entry& entry) {
  if (IsSchema(entry.oid())) return {MemberRole::kRoot, Transport::kRenamed, DropTurn::kLast};
  return {MemberRole::kContent, Transport::kCarried, DropTurn::kByDependencies,
          IsLockedForRename(survey, entry)};
}

}  // namespace tablegc
