// When a batch may start, and how long it will take.

#include <cmath>
#include <random>

#include "service/core/collect/pacer.h"
#include "service/core/managed/reporter.h"
#include "service/core/plan/cost_model.h"
#include "tests/unit/helpers.h"

namespace tablegc {
namespace {

using ::testing::HasSubstr;

// 10 March 2025 is a Monday. New York's clocks went forward the day before.
TEST(Window, IsOpenFromItsStartUpToItsEndOnTheDaysThatItOpens) {
  for (const auto& [windows, moments] : Cases<std::string, Cases<absl::Time, bool>>{
           {"{from: '01:00', to: '03:30'}",
            {{Utc(2025, 3, 10, 0, 59, 59), false},
             {Utc(2025, 3, 10, 1), true},
             {Utc(2025, 3, 10, 3, 29, 59), true},
             {Utc(2025, 3, 10, 3, 30), false}}},
           {"{days: mon-fri, from: 22:00, to: 6:00}",
            {{Utc(2025, 3, 10, 5), false},
             {Utc(2025, 3, 10, 22), true},
             {Utc(2025, 3, 15, 5), true},
             {Utc(2025, 3, 15, 22), false}}},
           {"{days: [Sat-Mon, wednesday]}",
            {{Utc(2025, 3, 9), true},
             {Utc(2025, 3, 10, 23, 59), true},
             {Utc(2025, 3, 11), false},
             {Utc(2025, 3, 12), true}}},
           {"[{days: tue}, {days: mon, from: '23:00', to: '24:00'}]",
            {{Utc(2025, 3, 10, 22), false},
             {Utc(2025, 3, 10, 23), true},
             {Utc(2025, 3, 11), true}}},
           {"{from: '22:00', to: '23:00', time_zone: America/New_York}",
            {{Utc(2025, 3, 8, 3), true},
             {Utc(2025, 3, 11, 3), false},
             {Utc(2025, 3, 11, 2), true}}},
       }) {
    const Policy policy = PolicyOf("windows: " + windows);
    for (const auto& [time, open] : moments) {
      EXPECT_EQ(IsOpen(policy.windows, time), open) << windows << " at " << time;
    }
  }
  EXPECT_TRUE(IsOpen({}, kNow));
}

TEST(Pacer, WaitsForEachThingThatComesBeforeCollecting) {
  const auto throttle = [](const ServerLoad& server_load, bool paused = false,
                           const std::string& yaml = "") {
    return Pacer()
        .Decide(server_load, {.now = kNow, .paused = paused}, PolicyOf(yaml), kNow)
        .throttle;
  };
  EXPECT_EQ(throttle({}), Throttle::kNone);
  EXPECT_EQ(throttle({.standby = true}), Throttle::kUnavailable);
  EXPECT_EQ(throttle({}, /*paused=*/true), Throttle::kPaused);
  EXPECT_EQ(throttle({}, /*paused=*/false, "windows: {days: sun}"), Throttle::kWindow);
  EXPECT_EQ(throttle({.dump_pid = 7}), Throttle::kDump);
  EXPECT_EQ(throttle({.awaits_standby = true}), Throttle::kSynchronousStandby);
  EXPECT_EQ(throttle({.awaits_standby = true, .replicas = {{.name = "async", .flushed = 0}}}),
            Throttle::kSynchronousStandby);
  EXPECT_EQ(throttle({.awaits_standby = true, .replicas = {{.name = "hidden from us"}}}),
            Throttle::kNone);
}

// A primary whose log has reached position N after N seconds.
struct Primary {
  Pace After(int seconds, const Replica& replica) {
    const ServerLoad server_load = {
        .log_position = seconds, .awaits_standby = replica.synchronous, .replicas = {replica}};
    return pacer.Decide(server_load, {.now = kNow}, policy, kNow + absl::Seconds(seconds));
  }

