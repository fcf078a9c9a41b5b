#include "tests/simulation/simulation.h"

#include <memory>
#include <optional>
#include <vector>

#include "service/core/collect/upkeep.h"
#include "service/core/report/why.h"
#include "service/core/survey/explain.h"
#include "service/embedded/cluster.h"
#include "tests/simulation/application.h"
#include "tests/simulation/oracle.h"
#include "tests/simulation/process.h"
#include "tests/simulation/unit_jobs.h"
#include "tests/support/intercepted_database.h"

namespace tablegc::simulation {
namespace {

constexpr int kStormyTurns = 144;
constexpr int kCalmRuns = 20;
constexpr int kTurnsPerCalmRun = 2000;
constexpr int kMaxNesting = 2;

absl::Duration TimeFor(const buffer::Work& work) {
  return work.descriptors_visited * absl::Nanoseconds(5) +
         work.pages_invalidated * absl::Microseconds(1) +
         work.files_unlinked * absl::Microseconds(80);
}
constexpr absl::Duration kRoundTrip = absl::Microseconds(200);

// The simulation has no threads, so its actors take turns. To imitate concurrency, another actor
// may take a whole turn just before any call to the database. That actor then finds the caller's
// transaction open and its locks held.
class Simulation {
 public:
  explicit Simulation(uint64_t seed) : world_(seed) {}

  Report Run() && {
    for (int i = 0; i < 2; ++i) {
      application_.CreateTables();
      application_.CreateTree();
      unit_jobs_.CreateSchema();
      unit_jobs_.CreateMart();
    }
    world_.Pass(absl::Minutes(world_.Below(10)));
    for (int i = 0; i < kStormyTurns && !world_.failed(); ++i) {
      if (down_since_ && world_.OneIn(2)) RestartServer();
      TakeTurn([this] { Act(); });
    }
    if (!world_.failed()) CalmDown();
    if (!world_.failed()) CollectAll();
    if (!world_.failed()) EnlargeLockTable();
    if (!world_.failed()) CollectAll();
    return world_.TakeReport();
  }

 private:
  struct Seat {
    // Null after a crash. Calls of the crashed process may still be on the stack then.
    std::shared_ptr<Process> process;
    int crashes = 0;
  };

  void TakeTurn(absl::FunctionRef<void()> act) {
    oracle_.BeginTurn();
    batch_begun_ = tables_at_stake_ = false;
    act();
    if (tables_at_stake_) oracle_.CheckTables();
  }

  void Act() {
    const std::shared_ptr<Process> process = ProcessIn(world_.Pick(seats_));
    if (in_job_ || down_since_ || world_.OneIn(2)) return process->Advance();
    in_job_ = true;
    if (world_.Below(5) < 2) {
      unit_jobs_.RunJob(process->database());
    } else {
      application_.RunJob(process->database());
    }
    in_job_ = false;
  }

  std::shared_ptr<Process> ProcessIn(Seat& seat) {
    if (seat.process) return seat.process;
    const Hook hook = [this, &seat, crashes = seat.crashes](std::string_view call) {
      Observe(call);
      if (stormy_ && seat.crashes == crashes) RETURN_IF_ERROR(Disturb(seat, call));
      if (seat.crashes != crashes) return absl::UnavailableError("the process is dead");
      if (down_since_) return absl::UnavailableError("the server is down");
      if (call == "ReadServerLoad") oracle_.NoteFreeLocks();
      return absl::OkStatus();
    };
    return seat.process = std::make_shared<Process>(
               world_, policy_, fmt::format("gc{}", &seat - seats_.data()),
               std::make_unique<InterceptedDatabase>(cluster_->Open(kDatabase), hook));
  }

  void Observe(std::string_view call) {
    const absl::Duration worked = TimeFor(cluster_->work());
    world_.Pass(kRoundTrip + worked - std::exchange(worked_, worked));
    batch_begun_ |= call == "TakePlaces" || call == "TakeTurn";
    tables_at_stake_ |= call == "Drop" || call == "Move" || call == "RenameSchemas" ||
                        call == "Attach" || call == "Append";
    if (tables_at_stake_ && call == "Commit") oracle_.CheckLockShare();
    if (tables_at_stake_ && call == kCommitted) oracle_.CheckTables();
  }

