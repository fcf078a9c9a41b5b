#include "service/core/report/suggest.h"

#include <fmt/format.h>

#include <re2/re2.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "common/text/printable.h"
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

std::vector<std::string> KeysOf(const Family& family) {
  std::vector<std::string> keys;
  const auto add_list = [&](std::string_view key, const auto& texts) {
    for (size_t i = 0; const auto& text : texts) {
      const bool first = i++ == 0;
      keys.push_back(fmt::format("{}{}{}", first ? fmt::format("{}: [", key) : "", Yaml(text),
                                 i == texts.size() ? "]" : ""));
    }
  };
  add_list(family.look == Look::kSchemas ? "whole_schemas" : "schemas", family.schemas);
  add_list("regex", family.regexes);
  if (family.near_live_data) add_list("exclude", kKnownLive);
  if (family.has_trees) keys.emplace_back("take_along: partitions");
  if (family.look == Look::kPartitions) keys.emplace_back("age_from: partition_bound");
  if (family.date_format) keys.push_back("date_format: " + Yaml(family.date_format->text()));
  keys.push_back(family.preset.empty()
                     ? fmt::format("older_than: {}d", family.older_than() / absl::Hours(24))
                     : "preset: " + family.preset);
  keys.emplace_back("action: report");
  return keys;
}

}  // namespace

std::string SuggestRules(std::span<const Family> families) {
  std::set<std::string> schemas;
  std::map<std::string, int> names;
  std::string rules;
  for (const Family& family : families) {
    for (const std::string& schema : family.schemas) schemas.insert(Yaml(schema));
    const std::string name = family.preset.empty() ? std::string(Name(family.look)) : family.preset;
    const int number = ++names[name];
    std::vector<std::string> keys = KeysOf(family);
    keys.insert(keys.begin(),
                number == 1 ? "name: " + name : fmt::format("name: {}-{}", name, number));
    rules += Flow("  - {", keys, '}');
  }
  if (rules.empty()) return "";
  return Flow("managed_schemas: [", {schemas.begin(), schemas.end()}, ']') + "rules:\n" + rules;
}

}  // namespace tablegc
