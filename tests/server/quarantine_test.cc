// Quarantine and restore, where they depend on the real server.

#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

using QuarantineTest = ServerTest;

TEST_F(QuarantineTest, RestoringARunBringsBackExactlyWhatWasThere) {
  admin_("CREATE ROLE reader");
  app_(
      "SET search_path = scratch; CREATE TABLE public.target (id int PRIMARY KEY); INSERT INTO "
      "public.target VALUES (1);"
      "CREATE TABLE tmp_a (id serial PRIMARY KEY, t int REFERENCES public.target CHECK (t > 0), "
      "note text);"
      "CREATE INDEX by_note ON tmp_a (note); GRANT SELECT ON tmp_a TO reader; INSERT INTO tmp_a "
      "(t, note) VALUES (1, 'kept');"
      "CREATE TABLE tmp_b (a int REFERENCES tmp_a);"
      "CREATE SCHEMA job_1; CREATE TABLE job_1.tmp_a (id serial PRIMARY KEY);"
      "CREATE TABLE tmp_base (a int); CREATE TABLE tmp_heir () INHERITS (tmp_base);"
      "CREATE TABLE tmp_tree (a int PRIMARY KEY) PARTITION BY LIST (a);"
      "CREATE TABLE tmp_leaf PARTITION OF tmp_tree FOR VALUES IN (1); CREATE TABLE tmp_rest "
      "PARTITION OF tmp_tree DEFAULT;"
      "CREATE TABLE public.events (day date) PARTITION BY RANGE (day);"
      "CREATE TABLE tmp_old PARTITION OF public.events FOR VALUES FROM ('2020-01-01') TO "
      "('2020-02-01');"
      "INSERT INTO tmp_tree VALUES (1), (2); INSERT INTO public.events VALUES ('2020-01-15')");
  app_("ALTER TABLE tmp_heir NO INHERIT tmp_base; ALTER TABLE tmp_heir INHERIT tmp_base");
  const std::string before = Dump();
  Service& service = Serve(kQuarantineTmp);

  EXPECT_THAT(service.Cli({"plan"}).out,
              AllOf(HasSubstr("9 tables"), Not(HasSubstr("one at a time"))));
  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 9);
  EXPECT_EQ(app_.Int("SELECT count(*) FROM pg_class WHERE relnamespace = 'scratch'::regnamespace"),
            0);
  EXPECT_EQ(app_.Int("SELECT count(*) FROM public.events"), 0);

  EXPECT_EQ(service.Ask({"restore", "--run", "1"}).Int("table_count"), 9);
  EXPECT_EQ(Dump(), before);
  EXPECT_EQ(Collect().Int("runs.0.planned_count"), 0);
  EXPECT_TRUE(Eventually([&] {
    return admin_.Int("SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'tablegc\\_q%'") == 0;
  }));
}

TEST_F(QuarantineTest, NamesAreFreeAtOnceAndAnOldGenerationComesBackUnderAnother) {
  const std::string create = "CREATE TABLE scratch.tmp_t " + kTypical;
  app_(create + "; INSERT INTO scratch.tmp_t (note) VALUES ('old')");
  Service& service = Serve(kQuarantineTmp);
  Collect();
  app_(create);
  EXPECT_EQ(app_.Text("SELECT pg_get_serial_sequence('scratch.tmp_t', 'id')"),
            "scratch.tmp_t_id_seq");

  EXPECT_THAT(service.Cli({"restore", "scratch.tmp_t"}).err, HasSubstr("--as NEW_NAME"));
  EXPECT_THAT(service.Cli({"restore", "scratch.tmp_t", "--as", "public.t"}).err,
              HasSubstr("outside managed_schemas"));
  service.Ask({"restore", "scratch.tmp_t", "--as", "saved"});

  EXPECT_EQ(app_.Text("SELECT note FROM scratch.saved"), "old");
  EXPECT_EQ(app_.Int("INSERT INTO scratch.saved DEFAULT VALUES RETURNING id"), 2);
  EXPECT_EQ(app_.Text("SELECT indexname FROM pg_indexes WHERE tablename = 'saved'"), "saved_pkey");
}

