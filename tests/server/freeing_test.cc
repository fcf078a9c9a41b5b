// What a run has freed when it ends early.

#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

class FreeingTest : public ServerTest {
 protected:
  // Creates a table that is somewhat larger than `megabytes`.
  void Create(const std::string& table, int megabytes) {
    app_(fmt::format("CREATE TABLE scratch.{} AS SELECT generate_series(1, {}) AS id", table,
                     megabytes * 30'000));
  }
};

TEST_F(FreeingTest, ALimitedRunTakesTheLargestAndWhatMustGoBeforeThem) {
  app_(
      "CREATE TABLE accounts (id int PRIMARY KEY);"
      "CREATE TABLE scratch.tmp_stalls (account int REFERENCES accounts);"
      "CREATE TABLE scratch.tmp_empty ()");
  Create("tmp_small", 1);
  Create("tmp_middle", 3);
  Create("tmp_large", 6);
  app_(
      "ALTER TABLE scratch.tmp_large ADD PRIMARY KEY (id);"
      "CREATE TABLE scratch.tmp_refers (id int REFERENCES scratch.tmp_large)");
  Serve(kDropTmp).Ask({"run", "--yes", "--max-tables", "3"}, 3);
  EXPECT_THAT(Tables(), ElementsAre("tmp_empty", "tmp_small", "tmp_stalls"));
}

TEST_F(FreeingTest, ARunStopsOnceEnoughIsFreedOnAnyNumberOfConnections) {
  app_.Repeat(1, 5, "CREATE TABLE scratch.tmp_empty_# ()");
  for (const char* table : {"tmp_a", "tmp_b", "tmp_c"}) Create(table, 2);
  Service& service = Serve(kDropTmp + "limits: {connections: 3}");
  const Json first = service.Ask({"run", "--yes", "--stop-after-freeing", "3MB"}, 3);
  EXPECT_EQ(first.Int("runs.0.dropped_count"), 2);
  EXPECT_GE(first.Int("runs.0.freed_bytes"), 3 << 20);
  EXPECT_THAT(first.Text("runs.0.message"), HasSubstr("freed the 3 MB"));
  EXPECT_THAT(Tables(), SizeIs(6));

  service.Ask({"run", "--yes", "--stop-after-freeing", "1 GiB"});
  EXPECT_THAT(Tables(), IsEmpty());
}

// A full disk often ends in a crash, and a crash wipes the counters.
TEST_F(FreeingTest, ALimitedRunKnowsTheSizesThoughTheStatisticsAreLost) {
  app_.Repeat(1, 600, "CREATE TABLE scratch.tmp_empty_# ()");
  app_("SET synchronous_commit = on");
  for (const char* table : {"tmp_a", "tmp_b"}) Create(table, 2);
  server_.Crash();
  server_.Start();
  admin_ = server_.Connect("postgres");
  Service& service = Serve();
  EXPECT_EQ(
      service.Ask({"run", "--yes", "--stop-after-freeing", "1MB"}, 3).Int("runs.0.dropped_count"),
      1);
  EXPECT_GE(service.Ask({"run", "--yes", "--max-tables", "1"}, 3).Int("runs.0.freed_bytes"),
            2 << 20);
}

TEST_F(FreeingTest, ASizeThatCannotBeMeantCollectsNothing) {
  Create("tmp_a", 1);
  Service& service = Serve(kDropTmp);
  for (const char* size : {"", "50", "0GB", "-1GB", "much"}) {
    const Ended refused = service.Cli({"run", "--yes", "--stop-after-freeing", size});
    EXPECT_EQ(refused.status, 2) << size;
    EXPECT_THAT(refused.err, HasSubstr("--stop-after-freeing"));
  }
  EXPECT_THAT(Tables(), SizeIs(1));
}

}  // namespace
}  // namespace tablegc::testing
