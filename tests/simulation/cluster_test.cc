// Tests behaviour that only the embedded back end has. The contract suite covers the behaviour that
// it shares with PostgreSQL.

#include "service/embedded/cluster.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

#include "common/status.h"
#include "service/embedded/simulate.h"

namespace tablegc::embedded {
namespace {

using ::testing::HasSubstr;

class EmbeddedCluster : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(sandbox_.CreateTables(both_, {}).ok()); }

  std::unique_ptr<Transaction> Begin() { return *database_->Begin(TransactionMode::kWrite); }
  bool Exists(const TableName& name) {
    return Begin()->catalog().Find(Lookup::kObject, {&name, 1})->front() != 0;
  }

  const TableName a_ = {"scratch", "a"};
  const TableName b_ = {"scratch", "b"};
  const std::vector<TableName> both_ = {a_, b_};
  const SteadyClock clock_;
  const std::unique_ptr<Cluster> cluster_ = *Cluster::Create(
      {.shared_buffers = 128 * kPageBytes, .max_locks_per_transaction = 1}, clock_);
  const std::unique_ptr<Database> database_ = cluster_->Open("app");
  Sandbox& sandbox_ = cluster_->sandbox("app");
};

TEST(EmbeddedCommit, PassesTheTurnOnBeforeItScansThePool) {
  const SteadyClock clock;
  const auto cluster = *Cluster::Create({.shared_buffers = int64_t{8} << 30}, clock);
  const std::unique_ptr<Database> database = cluster->Open("app");
  const std::vector<TableName> table = {{"scratch", "a"}};
  // If the commit scanned the pool before it passed the turn on, no try would ever get the turn
  // before the scan.
  bool seen_before_the_scan = false;
  for (int scans = 0; scans < 500 && !seen_before_the_scan; ++scans) {
    ASSERT_TRUE(cluster->sandbox("app").CreateTables(table, {}).ok());
    const auto first = *database->Begin(TransactionMode::kWrite);
    ASSERT_TRUE(first->TakeTurn(Turn::kBatch).ok());
    ASSERT_TRUE(first->Apply(ddl::Drop{Kind::kTable, table}).ok());
    const std::jthread committing([&] { EXPECT_TRUE(first->Commit().ok()); });
    ASSERT_TRUE((*database->Begin(TransactionMode::kWrite))->TakeTurn(Turn::kBatch).ok());
    seen_before_the_scan = cluster->work().pool_scans == scans;
  }
  EXPECT_TRUE(seen_before_the_scan);
}

TEST_F(EmbeddedCluster, ACommitScansThePoolOnceAndARollbackNever) {
  ASSERT_TRUE(sandbox_.Touch(a_, 5, /*write=*/true).ok());
  ASSERT_TRUE(Begin()->Apply(ddl::Drop{Kind::kTable, both_}).ok());
  EXPECT_EQ(cluster_->work().pool_scans, 0);

  const auto transaction = Begin();
  ASSERT_TRUE(transaction->Apply(ddl::Drop{Kind::kTable, both_}).ok());
  EXPECT_TRUE(Exists(a_));
  ASSERT_TRUE(transaction->Commit().ok());
  EXPECT_FALSE(Exists(a_));
  EXPECT_EQ(cluster_->work().pool_scans, 1);
  EXPECT_EQ(cluster_->work().pages_invalidated, 5);
}

TEST_F(EmbeddedCluster, CreatingIsAllOrNone) {
  const std::vector<TableName> names = {{"fresh", "c"}, b_};
  EXPECT_EQ(sandbox_.CreateTables(names, {}), absl::AlreadyExistsError("scratch.b already exists"));
  EXPECT_FALSE(Exists(names.front()));
}

