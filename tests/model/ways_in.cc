#include "tests/model/ways_in.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "fmt/format.h"
#include "tests/model/dice.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

enum class Deed : uint8_t { kReport, kDrop, kBriefQuarantine, kLongQuarantine };

// One version of a configuration. Its rule selects tmp_*. The service's configuration also selects
// the schemas backup_*.
struct Settings {
  Deed deed = Deed::kReport;
  bool excludes = false;  // Whether the configuration excludes the names that end in _keep.
  bool archives = false;
  bool asks_registry = false;
};

// A table. Its only column has a unique name, by which the oracle finds the table after any move.
struct Item {
  int number = 0;
  std::string schema;
  std::string name;
  int64_t rows = 1;
  bool away = false;  // True while the table is in quarantine.
  bool gone = false;
  bool registered = false;
  bool leased = false;
  bool needs_archive = false;
  // Describes the hold, flag or long quarantine that prevents the table's drop, if there is one.
  std::string kept_for_good;

  std::string known_as() const { return schema + "." + name; }
  bool in_whole_schema() const { return schema.starts_with("backup_"); }
};

class WaysInPlay {
 public:
  WaysInPlay(Scene& scene, uint64_t seed, WaysInEvents& events)
      : scene_(scene), dice_(seed), events_(events) {}

  void Execute() {
    scene_.Prepare("app", "CREATE TABLE public.registry (name text)");
    EditService();
    EditSecond();
    std::vector<void (WaysInPlay::*)()> steps = {
        &WaysInPlay::RunService,    &WaysInPlay::RunService,  &WaysInPlay::RunSecond,
        &WaysInPlay::Sweep,         &WaysInPlay::Sweep,       &WaysInPlay::Hold,
        &WaysInPlay::Lease,         &WaysInPlay::Register,    &WaysInPlay::WriteInQuarantine,
        &WaysInPlay::Release,       &WaysInPlay::EditService, &WaysInPlay::EditSecond,
        &WaysInPlay::DumpAndRestore};
    for (size_t i = steps.size() - 1; i > 0; --i)
      std::swap(steps[i], steps[dice_.Between(0, static_cast<int>(i))]);
    steps.insert(steps.begin(), {&WaysInPlay::Create,
                                 dice_.Percent(50) ? &WaysInPlay::RunService : &WaysInPlay::Sweep,
                                 &WaysInPlay::Create});
    steps.insert(steps.begin() + 9, &WaysInPlay::Create);
    steps.insert(steps.end(), {&WaysInPlay::RunSecond, &WaysInPlay::RunService});
    for (const auto step : steps) {
      (this->*step)();
      Check();
    }
  }

 private:
  void Create() {
    const int first = static_cast<int>(items_.size());
    for (int number = first; number < first + 8; ++number) {
      Item item = {number, dice_.Pick<std::string>(
                               {"scratch", "work", "work", fmt::format("backup_{}", first)})};
      item.name = fmt::format("tmp_{}{}", number, dice_.Percent(20) ? "_keep" : "");
      scene_.Prepare(
          "app",
          fmt::format(
              "CREATE SCHEMA IF NOT EXISTS {0}; CREATE TABLE {1} AS SELECT 'row of {2}.' AS c_{2}",
              item.schema, item.known_as(), number));
      items_.push_back(std::move(item));
    }
  }

  std::string Roll(Settings& settings, bool with_schemas) {
    settings = {static_cast<Deed>(dice_.Between(0, 3)), dice_.Percent(60), dice_.Percent(35),
                dice_.Percent(40)};
    settings.archives &= settings.deed != Deed::kReport;
    const Words deeds = {"report", "drop", "quarantine, keep_for: 1ms",
                         "quarantine, keep_for: 30d"};
    std::string terms = "older_than: 0s, action: " + deeds.at(static_cast<size_t>(settings.deed));
    // Sometimes `archive_to` is a path below a plain file, so that archiving fails.
    if (settings.archives)
      terms +=
          ", archive_to: " + files_ / (dice_.Percent(70) ? "archives" : "second.yaml/archives");
    return fmt::format(
        "exclude: [{}]\nrules: [{}{{name: tmp, tables: 'tmp_*', {}{}}}]\n",
        settings.excludes ? "'*_keep'" : "",
        with_schemas ? fmt::format("{{name: whole, whole_schemas: 'backup_*', {}}}, ", terms) : "",
        terms,
        settings.asks_registry
            ? ", unless_in: SELECT name FROM public.registry, allow_empty_registry: true"
            : "");
  }

