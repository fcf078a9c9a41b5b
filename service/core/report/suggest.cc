#include "service/core/report/suggest.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/escaping.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "re2/re2.h"
#include "service/core/policy/presets.h"
#include "service/core/survey/evidence.h"
#include "service/core/survey/judge.h"

namespace tablegc {
namespace {

constexpr size_t kMaxFamilies = 100;

// Looker, SQLMesh, dlt, pg_repack and Airbyte keep live data under names that look like garbage.
bool IsKnownLive(const TableName& name) {
  return name.table.starts_with("LR$") || name.table.starts_with("_airbyte_raw_") ||
         name.schema.starts_with("sqlmesh__") || name.schema.ends_with("_staging") ||
         name.schema == "repack";
}

std::string Generalise(std::string name) {
  static const RE2 kVarying(R"([0-9a-f]{8,}|\d+)");
  static const RE2 kAdjacent(R"(\*(?:[-_]?\*)+)");
  RE2::GlobalReplace(&name, kVarying, "*");
  RE2::GlobalReplace(&name, kAdjacent, "*");
  return name;
}

std::string Yaml(const std::string& text) {
  std::string quoted = absl::Utf8SafeCHexEscape(text);
  RE2::GlobalReplace(&quoted, R"(\\')", "'");
  return '"' + quoted + '"';
}

}  // namespace

std::vector<Family> FindFamilies(const Survey& survey) {
  std::vector<Rule> presets;
  for (const Preset& preset : Presets()) presets.push_back(preset.ToRule());

  std::map<std::pair<std::string, std::string>, Family> by_name;
  for (const auto& [table, verdict, root] : survey.entries) {
    if (table.kind != Kind::kTable || table.is_partition() || IsKnownLive(table.name)) continue;
    const auto preset = std::find_if(presets.begin(), presets.end(),
                                     [&](const Rule& rule) { return rule.Selects(table); });
    const bool known = preset != presets.end();
    const std::string schema = Generalise(table.name.schema);
    const std::string glob = known ? Join(preset->tables) : Generalise(table.name.table);
    Family& family = by_name[{schema, glob}];
    // A family within one schema names that schema exactly.
    family.schema =
        family.tables == 0 || family.schema == table.name.schema ? table.name.schema : schema;
    family.glob = glob;
    family.preset = known ? preset->name : "";
    family.managed |= verdict.reason != Reason::kUnmanaged;
    ++family.tables;
    family.bytes += table.pages * kPageBytes;
    if (const Age age = BestAge(table);
        age.evidence != Evidence::kFirstSeen || table.sighting_stored) {
      family.oldest = std::min(family.oldest, age.since);
      family.newest = std::max(family.newest, age.since);
    }
  }

  std::vector<Family> families;
  for (auto& [name, family] : by_name) {
    const bool generated = family.tables > 1 && family.glob.find('*') != std::string::npos;
    if (generated || !family.preset.empty()) families.push_back(std::move(family));
  }
  std::stable_sort(families.begin(), families.end(),
                   [](const Family& a, const Family& b) { return a.tables > b.tables; });
  families.resize(std::min(families.size(), kMaxFamilies));
  return families;
}

std::string SuggestRules(const std::vector<Family>& families) {
  std::set<std::string> schemas;
  std::string rules;
  for (const Family& family : families) {
    schemas.insert(Yaml(family.schema));
    const bool known = !family.preset.empty();
    rules += fmt::format("  - name: {}\n    schemas: [{}]\n",
                         Yaml(family.schema + "." + (known ? family.preset : family.glob)),
                         Yaml(family.schema));
    rules += known ? fmt::format("    preset: {}\n", family.preset)
                   : fmt::format("    tables: [{}]\n    older_than: 7d\n", Yaml(family.glob));
    rules += "    action: report\n";
  }
  if (rules.empty()) return "";
  return fmt::format("managed_schemas: [{}]\nrules:\n{}", fmt::join(schemas, ", "), rules);
}

}  // namespace tablegc
