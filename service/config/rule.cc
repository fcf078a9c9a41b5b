#include "service/config/rule.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <map>

#include "re2/re2.h"
#include "service/config/scalars.h"
#include "service/core/policy/presets.h"

namespace tablegc::config {
namespace {

// A key whose patterns join those in `target`.
template <typename Reader>
Key Add(std::string_view name, std::vector<Pattern>& target, Reader reader) {
  return {name, [&target, reader](const Value& value) -> absl::Status {
            ASSIGN_OR_RETURN(const std::vector<Pattern> patterns, reader(value));
            target.insert(target.end(), patterns.begin(), patterns.end());
            return absl::OkStatus();
          }};
}

bool HasAny(const Value& mapping, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(keys, [&](auto key) { return mapping.Find(key).has_value(); });
}

absl::StatusOr<Rule> ReadPreset(const Value& value, bool extended) {
  std::vector<std::string_view> names;
  for (const Preset& preset : Presets()) names.push_back(preset.name);
  ASSIGN_OR_RETURN(const size_t index, ReadChoice(value, names));
  return Presets()[index].ToRule(extended);
}

absl::StatusOr<Kind> ReadKind(const Value& value) {
  std::vector<std::string_view> names;
  for (Kind kind : AllOf<Kind>()) {
    if (TraitsOf(kind).relation) names.push_back(Name(kind));
  }
  ASSIGN_OR_RETURN(const size_t index, ReadChoice(value, names));
  return *FromName<Kind>(names[index]);
}

absl::Status SettleWholeSchemas(const Value& value, Rule& rule) {
  if (!HasAny(value, {"whole_schemas", "whole_schemas_regex"})) return absl::OkStatus();
  if (const std::optional<Value> regex = value.Find("regex"))
    return regex->Error(
        "it cannot go with whole_schemas. For the names of schemas, write whole_schemas_regex");
  for (const char* key : {"tables", "preset", "schemas", "kinds", "take_along",
                          "drop_empty_schemas", "allow_extension_tables"}) {
    if (const std::optional<Value> other = value.Find(key)) {
      return other->Error(
          "it cannot go with whole_schemas, which takes all that is in a schema or nothing. Remove "
          "one of the two");
    }
  }
  if (rule.age_from == AgeSource::kPartitionBound) {
    return value.Find("age_from")->Error("a schema has no partition bound");
  }
  rule.kinds = {Kind::kSchema};
  return absl::OkStatus();
}

absl::Status SettleAgeSource(const Value& value, Rule& rule) {
  const std::optional<Value> age_from = value.Find("age_from");
  const bool has_format = value.Find("date_format").has_value();
  if (!age_from) {
    if (has_format) rule.age_from = AgeSource::kName;
  } else if (rule.age_from == AgeSource::kName) {
    if (!rule.date_format) return age_from->Error(R"(name needs a date_format, like "%Y%m%d")");
  } else {
    if (has_format && rule.age_from != AgeSource::kPartitionBound) {
      return age_from->Error("with a date_format, it can only be name or partition_bound");
    }
    if (has_format) rule.bound_format = rule.date_format;
    rule.date_format.reset();  // A preset may have set the format.
  }
  if (!rule.bound_column.empty() && rule.age_from != AgeSource::kPartitionBound) {
    return value.Find("bound_column")->Error("it needs age_from: partition_bound");
  }
  return absl::OkStatus();
}

// Reads a query and removes its closing semicolon, since tablegc puts it inside another query.
absl::StatusOr<std::string> ReadSql(const Value& value) {
  ASSIGN_OR_RETURN(std::string sql, ReadText(value));
  sql.erase(sql.find_last_not_of("; \t\r\n") + 1);
  if (sql.empty()) return value.Error("it is empty");
  return sql;
}

// A folder, or what rclone calls remote:path. A relative path starts at the folder of the
// configuration file.
absl::StatusOr<std::string> ReadDestination(const Value& value) {
  static constexpr LazyRE2 kRemote = {R"(\w[\w.+@ -]*:.*)"};
  ASSIGN_OR_RETURN(std::string text, ReadSecret(value));
  const size_t colon = text.find(':');
  if (!text.empty() && (colon == std::string::npos || text.find('/') < colon))
    return std::filesystem::absolute(std::filesystem::path(value.source().folder) / text)
        .lexically_normal()
        .string();
  if (RE2::FullMatch(text, *kRemote) && text.find("://") == std::string::npos) return text;
  return value.Error(
      "write a folder, or remote:path with a remote from rclone's own configuration. A URL or "
      "options here could put a password on a command line");
}

// A batch's locks do not stop a file or another database from changing. So a table that such a
// registry lets go is quarantined first, and the registry is asked again before the drop.
absl::Status SettleOutsideRegistry(const Value& value, Rule& rule) {
  if (const std::optional<Value> listed = value.Find("unless_listed")) {
    if (HasAny(value, {"unless_in", "registry_database", "allow_empty_registry"}))
      return listed->Error(
          "it cannot go with unless_in, registry_database or allow_empty_registry");
  }
  if (const std::optional<Value> database = value.Find("registry_database")) {
    if (rule.unless_in.empty() == rule.only_in.empty())
      return database->Error("it needs either unless_in or only_in");
    if (rule.registry_database.find('\n') != std::string::npos)
      return database->Error("the name has a line break");
    if (!rule.on_collect.empty())
      return database->Error(
          "it cannot go with on_collect, which has to commit together with the tables' removal");
  }
  if (rule.has_outside_registry() && Destroys(rule.action)) rule.action = Action::kQuarantine;
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadAbsolutePath(const Value& value) {
  ASSIGN_OR_RETURN(const std::string path, ReadPath(value));
  return std::filesystem::absolute(path).lexically_normal().string();
}

// Only a table in quarantine can be archived, so a rule that archives and drops must move its
// tables into quarantine first.
absl::Status SettleArchives(const Value& value, Rule& rule) {
  if (rule.archive_to.empty()) {
    const std::optional<Value> term = value.Find("keep_archives_for");
    return term ? term->Error("it needs archive_to") : absl::OkStatus();
  }
  if (!Destroys(rule.action)) return absl::OkStatus();
  rule.action = Action::kQuarantine;
  rule.keep_for = absl::ZeroDuration();
  return absl::OkStatus();
}

absl::Status CheckSignpost(const Value& value, const Rule& rule) {
  if (!rule.signpost) return absl::OkStatus();
  if (rule.whole_schemas())
    return value.Find("signpost")->Error("a whole schema leaves no place for a signpost");
  if (!Destroys(rule.action)) return absl::OkStatus();
  return value.Find("signpost")->Error("it needs a quarantine, and these tables would be dropped");
}

absl::Status CheckAction(const Value& value, const Rule& rule) {
  if (Acts(rule.action) && !HasAny(value, {"older_than", "idle_for", "keep_last", "keep_size",
                                           "unless_in", "only_in", "unless_listed", "preset"})) {
    return value.Error(
        "to {} tables, a rule needs older_than, idle_for, keep_last or a preset, or else keep_size "
        "or a registry (older_than: 0s means any age)",
        Name(rule.action));
  }
  if (!Quarantines(rule.action)) return absl::OkStatus();
  for (const auto& [key, set] : {std::pair("drop_empty_schemas", rule.drop_empty_schemas),
                                 {"allow_replicated", rule.allow_replicated},
                                 {"allow_extension_tables", rule.allow_extension_tables}}) {
    if (set) {
      return value.Find(key)->Error(
          "it cannot go with action: quarantine, or with archive_to, unless_listed or "
          "registry_database, which imply a quarantine. A restore could not undo it. Remove it, or "
          "use action: drop");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Rule> ReadRule(const Value& value) {
  Rule rule;
  const std::optional<Value> extended = value.Find("extended");
  if (extended && !value.Find("preset")) return extended->Error("it goes only with a preset");
  if (const std::optional<Value> preset = value.Find("preset")) {
    ASSIGN_OR_RETURN(const bool more, extended ? ReadBool(*extended) : false);
    ASSIGN_OR_RETURN(rule, ReadPreset(*preset, more));
    if (HasAny(value, {"tables", "regex"})) rule.tables.clear();
  }
  const bool names_are_reused = rule.idle_for > absl::ZeroDuration();
  RETURN_IF_ERROR(ReadMapping(value, RuleKeys(rule)));

  if (rule.tables.empty())
    return value.Error("a rule needs tables, regex or a preset, or else whole_schemas");
  if (rule.name.empty()) return value.Error("a rule needs a name, for plans and the ledger");
  if (names_are_reused && rule.idle_for == absl::ZeroDuration()) {
    return value.Find("idle_for")
        ->Error(
            "it cannot be 0 with this preset: its producer reuses names, so age alone proves "
            "nothing");
  }
  rule.ignores_use = value.Find("idle_for") && rule.idle_for == absl::ZeroDuration();
  if (const std::optional<Value> from = value.Find("idle_from");
      from && rule.idle_for == absl::ZeroDuration())
    return from->Error("it needs idle_for");
  RETURN_IF_ERROR(SettleWholeSchemas(value, rule));
  RETURN_IF_ERROR(SettleAgeSource(value, rule));
  RETURN_IF_ERROR(SettleOutsideRegistry(value, rule));
  RETURN_IF_ERROR(CheckSignpost(value, rule));
  RETURN_IF_ERROR(SettleArchives(value, rule));
  RETURN_IF_ERROR(CheckAction(value, rule));
  return rule;
}

Keys RuleKeys(Rule& rule) {
  return {
      Set("name", rule.name, ReadText),
      // The preset is read earlier, so that the other keys can override it.
      {"preset", [](const Value&) { return absl::OkStatus(); }},
      Set("extended", rule.extended, ReadBool),
      Set("databases", rule.databases, SomeOf(ReadGlob)),
      Set("schemas", rule.schemas, SomeOf(ReadGlob)),
      Add("tables", rule.tables, SomeOf(ReadGlob)),
      Add("regex", rule.tables, SomeOf(ReadRegex)),
      Add("whole_schemas", rule.tables, SomeOf(ReadGlob)),
      Add("whole_schemas_regex", rule.tables, SomeOf(ReadRegex)),
      Set("kinds", rule.kinds, SomeOf(ReadKind)),
      Set("owners", rule.owners, SomeOf(ReadGlob)),
      Add("exclude", rule.exclude, ListOf(ReadGlob)),
      Set("take_along", rule.take_along, ListOf(ReadEnum<TakeAlong>)),
      Set("older_than", rule.older_than, kAnyDuration),
      Set("idle_for", rule.idle_for, kAnyDuration),
      Set("idle_from", rule.idle_from, ReadEnum<IdleSource>),
      Set("keep_last", rule.keep_last, CountIn{1}),
      Set("keep_size", rule.keep_size, BytesIn{1, int64_t{1} << 60}),
      Set("unless_in", rule.unless_in, ReadSql),
      Set("only_in", rule.only_in, ReadSql),
      Set("registry_database", rule.registry_database, ReadName),
      Set("unless_listed", rule.unless_listed, ReadAbsolutePath),
      Set("allow_empty_registry", rule.allow_empty_registry, ReadBool),
      Set("age_from", rule.age_from, ReadEnum<AgeSource>),
      Set("date_format", rule.date_format, ReadDateFormat),
      Set("bound_column", rule.bound_column, ReadName),
      Set("time_zone", rule.zone, ReadTimeZone),
      Set("action", rule.action, ReadEnum<Action>),
      Set("notice", rule.notice, kAnyDuration),
      Set("keep_for", rule.keep_for, kAnyDuration),
      Set("signpost", rule.signpost, ReadBool),
      Set("on_collect", rule.on_collect, ReadSql),
      Set("archive_to", rule.archive_to, ReadDestination),
      Set("keep_archives_for", rule.keep_archives_for, DurationIn{absl::Seconds(1)}),
      Set("drop_empty_schemas", rule.drop_empty_schemas, ReadBool),
      Set("allow_replicated", rule.allow_replicated, ReadBool),
      Set("allow_extension_tables", rule.allow_extension_tables, ReadBool),
      Set("allow_references", rule.allow_references, ReadBool),
  };
}

absl::StatusOr<std::vector<Rule>> ReadRules(const Value& value) {
  std::vector<Rule> rules;
  if (value.node().kind == Node::Kind::kNull) return rules;
  std::map<std::string, int> lines;
  for (const Value& item : value.Items()) {
    ASSIGN_OR_RETURN(Rule rule, ReadRule(item));
    if (const auto [first, fresh] = lines.emplace(rule.name, item.line()); !fresh) {
      return item.Error("the rule on line {} is also named {}. Give each a name of its own",
                        first->second, rule.name);
    }
    rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace tablegc::config
