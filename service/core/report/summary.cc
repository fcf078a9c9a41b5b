#include "service/core/report/summary.h"

#include <algorithm>
#include <map>

#include "common/remedy.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "service/core/report/warnings.h"

namespace tablegc {
namespace {

void AddNotes(const Plan& plan, Summary& summary) {
  const Survey& survey = plan.survey;
  int64_t only_seen = 0;
  int64_t schemas_only_seen = 0;
  int64_t unknown = 0;
  for (const auto& [table, verdict, root] : survey.entries) {
    (IsSchema(table.id.oid) ? schemas_only_seen : only_seen) +=
        verdict.reason == Reason::kTooYoung && verdict.blocker == 0 &&
        verdict.rule->age_from == AgeSource::kServer && table.created.evidence == Evidence::kNone;
    unknown += verdict.reason == Reason::kNoEvidence;
  }

  std::vector<std::string>& notes = summary.notes;
  if (only_seen + schemas_only_seen > 0) summary.remedies.push_back({RemedyKind::kDateByName});
  if (only_seen > 0) {
    notes.push_back(
        fmt::format("The age of {} counts from the first survey or sweep on record, since the "
                    "server has no earlier evidence. {}",
                    text::Plural(only_seen, "table"), HowToGetAgeEvidence(plan.server)));
  }
  if (schemas_only_seen > 0) {
    notes.push_back(
        fmt::format("The age of {} counts from the first survey or sweep on record, since a schema "
                    "has no file. A date in the name can prove more.",
                    text::Plural(schemas_only_seen, "schema")));
  }
  if (unknown > 0) {
    notes.push_back(
        fmt::format("Evidence is missing for {}; `tablegc why TABLE` says what is missing.",
                    text::Plural(unknown, "table")));
  }
  for (const auto& [rule, bytes] : survey.budgeted_bytes) {
    notes.push_back(fmt::format("Rule {} selects {}, and keeps {}.", rule, text::FormatBytes(bytes),
                                text::FormatBytes(*survey.policy->FindRule(rule)->keep_size)));
  }
  if (!survey.would_block.empty()) {
    const auto& [oid, obstacle] = *survey.would_block.begin();
    notes.push_back(
        fmt::format("If the rules that only report were to act, {} of their tables would be "
                    "blocked, such as {}: {}.",
                    text::FormatCount(std::ssize(survey.would_block)),
                    Display(survey.Find(oid)->table.name), obstacle));
  }
  if (std::string busy = DescribeBusySessions(survey); !busy.empty())
    notes.push_back(std::move(busy));
  const int64_t flagged = plan.tally.Of(State::kFlagged).tables;
  if (const int64_t others = Sum(plan.tally.OthersIn(State::kFlagged)); flagged + others > 0) {
    notes.push_back((flagged > 0 ? text::Plural(flagged, "flagged table")
                                 : text::Plural(others, "flagged object")) +
                    " to look at.");
    summary.remedies.push_back({RemedyKind::kListFlagged});
  }
  if (survey.control.paused) notes.emplace_back("Collection is paused: a run would drop nothing.");
  if (!IsOpen(survey.policy->windows, survey.control.now)) {
    notes.emplace_back("No maintenance window is open: a run would drop nothing.");
  }
}

}  // namespace

Summary Summarize(const Plan& plan) {
  const Survey& survey = plan.survey;
  Summary summary = {.warnings = ServiceWarnings(*survey.policy, plan.server_load)};
  AddNotes(plan, summary);
  std::ranges::move(ConfigurationWarnings(survey), std::back_inserter(summary.warnings));
  for (const Rule& rule : survey.policy->rules) summary.rules.push_back({&rule});

  std::map<Oid, Summary::LiveParent> parents;
  for (const auto& [table, verdict, root] : survey.entries) {
    if (verdict.rule != nullptr) {
      Summary::OfRule& of_rule = summary.rules[verdict.rule - survey.policy->rules.begin()];
      const bool is_table = table.kind == Kind::kTable;
      ++(is_table ? of_rule.matched : of_rule.others_matched[table.kind]);
      if (verdict.state != State::kKept)
        ++(is_table ? of_rule.due : of_rule.others_due[table.kind]);
      if (verdict.age.evidence != Evidence::kNone) of_rule.evidence.insert(verdict.age.evidence);
    }
    if (!verdict.due()) continue;
    for (const Entry* up = survey.Find(table.parent()); up; up = survey.Find(up->table.parent())) {
      if (up->verdict.due()) continue;
      Summary::LiveParent& parent = parents[up->oid()];
      parent.name = up->table.name;
      ++parent.children;
      parent.bytes += table.pages * kPageBytes;
    }
  }
  for (auto& [oid, parent] : parents) summary.live_parents.push_back(std::move(parent));
  return summary;
}

std::string HowToGetAgeEvidence(const Server& server) {
  return fmt::format(
      "File times can prove greater ages after `GRANT EXECUTE ON FUNCTION pg_stat_file(text, "
      "boolean) TO {};`. So can track_commit_timestamp, for tables created while it is on, or a "
      "date in the name.",
      Display(server.role));
}

}  // namespace tablegc
