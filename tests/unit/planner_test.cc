// How due tables become batches, and what a run does when a batch fails.

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <set>

#include "service/core/collect/progress.h"
#include "service/core/plan/breaker.h"
#include "service/core/plan/components.h"
#include "service/core/units/ties.h"
#include "tests/unit/helpers.h"

namespace tablegc {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr Footprint kBare = {.tables = 1, .objects = 3, .files = 1};
constexpr int kSeeds = 60;

int Below(int bound, std::mt19937& random) { return static_cast<int>(random() % bound); }

TEST(StrongComponents, AreTheSetsThatReachEachOtherWithTargetsFirst) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    const int nodes = 1 + Below(12, random);
    std::vector<std::vector<int>> edges(nodes);
    std::vector<std::bitset<12>> reaches(nodes);
    for (int edge = Below(2 * nodes, random); edge > 0; --edge) {
      const int from = Below(nodes, random);
      reaches[from].set(edges[from].emplace_back(Below(nodes, random)));
    }
    for (int via = 0; via < nodes; ++via) {
      reaches[via].set(via);
      for (auto& reach : reaches) {
        if (reach[via]) reach |= reaches[via];
      }
    }

    std::map<int, int> place;
    int index = 0;
    ForEachStrongComponent(edges, [&](std::span<const int> component) {
      for (int node : component) ASSERT_TRUE(place.emplace(node, index).second);
      ++index;
    });
    for (int a = 0; a < nodes; ++a) {
      for (int b = 0; b < nodes; ++b) {
        ASSERT_EQ(place.at(a) == place.at(b), reaches[a][b] && reaches[b][a]);
        ASSERT_TRUE(!reaches[a][b] || place.at(b) <= place.at(a));
      }
    }
  }
}

TEST(StrongComponents, LongChainDoesNotExhaustTheStack) {
  std::vector<std::vector<int>> edges(300'000);
  for (int i = 1; i < std::ssize(edges); ++i) edges[i - 1] = {i};
  size_t components = 0;
  ForEachStrongComponent(edges, [&](std::span<const int>) { ++components; });
  EXPECT_EQ(components, edges.size());
}

// The plan for a scene. A table for which the scene gives no footprint counts as a bare table.
struct Planned {
  explicit Planned(Scene& scene, const Server& server = StockServer(),
                   const ServerLoad& server_load = {})
      : limits(scene.survey.policy->limits),
        model(server),
        sizer(model, limits, server, server_load) {
    scene.Judge();
    const std::vector<Oid> due = scene.OidsIn(State::kDue);
    for (Oid oid : due) scene.inspection.footprints.emplace(oid, kBare);
    BlockByTies(scene.survey, due, scene.inspection.ties, server);
    plan.groups = FormGroups(scene.survey, scene.inspection, sizer, server);
    plan.forecast = MakeForecast(plan.groups, sizer, limits);
    plan.survey = scene.survey;
    plan.server = server;
    plan.tally = Tally(scene.survey);
  }

  std::vector<Oid> TablesOf(const Batch& batch) const {
    std::vector<Oid> tables;
    for (int group : batch.groups) {
      for (Oid oid : plan.groups.all[group].tables) tables.push_back(oid);
    }
    return tables;
  }

  Limits limits;
  CostModel model;
  Sizer sizer;
  Plan plan;
};

Server WithLocks(int64_t capacity) {
  Server server = StockServer();
  server.lock_capacity = capacity;
  return server;
}

// Returns a scene with `count` due tables, whose OIDs count from 1, and one live table. The first
// `tied` due tables refer to the live table.
Scene Crowd(int count, int tied = 0, const std::string& settings = "") {
  Scene scene(kDropTmp + settings);
  for (int i = 0; i < count; ++i) scene.Add(fmt::format("tmp_{}", i));
  const Oid live = scene.Add("orders");
  for (int i = 1; i <= tied; ++i) scene.Need(i, live);
  return scene;
}

// Foreign keys with cycles, partition trees, views and live tables, under both actions.
Scene Tangle(std::mt19937& random) {
  Scene scene(fmt::format(R"(
limits: {{connections: {}}}
rules:
  - {{name: d, tables: d*, older_than: 0s, action: drop}}
  - {{name: q, tables: q*, older_than: 0s, action: quarantine}})",
                          1 + Below(4, random)));
  const int count = 20 + Below(150, random);
  for (int i = 1; i <= count; ++i) {
    const int kind = Below(20, random);
    const Oid oid = scene.Add(fmt::format("{}{}", kind == 0 ? "live" : kind == 1 ? "q" : "d", i));
    scene.inspection.footprints.emplace(oid, Footprint{1, 3 + Below(20, random), 5, 10});
    if (i > 1 && Below(4, random) == 0) {
      scene.Hang(oid, 1 + Below(std::min(i - 1, 8), random),
                 Below(8, random) == 0 ? Link::kCatchAll : Link::kPartition);
    }
  }
  for (int keys = Below(count, random); keys > 0; --keys) {
    const Oid needer = Below(count + 1, random);
    scene.Need(needer, 1 + Below(count, random));
  }
  return scene;
}

