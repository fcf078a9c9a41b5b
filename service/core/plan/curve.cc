#include "service/core/plan/curve.h"

#include <algorithm>

#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc {
namespace {

constexpr Footprint kTypicalTable = {.tables = 1, .objects = 10, .files = 5, .pages = 3};
constexpr int64_t kLargestBatch = 100'000;

Load Scaled(const Footprint& sample, int64_t tables, int connections) {
  const auto scale = [&](int64_t count) { return count * tables / sample.tables; };
  return {.footprint = {tables, scale(sample.objects), scale(sample.files), scale(sample.pages)},
          .parallel = static_cast<double>(connections)};
}

std::string_view SettingBehind(BatchLimit limit) {
  if (limit == BatchLimit::kLockBudget) return "max_locks_per_transaction";
  return limit == BatchLimit::kCommitTime ? "limits.max_commit" : "limits.max_replica_lag";
}

std::string WhyConnections(int chosen, const Sizer& sizer, const Plan& plan) {
  const Limits& limits = plan.survey.policy->limits;
  const Shortage shortage = plan.server_load.headroom.shortage;
  if (!limits.fixed_connections && shortage != Shortage::kNone) return DescribeShortage(shortage);
  if (chosen < sizer.connections()) return "one more would gain under 5%";
  if (chosen < limits.connections) return "the server or the role has no more to spare";
  return limits.fixed_connections ? "limits.connections says so"
                                  : "tablegc uses no more unless limits.connections is set";
}

}  // namespace

Curve DrawCurve(const Plan& plan, const CostModel& model) {
  const Sizer sizer(model, plan.survey.policy->limits, plan.server, plan.server_load);
  const Footprint sample = plan.groups.dropping.tables > 0 ? plan.groups.dropping : kTypicalTable;
  const auto load = [&](int64_t tables) {
    return Scaled(sample, tables, sizer.usual_connections());
  };

  Curve curve;
  const auto each = [&](int64_t count) { return static_cast<double>(count) / sample.tables; };
  curve.shape =
      fmt::format("{} ({:.3g} catalog objects, {:.3g} files, {})",
                  plan.groups.dropping.tables > 0 ? "the average due table" : "a typical table",
                  each(sample.objects), each(sample.files),
                  text::FormatBytes(sample.pages * kPageBytes / sample.tables));
  for (BatchLimit limit : AllOf<BatchLimit>()) {
    for (int64_t tables = 1; tables <= kLargestBatch; ++tables) {
      const Load next = load(tables + 1);
      if (sizer.Breaks(limit, next, Sizer::kBaseLocks + next.footprint.objects)) {
        curve.limits[limit] = tables;
        break;
      }
    }
  }
  curve.limits.try_emplace(BatchLimit::kScanShare, kLargestBatch);
  const auto [chosen, size] =
      *std::min_element(curve.limits.begin(), curve.limits.end(),
                        [](const auto& a, const auto& b) { return a.second < b.second; });
  curve.chosen = chosen;

  curve.alone = model.Predict(Scaled(sample, size, 1));
  curve.connections = sizer.ConnectionsFor(load(size));
  curve.why_these_connections = WhyConnections(curve.connections, sizer, plan);
  for (int n = 1; n <= plan.survey.policy->limits.connections; ++n) {
    curve.table_time_by_connections[n] = sizer.Interval(load(size), n) / size;
  }

  const auto plot = [&](int64_t tables) {
    return curve.table_time[tables] = sizer.Interval(load(tables), curve.connections) / tables;
  };
  for (const auto& [limit, tables] : curve.limits) plot(tables);
  for (int64_t decade = 1; decade <= size * 2; decade *= 10) {
    for (int64_t step : {1, 2, 5}) plot(decade * step);
  }

  const int64_t ideal = curve.limits[BatchLimit::kScanShare];
  const double gain = absl::FDivDuration(plot(size), plot(ideal)) - 1;
  if (gain >= 0.05) {
    curve.advice = fmt::format(
        "{} holds the speed back: batches of {} instead of {} would be {:.0f}% faster.",
        SettingBehind(chosen), text::FormatCount(ideal), text::FormatCount(size), gain * 100);
    if (chosen == BatchLimit::kLockBudget) {
      curve.advice += fmt::format(
          " That takes a value of {} (now {}) and a restart of the server. Change and restart any "
          "standbys first.",
          plan.server.max_locks_per_transaction * ideal / size + 1,
          plan.server.max_locks_per_transaction);
    }
  }
  return curve;
}

}  // namespace tablegc
