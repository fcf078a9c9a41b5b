#include "service/core/report/stored_protections.h"

#include <algorithm>
#include <set>
#include <string>

#include "common/clock.h"
#include "common/remedy.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "service/core/policy/registry_source.h"

namespace tablegc {
namespace {

std::string Describe(const Protections& protections) {
  std::string words = fmt::format("It manages {}.", fmt::join(protections.managed_schemas, ", "));
  if (!protections.exclude.empty())
    words += fmt::format(" It excludes {}.", fmt::join(protections.exclude, ", "));
  for (const StoredRule& rule : protections.rules) {
    std::vector<Pattern> excluded;
    for (const std::string& spelled : rule.exclude) {
      if (const absl::StatusOr<Pattern> pattern = Pattern::Read(spelled); pattern.ok())
        excluded.push_back(*pattern);
    }
    if (!excluded.empty()) words += fmt::format(" Rule {} excludes {}.", rule.name, Join(excluded));
    if (!rule.archive_to.empty())
      words += fmt::format(" Rule {} demands an archive in {}.", rule.name, rule.archive_to);
    if (!rule.unless_in.empty())
      words += fmt::format(" Rule {} keeps what its {} names.", rule.name,
                           RegistrySource::Read(rule.unless_in).key());
  }
  if (protections.min_lease > absl::ZeroDuration())
    words += fmt::format(" Leases last at least {}.", text::SpellDuration(protections.min_lease));
  if (protections.max_lease < absl::InfiniteDuration())
    words += fmt::format(" Leases last at most {}.", text::SpellDuration(protections.max_lease));
  return words;
}

Finding Check(const StoredConfiguration& stored, absl::Time now) {
  constexpr absl::Duration kLongUnused = absl::Hours(30 * 24);
  const std::string forget = fmt::format(
      "If it is gone for good, use `tablegc forget-configuration` with the name {}.", stored.name);
  if (stored.name == kUnknownConfiguration) {
    return {"protections", Severity::kWarning,
            fmt::format("a configuration managed {} before the upgrade. Its exclusions are not "
                        "known yet, so nothing else takes a table there",
                        fmt::join(stored.protections.managed_schemas, ", ")),
            "Start that service with this version of tablegc. " + forget};
  }
  const bool unused = now - stored.used_at > kLongUnused;
  return {"protections", unused ? Severity::kWarning : Severity::kOk,
          fmt::format("configuration {} was last used at {}. {}", stored.name,
                      FormatUtc(stored.used_at), Describe(stored.protections)),
          unused ? forget : ""};
}

// Warns of tables in quarantine whose old schema no configuration manages. The tables that a
// command has quarantined are left out, because a later sweep or run drops them without any
// configuration.
void CheckOrphans(const Survey& survey, std::vector<Finding>& findings) {
  std::set<std::string> schemas;
  for (const auto& [table, verdict, root] : survey.entries) {
    const Quarantine* mark = table.quarantine();
    if (mark == nullptr || verdict.reason != Reason::kUnmanaged) continue;
    if (mark->cause.source == "sweep" || mark->cause.source == kByHand) continue;
    const auto manages = [&](const Policy& other) { return other.Manages(mark->origin.schema); };
    if (std::ranges::none_of(survey.policies().others, manages))
      schemas.insert(Display(mark->origin.schema));
  }
  if (schemas.empty()) return;
  findings.push_back({"protections", Severity::kWarning,
                      fmt::format("tables from {} are in quarantine, and will stay there, since no "
                                  "configuration manages their schema",
                                  fmt::join(schemas, ", ")),
                      "Restore them, or add their schema to managed_schemas."});
}

}  // namespace

void CheckStoredProtections(const Survey& survey, std::span<const StoredConfiguration> stored,
                            std::vector<Finding>& findings) {
  for (const StoredConfiguration& configuration : stored)
    findings.push_back(Check(configuration, survey.control.now));
  CheckOrphans(survey, findings);
}

}  // namespace tablegc
