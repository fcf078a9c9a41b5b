#include "service/config/rule_options.h"

#include <array>

#include "service/config/rule.h"

namespace tablegc::config {
namespace {

using enum RuleOption::Form;

constexpr auto kRuleOptions = std::to_array<RuleOption>({
    {"--match", "tables", kList, "GLOB", "Names of the tables to take"},
    {"--regex", "regex", kList, "REGEX", "The same, as regular expressions"},
    {"--preset", "preset", kValue, "NAME", "The leftovers of a known producer, such as dbt"},
    {"--extended", "extended", kFlag, "",
     "With a preset: also the producer's newer names, and its views"},
    {"--whole-schema", "whole_schemas", kList, "GLOB", "Schemas to take with all that is in them"},
    {"--whole-schema-regex", "whole_schemas_regex", kList, "REGEX",
     "The same, as regular expressions"},
    {"--kinds", "kinds", kWords, "KIND",
     "table (the default), view, materialized_view, foreign_table"},
    {"--role", "owners", kList, "GLOB", "Only what these roles own"},
    {"--exclude", "exclude", kList, "GLOB", "Names to keep"},
    {"--take-along", "take_along", kWords, "WHAT",
     "Also take the tables' partitions or views, whatever those are named"},
    {"--older-than", "older_than", kValue, "DURATION",
     "Only tables older than this, such as 7d; 0s means any age"},
    {"--idle-for", "idle_for", kValue, "DURATION",
     "Neither read nor written for this long; 0s also takes tables that are in use"},
    {"--idle-from", "idle_from", kValue, "SOURCE",
     "first_seen counts from the first sweep with --yes; server also uses the server's own "
     "records"},
    {"--keep-last", "keep_last", kValue, "N", "Spare this many of the newest in each family"},
    {"--keep-size", "keep_size", kValue, "SIZE",
     "Spare the most recently used tables, up to this total size"},
    {"--unless-in", "unless_in", kValue, "SQL", "A query that gives the names of live tables"},
    {"--only-in", "only_in", kValue, "SQL", "A query that gives the names of garbage"},
    {"--registry-database", "registry_database", kValue, "NAME",
     "Run that query in another database of the server"},
    {"--unless-listed", "unless_listed", kValue, "FILE",
     "A list of live tables, or dbt's manifest.json"},
    {"--allow-empty-registry", "allow_empty_registry", kFlag, "",
     "Go ahead if --unless-in names none of the tables"},
    {"--age-from", "age_from", kValue, "SOURCE",
     "server (the default), first_seen, name or partition_bound"},
    {"--date-format", "date_format", kValue, "FORMAT",
     "How a name or a bound gives its date, such as %Y%m%d"},
    {"--bound-column", "bound_column", kValue, "NAME",
     "The column whose CHECK dates an inheritance child"},
    {"--time-zone", "time_zone", kValue, "ZONE",
     "The time zone of dates in names and bounds; UTC by default"},
    {"--signpost", "signpost", kFlag, "",
     "With --quarantine: make a query on the old name say where the table is, and flag the table"},
    {"--on-collect", "on_collect", kValue, "SQL",
     "A statement to run with each batch; it receives the tables' names"},
    {"--archive-to", "archive_to", kValue, "PLACE",
     "Archive them to this folder or rclone remote before the drop"},
    {"--keep-archives-for", "keep_archives_for", kValue, "DURATION",
     "A sweep after this long deletes the archives; by default they are kept"},
    {"--drop-empty-schemas", "drop_empty_schemas", kFlag, "",
     "Also drop the schemas that this leaves empty"},
    {"--allow-replicated", "allow_replicated", kFlag, "",
     "Also drop tables in a publication or a subscription"},
    {"--allow-extension-tables", "allow_extension_tables", kFlag, "",
     "Also drop tables that an extension works on"},
    {"--allow-references", "allow_references", kFlag, "",
     "Also take tables that a function or a job names"},
});

// The shell has divided the words already, so a value counts as quoted.
Node Scalar(const std::string& text) {
  return {.kind = Node::Kind::kScalar, .text = text, .quoted = true};
}

}  // namespace

std::span<const RuleOption> RuleOptions() { return kRuleOptions; }

absl::StatusOr<Rule> ReadRuleOptions(const GivenRuleOptions& given) {
  Node rule = {.kind = Node::Kind::kMapping};
  const auto add = [&rule](const std::string& key, Node value) {
    rule.children.push_back(Scalar(key));
    rule.children.push_back(std::move(value));
  };
  for (const auto& [key, set] : given.flags) {
    if (set) add(key, Scalar("true"));
  }
  for (const auto& [key, text] : given.values) {
    if (!text.empty()) add(key, Scalar(text));
  }
  for (const auto& [key, texts] : given.lists) {
    Node list = {.kind = Node::Kind::kList};
    for (const std::string& text : texts) list.children.push_back(Scalar(text));
    if (!texts.empty()) add(key, std::move(list));
  }
  Source source;
  for (const RuleOption& option : kRuleOptions) source.options[option.key] = option.name;
  return ReadRule(Value(source, rule));
}

}  // namespace tablegc::config
