#include "service/metrics/metrics.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "common/status.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/metric_family.h"
#include "prometheus/registry.h"
#include "service/metrics/process.h"
#include "service/metrics/rule_metrics.h"

namespace tablegc {
namespace {

using prometheus::Counter;
using prometheus::Gauge;
using prometheus::Histogram;

enum class ErrorKind : uint8_t { kUnavailable, kLock, kTimeout, kLockTable, kPermission, kOther };
constexpr auto NamesOf(ErrorKind) {
  return Names("unavailable", "lock", "timeout", "lock_table", "permission", "other");
}

ErrorKind KindOf(const absl::Status& status) {
  if (absl::IsUnavailable(status)) return ErrorKind::kUnavailable;
  if (absl::IsAborted(status)) return ErrorKind::kLock;
  if (absl::IsDeadlineExceeded(status)) return ErrorKind::kTimeout;
  if (absl::IsResourceExhausted(status)) return ErrorKind::kLockTable;
  const bool denied = absl::IsPermissionDenied(status) || absl::IsUnauthenticated(status);
  return denied ? ErrorKind::kPermission : ErrorKind::kOther;
}

template <typename E>
void SetOnly(const std::map<E, Gauge*>& gauges, E chosen) {
  for (const auto& [value, gauge] : gauges) gauge->Set(value == chosen ? 1 : 0);
}

double Seconds(absl::Duration duration) { return absl::ToDoubleSeconds(duration); }

class Recorder final : public Observer {
 public:
  explicit Recorder(Series series) : series_(std::move(series)) { ClearSurvey(); }

  void Configured(const Policy& policy) override { by_rule_.Configure(policy); }

  void Reached(Availability availability) override {
    // A standby reports no tables. The instance that serves the primary reports the same tables,
    // and a sum over all instances would count them twice.
    if (availability == Availability::kStandby) ClearSurvey();
    SetOnly(availability_, availability);
  }

  void Surveyed(const Tally& tally, absl::Duration took) override {
    SetTally(tally);
    survey_duration_.Set(Seconds(took));
    last_survey_.SetToCurrentTime();
  }

  void KeptUpUntil(absl::Time time) override {
    kept_up_.Set(std::max<int64_t>(0, absl::ToUnixSeconds(time)));
  }

  void CountedInterruptions(int64_t runs) override { interrupted_.Set(runs); }

  void CheckedBreaker(bool would_trip) override { breaker_.Set(would_trip ? 1 : 0); }

  void Paused(bool paused) override { paused_.Set(paused ? 1 : 0); }

  void CheckedHealth(const Health& health) override {
    oldest_snapshot_.Set(health.oldest_snapshot_age);
    for (const CatalogBloat& catalog : health.catalogs) {
      const prometheus::Labels labels = {{"catalog", catalog.name}};
      series_.One<Gauge>("catalog_bytes", "Size of a catalog, with its indexes.", labels)
          .Set(catalog.bytes);
      series_.One<Gauge>("catalog_dead_rows", "Dead rows in a catalog.", labels)
          .Set(catalog.dead_rows);
    }
  }

  void Failed(const absl::Status& status) override { errors_.at(KindOf(status))->Increment(); }

  void RunStarted(const Tally& tally) override {
    SetTally(tally);
    run_active_.Set(1);
  }

  void RunEnded(const Run& run) override {
    run_active_.Set(0);
    SetOnly(throttled_, Throttle::kNone);
    replica_lag_.Set(0);  // Only runs measure it.
    runs_.at(run.state)->Increment();
    run_duration_.Observe(Seconds(run.actual));
    last_predicted_.Set(Seconds(run.predicted));
    last_actual_.Set(Seconds(run.actual));
    last_remaining_.Set(run.remaining);
    if (run.state == RunState::kSucceeded) last_success_.SetToCurrentTime();
  }

  void Paced(const Pace& pace, int64_t lock_budget) override {
    SetOnly(throttled_, pace.throttle);
    replica_lag_.Set(Seconds(pace.replica_lag));
    lock_budget_.Set(lock_budget);
  }