  // Any command that reaches the database stores the new protections.
  void EditService() {
    files_.Write("second.yaml", second_file_);
    scene_.Configure(Roll(service_, /*with_schemas=*/true));
    scene_.Cli({"resume"});
  }

  void EditSecond() {
    second_file_ = fmt::format("postgres: {}\nmanaged_schemas: [work]\n{}", scene_.Conninfo("gc"),
                               Roll(second_, /*with_schemas=*/false));
    files_.Write("second.yaml", second_file_);
    scene_.Note("the second configuration:\n" + second_file_);
    Second({"resume"});
  }

  Ended Second(Words arguments) {
    arguments.insert(arguments.begin(), {"do", "--config", files_ / "second.yaml"});
    return scene_.Daemonless(arguments);
  }

  void RunService() {
    scene_.Cli({"run", "--yes"});
    NoteLongTerms(service_, "");
  }

  void RunSecond() {
    Second({"run", "--yes"});
    NoteLongTerms(second_, "work");
  }

  // If the rule has a long quarantine, notes that the tables which it has just quarantined must
  // stay.
  void NoteLongTerms(const Settings& settings, const std::string& only_schema) {
    if (settings.deed != Deed::kLongQuarantine) return;
    for (Item& item : items_) {
      const bool just_left =
          !item.away && !item.gone && Locate(item).starts_with("tablegc_quarantine");
      if (just_left && !item.leased && (only_schema.empty() || only_schema == item.schema))
        Keep(item, "its long quarantine");
    }
  }

  void Sweep() {
    Words arguments = {"sweep", "--postgres", scene_.Conninfo("gc"), "--older-than", "0s", "--yes"};
    const Words what =
        dice_.Percent(25)
            ? Words{"--whole-schema", "backup_*"}
            : Words{"--schema", dice_.Pick<std::string>({"scratch", "work"}), "--match", "tmp_*"};
    arguments.insert(arguments.end(), what.begin(), what.end());
    if (dice_.Percent(50)) arguments.insert(arguments.end(), {"--quarantine", "1ms"});
    scene_.Daemonless(arguments);
  }

  // Null if no table meets the condition.
  Item* Pick(bool (*condition)(const Item&)) {
    std::vector<Item*> choices;
    for (Item& item : items_) {
      if (!item.gone && condition(item)) choices.push_back(&item);
    }
    return choices.empty() ? nullptr : dice_.Pick(choices);
  }

  static void Keep(Item& item, const std::string& why) {
    if (item.kept_for_good.empty() || item.kept_for_good == "its long quarantine")
      item.kept_for_good = why;
  }

  void Hold() {
    Item* item = Pick([](const Item&) { return true; });
    if (item == nullptr) return;
    const int way = dice_.Between(0, 2);
    const bool held =
        way == 0   ? scene_.Cli({"hold", item->known_as()}).status == 0
        : way == 1 ? scene_.Daemonless({"do", "--postgres", scene_.Conninfo("gc"), "hold",
                                        item->known_as()})
                             .status == 0
                   : scene_.AsOwner({fmt::format("SELECT tablegc.hold('{}')", Locate(*item))}).ok();
    if (!held) throw Violation("{} could not be held", item->known_as());
    Keep(*item, "a hold");
  }

  void Lease() {
    Item* item = Pick(
        [](const Item& one) { return !one.away && !one.registered && !one.in_whole_schema(); });
    if (item == nullptr) return;
    scene_.Prepare("app", fmt::format("SELECT tablegc.lease('{}', '1ms')", item->known_as()));
    item->leased = true;
  }

  void Register() {
    for (int count = 0; count < 3; ++count) {
      Item* item = Pick([](const Item& one) { return !one.leased && !one.in_whole_schema(); });
      if (item == nullptr) return;
      const std::string spelled = dice_.Pick<std::string>(
          {item->name, "TMP" + item->name.substr(3), '"' + item->name + '"', item->known_as()});
      scene_.Prepare("app", fmt::format("INSERT INTO public.registry VALUES ('{}')", spelled));
      item->registered = true;
    }
  }