// Returns what a batch locks besides its own tables. This is computed from the catalog,
// independently of the planner.
std::set<Oid> LockedBy(const std::vector<Oid>& tables, Step step, const Scene& scene,
                       const std::set<Oid>& moved) {
  std::set<Oid> locked;
  for (const Tie& tie : scene.inspection.ties) {
    if (!tie.stalls() || std::ranges::count(tables, tie.table) == 0) continue;
    const Entry& entry = *scene.survey.Find(tie.table);
    const bool is_root = entry.root == 0 || entry.root == entry.oid();
    const bool detached = is_root && tie.kind == TieKind::kParent && moved.contains(tie.table);
    const bool detaching = is_root && Moves(step) && !entry.table.parents.empty();
    if (detaching || (step == Step::kDrop && !detached)) locked.insert(tie.other);
  }
  for (Oid oid : tables) locked.erase(oid);
  return locked;
}

// Checks that everything that had to precede these tables is done, and records the tables as moved
// or dropped.
void FinishGroup(const Group& group, const Scene& scene, std::set<Oid>& moved,
                 std::set<Oid>& gone) {
  for (Oid oid : group.tables) {
    if (Moves(group.step)) {
      ASSERT_TRUE(moved.insert(oid).second);
    }
    if (IsFinal(group.step)) {
      ASSERT_TRUE(gone.insert(oid).second);
      ASSERT_EQ(scene.verdict(oid).action, CostedAs(group.step));
    }
  }
  for (Oid oid : group.tables) {
    const Oids unit = scene.survey.UnitOf(*scene.survey.Find(oid)).members;
    const auto has_left = [&](Oid table) { return moved.contains(table) || gone.contains(table); };
    ASSERT_TRUE(has_left(unit.front())) << oid << " goes before its root";
    ASSERT_TRUE(Moves(group.step) || std::ranges::all_of(unit, has_left))
        << oid << " is dropped while a member still has its name";
  }
  for (const Tie& tie : scene.inspection.ties) {
    if (tie.stalls() || !IsFinal(group.step) || std::ranges::count(group.tables, tie.table) == 0)
      continue;
    // A dependent table that only has to be moved counts as moved once its root has been moved.
    const Oid root = scene.survey.UnitOf(*scene.survey.Find(tie.other)).root();
    ASSERT_TRUE(gone.contains(group.step == Step::kDrop ? tie.other : root))
        << tie.other << " still needs " << tie.table;
  }
}