  void Committed(const Load& load, Timing predicted, Timing actual) override {
    batches_.Increment();
    batch_size_.Observe(load.footprint.tables);
    batch_duration_.Observe(Seconds(actual.total()));
    commit_duration_.Observe(Seconds(actual.commit));
    batch_predicted_.Increment(Seconds(predicted.total()));
  }

  // Subtracts the collected objects from the gauges of due objects, so that the backlog shrinks
  // during a run. The next survey counts them afresh.
  void Collected(Action action, const Footprint& footprint, const KindCounts& others) override {
    const int64_t bytes = footprint.pages * kPageBytes;

    Reduce(*tables_.at(State::kDue), footprint.tables);
    Reduce(*bytes_.at(State::kDue), bytes);
    for (const auto& [kind, count] : others) {
      Reduce(*objects_.at({kind, State::kDue}), count);
      (Destroys(action) ? objects_dropped_ : objects_quarantined_).at(kind)->Increment(count);
    }
    if (Quarantines(action)) quarantined_.Increment(footprint.tables);
    if (!Destroys(action)) return;
    dropped_.Increment(footprint.tables);
    freed_.Increment(bytes);
  }

  void CollectedByRule(std::string_view rule, Action action, int64_t bytes) override {
    by_rule_.Collected(rule, action, bytes);
  }

  void Archived(const ArchiveFile& file) override {
    archives_.Increment();
    archived_bytes_.Increment(file.bytes);
  }

  void ArchivingEnded(bool with_failures) override { archive_failing_.Set(with_failures ? 1 : 0); }

  void SetAside(Reason reason) override { set_aside_.at(reason)->Increment(); }

 private:
  void ClearSurvey() {
    SetTally({});
    Paused(false);
    KeptUpUntil(absl::UnixEpoch());
    CheckedBreaker(false);
    CountedInterruptions(0);
    CheckedHealth({.catalogs = {{"pg_class"}, {"pg_attribute"}, {"pg_type"}, {"pg_depend"}}});
  }

  void SetTally(const Tally& tally) {
    for (State state : AllOf<State>()) {
      tables_.at(state)->Set(tally.Of(state).tables);
      trees_.at(state)->Set(tally.Of(state).trees);
      bytes_.at(state)->Set(tally.Of(state).bytes);
    }
    for (const auto& [key, gauge] : objects_) gauge->Set(tally.OthersIn(key.second)[key.first]);
    for (const auto& [reason, gauge] : blocked_) {
      const auto count = tally.counts.find({State::kBlocked, reason});
      gauge->Set(count == tally.counts.end() ? 0 : count->second.tables);
    }
    std::map<Reason, int64_t> by_reason;
    for (const auto& [key, count] : tally.counts) by_reason[key.second] += count.tables;
    unproven_.Set(by_reason[Reason::kBusySession]);
    registered_.Set(by_reason[Reason::kRegistered]);
    unarchived_.Set(by_reason[Reason::kNotArchived]);
    rules_in_doubt_.Set(tally.rules_in_doubt);
    leases_ending_.Set(tally.leases_ending);
    quarantine_bytes_.Set(tally.quarantine_bytes);
    by_rule_.SetTally(tally);
    int64_t budgeted = 0;
    for (const auto& [rule, bytes] : tally.budgeted_bytes) budgeted += bytes;
    budgeted_.Set(budgeted);
    oldest_overdue_.Set(Seconds(tally.oldest_overdue));
  }

  static bool IsNoTable(Kind kind) { return kind != Kind::kTable; }

  std::map<std::pair<Kind, State>, Gauge*> NewObjectGauges() const {
    std::map<std::pair<Kind, State>, Gauge*> gauges;
    for (Kind kind : AllOf<Kind>()) {
      if (!IsNoTable(kind)) continue;
      for (State state : AllOf<State>()) {
        gauges[{kind, state}] = &series_.One<Gauge>(
            "objects", "Schemas, views and other things that a rule or a mark concerns.",
            {{"kind", std::string(Name(kind))}, {"state", std::string(Name(state))}});
      }
    }
    return gauges;
  }

  Gauge& NewGauge(const std::string& name, const std::string& help) {
    return series_.One<Gauge>(name, help);
  }
  Counter& NewCounter(const std::string& name, const std::string& help) {
    return series_.One<Counter>(name, help);
  }

