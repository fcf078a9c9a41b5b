#pragma once

#include <algorithm>
#include <csignal>
#include <functional>
#include <string>

#include "tests/server/fixture.h"

namespace tablegc::testing {

inline std::string TmpRule(const std::string& terms) {
  return fmt::format("rules: [{{name: tmp, tables: 'tmp_*', older_than: 0s, {}}}]\n", terms);
}
// A rule whose quarantine has expired by the next run.
inline const std::string kQuarantineBriefly = TmpRule("action: quarantine, keep_for: 1ms");
// A budget of about 75 locks, so that a tree of some tens of tables takes many transactions.
inline const std::string kFewLocks = "limits: {lock_share: 0.01, retry_for: 200ms}\n";

class TreeTest : public ServerTest {
 protected:
  // The oracle's own reads and writes must not count as use.
  TreeTest() {
    admin_("SET track_counts = off; SET search_path = scratch");
    app_("SET search_path = scratch");
  }

  // Creates the partitioned table `name`, with 10 rows in each of the partitions `prefix`1,
  // `prefix`2 and so on.
  void CreateTree(int partitions, const std::string& name = "tmp_p", std::string prefix = "") {
    if (prefix.empty()) prefix = name + "_";
    app_(fmt::format("CREATE TABLE {} (id int) PARTITION BY RANGE (id)", name));
    app_.Repeat(1, partitions,
                fmt::format("CREATE TABLE scratch.{}# PARTITION OF scratch.{}"
                            " FOR VALUES FROM (# * 10) TO (# * 10 + 10)",
                            prefix, name));
    for (int first = 1; first <= partitions; first += 1000) {
      admin_(fmt::format("INSERT INTO {} SELECT generate_series({}, {})", name, first * 10,
                         std::min(first + 999, partitions) * 10 + 9));
    }
  }

  int64_t Rows(const std::string& table = "tmp_p") {
    return admin_.Int("SELECT count(*) FROM " + table);
  }
  bool Exists(const std::string& table) {
    return !admin_.Text("SELECT to_regclass('" + table + "')").empty();
  }
  std::string PresentName(const std::string& table) {
    return service_->Ask({"why", table}).Text("table.name");
  }

  // Runs the command, and pauses the service inside the nth transaction that has a statement with
  // this command tag. Calls `meanwhile` during the pause, and then lets the service continue.
  Ended Interrupt(const Service::Arguments& command, const std::string& tag, int nth,
                  const std::function<void()>& meanwhile) {
    admin_(fmt::format(R"(
      CREATE SEQUENCE public.transactions;
      CREATE FUNCTION public.pause() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
        IF current_setting('test.counted', true) = 'yes' THEN RETURN; END IF;
        PERFORM set_config('test.counted', 'yes', true);
        IF nextval('public.transactions') <> {} THEN RETURN; END IF;
        WHILE (SELECT last_value FROM public.transactions) < 1000 LOOP PERFORM pg_sleep(0.01); END LOOP;
      END $$;
      CREATE EVENT TRIGGER pause ON ddl_command_end WHEN TAG IN ('{}') EXECUTE FUNCTION public.pause())",
                       nth, tag));
    Process process(service_->CliCommand(command));
    EXPECT_TRUE(Eventually([&] {
      return admin_.Int(
                 "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND usename = "
                 "'gc'") == 1;
    })) << "it never got that far";
    meanwhile();
    admin_("SELECT setval('public.transactions', 1000)");
    if (!service_->process().Running()) process.Signal(SIGKILL);
    return process.Wait();
  }

  void KillService() {
    service_->process().Signal(SIGKILL);
    service_->process().Wait();
  }
};

}  // namespace tablegc::testing
