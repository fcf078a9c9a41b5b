#include "service/core/plan/breaker.h"

#include <algorithm>

#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc {

std::string WhyApprovalIsNeeded(const Plan& plan, const Limits& limits) {
  // A mistaken rule can drop views and schemas too, so each such object counts as one table.
  const int64_t taken = plan.tables() + plan.others();
  const std::string tables = text::Plural(taken, plan.others() > 0 ? "object" : "table");
  if (limits.max_tables_per_run && taken > *limits.max_tables_per_run) {
    return fmt::format("the run would take {}, and limits.max_tables_per_run is {}", tables,
                       text::FormatCount(*limits.max_tables_per_run));
  }
  int64_t managed = plan.tally.managed();
  for (const auto& [key, count] : plan.tally.others) managed += count.tables;
  const double share = static_cast<double>(taken) / std::max<int64_t>(managed, 1);
  if (limits.max_share_per_run && share > *limits.max_share_per_run) {
    return fmt::format("the run would take {} of {}, and limits.max_share_per_run is {:g}%", tables,
                       text::FormatCount(managed), *limits.max_share_per_run * 100);
  }
  return "";
}

}  // namespace tablegc