  Policy policy = PolicyOf("limits: {max_replica_lag: 10s, ignore_replicas: delayed_*}");
  Pacer pacer;
};

TEST(Pacer, StopsAtHalfTheAllowedLagThoughTheServerReportsNone) {
  for (const bool slot : {false, true}) {
    Primary primary;
    Replica replica = {.name = "b", .slot = slot, .applied = 0};
    for (int second = 1; second <= 6; ++second) {
      EXPECT_EQ(primary.After(second, replica).throttle, Throttle::kNone);
    }
    EXPECT_THAT(primary.After(7, replica).why, HasSubstr(slot ? "slot b is 6" : "standby b is 6"));
    replica.applied = 5;
    EXPECT_EQ(primary.After(8, replica).replica_lag, absl::Seconds(2));
  }
}

TEST(Pacer, BelievesAReportedLagUnlessTheReplicaIsIgnoredOrHasCaughtUp) {
  const auto throttle = [](const std::string& name, int64_t applied) {
    return Primary().After(9, {.name = name, .applied = applied, .reported_lag = Days(1)}).throttle;
  };
  EXPECT_EQ(throttle("b", 8), Throttle::kReplicaLag);
  EXPECT_EQ(throttle("b", 9), Throttle::kNone);
  EXPECT_EQ(throttle("delayed_1", 8), Throttle::kNone);
}

TEST(Pacer, WaitsOutASynchronousStandbyThatIsConnectedButStalled) {
  Primary primary;
  Replica standby = {.name = "b", .synchronous = true, .applied = 0, .flushed = 0};
  EXPECT_EQ(primary.After(1, standby).throttle, Throttle::kNone);
  EXPECT_EQ(primary.After(2, standby).throttle, Throttle::kSynchronousStandby);
  standby.flushed = 2;
  EXPECT_EQ(primary.After(3, standby).throttle, Throttle::kNone);
}

Load Bare(int64_t tables, int64_t pages = 0) { return {{tables, 3 * tables, tables, pages}}; }
Load Typical(int64_t tables) { return {{tables, 10 * tables, 5 * tables, 3 * tables}}; }

// A server whose costs are between a third and three times the defaults, and whose timings wander
// by up to 5%.
class SyntheticServer {
 public:
  explicit SyntheticServer(int seed) : random_(seed) {
    for (double& factor : factors_) factor = std::pow(3, Spread());
  }

  Timing Exact(const Load& load) const {
    const auto& [batch, table, object, commit, scan, search, file, page, companion, check_batch,
                 check_table] = factors_;
    const Footprint& size = load.footprint;
    const double compares = size.files <= 20 ? 0.7 * size.files : std::log2(size.files);
    const double scan_us = StockServer().buffers * (5 * scan + compares * search) / 1000;
    const double slowdown = 1 + 0.6 * (load.parallel - 1);
    return {absl::Microseconds(
                slowdown * (2000 * batch + 10 * table * size.tables + 35 * object * size.objects)),
            absl::Microseconds(slowdown *
                               (1000 * commit + scan_us + 40 * file * size.files +
                                80 * companion * (size.files - size.tables) + page * size.pages)),
            absl::Microseconds(slowdown * (2000 * check_batch + 20 * check_table * size.tables))};
  }

  Sample Measure(const Load& load) {
    const Timing exact = Exact(load);
    return {load,
            {exact.work * (1 + Spread() / 20), exact.commit * (1 + Spread() / 20),
             exact.checks * (1 + Spread() / 20)}};
  }

  std::vector<Sample> Probe() {
    std::vector<Sample> probes;
    for (const Load& load : {Bare(1), Bare(150), Typical(40), Bare(20), Bare(21), Bare(2, 2000),
                             Bare(1), Typical(80), Bare(400)}) {
      probes.push_back(Measure(load));
    }
    return probes;
  }

  CostModel Teach(int batches) {
    CostModel model(StockServer());
    model.Calibrate(Probe());
    for (int i = 0; i < batches; ++i) model.Learn(Measure(i % 2 == 0 ? Bare(1290) : Typical(387)));
    return model;
  }

 private:
  double Spread() { return random_() / 2147483648.0 - 1; }  // From -1 to 1.

