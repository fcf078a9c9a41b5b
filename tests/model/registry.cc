#include "tests/model/registry.h"

#include <future>
#include <vector>

#include "fmt/format.h"
#include "tests/model/dice.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

constexpr int kUnits = 90;

struct Unit {
  std::string name;   // The unit's name in the registry.
  std::string table;  // The table through which the test reads the unit's one row.
  bool live = false;
};

class RegistryPlay {
 public:
  RegistryPlay(Scene& scene, uint64_t seed, RegistryEvents& events)
      : scene_(scene), dice_(seed), events_(events) {}

  void Execute() {
    Build();
    const std::string terms = fmt::format(
        "{}, on_collect: 'DELETE FROM registry WHERE name = ANY ($1)', action: {}",
        dice_.Percent(50)
            ? "unless_in: SELECT name FROM registry WHERE live, allow_empty_registry: true"
            : "only_in: SELECT name FROM registry WHERE NOT live",
        dice_.Percent(50) ? "drop" : "quarantine");
    scene_.Configure(
        fmt::format("rules: [{{name: s, whole_schemas: 'backup_*', {0}}}, {{name: t, tables: "
                    "'c_*', take_along: partitions, {0}}}]\n"
                    "limits: {{retry_for: 200ms, max_stall: 2s, lock_share: 0.01}}\n",
                    terms));
    for (int round = 0; round < 2; ++round) {
      std::vector<std::string> changes;
      std::future<Ended> run =
          std::async(std::launch::async, [this] { return scene_.Cli({"run", "--yes"}); });
      while (run.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready)
        changes.push_back(Change());
      run.get();
      for (const std::string& change : changes) scene_.Note(change);
      Check(/*all_gone=*/false);
    }
    scene_.Cli({"run", "--yes"});
    Check(/*all_gone=*/true);
  }

 private:
  void Build() {
    std::string sql = "CREATE TABLE public.registry (name text PRIMARY KEY, live bool);";
    for (int i = 0; i < kUnits; ++i) {
      Unit unit = {fmt::format("c_{}", i), fmt::format("scratch.c_{}", i), dice_.Percent(40)};
      if (dice_.Percent(20)) {
        unit.name = fmt::format("backup_{}", i);
        unit.table = unit.name + ".t";
        sql += fmt::format("CREATE SCHEMA {} CREATE TABLE t (id int);", unit.name);
      } else if (dice_.Percent(20)) {
        sql += fmt::format(
            "CREATE TABLE {0} (id int) PARTITION BY LIST (id); CREATE TABLE scratch.part_{1} "
            "PARTITION OF {0} FOR VALUES IN (1);",
            unit.table, i);
      } else {
        sql += fmt::format("CREATE TABLE {} (id int);", unit.table);
      }
      sql +=
          fmt::format("INSERT INTO {} VALUES (1); INSERT INTO public.registry VALUES ('{}', {});",
                      unit.table, unit.name, unit.live);
      units_.push_back(std::move(unit));
    }
    scene_.Prepare("app", sql);
  }

  // Claims or gives up a random unit. Like a correct application, this reads the table in the same
  // transaction that changes the registry.
  std::string Change() {
    Unit& unit = units_[dice_.Between(0, kUnits - 1)];
    std::string sql =
        fmt::format("SELECT FROM {}; UPDATE public.registry SET live = {} WHERE name = '{}'",
                    unit.table, !unit.live, unit.name);
    if (!scene_.unseen().Try(sql).ok()) return "failed: " + sql;
    unit.live = !unit.live;
    events_.claimed_during_a_run += unit.live;
    return sql;
  }

  void Check(bool all_gone) {
    Sql& sql = scene_.unseen();
    for (const Unit& unit : units_) {
      const bool there = !sql.Text(fmt::format("SELECT to_regclass('{}')", unit.table)).empty();
      if (unit.live && (!there || sql.Int("SELECT count(*) FROM " + unit.table) != 1))
        throw Violation("{} was live, and has lost its row", unit.name);
      if (there != (sql.Int(fmt::format("SELECT count(*) FROM public.registry WHERE name = '{}'",
                                        unit.name)) == 1)) {
        throw Violation("{} and its row in the registry did not go together", unit.name);
      }
      if (all_gone && there && !unit.live) throw Violation("{} never went", unit.name);
      events_.dropped += all_gone && !there;
    }
  }

  Scene& scene_;
  Dice dice_;
  RegistryEvents& events_;
  std::vector<Unit> units_;
};

}  // namespace

std::optional<std::string> PlayRegistry(const Stage& stage, uint64_t seed, RegistryEvents& events) {
  std::string transcript;
  Scene scene(stage, transcript);
  try {
    RegistryPlay(scene, seed, events).Execute();
  } catch (const std::exception& failure) {
    return scene.Report(seed, failure.what());
  }
  return std::nullopt;
}

}  // namespace tablegc::testing::model
