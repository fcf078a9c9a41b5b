#include "service/app/compare.h"

#include <map>
#include <tuple>

#include "client/cli/invocation.h"
#include "client/cli/table_commands.h"
#include "client/cli/terminal.h"
#include "client/cli/words.h"
#include "client/client.h"
#include "common/status.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "service/app/local_service.h"
#include "service/config/config.h"

namespace tablegc {
namespace {

// What a configuration does with a table. Both fields are empty if it keeps the table.
struct Treatment {
  std::string action;
  std::string rule;
};

struct Difference {
  Treatment own;
  Treatment other;
};

// The key is the database, the table's name, and its present name, which differs in quarantine.
using Differences = std::map<std::tuple<std::string, std::string, std::string>, Difference>;

absl::Status AddSide(const CompareOptions& options, const std::string& path,
                     Treatment Difference::* side, Differences& differences) {
  LocalService service;
  ASSIGN_OR_RETURN(const auto channel,
                   service.Start({.config_path = path, .only_looks = true, .stands_alone = true}));
  const cli::Invocation invocation(client::Client(channel), options.database, /*json=*/true, "",
                                   Reader::kCommand);
  ASSIGN_OR_RETURN(const std::vector<std::string> databases, invocation.Databases());
  for (const std::string& database : databases) {
    v1::ListTablesRequest request;
    request.set_database(database);
    request.set_members(true);
    cli::SelectUpcoming(request, options.within);
    ASSIGN_OR_RETURN(const v1::ListTablesResponse list, invocation.client().ListAll(request));
    for (const v1::Table& table : list.tables()) {
      differences[{database, cli::KnownAs(table), table.name()}].*
          side = {cli::Word(table.action()), table.rule()};
    }
  }
  return absl::OkStatus();
}

// Each rule in words, in the configuration and in the other one. The text is empty where a
// configuration has no rule of that name.
using RuleTexts = std::map<std::string, std::pair<std::string, std::string>>;

// A changed rule may take the same tables as before, but sooner or with less of a way back.
absl::StatusOr<RuleTexts> FindChangedRules(const CompareOptions& options) {
  ASSIGN_OR_RETURN(const Config own, LoadConfig(options.config_path, BackEnd::kPostgres));
  ASSIGN_OR_RETURN(const Config other, LoadConfig(options.other_path, BackEnd::kPostgres));
  RuleTexts texts;
  for (const Rule& rule : own.policy.rules) texts[rule.name].first = Describe(rule);
  for (const Rule& rule : other.policy.rules) texts[rule.name].second = Describe(rule);
  std::erase_if(texts, [](const auto& entry) { return entry.second.first == entry.second.second; });
  return texts;
}

std::string InWords(const Treatment& treatment) {
  if (treatment.action.empty()) return "keep";
  return treatment.action + (treatment.rule.empty() ? "" : " (rule " + treatment.rule + ")");
}

void PrintAsText(const CompareOptions& options, const Differences& differences,
                 const RuleTexts& rules) {
  const std::string when = options.within > absl::ZeroDuration()
                               ? "within " + text::SpellDuration(options.within)
                               : "now";
  cli::Lines lines = {fmt::format("{} would treat {} differently from {} {}{}", options.config_path,
                                  text::Plural(differences.size(), "table"), options.other_path,
                                  when, differences.empty() ? "." : ":")};
  for (const auto& [key, difference] : differences) {
    lines.push_back(fmt::format("  {} in {}: {}, instead of {}", std::get<1>(key), std::get<0>(key),
                                InWords(difference.own), InWords(difference.other)));
  }
  for (const auto& [name, texts] : rules) {
    lines.push_back(fmt::format("Rule {} differs:", name));
    if (!texts.second.empty()) lines.push_back("  - " + texts.second);
    if (!texts.first.empty()) lines.push_back("  + " + texts.first);
  }
  for (const std::string& line : lines) fmt::print("{}\n", text::Printable(line));
}

void PrintAsJson(const Differences& differences, const RuleTexts& rules) {
  cli::JsonWriter json;
  json.BeginObject().Key("differences").BeginArray();
  for (const auto& [key, difference] : differences) {
    const auto add = [&json](const std::string& prefix, const Treatment& treatment) {
      json.Key(prefix + "action").String(treatment.action.empty() ? "keep" : treatment.action);
      json.Key(prefix + "rule").String(treatment.rule);
    };
    json.BeginObject().Key("database").String(std::get<0>(key));
    json.Key("name").String(std::get<1>(key));
    add("", difference.own);
    add("other_", difference.other);
    json.EndObject();
  }
  json.EndArray().Key("changed_rules").BeginArray();
  for (const auto& [name, texts] : rules) {
    json.BeginObject().Key("name").String(name).Key("description").String(texts.first);
    json.Key("other_description").String(texts.second).EndObject();
  }
  json.EndArray().EndObject().Flush();
  fmt::print("\n");
}

}  // namespace

absl::Status ComparePlans(const CompareOptions& options) {
  ASSIGN_OR_RETURN(const RuleTexts rules, FindChangedRules(options));
  Differences differences;
  RETURN_IF_ERROR(AddSide(options, options.other_path, &Difference::other, differences));
  RETURN_IF_ERROR(AddSide(options, options.config_path, &Difference::own, differences));
  // A rule that has only been renamed makes no difference.
  std::erase_if(differences, [](const auto& entry) {
    return entry.second.own.action == entry.second.other.action;
  });
  options.json ? PrintAsJson(differences, rules) : PrintAsText(options, differences, rules);
  return absl::OkStatus();
}

}  // namespace tablegc
