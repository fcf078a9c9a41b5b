// Tests the facts that no lock protects, and that a staged batch therefore reads again once it has
// its turn.

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "service/postgres/cluster.h"
#include "tests/server/rig.h"
#include "tests/support/postgres_server.h"

namespace tablegc::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;

class StagingTest : public ::testing::Test {
 protected:
  StagingTest() { app_.Repeat(1, 3, "CREATE TABLE scratch.tmp_# (a int)"); }

  // Runs `sql` after the first batch has made its checks. That batch does not wait for its turn.
  void AfterTheChecks(const std::string& sql) {
    rig_.Before("Append", [this, sql] {
      app_(sql);
      return kOk;
    });
  }

  PostgresServer server_;
  Sql app_ = server_.Connect();
  postgres::Cluster cluster_{
      postgres::Conninfo::Parse(server_.Conninfo()).value(), {}, {.size = 12}};
  Rig rig_{cluster_.Open("app"), kDrop};
};

TEST_F(StagingTest, ARegistryRowThatIsCommittedBeforeTheTurnKeepsItsTable) {
  app_("CREATE TABLE public.caches AS SELECT 'tmp_1' AS name");
  rig_.Configure(
      "rules: [{name: tmp, tables: 'tmp_*', unless_in: 'TABLE public.caches', action: drop}]");
  AfterTheChecks("INSERT INTO public.caches VALUES ('tmp_2')");

  EXPECT_EQ(rig_.Collect().dropped, 1);
  EXPECT_THAT(rig_.States(), ElementsAre(Key("tmp_1"), Key("tmp_2")));
}

TEST_F(StagingTest, AFunctionThatIsCreatedBeforeTheTurnKeepsItsTable) {
  AfterTheChecks(
      "CREATE FUNCTION public.f() RETURNS void LANGUAGE plpgsql"
      " AS 'BEGIN TRUNCATE scratch.tmp_2; END'");

  EXPECT_EQ(rig_.Collect().dropped, 2);
  EXPECT_THAT(rig_.States(), ElementsAre(Key("tmp_2")));
}

}  // namespace
}  // namespace tablegc::testing
