#include "service/core/survey/units.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "service/core/survey/evidence.h"
#include "service/core/survey/family.h"
#include "service/core/survey/judge.h"
#include "service/core/survey/lineage.h"
#include "service/core/survey/schemas.h"
#include "service/core/survey/unit_verdict.h"
#include "service/core/survey/views.h"

namespace tablegc {
namespace {

using Entries = std::vector<Entry*>;

// Whoever attaches a leased table to a parent has published its rows, and the lease was not meant
// for that. The lease still counts if the parent has one too, as when a job builds a tree. A rule
// that goes by the partition's bound is meant for published partitions, so it takes over.
void FlagAttachedLeases(Survey& survey) {
  for (auto& [table, verdict, root] : survey.entries) {
    if (verdict.reason != Reason::kLeaseEnded || table.parent() == 0 ||
        table.parent() == verdict.lease->parent) {
      continue;
    }
    const auto is_leased = [&](const Table* above) {
      return survey.Find(above->id.oid)->verdict.lease != nullptr;
    };
    if (std::ranges::any_of(Ancestors(survey, table), is_leased)) continue;
    const Rule* rule = FirstMatch(table, *survey.policy);
    if (rule && rule->age_from == AgeSource::kPartitionBound) {
      Table unleased = table;
      unleased.stored_marks = nullptr;
      verdict = Judge(unleased, survey.policies(), survey.control);
    } else {
      verdict = {.state = State::kFlagged, .reason = Reason::kAttached};
    }
  }
}

// Only what is in quarantine can be archived. So a unit that is due to be dropped is quarantined
// instead, if any configuration demands an archive of one of its tables.
void QuarantineForArchives(Survey& survey) {
  for (const Entry& entry : survey.entries) {
    const auto& [table, verdict, root] = entry;
    if (!verdict.due() || !Destroys(verdict.action) || table.quarantine() ||
        DemandedArchive(table, Ancestors(survey, table), survey.policies()).to.empty()) {
      continue;
    }
    for (Oid oid : survey.TablesWith(entry)) survey.Find(oid)->verdict.action = Action::kQuarantine;
  }
}

// Returns the tables whose verdicts it has replaced.
absl::flat_hash_set<Oid> TakePartitionsAlong(const Entries& top_down, absl::Time now) {
  absl::flat_hash_map<Oid, const Entry*> takers;
  absl::flat_hash_set<Oid> taken;
  for (Entry* entry : top_down) {
    const auto& parents = entry->table.parents;
    const auto up = std::ranges::find_if(parents, [&](Oid oid) { return takers.contains(oid); });
    if (up == parents.end()) {
      if (TakesPartitions(*entry)) takers[entry->oid()] = entry;
      continue;
    }
    const Entry* taker = takers.at(*up);
    takers[entry->oid()] = taker;
    if (std::optional<Verdict> verdict = JudgeTakenAlong(*entry, *taker, now)) {
      entry->verdict = *std::move(verdict);
      taken.insert(entry->oid());
    }
  }
  return taken;
}

void SpareNewestOfEachFamily(Survey& survey, const absl::flat_hash_set<Oid>& taken_along) {
  std::map<std::string, Entries> families;
  for (Entry& entry : survey.entries) {
    const Verdict& verdict = entry.verdict;
    if (verdict.rule && verdict.rule->keep_last > 0 && verdict.age.evidence != Evidence::kNone &&
        !taken_along.contains(entry.oid())) {
      families[FamilyOf(entry)].push_back(&entry);
    }
  }
  for (auto& [name, family] : families)
    survey.newest[name] = SpareNewest(family, survey.control.now);
}

// A hold or a live lease covers all that is below the table, by every path.
void CoverDescendants(const Entries& top_down) {
  absl::flat_hash_map<Oid, Verdict> below;  // The verdict for the children of each table.
  for (Entry* entry : top_down) {
    auto& [table, verdict, root] = *entry;
    if (table.marks().hold || verdict.wanted()) {  // A hold counts even outside managed_schemas.
      below[entry->oid()] = {
          .state = table.marks().hold ? State::kHeld : State::kLeased,
          .reason = Reason::kParentKept,
          .blocker = entry->oid(),
          .obstacle = absl::Cord("its rows belong to " + Display(table.known_as()))};
      continue;
    }
    const auto above = Above(table);
    const auto up = std::ranges::find_if(above, [&](Oid oid) { return below.contains(oid); });
    if (up == above.end()) continue;
    const Verdict covered = below.at(*up);
    if (verdict.reason != Reason::kUnmanaged) verdict = covered;
    below[entry->oid()] = covered;
  }
}

// Starts from the largest units that there could be, and parts them until nothing changes.
class UnitFinder {
 public:
  UnitFinder(Survey& survey, const Entries& top_down) : survey_(survey), top_down_(top_down) {}