  const Series series_;
  RuleMetrics by_rule_{series_};
  const Histogram::BucketBoundaries seconds_ = {0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                                0.5,   1,    2.5,   5,    10};

  const std::map<Availability, Gauge*> availability_ = series_.Each<Gauge, Availability>(
      "database_state", "1 for the state that the database is in.", "state");
  const std::map<State, Gauge*> tables_ =
      series_.Each<Gauge, State>("tables", "Managed tables.", "state");
  const std::map<std::pair<Kind, State>, Gauge*> objects_ = NewObjectGauges();
  const std::map<State, Gauge*> trees_ =
      series_.Each<Gauge, State>("trees", "Roots of trees among the managed tables.", "state");
  const std::map<State, Gauge*> bytes_ =
      series_.Each<Gauge, State>("table_bytes", "Estimated size of the managed tables.", "state");
  const std::map<Reason, Gauge*> blocked_ = series_.Each<Gauge, Reason>(
      "blocked_tables", "Due tables that the last survey found blocked.", "reason", IsBlocking);
  Gauge& unproven_ = NewGauge("busy_session_tables",
                              "Tables that stay only because a busy session may hide their use.");
  Gauge& registered_ =
      NewGauge("registered_tables", "Tables that stay because of a registry's answer.");
  Gauge& rules_in_doubt_ = NewGauge(
      "rules_in_doubt", "Rules that take nothing because their SQL fails or finds nothing.");
  Gauge& leases_ending_ =
      NewGauge("leases_ending",
               "Leases with less than a quarter of their ttl left, or in their grace period.");
  Gauge& quarantine_bytes_ = NewGauge("quarantine_bytes", "Size of all that is in quarantine.");
  Gauge& interrupted_ =
      NewGauge("interrupted_runs", "How many of the latest runs in a row were interrupted.");
  Gauge& budgeted_ = NewGauge("budgeted_bytes", "Size of what the rules with keep_size select.");
  Gauge& unarchived_ = NewGauge("unarchived_tables", "Tables that only wait for their archive.");
  Gauge& archive_failing_ =
      NewGauge("archive_failing", "1 while the latest round of archiving had a failure.");
  Counter& archives_ = NewCounter("archives_total", "Archives written.");
  Counter& archived_bytes_ = NewCounter("archive_bytes_total", "Size of the archives written.");
  Gauge& oldest_overdue_ =
      NewGauge("oldest_overdue_seconds", "How long the longest-due table has been due.");
  Gauge& kept_up_ =
      NewGauge("kept_up_timestamp_seconds", "When a run last did its work, or nothing was due.");
  Gauge& paused_ = NewGauge("paused", "1 while collection is paused.");
  Gauge& breaker_ = NewGauge("breaker_tripped", "1 while a run would need approval.");
  Gauge& survey_duration_ =
      NewGauge("last_survey_duration_seconds", "Duration of the last survey.");
  Gauge& last_survey_ = NewGauge("last_survey_timestamp_seconds", "When the last survey ended.");
  Gauge& oldest_snapshot_ =
      NewGauge("oldest_snapshot_transactions", "Age of the snapshot that holds back vacuum.");
  const std::map<ErrorKind, Counter*> errors_ = series_.Each<Counter, ErrorKind>(
      "errors_total", "Failed connections, surveys and batches.", "kind");

  Gauge& run_active_ = NewGauge("run_active", "1 during a run.");
  const std::map<RunState, Counter*> runs_ =
      series_.Each<Counter, RunState>("runs_total", "Runs that have ended.", "state",
                                      [](RunState state) { return state != RunState::kRunning; });
  Histogram& run_duration_ = series_.Buckets("run_duration_seconds", "Duration of runs.",
                                             {0.1, 1, 5, 15, 60, 300, 900, 3600});
  Gauge& last_predicted_ =
      NewGauge("last_run_predicted_seconds", "The duration that the last run's plan predicted.");
  Gauge& last_actual_ = NewGauge("last_run_actual_seconds", "How long the last run took.");
  Gauge& last_remaining_ =
      NewGauge("last_run_remaining_tables", "Due tables that the last run did not collect.");
  Gauge& last_success_ =
      NewGauge("last_success_timestamp_seconds", "When a run last went through its whole plan.");
  const std::map<Throttle, Gauge*> throttled_ =
      series_.Each<Gauge, Throttle>("throttled", "1 for what a run is waiting for.", "cause",
                                    [](Throttle cause) { return cause != Throttle::kNone; });
  Gauge& replica_lag_ = NewGauge("replica_lag_seconds", "The slowest replica's lag, during a run.");
  Gauge& lock_budget_ = NewGauge("lock_budget", "Entries of the lock table that batches may take.");

