#include "tests/model/play.h"

#include <functional>

#include "fmt/ranges.h"
#include "tests/model/dump.h"
#include "tests/model/garbage.h"
#include "tests/model/history.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

std::string Config(const std::set<Fate>& rules_that_take_along, const std::string& limits) {
  std::string config = "exclude: ['*_x']\nlease_grace: 1ms\nrules:\n";
  for (Fate rule : kFates) {
    config += fmt::format("  - {{name: {0}, tables: ['{0}_*'], older_than: 0s, action: {1}{2}}}\n",
                          Prefix(rule),
                          rule == Fate::kDrop              ? "drop"
                          : rule == Fate::kBriefQuarantine ? "quarantine, keep_for: 1ms"
                                                           : "quarantine, keep_for: 1h",
                          rules_that_take_along.contains(rule) ? ", take_along: [partitions]" : "");
  }
  return config + fmt::format("limits: {{retry_for: 200ms, max_wait: 200ms{}}}\n", limits);
}

// The stock lock table has about 7,800 entries, and a batch counts 32 before its first table. So
// these shares give a batch from one table to a dozen.
std::string SmallLimits(Dice& dice) {
  std::string limits;
  if (dice.Percent(75)) {
    limits += ", lock_share: " + dice.Pick<std::string>({"0.007", "0.008", "0.01", "0.015"});
  }
  if (dice.Percent(15)) limits += fmt::format(", stop_after_tables: {}", dice.Between(2, 8));
  if (dice.Percent(10)) limits += ", connections: 2";
  return limits;
}

// Chooses what happens next.
class Player {
 public:
  Player(Dice& dice, History& history, const World& world, bool may_take_along)
      : dice_(dice), history_(history), world_(world), may_take_along_(may_take_along) {}

  // Does nothing, and returns false, if no table is fit for the step that the dice chose.
  bool Step() {
    const int roll = dice_.Between(1, 100);
    if (roll <= 36) return !settled_ && Run();
    const bool done = roll <= 60   ? Restore()
                      : roll <= 70 ? Hold()
                      : roll <= 80 ? Unhold() && Run()
                      : roll <= 88 ? Lease()
                      : roll <= 93 ? ReleaseLease() && Run()
                                   : ReleaseQuarantine() && Run();
    settled_ &= !done;
    return done;
  }

  bool Run() {
    Words options;
    if (dice_.Percent(25)) options = {"--max-tables", std::to_string(dice_.Between(1, 8))};
    std::optional<int> kill_at;
    if (dice_.Percent(60)) kill_at = dice_.Pick<int>({1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 11});
    settled_ = !history_.Run(options, kill_at) && options.empty() && kill_at != 1;
    return true;
  }

  bool Hold() {
    const bool departed = dice_.Percent(50);
    const auto id = Any([&](Id any) { return !departed || world_.Departed(any); });
    if (id) history_.Hold(*id);
    return id.has_value();
  }

  bool Lease() {
    const auto id = Any([&](Id any) { return world_.At(any, Place::kHome); });
    if (!id) return false;
    Ids ids = {*id};
    if (dice_.Percent(50)) ids = world_.WithDescendants(ids);
    std::erase_if(
        ids, [&](Id any) { return !world_.table(any).managed || !world_.At(any, Place::kHome); });
    LeaseTerms terms = {dice_.Pick(kFates), dice_.Percent(50) && may_take_along_};
    if (dice_.Percent(25)) {
      if (terms.fate == Fate::kDrop && dice_.Percent(50)) terms.fate.reset();
      history_.LeaseByCli(ids, terms);
    } else {
      history_.LeaseBySql(ids, terms, dice_.Percent(30));
    }
    return true;
  }

 private:
  // Picks a managed table that still exists and meets the condition. Parents are picked more often.
  std::optional<Id> Any(const std::function<bool(Id)>& condition) {
    std::vector<Id> fit;
    for (Id id : world_.Where(condition)) {
      if (!world_.table(id).managed || world_.At(id, Place::kGone)) continue;
      fit.insert(fit.end(), world_.Children(id).empty() ? 1 : 3, id);
    }
    if (fit.empty()) return std::nullopt;
    return dice_.Pick(fit);
  }

  bool Unhold() {
    const auto id = Any([&](Id any) { return world_.records[any].held; });
    if (id) history_.Unhold({*id});
    return id.has_value();
  }

  bool ReleaseLease() {
    const auto id = Any([&](Id any) {
      return world_.records[any].lease == LeaseState::kLive && !world_.Departed(any);
    });
    if (id) history_.ReleaseLease(*id);
    return id.has_value();
  }

  bool ReleaseQuarantine() {
    const auto id = Any([&](Id any) { return world_.At(any, Place::kQuarantine); });
    if (id) history_.ReleaseQuarantine({*id});
    return id.has_value();
  }

