// Kills the service at each step of an archive and of its restore in turn. A step is the start or
// the end of a program, or a transaction that changes an object or a record.

#include "tests/server/archive_fixture.h"

namespace tablegc::testing {
namespace {

class ArchiveKillTest : public ArchiveTest, public ::testing::WithParamInterface<bool> {
 protected:
  ArchiveKillTest() {
    if (GetParam()) destination_ = "store:" + destination_;
    Make("CREATE TABLE public.users (id int PRIMARY KEY); INSERT INTO public.users VALUES (1)");
    ServeArchiving(ArchiveRule(), {"RCLONE_CONFIG=/dev/null", "RCLONE_CONFIG_STORE_TYPE=local"});
    admin_(R"(
      CREATE SEQUENCE public.steps_left MINVALUE -1000000 MAXVALUE 1000000 INCREMENT -1 START -1;
      CREATE FUNCTION public.step() RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
        IF current_setting('test.counted', true) = 'yes' THEN RETURN; END IF;
        PERFORM set_config('test.counted', 'yes', true);
        IF nextval('public.steps_left') <> 0 THEN RETURN; END IF;
        WHILE (SELECT last_value FROM public.steps_left) > -1000 LOOP PERFORM pg_sleep(0.01); END LOOP;
      END $$;
      CREATE FUNCTION public.on_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM public.step(); RETURN NULL; END';
      CREATE FUNCTION public.on_ddl() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM public.step(); END';
      CREATE TRIGGER step AFTER INSERT OR UPDATE ON tablegc.archives FOR EACH ROW EXECUTE FUNCTION public.on_row();
      CREATE TRIGGER step AFTER INSERT OR UPDATE ON tablegc.marks FOR EACH ROW EXECUTE FUNCTION public.on_row();
      CREATE EVENT TRIGGER step ON ddl_command_end EXECUTE FUNCTION public.on_ddl())");
    const std::string step =
        fmt::format("{} -X '{}' -c 'SELECT public.step()' </dev/null >/dev/null",
                    PostgresProgram("psql"), server_.Conninfo("postgres"));
    for (const std::string name : {"pg_dump", "pg_restore", "rclone"}) {
      StandIn(name, fmt::format("{0}; PATH=${{PATH#*:}} {1} \"$@\"; status=$?; {0}; exit $status",
                                step, name));
    }
  }

  // Returns false if `done` comes first. Otherwise the service has been killed and started again.
  bool KillAt(int step, const Command& command, const std::function<bool(Process&)>& done) {
    admin_(fmt::format("SELECT setval('public.steps_left', {})", step));
    Process process(command);
    bool reached = false;
    EXPECT_TRUE(Eventually([&] {
      reached =
          admin_.Int("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") > 0;
      return reached || done(process);
    })) << service_->log();
    if (reached) KillService();
    admin_("SELECT setval('public.steps_left', -1000)");
    if (!reached) return false;
    process.Signal(SIGKILL);
    EXPECT_TRUE(Eventually([&] {
      return admin_.Int(
                 "SELECT count(*) FROM pg_stat_activity WHERE usename = 'gc' OR wait_event = "
                 "'PgSleep'") == 0;
    }));
    for (const std::string& file : Files()) {
      if (file.ends_with(".dump"))
        MustExecute({{PostgresProgram("pg_restore"), "--file=/dev/null", file}});
    }
    // Backdate the archives, so that the new service need not wait to be sure that the killed
    // service is dead.
    admin_("UPDATE tablegc.archives SET saved_at = saved_at - interval '1 min'");
    service_->Start();
    return true;
  }

  std::string MakeTable(int number) {
    const std::string name = fmt::format("scratch.tmp_{}", number);
    Make(
        fmt::format("CREATE TABLE {0} (id serial PRIMARY KEY, who int REFERENCES public.users);"
                    "INSERT INTO {0} (who) SELECT 1 FROM generate_series(1, 100)",
                    name));
    return name;
  }

  void ExpectWhole(const std::string& name) {
    EXPECT_EQ(Rows(name), 100);
    EXPECT_EQ(admin_.Int(fmt::format("SELECT count(*) FROM pg_constraint WHERE conrelid = "
                                     "'{}'::regclass AND contype IN ('p', 'f') AND convalidated",
                                     name)),
              2);
  }
};

TEST_P(ArchiveKillTest, NoRowIsLostWhileArchiving) {
  int step = 0;
  for (bool killed = true; killed && !HasFailure();) {
    SCOPED_TRACE(++step);
    const std::string name = MakeTable(step);
    killed = KillAt(step, CollectCommand(), [&](Process&) { return Ledger("archived") == step; });
    ASSERT_TRUE(CollectUntilDropped(step)) << Why(name) << service_->log();
    service_->Ask({"restore", name});
    ExpectWhole(name);
  }
  EXPECT_GE(step, 10);
  EXPECT_THAT(Files(), SizeIs(step));
}

TEST_P(ArchiveKillTest, ARestoreThatIsRepeatedFinishes) {
  constexpr int kEnough = 30;
  for (int i = 1; i <= kEnough; ++i) MakeTable(i);
  ASSERT_TRUE(CollectUntilDropped(kEnough)) << service_->log();
  int step = 0;
  for (bool killed = true; killed && !HasFailure();) {
    SCOPED_TRACE(++step);
    const std::string name = fmt::format("scratch.tmp_{}", step);
    killed = KillAt(step, service_->CliCommand({"restore", name}), [](Process& restore) {
      if (restore.Running()) return false;
      const Ended ended = restore.Wait();
      EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
      return true;
    });
    service_->Cli({"run", "--yes"});
    service_->Ask({"restore", name});
    ExpectWhole(name);
  }
  EXPECT_GE(step, 10);
}

INSTANTIATE_TEST_SUITE_P(To, ArchiveKillTest, ::testing::Bool(),
                         [](const auto& tested) { return tested.param ? "Rclone" : "Folder"; });

}  // namespace
}  // namespace tablegc::testing
