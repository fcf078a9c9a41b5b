// Tests which tables are dropped together, which are dropped first, and which stay because another
// object depends on them.

#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

class DependencyTest : public ServerTest {
 protected:
  // A lock table of about 1,300 entries.
  DependencyTest()
      : ServerTest("max_connections = 20\nmax_locks_per_transaction = 30\nwal_level = logical") {}
};

TEST_F(DependencyTest, DueTablesThatNeedEachOtherGoInOneRun) {
  app_(
      "SET search_path = scratch;"
      "CREATE TABLE tmp_a (id int PRIMARY KEY, b int); CREATE TABLE tmp_b (id int PRIMARY KEY, a "
      "int REFERENCES tmp_a);"
      "ALTER TABLE tmp_a ADD FOREIGN KEY (b) REFERENCES tmp_b;"
      "CREATE TABLE tmp_self (id int PRIMARY KEY, up int REFERENCES tmp_self);"
      "CREATE TABLE tmp_base (a int); CREATE TABLE tmp_heir () INHERITS (tmp_base);"
      "CREATE TABLE tmp_serial (id serial); CREATE TABLE tmp_copy (LIKE tmp_serial INCLUDING "
      "DEFAULTS);"
      "CREATE TABLE tmp_row (a int); CREATE TABLE tmp_rows (r tmp_row[]);"
      "CREATE TABLE tmp_tree (a int PRIMARY KEY) PARTITION BY LIST (a);"
      "CREATE TABLE tmp_branch PARTITION OF tmp_tree FOR VALUES IN (1) PARTITION BY HASH (a);"
      "CREATE TABLE tmp_leaf PARTITION OF tmp_branch FOR VALUES WITH (MODULUS 1, REMAINDER 0);"
      "CREATE TABLE tmp_rest PARTITION OF tmp_tree DEFAULT; CREATE TABLE tmp_user (a int "
      "REFERENCES tmp_tree);"
      "CREATE TABLE tmp_link_0 (id int PRIMARY KEY)");
  for (int i = 1; i <= 300; ++i) {  // A chain longer than a batch.
    app_(fmt::format("CREATE TABLE tmp_link_{} (id int PRIMARY KEY REFERENCES tmp_link_{})", i,
                     i - 1));
  }
  Serve(kDropTmp + "limits: {connections: 2}");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 315);
  EXPECT_THAT(Tables(), IsEmpty());
  EXPECT_EQ(Ledger(), 315);
}

TEST_F(DependencyTest, WhatAKeptObjectNeedsStaysAndWhyNamesTheChain) {
  app_(
      "SET search_path = scratch; CREATE TABLE tmp_a (id int PRIMARY KEY);"
      "CREATE TABLE tmp_b (id int PRIMARY KEY REFERENCES tmp_a); CREATE TABLE tmp_c (id int "
      "REFERENCES tmp_b);"
      "CREATE VIEW public.report AS SELECT * FROM tmp_c;"
      "CREATE TABLE tmp_serial (id serial); CREATE TABLE public.live (LIKE tmp_serial INCLUDING "
      "DEFAULTS);"
      "CREATE TABLE tmp_watched (); CREATE CONSTRAINT TRIGGER guard AFTER INSERT ON public.live "
      "FROM tmp_watched"
      " FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()");
  Serve();

  EXPECT_EQ(Collect(3).Int("runs.0.remaining_count"), 5);
  EXPECT_THAT(Why("scratch.tmp_a"),
              ::testing::ContainsRegex("tmp_b stays.*tmp_c stays.*view public.report"));
  EXPECT_THAT(Why("scratch.tmp_serial"), HasSubstr("of table public.live"));
  EXPECT_THAT(Why("scratch.tmp_watched"), HasSubstr("trigger guard"));
}

TEST_F(DependencyTest, AParentGoesOnlyIfAllThatItTakesAlongMayGo) {
  app_.Repeat(1, 3, "CREATE TABLE scratch.tmp_parent_# (a int) PARTITION BY LIST (a)");
  app_(
      "CREATE TABLE public.tmp_outside PARTITION OF scratch.tmp_parent_1 FOR VALUES IN (1);"
      "CREATE TABLE scratch.tmp_held PARTITION OF scratch.tmp_parent_2 FOR VALUES IN (1);"
      "CREATE TABLE scratch.tmp_sheltered PARTITION OF scratch.tmp_parent_3 FOR VALUES IN (1)");
  Serve().Ask({"hold", "scratch.tmp_held", "scratch.tmp_parent_3"});

  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 0);
  EXPECT_THAT(Why("scratch.tmp_parent_1"), HasSubstr("schema public is not in managed_schemas"));
  EXPECT_THAT(Why("scratch.tmp_sheltered"), HasSubstr("its rows belong to scratch.tmp_parent_3"));
}