  Counter& dropped_ = NewCounter("tables_dropped_total", "Tables dropped.");
  Counter& quarantined_ = NewCounter("tables_quarantined_total", "Tables moved to quarantine.");
  const std::map<Kind, Counter*> objects_dropped_ = series_.Each<Counter, Kind>(
      "objects_dropped_total", "Schemas, views and other things dropped.", "kind", IsNoTable);
  const std::map<Kind, Counter*> objects_quarantined_ = series_.Each<Counter, Kind>(
      "objects_quarantined_total", "Schemas, views and other things moved to quarantine.", "kind",
      IsNoTable);
  Counter& freed_ = NewCounter("freed_bytes_total", "Size of the tables dropped.");
  const std::map<Reason, Counter*> set_aside_ = series_.Each<Counter, Reason>(
      "tables_set_aside_total", "Planned tables that a run did not collect.", "reason");
  Counter& batches_ = NewCounter("batches_total", "Batches committed.");
  Histogram& batch_size_ = series_.Buckets("batch_tables", "Tables in a batch.",
                                           {1, 5, 20, 50, 100, 250, 500, 1000, 2500, 10000});
  Histogram& batch_duration_ =
      series_.Buckets("batch_duration_seconds", "Duration of batches.", seconds_);
  Histogram& commit_duration_ =
      series_.Buckets("commit_duration_seconds", "Duration of batches' commits.", seconds_);
  Counter& batch_predicted_ = NewCounter("batch_predicted_seconds_total",
                                         "What the model predicted for the committed batches.");
};

}  // namespace

// Merges the series of the process and of all databases. Each database has a registry of its own,
// so that its series disappear when the database leaves the service.
class Metrics::Everything final : public prometheus::Collectable {
 public:
  Everything(const prometheus::Registry& own, std::string cluster)
      : own_(own), cluster_(std::move(cluster)) {}

  void Set(const std::string& database, const std::shared_ptr<prometheus::Registry>& registry) {
    const std::lock_guard lock(mutex_);
    std::erase_if(registries_, [](const auto& entry) { return entry.second.expired(); });
    registries_[database] = registry;
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> merged = own_.Collect();
    std::ranges::move(ProcessMetrics(), std::back_inserter(merged));
    const std::lock_guard lock(mutex_);
    for (const auto& [database, weak] : registries_) {
      const std::shared_ptr<prometheus::Registry> registry = weak.lock();
      if (registry == nullptr) continue;
      for (prometheus::MetricFamily& family : registry->Collect()) {
        const auto same = std::ranges::find(merged, family.name, &prometheus::MetricFamily::name);
        if (same == merged.end()) {
          merged.push_back(std::move(family));
        } else {
          std::ranges::move(family.metric, std::back_inserter(same->metric));
        }
      }
    }
    if (cluster_.empty()) return merged;
    for (prometheus::MetricFamily& family : merged) {
      for (prometheus::ClientMetric& metric : family.metric)
        metric.label.push_back({"pg_cluster", cluster_});
    }
    return merged;
  }

 private:
  const prometheus::Registry& own_;
  const std::string cluster_;
  mutable std::mutex mutex_;
  std::map<std::string, std::weak_ptr<prometheus::Registry>> registries_;
};

Metrics::Metrics(const std::string& cluster)
    : registry_(std::make_shared<prometheus::Registry>()),
      everything_(std::make_shared<Everything>(*registry_, cluster)),
      endpoint_(*everything_, *registry_) {}

Metrics::~Metrics() = default;

std::shared_ptr<Observer> Metrics::Add(const std::string& database) {
  const auto registry = std::make_shared<prometheus::Registry>();
  auto recorder = std::make_shared<Recorder>(Series(registry, database));
  everything_->Set(database, registry);
  return recorder;
}

}  // namespace tablegc
