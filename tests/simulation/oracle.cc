#include "tests/simulation/oracle.h"

#include <algorithm>
#include <utility>

namespace tablegc::simulation {
namespace {

constexpr absl::Duration kLeaseGrace = absl::Minutes(5);

constexpr int64_t kTinyLockTable = 1000;
constexpr int kKeysThatFitATinyLockTable = 3;

// An attach locks the table and its descendants, and takes three more locks: on the turn, the
// parent and a default partition.
constexpr size_t kLocksOfAnAttach = 3;

Pattern StartingWith(std::string_view prefix) { return *Pattern::Glob(std::string(prefix) + "*"); }

bool IsOffLimits(const TableName& name) {
  return name.schema != kManagedSchema || name.table.starts_with(kExcludedPrefix);
}

Action ActionByRule(const TableName& name) {
  if (name.table.starts_with(kDropPrefix)) return Action::kDrop;
  return name.table.starts_with(kQuarantineRulePrefix) ? Action::kQuarantine : Action::kReport;
}

const Table* FindIn(const std::vector<Table>& tables, Oid oid) {
  const auto found =
      std::ranges::find(tables, oid, [](const Table& table) { return table.id.oid; });
  return found == tables.end() ? nullptr : &*found;
}

int64_t LocksInUse(Transaction& transaction) {
  return transaction.catalog().ReadServerLoad()->locks_in_use;
}

}  // namespace

Policy MakePolicy(const Limits& limits) {
  const auto rule = [](std::string_view prefix, Action action,
                       std::vector<TakeAlong> take_along = {}, Kind kind = Kind::kTable) {
    return Rule{.name = std::string(prefix),
                .tables = {StartingWith(prefix)},
                .take_along = std::move(take_along),
                .kinds = {kind},
                .older_than = kOlderThan,
                .action = action,
                .keep_for = kKeepFor};
  };
  static const Policy kCompiled = {
      .managed_schemas = {StartingWith(kManagedSchema), StartingWith(kMartSchema),
                          StartingWith(kWholeSchemaPrefix)},
      .exclude = {StartingWith(kExcludedPrefix)},
      .rules = {rule(kDropPrefix, Action::kDrop),
                rule(kQuarantineRulePrefix, Action::kQuarantine, {TakeAlong::kPartitions}),
                rule(kDropSchemaPrefix, Action::kDrop, {}, Kind::kSchema),
                rule(kQuarantineSchemaPrefix, Action::kQuarantine, {}, Kind::kSchema),
                rule(kDropMartPrefix, Action::kDrop, {TakeAlong::kViews}),
                rule(kQuarantineMartPrefix, Action::kQuarantine, {TakeAlong::kViews}),
                rule(kBareMartPrefix, Action::kDrop)},
      .lease_grace = kLeaseGrace};
  Policy policy = kCompiled;
  policy.limits = limits;
  return policy;
}

Oracle::Oracle(World& world, embedded::Cluster& cluster, const Limits& limits)
    : world_(world),
      lock_share_(limits.lock_share),
      database_(cluster.Open(kDatabase)),
      other_database_(cluster.Open("elsewhere")),
      here_(*database_->Begin(TransactionMode::kRead)),
      elsewhere_(*other_database_->Begin(TransactionMode::kRead)) {}

int64_t Oracle::LockCapacity() const { return here_->catalog().ReadServer()->lock_capacity; }

Oid Oracle::Created(const TableName& name) {
  const Oid oid = here_->catalog().Find(Lookup::kObject, {&name, 1})->front();
  tables_[oid] = {name, world_.Now(), world_.Now()};
  return oid;
}

void Oracle::BeginTurn() {
  turn_began_ = world_.Now();
  most_free_locks_ = 0;
}

void Oracle::NoteFreeLocks() {
  most_free_locks_ = std::max(most_free_locks_, LockCapacity() - LocksInUse(*here_));
}

void Oracle::ServerWasAway(absl::Time since) {
  for (auto& [oid, table] : tables_) {
    if (table.end_exact && since < table.leased_until && table.leased_until < world_.Now()) {
      table.leased_until = world_.Now() + kLeaseGrace;
      table.end_exact = false;
    }
  }
}

// A hold or a live lease protects its table and all descendants of that table.
std::string Oracle::Protection(Oid oid) const {
  for (Oid above : WithAncestors(tables_, oid)) {
    const Belief& table = tables_.at(above);
    if (table.held == Known::kYes) return Display(table.name) + " was held";
    if (table.name.schema == kManagedSchema && world_.Now() < table.leased_until) {
      return "the lease of " + Display(table.name) + " was live";
    }
  }
  return "";
}

bool Oracle::IsAskedFor(Oid oid, Action action) const {
  const bool old = world_.Now() >= tables_.at(oid).created + kOlderThan;
  for (Oid above : WithAncestors(tables_, oid)) {
    const Belief& table = tables_.at(above);
    const bool own = above == oid;
    if (old && ActionByRule(table.name) == action && (own || action == Action::kQuarantine)) {
      return true;
    }
    for (const Belief::Lease& lease : table.leases) {
      if (lease.name == table.name && lease.action == action && (own || lease.takes_partitions)) {
        return true;
      }
    }
  }
  return false;
}

std::string Oracle::Objection(Oid oid, Action action) const {
  const Belief& table = tables_.at(oid);
  if (std::string protection = Protection(oid); !protection.empty()) return protection;
  if (table.returning == Known::kYes) return "it was returning";
  if (table.quarantined) {
    for (Oid member : Tree(tables_, oid)) {
      if (tables_.at(member).held == Known::kYes) return "a table of its tree was held";
    }
    const bool over = table.moved_aside || table.maybe_released ||
                      world_.Now() >= table.quarantined_at + kKeepFor;
    return over ? "" : "its quarantine had not ended";
  }
  if (table.leaving_as == table.name) return "";
  if (IsOffLimits(table.name)) return "it was unmanaged or excluded";
  if (table.has_view) return "a view needed it";
  // In a tree or a ring of foreign keys, quarantine wins over drop. So a table that is due to be
  // dropped may be quarantined instead.
  const bool shares_fate = Tree(tables_, oid).size() > 1 || !table.referenced_by.empty();
  const bool spared =
      action == Action::kQuarantine && shares_fate && IsAskedFor(oid, Action::kDrop);
  return spared || IsAskedFor(oid, action)
             ? ""
             : "no rule or lease asked for that under its present name";
}

// The step that first moves or drops a table must be allowed for all descendants of the table too.
void Oracle::Judge(Oid oid, Event event) {
  const Belief& table = tables_.at(oid);
  const Action action = event == Event::kQuarantined ? Action::kQuarantine : Action::kDrop;
  for (Oid below : table.taken() ? std::vector{oid} : WithDescendants(tables_, oid)) {
    // That step does not lock the descendants, so a change to a descendant in this same turn may
    // count as having happened after the step.
    const bool just_changed = below != oid && tables_.at(below).changed >= turn_began_;
    const std::string objection = just_changed ? Protection(below) : Objection(below, action);
    if (objection.empty()) continue;
    world_.Fail(fmt::format("{} was {}, but for {}, {}", Display(table.name), Name(event),
                            Display(tables_.at(below).name), objection));
  }
}

// A restore places a hold on the topmost table that it brings back.
Known Oracle::HeldAfterRestore(const Table& table) const {
  const Belief& own = tables_.at(table.id.oid);
  bool surely_top = !own.being_unheld;
  for (Oid up : table.parents) {
    if (tables_.at(up).quarantined) return own.held;
    surely_top &= !tables_.at(up).taken();
  }
  return surely_top ? Known::kYes : Known::kMaybe;
}

// The catalog cannot distinguish a move aside from a quarantine, and shows no change when a member
// that was never moved is restored. In those two cases the oracle trusts the ledger.
std::vector<Oracle::Change> Oracle::FindChanges(const std::vector<Table>& present,
                                                const std::vector<Change>& recorded) const {
  std::vector<Change> changes;
  for (const auto& [oid, table] : tables_) {
    const auto on_record = [&recorded, key = oid](Event event) {
      return std::ranges::binary_search(recorded, Change(key, event));
    };
    const Table* found = FindIn(present, oid);
    if (found == nullptr) {
      changes.emplace_back(oid, Event::kDropped);
    } else if (found->name.schema.starts_with(kQuarantinePrefix)) {
      if (table.quarantined) continue;
      changes.emplace_back(
          oid, on_record(Event::kMovedAside) ? Event::kMovedAside : Event::kQuarantined);
    } else if (table.quarantined || (table.leaving_as && on_record(Event::kRestored))) {
      changes.emplace_back(oid, Event::kRestored);
    }
  }
  return changes;
}

void Oracle::Believe(const std::vector<Change>& changes, const std::vector<Table>& present) {
  if (changes.empty()) return;
  Beliefs after = tables_;
  for (const auto& [oid, event] : changes) {
    const Belief& before = tables_.at(oid);
    Belief& table = after.at(oid);
    world_.Note(Name(event), table.name.table);
    if (event == Event::kRestored) {
      if (!restoring_) world_.Note("restore finished by the service", table.name.table);
      table.held = HeldAfterRestore(*FindIn(present, oid));
      table.being_unheld = false;
      if (table.quarantined) table.maybe_released = false;
      table.quarantined = table.moved_aside = false;
      table.leaving_as.reset();
      table.returning = Known::kNo;
      continue;
    }
    Judge(oid, event);
    if (event == Event::kDropped) {
      if (before.moved_aside) world_.Note("dropped in steps", table.name.table);
      after.erase(oid);
      continue;
    }
    if (before.leaving_as) world_.Note("followed its root", table.name.table);
    table.quarantined = true;
    table.moved_aside = event == Event::kMovedAside;
    table.quarantined_at = turn_began_;
    table.leases.clear();
    table.lease_certain = table.end_exact = false;
    if (before.leaving_as == before.name) continue;
    for (Oid below : WithDescendants(tables_, oid)) {
      if (const auto member = after.find(below); member != after.end()) {
        member->second.leaving_as = member->second.name;
        // The member's ended lease is used up when the root is taken, and a later heartbeat does
        // not revive the lease.
        member->second.lease_certain = member->second.end_exact = false;
        member->second.disturbed |= below != oid && member->second.changed >= turn_began_;
      }
    }
  }
  // The application holds references to single beliefs, so update them in place instead of
  // replacing the map.
  std::erase_if(tables_, [&](const auto& entry) { return !after.contains(entry.first); });
  for (auto& [oid, table] : tables_) table = std::move(after.at(oid));
}

void Oracle::CheckTrees(const std::vector<Table>& present) {
  for (const Table& found : present) {
    Belief& table = tables_.at(found.id.oid);
    for (Oid up : table.parents) {
      if (std::ranges::count(found.parents, up) > 0) continue;
      if (!table.quarantined || !tables_.contains(up) || tables_.at(up).quarantined) {
        world_.Fail(Display(table.name) + " was detached inside its tree");
      }
      world_.Note("detached", table.name.table);
      table.former_parent = up;
    }
    if (found.parents.size() > table.parents.size()) world_.Note("attached", table.name.table);
    table.parents.assign(found.parents.begin(), found.parents.end());
    if (!table.quarantined && table.former_parent != 0) {
      if (table.parents.empty() && tables_.contains(table.former_parent)) {
        world_.Fail(Display(table.name) + " returned without being attached to its parent");
      }
      table.former_parent = 0;
    }
    for (Oid up : table.parents) {
      if (table.quarantined && !tables_.at(up).taken()) {
        world_.Fail(fmt::format("{} has its name, but its member {} is in quarantine",
                                Display(tables_.at(up).name), Display(table.name)));
      }
    }
  }
}

void Oracle::CheckTables() {
  std::vector<Oid> oids;
  oids.reserve(tables_.size());
  for (const auto& [oid, table] : tables_) oids.push_back(oid);
  const std::vector<Table> present = *here_->catalog().Tables(oids, {});
  const std::vector<LedgerEntry> latest = *here_->store().History(
      {.limit = static_cast<int>(oids.size() + units_.MostLedgerRows()) + 1});
  std::vector<Change> recorded;
  std::vector<Change> recorded_of_units;
  for (const LedgerEntry& entry : latest) {
    if (entry.id <= last_ledger_id_) continue;
    const bool moved = entry.event == Event::kQuarantined || entry.event == Event::kMovedAside;
    if (moved && units_.WasDroppedFromSchema(entry.oid, turn_began_)) continue;
    (units_.objects().contains(entry.oid) ? recorded_of_units : recorded)
        .emplace_back(entry.oid, entry.event);
  }
  if (!latest.empty()) last_ledger_id_ = latest.front().id;
  std::ranges::sort(recorded);
  std::ranges::sort(recorded_of_units);
  units_.Check(recorded_of_units, turn_began_);

  const std::vector<Change> changes = FindChanges(present, recorded);
  Believe(changes, present);
  CheckTrees(present);
  if (recorded != changes) {
    world_.Fail(fmt::format("the catalog's {} changes differ from the ledger's {} new rows",
                            changes.size(), recorded.size()));
  }
}

// A database's count of the locks in use leaves out its own batches, but another database's count
// includes them. The difference is the number of locks that the batches hold.
void Oracle::CheckLockShare() {
  const int64_t taken = LocksInUse(*elsewhere_) - LocksInUse(*here_);
  if (taken <= lock_share_ * most_free_locks_) return;
  // A restore always performs at least one step, however few locks are free.
  size_t step = 1;
  for (const auto& [oid, table] : tables_) {
    if (table.former_parent != 0) step = std::max(step, WithDescendants(tables_, oid).size());
  }
  if (std::cmp_greater(taken, step + kLocksOfAnAttach)) {
    world_.Fail(fmt::format("batches took {} of {} free locks", taken, most_free_locks_));
  }
}

// A table with several parents may have to be taken in one transaction with all its ancestors.
bool Oracle::MayBeTooLarge(Oid oid) const {
  const auto is_target = [oid](const auto& other) {
    return other.second.referenced_by.contains(oid);
  };
  return LockCapacity() < kTinyLockTable &&
         (tables_.at(oid).parents.size() > 1 ||
          std::ranges::count_if(tables_, is_target) > kKeysThatFitATinyLockTable);
}

// Whether the table would be dropped if no other member of its tree prevented the drop.
bool Oracle::IsGarbage(Oid oid) const {
  const Belief& table = tables_.at(oid);
  const auto exists = [this](Oid other) { return tables_.contains(other); };
  if (table.held != Known::kNo || table.returning != Known::kNo || table.disturbed) return false;
  if (IsOffLimits(table.name) || table.has_view) return false;
  if (std::ranges::any_of(table.referenced_by, exists)) return false;
  if (table.taken() || ActionByRule(table.name) != Action::kReport) return true;
  if (table.lease_certain && table.leases.front().name == table.name) return true;
  return table.leases.empty() && std::ranges::any_of(WithAncestors(tables_, oid), [this](Oid up) {
           const Belief& taker = tables_.at(up);
           return taker.leases.empty() && ActionByRule(taker.name) == Action::kQuarantine;
         });
}

std::optional<TableName> Oracle::FindGarbage() const {
  const auto is_garbage = [this](Oid oid) { return IsGarbage(oid) && !MayBeTooLarge(oid); };
  const auto is_plain_live_parent = [this](Oid oid) {
    const Belief& parent = tables_.at(oid);
    return parent.parents.empty() && !parent.taken() && parent.held == Known::kNo &&
           parent.leases.empty() && ActionByRule(parent.name) == Action::kReport;
  };
  for (const auto& [oid, table] : tables_) {
    if (!is_garbage(oid)) continue;
    const std::vector<Oid> family = Family(tables_, oid);
    if (std::ranges::all_of(family, is_garbage)) return table.name;
    if (table.parents.size() == 1 && is_plain_live_parent(table.parents.front()) &&
        !table.is_default && WithDescendants(tables_, oid).size() == 1 && !table.partitioned) {
      return table.name;
    }
  }
  return units_.FindGarbage();
}

}  // namespace tablegc::simulation
