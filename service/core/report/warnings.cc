#include "service/core/report/warnings.h"

#include <algorithm>
#include <set>
#include <span>

#include "absl/strings/ascii.h"
#include "common/text/spelling.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc {
namespace {

// The most patterns of each kind that are checked, since each check reads all names.
constexpr size_t kMaxChecked = 100;

void AddMissingSchemas(const Survey& survey, std::vector<std::string>& warnings) {
  std::vector<std::string_view> names;
  for (const Schema& schema : survey.schemas) {
    if (!IsReserved(schema.name)) names.push_back(schema.name);
  }
  const Policy& policy = *survey.policy;
  std::vector<Pattern> wanted = policy.managed_schemas;
  for (const Rule& rule : policy.rules)
    wanted.insert(wanted.end(), rule.schemas.begin(), rule.schemas.end());
  std::set<std::string> missing;
  for (const Pattern& schema : std::span(wanted).first(std::min(wanted.size(), kMaxChecked))) {
    // Only literal names get a warning, since a glob may be meant for schemas that do not
    // exist yet.
    if (schema.is_literal() && policy.Manages(schema.text()) &&
        std::ranges::count(names, schema.text()) == 0) {
      missing.insert(schema.text());
    }
  }
  for (const std::string& schema : missing) {
    // We suggest a similar name only for a long name without digits. Any two short or numbered
    // names are similar, and the suggested schema may well contain live data.
    const bool telling = schema.size() > 5 && std::ranges::none_of(schema, absl::ascii_isdigit);
    const auto nearest = telling ? text::Nearest(schema, names) : std::nullopt;
    warnings.push_back(fmt::format("There is no schema {}.{}", schema,
                                   nearest ? fmt::format(" Did you mean {}?", *nearest) : ""));
  }
}

// SQL folds names to lower case, and patterns do not.
void AddExclusionsInWrongCase(const Survey& survey, std::vector<std::string>& warnings) {
  std::vector<Pattern> exclusions = survey.policy->exclude;
  for (const Rule& rule : survey.policy->rules)
    exclusions.insert(exclusions.end(), rule.exclude.begin(), rule.exclude.end());
  const auto names_any = [&](const Pattern& pattern) {
    return std::ranges::any_of(survey.entries, [&](const Entry& entry) {
      const TableName& name = entry.table.known_as();
      return pattern.Matches(name.table.empty() ? name.schema : name.table) ||
             pattern.Matches(name.schema + "." + name.table);
    });
  };
  size_t checked = 0;
  for (const Pattern& exclusion : exclusions) {
    const std::string lower = absl::AsciiStrToLower(exclusion.text());
    if (lower == exclusion.text() || ++checked > kMaxChecked) continue;
    if (names_any(exclusion) || !names_any(Pattern::Glob(lower).value())) continue;
    warnings.push_back(
        fmt::format("The exclusion {} names no table, since case matters. Did you mean {}?",
                    exclusion.text(), lower));
  }
}

}  // namespace

std::vector<std::string> ServiceWarnings(const Policy& policy, const ServerLoad& server_load) {
  std::vector<std::string> warnings;
  if (!policy.reload_problem.empty()) warnings.push_back(policy.reload_problem);
  if (!server_load.stalled_by.empty()) {
    warnings.push_back("For now " + DescribeStall(server_load.stalled_by) + ".");
  }
  return warnings;
}

void AddUnstoredProtections(const Survey& survey, std::vector<std::string>& warnings) {
  const Policy& policy = *survey.policy;
  if (!policy.from_file || !policy.only_looks ||
      (survey.configurations && survey.configurations->own_is_stored))
    return;
  const bool protects =
      !policy.exclude.empty() || std::ranges::any_of(policy.rules, [](const Rule& rule) {
        return !rule.exclude.empty() || !rule.archive_to.empty() || !rule.live_source().empty();
      });
  if (!protects) return;
  warnings.emplace_back(
      "This version of the configuration is not stored in the database yet, so a sweep or another "
      "configuration would not respect it. Its first run stores it, and so does `tablegc "
      "migrate`.");
}

std::vector<std::string> ConfigurationWarnings(const Survey& survey) {
  std::vector<std::string> warnings = survey.policy->doubts;
  for (const auto& [rule, consulted] : survey.registries) {
    if (!consulted.doubt.empty())
      warnings.push_back(fmt::format("Rule {} takes nothing, because {}.", rule, consulted.doubt));
  }
  if (survey.is_review) {
    warnings.emplace_back(
        "This role can only read, so the plan does not show whether tablegc's own role may drop "
        "these tables, or may run on_collect.");
  }
  AddUnstoredProtections(survey, warnings);
  AddMissingSchemas(survey, warnings);
  AddExclusionsInWrongCase(survey, warnings);
  return warnings;
}

std::string DescribeBusySessions(const Survey& survey) {
  int64_t tables = 0;
  const Entry* example = nullptr;
  for (const Entry& entry : survey.entries) {
    if (entry.verdict.reason != Reason::kBusySession) continue;
    ++tables;
    if (example == nullptr && entry.verdict.blocker == 0) example = &entry;
  }
  if (example == nullptr) return "";
  return fmt::format("Busy sessions keep {} from being proven idle. For {}: {}.",
                     text::Plural(tables, "table"), Display(example->table.known_as()),
                     std::string(example->verdict.obstacle));
}

}  // namespace tablegc
