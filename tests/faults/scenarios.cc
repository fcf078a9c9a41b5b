#include "tests/faults/scenarios.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <future>
#include <map>

#include "absl/time/clock.h"
#include "fmt/core.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/faults/job.h"
#include "tests/faults/witness.h"

namespace tablegc::testing {
namespace {

using ::testing::IsEmpty;
using Counts = std::map<std::string, int>;
using Shape = Job::Shape;

std::mt19937 Seeded(uint32_t seed) {
  if (const char* chosen = std::getenv("TABLEGC_SEED")) seed = std::stoul(chosen);
  fmt::print("TABLEGC_SEED={}\n", seed);
  std::fflush(stdout);
  return std::mt19937(seed);
}

void Print(std::string_view heading, const Counts& counts) {
  for (const auto& [what, count] : counts) fmt::print("{}: {:5} {}\n", heading, count, what);
}

// Returns what the service did, and what the jobs were promised.
Counts Check(Site& site, const Journal& journal, const Counts& faults) {
  Print("faults", faults);
  EXPECT_THAT(site.Settle(journal), IsEmpty());
  Counts work;
  for (const Deed& deed : site.ReadEvidence().witnessed) ++work[deed.event];
  for (const Promise& promise : journal.promises) ++work["promised " + promise.why];
  Print("work", work);
  for (Instance& instance : site.instances()) {
    const std::string log = instance.service().log();
    if (::testing::Test::HasFailure()) {
      fmt::print(
          "{}", instance.service().Cli({"list", "--state", "due,blocked,quarantined,flagged"}).out);
      fmt::print("The end of a service's log:\n{}",
                 log.substr(log.size() - std::min<size_t>(log.size(), 6000)));
    }
    instance.Kill();
  }
  return work;
}

// Plays one random story of a job. Each story leaves a table that is due, and most stories race
// with the collection of that table.
void ActAtRandom(Job& job, bool quarantining, std::mt19937& random) {
  const auto chance = [&](int in) { return random() % in == 0; };
  const auto dawdle = [&] { absl::SleepFor(absl::Milliseconds(random() % 60)); };
  if (chance(4)) job.Replay();
  if (quarantining && chance(2)) job.Restore(chance(3));
  if (!quarantining && chance(4)) {
    job.Recreate(fmt::format("again{}", random() % 4),
                 chance(2) ? absl::Hours(1) : absl::Milliseconds(1));
  }
  for (int litter = random() % 4; litter > 0; --litter) job.Create();
  const std::optional<JobTable> table = job.Create(!chance(8)     ? Shape::kPlain
                                                   : quarantining ? Shape::kPartition
                                                                  : Shape::kReferencing);
  if (!table) return;
  dawdle();
  if (!quarantining && chance(8)) {
    job.MoveOutOfReach(*table);
  } else if (chance(2)) {
    job.Hold(*table);
    job.UnholdAllBut(5);
  } else {
    job.Register(*table);
    for (; chance(2); dawdle()) job.Renew(*table, chance(2));
    if (chance(2)) job.Release(*table);
  }
}

// Jobs at work, each on a thread.
class Crew {
 public:
  Crew(Site& site, std::mt19937& random) : site_(site) {
    for (const std::string prefix : {"tmp_a", "tmp_b", "old_c"}) {
      Hire(site, prefix, random(), [quarantining = prefix == "old_c"](Job& job, std::mt19937& own) {
        ActAtRandom(job, quarantining, own);
      });
    }
    Hire(site, "operator", random(), [](Job& job, std::mt19937& own) {
      job.Collect();
      if (own() % 4 == 0) job.Replay();
      absl::SleepFor(absl::Milliseconds(own() % 150));
    });
  }
  // If the crew was not dismissed, the test has failed, and jobs may be waiting for a standby for
  // ever. Crashing the server releases them.
  ~Crew() {
    try {
      if (!stopping_.exchange(true)) site_.server().Crash();
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
  }

  Journal Dismiss() {
    stopping_ = true;
    Journal all;
    for (std::future<Journal>& journal : journals_) all.Add(journal.get());
    return all;
  }

 private:
  void Hire(Site& site, const std::string& prefix, uint32_t seed,
            const std::function<void(Job&, std::mt19937&)>& act) {
    journals_.push_back(
        std::async(std::launch::async, [=, this, job = Job(site, prefix, seed)]() mutable {
          for (std::mt19937 random(seed); !stopping_;) act(job, random);
          return job.journal();
        }));
  }

  Site& site_;
  std::atomic<bool> stopping_ = false;
  std::vector<std::future<Journal>> journals_;
};

// A kind of transaction. The proxy recognizes it by `text`, after which it makes about `calls`
// calls.
struct Phase {
  const char* name;
  const char* text;
  unsigned calls;
};
constexpr Phase kDrop = {"drop", "DROP TABLE \"scratch\"", 7};
constexpr std::array<Phase, 7> kPhases = {{{"batch", "pg_advisory_xact_lock", 20},
                                           kDrop,
                                           {"quarantine", "quarantine_numbers", 14},
                                           {"restore", "SET SCHEMA \"scratch\"", 8},
                                           {"change of marks", "ROW EXCLUSIVE MODE", 12},
                                           {"run's record", "tablegc.runs", 3},
                                           {"any call", "", 50}}};

Stage RandomStage(std::mt19937& random) { return static_cast<Stage>(random() % 3); }

// Whether the proxy catches a call before `request`, and all the work that it triggers, has
// finished.
bool Catches(Proxy& proxy, const std::future<void>& request) {
  while (!proxy.Await(absl::Milliseconds(5))) {
    if (request.wait_for(std::chrono::seconds(0)) == std::future_status::ready &&
        proxy.QuietFor(absl::Milliseconds(50))) {
      proxy.Pass();
      return false;
    }
  }
  return true;
}

// Returns the objects that the migration creates, with their privileges.
std::vector<std::string> Installed(Sql& admin) {
  return admin.Column(
      "SELECT concat_ws(' ', relname, relnatts, relacl) FROM pg_class"
      " WHERE relnamespace = 'tablegc'::regnamespace"
      " UNION ALL SELECT proname FROM pg_proc WHERE pronamespace = 'tablegc'::regnamespace"
      " UNION ALL SELECT 'version ' || version FROM tablegc.migrations"
      " UNION ALL SELECT 'control' FROM tablegc.control"
      " UNION ALL SELECT 'model' FROM tablegc.model ORDER BY 1");
}

}  // namespace

void Weather(const Storm& storm, uint32_t seed) {
  std::mt19937 random = Seeded(seed);
  const auto has = [&](Fault fault) { return std::ranges::count(storm.faults, fault) > 0; };
  Site site({.instances = storm.instances,
             .standby = has(Fault::kFailover),
             .small_disk = has(Fault::kFullDisk),
             .false_clock = has(Fault::kClockJump)});
  Crew crew(site, random);
  Counts faults;
  Counts phases;
  for (int struck = 0, missed = 0; struck < storm.count;) {
    ASSERT_LT(missed, 20) << "there is no work to strike at";
    const Fault fault = storm.faults[struck % storm.faults.size()];
    const Phase& phase =
        fault == Fault::kLastingSilence ? kDrop : kPhases.at(random() % kPhases.size());
    Instance& instance = site.instances()[random() % storm.instances];
    instance.proxy().Arm(AimFor(fault, {.within = phase.text,
                                        .skip = static_cast<int>(random() % phase.calls),
                                        .stage = RandomStage(random)}));
    if (instance.proxy().Await(absl::Seconds(3)) && Strike(fault, site, instance, random)) {
      ++faults[std::string(Name(fault))];
      ++phases[phase.name];
      ++struck;
      missed = 0;
    } else {
      instance.proxy().Pass();
      ++missed;
      ++phases["nothing, and not counted"];
    }
  }
  // Wait for a commit of each kind of work, so that even a short storm covers every kind.
  for (const Phase& phase : kPhases) {
    Proxy& proxy = site.instances().front().proxy();
    proxy.Arm({.within = phase.text, .commits = true, .stage = Stage::kAnswered});
    EXPECT_TRUE(proxy.Await(absl::Minutes(3))) << "no " << phase.name << " after the faults";
    proxy.Pass();
  }
  Print("struck in", phases);
  Counts work = Check(site, crew.Dismiss(), faults);
  for (const char* kind : {"dropped", "quarantined", "restored", "held", "promised leased"}) {
    EXPECT_GT(work[kind], 0) << kind;
  }
  if (storm.instances == 1) return;
  EXPECT_GT(
      site.server().Connect().Int(
          "SELECT count(*) FROM tablegc.runs a JOIN tablegc.runs b ON a.instance <> b.instance"
          " WHERE a.planned > 0 AND a.started_at BETWEEN b.started_at AND b.saved_at"),
      0)
      << "the instances have never run at once";
}

void FailEachCall(Fault fault, int stride, uint32_t seed) {
  std::mt19937 random = Seeded(seed);
  Site site({.timers = false});
  Instance& instance = site.instances().front();
  Proxy& proxy = instance.proxy();
  Job job(site, "tmp_a", random());
  Job archivist(site, "old_b", random());
  JobTable table;
  const auto create = [&] { table = job.Create().value(); };
  const auto lease = [&] { create(), job.Register(table); };
  const auto litter = [&] {
    archivist.UnholdAllBut(0);
    archivist.Create();
    job.Create();
  };
  struct Request {
    std::string name;
    std::function<void()> prepare;
    std::function<void()> send;
  };
  const std::vector<Request> requests = {
      {"run", litter, [&] { job.Collect(); }},
      {"restore", [&] { litter(), job.Collect(); }, [&] { archivist.Restore(false); }},
      {"hold", create, [&] { job.Hold(table); }},
      {"unhold", [&] { create(), job.Hold(table); }, [&] { job.UnholdAllBut(1); }},
      {"register", create, [&] { job.Register(table); }},
      {"renew", lease, [&] { job.Renew(table, false); }},
      {"heartbeat", lease, [&] { job.Renew(table, true); }},
      {"release", lease, [&] { job.Release(table); }}};

  Counts faults;
  Counts calls;
  for (const Request& request : requests) {
    // Each request makes at least four calls.
    for (int call = random() % std::min(stride, 4);; call += stride) {
      request.prepare();
      instance.AwaitReady();
      ASSERT_TRUE(Eventually([&] { return proxy.QuietFor(absl::Milliseconds(20)); }));
      proxy.Arm(AimFor(fault, {.skip = call, .stage = Stage::kAnswered}));
      std::future<void> sent = std::async(std::launch::async, request.send);
      const bool struck = Catches(proxy, sent) && Strike(fault, site, instance, random);
      sent.get();
      if (!struck) break;
      ++faults[std::string(Name(fault))];
      ++calls[request.name];
    }
    EXPECT_GT(calls[request.name], 0) << request.name;
  }
  Print("struck in", calls);
  Journal journal = job.journal();
  journal.Add(archivist.journal());
  Check(site, journal, faults);
}

void FailStarts(const std::vector<Fault>& kinds, bool each_call, int in_calibration,
                uint32_t seed) {
  std::mt19937 random = Seeded(seed);
  Site site({.instances = 2});
  Instance& first = site.instances().front();
  Counts faults;
  std::vector<std::string> whole;
  const auto installed = [&] {
    Sql admin = site.server().Connect("postgres");
    return Installed(admin);
  };
  ASSERT_TRUE(Eventually([&] {
    whole = installed();
    return std::ranges::count(whole, "model") == 1 &&
           std::ranges::none_of(whole,
                                [](const std::string& row) { return row.starts_with("probe_"); });
  }));

  // Starts the instances, injects the fault, and returns the call that the fault struck.
  const auto start = [&](Fault fault, const Aim& aim) {
    for (Instance& instance : site.instances()) instance.Kill();
    site.server().Connect("postgres")(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'gc';"
        "DROP SCHEMA tablegc CASCADE");
    first.proxy().Arm(AimFor(fault, aim));
    first.service().Start();
    const std::string call = first.proxy().Await(absl::Minutes(1)).value();
    site.instances().back().service().Start();
    faults[std::string(Name(fault))] += Strike(fault, site, first, random);
    for (const Instance& instance : site.instances()) instance.AwaitReady();
    std::vector<std::string> found;
    Eventually([&] { return (found = installed()) == whole; });
    EXPECT_EQ(found, whole) << Name(fault) << " at " << call;
    return call;
  };
  // The first transaction is the migration's.
  for (const Fault fault : kinds) {
    if (!each_call) {
      start(fault, {.within = "CREATE SCHEMA",
                    .skip = static_cast<int>(random() % 10),
                    .stage = RandomStage(random)});
      continue;
    }
    for (int call = 0; start(fault, {.skip = call, .stage = RandomStage(random)}) != "COMMIT";)
      ++call;
  }
  for (int i = 0; i < in_calibration; ++i) {
    start(kinds[i % kinds.size()], {.within = "\"probe_",
                                    .skip = static_cast<int>(random() % 12),
                                    .stage = RandomStage(random)});
  }

  Sql admin = site.server().Connect("postgres");
  InstallWitness(admin);
  Job job(site, "tmp_a", random());
  job.Recreate("leased", absl::Hours(1));
  job.Create().value();
  EXPECT_EQ(Check(site, job.journal(), faults)["dropped"], 1);
}

}  // namespace tablegc::testing
