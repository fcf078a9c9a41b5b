#include "service/core/plan/schedule.h"

#include <algorithm>

namespace tablegc {

Schedule::Schedule(const Groups& groups) : groups_(groups), progress_(groups.all.size()) {
  for (int i = 0; i < std::ssize(groups.all); ++i) pending_.insert(pending_.end(), i);
}

bool Schedule::IsReady(int index, absl::Time now) const {
  const Group& group = groups_.all[index];
  const std::vector<LiveTable>& live = groups_.live_sets[group.live_set];
  const auto is_free = [&](Oid oid) { return !locked_.contains(oid); };
  const auto is_rested = [&](const LiveTable& table) {
    const auto rest = resting_.find(table.oid);
    return is_free(table.oid) && (rest == resting_.end() || rest->second <= now);
  };
  const auto goes_first = [&](int needer) {
    return progress_[needer].finished || progress_[needer].taken_by == serial_;
  };
  return cells_[progress_[index].cell].not_before <= now &&
         std::all_of(live.begin(), live.end(), is_rested) &&
         std::ranges::all_of(group.touched(), is_free) &&
         std::ranges::all_of(group.after(), goes_first);
}

std::optional<Batch> Schedule::Take(const Sizer& sizer, absl::Time now, Allowance allowance) {
  if (!has_room()) return std::nullopt;
  ++serial_;
  Batch batch;
  absl::flat_hash_set<Oid> touched;
  for (int index : pending_) {
    if (batch.freed_pages * kPageBytes >= allowance.bytes) break;
    if (!IsReady(index, now)) continue;
    const Group& group = groups_.all[index];
    const bool first = batch.groups.empty();
    if (!first && (group.live_set != batch.live_set || group.step != batch.step || group.opens ||
                   progress_[index].cell != progress_[batch.groups.front()].cell)) {
      break;
    }

    const bool live = group.live_set != 0;
    if (live && batches_out_ > 0) break;

    const Load load = {batch.load.footprint + group.footprint, CostedAs(group.step), live,
                       live ? 1.0 : sizer.usual_connections()};
    const int64_t locks =
        Sizer::kBaseLocks + load.footprint.objects + std::ssize(touched) +
        std::ssize(groups_.live_sets[group.live_set]) +
        std::ranges::count_if(group.touched(), [&](Oid oid) { return !touched.contains(oid); });
    const int64_t counted = batch.counted + group.counted();
    if (std::max<int64_t>(counted, 1) > allowance.tables) continue;
    // A group cannot be split, so the first group of a batch may break any limit except the lock
    // budget.
    if (first && locks > sizer.lock_budget()) continue;
    const std::optional<BatchLimit> broken = sizer.FirstBroken(load, locks);
    if (broken) batch.limit = *broken;
    if (broken && !first) break;

    batch.groups.push_back(index);
    batch.step = group.step;
    batch.counted = counted;
    batch.freed_pages += group.freed_pages();
    batch.load = load;
    batch.live_set = group.live_set;
    batch.locks = locks;
    batch.patient = cells_[progress_[index].cell].patient;
    progress_[index].taken_by = serial_;
    touched.insert(group.touched().begin(), group.touched().end());
    batch.shares_budget = !live && sizer.SharesBudget(locks);
    for (const LiveTable& table : groups_.live_sets[group.live_set]) {
      if (table.relation == LiveTable::Relation::kPartitionedParent &&
          busy_parents_.contains(table.oid))
        batch.detach_from = table.oid;
    }
    if (broken || group.opens || batch.detach_from != 0) break;
    if (sizer.Breaks(BatchLimit::kScanShare, load, locks)) {
      batch.limit = BatchLimit::kScanShare;
      break;
    }
  }
  if (batch.groups.empty()) return std::nullopt;

  for (int index : batch.groups) pending_.erase(index);
  for (const LiveTable& table : groups_.live_sets[batch.live_set]) touched.insert(table.oid);
  batch.touched.assign(touched.begin(), touched.end());
  std::sort(batch.touched.begin(), batch.touched.end());
  locked_.insert(touched.begin(), touched.end());
  connections_ = sizer.ConnectionsFor(batch.load);
  batch.load.parallel = ++batches_out_;
  return batch;
}

void Schedule::Return(const Batch& batch) {
  pending_.insert(batch.groups.begin(), batch.groups.end());
  for (Oid oid : batch.touched) locked_.erase(oid);
  --batches_out_;
}

void Schedule::Finish(int group) {
  progress_[group].finished = true;
  pending_.erase(group);
}

void Schedule::Isolate(std::span<const int> groups, absl::Time until, bool patient) {
  for (int group : groups) progress_[group].cell = static_cast<int>(cells_.size());
  cells_.push_back({until, patient});
  wake_ups_.insert(until);
}

void Schedule::Rest(Oid live_table, absl::Time until) {
  absl::Time& end = resting_[live_table];
  end = std::max(end, until);
  wake_ups_.insert(until);
}

void Schedule::DetachConcurrently(Oid parent, bool concurrently) {
  if (concurrently) {
    busy_parents_.insert(parent);
  } else {
    busy_parents_.erase(parent);
  }
}

absl::Time Schedule::NextChange(absl::Time now) {
  wake_ups_.erase(wake_ups_.begin(), wake_ups_.upper_bound(now));
  return wake_ups_.empty() ? absl::InfiniteFuture() : *wake_ups_.begin();
}

}  // namespace tablegc