TEST_F(DependencyTest, AChildOfSeveralParentsGoesOnlyWithTheFurtherOnes) {
  app_(
      "SET search_path = scratch; CREATE TABLE tmp_a (); CREATE TABLE tmp_b (); CREATE TABLE tmp_c "
      "() INHERITS (tmp_a, tmp_b)");
  Serve().Ask({"hold", "scratch.tmp_b"});
  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 0);

  service_->Ask({"unhold", "scratch.tmp_b"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 3);
}

TEST_F(DependencyTest, ATreeTooLargeForTheBudgetGoesLeavesFirst) {
  app_(
      "CREATE TABLE scratch.tmp_tree (a int PRIMARY KEY) PARTITION BY LIST (a); CREATE TABLE "
      "scratch.tmp_base (a int)");
  app_.Repeat(1, 400,
              "CREATE TABLE scratch.tmp_leaf_# PARTITION OF scratch.tmp_tree FOR VALUES IN (#);"
              "CREATE TABLE scratch.tmp_heir_# () INHERITS (scratch.tmp_base)");
  app_("CREATE TABLE scratch.tmp_rest PARTITION OF scratch.tmp_tree DEFAULT");
  Service& service = Serve(kDropTmp + "limits: {connections: 2}");

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 803);
  EXPECT_EQ(Ledger(), 803);
  EXPECT_EQ(service.Metric(R"(tablegc_errors_total{database="app",kind="lock_table"})"), 0);
}

TEST_F(DependencyTest, AnIndivisibleGroupIsReportedWithTheSettingThatLetsItThrough) {
  app_.Repeat(0, 119, "CREATE TABLE scratch.tmp_# (id int PRIMARY KEY)");
  for (int i = 0; i < 120; ++i) {
    app_(fmt::format("ALTER TABLE scratch.tmp_{} ADD FOREIGN KEY (id) REFERENCES scratch.tmp_{}", i,
                     (i + 1) % 120));
  }
  Serve();
  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 0);
  const std::string why = Why("scratch.tmp_0");
  const std::string advice = "Set max_locks_per_transaction to ";
  ASSERT_THAT(why, HasSubstr(advice));

  admin_(fmt::format("ALTER SYSTEM SET max_locks_per_transaction = {}",
                     std::stoi(why.substr(why.find(advice) + advice.size()))));
  service_.reset();
  server_.Stop();
  server_.Start();
  service_.emplace(Config(kDropTmp));
  service_->AwaitCalibration();
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 120);
}

TEST_F(DependencyTest, APartitionThatMayStillGetRowsStaysAndThePlanNamesItsParent) {
  app_(
      "CREATE TABLE events (at timestamptz) PARTITION BY RANGE (at);"
      "CREATE TABLE scratch.tmp_past PARTITION OF events FOR VALUES FROM (MINVALUE) TO "
      "('2020-01-01');"
      "CREATE TABLE scratch.tmp_now PARTITION OF events FOR VALUES FROM ('2020-01-01') TO "
      "('2999-01-01');"
      "CREATE TABLE scratch.tmp_open PARTITION OF events FOR VALUES FROM ('3000-01-01') TO "
      "(MAXVALUE);"
      "CREATE TABLE scratch.tmp_rest PARTITION OF events DEFAULT");

  EXPECT_THAT(Serve().Ask({"plan"}).Each("plans.0.live_parents", "name"),
              ElementsAre("public.events"));
  Collect(3);
  EXPECT_THAT(Tables(), ElementsAre("tmp_now", "tmp_open", "tmp_rest"));
}

TEST_F(DependencyTest, AnExtensionsTablesStayAndTheReasonNamesIt) {
  app_(
      "CREATE TABLE scratch.tmp_member (); CREATE TABLE scratch.tmp_read (a int); CREATE VIEW v AS "
      "TABLE scratch.tmp_read");
  admin_(
      "CREATE EXTENSION hstore; ALTER EXTENSION hstore ADD TABLE scratch.tmp_member; ALTER "
      "EXTENSION hstore ADD VIEW v");
  Serve();

  EXPECT_EQ(Collect(3).Int("runs.0.dropped_count"), 0);
  EXPECT_THAT(Why("scratch.tmp_member"), HasSubstr("extension hstore owns it"));
  EXPECT_THAT(Why("scratch.tmp_read"), HasSubstr("view public.v of extension hstore"));
}

