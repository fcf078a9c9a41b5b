#include "service/core/policy/stored.h"

#include <algorithm>
#include <string>
#include <utility>

#include "common/status.h"

namespace tablegc {
namespace {

std::vector<std::string> Spell(std::span<const Pattern> patterns) {
  std::vector<std::string> spelled(patterns.size());
  std::ranges::transform(patterns, spelled.begin(), &Pattern::Spell);
  return spelled;
}

absl::StatusOr<Rule> ToRule(const StoredRule& stored) {
  const RegistrySource live = RegistrySource::Read(stored.unless_in);
  Rule rule = {.name = stored.name,
               .take_along = stored.take_along,
               .kinds = stored.kinds,
               .unless_in = live.query,
               .registry_database = live.database,
               .unless_listed = live.file,
               .allow_empty_registry = stored.allow_empty_registry,
               .action = stored.action,
               .keep_for = stored.keep_for,
               .archive_to = stored.archive_to,
               .keep_archives_for = stored.keep_archives_for};
  ASSIGN_OR_RETURN(rule.schemas, CompileAll(stored.schemas, Pattern::Read));
  ASSIGN_OR_RETURN(rule.tables, CompileAll(stored.tables, Pattern::Read));
  ASSIGN_OR_RETURN(rule.owners, CompileAll(stored.owners, Pattern::Read));
  ASSIGN_OR_RETURN(rule.exclude, CompileAll(stored.exclude, Pattern::Read));
  return rule;
}

absl::StatusOr<Policy> ToPolicy(const StoredConfiguration& stored) {
  const Protections& protections = stored.protections;
  Policy policy = {.identity = {stored.name},
                   .min_lease = protections.min_lease,
                   .max_lease = protections.max_lease};
  ASSIGN_OR_RETURN(policy.managed_schemas, Globs(protections.managed_schemas));
  ASSIGN_OR_RETURN(policy.exclude, Globs(protections.exclude));
  std::vector<Rule> rules;
  for (const StoredRule& rule : protections.rules) {
    ASSIGN_OR_RETURN(rules.emplace_back(), ToRule(rule));
  }
  policy.rules = std::move(rules);
  return policy;
}

// The server stores intervals in microseconds. Truncating to that precision makes a value that is
// read back compare equal to the configured value.
absl::Duration AsStored(absl::Duration duration) {
  return absl::Trunc(duration, absl::Microseconds(1));
}

}  // namespace

StoredConfiguration ToStored(const Policy& policy) {
  const auto& [name, default_name, file] = policy.identity;
  Protections protections = {.managed_schemas = policy.ManagedGlobs(),
                             .min_lease = AsStored(policy.min_lease),
                             .max_lease = AsStored(policy.max_lease)};
  for (const Pattern& glob : policy.exclude) protections.exclude.push_back(glob.text());
  for (const Rule& rule : policy.rules) {
    protections.rules.push_back({rule.name, Spell(rule.schemas), Spell(rule.tables),
                                 Spell(rule.owners), Spell(rule.exclude), rule.kinds,
                                 rule.take_along, rule.action, AsStored(rule.keep_for),
                                 rule.archive_to, AsStored(rule.keep_archives_for),
                                 rule.live_source().Spell(), rule.allow_empty_registry});
  }
  return {.name = name,
          .file = name == default_name ? file : "",
          .protections = std::move(protections)};
}

bool Supersedes(const Policy& policy, const StoredConfiguration& stored) {
  if (!policy.from_file) return false;
  if (policy.stands_alone && policy.only_looks) return true;
  const auto& [name, default_name, file] = policy.identity;
  if (stored.name == name || stored.name == default_name) return true;
  if (stored.name == kUnknownConfiguration) {
    const std::vector<std::string> globs = policy.ManagedGlobs();
    return std::ranges::find_first_of(globs, stored.protections.managed_schemas) != globs.end();
  }
  // A container has a new host name at each start, and so a new default name. A configuration with
  // the same file and equal protections is therefore replaced, which lifts no protection.
  return !file.empty() && stored.file == file && stored.protections == ToStored(policy).protections;
}

absl::StatusOr<Configurations> AsSeenBy(const Policy& policy,
                                        std::span<const StoredConfiguration> stored) {
  Configurations seen;
  for (const StoredConfiguration& configuration : stored) {
    if (Supersedes(policy, configuration)) {
      seen.own_is_stored |= configuration.protections == ToStored(policy).protections;
    } else {
      ASSIGN_OR_RETURN(seen.others.emplace_back(), ToPolicy(configuration));
    }
  }
  return seen;
}

}  // namespace tablegc
