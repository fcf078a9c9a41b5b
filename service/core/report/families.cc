#include "service/core/report/families.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace tablegc {

Garbage FindGarbage(Inventory inventory) {
  Garbage garbage = {.inventory = std::move(inventory)};
  const Inventory& facts = garbage.inventory;
  garbage.activities = FindActivities(facts);

  using Key = std::tuple<std::string, std::string, Look, std::string, std::string, Confidence>;
  std::map<Key, Family> families;
  for (Suspect& suspect : FindSuspects(facts, garbage.activities)) {
    Case one = {.assessment = Assess(suspect, facts, garbage.activities)};
    for (Oid oid : suspect.members) one.bytes += facts.TableOf(oid).pages * kPageBytes;
    const std::string& schema = facts.TableOf(suspect.root()).name.schema;
    // A rule that lists names selects them in each of its schemas, so it gets only one schema.
    const bool by_names = suspect.regex.empty() && suspect.preset.empty();
    Family& family =
        families[{by_names ? schema : suspect.schema_glob, suspect.glob, suspect.look,
                  suspect.date_format ? suspect.date_format->text() : "",
                  by_names ? "names" : suspect.bound_column, one.assessment.confidence}];
    family.schema = family.cases.empty() || family.schema == schema ? schema : suspect.schema_glob;
    family.bytes += one.bytes;
    one.suspect = std::move(suspect);
    family.cases.push_back(std::move(one));
  }
  for (auto& [key, family] : families) {
    if (!std::ranges::is_sorted(family.cases, std::greater(), &Case::bytes))
      std::ranges::stable_sort(family.cases, std::greater(), &Case::bytes);
    garbage.families.push_back(std::move(family));
  }
  std::ranges::stable_sort(garbage.families, std::greater(), [](const Family& family) {
    return std::pair(family.bytes, family.cases.size());
  });
  return garbage;
}

}  // namespace tablegc