// Neither extension is packaged for Debian, so the test creates imitations of the catalog tables
// that tablegc reads.
TEST_F(DependencyTest, TablesInTheCatalogsOfTimescaleDbAndCitusStay) {
  app_(
      "CREATE TABLE scratch.tmp_hyper (); CREATE TABLE scratch.tmp_chunk () INHERITS "
      "(scratch.tmp_hyper);"
      "CREATE TABLE scratch.tmp_distributed (); CREATE TABLE scratch.tmp_plain ()");
  admin_(
      "CREATE SCHEMA _timescaledb_catalog AUTHORIZATION app;"
      "CREATE TABLE _timescaledb_catalog.hypertable AS SELECT 'scratch'::name schema_name, "
      "'tmp_hyper'::name table_name;"
      "CREATE TABLE public.pg_dist_partition AS SELECT 'scratch.tmp_distributed'::regclass "
      "logicalrelid;"
      "GRANT SELECT ON _timescaledb_catalog.hypertable, pg_dist_partition TO PUBLIC;"
      "ALTER TABLE pg_dist_partition SET SCHEMA pg_catalog;"
      "CREATE FUNCTION pg_catalog.relation_is_a_known_shard(regclass) RETURNS boolean LANGUAGE sql "
      "AS 'SELECT false'");
  Serve();

  Collect(3);
  EXPECT_THAT(Tables(), ElementsAre("tmp_chunk", "tmp_distributed", "tmp_hyper"));
  EXPECT_THAT(Why("scratch.tmp_chunk"), HasSubstr("timescaledb"));
  EXPECT_THAT(Why("scratch.tmp_distributed"), HasSubstr("citus"));
}

TEST_F(DependencyTest, ReplicatedTablesStayUnlessTheRuleAllowsIt) {
  server_.CreateDatabase("source");
  server_.Connect("postgres", "source")(
      "CREATE TABLE scratch.tmp_target (a int); CREATE PUBLICATION feed FOR TABLE "
      "scratch.tmp_target");
  app_(
      "CREATE TABLE scratch.tmp_target (a int); CREATE TABLE scratch.tmp_published (a int);"
      "CREATE PUBLICATION outgoing FOR TABLE scratch.tmp_published");
  admin_("CREATE SUBSCRIPTION incoming CONNECTION '" + server_.Conninfo("postgres", "source") +
         "' PUBLICATION feed WITH (create_slot = false, copy_data = false, enabled = false, "
         "slot_name = none)");
  Service& service = Serve();
  Collect(3);
  service.Reload(Config(kQuarantineTmp));
  Collect(3);
  EXPECT_THAT(Tables(), SizeIs(2));
  EXPECT_THAT(Why("scratch.tmp_published"), HasSubstr("publication outgoing"));
  EXPECT_THAT(Why("scratch.tmp_target"), HasSubstr("subscription"));

  service.Reload(
      Config("rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: drop, allow_replicated: "
             "true}]"));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 2);
}

TEST_F(DependencyTest, AnErrorThatNobodyForesawIsNarrowedDownToItsTable) {
  app_.Repeat(1, 200, "CREATE TABLE scratch.tmp_# ()");
  Serve();
  OnEachDrop(
      "IF EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE object_name = 'tmp_' || 77) "
      "THEN RAISE 'not that one'; END IF;");

  EXPECT_THAT(Collect(3).Text("runs.0.set_aside.0.explanation"), HasSubstr("not that one"));
  EXPECT_THAT(Tables(), ElementsAre("tmp_77"));
}

