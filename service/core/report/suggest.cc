#include "service/core/report/suggest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "common/text/printable.h"
#include "service/core/policy/presets.h"
#include "service/core/report/names.h"

namespace tablegc {
namespace {

// Quotes text for YAML. Single quotes are preferred, because double quotes would double each
// backslash of a regex. But only double quotes can escape an unprintable character.
std::string Yaml(const std::string& text) {
  if (text::Printable(text) == text) return "'" + absl::StrReplaceAll(text, {{"'", "''"}}) + "'";
  std::string quoted = absl::Utf8SafeCHexEscape(text);
  RE2::GlobalReplace(&quoted, R"(\\')", "'");
  return '"' + quoted + '"';
}

// Appends the items to `line`, with commas between them and `end` after the last. Lines are broken
// between items to fit a terminal.
std::string Flow(std::string line, const std::vector<std::string>& items, char end) {
  constexpr size_t kWidth = 96;
  std::string lines;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0 && line.size() + items[i].size() >= kWidth)
      lines += std::exchange(line, "    ") + "\n";
    line += fmt::format("{}{}{}", i > 0 ? " " : "", items[i], i + 1 < items.size() ? ',' : end);
  }
  return lines + line + "\n";
}

// Whether a job may create a table under the suspect's name again. A signpost would make that job
// fail. Producers reuse the names of their working tables, and a counter can start over. But a name
// with a date is not used twice, and a table that nobody uses has no producer.
bool MayBeRecreated(const Suspect& suspect) {
  return !suspect.preset.empty() || suspect.look == Look::kLeftovers ||
         suspect.look == Look::kNumbered || suspect.look == Look::kSchemas ||
         suspect.look == Look::kPartitions || suspect.look == Look::kWritten ||
         (suspect.look == Look::kCopies && !suspect.date_format);
}

std::vector<std::string> KeysOf(const Family& family, const SuggestedRule& rule) {
  std::vector<std::string> keys;
  const auto add_list = [&](std::string_view key, const auto& texts) {
    for (size_t i = 0; const auto& text : texts) {
      const bool first = i++ == 0;
      keys.push_back(fmt::format("{}{}{}", first ? fmt::format("{}: [", key) : "", Yaml(text),
                                 i == texts.size() ? "]" : ""));
    }
  };
  const Suspect& first = family.first();
  if (first.look != Look::kSchemas) add_list("schemas", rule.schemas);
  add_list(first.look == Look::kSchemas ? "whole_schemas_regex" : "regex", rule.regexes);
  if (first.look != Look::kSchemas && rule.kinds != std::set{Kind::kTable}) {
    std::vector<std::string> kinds;
    kinds.reserve(rule.kinds.size());
    for (Kind kind : rule.kinds) kinds.emplace_back(Name(kind));
    add_list("kinds", kinds);
  }
  if (rule.near_live_data) add_list("exclude", kKnownLive);
  if (rule.has_trees) keys.emplace_back("take_along: partitions");
  if (first.look == Look::kPartitions && !first.regex.empty()) {
    keys.emplace_back("age_from: partition_bound");
    if (!first.bound_column.empty()) keys.push_back("bound_column: " + Yaml(first.bound_column));
  }
  if (first.date_format) keys.push_back("date_format: " + Yaml(first.date_format->text()));
  keys.push_back(first.preset.empty()
                     ? fmt::format("older_than: {}d", rule.older_than / absl::Hours(24))
                     : "preset: " + first.preset);
  if (rule.idle_for > absl::ZeroDuration())
    keys.push_back(fmt::format("idle_for: {}d", rule.idle_for / absl::Hours(24)));
  if (!MayBeRecreated(first)) keys.emplace_back("signpost: true");
  keys.emplace_back("action: report");
  return keys;
}

// Returns the family's glob if it matches no unrelated schema, as `pr_*` would match pr_reviews.
// Otherwise returns the name of each schema.
std::set<std::string> SchemasOfRule(const Family& family, const Inventory& inventory) {
  std::set<std::string> names;
  for (const Case& one : family.cases)
    names.insert(inventory.TableOf(one.suspect.root()).name.schema);
  // The glob of a name that is all one hash would match every schema.
  const size_t shortest = std::ranges::min(names, {}, &std::string::size).size();
  const std::string text = family.schema == "*" ? std::string(shortest, '?') + "*" : family.schema;
  const absl::StatusOr<Pattern> glob = Pattern::Glob(text);
  const bool too_wide =
      !glob.ok() || std::ranges::any_of(inventory.survey.schemas, [&](const Schema& schema) {
        if (names.contains(schema.name) || IsReserved(schema.name) || !glob->Matches(schema.name))
          return false;
        return Outline(schema.name).Glob() != family.schema ||
               IsThrowawaySchema(schema.name) != IsThrowawaySchema(*names.begin());
      });
  return too_wide ? names : std::set{text};
}