  std::mt19937 random_;
  std::array<double, 11> factors_{};
};

// The largest relative difference in a batch's time, over the sizes that a run may choose.
template <typename Truth>
double WorstError(const CostModel& model, Truth truth) {
  double worst = 0;
  for (const Load& load :
       {Bare(1), Bare(10), Bare(100), Bare(1290), Typical(1), Typical(25), Typical(387)}) {
    const double ratio = absl::FDivDuration(model.Predict(load).total(), truth(load).total());
    worst = std::max(worst, std::abs(ratio - 1));
  }
  return worst;
}

constexpr int kServers = 50;

TEST(CostModel, RecoversAServersTimesWithinATenth) {
  for (int seed = 0; seed < kServers; ++seed) {
    for (const int batches : {0, 20}) {
      SyntheticServer server(seed);
      EXPECT_LT(WorstError(server.Teach(batches), [&](auto load) { return server.Exact(load); }),
                0.1)
          << "seed " << seed << " after " << batches << " batches";
    }
  }
}

TEST(CostModel, OneWildBatchMovesPredictionsByUnderATenth) {
  for (int seed = 0; seed < kServers; ++seed) {
    for (const int batches : {0, 20}) {
      SyntheticServer server(seed);
      const CostModel before = server.Teach(batches);
      CostModel after = before;
      const Timing usual = server.Exact(Typical(387));
      after.Learn({Typical(387), {usual.work * 20, usual.commit * 20, usual.checks * 20}});
      EXPECT_LT(WorstError(after, [&](auto load) { return before.Predict(load); }), 0.1)
          << "seed " << seed << " after " << batches << " batches";
    }
  }
}

TEST(CostModel, FollowsALastingChangeAndLearnsWhatASecondConnectionCosts) {
  for (const auto& [parallel, slower] : Cases<double, double>{{1, 2}, {2, 1}}) {
    SyntheticServer server(0);
    CostModel model = server.Teach(20);
    Load load = Typical(387);
    load.parallel = parallel;
    const Timing exact = server.Exact(load);
    for (int i = 0; i < 40; ++i)
      model.Learn({load, {exact.work * slower, exact.commit * slower, exact.checks * slower}});
    EXPECT_NEAR(absl::FDivDuration(model.Predict(load).total(), exact.total() * slower), 1, 0.1);
  }
}

TEST(CostModel, StoredSamplesWithoutATimeForTheChecksTeachItNothingAboutThem) {
  std::vector<Sample> probes = SyntheticServer(0).Probe();
  for (Sample& probe : probes) probe.timing.checks = absl::ZeroDuration();
  CostModel model(StockServer());
  const absl::Duration before = model.Predict(Bare(100)).checks;
  model.Calibrate(probes);
  EXPECT_EQ(model.Predict(Bare(100)).checks, before);
}

TEST(CostModel, CommitGetsCheaperAtTheTwentyFirstFile) {
  const CostModel model = SyntheticServer(0).Teach(0);
  EXPECT_GT(model.Predict(Bare(20)).commit, model.Predict(Bare(19)).commit);
  EXPECT_LT(model.Predict(Bare(21)).commit, model.Predict(Bare(20)).commit);
  EXPECT_GT(model.Predict(Bare(22)).commit, model.Predict(Bare(21)).commit);
}

TEST(CostModel, QuarantineScansNothing) {
  Load load = Typical(100);
  load.action = Action::kQuarantine;
  EXPECT_EQ(CostModel(StockServer()).Replay(load), absl::ZeroDuration());
}

// Calibration moves no table.
TEST(CostModel, ExpectsAQuarantineToBeFastWhereDropsAreFast) {
  Load load = Typical(100);
  load.action = Action::kQuarantine;
  const auto predicted = [&](double slower) {
    std::vector<Sample> probes = SyntheticServer(0).Probe();
    for (Sample& probe : probes) probe.timing.work *= slower;
    CostModel model(StockServer());
    model.Calibrate(probes);
    return model.Predict(load).work;
  };
  EXPECT_NEAR(absl::FDivDuration(predicted(3), predicted(1)), 3, 0.3);
}

TEST(CostModel, DoesNotBlameTheCommitsOfAQuarantineOnTheOtherConnections) {
  CostModel model = SyntheticServer(0).Teach(0);
  Load drop = Typical(387);
  drop.parallel = 3;
  const absl::Duration before = model.Predict(drop).commit;
  Load move = Typical(300);
  move.action = Action::kQuarantine;
  move.parallel = 2;
  Timing timing = model.Predict(move);
  timing.commit = absl::Milliseconds(20);
  for (int i = 0; i < 40; ++i) model.Learn({move, timing});
  EXPECT_NEAR(absl::FDivDuration(model.Predict(drop).commit, before), 1, 0.1);
}

TEST(CostModel, IsTakenUpOnTheSameServerAndStartsAfreshOnAnother) {
  const CostModel taught = SyntheticServer(0).Teach(5);
  const auto restored = [&](void (*change)(Server&)) {
    Server server = StockServer();
    change(server);
    CostModel model(server);
    model.Restore(taught.ToStored());
    EXPECT_EQ(model.calibrated(), taught.Describes(server));
    return model;
  };
  const CostModel same = restored([](Server&) {});
  EXPECT_EQ(WorstError(same, [&](auto load) { return taught.Predict(load); }), 0);
  EXPECT_EQ(same.samples(), 14);
  EXPECT_EQ(restored([](Server& server) { server.buffers *= 2; }).samples(), 0);
  EXPECT_EQ(restored([](Server& server) { server.version = "16.0"; }).samples(), 0);
  EXPECT_EQ(restored([](Server& server) { server.lock_capacity *= 2; }).samples(), 0);
}

TEST(Reports, OneIsSettledOnlyWhenAnotherHasFollowedAMinuteLater) {
  const absl::Time start = absl::UnixEpoch();
  Reports reports;
  for (const int seconds : {0, 1, 59}) reports.Note(start + absl::Seconds(seconds));
  EXPECT_EQ(reports.settled, absl::InfinitePast());
  for (const int seconds : {60, 119}) reports.Note(start + absl::Seconds(seconds));
  EXPECT_EQ(reports.settled, start);
  reports.Note(start + absl::Seconds(120));
  EXPECT_EQ(reports.settled, start + absl::Seconds(60));
}

}  // namespace
}  // namespace tablegc