TEST_F(DependencyTest, ThePredictedLockCountIsWhatTheServerTakes) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): the long ones take several lines.
  const std::vector<std::string> shapes = {
      "CREATE TABLE @ (a int)",
      "CREATE TABLE @ " + kTypical,
      "CREATE UNLOGGED TABLE @ (a text, b jsonb)",
      "CREATE TABLE @ (a int GENERATED ALWAYS AS IDENTITY, b int GENERATED ALWAYS AS (a * 2) "
      "STORED)",
      "CREATE TABLE @ (a int NOT NULL CHECK (a > 0), b int UNIQUE, c int4range, EXCLUDE USING gist "
      "(c WITH &&))",
      "CREATE TABLE @ (a int, b int); CREATE INDEX ON @ (a); CREATE INDEX ON @ ((a + b)) WHERE a > "
      "0; CREATE STATISTICS scratch.s ON a, b FROM @",
      "CREATE TABLE @ (a int); CREATE POLICY p ON @ USING (a > 0); CREATE RULE r AS ON DELETE TO @ "
      "DO INSTEAD NOTHING;"
      "CREATE TRIGGER t BEFORE UPDATE ON @ FOR EACH ROW EXECUTE FUNCTION "
      "suppress_redundant_updates_trigger()",
      "CREATE TABLE @ (a int REFERENCES target)",
      "CREATE TABLE @ (a int REFERENCES tree)",
      "CREATE TABLE @ (a int PRIMARY KEY, b int REFERENCES @)",
      "CREATE TABLE @ PARTITION OF lonely_tree FOR VALUES IN (5)",
      "CREATE TABLE @ (a int PRIMARY KEY, b text) PARTITION BY LIST (a); CREATE TABLE @_1 "
      "PARTITION OF @ FOR VALUES IN (1); CREATE TABLE @_2 PARTITION OF @ DEFAULT",
  };
  // NOLINTEND(bugprone-suspicious-missing-comma)
  app_(
      "CREATE TABLE target (a int PRIMARY KEY); CREATE TABLE tree (a int PRIMARY KEY) PARTITION BY "
      "LIST (a);"
      "CREATE TABLE tree_1 PARTITION OF tree FOR VALUES IN (1); CREATE TABLE tree_2 PARTITION OF "
      "tree FOR VALUES IN (2);"
      "CREATE TABLE lonely_tree (a int) PARTITION BY LIST (a); CREATE TABLE lonely_rest PARTITION "
      "OF lonely_tree DEFAULT");
  Service& service = Serve();
  constexpr int kAllowanceForCatalogs = 32;
  for (std::string shape : shapes) {
    while (shape.find('@') != std::string::npos) shape.replace(shape.find('@'), 1, "scratch.tmp_t");
    app_(shape);
    const int64_t predicted = service.Ask({"plan"}).Int("plans.0.batches.0.lock_count");
    // Version 13 locks the partitions of a foreign key's target, but not the target itself.
    const int spare =
        shape.ends_with("REFERENCES tree)") && app_.Int("SHOW server_version_num") < 140000;
    app_("BEGIN; DROP TABLE scratch.tmp_t");
    EXPECT_EQ(
        predicted - kAllowanceForCatalogs - spare,
        app_.Int("SELECT count(DISTINCT (locktype, relation, classid, objid)) FROM pg_locks"
                 " WHERE pid = pg_backend_pid() AND (relation >= 16384 OR locktype = 'object')"))
        << shape;
    app_("COMMIT");
  }
}

// Debian's pg_repack is built for Debian's server, whichever version the other tests run on.
TEST(RepackTest, TheLogTableOfARunningRepackStays) {
  unsetenv("TABLEGC_PG_BIN");
  const PostgresServer server;
  Sql admin = server.Connect("postgres");
  admin("CREATE EXTENSION pg_repack; CREATE TABLE scratch.big (id int PRIMARY KEY)");
  const Service service(
      fmt::format("postgres: {}\nmanaged_schemas: [repack, scratch]\n"
                  "rules: [{{name: all, tables: '*', older_than: 0s, action: drop}}]",
                  server.Conninfo("postgres")));
  service.AwaitCalibration();
  Sql old = server.Connect();  // pg_repack waits for older transactions before it finishes.
  old("BEGIN; SELECT txid_current()");
  Process repack(
      {{PostgresProgram("pg_repack"), "-h", "127.0.0.1", "-p", std::to_string(server.port()), "-U",
        "postgres", "-d", "app", "-t", "scratch.big"}});
  const std::string log = "repack.log_" + admin.Text("SELECT 'scratch.big'::regclass::oid");
  ASSERT_TRUE(Eventually([&] { return !admin.Text("SELECT to_regclass('" + log + "')").empty(); }))
      << repack.err();

  EXPECT_EQ(service.Ask({"run", "--yes"}, 3).Int("runs.0.dropped_count"), 0);

  EXPECT_THAT(service.Ask({"why", log}).Text("table.explanation"), HasSubstr("pg_repack"));
  old("COMMIT");
  EXPECT_EQ(repack.Wait().status, 0);
}

}  // namespace
}  // namespace tablegc::testing