TEST(Schedule, TakesEveryDueTableOnceInOrderWithinTheBudgetAndWithoutSelfConflict) {
  int64_t chains = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    Scene scene = Tangle(random);
    const Planned planned(scene, WithLocks(200 + Below(600, random)));
    const auto& sizes = scene.inspection.footprints;
    Schedule schedule(planned.plan.groups);
    std::vector<Batch> out;
    std::set<Oid> moved;
    std::set<Oid> gone;
    while (!schedule.done()) {
      while (const auto batch = schedule.Take(planned.sizer, kNow)) out.push_back(*batch);
      ASSERT_LE(std::ssize(out), planned.sizer.connections());
      ASSERT_FALSE(out.empty()) << "it is stuck";

      std::set<Oid> locked;
      for (const Batch& batch : out) {
        const std::vector<Oid> tables = planned.TablesOf(batch);
        ASSERT_TRUE(!batch.load.live || out.size() == 1);
        int64_t locks = Sizer::kBaseLocks;
        for (Oid oid : tables) {
          locks += batch.step == Step::kBeginDrop ? 0 : sizes.at(oid).objects;
          ASSERT_TRUE(locked.insert(oid).second) << "two batches lock " << oid;
        }
        for (Oid oid : LockedBy(tables, batch.step, scene, moved)) {
          ++locks;
          ASSERT_TRUE(locked.insert(oid).second) << "two batches lock " << oid;
        }
        ASSERT_LE(locks, planned.sizer.lock_budget());
      }

      std::swap(out[Below(std::ssize(out), random)], out.back());
      schedule.Return(out.back());
      for (int group : out.back().groups) {
        schedule.Finish(group);
        ASSERT_NO_FATAL_FAILURE(FinishGroup(planned.plan.groups.all[group], scene, moved, gone));
      }
      out.pop_back();
    }
    EXPECT_EQ(std::vector(gone.begin(), gone.end()), scene.OidsIn(State::kDue));

    int64_t forecast = 0;
    for (const auto& batch : planned.plan.forecast.batches) forecast += batch.load.footprint.tables;
    int64_t steps = 0;
    for (const Group& group : planned.plan.groups.all) steps += group.footprint.tables;
    EXPECT_EQ(forecast, steps);
    chains += std::ssize(planned.plan.groups.chains) - 1;
  }
  EXPECT_GT(chains, 0);
}

TEST(Forecast, NamesTheLimitThatBoundItsBatches) {
  const auto first = [](Scene scene, const Server& server, const ServerLoad& server_load = {}) {
    return Planned(scene, server, server_load).plan.forecast.batches.at(0).limit;
  };
  Server small_pool = WithLocks(1'000'000);
  small_pool.buffers = 128;
  EXPECT_EQ(first(Crowd(10), StockServer()), BatchLimit::kTables);
  EXPECT_EQ(first(Crowd(1500), StockServer()), BatchLimit::kLockBudget);
  EXPECT_EQ(first(Crowd(1500), small_pool), BatchLimit::kScanShare);
  EXPECT_EQ(first(Crowd(500, 500), StockServer()), BatchLimit::kStall);
  EXPECT_EQ(first(Crowd(900, 0, "limits: {max_commit: 50ms}"), StockServer()),
            BatchLimit::kCommitTime);
  EXPECT_EQ(first(Crowd(900, 0, "limits: {max_replica_lag: 200ms}"), StockServer(),
                  {.replicas = {Replica{}}}),
            BatchLimit::kReplay);
}

TEST(Forecast, ChecksOverlapTheBatchBeforeOnlyOnSeveralConnections) {
  // Returns the predicted time of the run, and the sums of the parts of its batches.
  const auto predict = [](int connections) {
    Scene scene = Crowd(5000, 0, fmt::format("limits: {{connections: {}}}", connections));
    const Planned planned(scene, StockServer());
    Timing sums;
    for (const Forecast::Batch& batch : planned.plan.forecast.batches) {
      const Timing parts = planned.model.Predict(batch.load);
      sums = {sums.work + parts.work, sums.commit + parts.commit, sums.checks + parts.checks};
    }
    return std::pair(planned.plan.forecast.predicted, sums);
  };
  const auto [alone, in_series] = predict(1);
  EXPECT_EQ(alone, in_series.total());
  const auto [relayed, overlapping] = predict(4);
  EXPECT_GT(relayed, overlapping.work);
  EXPECT_LT(relayed, overlapping.work + overlapping.checks);
}

TEST(Forecast, BudgetIsAShareOfWhatOthersLeaveFree) {
  Scene scene = Crowd(1);
  EXPECT_EQ(Planned(scene, StockServer(), {.locks_in_use = 5808}).sizer.lock_budget(), 1000);
}

TEST(Groups, TreeGoesWholeIfItFitsAndOtherwiseLosesItsRootsNameFirstAndItsRootLast) {
  for (const auto& [capacity, count] : Cases<int64_t, size_t>{{7808, 1}, {256, 201}}) {
    Scene scene = Crowd(100);
    for (Oid oid = 2; oid <= 100; ++oid) {
      scene.Hang(oid, 1, oid == 2 ? Link::kCatchAll : Link::kPartition);
    }
    const Planned planned(scene, WithLocks(capacity));
    const std::vector<Group>& groups = planned.plan.groups.all;
    EXPECT_EQ(planned.plan.tables(), 100);
    ASSERT_EQ(groups.size(), count);
    EXPECT_EQ(groups.front().step, count == 1 ? Step::kDrop : Step::kMoveAside);
    EXPECT_EQ(groups.front().tables.front(), 1U);
    EXPECT_EQ(groups.back().step, Step::kDrop);
    EXPECT_EQ(groups.back().tables.front(), 1U);
  }
}

