#include "tests/model/extras.h"

#include "fmt/format.h"

namespace tablegc::testing::model {
namespace {

// Returns the table and its partitions at every level. PostgreSQL extends a foreign key to all of
// them.
Ids WithPartitions(const Catalog& catalog, Id top) {
  Ids found = {top};
  if (!catalog.tables[top].partitioned) return found;
  for (Id table : catalog.families[catalog.tables[top].family].tables) {
    const std::vector<Id>& parents = catalog.tables[table].parents;
    if (!parents.empty() && found.contains(parents.front())) found.insert(table);
  }
  return found;
}

// Picks the table that gets a foreign key column. A partition cannot have a column of its own, so
// in a partition tree this is always the root.
Id AnyReferrer(Dice& dice, const Catalog& catalog, const Family& family) {
  const Id root = family.tables.front();
  return catalog.tables[root].partitioned ? root : dice.Pick(family.tables);
}

void AddForeignKey(Catalog& catalog, Id from, Id to) {
  const Table& target = catalog.tables[to];
  const std::string column = fmt::format("ref{}", catalog.sql.size());
  catalog.sql.push_back(
      fmt::format("ALTER TABLE {0} ADD {1} {2}; UPDATE {0} SET {1} = (SELECT max(id) FROM {3}{4}); "
                  "ALTER TABLE {0} ADD FOREIGN KEY ({1}) REFERENCES {4}",
                  catalog.tables[from].name, column, catalog.families[target.family].key_type,
                  target.partitioned ? "" : "ONLY ", target.name));
  for (Id reached : WithPartitions(catalog, to)) {
    catalog.tables[reached].referrers.merge(WithPartitions(catalog, from));
  }
}

void AddForeignKeys(Dice& dice, Catalog& catalog) {
  std::vector<Family> keyed;
  for (const Family& family : catalog.families) {
    if (family.has_primary_keys) keyed.push_back(family);
  }
  if (keyed.empty()) return;

  // Make a ring of foreign keys. In a ring of one table, the table refers to itself.
  if (dice.Percent(25)) {
    std::vector<Id> ring;
    for (const Family& family : keyed) {
      if (ring.size() < 3 && dice.Percent(70)) ring.push_back(AnyReferrer(dice, catalog, family));
    }
    for (size_t i = 0; i < ring.size(); ++i) {
      AddForeignKey(catalog, ring[i], ring[(i + 1) % ring.size()]);
    }
  }
  while (dice.Percent(30)) {
    const Id from = AnyReferrer(dice, catalog, dice.Pick(catalog.families));
    const Family family = dice.Pick(keyed);
    const Id to = dice.Percent(70) ? family.tables.front() : dice.Pick(family.tables);
    // Skip a foreign key from a root to its own partition. Such a key is unusual, and servers
    // differ in how they treat it.
    if (catalog.tables[from].partitioned && from != to && from == family.tables.front()) continue;
    AddForeignKey(catalog, from, to);
  }
}

// Adds a table that is never collected, with foreign keys to and from the other tables.
void AddLiveTable(Dice& dice, Catalog& catalog) {
  const std::vector<Family> others = catalog.families;
  const Id live = static_cast<Id>(catalog.tables.size());
  catalog.tables.push_back(
      {.name = "live.data_f0_0", .family = static_cast<int>(others.size()), .managed = false});
  catalog.families.push_back({.tag = "_f0_", .tables = {live}, .has_primary_keys = true});
  catalog.sql.emplace_back(
      "CREATE TABLE live.data_f0_0 (id int PRIMARY KEY, note name); "
      "INSERT INTO live.data_f0_0 VALUES (1, 'live')");
  for (const Family& family : others) {
    if (dice.Percent(40)) AddForeignKey(catalog, AnyReferrer(dice, catalog, family), live);
    if (family.has_primary_keys && dice.Percent(15)) {
      AddForeignKey(catalog, live, dice.Pick(family.tables));
    }
  }
}

void Decorate(Dice& dice, Catalog& catalog, Family& family) {
  const Table& root = catalog.tables[family.tables.front()];
  const auto any_member = [&]() -> Table& { return catalog.tables[dice.Pick(family.tables)]; };
  std::vector<std::string>& sql = catalog.sql;

  if (dice.Percent(8)) {
    Table& table = any_member();
    table.has_view = true;
    sql.push_back(
        fmt::format("CREATE VIEW live.view{} AS SELECT id FROM {}", family.tag, table.name));
  }
  if (dice.Percent(30)) {
    sql.push_back(fmt::format(
        "CREATE TRIGGER audit AFTER UPDATE ON {} FOR EACH ROW EXECUTE FUNCTION live.audit()",
        root.name));
    if (root.partitioned && dice.Percent(50)) {
      sql.push_back(fmt::format("ALTER TABLE {} DISABLE TRIGGER audit", any_member().name));
      family.survives_detaching = false;
    }
  }
  if (dice.Percent(25)) {
    const bool only = root.partitioned && dice.Percent(60);
    sql.push_back(fmt::format("CREATE INDEX index{} ON {}{} (note)", family.tag,
                              only ? "ONLY " : "", root.name));
    family.survives_detaching &= !only;
  }
  if (dice.Percent(30)) {
    const std::string table = any_member().name;
    const std::string own_schema = table.substr(0, table.find('.'));
    sql.push_back(fmt::format("CREATE STATISTICS {}.statistics{} ON id, note FROM {}",
                              dice.Pick<std::string>({own_schema, own_schema, "work", "live"}),
                              family.tag, table));
  }
}

}  // namespace

void AddExtras(Dice& dice, Catalog& catalog) {
  AddForeignKeys(dice, catalog);
  if (dice.Percent(40)) AddLiveTable(dice, catalog);
  for (Family& family : catalog.families) Decorate(dice, catalog, family);
}

}  // namespace tablegc::testing::model