std::set<std::string> RegexesOfRule(const Family& family, const Inventory& inventory) {
  constexpr size_t kMostNames = 10;
  std::set<std::string> regexes;
  std::map<std::string, Outline> outlines;
  for (const Case& one : family.cases) {
    const Suspect& suspect = one.suspect;
    const std::string& name = inventory.TableOf(suspect.root()).own_name();
    if (!suspect.preset.empty()) break;
    if (suspect.regex.empty()) {
      if (regexes.size() < kMostNames && !one.assessment.contradicted)
        regexes.insert(RE2::QuoteMeta(name));
    } else if (suspect.look == Look::kCopies) {
      regexes.insert(suspect.regex);
    } else {
      const Outline outline(name);
      outlines.try_emplace(outline.Glob(), outline).first->second.Cover(outline);
    }
  }
  for (const auto& [glob, outline] : outlines) regexes.insert(outline.Regex());
  return regexes;
}

// Whether a command line can carry the name so that it means this object alone.
bool CanBeTyped(const TableName& name) {
  const std::string shown = Display(name);
  const bool is_glob =
      name.table.empty() &&
      (name.schema.find_first_of("*?") != std::string::npos || name.schema.starts_with('-'));
  return text::Printable(shown) == shown && !is_glob;
}

}  // namespace

SuggestedRule SuggestRule(const Family& family, const Inventory& inventory) {
  const Suspect& first = family.first();
  SuggestedRule rule = {.schemas = SchemasOfRule(family, inventory),
                        .regexes = RegexesOfRule(family, inventory)};
  for (const Case& one : family.cases) {
    rule.kinds.insert(inventory.TableOf(one.suspect.root()).kind);
    rule.has_trees |= first.look != Look::kSchemas && one.suspect.members.size() > 1;
    // The server counts no use of a view, so `idle_for` would keep every view.
    if (first.look != Look::kViews)
      rule.idle_for = std::max(rule.idle_for, IdlenessNeededBy(one.suspect));
  }
  const bool by_date = first.look == Look::kPartitions || first.look == Look::kDated;
  rule.older_than = first.preset.empty()
                        ? absl::Hours(24) * (by_date ? 30 : 7)
                        : std::ranges::find(Presets(), first.preset, &Preset::name)->older_than;
  // Only a regex such as `.+_bak` can match a name in kKnownLive, so only those rules need the
  // exclusion.
  rule.near_live_data = first.look == Look::kCopies && !first.regex.empty() &&
                        std::ranges::any_of(inventory.survey.entries, [](const Entry& entry) {
                          return IsKnownLive({"", entry.table.name.table});
                        });
  return rule;
}

std::string SuggestRules(std::span<const Family> families, const Inventory& inventory) {
  std::set<std::string> schemas;
  std::set<std::pair<std::set<std::string>, std::string>> selections;
  std::map<std::string, int> names;
  std::string rules;
  for (const Family& family : families) {
    if (std::ranges::all_of(family.cases,
                            [](const Case& one) { return one.assessment.contradicted; }))
      continue;
    const SuggestedRule rule = SuggestRule(family, inventory);
    const std::string& preset = family.first().preset;
    // Families that differ only in their confidence share a rule.
    if (!selections
             .emplace(rule.schemas, fmt::format("{} {}", preset, fmt::join(rule.regexes, " ")))
             .second)
      continue;
    for (const std::string& schema : rule.schemas) schemas.insert(Yaml(schema));
    const std::string name = preset.empty() ? std::string(Name(family.first().look)) : preset;
    const int number = ++names[name];
    std::vector<std::string> keys = KeysOf(family, rule);
    keys.insert(keys.begin(),
                number == 1 ? "name: " + name : fmt::format("name: {}-{}", name, number));
    rules += Flow("  - {", keys, '}');
  }
  if (rules.empty()) return "";
  return Flow("managed_schemas: [", {schemas.begin(), schemas.end()}, ']') + "rules:\n" + rules;
}

SuggestedSweep SuggestSweep(const Garbage& garbage) {
  constexpr size_t kMostNames = 30;
  std::vector<const Case*> sure;
  for (const Family& family : garbage.families) {
    if (family.confidence() != Confidence::kHigh) continue;
    for (const Case& one : family.cases) sure.push_back(&one);
  }
  std::ranges::stable_sort(sure, std::greater(), &Case::bytes);
  SuggestedSweep sweep;
  for (const Case* one : sure) {
    const Suspect& suspect = one->suspect;
    const bool whole = suspect.look == Look::kSchemas;
    const Oids named = Oids(suspect.members).first(whole ? 1 : suspect.members.size());
    const bool fits =
        (whole ? sweep.schemas.size() : sweep.tables.size()) + named.size() <= kMostNames;
    if (!fits || !std::ranges::all_of(named, [&](Oid oid) {
          return CanBeTyped(garbage.inventory.TableOf(oid).name);
        })) {
      sweep.is_partial = true;
      continue;
    }
    if (!whole && MayBeRecreated(suspect)) sweep.signpost = false;
    for (Oid oid : named) {
      const Table& table = garbage.inventory.TableOf(oid);
      whole ? sweep.schemas.push_back(table.name.schema) : sweep.tables.push_back(table.name);
      sweep.has_materialized_views |= table.kind == Kind::kMaterializedView;
    }
  }
  return sweep;
}

}  // namespace tablegc
