#include "service/core/units/ties.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "service/core/judge/evidence.h"
#include "service/core/judge/judge.h"
#include "service/core/units/agreement.h"
#include "service/core/units/lineage.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// The back end puts this character in the place of bytes that are not valid in their encoding.
bool IsUnreadable(std::string_view text) { return text.find("\uFFFD") != std::string_view::npos; }

Reason ReasonFor(const Tie& tie) {
  const TieKind kind = tie.kind;
  if (tie.by_name) return Reason::kNamedInCode;
  if (kind == TieKind::kExtension || kind == TieKind::kFeedsLive) return Reason::kExtension;
  if (kind == TieKind::kReplicated) return Reason::kReplicated;
  return kind == TieKind::kUnsupported ? Reason::kUnsupported : Reason::kDependent;
}

// Assumes at first that all candidates will be removed, and then blocks candidates until nothing
// changes. Tables that depend only on each other can therefore be removed together.
class TieResolver {
 public:
  TieResolver(Survey& survey, Oids candidates, std::span<const Tie> ties, const Server& server)
      : survey_(survey), server_(server), candidates_(candidates.begin(), candidates.end()) {
    for (const Tie& tie : ties) {
      if (tie.stalls() && (IsUnreadable(tie.what) || IsUnreadable(Display(tie.other_name)))) {
        unreadable_.insert(tie.table);
      }
      if (tie.kind == TieKind::kLocks && !tie.what.empty())
        published_cascades_[tie.table].push_back(&tie);
      if (tie.stalls()) continue;
      ties_[tie.table].push_back(&tie);
      if (tie.other != 0) ties_by_dependent_[tie.other].push_back(&tie);
    }
    // Ties to children come last, since any other dependent explains better why a
    // parent is blocked.
    for (auto& [oid, own] : ties_) {
      std::stable_partition(own.begin(), own.end(),
                            [](const Tie* tie) { return tie->kind != TieKind::kChild; });
    }
    unsettled_.assign(candidates.rbegin(), candidates.rend());
  }

  void Settle() {
    // The caller may have blocked single members, which must then keep their whole units.
    for (Oid oid : unsettled_) {
      const Entry* entry = survey_.Find(oid);
      if (entry && entry->root != 0 && !entry->verdict.due() && entry->verdict.blocker == 0 &&
          entry->verdict.state != State::kQuarantined && stopped_.insert(entry->root).second) {
        KeepUnitOf(survey_, *entry);
      }
    }
    while (!unsettled_.empty()) {
      const Oid oid = unsettled_.back();
      unsettled_.pop_back();
      Entry* entry = survey_.Find(oid);
      if (entry == nullptr || !candidates_.contains(oid)) continue;
      if (!entry->verdict.due() && entry->verdict.state != State::kQuarantined) continue;
      const bool dropping = IsDropping(entry->verdict);
      if (!FindObstacle(*entry)) continue;
      const bool first = entry->root != 0 && stopped_.insert(entry->root).second;
      if (first && ShapeOf(*entry) == Shape::kSchema)
        ListObstructions(survey_.units.at(entry->root), dropping);
      if (first) KeepUnitOf(survey_, *entry);
      for (Oid staying : first ? survey_.UnitOf(*entry).members : Oids(&oid, 1)) {
        for (const Tie* tie : ties_by_dependent_[staying]) unsettled_.push_back(tie->table);
      }
    }
  }

 private:
  bool FindObstacle(Entry& entry) {
    if (!entry.verdict.due()) return BlockByTie(entry);
    return BlockByTie(entry) || BlockByPublishedCascade(entry) || BlockByAncestor(entry) ||
           BlockByName(entry) || BlockByPrivilege(entry);
  }

  static bool IsDropping(const Verdict& verdict) {
    return verdict.due() && Destroys(verdict.action);
  }

  static bool Allows(const Rule* rule, const Tie& tie) {
    return rule != nullptr && ((tie.kind == TieKind::kExtension && rule->allow_extension_tables) ||
                               (tie.kind == TieKind::kReplicated && rule->allow_replicated));
  }

  // Whether the parent prevents the removal of its partitions. If a due parent is kept because a
  // view depends on it, say, removing the parent's rows would defeat the purpose. A parent that is
  // kept only for its younger partitions protects no partition, since that is ordinary retention.
  bool ProtectsPartitions(const Entry& parent) const {
    if (parent.verdict.state == State::kFlagged) return true;
    const auto parted = survey_.parted.find(parent.oid());
    const auto own = ties_.find(parent.oid());
    if (parted == survey_.parted.end() || !parted->second.due || own == ties_.end()) return false;
    for (const Tie* tie : own->second) {
      if (tie->kind == TieKind::kChild) break;
      if (!Allows(parent.verdict.rule, *tie)) return true;
    }
    return false;
  }

