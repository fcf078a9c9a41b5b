#include "tests/model/sight.h"

#include <sstream>

#include "fmt/ranges.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {

Watcher::Watcher(const Catalog& catalog, Sql& sql) : catalog_(catalog), sql_(sql) {
  std::vector<std::string> names;
  names.reserve(catalog.tables.size());
  for (const Table& table : catalog.tables) names.push_back(table.name);
  oids_ = sql.Text(fmt::format("SELECT quote_literal('{{{}}}'::regclass[]::oid[]) || '::oid[]'",
                               fmt::join(names, ",")));
}

Sight Watcher::Look() {
  Sight sight(catalog_.tables.size());
  for (const std::string& line : sql_.Column(fmt::format(
           R"(SELECT concat_ws(' ', array_position({0}, oid) - 1, oid::regclass, xmin,
                (SELECT string_agg((array_position({0}, inhparent) - 1)::text, ' ')
                 FROM pg_inherits WHERE inhrelid = c.oid))
              FROM pg_class c WHERE oid = ANY ({0}))",
           oids_))) {
    std::istringstream fields(line);
    Id id = 0;
    fields >> id;
    Seen& seen = sight.at(id);
    fields >> seen.name >> seen.changed_by;
    for (Id parent = 0; fields >> parent;) seen.parents.insert(parent);

    if (seen.name == catalog_.tables[id].name) {
      seen.place = Place::kHome;
    } else if (seen.name.starts_with("tablegc_quarantine_")) {
      seen.place = Place::kQuarantine;
    } else {
      throw Violation("a table is misplaced: {} is now {}", catalog_.tables[id].name, seen.name);
    }
  }
  ReadRows(sight);
  return sight;
}

void Watcher::ReadRows(Sight& sight) {
  std::vector<std::string> queries;
  for (size_t id = 0; id < sight.size(); ++id) {
    if (sight[id].place == Place::kGone) continue;
    queries.push_back(fmt::format(
        "SELECT concat_ws(' ', {0}, count(*) FILTER (WHERE tableoid = '{1}'::regclass), count(*), "
        "sum(hashtext(t::text)) FILTER (WHERE tableoid = '{1}'::regclass)) FROM {1} t",
        id, sight[id].name));
  }
  if (queries.empty()) return;
  for (const std::string& line : sql_.Column(fmt::to_string(fmt::join(queries, " UNION ALL ")))) {
    std::istringstream fields(line);
    Id id = 0;
    fields >> id;
    fields >> sight.at(id).own_rows >> sight.at(id).rows_through >> sight.at(id).checksum;
  }
}

}  // namespace tablegc::testing::model
