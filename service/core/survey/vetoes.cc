#include "service/core/survey/vetoes.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "common/status.h"
#include "fmt/format.h"

#include "service/core/judge/protections.h"
#include "service/core/survey/list_file.h"
#include "service/core/units/lineage.h"

namespace tablegc {
namespace {

// Why a query is asked about a table. That decides what a failure of the query means.
enum class Purpose : uint8_t {
  kRule,  // A present rule has the query. If it fails, the table stays.
  // The table's mark has a query that its rule has since replaced, perhaps because the registry
  // has moved. The new query is asked as well, so a failure of the old query does not prevent
  // the table's drop.
  kReplacedQuery,
  // The query's rule could take this view along. If the query fails, the rule takes no table and so
  // no view, and the failure causes no veto.
  kView,
};

struct Asking {
  RegistrySource source;
  std::string whose;  // Such as "rule nightly".
  Purpose purpose = Purpose::kRule;
  bool about_schemas = false;
  bool may_be_empty = false;
  const Rule* schemas_rule = nullptr;  // Set if a present rule for whole schemas is asking.
  friend auto operator<=>(const Asking&, const Asking&) = default;
};

struct Subject {
  TableName name;  // If the query gives this name, the table stays.
  Table* table;
};
using Questions = std::map<Asking, std::vector<Subject>>;

void Add(Questions& questions, Asking asking, const TableName& name, Table& table) {
  asking.about_schemas = name.table.empty();
  std::vector<Subject>& subjects = questions[asking];
  subjects.push_back({name, &table});
  // A registry of type regclass follows a table into quarantine, so both of its names count.
  if (name == table.known_as() && name != table.name && !asking.source.names_garbage)
    subjects.push_back({table.name, &table});
}

void Add(Questions& questions, const RuleWithRegistry& registry, Policies policies, Table& table) {
  const auto& [rule, policy, name] = registry;
  Add(questions,
      {.source = rule->live_source(),
       .whose = policies.Mention(*rule, *policy),
       .may_be_empty = rule->allow_empty_registry,
       .schemas_rule = rule->whole_schemas() ? rule : nullptr},
      name, table);
}

void AddQuarantined(Table& table, const Survey& survey, Questions& questions) {
  const Quarantine& mark = *table.quarantine();
  if (mark.flag_lifted || mark.stage == Stage::kReturning) return;
  // A table whose lease has ended is quarantined whatever a registry says, so no rule's registry is
  // asked before its drop.
  const std::vector<RuleWithRegistry> registries =
      mark.leased_by.empty() ? RegistriesOf(table, Ancestors(survey, table), survey.policies())
                             : std::vector<RuleWithRegistry>();
  for (const RuleWithRegistry& registry : registries)
    Add(questions, registry, survey.policies(), table);
  if (mark.unless_in.empty() || mark.inherited) return;

  Asking asking = {.source = RegistrySource::Read(mark.unless_in),
                   .whose = "the rule that quarantined it"};
  survey.policies().ForEach(mark.origin.schema, [&](const Policy& policy) {
    for (const Rule& rule : policy.rules) {
      asking.may_be_empty |= rule.live_source() == asking.source && rule.allow_empty_registry;
    }
  });
  for (const auto& [rule, policy, name] : registries) {
    if (rule->live_source() == asking.source && name == mark.origin) return;
    if (rule->name == mark.cause.source) asking.purpose = Purpose::kReplacedQuery;
  }
  Add(questions, asking, mark.origin, table);
}

void AddLive(Table& table, const Survey& survey, Questions& questions) {
  const Policies policies = survey.policies();
  for (const Rule& rule :
       IsView(table.kind) ? std::span(policies.own.rules) : std::span<const Rule>()) {
    if (rule.live_source().empty() || std::ranges::count(rule.take_along, TakeAlong::kViews) == 0 ||
        FirstMatch(table, policies.own) == &rule)
      continue;
    Add(questions, {rule.live_source(), rule.title(), Purpose::kView}, table.name, table);
  }
  if (policies.others.empty()) return;
  for (const RuleWithRegistry& registry : RegistriesOf(table, Ancestors(survey, table), policies)) {
    if (registry.policy != &policies.own) Add(questions, registry, policies, table);
  }
}

// Returns why the file cannot speak for a table that it does not name, or nothing if it can.
std::optional<std::string> DescribeGap(const ListFile& list, const ListReach& reach,
                                       const Asking& asking, const Table& table) {
  const std::string& schema = table.known_as().schema;
  ListGap gap = reach.GapFor(table);
  if (asking.about_schemas) {
    // A file that judges whole schemas need not mention the schemas that are garbage.
    if (gap == ListGap::kNothingInSchema) gap = ListGap::kNone;
  } else if (!table.quarantine() && !list.Mentions(schema)) {
    // The file's own rule takes nothing if the file names none of the rule's tables. A sweep or
    // another configuration sees only some of those tables, so it applies that test to each schema
    // instead.
    gap = ListGap::kNothingInSchema;
  }
  if (gap == ListGap::kNone) return std::nullopt;
  if (gap == ListGap::kNewer) return "may be older than it";
  if (gap == ListGap::kOtherSchemas) return "has no model in any schema that the rule selects";
  return "has nothing in schema " + Display(schema);
}

Answer AskList(const Asking& asking, std::span<const Subject> subjects) {
  const auto list = ReadListFile(asking.source.file);
  if (!list.ok()) return {.doubt = Message(list.status())};
  const ListReach reach(**list, asking.schemas_rule);
  Answer answer;
  for (const auto& [name, table] : subjects) {
    answer.named.push_back((*list)->Names(name));
    const std::optional<std::string> gap = DescribeGap(**list, reach, asking, *table);
    if (gap && asking.purpose != Purpose::kReplacedQuery && !table->veto())
      table->findings.veto =
          Veto{false, fmt::format("the file of unless_listed of {} {}", asking.whose, *gap)};
  }
  return answer;
}

// In the answer, `named` is true for each subject that is live.
absl::StatusOr<Answer> AskQuery(Registry& registry, const RegistrySource& source,
                                std::span<const Subject> subjects, absl::Duration time_limit) {
  std::vector<TableName> names(subjects.size());
  std::ranges::transform(subjects, names.begin(), &Subject::name);
  ASSIGN_OR_RETURN(Answer answer,
                   registry.Ask({source.query, names, time_limit,
                                 /*any_spelling=*/!source.names_garbage, source.database}));
  if (source.names_garbage) answer.named.flip();
  return answer;
}

absl::Status Ask(Registry& registry, const Asking& asking, std::span<const Subject> subjects,
                 absl::Duration time_limit) {
  ASSIGN_OR_RETURN(Answer answer, asking.source.file.empty()
                                      ? AskQuery(registry, asking.source, subjects, time_limit)
                                      : AskList(asking, subjects));
  if (answer.empty && !asking.may_be_empty)
    answer.doubt = "the registry is empty, and the rule lacks allow_empty_registry";
  for (size_t i = 0; i < subjects.size(); ++i) {
    const auto& [name, table] = subjects[i];
    if (answer.doubt.empty() && answer.named[i]) {
      const bool itself = name == table->known_as() || name == table->name;
      table->findings.veto = Veto{
          true, fmt::format(fmt::runtime(asking.source.names_garbage ? "{} of {} no longer names {}"
                                                                     : "{} of {} names {} as live"),
                            asking.source.key(), asking.whose, itself ? "it" : Display(name))};
    } else if (!answer.doubt.empty() && asking.purpose == Purpose::kRule && !table->veto()) {
      table->findings.veto =
          Veto{false, fmt::format("{} of {} has to be asked first, and it failed: {}",
                                  asking.source.key(), asking.whose, answer.doubt)};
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
      AddQuarantined(entry.table, survey, questions);
    } else {
      AddLive(entry.table, survey, questions);
    }
  }
  for (const auto& [asking, subjects] : questions) {
    RETURN_IF_ERROR(
        Ask(transaction.registry(), asking, subjects, policies.own.limits.registry_timeout));
    survey.asked_for_vetoes = true;
  }
  return absl::OkStatus();
}

}  // namespace tablegc
