#include "service/core/plan/overlap.h"

#include <algorithm>

#include "fmt/format.h"

namespace tablegc {

Overlap ConsiderOverlap(const Server& server, std::span<const LiveTable> live, Oid busy) {
  using Relation = LiveTable::Relation;
  constexpr int kFirstWithConcurrentDetach = 14;
  const auto table = std::ranges::find(live, busy, &LiveTable::oid);
  if (table == live.end() || table->relation != Relation::kPartitionedParent) return {};
  constexpr std::string_view kIf = ". If the queries on that table always overlap";
  if (server.major < kFirstWithConcurrentDetach) {
    return {.advice = fmt::format("{}, upgrade to PostgreSQL 14 or later, where tablegc can use "
                                  "DETACH CONCURRENTLY",
                                  kIf)};
  }
  const auto rest = std::ranges::find(live, Relation::kDefaultPartition, &LiveTable::relation);
  if (rest != live.end()) {
    return {.advice = fmt::format("{}, do without its default partition {}, so that tablegc can "
                                  "use DETACH CONCURRENTLY",
                                  kIf, Display(rest->name))};
  }
  return {true, fmt::format(
                    "{}, and each query ends well within retry_for, a run uses DETACH CONCURRENTLY",
                    kIf)};
}

}  // namespace tablegc