  bool Restore() {
    const auto id = Any([&](Id any) { return world_.Departed(any); });
    if (!id) return false;
    std::optional<History::Kill> kill;
    if (dice_.Percent(60)) kill = {dice_.Pick<int>({1, 2, 2, 2, 3, 4}), dice_.Percent(40)};
    if (const int64_t run = world_.records[*id].run; run != 0 && dice_.Percent(30)) {
      history_.RestoreRun(run, kill);
    } else {
      history_.Restore(*id, kill);
    }
    return true;
  }

  Dice& dice_;
  History& history_;
  const World& world_;
  const bool may_take_along_;
  bool settled_ = false;  // The last step was a run that found nothing to do.
};

std::vector<Id> Quarantined(const World& world) {
  return world.Where([&](Id id) { return world.At(id, Place::kQuarantine); });
}

void RestoreAllAndCompare(const Dump& first, Scene& scene, History& history, Oracle& oracle,
                          Events& events) {
  const World& world = oracle.world();
  scene.Note("Everything is restored, and pg_dump must be as at first.");
  while (!Quarantined(world).empty()) history.Restore(Quarantined(world).front());

  Words ignored;
  for (int index = 0; const Family& family : world.catalog->families) {
    if (!oracle.MustDumpAlike(index++)) {
      ignored.push_back(family.tag);
    } else if (family.tables.size() > 1 && world.records[family.tables.front()].restored) {
      ++events[Event::kRestoredTreeDumped];
    }
  }
  CompareDumps(first, TakeDump(scene.UnseenConninfo()), ignored);
}

// `allow_more_time` raises max_stall, which a busy machine can make too short for a whole tree.
void CollectAll(History& history, const World& world,
                const std::function<void()>& allow_more_time) {
  history.Unhold(world.Where([&](Id id) {
    return !world.At(id, Place::kGone) && (world.records[id].held || world.records[id].restored);
  }));
  for (Id id : world.Where([&](Id any) { return world.At(any, Place::kHome); })) {
    const Record& record = world.records[id];
    if (record.lease == LeaseState::kLive || record.lease == LeaseState::kSpent) {
      history.LeaseBySql({id}, record.terms, false);
    }
  }

  // A chain of foreign keys can take a round for each of its tables, so only rounds in which
  // nothing moves count toward the limit. A few such rounds are allowed, because runs back off on a
  // busy machine.
  for (int idle_rounds = 0; !Garbage(world).empty();) {
    if (idle_rounds == 3) {
      Words names;
      for (Id id : Garbage(world)) names.push_back(world.table(id).name);
      throw Violation("garbage stays for ever: {}", fmt::join(names, ", "));
    }
    if (idle_rounds == 2) allow_more_time();
    history.ReleaseQuarantine(Quarantined(world));
    idle_rounds = history.Run() ? 0 : idle_rounds + 1;
  }
}

void Play(Scene& scene, uint64_t seed, Events& events) {
  Dice dice(seed);
  const Catalog catalog = GenerateCatalog(dice);
  if (const absl::Status status = scene.AsOwner(catalog.sql); !status.ok()) {
    throw std::runtime_error("the generated SQL is wrong: " + status.ToString());
  }
  std::optional<Dump> dump;
  if (dice.Percent(60)) dump = TakeDump(scene.UnseenConninfo());

  const bool may_take_along = seed % 2 == 1;
  std::set<Fate> rules_that_take_along;
  for (Fate rule : kFates) {
    if (dice.Percent(60) && may_take_along) rules_that_take_along.insert(rule);
  }
  const std::string limits = SmallLimits(dice);
  scene.Configure(Config(rules_that_take_along, limits));

  Watcher watcher(catalog, scene.unseen());
  Oracle oracle(catalog, rules_that_take_along, watcher.Look(), events);
  History history(scene, watcher, oracle, events);
  Player player(dice, history, oracle.world(), may_take_along);
  while (dice.Percent(45)) player.Lease();
  if (dice.Percent(40)) player.Hold();
  player.Run();
  for (int steps = dice.Between(2, 6), rolls = 0; steps > 0 && rolls < 50; ++rolls) {
    steps -= player.Step();
  }
  if (dump) RestoreAllAndCompare(*dump, scene, history, oracle, events);

  scene.Note("Nothing is kept any longer, and all garbage must go.");
  if (!limits.empty()) scene.Configure(Config(rules_that_take_along, ""));
  CollectAll(history, oracle.world(),
             [&] { scene.Configure(Config(rules_that_take_along, ", max_stall: 2s")); });
}

}  // namespace

std::optional<std::string> PlaySeed(const Stage& stage, uint64_t seed, Events& events) {
  std::string transcript;
  Scene scene(stage, transcript);
  try {
    Play(scene, seed, events);
  } catch (const std::exception& error) {
    return scene.Report(seed, error.what());
  }
  return std::nullopt;
}

}  // namespace tablegc::testing::model
