#include "service/core/survey/references.h"

#include <algorithm>
#include <map>
#include <string>

#include "common/status.h"
#include "fmt/format.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// Whether a reference in code keeps this table. That depends on the rule that has made the table
// due, or has quarantined it. If this policy does not have the rule that quarantined the table,
// nothing says that references may be ignored, so they count.
bool HeedsReferences(const Entry& entry, const Policy& policy) {
  if (entry.table.name.table.empty()) return false;
  const Quarantine* mark = entry.table.quarantine();
  if (mark == nullptr) return entry.verdict.rule && !entry.verdict.rule->allow_references;
  const bool at_rest = mark->stage == Stage::kQuarantined && Quarantines(mark->action);
  if (!at_rest || mark->flag_lifted || !mark->leased_by.empty()) return false;
  const Rule* rule = policy.FindRule(mark->cause.source);
  return rule ? !rule->allow_references : IsByRule(mark->cause.reason);
}

// Removes each quarantined entry whose original name is in use again. Code that uses the name now
// means the new table.
absl::Status LeaveOutIfNameIsReused(Catalog& catalog, std::vector<const Entry*>& entries) {
  const auto quarantined = std::ranges::partition(
      entries, [](const Entry* entry) { return !entry->table.quarantine(); });
  if (quarantined.empty()) return absl::OkStatus();
  const std::vector<const Entry*> moved(quarantined.begin(), quarantined.end());
  entries.erase(quarantined.begin(), quarantined.end());
  std::vector<TableName> names(moved.size());
  std::ranges::transform(moved, names.begin(),
                         [](const Entry* entry) { return entry->table.known_as(); });
  ASSIGN_OR_RETURN(const std::vector<Oid> successors, catalog.Find(Lookup::kNameHolder, names));
  for (size_t i = 0; i < moved.size(); ++i) {
    if (successors[i] == 0) entries.push_back(moved[i]);
  }
  return absl::OkStatus();
}

Tie TieTo(const Entry& entry, const MentionIndex::Source& source) {
  return {.table = entry.oid(),
          .what = source.what + " names it",
          .other = source.function,
          .by_name = true};
}

// Returns the functions that use `name` without a schema, and whose own schema has no such
// relation. Any other function is taken to mean the table in its own schema. Otherwise one tenant's
// functions would block every other tenant's schema.
absl::StatusOr<std::vector<size_t>> FindOutwardSources(Catalog& catalog, const MentionIndex& index,
                                                       const std::string& name) {
  std::vector<size_t> sources;
  std::vector<TableName> beside;
  for (const auto& [schema, source] : index.by_name.at(name)) {
    if (!schema.empty()) continue;
    sources.push_back(source);
    beside.push_back({index.sources[source].schema, name});
  }
  if (sources.empty()) return sources;
  ASSIGN_OR_RETURN(const std::vector<Oid> found, catalog.Find(Lookup::kNameHolder, beside));
  std::vector<size_t> outward;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (found[i] == 0) outward.push_back(sources[i]);
  }
  return outward;
}

absl::Status AddTiesOf(Catalog& catalog, const Survey& survey, const MentionIndex& index,
                       std::span<const Entry* const> entries, std::vector<Tie>& ties) {
  std::map<std::string, std::vector<size_t>> outward;  // By name.
  for (const Entry* entry : entries) {
    const TableName& name = entry->table.known_as();
    const auto mentions = index.by_name.find(name.table);
    if (mentions == index.by_name.end()) continue;
    const bool goes_with_its_schema = HandlingOf(survey, *entry).is_carried();
    for (const auto& [schema, place] : mentions->second) {
      const MentionIndex::Source& source = index.sources[place];
      if (goes_with_its_schema && source.schema == entry->table.name.schema)
        continue;  // The function is removed with the same schema.
      if (schema == name.schema || (schema.empty() && !goes_with_its_schema))
        ties.push_back(TieTo(*entry, source));
    }
    if (!goes_with_its_schema || !IsRelation(entry->oid())) continue;
    if (!outward.contains(name.table)) {
      ASSIGN_OR_RETURN(outward[name.table], FindOutwardSources(catalog, index, name.table));
    }
    for (size_t place : outward.at(name.table)) ties.push_back(TieTo(*entry, index.sources[place]));
  }
  return absl::OkStatus();
}

// pg_partman's configuration names the parents of its sets, and their templates.
bool MayBeInPartman(const Table& table, const Mentions& mentions) {
  return !mentions.partman_schema.empty() &&
         (table.has_children || table.name.schema == mentions.partman_schema);
}

absl::Status AddTiesOfAll(Catalog& catalog, const Survey& survey, const Mentions& mentions,
                          std::span<const Entry* const> entries, std::vector<Tie>& ties) {
  for (const auto& index : mentions.indexes)
    RETURN_IF_ERROR(AddTiesOf(catalog, survey, *index, entries, ties));
  for (const Entry* entry : entries) {
    if (entry->table.quarantine() || !MayBeInPartman(entry->table, mentions)) continue;
    ties.push_back({.table = entry->oid(),
                    .what = fmt::format("pg_partman's part_config may name it, and tablegc may not "
                                        "read that (to let it, run: {})",
                                        mentions.partman_grant),
                    .by_name = true});
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadMentions(Catalog& catalog, Survey& survey) {
  if (survey.mentions || std::ranges::all_of(survey.policy->rules, &Rule::allow_references))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(survey.mentions, catalog.ReadMentions());
  return absl::OkStatus();
}

absl::Status AddReferenceTies(Catalog& catalog, Survey& survey, Oids candidates,
                              std::vector<Tie>& ties) {
  std::vector<const Entry*> entries;
  for (Oid oid : candidates) {
    if (const Entry* entry = survey.Find(oid); entry && HeedsReferences(*entry, *survey.policy))
      entries.push_back(entry);
  }
  RETURN_IF_ERROR(LeaveOutIfNameIsReused(catalog, entries));
  if (entries.empty()) return absl::OkStatus();
  if (!survey.mentions) {
    ASSIGN_OR_RETURN(survey.mentions, catalog.ReadMentions());
  }
  return AddTiesOfAll(catalog, survey, *survey.mentions, entries, ties);
}

absl::Status AddEveryReferenceTie(Catalog& catalog, const Survey& survey, const Mentions& mentions,
                                  Oids tables, std::vector<Tie>& ties) {
  std::vector<const Entry*> entries;
  for (Oid oid : tables) {
    if (IsRelation(oid)) entries.push_back(survey.Find(oid));
  }
  return AddTiesOfAll(catalog, survey, mentions, entries, ties);
}

}  // namespace tablegc
