#include "service/embedded/lock_table.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "common/status.h"

namespace tablegc::embedded {
namespace {

bool Conflict(Mode a, Mode b) {
  const auto [weaker, stronger] = std::minmax(a, b);
  switch (stronger) {
    case Mode::kAccessShare:
    case Mode::kRowExclusive:
      return false;
    case Mode::kShareUpdateExclusive:
      return weaker == Mode::kShareUpdateExclusive;
    case Mode::kShare:
      return weaker == Mode::kRowExclusive || weaker == Mode::kShareUpdateExclusive;
    case Mode::kAccessExclusive:
      break;
  }
  return true;
}

}  // namespace

int LockTable::Join(std::string application, absl::Time now) {
  const std::lock_guard lock(mutex_);
  members_[++last_pid_] = {std::move(application), now};
  return last_pid_;
}

void LockTable::Leave(int pid) {
  const std::lock_guard lock(mutex_);
  const auto member = members_.extract(pid);
  if (member.empty()) return;
  for (const LockTag& tag : member.mapped().tags) {
    Queue& queue = queues_[tag];
    const auto own = [pid](const Request& request) { return request.pid == pid; };
    queue.erase(std::remove_if(queue.begin(), queue.end(), own), queue.end());
    if (queue.empty()) queues_.erase(tag);
  }
  used_ -= member.mapped().entries;
  changed_.notify_all();
}

absl::Status LockTable::Acquire(int pid, const LockTag& tag, Mode mode, Deadline deadline) {
  std::unique_lock lock(mutex_);
  Member& member = members_.at(pid);
  const auto own = [pid](const Request& request) { return request.pid == pid; };
  const auto found = queues_.find(tag);
  const bool holds_one = found != queues_.end() && std::ranges::any_of(found->second, own);
  if (!holds_one) {
    RETURN_IF_ERROR(Charge(member, 1));
    member.tags.push_back(tag);
  }
  if (tag.kind == Lockable::kPlace || tag.kind == Lockable::kTurn) member.batch_of = tag.database;

  queues_[tag].push_back({pid, mode, /*granted=*/false});
  const auto may_proceed = [&] { return MayProceed(queues_[tag], pid, mode, holds_one); };
  const bool granted = may_proceed() || (Deadline::clock::now() < deadline &&
                                         changed_.wait_until(lock, deadline, may_proceed));
  Queue& queue = queues_[tag];
  const auto request = std::prev(std::find_if(queue.rbegin(), queue.rend(), own).base());
  if (granted) {
    request->granted = true;
    return absl::OkStatus();
  }
  queue.erase(request);
  changed_.notify_all();
  return absl::AbortedError("another session holds its lock");
}

// A session that already holds a lock on the object goes ahead of the waiting sessions, since they
// may be waiting for that very session.
bool LockTable::MayProceed(const Queue& queue, int pid, Mode mode, bool holds_one) {
  bool ahead = !holds_one;
  for (const Request& request : queue) {
    if (request.pid == pid) {
      ahead = false;
    } else if ((request.granted || ahead) && Conflict(request.mode, mode)) {
      return false;
    }
  }
  return true;
}

absl::Status LockTable::Reserve(int pid, int64_t entries) {
  const std::lock_guard lock(mutex_);
  return Charge(members_.at(pid), entries);
}

void LockTable::Resize(int64_t capacity) {
  const std::lock_guard lock(mutex_);
  capacity_ = capacity;
}

absl::Status LockTable::Charge(Member& member, int64_t entries) {
  if (used_ + entries > capacity_) {
    return absl::ResourceExhaustedError("the lock table is full; raise max_locks_per_transaction");
  }
  member.entries += entries;
  used_ += entries;
  return absl::OkStatus();
}

std::vector<Blocker> LockTable::Holders(const LockTag& relation, int pid, absl::Time now) const {
  const std::lock_guard lock(mutex_);
  std::vector<Blocker> holders;
  const auto queue = queues_.find(relation);
  if (queue == queues_.end()) return holders;
  absl::flat_hash_set<int> seen = {pid};
  for (const Request& request : queue->second) {
    if (!request.granted || !seen.insert(request.pid).second) continue;
    const Member& member = members_.at(request.pid);
    holders.push_back(
        {static_cast<Oid>(relation.number), request.pid, member.application, now - member.since});
  }
  return holders;
}

bool LockTable::IsInTheWay(int pid) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(members_.at(pid).tags, [this](const LockTag& tag) {
    const auto queue = queues_.find(tag);
    return tag.kind == Lockable::kRelation && queue != queues_.end() &&
           !std::ranges::all_of(queue->second, &Request::granted);
  });
}

int64_t LockTable::UsedOutsideBatches(Oid database) const {
  const std::lock_guard lock(mutex_);
  int64_t used = used_;
  for (const auto& [pid, member] : members_) {
    if (member.batch_of == database) used -= member.entries;
  }
  return used;
}

}  // namespace tablegc::embedded