  // Whether `tie.other` will have been removed by the time that `entry` is dropped or quarantined,
  // so that the tie is no obstacle.
  bool GivesWay(const Tie& tie, const Entry& entry, bool dropping) const {
    // A type is tied to itself by its casts, which the drop of a whole schema removes first.
    if (tie.other == entry.oid()) return HandlingOf(survey_, entry).role == MemberRole::kContent;
    const Entry* other = survey_.Find(tie.other);
    if (other == nullptr) return false;
    // If a schema has a part of a tree whose other part is outside, the schema can be removed only
    // if the other part belongs to a schema that is also collected whole.
    const bool shares = tie.kind == TieKind::kShared || tie.kind == TieKind::kChild;
    if (shares && ShapeOf(entry) == Shape::kSchema && ShapeOf(*other) != Shape::kSchema &&
        !other->table.inherits_quarantine())
      return false;
    const bool goes = other->verdict.due() && candidates_.contains(tie.other);
    if (dropping) return goes && Destroys(other->verdict.action);
    return goes || other->table.quarantine() != nullptr;
  }

  bool Obstructs(const Tie& tie, const Entry& entry, bool dropping) const {
    // A rule allows these ties only for a drop, since a restore could not undo their loss.
    return !(dropping && Allows(entry.verdict.rule, tie)) && !GivesWay(tie, entry, dropping);
  }

  bool BlockByTie(Entry& entry) {
    const auto own = ties_.find(entry.oid());
    if (own == ties_.end()) return false;
    Verdict& verdict = entry.verdict;
    for (const Tie* tie : own->second) {
      if (!Obstructs(*tie, entry, IsDropping(verdict))) continue;
      verdict.Block(ReasonFor(*tie), AsObstacle(*tie), tie->other == entry.oid() ? 0 : tie->other);
      const Entry* needer = survey_.Find(tie->other);
      const bool from_outside = needer == nullptr || needer->table.quarantine() == nullptr;
      if (entry.table.quarantine() && from_outside) verdict.state = State::kFlagged;
      return true;
    }
    return false;
  }

  // Prevents the quarantine of a table with a cascading foreign key under a FOR ALL TABLES
  // publication. The cascade would still write to the table in quarantine, and the changes would be
  // published under a name that the subscribers lack, which stops their replication.
  bool BlockByPublishedCascade(Entry& entry) const {
    const auto keys = published_cascades_.find(entry.oid());
    if (keys == published_cascades_.end() || IsDropping(entry.verdict) || entry.table.quarantine())
      return false;
    for (const Tie* key : keys->second) {
      if (GivesWay(*key, entry, /*dropping=*/false)) continue;
      entry.verdict.Block(Reason::kUnsupported,
                          fmt::format("its foreign key to {} cascades. In quarantine, {} would "
                                      "send those changes under a name "
                                      "that stops the subscribers, so drop the foreign key first",
                                      Display(key->other_name), key->what));
      return true;
    }
    return false;
  }

  // One obstacle is enough to keep a schema, but whoever wants to remove the schema needs to know
  // them all. A member of an extension is removed only with its extension, so its other obstacles
  // are left out.
  void ListObstructions(UnitRecord& schema, bool dropping) const {
    absl::flat_hash_set<std::string> first_grants;
    schema.obstructions.clear();
    for (Oid oid : schema.members) {
      const Entry& member = *survey_.Find(oid);
      std::vector<const Tie*> ties;
      if (const auto own = ties_.find(oid); own != ties_.end()) ties = own->second;
      std::erase_if(ties, [&](const Tie* tie) {
        const Entry* other = survey_.Find(tie->other);
        return (other && other->root == member.root) || !Obstructs(*tie, member, dropping);
      });
      if (const auto extension = std::ranges::find(ties, TieKind::kExtension, &Tie::kind);
          extension != ties.end()) {
        schema.obstructions.push_back({oid, **extension});
        continue;
      }
      std::vector<std::string> grants = GrantsNeededFor(member.table);
      if (!grants.empty() && first_grants.insert(grants.front()).second)
        schema.obstructions.push_back({oid, std::nullopt, server_.role, std::move(grants)});
      for (const Tie* tie : ties) schema.obstructions.push_back({oid, *tie});
    }
  }