TEST(Groups, CycleOverTheBudgetIsBlockedWithASettingThatLetsItThrough) {
  const auto ring = [] {
    Scene scene = Crowd(1502);
    for (Oid oid = 1; oid <= 1500; ++oid) scene.Need(oid, oid % 1500 + 1);
    scene.Need(1, 1501);
    return scene;
  };
  Scene scene = ring();
  EXPECT_EQ(Planned(scene).plan.tables(), 1);
  EXPECT_EQ(scene.verdict(1).reason, Reason::kTooLarge);
  EXPECT_EQ(scene.verdict(1501).reason, Reason::kDependent);
  EXPECT_THAT(std::string(scene.verdict(1).obstacle),
              HasSubstr("max_locks_per_transaction to 76 or more"));
  scene = ring();
  EXPECT_EQ(Planned(scene, WithLocks(7808 / 64 * 76)).plan.tables(), 1502);
}

TEST(Breaker, TripsOnlyAboveALimitThatWasSet) {
  for (const auto& [limits, why] : Cases<std::string, std::string>{
           {"", ""},
           {"max_tables_per_run: 29", ""},
           {"max_tables_per_run: 28",
            "the run would take 29 tables, and limits.max_tables_per_run is 28"},
           {"max_share_per_run: 29%", ""},
           {"max_share_per_run: 28%",
            "the run would take 29 tables of 100, and limits.max_share_per_run is 28%"},
       }) {
    Scene scene = Crowd(29, 0, "limits: {" + limits + "}");
    for (int i = 0; i < 70; ++i) scene.Add(fmt::format("kept_{}", i));
    scene.Add("public.unmanaged");
    const Planned planned(scene);
    EXPECT_EQ(WhyApprovalIsNeeded(planned.plan, planned.limits), why);
  }
}

struct Try {
  std::vector<Oid> tables;
  Batch batch;
  absl::Duration at;  // From the start of the run.

  bool Has(Oid oid) const { return std::ranges::count(tables, oid) > 0; }
};

struct Story {
  tablegc::Run run;
  std::optional<std::string> failure;
  std::vector<Try> tries;
};

// Runs a scene to its end in virtual time, against a server that answers each try at once.
Story Play(Scene scene, const std::function<Outcome(const Try&)>& server) {
  const Planned planned(scene);
  Observer observer;
  Progress progress(planned.plan, {}, observer);
  Story story;
  for (absl::Time now = kNow; !progress.schedule().done();) {
    if (story.tries.size() > 1000 || now == absl::InfiniteFuture()) {
      throw std::runtime_error("the run does not end");
    }
    const Sizer sizer(planned.model, planned.limits, StockServer(), {}, progress.caution());
    if (const std::optional<Batch> batch = progress.schedule().Take(sizer, now)) {
      story.tries.push_back({planned.TablesOf(*batch), *batch, now - kNow});
      progress.Settle(*batch, server(story.tries.back()), planned.limits, now);
    } else {
      now = progress.schedule().NextChange(now);
    }
  }
  story.run = progress.run();
  story.failure = progress.Failure();
  return story;
}

Outcome Objecting(const Objection& objection) {
  return {.ending = Ending::kObjected, .objections = {objection}};
}

TEST(Progress, UnforeseenErrorIsNarrowedDownToItsTableByHalving) {
  const Story story = Play(Crowd(900), [](const Try& attempt) {
    return attempt.Has(777) ? Outcome{Ending::kFailed, absl::UnknownError("vetoed")} : Outcome{};
  });
  EXPECT_EQ(story.run.dropped, 899);
  EXPECT_EQ(story.run.remaining, 1);
  EXPECT_THAT(story.run.listed.at(0).advice.cause, HasSubstr("the server said: vetoed"));
  EXPECT_LE(story.tries.size(), 21U);
  EXPECT_FALSE(story.failure);
}