  // The tables of each unit, each after its parents.
  std::vector<Entries> Find() {
    while (true) {
      std::vector<Entries> trees = Join();
      bool parted = false;
      for (const Entries& tree : trees) parted |= Part(tree);
      if (!parted) return trees;
    }
  }

 private:
  bool GathersDescendants(const Entry& entry) const {
    return entry.table.quarantine() != nullptr || entry.verdict.wanted() ||
           (ClaimsDescendants(entry) && !live_parents_.contains(entry.oid()));
  }

  // What was detached from a table is a part of it again once that table is in quarantine too.
  absl::InlinedVector<Oid, 2> JoinsWith(const Entry& entry) const {
    if (on_their_own_.contains(entry.oid())) return {};
    const Entry* former = survey_.Find(entry.table.former_parent());
    return former && former->table.quarantine() ? Above(entry.table) : entry.table.parents;
  }

  // A union-find. Each set is known by its first table.
  std::vector<Entries> Join() const {
    absl::flat_hash_map<Oid, size_t> places;
    std::vector<size_t> leader(top_down_.size());
    const auto first_of = [&leader](size_t place) {
      while (leader[place] != place) place = leader[place] = leader[leader[place]];
      return place;
    };
    for (size_t place = 0; place < top_down_.size(); ++place) {
      const Entry& entry = *top_down_[place];
      leader[place] = place;
      for (Oid up : JoinsWith(entry)) {
        if (!places.contains(up)) continue;
        const size_t mine = first_of(place);
        const size_t theirs = first_of(places.at(up));
        leader[std::max(mine, theirs)] = std::min(mine, theirs);
      }
      if (leader[place] != place || GathersDescendants(entry)) places[entry.oid()] = place;
    }

    std::vector<Entries> trees(top_down_.size());
    for (size_t place = 0; place < top_down_.size(); ++place) {
      trees[first_of(place)].push_back(top_down_[place]);
    }
    std::erase_if(trees, [](const Entries& tree) { return tree.size() < 2; });
    return trees;
  }

  // A rule for old partitions often matches their parent as well. That must not stop retention.
  bool Part(const Entries& tree) {
    const Entry& root = *tree.front();
    if (!ClaimsDescendants(root) || TakesPartitions(root)) return false;
    const auto first = [&tree](auto condition) -> const Entry* {
      const auto found = std::ranges::find_if(tree, [&](const Entry* e) { return condition(*e); });
      return found == tree.end() ? nullptr : *found;
    };
    const Entry* staying = first([](const Entry& entry) { return !entry.verdict.due(); });
    if (staying == nullptr || root.verdict.reason == Reason::kAmongNewest ||
        root.table.named_as_live)
      return false;

    const Entry* young = first([](const Entry& entry) { return IsYoung(entry.verdict); });
    const Entry* current = first([this](const Entry& entry) {
      return entry.table.link != Link::kCatchAll && ReceivesRows(entry, survey_.control.now);
    });
    if (young != nullptr && current != nullptr) {
      live_parents_.insert(root.oid());
      Witness(root, {young->oid(), current->oid()});
      return true;
    }

    if (root.verdict.rule == nullptr || !SetApartOthers(tree)) return false;
    // Any parent in it may shelter those that are set apart, and the root need not be above them.
    for (const Entry* member : tree) {
      for (Oid up : member->table.parents) {
        const Entry* parent = survey_.Find(up);
        if (parent == nullptr || parent == &root) continue;
        if (parent->verdict.due() || ClaimsDescendants(*parent)) Witness(*parent, {staying->oid()});
      }
    }
    Witness(root, {staying->oid()});
    return true;
  }

