#include "service/core/plan/groups.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "service/core/plan/components.h"
#include "service/core/plan/order.h"
#include "service/core/units/lifecycle.h"
#include "service/core/units/lineage.h"
#include "service/core/units/shapes.h"
#include "service/core/units/ties.h"

namespace tablegc {
namespace {

// A generous estimate of the locks that moving a table takes, besides one for each of its files.
constexpr int64_t kLocksOfAMove = 16;

// Returns the footprint of quarantining a member, given `own`, the footprint of dropping it.
Footprint FootprintOfLeaving(const Handling& handling, Footprint own) {
  if (!handling.is_moved()) {  // A rename takes no longer for large tables.
    return {.tables = own.tables,
            .objects = handling.is_carried() ? int64_t{handling.locked_to_leave} : own.objects,
            .pages = own.pages,
            .renamed = own.tables};
  }
  // Dropping a parent also locks the objects, such as indexes, that each partition derives from the
  // parent. Moving the parent locks none of those objects.
  if (handling.role != MemberRole::kAlone)
    own.objects = std::min(own.objects, own.files + kLocksOfAMove);
  return own;
}

void SortUnique(auto& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

class Grouper {
 public:
  Grouper(Survey& survey, const Inspection& inspection, const Sizer& sizer, const Server& server,
          Extent extent)
      : survey_(survey),
        inspection_(inspection),
        sizer_(sizer),
        server_(server),
        keeps_groups_(extent == Extent::kBatches) {
    for (const Tie& tie : inspection.ties) ties_[tie.table].push_back(&tie);
  }

  Groups Form() {
    while (true) {
      groups_ = {};
      Build();
      if (too_large_.empty()) break;
      for (const Group& group : std::exchange(too_large_, {})) BlockAsTooLarge(group);
      BlockByTies(survey_, due_, inspection_.ties, server_);
    }
    SortForBatches(groups_.all);
    return std::move(groups_);
  }

 private:
  using ViewsByTable = absl::flat_hash_map<Oid, std::vector<Oid>>;
  using LiveSetKey = std::vector<std::tuple<Oid, bool, bool, LiveTable::Relation>>;

  std::span<const Tie* const> TiesOf(Oid oid) const {
    const auto found = ties_.find(oid);
    return found == ties_.end() ? std::span<const Tie* const>() : found->second;
  }

  // The table's place in `due_`, or -1.
  int Node(Oid oid) const {
    const auto found = std::lower_bound(due_.begin(), due_.end(), oid);
    return found != due_.end() && *found == oid ? static_cast<int>(found - due_.begin()) : -1;
  }

  // Returns the nodes of the due tables that depend on this table, and so must be removed first.
  std::vector<int> DueDependents(Oid oid) const {
    std::vector<int> needers;
    for (const Tie* tie : TiesOf(oid)) {
      if (const int node = Node(tie->other); !tie->stalls() && node >= 0) needers.push_back(node);
    }
    return needers;
  }

  void Build() {
    due_.clear();
    for (const Entry& entry : survey_.entries) {
      if (entry.verdict.due()) due_.push_back(entry.oid());
    }
    absl::flat_hash_map<int, std::vector<int>> waits_for;  // Most nodes have no edges.
    for (int node = 0; node < std::ssize(due_); ++node) {
      for (int dependent : DueDependents(due_[node])) waits_for[node].push_back(dependent);
    }
    for (int node = 0; node < std::ssize(due_); ++node) {
      if (const int root = Node(survey_.Find(due_[node])->root); root >= 0) {
        waits_for[node].push_back(root);
        waits_for[root].push_back(node);
      }
    }

    if (keeps_groups_) groups_.all.reserve(due_.size());
    partitions_.clear();
    for (const Entry& entry : survey_.entries) {
      if (entry.table.is_partition()) ++partitions_[entry.table.parent()];
    }
    live_set_ids_ = {{{}, 0}};
    last_group_of_.assign(due_.size(), -1);
    const auto edges_of = [&](int node) {
      const auto found = waits_for.find(node);
      return found == waits_for.end() ? std::span<const int>() : found->second;
    };
    ForEachStrongComponent(
        static_cast<int>(due_.size()), edges_of, [&](std::span<const int> nodes) {
          absl::InlinedVector<Oid, 1> tables;
          for (int node : nodes) tables.push_back(due_[node]);
          SortUnique(tables);
          const bool drops = Destroys(survey_.Find(tables.front())->verdict.action);
          Group whole = MakeGroup(tables, drops ? Step::kDrop : Step::kQuarantine, 0);
          for (Oid oid : tables) {
            const Table& table = survey_.Find(oid)->table;
            if (table.is_partition()) --partitions_[table.parent()];
          }
          whole.RunAfter(GroupsThatNeed(tables));
          if (FitsOneBatch(whole)) {
            Add(std::move(whole));
          } else {
            AddChain(whole);
          }
        });
  }

  bool FitsOneBatch(const Group& group) const {
    const Transition at_once =
        Moves(group.step) ? Transition::kBeginLeaving : Transition::kDropAtOnce;
    bool can_be_split = false;
    for (Oid oid : group.tables) {
      const Entry& entry = *survey_.Find(oid);
      if (!CanMake(entry.table, at_once)) return false;  // An earlier run has stopped half way.
      const Handling handling = HandlingOf(survey_, entry);
      can_be_split |=
          handling.role != MemberRole::kAlone && (handling.is_moved() || !Moves(group.step));
    }
    const int64_t tables = group.footprint.tables;
    const Load load = {group.footprint, CostedAs(group.step), group.live_set != 0};
    return !can_be_split || (!sizer_.FirstBroken(load, Locks(group)) &&
                             tables <= survey_.policy->limits.stop_after_tables.value_or(tables));
  }

  void AddChain(const Group& whole) {
    const int chain = static_cast<int>(groups_.chains.size());
    groups_.chains.emplace_back(whole.tables.begin(), whole.tables.end());
    const bool drops = whole.step == Step::kDrop;
    const std::vector<int> moves =
        AddMoves(whole, drops ? Step::kMoveAside : Step::kQuarantine, chain);
    if (!drops) return;

    Group begin = {
        .tables = {whole.tables.front()}, .step = Step::kBeginDrop, .opens = true, .chain = chain};
    begin.RunAfter(whole.after());
    begin.RunAfter(moves);
    AddDrops(whole.tables, chain, Add(std::move(begin)));
  }

  // Adds the groups that move a chain into quarantine, and returns their indexes. The first group
  // has the roots and the whole schemas, unless an earlier run has moved them. Each other table
  // follows in a group of its own.
  std::vector<int> AddMoves(const Group& whole, Step step, int chain) {
    std::vector<Oid> tops;
    std::vector<Oid> members;
    for (Oid oid : whole.tables) {
      const Entry& entry = *survey_.Find(oid);
      if (CanMake(entry.table, Transition::kBeginLeaving)) {
        (HandlingOf(survey_, entry).leaves_first() ? tops : members).push_back(oid);
      } else if (CanMake(entry.table, Transition::kMove)) {
        members.push_back(oid);
      }
    }
    std::vector<int> added;
    if (!tops.empty()) {
      Group opening = MakeGroup(tops, step, chain);
      opening.opens = true;
      opening.RunAfter(whole.after());
      added.push_back(Add(std::move(opening)));
    }
    for (const Oid& member : members) {
      Group group = MakeGroup({&member, 1}, step, chain);
      if (!tops.empty()) group.RunAfter(std::span(added).first(1));
      added.push_back(Add(std::move(group)));
    }
    return added;
  }

  // Adds the groups that drop a chain. Each table is dropped after its dependents, and after any
  // tables that were detached from it. A table that joins several roots is dropped together with
  // those roots, so that the rest of a unit never falls apart. Schemas are dropped last, since one
  // schema may contain a part of a table that is in another schema.
  void AddDrops(Oids tables, int chain, int begin) {
    const auto place = [tables](Oid oid) {
      const auto found = std::ranges::lower_bound(tables, oid);
      return found != tables.end() && *found == oid ? static_cast<int>(found - tables.begin()) : -1;
    };
    std::vector<std::vector<int>> waits_for(tables.size());
    ViewsByTable views_above;
    for (Oid oid : tables) {
      for (const Tie* tie : TiesOf(oid)) {
        const int needer = tie->stalls() || tie->kind == TieKind::kShared ? -1 : place(tie->other);
        if (needer >= 0) waits_for[place(oid)].push_back(needer);
      }
      if (IsDroppedLast(oid)) continue;
      for (Oid view : ViewsAbove(oid, views_above)) {
        if (place(view) >= 0) waits_for[place(oid)].push_back(place(view));
      }
      if (const int former = place(survey_.Find(oid)->table.former_parent()); former >= 0) {
        waits_for[former].push_back(place(oid));
      }
      last_group_of_[Node(oid)] = begin;
    }
    const int first = static_cast<int>(groups_.all.size());
    for (Oid oid : LinksBetweenRoots(survey_, tables)) {
      for (Oid up : survey_.Find(oid)->table.parents) {
        if (place(up) >= 0) waits_for[place(oid)].push_back(place(up));
      }
    }
    std::vector<Oid> schemas;
    ForEachStrongComponent(waits_for, [&](std::span<const int> places) {
      if (IsDroppedLast(tables[places.front()])) return schemas.push_back(tables[places.front()]);
      std::vector<Oid> together;
      std::vector<int> after = {begin};
      for (int own : places) {
        together.push_back(tables[own]);
        for (int needer : waits_for[own]) after.push_back(last_group_of_[Node(tables[needer])]);
      }
      SortUnique(together);
      Group group = MakeGroup(together, Step::kDrop, chain);
      group.RunAfter(after);
      Add(std::move(group));
    });
    if (schemas.empty()) return;
    SortUnique(schemas);
    Group last = MakeGroup(schemas, Step::kDrop, chain);
    last.RunAfter({&begin, 1});
    for (int earlier = first; earlier < std::ssize(groups_.all); ++earlier)
      last.RunAfter({&earlier, 1});
    Add(std::move(last));
  }

  bool IsDroppedLast(Oid oid) const {
    return HandlingOf(survey_, *survey_.Find(oid)).drop_turn == DropTurn::kLast;
  }

  // Returns the views on the table's ancestors, since those views show the table's rows too.
  // `known` caches the result for each parent.
  std::vector<Oid> ViewsAbove(Oid oid, ViewsByTable& known) const {
    std::vector<Oid> views;
    for (Oid up : survey_.Find(oid)->table.parents) {
      if (survey_.Find(up) == nullptr) continue;
      if (!known.contains(up)) {
        std::vector<Oid> of_parent = ViewsAbove(up, known);
        for (const Tie* tie : TiesOf(up)) {
          const Entry* needer =
              tie->kind == TieKind::kDependent ? survey_.Find(tie->other) : nullptr;
          if (needer && IsView(needer->table.kind)) of_parent.push_back(tie->other);
        }
        known[up] = std::move(of_parent);
      }
      views.insert(views.end(), known[up].begin(), known[up].end());
    }
    SortUnique(views);
    return views;
  }

  std::vector<int> GroupsThatNeed(Oids tables) const {
    std::vector<int> groups;
    for (Oid oid : tables) {
      for (int node : DueDependents(oid)) {
        if (last_group_of_[node] >= 0) groups.push_back(last_group_of_[node]);
      }
    }
    return groups;
  }

  int Add(Group group) {
    const int index = static_cast<int>(groups_.all.size());
    for (Oid oid : group.tables) last_group_of_[Node(oid)] = index;
    if (group.links) SortUnique(group.links.Ensure().after);
    if (group.step == Step::kDrop) groups_.dropping += group.footprint;
    if (group.step == Step::kQuarantine) groups_.quarantining += group.footprint;
    for (Oid oid : group.tables) {
      const Kind kind = survey_.Find(oid)->table.kind;
      if (kind == Kind::kTable || !IsFinal(group.step)) continue;
      ++(group.step == Step::kDrop ? groups_.others_dropping : groups_.others_quarantining)[kind];
    }
    if (IsTooLarge(group)) too_large_.push_back(group);
    if (keeps_groups_) groups_.all.push_back(std::move(group));
    return index;
  }

  Group MakeGroup(Oids tables, Step step, int chain) {
    Group group = {.tables = {tables.begin(), tables.end()}, .step = step, .chain = chain};
    for (Oid oid : tables) {
      const Entry& entry = *survey_.Find(oid);
      Footprint own = inspection_.footprints.at(oid);
      const Handling handling = HandlingOf(survey_, entry);
      if (Moves(step)) own = FootprintOfLeaving(handling, own);
      if (Moves(step) && entry.table.is_partition() && handling.is_detached()) {
        own.siblings = partitions_[entry.table.parent()];
        // Detaching a partition locks all of its descendants.
        if (chain != 0) own.objects += std::ssize(survey_.UnitOf(entry).members) - 1;
      }
      group.footprint += own;
    }
    FindLocked(group);
    return group;
  }

  void FindLocked(Group& group) {
    // Parents are locked first, because the application also locks a parent before its partitions.
    std::map<std::pair<bool, Oid>, LiveTable> live;
    for (Oid oid : group.tables) {
      for (const Tie* tie : TiesOf(oid)) {
        const Entry& entry = *survey_.Find(oid);
        if (Moves(group.step) && !HandlingOf(survey_, entry).is_moved()) continue;
        if (!Stalls(survey_, entry, *tie, group.step, group.chain != 0)) {
          if (Moves(group.step) && tie->kind == TieKind::kLocks && Node(tie->other) < 0) {
            live.insert({{true, tie->other},
                         {.oid = tie->other, .name = tie->other_name, .untouched = true}});
          }
          continue;
        }
        if (Node(tie->other) < 0) {
          const bool parent = tie->other == entry.table.parent();
          LiveTable& table = live[{!parent, tie->other}];
          table = {tie->other, tie->other_name, tie->lockable, false, table.relation};
          if (tie->kind == TieKind::kParent && entry.table.is_partition()) {
            table.relation = parent ? LiveTable::Relation::kPartitionedParent
                                    : LiveTable::Relation::kDefaultPartition;
          }
        } else if (!std::binary_search(group.tables.begin(), group.tables.end(), tie->other)) {
          group.links.Ensure().touched.push_back(tie->other);
        }
      }
    }
    if (group.links) SortUnique(group.links.Ensure().touched);

    LiveSetKey key;
    std::vector<LiveTable> tables;
    for (const auto& [rank, table] : live) {
      key.emplace_back(table.oid, table.lockable, table.untouched, table.relation);
      tables.push_back(table);
    }
    const auto [known, added] = live_set_ids_.emplace(key, groups_.live_sets.size());
    if (added) groups_.live_sets.push_back(std::move(tables));
    group.live_set = known->second;
  }

  int64_t Locks(const Group& group) const {
    return Sizer::kBaseLocks + group.footprint.objects + std::ssize(group.touched()) +
           std::ssize(groups_.live_sets[group.live_set]);
  }

  bool IsTooLarge(const Group& group) const {
    const int64_t locks = Locks(group);
    // A small group is never blocked as too large. If such a group exceeds the budget, other
    // sessions are holding many locks for the moment, so the group waits.
    const double small = server_.lock_capacity * survey_.policy->limits.lock_share / 8;
    return locks > sizer_.lock_budget() && locks > small;
  }

  void BlockAsTooLarge(const Group& group) {
    const int64_t locks = Locks(group);
    const int64_t backends = server_.lock_capacity / server_.max_locks_per_transaction;
    const double missing = (locks - sizer_.lock_budget()) / survey_.policy->limits.lock_share;
    const std::string obstacle = fmt::format(
        "{} {} locks at once, and the budget is {}. Set max_locks_per_transaction to {} or more, "
        "on any standbys first",
        group.tables.size() == 1
            ? (Moves(group.step) ? "moving it takes" : "dropping it takes")
            : fmt::format("it is one of {} that must be removed together, which takes",
                          text::Plural(group.tables.size(), "table")),
        text::FormatCount(locks), text::FormatCount(sizer_.lock_budget()),
        server_.max_locks_per_transaction + static_cast<int64_t>(missing) / backends + 2);
    for (Oid oid : group.tables) survey_.Find(oid)->verdict.Block(Reason::kTooLarge, obstacle);
  }

  Survey& survey_;
  const Inspection& inspection_;
  const Sizer& sizer_;
  const Server& server_;
  const bool keeps_groups_;
  absl::flat_hash_map<Oid, std::vector<const Tie*>> ties_;
  std::vector<Oid> due_;  // Sorted.
  // For each table in `due_`, the index of its latest group, or -1 while it has no group.
  std::vector<int> last_group_of_;
  // How many partitions each parent has left, as far as the survey knows.
  absl::flat_hash_map<Oid, int64_t> partitions_;
  Groups groups_;
  std::vector<Group> too_large_;
  std::map<LiveSetKey, int> live_set_ids_;
};

}  // namespace

bool Stalls(const Survey& survey, const Entry& entry, const Tie& tie, Step step, bool in_chain) {
  if (!tie.stalls()) return false;
  const bool detaches = HandlingOf(survey, entry).is_detached();
  switch (step) {
    case Step::kQuarantine:
    case Step::kMoveAside:
      return detaches;
    case Step::kBeginDrop:
      return false;
    case Step::kDrop:  // In a chain, the first move has already detached the table from its parent.
      return !(in_chain && detaches && tie.kind == TieKind::kParent);
  }
  return true;
}

Groups FormGroups(Survey& survey, const Inspection& inspection, const Sizer& sizer,
                  const Server& server, Extent extent) {
  return Grouper(survey, inspection, sizer, server, extent).Form();
}

}  // namespace tablegc
