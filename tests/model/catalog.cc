#include "tests/model/catalog.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "fmt/format.h"
#include "fmt/ranges.h"
#include "tests/model/extras.h"

namespace tablegc::testing::model {
namespace {

constexpr int kKeys = 36;

// Adds one family to a catalog.
class FamilyMaker {
 public:
  FamilyMaker(Dice& dice, Catalog& catalog)
      : dice_(dice), catalog_(catalog), family_(catalog.families.emplace_back()) {
    family_.tag = fmt::format("_f{}_", catalog.families.size());
    family_.has_primary_keys = dice.Percent(65);
    if (dice.Percent(92)) usual_rule_ = AnyRule();
    odd_names_ = dice.Pick<int>({0, 0, 0, 0, 15, 15, 40, 100});
    live_root_ = dice.Percent(20);
  }

  void MakePlainTable() {
    const Id table = Add({});
    Sql("CREATE TABLE {} ({})", Name(table), Columns());
    Fill(table, 5);
  }

  void MakePartitionTree() {
    if (dice_.Percent(30)) family_.key_type = "date";
    const Id root = Add({});
    std::vector<int> keys(kKeys);
    std::iota(keys.begin(), keys.end(), 0);
    Split(root, fmt::format("CREATE TABLE {} ({})", Name(root), Columns()), keys, 1);
    Fill(root, kKeys);
  }

  void MakeInheritanceTree() {
    family_.survives_detaching = false;
    const std::string key = family_.has_primary_keys ? ", PRIMARY KEY (id)" : "";
    const int tops = dice_.Percent(35) ? 2 : 1;
    for (int i = 0; i < tops; ++i) {
      Sql("CREATE TABLE {} (id int NOT NULL, note text, CONSTRAINT sane CHECK (id >= 0){})",
          Name(Add({})), key);
    }
    for (int i = 0, children = dice_.Between(1, 6); i < children; ++i) {
      Ids parents = {dice_.Pick(family_.tables)};
      if (dice_.Percent(25)) parents.insert(dice_.Pick(family_.tables));
      if (i == 0 && tops == 2) parents = {family_.tables[0], family_.tables[1]};
      std::vector<std::string> names;
      for (Id parent : parents) names.push_back(Name(parent));
      const Id child = Add({parents.begin(), parents.end()});
      // Some children also declare an inherited column, which pg_dump then shows.
      Sql("CREATE TABLE {} (own{} int DEFAULT 7{}{}) INHERITS ({})", Name(child), child,
          dice_.Percent(25) ? ", note text" : "", key, fmt::join(names, ", "));
    }
    for (Id table : family_.tables) Fill(table, dice_.Between(1, 4));
  }