  // Finds the due members that a lease or another rule decides. What is below them stays with them.
  bool SetApartOthers(const Entries& tree) {
    const size_t before = on_their_own_.size();
    absl::flat_hash_set<Oid> others;
    for (const Entry* member : tree) {
      const Verdict& verdict = member->verdict;
      if (std::ranges::any_of(member->table.parents, [&](Oid up) { return others.contains(up); })) {
        others.insert(member->oid());
      } else if (verdict.rule != tree.front()->verdict.rule &&
                 (verdict.due() || ClaimsDescendants(*member))) {
        others.insert(member->oid());
        if (verdict.due()) on_their_own_.insert(member->oid());
      }
    }
    return on_their_own_.size() > before;
  }

  void Witness(const Entry& parent, std::initializer_list<Oid> witnesses) {
    PartedTree& tree = survey_.parted[parent.oid()];
    tree.witnesses.insert(tree.witnesses.end(), witnesses);
    tree.due = parent.verdict.due();
  }

  Survey& survey_;
  const Entries& top_down_;
  absl::flat_hash_set<Oid> live_parents_;  // They still get partitions for the present.
  absl::flat_hash_set<Oid>
      on_their_own_;  // A lease or a rule other than the root's makes them due.
};

int64_t LostBefore(const Table& table) {
  if (const Quarantine* mark = table.quarantine()) return mark->lost;
  return table.marks().hold ? table.marks().hold->lost : 0;
}

void AddUnit(Survey& survey, const Entries& tables) {
  const Oid root = tables.front()->oid();
  Unit& unit = survey.units[root];
  // Subtrees that came into quarantine earlier have their own sizes.
  std::map<int64_t, int64_t> left_by_size;
  for (Entry* entry : tables) {
    entry->root = root;
    unit.tables.push_back(entry->oid());
    unit.lost = std::max(unit.lost, LostBefore(entry->table));
    const Quarantine* mark = entry->table.quarantine();
    if (mark != nullptr && mark->unit_size > 0) ++left_by_size[mark->unit_size];
  }
  for (const auto& [size, left] : left_by_size) {
    unit.lost += IsSchema(root) ? std::max<int64_t>(0, size - left) : (size - left % size) % size;
  }
}

}  // namespace

void JudgeAll(Survey& survey) {
  survey.units.clear();
  survey.parted.clear();
  survey.newest.clear();
  InheritQuarantine(survey);
  for (Entry& entry : survey.entries) {
    entry.verdict = Judge(entry.table, survey.policies(), survey.control);
    entry.root = 0;
  }
  FlagAttachedLeases(survey);
  Entries top_down = TopDown(survey);
  SpareNewestOfEachFamily(survey, TakePartitionsAlong(top_down, survey.control.now));
  JudgeContents(survey);
  CoverDescendants(top_down);
  for (const Entries& schema : FindSchemaUnits(survey)) AddUnit(survey, schema);
  std::erase_if(top_down, [](const Entry* entry) { return entry->root != 0; });

  for (const Entries& tree : UnitFinder(survey, top_down).Find()) AddUnit(survey, tree);
  for (Entry& entry : survey.entries) {  // A root is still one when it has lost all its members.
    const Quarantine* mark = entry.table.quarantine();
    const bool had_members =
        (mark != nullptr && mark->unit_size > 1) || LostBefore(entry.table) > 0;
    if (entry.root == 0 && had_members) AddUnit(survey, {&entry});
  }
  for (Entry* entry : top_down) StopIfShared(survey, *entry);
  for (const auto& [root, unit] : survey.units) GiveOneVerdict(survey, unit);
  TakeViewsAlong(survey);
  QuarantineForArchives(survey);
}

}  // namespace tablegc
