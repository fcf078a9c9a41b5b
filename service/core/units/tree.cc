#include "service/core/units/tree.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "fmt/format.h"
#include "service/core/judge/evidence.h"
#include "service/core/judge/judge.h"
#include "service/core/units/agreement.h"
#include "service/core/units/lineage.h"
#include "service/core/units/single.h"

namespace tablegc {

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

void BlockDetaching(const Entries& top_down, const Policy& policy) {
  absl::flat_hash_map<Oid, std::string> obstacles;
  for (Entry* entry : top_down) {
    auto& [table, verdict, root] = *entry;
    const Quarantine* mark = table.quarantine();
    if (mark == nullptr || !(mark->detaching() || obstacles.contains(table.parent()))) continue;
    const std::string obstacle =
        mark->detaching()
            ? fmt::format(
                  "run {} has begun to detach it from {}. If that run does not finish, "
                  "tablegc attaches it again",
                  mark->run, Display(mark->attachment->parent_name))
            : obstacles.at(table.parent());
    obstacles[entry->oid()] = obstacle;
    // A sweep is not in charge of another run's mark. But the table still has its name, so a sweep
    // that selects the table must not end as if there had been nothing to take.
    if (verdict.reason == Reason::kUnmanaged && policy.Manages(table.name.schema)) {
      verdict.obstacle = obstacle;
      verdict.rule = FirstMatch(table, policy);
      if (verdict.rule == nullptr) continue;
      verdict.action = verdict.rule->action;
    } else if (!verdict.due()) {
      continue;
    }
    verdict.Block(Reason::kLiveTableBusy, obstacle);
  }
}

void BlockParentsOfDetaching(Survey& survey) {
  for (const auto& [table, verdict, root] : survey.entries) {
    const Quarantine* mark = table.quarantine();
    if (mark == nullptr || !mark->detaching()) continue;
    Entry* parent = survey.Find(table.former_parent());
    if (parent == nullptr || !parent->verdict.due()) continue;
    parent->verdict.Block(Reason::kLiveTableBusy,
                          fmt::format("run {} has begun to detach its partition {}. If that run "
                                      "does not finish, tablegc attaches the partition again",
                                      mark->run, Display(table.name)));
  }
}

void CoverDescendants(const Entries& top_down) {
  absl::flat_hash_map<Oid, Verdict> below;  // The verdict for the children of each table.
  for (Entry* entry : top_down) {
    auto& [table, verdict, root] = *entry;
    if (table.marks().hold ||
        verdict.is_held_or_leased()) {  // A hold counts even outside managed_schemas.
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

namespace {

// Starts from the largest trees that there could be, and splits them until nothing changes.
class TreeFinder {
 public:
  TreeFinder(Survey& survey, const Entries& top_down) : survey_(survey), top_down_(top_down) {}

  // The tables of each unit, each after its parents.
  std::vector<Entries> Find() {
    while (true) {
      std::vector<Entries> trees = Join();
      bool parted = false;
      for (const Entries& tree : trees) parted |= SplitIfNotAllDue(tree);
      if (!parted) return trees;
    }
  }

 private:
  bool GathersDescendants(const Entry& entry) const {
    return entry.table.quarantine() != nullptr || entry.verdict.is_held_or_leased() ||
           (ClaimsDescendants(entry) && !live_parents_.contains(entry.oid()));
  }

  // Returns the parents whose tree the entry joins. A table that quarantine has detached rejoins
  // its former parent once that parent is in quarantine too.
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

  // Splits a tree that is not due as a whole, so that its due members can be collected on their
  // own. A rule for old partitions often matches their parent as well, and that match must not stop
  // retention. Returns whether the tree has been split.
  bool SplitIfNotAllDue(const Entries& tree) {
    const Entry& root = *tree.front();
    if (!ClaimsDescendants(root) || TakesPartitions(root)) return false;
    const auto first = [&tree](auto condition) -> const Entry* {
      const auto found = std::ranges::find_if(tree, [&](const Entry* e) { return condition(*e); });
      return found == tree.end() ? nullptr : *found;
    };
    const Entry* staying = first([](const Entry& entry) { return !entry.verdict.due(); });
    if (staying == nullptr || root.verdict.reason == Reason::kAmongNewest ||
        root.table.findings.named_as_live)
      return false;

    const Entry* young = first([](const Entry& entry) { return MayFallDueLater(entry.verdict); });
    const Entry* current = first([this](const Entry& entry) {
      return entry.table.link != Link::kCatchAll && ReceivesRows(entry, survey_.control.now);
    });
    if (young != nullptr && current != nullptr) {
      live_parents_.insert(root.oid());
      Witness(root, {young->oid(), current->oid()});
      return true;
    }

    if (root.verdict.rule == nullptr || !SetApartOthers(tree)) return false;
    // Any parent in the tree may protect the members that were set apart, and the root need not be
    // their ancestor. So each such parent is recorded, and not only the root.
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

  // Sets apart the due members that a lease or another rule decides. Their descendants remain in
  // their units. Returns whether any further member has been set apart.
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
  // Parents that still have a partition for the present time.
  absl::flat_hash_set<Oid> live_parents_;
  // Members that are due by a lease, or by a rule other than the root's.
  absl::flat_hash_set<Oid> on_their_own_;
};

// Whether the table has no parent within its tree. A view that is taken along by a table never
// counts as a root.
bool IsRootOfTree(const Survey& survey, const Entry& entry) {
  if (IsView(entry.table.kind)) return entry.has_members();
  return std::ranges::none_of(Above(entry.table), [&](Oid up) {
    const Entry* parent = survey.Find(up);
    return parent != nullptr && parent->root == entry.root;
  });
}

}  // namespace

std::vector<Entries> FindTrees(Survey& survey, const Entries& top_down) {
  return TreeFinder(survey, top_down).Find();
}

void StopIfShared(const Survey& survey, Entry& entry) {
  auto& [table, verdict, root] = entry;
  if (!YieldsToOtherMembers(verdict)) return;
  if (entry.leads_unit() && !table.quarantine() && table.parents.size() == 1) return;
  for (Oid up : table.parents) {
    const Entry* parent = survey.Find(up);
    if (parent != nullptr && root != 0 && parent->root == root) continue;
    verdict.Block(
        Reason::kParentKept,
        "its rows also belong to " + (parent ? Display(parent->table.known_as()) : "another table"),
        up);
    if (table.quarantine()) verdict.state = State::kFlagged;
  }
}

// A root is quarantined as a single table would be. The other members stay attached
// to their parents.
Handling HandlingInTree(const Survey& survey, const Entry& entry) {
  Handling handling = HandlingOfSingle(entry.table);
  if (IsRootOfTree(survey, entry)) {
    handling.role = MemberRole::kRoot;
  } else {
    handling.role = IsView(entry.table.kind) ? MemberRole::kView : MemberRole::kDescendant;
    handling.transport = Transport::kMoved;
  }
  return handling;
}

}  // namespace tablegc
