#include "service/postgres/archive/twins.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "absl/strings/str_replace.h"
#include "fmt/ranges.h"
#include "re2/re2.h"
#include "service/postgres/archive/sql_text.h"

namespace tablegc::postgres {
namespace {

// Whether the step does the same for any table, whatever its rows. A CHECK or a generated column
// that uses only built-in functions qualifies, because ProveRows() has tested every row against it.
bool IsPlain(const LoadStep& step, const ScriptUnit& unit,
             const std::set<TableName>& simple_types) {
  static const std::set<std::string_view> kTypes = {
      "ACL",          "CONSTRAINT", "DEFAULT",   "INDEX", "SEQUENCE", "SEQUENCE OWNED BY",
      "SEQUENCE SET", "TABLE",      "TABLE DATA"};
  static const RE2 kRowsMatter(R"(\.\*|\btableoid\b| reg[a-z]+\b| aclitem\b)", RE2::Latin1);
  return kTypes.contains(step.entry->type) && !RE2::PartialMatch(step.sql, kRowsMatter) &&
         std::ranges::all_of(QualifiedNames(step.sql), [&](const TableName& name) {
           return unit.Owns(name) || simple_types.contains(name);
         });
}

// Returns a text with everything that a rehearsal of the unit depends on or is compared with. Twins
// have the same text. The result is empty if the unit can have no twin.
std::optional<std::string> ShapeOf(const ScriptUnit& unit,
                                   const std::vector<const LoadStep*>& steps,
                                   const Description& original,
                                   const std::set<TableName>& simple_types) {
  const ArchivedTable& table = unit.archived->root();
  if (!unit.status.ok() || unit.archived->members.size() > 1 || table.kind != Kind::kTable)
    return std::nullopt;
  static const RE2 kValue(R"((?s)(.*)', (-?\d+), (true|false)\);)", RE2::Latin1);
  std::string text;
  std::vector<std::pair<std::string, std::string>> values;
  for (const LoadStep* step : steps) {
    if (!IsPlain(*step, unit, simple_types)) return std::nullopt;
    std::string call;
    std::string value;
    std::string called;
    const bool sets = step->entry->type == "SEQUENCE SET" &&
                      RE2::FullMatch(step->sql, kValue, &call, &value, &called);
    text += sets ? call : step->sql;
    // A sequence's value is left out of the shape only if the archive and the table agree on it.
    if (sets)
      values.emplace_back(fmt::format(" {} value {}\n", called == "true" ? "last" : "next", value),
                          fmt::format(" value of sequence {}\n", values.size()));
  }
  // The name of an outside type may contain the table's name too.
  std::vector<std::string> types;
  for (const TableName& name : QualifiedNames(text)) {
    if (simple_types.contains(name)) types.push_back(Quote(name));
  }
  for (const auto& [object, definition] : original)
    text += fmt::format("\n{}: {}\n{}", object, definition.attributes, definition.expressions);
  values.emplace_back(table.name.schema, std::string(1, '\0') + "schema");
  values.emplace_back(table.name.table, std::string(1, '\0') + "table");
  // The name of a role or a tablespace may contain the table's name, so the roles and the settings
  // are appended without any replacement.
  return fmt::format("{} {} {} {}", absl::StrReplaceAll(text, values), fmt::join(types, ","),
                     fmt::join(unit.roles, ","), steps.front()->entry->settings);
}

}  // namespace

std::vector<size_t> FindTwins(const Script& script, const std::vector<Description>& originals,
                              const std::set<TableName>& simple_types) {
  std::vector<std::vector<const LoadStep*>> steps(script.units.size());
  for (const LoadStep& step : script.steps) steps[step.unit].push_back(&step);
  std::map<std::string, size_t> firsts;
  std::vector<size_t> twins;
  for (size_t unit = 0; unit < script.units.size(); ++unit) {
    const std::optional<std::string> shape =
        ShapeOf(script.units[unit], steps[unit], originals[unit], simple_types);
    twins.push_back(shape ? firsts.try_emplace(*shape, unit).first->second : unit);
  }
  return twins;
}

}  // namespace tablegc::postgres
