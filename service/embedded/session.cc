#include "service/embedded/session.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "common/status.h"

namespace tablegc::embedded {
namespace {

LockTable::Deadline After(absl::Duration wait) {
  constexpr absl::Duration kForever = absl::Hours(24 * 365);  // A Deadline cannot be infinite.
  return LockTable::Deadline::clock::now() + absl::ToChronoNanoseconds(std::min(wait, kForever));
}

absl::Status About(const TableName& name, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), fmt::format("{}: {}", Display(name), Message(status))};
}

}  // namespace

Session::Session(DatabaseState& database, std::string application)
    : database_(database),
      pid_(database.node.locks.Join(std::move(application), Now())),
      relations_(database.relations, database.node) {}

Session::Patience Session::StartStatement() const {
  return {std::min(bounds_.lock_wait, node().max_lock_wait), After(bounds_.statement)};
}

absl::Status Session::Acquire(Lockable kind, uint64_t number, Mode mode, const Patience& patience) {
  const LockTable::Deadline deadline = std::min(After(patience.each_lock), patience.statement);
  absl::Status status = node().locks.Acquire(pid_, {database_.oid, kind, number}, mode, deadline);
  const bool waited = patience.each_lock > absl::ZeroDuration();
  if (absl::IsAborted(status) && waited && deadline == patience.statement) {
    return absl::DeadlineExceededError("the statement ran out of time waiting for a lock");
  }
  return status;
}

absl::Status Session::Lock(Lockable kind, uint64_t number, Mode mode) {
  return Acquire(kind, number, mode, StartStatement());
}

absl::StatusOr<std::vector<Oid>> Session::Lock(std::span<const TableName> names, Mode mode,
                                               bool wait) {
  Patience patience = StartStatement();
  if (!wait) patience.each_lock = absl::ZeroDuration();
  return LockAll(names, mode, patience);
}

absl::StatusOr<std::vector<Oid>> Session::LockAll(std::span<const TableName> names, Mode mode,
                                                  const Patience& patience) {
  const auto resolve = [this](const TableName& name) {
    const View view = Look();
    const Relation* relation = view.relations.Find(name);
    return relation == nullptr ? 0 : relation->id.oid;
  };
  std::vector<Oid> oids;
  oids.reserve(names.size());
  for (const TableName& name : names) {
    // The name may pass to another relation while we wait. Like the server, we follow it.
    Oid locked = 0;
    for (Oid oid = resolve(name); oid == 0 || oid != locked; oid = resolve(name)) {
      if (oid == 0) return NotFound("there is no table {}", Display(name));
      RETURN_IF_ERROR(About(name, Acquire(Lockable::kRelation, oid, mode, patience)));
      locked = oid;
    }
    oids.push_back(locked);
  }
  return oids;
}

absl::StatusOr<Oid> Session::LockOne(const TableName& name, Mode mode, const Patience& patience) {
  ASSIGN_OR_RETURN(const std::vector<Oid> oids, LockAll({&name, 1}, mode, patience));
  return oids.front();
}

absl::StatusOr<std::vector<Oid>> Session::LockDescendants(Oid table, Mode mode,
                                                          const Patience& patience) {
  std::vector<Oid> tree = {table};
  absl::flat_hash_set<Oid> seen;
  for (size_t i = 0; i < tree.size(); ++i) {
    const std::vector<Oid> children = Look().relations.hierarchy().Children(tree[i]);
    for (Oid child : children) {
      if (!seen.insert(child).second) continue;
      RETURN_IF_ERROR(Acquire(Lockable::kRelation, child, mode, patience));
      if (Look().relations.Find(child) != nullptr) tree.push_back(child);
    }
  }
  tree.erase(tree.begin());
  return tree;
}

absl::Status Session::LockDefaultPartition(Oid parent, const Patience& patience) {
  const Oid partition = Look().relations.hierarchy().DefaultPartition(parent);
  if (partition == 0) return absl::OkStatus();
  return Acquire(Lockable::kRelation, partition, Mode::kAccessExclusive, patience);
}

absl::StatusOr<Oid> Session::LockParent(const TableName& parent, Mode mode,
                                        const Patience& patience) {
  ASSIGN_OR_RETURN(const Oid oid, LockOne(parent, mode, patience));
  RETURN_IF_ERROR(About(parent, LockDefaultPartition(oid, patience)));
  return oid;
}

