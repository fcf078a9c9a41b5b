// Tables with old files are renamed and moved under a rule with `older_than`.

#include <chrono>
#include <filesystem>

#include "fmt/format.h"
#include "tests/model/stories/story.h"

namespace tablegc::testing::model {
namespace {

struct Home {
  int schema = 0;  // An index into Renames::schemas_.
  std::string name;
  bool held = false;
};

class Renames {
 public:
  explicit Renames(const Story& story) : story_(story), dice_(story.dice), stock_(story.stock) {
    for (bool managed : {true, false, dice_.Percent(50)}) {
      schemas_.push_back(NewName(managed ? "backup" : "shop"));
      story.scene.Prepare("app", "CREATE SCHEMA " + schemas_.back());
    }
    Add({0, NewName("junk")});
    Add({1, NewName("junk")});
    for (int more = dice_.Between(2, 5); more > 0; --more) Add({dice_.Between(0, 2), AnyName()});
    AgeFiles();
  }

  // The tables that the rule selects by their present names, unless they are held.
  Ids Selected() const {
    Ids selected;
    for (const auto& [id, home] : homes_) {
      if (IsSelected(home) && !home.held) selected.insert(id);
    }
    return selected;
  }

  void Collect() {
    const Ids garbage = Selected();
    for (Id id : garbage) stock_.Free(id);
    stock_.Collect(garbage);
    for (Id id : garbage) homes_.erase(id);
  }

  void Step(bool service_is_away) {
    const int roll = dice_.Between(1, 100);
    if (roll <= 35) {
      RenameSchema(dice_.Percent(60) ? 1 : dice_.Between(0, 2));
      return;
    }
    auto& [id, home] = *std::next(homes_.begin(), dice_.Between(1, homes_.size()) - 1);
    const std::string alter = "ALTER TABLE " + Qualified(home);
    if (roll <= 65) {
      home.name = AnyName();
      story_.scene.Prepare("app", alter + " RENAME TO " + home.name);
    } else if (roll <= 88) {
      home.schema = (home.schema + dice_.Between(1, 2)) % 3;
      story_.scene.Prepare("app", alter + " SET SCHEMA " + schemas_[home.schema]);
      // Never give a table a name that it had before, because tablegc may not have surveyed in
      // between and so could not know of the rename.
      const std::string moved = Qualified(home);
      if (!visited_.insert(moved).second) {
        home.name = AnyName();
        story_.scene.Prepare("app", "ALTER TABLE " + moved + " RENAME TO " + home.name);
      }
    } else if (IsManaged(home) && !service_is_away) {
      story_.Succeed({"hold", Qualified(home)});
      home.held = true;
    }
    Promise(id, Why::kTableRenamed);
  }

 private:
  std::string NewName(const std::string& stem) { return fmt::format("{}_{}", stem, ++names_); }
  std::string AnyName() { return NewName(dice_.Percent(60) ? "junk" : "data"); }
  std::string Qualified(const Home& home) const { return schemas_[home.schema] + "." + home.name; }
  bool IsManaged(const Home& home) const { return schemas_[home.schema].starts_with("backup"); }
  bool IsSelected(const Home& home) const {
    return IsManaged(home) && home.name.starts_with("junk");
  }

  void Add(const Home& home) {
    const Id id = story_.MakeTable(Qualified(home));
    homes_[id] = home;
    Promise(id, Why::kNotSelected);
  }

  // Makes the tables' files look old. The freeze and the checkpoint come first, so that neither a
  // reader nor a later checkpoint writes to the files again.
  void AgeFiles() {
    Sql& sql = story_.scene.unseen();
    for (const auto& [id, home] : homes_) sql("VACUUM FREEZE " + Qualified(home));
    sql("CHECKPOINT");
    for (const auto& [id, home] : homes_) {
      std::filesystem::last_write_time(
          std::filesystem::path(story_.scene.data_folder()) /
              sql.Text(fmt::format("SELECT pg_relation_filepath({})", stock_.Oid(id))),
          std::filesystem::file_time_type::clock::now() - std::chrono::days(100));
    }
    story_.scene.Note("The tables' files are dated 100 days back.");
  }

  void RenameSchema(int schema) {
    const std::string old_name =
        std::exchange(schemas_[schema], NewName(dice_.Percent(75) ? "backup" : "shop"));
    story_.scene.Prepare("app", "ALTER SCHEMA " + old_name + " RENAME TO " + schemas_[schema]);
    for (const auto& [id, home] : homes_) {
      if (home.schema == schema) Promise(id, Why::kSchemaRenamed);
    }
  }

  void Promise(Id id, Why if_selected) {
    const Home& home = homes_.at(id);
    visited_.insert(Qualified(home));
    stock_.Keep(id, !IsSelected(home) ? Why::kNotSelected : home.held ? Why::kHeld : if_selected);
  }

  const Story& story_;
  Dice& dice_;
  Stock& stock_;
  Words schemas_;
  std::map<Id, Home> homes_;
  std::set<std::string> visited_;
  int names_ = 0;
};

}  // namespace

void TellOfRenames(const Story& story) {
  story.scene.Prepare("postgres", "GRANT EXECUTE ON FUNCTION pg_stat_file(text, boolean) TO gc");
  Renames renames(story);
  const std::string action = story.AnyAction();
  story.SetRule("older_than: 90d, " + action);
  // Tables that had a matching name from the start are dated by their files, and are dropped now.
  // This shows that the old files would also make the other tables look old.
  renames.Collect();

  for (int rounds = story.dice.Between(2, 4); rounds > 0; --rounds) {
    const bool away = story.dice.Percent(20);
    if (away) story.scene.Kill();
    for (int steps = story.dice.Between(1, 3); steps > 0; --steps) renames.Step(away);
    if (away) story.scene.Restart();
    story.stock.Run();
  }

  story.SetRule("older_than: 1ms, " + action);
  renames.Collect();
}

}  // namespace tablegc::testing::model