 private:
  template <typename... Arguments>
  void Sql(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    catalog_.sql.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  std::string Name(Id table) const { return catalog_.tables[table].name; }

  Fate AnyRule() { return dice_.Percent(25) ? Fate::kLongQuarantine : dice_.Pick(kFates); }

  Id Add(std::vector<Id> parents) {
    Table table = {.family = static_cast<int>(catalog_.families.size()) - 1,
                   .parents = std::move(parents),
                   .rule = usual_rule_};
    std::string schema = dice_.Percent(15) ? "work" : "scratch";
    if (family_.tables.empty() && live_root_) {
      const int how = dice_.Between(1, 3);
      if (how == 1) table.rule.reset();
      table.managed = how != 2;
      table.excluded = how == 3;
    } else if (!family_.tables.empty() && dice_.Percent(odd_names_)) {
      table.rule.reset();
      if (odd_names_ < 100) {
        if (dice_.Percent(65)) table.rule = AnyRule();
        table.excluded = dice_.Percent(10);
        table.managed = !dice_.Percent(7);
      }
    }
    if (!table.managed) schema = "live";
    table.name = fmt::format("{}.{}{}{}{}", schema, table.rule ? Prefix(*table.rule) : "data",
                             family_.tag, family_.tables.size(), table.excluded ? "_x" : "");
    if (!table.managed || table.excluded) table.rule.reset();

    family_.tables.push_back(static_cast<Id>(catalog_.tables.size()));
    catalog_.tables.push_back(std::move(table));
    return family_.tables.back();
  }

  std::string Columns() {
    return fmt::format("id {} {}, note {}{}", family_.key_type,
                       family_.has_primary_keys ? "PRIMARY KEY" : "NOT NULL",
                       dice_.Percent(30) ? "text" : "name", Counter());
  }

  std::string Counter() {
    auto column =
        dice_.Pick<std::string>({"", "", ", n serial", ", n int GENERATED ALWAYS AS IDENTITY"});
    family_.has_serial |= column.ends_with("serial");
    return column;
  }

  std::string Key(int key) const {
    if (family_.key_type == "int") return std::to_string(key);
    return fmt::format("'{}-01-01'", 1970 + key);
  }

  void Fill(Id table, int rows) {
    Sql("INSERT INTO {} (id, note) SELECT {}, 'row ' || i || ' of {}' FROM generate_series(0, {}) "
        "i",
        Name(table), family_.key_type == "int" ? "i" : "make_date(1970 + i, 1, 1)", table,
        rows - 1);
  }

  // Finishes `create` as a partitioned table, whose partitions have room for all of `keys`. Every
  // level is partitioned by `id`, so that `id` alone can be a primary key.
  void Split(Id parent, const std::string& create, std::span<const int> keys, int depth) {
    const auto method = dice_.Pick<std::string>({"RANGE", "RANGE", "LIST", "HASH"});
    catalog_.tables[parent].partitioned = true;
    Sql("{} PARTITION BY {} (id)", create, method);

    const size_t count = std::min<size_t>(keys.size(), dice_.Between(2, depth == 1 ? 6 : 3));
    for (size_t i = 0; i < count; ++i) {
      const size_t first = keys.size() * i / count;
      std::span<const int> part = keys.subspan(first, keys.size() * (i + 1) / count - first);
      const bool last = i + 1 == count;
      const Id child = Add({parent});
      bool separable = false;
      std::string bound;
      if (method == "HASH") {
        part = keys;
        bound = fmt::format("FOR VALUES WITH (MODULUS {}, REMAINDER {})", count, i);
      } else if (last && dice_.Percent(40)) {
        bound = "DEFAULT";
      } else if (method == "LIST") {
        std::vector<std::string> values;
        for (int key : part) values.push_back(Key(key));
        bound = fmt::format("FOR VALUES IN ({})", fmt::join(values, ", "));
        separable = true;
      } else {
        separable = !(last && family_.key_type == "date" && dice_.Percent(50));
        bound = fmt::format("FOR VALUES FROM ({}) TO ({})", Key(part.front()),
                            separable ? Key(part.back() + 1) : "MAXVALUE");
      }
      catalog_.tables[child].separable = separable;

      const std::string statement =
          fmt::format("CREATE TABLE {} PARTITION OF {} {}", Name(child), Name(parent), bound);
      if (depth < 3 && part.size() > 1 && family_.tables.size() < 10 && dice_.Percent(25)) {
        Split(child, statement, part, depth + 1);
      } else {
        Sql("{}", statement);
      }
    }
  }

  Dice& dice_;
  Catalog& catalog_;
  Family& family_;
  std::optional<Fate> usual_rule_;
  // The percentage of members that are not named for the usual rule. At 100, no rule selects them.
  int odd_names_ = 0;
  bool live_root_ = false;
};

}  // namespace

std::string Prefix(Fate rule) {
  return rule == Fate::kDrop ? "junk" : rule == Fate::kBriefQuarantine ? "old" : "tmp";
}

Catalog GenerateCatalog(Dice& dice) {
  Catalog catalog;
  for (int trees = dice.Between(1, 3); trees > 0 && catalog.tables.size() < 14; --trees) {
    FamilyMaker maker(dice, catalog);
    if (dice.Percent(65)) {
      maker.MakePartitionTree();
    } else {
      maker.MakeInheritanceTree();
    }
  }
  for (int plain = dice.Between(0, 3); plain > 0; --plain) {
    FamilyMaker(dice, catalog).MakePlainTable();
  }
  AddExtras(dice, catalog);
  return catalog;
}

}  // namespace tablegc::testing::model