  // Blocks the root of a unit if an ancestor, by any path, protects the root's rows or may still
  // route new rows to the root.
  bool BlockByAncestor(Entry& entry) const {
    if (entry.table.parents.empty() || !HandlingOf(survey_, entry).is_root()) return false;
    std::vector<const Entry*> line = {&entry};
    absl::flat_hash_set<Oid> seen;
    for (size_t i = 0; i < line.size(); ++i) {
      for (Oid up : line[i]->table.parents) {
        const Entry* parent = survey_.Find(up);
        if (parent == nullptr || !seen.insert(up).second) continue;
        if (ProtectsPartitions(*parent)) {
          entry.verdict.Block(Reason::kParentKept,
                              "its rows belong to " + Display(parent->table.name), up);
          return true;
        }
        if (ReceivesRows(*line[i], survey_.control.now)) {
          entry.verdict.Block(Reason::kPartitionInUse,
                              Display(parent->table.name) + " may still route new rows to it");
          return true;
        }
        line.push_back(parent);
      }
    }
    return false;
  }

  // Blocks a table whose name is not valid text. No statement could name such a table, and an
  // exclusion that was meant for it would not match.
  bool BlockByName(Entry& entry) const {
    const TableName& name = entry.table.name;
    const bool own = IsUnreadable(name.schema) || IsUnreadable(name.table);
    if (!own && !unreadable_.contains(entry.oid())) return false;
    entry.verdict.Block(
        Reason::kUnreadableName,
        fmt::format("{} has bytes that are not valid text (its OID is {})",
                    own ? "its name" : "its bound, or the name of a table that its removal locks,",
                    entry.oid()));
    return true;
  }

  std::vector<std::string> GrantsNeededFor(const Table& table) const {
    return survey_.is_review ? std::vector<std::string>() : MissingGrants(table, server_);
  }

  bool BlockByPrivilege(Entry& entry) const {
    const std::vector<std::string> grants = GrantsNeededFor(entry.table);
    if (grants.empty()) return false;
    entry.verdict.Block(Reason::kNoPrivilege,
                        fmt::format("role {} may not drop it. Run: {}", Display(server_.role),
                                    fmt::join(grants, " ")));
    return true;
  }

  Survey& survey_;
  const Server& server_;
  const absl::flat_hash_set<Oid> candidates_;
  absl::flat_hash_map<Oid, std::vector<const Tie*>> ties_;
  absl::flat_hash_map<Oid, std::vector<const Tie*>> ties_by_dependent_;
  absl::flat_hash_map<Oid, std::vector<const Tie*>> published_cascades_;
  // Tables whose partition bound, or the name of a table that their removal locks, is
  // not valid text.
  absl::flat_hash_set<Oid> unreadable_;
  absl::flat_hash_set<Oid> stopped_;  // The roots of the units that stay.
  std::vector<Oid> unsettled_;
};

}  // namespace

void BlockByTies(Survey& survey, Oids candidates, std::span<const Tie> ties, const Server& server) {
  TieResolver(survey, candidates, ties, server).Settle();
}

std::string AsObstacle(const Tie& tie) {
  const bool needs = tie.kind == TieKind::kDependent || tie.kind == TieKind::kChild;
  return needs && !tie.by_name ? tie.what + " depends on it" : tie.what;
}

std::map<Oid, std::string> WouldBlock(Oids going, std::span<const Tie> ties) {
  std::map<Oid, std::string> obstacles;
  for (const Tie& tie : ties) {
    if (!tie.stalls() && !std::ranges::binary_search(going, tie.other))
      obstacles.emplace(tie.table, AsObstacle(tie));
  }
  return obstacles;
}

std::vector<std::string> MissingGrants(const Table& table, const Server& server) {
  const std::string role = Display(server.role);
  std::vector<std::string> grants;
  // Do not suggest granting a superuser's role, because its members could become that superuser.
  if (!table.may_drop && table.owner_is_superuser) {
    grants.push_back(fmt::format("ALTER {} {} OWNER TO {};",
                                 table.kind == Kind::kOther ? "..." : TraitsOf(table.kind).keyword,
                                 Display(table.name), role));
  } else if (!table.may_drop) {
    // From version 16 on, each grant says whether it is inherited. In earlier versions, the INHERIT
    // attribute of the member role decides.
    const bool by_grant = server.major >= 16;
    grants.push_back(fmt::format("GRANT {} TO {}{};", Display(std::string(table.owner)), role,
                                 by_grant ? " WITH INHERIT TRUE" : ""));
    if (!by_grant && !server.role_inherits)
      grants.push_back(fmt::format("ALTER ROLE {} INHERIT;", role));
  } else if (!table.may_lock) {
    grants.push_back(fmt::format("GRANT TRUNCATE ON {} TO {};", Display(table.name), role));
  }
  if (!table.may_reach) {
    grants.push_back(
        fmt::format("GRANT USAGE ON SCHEMA {} TO {};", Display(table.name.schema), role));
  }
  return grants;
}

}  // namespace tablegc