TEST_F(EmbeddedCluster, ACommitFailsWholeIfARivalHasTakenAName) {
  const auto transaction = Begin();
  ASSERT_TRUE(transaction->Apply(ddl::Move{both_, "public"}).ok());
  const TableName rival = {"public", "b"};
  ASSERT_TRUE(sandbox_.CreateTables({&rival, 1}, {}).ok());
  EXPECT_TRUE(absl::IsAlreadyExists(transaction->Commit()));
  EXPECT_TRUE(Exists(a_));
}

TEST_F(EmbeddedCluster, EachPartOfATableTakesAnEntryOfTheLockTable) {
  const TableName wide = {"scratch", "wide"};
  ASSERT_TRUE(sandbox_.CreateTables({&wide, 1}, {.indexes = 118}).ok());  // 122 objects.
  const int reader = *sandbox_.AcquireLock(a_);
  EXPECT_TRUE(absl::IsResourceExhausted(sandbox_.Drop(wide)));
  ASSERT_TRUE(sandbox_.ReleaseLock(reader).ok());
  EXPECT_TRUE(sandbox_.Drop(wide).ok());
}

TEST_F(EmbeddedCluster, AWaitEndsAtTheNearerBound) {
  ASSERT_TRUE(sandbox_.AcquireLock(b_).ok());
  const auto drop = [&](const Bounds& bounds) {
    const auto transaction = Begin();
    transaction->SetBounds(bounds);
    return transaction->Apply(ddl::Drop{Kind::kTable, both_});
  };
  EXPECT_TRUE(absl::IsAborted(drop({.lock_wait = absl::Milliseconds(5)})));
  EXPECT_TRUE(absl::IsDeadlineExceeded(drop({.statement = absl::Milliseconds(5)})));
}

TEST_F(EmbeddedCluster, ReportsThatCommitOutOfOrderDoNotSetTheLastSignOfLifeBack) {
  const auto earlier = Begin();
  ASSERT_TRUE(earlier->store().Write(record::ReportIn{}).ok());
  const absl::Time later_on = cluster_->AdvanceClock(absl::Hours(1));
  const auto later = Begin();
  ASSERT_TRUE(later->store().Write(record::ReportIn{}).ok());
  ASSERT_TRUE(later->Commit().ok());
  ASSERT_TRUE(earlier->Commit().ok());
  EXPECT_GE(Begin()->store().ReadControlState()->alive_at, later_on);
}

TEST_F(EmbeddedCluster, ThreadsThatFightOverANameLeakNothing) {
  const TableName name = {"scratch", "contested"};
  // Counts errors. They show that threads overlapped, since a thread alone meets no error.
  std::atomic<int> clashes = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 500 || (clashes == 0 && round < 100'000); ++round) {
        for (const absl::Status& status :
             {sandbox_.CreateTables({&name, 1}, {.indexes = 1}),
              sandbox_.Touch(name, 20, /*write=*/true), sandbox_.Drop(name)}) {
          EXPECT_TRUE(status.ok() || absl::IsAlreadyExists(status) ||
                      Message(status) == "there is no table scratch.contested")
              << status;
          clashes += !status.ok();
        }
      }
    });
  }
  threads.clear();
  EXPECT_GT(clashes, 0);
  EXPECT_EQ(Begin()->catalog().ReadServerLoad()->locks_in_use, 0);
  EXPECT_EQ(cluster_->work().files_unlinked, 2 * cluster_->work().pool_scans);
}

TEST(Simulate, ObeysTheBatchOrAsksThePlanner) {
  SimulateOptions options = {.shared_buffers = int64_t{1} << 30, .tables = 10'000, .batch = "5000"};
  EXPECT_THAT(*Simulate(options), ::testing::ContainsRegex("\npool_scans +2\n"));
  options.batch = "auto";
  options.json = true;
  EXPECT_THAT(*Simulate(options), HasSubstr(R"("batch": 957,)"));  // Half of 7,808 locks.
  options.batch = "0";
  EXPECT_THAT(Message(Simulate(options).status()), HasSubstr("positive number of tables or auto"));
}

}  // namespace
}  // namespace tablegc::embedded
