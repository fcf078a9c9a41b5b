#include "service/core/managed/terms.h"

#include <algorithm>
#include <map>
#include <vector>

#include "common/chunks.h"
#include "common/log.h"

#include "service/core/units/schema.h"

namespace tablegc {
namespace {

// AddTerms() and AddFlag() return whether they have changed `mark`. For a member of a quarantined
// schema, `mark` is the schema's.
bool AddTerms(const Table& table, Policies policies, Quarantine& mark) {
  bool changed = false;
  if (const absl::Duration term = TermOf(table, policies);
      Quarantines(mark.action) && term > mark.keep_for) {
    mark.keep_for = term;
    changed = true;
  }
  if (const Destination archive = ArchiveOf(table, policies);
      !archive.to.empty() && archive.to != mark.archive_to &&
      (mark.archive_to.empty() || archive.rule == mark.archived_by)) {
    mark.archive_to = archive.to;
    mark.archived_by = archive.rule;
    changed = true;
  }
  if (!mark.unless_in.empty() || !mark.leased_by.empty() || table.inherits_quarantine())
    return changed;
  for (const auto& [rule, policy, name] : RegistriesOf(table, {}, policies)) {
    if (name != mark.origin) continue;
    mark.unless_in = rule->live_source().Spell();
    return true;
  }
  return changed;
}

bool AddFlag(const Survey& survey, const Table& table, Quarantine& mark) {
  if (!mark.flag.empty() || mark.flag_lifted || !ShowsUseInQuarantine(survey, table)) return false;
  mark.flag = Display(table.known_as());
  return true;
}

std::vector<MarkedTable> FindStricter(const Survey& survey) {
  std::map<Oid, Quarantine> stricter;
  for (const auto& [table, verdict, root] : survey.entries) {
    if (!table.quarantine() || verdict.reason == Reason::kUnmanaged ||
        table.quarantine()->stage == Stage::kReturning)
      continue;
    const Table& marked = HolderOfMark(survey, table);
    const auto known = stricter.find(marked.id.oid);
    Quarantine mark = known == stricter.end() ? *marked.quarantine() : known->second;
    // A rule that someone only tries out with `do plan` must leave no trace.
    const bool new_terms = !survey.policy->only_looks && AddTerms(table, survey.policies(), mark);
    if (AddFlag(survey, table, mark) || new_terms) stricter[marked.id.oid] = std::move(mark);
  }
  std::vector<MarkedTable> tables;
  for (auto& [oid, mark] : stricter) {
    const Table& table = survey.Find(oid)->table;
    tables.push_back({table.id, table.name, {.quarantine = std::move(mark)}});
  }
  return tables;
}

}  // namespace

// A sweep's preview promises to change nothing. A command without the database's configuration
// does not know the standbys, so its counters cannot be compared with the stored ones.
bool MayTighten(const Survey& survey) {
  const Policy& policy = *survey.policy;
  return policy.is_sweep ? !policy.only_looks : policy.from_file || !survey.control.configured;
}

void TightenQuarantines(ManagedDatabase& database, const Survey& survey) {
  if (!MayTighten(survey)) return;
  const std::vector<MarkedTable> tables = FindStricter(survey);
  for (std::span<const MarkedTable> chunk : Chunks<MarkedTable>(tables)) {
    const absl::Status status =
        database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
          return transaction.store().Write(record::TightenQuarantines{chunk});
        });
    if (status.ok()) continue;
    Log(LogLevel::kWarning, {.database = database.name()},
        "new flags and terms of the quarantine could not be stored: {}", Message(status));
    return;
  }
}

}  // namespace tablegc