TEST_F(QuarantineTest, ARunLargerThanTheLockTableIsRestoredWhole) {
  app_.Repeat(1, 3000, "CREATE TABLE scratch.tmp_# " + kTypical);
  Service& service = Serve(kQuarantineTmp + "limits: {connections: 2}");
  EXPECT_EQ(Collect().Int("runs.0.quarantined_count"), 3000);

  EXPECT_EQ(service.Ask({"restore", "--run", "1"}).Int("table_count"), 3000);
  EXPECT_THAT(Tables(), SizeIs(3000));
}

TEST_F(QuarantineTest, APartitionWhoseRangeIsTakenIsNotRestored) {
  app_(
      "CREATE TABLE events (a int) PARTITION BY LIST (a); CREATE TABLE scratch.tmp_1 PARTITION OF "
      "events FOR VALUES IN (1)");
  Service& service = Serve(kQuarantineTmp);
  Collect();
  app_("CREATE TABLE successor PARTITION OF events FOR VALUES IN (1)");

  EXPECT_THAT(service.Cli({"restore", "scratch.tmp_1"}).err, HasSubstr("would overlap"));
  EXPECT_EQ(StateOf("scratch.tmp_1"), "TABLE_STATE_QUARANTINED");
  service.Ask({"restore", "scratch.tmp_1", "--as", "tmp_1"});
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
}

TEST_F(QuarantineTest, ADumpIsNoUseButAReadBesideItIs) {
  app_("CREATE TABLE scratch.tmp_dumped (a int); CREATE TABLE scratch.tmp_read (a int)");
  Serve(kQuarantineTmp);
  Collect();

  MustExecute({{PostgresProgram("pg_dump"), server_.Conninfo("app")}});
  ASSERT_TRUE(Eventually([&] {
    return admin_.Int("SELECT pg_stat_get_numscans('tablegc_quarantine_1.tmp_dumped'::regclass)") ==
           1;
  }));
  server_.Connect()("TABLE tablegc_quarantine_1.tmp_read");

  EXPECT_TRUE(Eventually([&] { return StateOf("scratch.tmp_read") == "TABLE_STATE_FLAGGED"; }));
  EXPECT_EQ(StateOf("scratch.tmp_dumped"), "TABLE_STATE_QUARANTINED");
}

TEST_F(QuarantineTest, TheOwnersPgDumpStillWorksOrDoctorPrintsTheGrant) {
  admin_("CREATE ROLE stranger LOGIN");
  app_("CREATE TABLE scratch.tmp_1 " + kTypical + "; GRANT SELECT ON scratch.tmp_1 TO stranger");
  Service& service = Serve(kQuarantineTmp);
  Collect();
  const Command dump = {{PostgresProgram("pg_dump"), server_.Conninfo("app")}};
  EXPECT_THAT(MustExecute(dump), HasSubstr("CREATE TABLE tablegc_quarantine_1.tmp_1"));
  // The stranger could not read the table in its original schema, and must not be able to read it
  // in quarantine.
  EXPECT_TRUE(absl::IsPermissionDenied(
      server_.Connect("stranger").Try("TABLE tablegc_quarantine_1.tmp_1")));

  admin_("REVOKE ALL ON tablegc.ledger FROM app");
  EXPECT_NE(Execute(dump).status, 0);
  for (const std::string& fix : service.Ask({"doctor"}).Each("databases.0.findings", "fix")) {
    if (fix.find("SCHEMA tablegc") != std::string::npos) admin_(fix);
  }
  EXPECT_EQ(Execute(dump).status, 0);
}

}  // namespace
}  // namespace tablegc::testing