TEST(Progress, RunInWhichEveryDropIsDeniedHasFailed) {
  const Story story = Play(Crowd(4), [](const Try&) {
    return Outcome{Ending::kFailed, absl::PermissionDeniedError("not owner")};
  });
  EXPECT_EQ(story.run.remaining, 4);
  EXPECT_THAT(story.failure.value_or(""), HasSubstr("not owner"));
}

TEST(Progress, LockedTableIsTriedEverLessOftenAndDelaysNoOther) {
  const Story story = Play(Crowd(100, 0, "limits: {retry_for: 3s}"), [](const Try& attempt) {
    return attempt.Has(50) ? Objecting({50, Reason::kLocked, {"process 7 holds it"}}) : Outcome{};
  });
  std::vector<int64_t> milliseconds;
  milliseconds.reserve(story.tries.size());
  for (const Try& attempt : story.tries) {
    milliseconds.push_back(absl::ToInt64Milliseconds(attempt.at));
  }
  EXPECT_EQ(milliseconds, (std::vector<int64_t>{0, 0, 100, 300, 700, 1500, 2500, 3500}));
  EXPECT_EQ(story.run.dropped, 99);
  EXPECT_EQ(story.run.listed.at(0).reason, Reason::kLocked);
  EXPECT_FALSE(story.failure);
}

TEST(Progress, TableThatIsNoLongerDueIsNeitherRetriedNorLeftOver) {
  const Story story = Play(Crowd(3), [](const Try& attempt) {
    return attempt.Has(2) ? Objecting({2, Reason::kHeld, {"it is held"}}) : Outcome{};
  });
  EXPECT_EQ(story.tries.size(), 2U);
  EXPECT_EQ(story.run.set_aside, 1);
  EXPECT_EQ(story.run.remaining, 0);
}

TEST(Progress, TableUnderAutovacuumGetsOnePatientTryAlone) {
  const Story story = Play(Crowd(3, 0, "limits: {retry_for: 0s}"), [](const Try& attempt) {
    return attempt.Has(2) ? Objecting({2, Reason::kLocked, {"autovacuum"}, true}) : Outcome{};
  });
  std::vector<std::vector<Oid>> patient;
  for (const Try& attempt : story.tries) {
    if (attempt.batch.patient) patient.push_back(attempt.tables);
  }
  EXPECT_EQ(patient, std::vector<std::vector<Oid>>{{2}});
  EXPECT_EQ(story.run.dropped, 2);
}

TEST(Progress, AllThatNeedsABusyLiveTableStepsBackTogether) {
  for (const auto& [busy_for, dropped] :
       Cases<absl::Duration, int64_t>{{absl::Seconds(5), 600}, {absl::Hours(1), 100}}) {
    const Story story = Play(Crowd(600, 500), [until = busy_for](const Try& attempt) {
      if (!attempt.batch.load.live || attempt.at >= until) return Outcome{};
      return Outcome{.ending = Ending::kLiveTableBusy, .busy_live_table = 601};
    });
    EXPECT_EQ(story.run.dropped, dropped);
    absl::Duration last_live = -absl::InfiniteDuration();
    for (const Try& attempt : story.tries) {
      if (attempt.batch.load.live) {
        EXPECT_GE(attempt.at - std::exchange(last_live, attempt.at), Limits{}.max_stall);
      } else {
        EXPECT_EQ(attempt.at, absl::ZeroDuration());
      }
    }
  }
}

TEST(Progress, BatchesShrinkWhenTheLockTableOverflows) {
  int overflows = 0;
  const Story story = Play(Crowd(3000), [&overflows](const Try& attempt) {
    if (attempt.batch.locks <= 1500) return Outcome{};
    ++overflows;
    return Outcome{Ending::kLockTableFull};
  });
  EXPECT_EQ(story.run.dropped, 3000);
  EXPECT_EQ(overflows, 2);
}

TEST(Progress, BatchesShrinkWhenTheyStallALiveTable) {
  const Story story = Play(Crowd(300, 300), [](const Try& attempt) {
    const bool slow = attempt.tables.size() > 20 || attempt.Has(7);
    return Outcome{slow ? Ending::kStalledTooLong : Ending::kCommitted};
  });
  EXPECT_EQ(story.run.dropped, 299);
  EXPECT_EQ(story.run.listed.at(0).reason, Reason::kLiveTableBusy);
}

}  // namespace
}  // namespace tablegc