  absl::Status Disturb(Seat& seat, std::string_view call) {
    const int odds = batch_begun_ && nesting_ == 0 ? interleaving_odds_ : 4 * interleaving_odds_;
    if (nesting_ < kMaxNesting && world_.OneIn(odds)) {
      world_.Note("{ before", call);
      ++nesting_;
      Act();
      --nesting_;
      world_.Note("}");
    }
    // Commits of batches are rare among the calls, and losing their replies does the most harm. So
    // they get faults more often.
    const bool decisive = tables_at_stake_ && call == kCommitted;
    if (!world_.OneIn(decisive ? 5 : fault_odds_)) return absl::OkStatus();
    switch (world_.Below(6)) {
      case 0:
        world_.Note("service crash", call);
        seat = {.crashes = seat.crashes + 1};
        return absl::OkStatus();
      case 1:
        world_.Note("server crash", call);
        down_since_ = down_since_.value_or(world_.Now());
        return absl::OkStatus();
      default:
        world_.Note(call == kCommitted ? "lost reply" : "lost connection", call);
        return absl::UnavailableError("the connection was lost");
    }
  }

  void RestartServer() {
    application_.ReleaseLocks();
    world_.Pass(absl::Seconds(1 + world_.Below(600)));
    const absl::Status recovered = cluster_->CrashAndRecover();
    if (!recovered.ok()) world_.Fail("recovery failed: " + Message(recovered));
    world_.Note("server restart");
    oracle_.ServerWasAway(*std::exchange(down_since_, std::nullopt));
  }

  void CalmDown() {
    stormy_ = false;
    if (down_since_) RestartServer();
    application_.ReleaseLocks();
  }

  // Restarts the server with a larger lock table, as `why` advises for tables that are too large.
  void EnlargeLockTable() {
    const absl::Status restarted = cluster_->RestartWith(/*max_locks_per_transaction=*/64);
    if (!restarted.ok()) world_.Fail("recovery failed: " + Message(restarted));
    world_.Note("server restart", "with a stock lock table");
  }

  // After the faults and the jobs have stopped, a single process must collect all the garbage.
  void CollectAll() {
    const std::shared_ptr<Process> process = ProcessIn(seats_.front());
    for (int run = 0; run < kCalmRuns && oracle_.FindGarbage(); ++run) {
      world_.Pass(absl::Hours(1));
      TakeTurn([&] { Refresh(process->database()).IgnoreError(); });
      int turns = 0;
      do {
        TakeTurn([&] { process->Advance(); });
      } while (process->running() && ++turns < kTurnsPerCalmRun);
      if (process->running()) return world_.Fail("a run does not end");
    }
    oracle_.CheckTables();
    if (const std::optional<TableName> name = oracle_.FindGarbage()) {
      const absl::StatusOr<Explained> why = Why(process->database(), *name);
      world_.Fail(
          Display(*name) + " is due, but was never collected: " +
          (why.ok() ? Explain(*why->survey.Find(why->table), why->survey) : Message(why.status())));
    }
  }

  World world_;
  const int interleaving_odds_ = 2 << world_.Below(4);
  const int fault_odds_ = 50 << world_.Below(5);
  const Limits limits_ = {.connections = 1 + world_.Below(3),
                          .fixed_connections = world_.OneIn(2),
                          .retry_for = absl::Seconds(1),
                          .max_wait = absl::Seconds(2)};
  const CurrentPolicy policy_{MakePolicy(limits_)};
  const std::unique_ptr<embedded::Cluster> cluster_ =
      *embedded::Cluster::Create({.shared_buffers = 16 * kPageBytes,
                                  .max_locks_per_transaction = 1 + world_.Below(2),
                                  .max_lock_wait = absl::ZeroDuration()},
                                 world_);
  Oracle oracle_{world_, *cluster_, limits_};
  Application application_{world_, cluster_->sandbox(kDatabase), oracle_};
  UnitJobs unit_jobs_{world_, cluster_->sandbox(kDatabase), oracle_.units()};
  std::vector<Seat> seats_ = std::vector<Seat>(1 + world_.Below(2));

  bool stormy_ = true;
  std::optional<absl::Time> down_since_;
  absl::Duration worked_;
  int nesting_ = 0;
  bool in_job_ = false;
  bool batch_begun_ = false;      // Whether a batch has begun in this turn.
  bool tables_at_stake_ = false;  // A commit in this turn may change the catalog or the ledger.
};

}  // namespace

Report RunSeed(uint64_t seed) { return Simulation(seed).Run(); }

}  // namespace tablegc::simulation
