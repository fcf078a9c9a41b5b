#include "service/driver/plan_cache.h"

#include <map>

#include "absl/random/random.h"
#include "common/status.h"
#include "service/driver/memory.h"

namespace tablegc {
namespace {

constexpr absl::Duration kMaxAge = absl::Minutes(15);
constexpr int kMaxPlans = 256;
constexpr size_t kMaxTables = 50'000;
constexpr size_t kMaxTablesOverall = 210'000;  // Two plans of 100,000 tables, with their schemas.
// A caller's newest plans are kept whatever their size, so that listing tables does not evict a
// plan that is waiting for confirmation.
constexpr int kAlwaysKept = 2;

}  // namespace

std::string PlanCache::Add(const std::string& caller, const std::string& database,
                           std::shared_ptr<const Plan> plan, Purpose purpose) {
  std::string id = fmt::format("{:016x}", absl::Uniform<uint64_t>(absl::BitGen()));
  {
    const std::lock_guard lock(mutex_);
    plans_.push_front({id, caller, database, clock_.Now(), std::move(plan), purpose});
  }
  Expire();
  ReturnFreeMemory();
  return id;
}

absl::StatusOr<std::shared_ptr<const Plan>> PlanCache::Find(const std::string& database,
                                                            const std::string& id) {
  Expire();
  const std::lock_guard lock(mutex_);
  for (const Cached& cached : plans_) {
    if (cached.id == id && cached.database == database) return cached.plan;
  }
  return Refused(
      "that plan or listing has expired, or was made by another instance of the service. Ask for a "
      "new plan or listing");
}

void PlanCache::Expire() { Trim(nullptr); }

void PlanCache::MakeRoom(const std::string& caller) { Trim(&caller); }

void PlanCache::Trim(const std::string* making_room) {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::pair<int, size_t>> held;
  plans_.remove_if([&](const Cached& cached) {
    auto& [plans, tables] = held[cached.caller];
    tables += cached.plan->survey.entries.size();
    const bool spared = ++plans <= kAlwaysKept && !(making_room && *making_room == cached.caller);
    return plans > kMaxPlans || (tables > kMaxTables && !spared) ||
           clock_.Now() - cached.added > kMaxAge;
  });
  TrimOverall();
}

// The newest plan of each purpose is never evicted for its size. Otherwise the plan of a very large
// database would be evicted before it could be run or listed.
void PlanCache::TrimOverall() {
  size_t tables = 0;
  for (const Purpose purpose : {Purpose::kRun, Purpose::kReading}) {
    int plans = 0;
    plans_.remove_if([&](const Cached& cached) {
      if (cached.purpose != purpose) return false;
      const size_t size = cached.plan->survey.entries.size();
      if (++plans > 1 && tables + size > kMaxTablesOverall) return true;
      tables += size;
      return false;
    });
  }
}

}  // namespace tablegc
