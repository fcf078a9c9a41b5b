#include "service/core/survey/registry.h"

#include <algorithm>
#include <set>
#include <vector>

#include "common/status.h"

#include "service/core/judge/judge.h"
#include "service/core/survey/list_file.h"
#include "service/core/survey/vetoes.h"
#include "service/core/units/judge_all.h"

namespace tablegc {
namespace {

constexpr size_t kWitnesses = 20;

// Returns the live tables that the rule's registry is asked about. Held and leased tables are
// included, because a registry that names one of them is shown to work.
std::vector<Entry*> DecidedBy(const Rule& rule, Survey& survey) {
  std::vector<Entry*> entries;
  for (Entry& entry : survey.entries) {
    const auto& [table, verdict, root] = entry;
    if (table.quarantine() || verdict.reason == Reason::kUnmanaged) continue;
    if (!rule.NamesInSql(table.kind)) continue;
    if (verdict.rule == &rule || (!verdict.rule && FirstMatch(table, *survey.policy) == &rule))
      entries.push_back(&entry);
  }
  return entries;
}

class Consultant {
 public:
  Consultant(Transaction& transaction, const Rule& rule, Survey& survey)
      : registry_(transaction.registry()),
        rule_(rule),
        survey_(survey),
        time_limit_(survey.policy->limits.registry_timeout),
        entries_(DecidedBy(rule, survey)) {
    for (Entry* entry : entries_) {
      Findings& found = entry->table.findings;
      found.registry_asked = found.named_as_live = false;
      found.list_gap = ListGap::kNone;
      names_.push_back(entry->table.name);
    }
  }

  absl::StatusOr<Survey::Consultation> Execute(Thoroughness thoroughness) && {
    // A plan runs the queries even if the rule selects no table, so that a broken query
    // is noticed early.
    if (entries_.empty() && thoroughness != Thoroughness::kAlsoStatements) return result_;

    if (!rule_.unless_in.empty()) RETURN_IF_ERROR(AskWhatIsLive());
    if (!rule_.unless_listed.empty()) ReadWhatIsLive();
    if (!rule_.only_in.empty() && thoroughness != Thoroughness::kOnlyUnlessIn)
      RETURN_IF_ERROR(AskWhatIsGarbage());
    if (!rule_.on_collect.empty() && thoroughness == Thoroughness::kAlsoStatements) {
      ASSIGN_OR_RETURN(const std::optional<std::string> error,
                       registry_.Rehearse(rule_.on_collect));
      if (error) result_.doubt = "on_collect would fail: " + *error;
    }
    for (Entry* entry : entries_) entry->table.findings.registry_asked = result_.doubt.empty();
    return result_;
  }

 private:
  void NoteLive(Entry& entry) {
    entry.table.findings.named_as_live = true;
    if (result_.live.size() < kWitnesses) result_.live.push_back(entry.oid());
  }

  void ReadWhatIsLive() {
    const auto read = ReadListFile(rule_.unless_listed);
    if (!read.ok()) {
      result_.doubt = "unless_listed failed: " + Message(read.status());
      return;
    }
    const ListFile& list = **read;
    std::set<Oid> selected;
    for (Entry* entry : entries_) {
      if (list.Names(entry->table.name)) NoteLive(*entry);
      selected.insert(entry->oid());
    }
    const ListReach reach(list, rule_.whole_schemas() ? &rule_ : nullptr);
    // A schema also stays if something in it is newer than the file.
    for (Entry& entry : survey_.entries) {
      if (selected.contains(entry.oid()) || selected.contains(entry.table.schema))
        entry.table.findings.list_gap = reach.GapFor(entry.table);
    }
    if (result_.live.empty() && !entries_.empty()) {
      result_.doubt =
          rule_.unless_listed + " names none of what the rule selects, so it may be the wrong file";
    }
  }

  absl::Status AskWhatIsLive() {
    ASSIGN_OR_RETURN(const Answer answer,
                     registry_.Ask({rule_.unless_in, names_, time_limit_,
                                    /*any_spelling=*/true, rule_.registry_database}));
    if (!answer.doubt.empty()) {
      result_.doubt = "unless_in failed: " + answer.doubt;
      return absl::OkStatus();
    }
    for (size_t i = 0; i < entries_.size(); ++i) {
      if (answer.named[i]) NoteLive(*entries_[i]);
    }
    if (result_.live.empty() && !entries_.empty() && !rule_.allow_empty_registry) {
      result_.doubt =
          "unless_in names none of what the rule selects, which is how an empty registry or a "
          "wrong query "
          "looks. If all of it may be garbage, set allow_empty_registry: true";
    }
    return absl::OkStatus();
  }

  absl::Status AskWhatIsGarbage() {
    ASSIGN_OR_RETURN(const Answer answer,
                     registry_.Ask({rule_.only_in, names_, time_limit_, /*any_spelling=*/false,
                                    rule_.registry_database}));
    if (!answer.doubt.empty()) {
      result_.doubt = "only_in failed: " + answer.doubt;
      return absl::OkStatus();
    }
    for (size_t i = 0; i < entries_.size(); ++i)
      entries_[i]->table.findings.named_as_garbage = answer.named[i];
    return absl::OkStatus();
  }

  Registry& registry_;
  const Rule& rule_;
  Survey& survey_;
  const absl::Duration time_limit_;
  const std::vector<Entry*> entries_;
  std::vector<TableName> names_;
  Survey::Consultation result_;
};

}  // namespace

absl::Status ConsultRegistries(Transaction& transaction, Survey& survey,
                               Thoroughness thoroughness) {
  for (const Rule& rule : survey.policy->rules) {
    if (!rule.is_consulted()) continue;
    ASSIGN_OR_RETURN(survey.registries[rule.name],
                     Consultant(transaction, rule, survey).Execute(thoroughness));
  }
  RETURN_IF_ERROR(AskForVetoes(transaction, survey));
  if (survey.asked_registries()) JudgeAll(survey);
  return absl::OkStatus();
}

}  // namespace tablegc
