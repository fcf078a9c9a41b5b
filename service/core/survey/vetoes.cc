#include "service/core/survey/vetoes.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "common/status.h"
#include "fmt/format.h"
#include "service/core/survey/protections.h"

namespace tablegc {
namespace {

// Why a query is asked about a table. That decides what a failure of the query means.
enum class Purpose : uint8_t {
  kRule,  // A present rule has the query. If it fails, the table stays.
  // The table's mark has a query that its rule has since replaced, perhaps because the registry
  // has moved. The new query is asked as well, so a failure of the old one is no doubt.
  kReplacedQuery,
  kView,  // If the query fails, its rule takes nothing, and so takes no view along.
};

struct Asking {
  std::string query;
  std::string whose;  // Such as "rule nightly".
  Purpose purpose = Purpose::kRule;
  bool about_schemas = false;
  friend auto operator<=>(const Asking&, const Asking&) = default;
};

using Questions = std::map<Asking, std::vector<Table*>>;

void AddQuarantined(Table& table, Policies policies, Questions& questions) {
  const Quarantine& mark = *table.quarantine();
  if (mark.flag_lifted || mark.stage == Stage::kReturning) return;
  const bool is_schema = table.kind == Kind::kSchema;
  // The end of a lease takes a table whatever a registry says, so it is not asked now either.
  const std::vector<RuleWithRegistry> rules =
      mark.leased_by.empty() ? RegistriesOf(table, policies) : std::vector<RuleWithRegistry>();
  bool covered = mark.unless_in.empty() || mark.inherited;
  Purpose purpose = Purpose::kRule;
  for (const auto& [rule, policy] : rules) {
    questions[{rule->unless_in, policies.Mention(*rule, *policy), Purpose::kRule, is_schema}]
        .push_back(&table);
    covered |= rule->unless_in == mark.unless_in;
    if (rule->name == mark.cause.source) purpose = Purpose::kReplacedQuery;
  }
  if (covered) return;
  questions[{mark.unless_in, "the rule that quarantined it", purpose, is_schema}].push_back(&table);
}

void AddLive(Entry& entry, Policies policies, Questions& questions) {
  Table& table = entry.table;
  const bool is_view = IsView(table.kind);
  for (const Rule& rule : is_view ? std::span(policies.own.rules) : std::span<const Rule>()) {
    if (rule.unless_in.empty() || std::ranges::count(rule.take_along, TakeAlong::kViews) == 0 ||
        FirstMatch(table, policies.own) == &rule) {
      continue;
    }
    questions[{rule.unless_in, "rule " + rule.name, Purpose::kView}].push_back(&table);
  }
  if (policies.others.empty() || (entry.verdict.rule == nullptr && !is_view)) return;
  for (const auto& [rule, policy] : RegistriesOf(table, policies)) {
    if (policy == &policies.own) continue;
    questions[{rule->unless_in, policies.Mention(*rule, *policy), Purpose::kRule,
               table.kind == Kind::kSchema}]
        .push_back(&table);
  }
}

absl::Status Ask(Registry* registry, const Asking& asking, std::span<Table* const> tables,
                 absl::Duration time_limit) {
  // A registry of type regclass follows a table into quarantine, so both of its names count.
  std::vector<TableName> names;
  for (const Table* table : tables) names.insert(names.end(), {table->known_as(), table->name});
  Answer answer = {.doubt = "test mode runs no SQL"};
  if (registry != nullptr) {
    ASSIGN_OR_RETURN(answer,
                     registry->Ask({asking.query, names, time_limit, /*any_spelling=*/true}));
  }
  for (size_t i = 0; i < tables.size(); ++i) {
    Table& table = *tables[i];
    if (answer.doubt.empty() && (answer.named[2 * i] || answer.named[2 * i + 1])) {
      table.rare.Ensure().veto = {true,
                                  fmt::format("unless_in of {} names it as live", asking.whose)};
    } else if (!answer.doubt.empty() && asking.purpose == Purpose::kRule && !table.veto()) {
      table.rare.Ensure().veto = {
          false, fmt::format("unless_in of {} has to be asked first, and it failed: {}",
                             asking.whose, answer.doubt)};
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AskForVetoes(Transaction& transaction, Survey& survey) {
  const Policies policies = survey.policies();
  Questions questions;
  for (Entry& entry : survey.entries) {
    if (entry.verdict.reason == Reason::kUnmanaged || entry.table.kind == Kind::kOther) continue;
    if (entry.table.quarantine()) {
      AddQuarantined(entry.table, policies, questions);
    } else {
      AddLive(entry, policies, questions);
    }
  }
  for (const auto& [asking, tables] : questions) {
    RETURN_IF_ERROR(
        Ask(transaction.registry(), asking, tables, policies.own.limits.registry_timeout));
    survey.asked_for_vetoes = true;
  }
  return absl::OkStatus();
}

}  // namespace tablegc
