// The manual's steps for a FOR ALL TABLES publication, with a real subscriber.
#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

class PublicationTest : public ServerTest {
 protected:
  PublicationTest() : ServerTest("wal_level = logical") {}

  static Ended RunFile(const PostgresServer& server, const std::string& path,
                       const std::string& variable = "unused=") {
    return Execute({{PostgresProgram("psql"), "-Xd", server.Conninfo("postgres"), "-v",
                     "ON_ERROR_STOP=1", "-v", variable, "-f", TABLEGC_SOURCE + path}});
  }

  Ended PrepareSubscriber(const std::string& variable = "unused=") {
    return RunFile(subscriber_, "/deploy/subscriber.sql", variable);
  }

  void OnBoth(const std::string& sql) {
    admin_("SET ROLE app; " + sql + "; RESET ROLE");
    subscriber_.Connect()(sql);
  }

  void Subscribe(const std::string& options = "") {
    OnBoth("CREATE TABLE public.orders (id int PRIMARY KEY)");
    admin_("CREATE PUBLICATION everything FOR ALL TABLES");
    there_(fmt::format("CREATE SUBSCRIPTION s CONNECTION '{}' PUBLICATION everything {}",
                       server_.Conninfo("postgres"), options));
    ExpectFlowing();
  }

  void ExpectFlowing() {
    app_(fmt::format("INSERT INTO public.orders VALUES ({})", ++orders_));
    EXPECT_TRUE(Eventually(
        [&] {
          return there_.Int("SELECT count(*) FROM public.orders") == orders_ &&
                 there_.Int("SELECT count(*) FROM pg_subscription_rel WHERE srsubstate <> 'r'") ==
                     0;
        },
        absl::Seconds(30)));
    EXPECT_THAT(subscriber_.log(), Not(HasSubstr("ERROR:  logical replication")));
  }

  void QuarantineRestoreAndDrop(const std::string& table) {
    Serve("acknowledge_publications: true\n" + kQuarantineTmp);
    service_->Ask({"resume"});
    for (const bool restore : {true, false}) {
      service_->Cli({"run", "--yes"});
      ASSERT_EQ(StateOf(table), "TABLE_STATE_QUARANTINED");
      service_->Ask({restore ? "restore" : "release", table});
      if (restore) service_->Ask({"unhold", table});
      ExpectFlowing();
    }
    service_->Cli({"run", "--yes"});
    EXPECT_EQ(service_->Cli({"why", table}).status, 1);
    ExpectFlowing();
  }

  PostgresServer subscriber_{"wal_retrieve_retry_interval = 100ms"};
  Sql there_ = subscriber_.Connect("postgres");
  int orders_ = 0;
};

TEST_F(PublicationTest, ASubscriberGoesOnThroughQuarantineRestoreAndDrop) {
  OnBoth("CREATE TABLE scratch.tmp_1 (id int PRIMARY KEY)");
  Subscribe(admin_.Int("SHOW server_version_num") >= 140000 ? "WITH (binary = true)" : "");
  ASSERT_EQ(PrepareSubscriber().status, 0);
  // The table was scanned to build its index, and again for the subscriber's first copy. If the
  // server counted a scan only after the quarantine had begun, the table would be flagged.
  ASSERT_TRUE(Eventually(
      [&] { return admin_.Int("SELECT pg_stat_get_numscans('scratch.tmp_1'::regclass)") == 2; }));
  QuarantineRestoreAndDrop("scratch.tmp_1");

  const std::string columns =
      "SELECT relname || '.' || attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid"
      " WHERE relnamespace = 'tablegc'::regnamespace AND relkind = 'r' AND relpersistence = 'p' "
      "AND relname !~ 'probe'"
      " AND attnum > 0 AND NOT attisdropped";
  EXPECT_THAT(admin_.Column(columns), ::testing::IsSubsetOf(there_.Column(columns)));
  there_("ALTER SUBSCRIPTION s REFRESH PUBLICATION WITH (copy_data = false)");
  OnBoth("CREATE TABLE scratch.tmp_2 (id int PRIMARY KEY)");
  QuarantineRestoreAndDrop("scratch.tmp_2");
}

class PublishedUpgradeTest : public PublicationTest, public ::testing::WithParamInterface<int> {};

TEST_P(PublishedUpgradeTest, ASubscriberWithACopyOfAnOlderSchemaGoesOnThroughTheMigration) {
  OnBoth("DROP SCHEMA scratch");
  for (const PostgresServer* server : {&server_, &subscriber_}) {
    ASSERT_EQ(
        RunFile(*server, fmt::format("/tests/product/stored/schema_{}.sql", GetParam())).status, 0);
  }
  Subscribe("WITH (copy_data = false)");
  EXPECT_THAT(PrepareSubscriber().err, HasSubstr("replace=on"));
  ASSERT_EQ(PrepareSubscriber("replace=on").status, 0);
  ASSERT_EQ(PrepareSubscriber().status, 0);
  OnBoth("CREATE TABLE scratch.tmp_1 (id int PRIMARY KEY)");
  QuarantineRestoreAndDrop("scratch.tmp_1");
}

INSTANTIATE_TEST_SUITE_P(Each, PublishedUpgradeTest, ::testing::Values(1, 2));

TEST_F(PublicationTest, ATableThatALiveTableWouldWriteToInQuarantineStays) {
  Subscribe();
  OnBoth(
      "CREATE TABLE scratch.tmp_1 (id int PRIMARY KEY REFERENCES public.orders ON DELETE CASCADE)");
  ASSERT_EQ(PrepareSubscriber().status, 0);
  Serve("acknowledge_publications: true\n" + kQuarantineTmp);
  Collect(3);
  EXPECT_THAT(Why("scratch.tmp_1"), HasSubstr("publication everything"));
}

}  // namespace
}  // namespace tablegc::testing