  // A write in quarantine flags the table, but only once tablegc has seen the write.
  void WriteInQuarantine() {
    Item* item = Pick([](const Item& one) { return one.away; });
    if (item == nullptr) return;
    const std::string name = Locate(*item);
    const std::string count =
        fmt::format("SELECT pg_stat_get_tuples_inserted('{}'::regclass)", name);
    const int64_t before = scene_.unseen().Int(count);
    {
      Sql session(scene_.Conninfo("postgres"));
      scene_.Do(session, fmt::format("INSERT INTO {} VALUES ('late')", name));
    }
    ++item->rows;
    if (!Eventually([&] { return scene_.unseen().Int(count) > before; }))
      throw std::runtime_error("the write was not counted");
    scene_.Cli({"why", item->known_as()});
    Keep(*item, "a flag");
  }

  // Releasing a quarantined table by its old name ends the quarantine's waiting time, and lifts no
  // other protection.
  void Release() {
    const Item* item = Pick([](const Item& one) { return one.away; });
    if (item == nullptr) return;
    const Words arguments = item->in_whole_schema()
                                ? Words{"release", "--whole-schema", item->schema}
                                : Words{"release", item->known_as()};
    if (scene_.Cli(arguments).status != 0) return;
    for (Item& other : items_) {
      const bool released =
          &other == item || (item->in_whole_schema() && other.schema == item->schema);
      if (released && other.kept_for_good == "its long quarantine") other.kept_for_good.clear();
    }
  }

  void DumpAndRestore() {
    scene_.DumpAndRestore();
    scene_.Cli({"resume"});
  }

  // Returns the table's present name, or an empty string if the table has been dropped.
  std::string Locate(const Item& item) {
    return scene_.unseen().Text(fmt::format(
        "SELECT attrelid::regclass FROM pg_attribute WHERE attname = 'c_{}'", item.number));
  }

  bool AnyConfiguration(const Item& item, bool Settings::* setting) const {
    return service_.*setting || (item.schema == "work" && second_.*setting);
  }

  std::string WhatKeeps(const Item& item) const {
    if (!item.kept_for_good.empty()) return item.kept_for_good;
    if (item.name.ends_with("_keep") && AnyConfiguration(item, &Settings::excludes))
      return "an exclusion";
    return item.registered && AnyConfiguration(item, &Settings::asks_registry) ? "a registry" : "";
  }

  bool IsInAnArchive(const Item& item) const {
    std::error_code missing;
    return std::ranges::any_of(
        std::filesystem::directory_iterator(files_ / "archives", missing), [&](const auto& file) {
          return testing::Execute({{PostgresProgram("pg_restore"), "-f", "-", file.path()}})
                     .out.find(fmt::format("row of {}.", item.number)) != std::string::npos;
        });
  }

  void Check() {
    for (Item& item : items_) {
      if (item.gone) continue;
      const std::string name = Locate(item);
      const std::string keeper = WhatKeeps(item);
      const bool was_away = std::exchange(item.away, name.starts_with("tablegc_quarantine"));
      item.gone = name.empty();
      // If a configuration demands an archive when the table is quarantined, the demand stays with
      // that quarantine, even if the configuration changes later.
      const bool demanded = AnyConfiguration(item, &Settings::archives);
      item.needs_archive |= demanded && !was_away && item.away;
      if (!item.gone) {
        if (scene_.unseen().Int("SELECT count(*) FROM " + name) != item.rows)
          throw Violation("{} has lost a row", name);
        if (!keeper.empty()) ++events_["a table stayed for " + keeper];
        continue;
      }
      if (!keeper.empty())
        throw Violation("{} was dropped in spite of {}", item.known_as(), keeper);
      const bool archived = item.needs_archive || demanded;
      if (archived && !IsInAnArchive(item))
        throw Violation("{} was dropped without its archive", item.known_as());
      ++events_[archived ? "a table was archived and dropped" : "a table was dropped"];
    }
  }

  Scene& scene_;
  Dice dice_;
  WaysInEvents& events_;
  TempDir files_;
  Settings service_;
  Settings second_;
  std::string second_file_;
  std::vector<Item> items_;
};

}  // namespace

std::optional<std::string> PlayWaysIn(const Stage& stage, uint64_t seed, WaysInEvents& events) {
  std::string transcript;
  Scene scene(stage, transcript);
  try {
    WaysInPlay(scene, seed, events).Execute();
  } catch (const std::exception& failure) {
    return scene.Report(seed, failure.what());
  }
  return std::nullopt;
}

}  // namespace tablegc::testing::model