absl::StatusOr<std::vector<Oid>> Session::LockTree(const TableName& name, Mode mode) {
  const Patience patience = StartStatement();
  ASSIGN_OR_RETURN(const Oid root, LockOne(name, mode, patience));
  absl::StatusOr<std::vector<Oid>> tree = LockDescendants(root, mode, patience);
  RETURN_IF_ERROR(About(name, tree.status()));
  tree->insert(tree->begin(), root);
  return tree;
}

absl::StatusOr<Oid> Session::LockForNewChild(const TableName& parent, bool partition) {
  return LockParent(parent, partition ? Mode::kAccessExclusive : Mode::kShareUpdateExclusive,
                    StartStatement());
}

absl::Status Session::LockAroundDrop(Oid oid, const Patience& patience) {
  View view = Look();
  const Relation& relation = *view.relations.Find(oid);
  const int64_t parts = view.relations.Measure(relation).objects - 1;
  // A foreign key has triggers on the referenced table, so the drop locks that table too.
  const std::vector<Oid> targets = relation.view ? std::vector<Oid>() : view.relations.Needs(oid);
  const Hierarchy::Place& place = view.relations.hierarchy().PlaceOf(oid);
  const Oid parent = place.bound ? place.parents.front() : 0;
  view.latch.unlock();

  RETURN_IF_ERROR(node().locks.Reserve(pid_, parts));
  if (parent != 0) {
    RETURN_IF_ERROR(Acquire(Lockable::kRelation, parent, Mode::kAccessExclusive, patience));
    RETURN_IF_ERROR(LockDefaultPartition(parent, patience));
  }
  for (Oid target : targets) {
    RETURN_IF_ERROR(Acquire(Lockable::kRelation, target, Mode::kAccessExclusive, patience));
  }
  return absl::OkStatus();
}

absl::Status Session::Drop(std::span<const TableName> names) {
  const Patience patience = StartStatement();
  ASSIGN_OR_RETURN(const std::vector<Oid> named, LockAll(names, Mode::kAccessExclusive, patience));
  std::vector<Oid> going;
  absl::flat_hash_set<Oid> seen;
  for (size_t i = 0; i < named.size(); ++i) {
    absl::StatusOr<std::vector<Oid>> tables = std::vector<Oid>();
    if (Look().relations.Find(named[i])->partitioned()) {
      tables = LockDescendants(named[i], Mode::kAccessExclusive, patience);
    }
    RETURN_IF_ERROR(About(names[i], tables.status()));
    tables->push_back(named[i]);
    for (Oid oid : *tables) {
      if (!seen.insert(oid).second) continue;
      RETURN_IF_ERROR(About(names[i], LockAroundDrop(oid, patience)));
      going.push_back(oid);
    }
  }
  return Look().relations.Drop(going);
}

absl::Status Session::Attach(const TableName& child, const TableName& parent,
                             const std::optional<Bound>& bound) {
  const Patience patience = StartStatement();
  ASSIGN_OR_RETURN(const Oid upper, LockParent(parent, Mode::kShareUpdateExclusive, patience));
  ASSIGN_OR_RETURN(const Oid lower, LockOne(child, Mode::kAccessExclusive, patience));
  const Mode below = bound ? Mode::kAccessExclusive : Mode::kAccessShare;
  RETURN_IF_ERROR(About(child, LockDescendants(lower, below, patience).status()));
  return Look().relations.Attach(lower, upper, bound);
}

absl::Status Session::Detach(const TableName& child, const TableName& parent, bool partition) {
  const Patience patience = StartStatement();
  ASSIGN_OR_RETURN(
      const Oid upper,
      LockParent(parent, partition ? Mode::kAccessExclusive : Mode::kAccessShare, patience));
  ASSIGN_OR_RETURN(const Oid lower, LockOne(child, Mode::kAccessExclusive, patience));
  if (partition) {
    RETURN_IF_ERROR(
        About(child, LockDescendants(lower, Mode::kAccessExclusive, patience).status()));
  }
  return Look().relations.Detach(lower, upper);
}

absl::Status Session::Commit(absl::FunctionRef<absl::Status(Relations&)> last_change) {
  std::unique_lock latch(database_.latch);
  RETURN_IF_ERROR(last_change(relations_));
  ASSIGN_OR_RETURN(const std::vector<buffer::FileId> doomed, relations_.Commit());
  for (const Write& write : writes_) write(database_.records, relations_);
  latch.unlock();

  node().locks.Leave(pid_);
  return doomed.empty() ? absl::OkStatus() : node().engine->CommitDrop(doomed);
}

absl::Status Session::Commit() {
  return Commit([](Relations&) { return absl::OkStatus(); });
}

}  // namespace tablegc::embedded
