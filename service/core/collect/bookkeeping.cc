#include "service/core/collect/bookkeeping.h"

#include "common/chunks.h"
#include "common/clock.h"
#include "common/status.h"
#include "common/text/units.h"
#include "service/core/collect/confirm.h"
#include "service/core/judge/evidence.h"
#include "service/core/judge/judge.h"
#include "service/core/marks/quarantine.h"
#include "service/core/survey/notice.h"
#include "service/core/units/lifecycle.h"

namespace tablegc {
namespace {

// Removes the leases and quarantine marks of these tables. The batch has locked the tables or their
// leases, so nobody can be renewing a lease in SQL just now.
absl::Status ClearMarks(Store& store, const Survey& fresh, Oids tables) {
  std::vector<MarkedTable> cleared;
  for (Oid oid : tables) {
    const Table& table = fresh.Find(oid)->table;
    if (table.marks().lease || (table.stored_marks && !table.inherits_quarantine()))
      cleared.push_back({table.id, table.name});
  }
  if (cleared.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(store.Write(record::SaveMarks{MarkKind::kLease, cleared}));
  return store.Write(record::SaveMarks{MarkKind::kQuarantine, cleared});
}

absl::Status MarkAsDropping(Store& store, const Survey& fresh, Oids chain) {
  std::vector<MarkedTable> marked;
  marked.reserve(chain.size());
  for (Oid oid : chain) {
    const Entry& entry = *fresh.Find(oid);
    MarkedTable& table =
        marked.emplace_back(MarkedTable{entry.table.id, entry.table.name, entry.table.marks()});
    Quarantine& mark = *table.marks.quarantine;
    RETURN_IF_ERROR(Advance(mark, Transition::kBeginDrop));
    const Unit unit = fresh.UnitOf(entry);
    mark.unit_size = std::ssize(unit.members);
    mark.lost = unit.lost;
  }
  return SaveQuarantines(store, marked);
}

}  // namespace

std::vector<Oid> LeasedAmong(const Survey& survey, Oids tables) {
  std::vector<Oid> leased;
  std::ranges::copy_if(tables, std::back_inserter(leased),
                       [&](Oid oid) { return survey.Find(oid)->table.marks().lease.has_value(); });
  return leased;
}

std::map<const Rule*, std::vector<TableName>> NamesTakenAway(const Survey& fresh, Oids tables) {
  std::map<const Rule*, std::vector<TableName>> names;
  for (Oid oid : tables) {
    const auto& [table, verdict, root] = *fresh.Find(oid);
    const Rule* rule = verdict.rule ? verdict.rule : FirstMatch(table, *fresh.policy);
    if (rule == nullptr || !Acts(rule->action) || rule->on_collect.empty() || table.quarantine())
      continue;
    if (rule->NamesInSql(table.kind)) names[rule].push_back(table.name);
  }
  return names;
}

void AddGrounds(const Entry& judged, std::map<const Rule*, std::string>& rule_texts,
                LedgerEntry& entry) {
  const auto& [table, verdict, root] = judged;
  if (verdict.lease != nullptr) {
    entry.note = fmt::format(
        "a lease of {}, which {} at {}", text::SpellDuration(verdict.lease->ttl),
        verdict.lease->released ? "was released" : "ended", FormatUtc(verdict.lease->end));
    if (Quarantines(verdict.action)) entry.age = BestAge(table);  // A restore gives it back.
  }
  if (verdict.rule == nullptr) return;
  const auto [known, added] = rule_texts.try_emplace(verdict.rule);
  if (added) known->second = Describe(*verdict.rule);
  entry.rule_text = known->second;
  entry.note = verdict.rule->note;
  entry.age = verdict.age;
  if (verdict.rule->idle_for > absl::ZeroDuration())
    entry.idle_since = IdleSince(table, *verdict.rule);
}

std::optional<Event> EventOf(Step step) {
  switch (step) {
    case Step::kQuarantine:
      return Event::kQuarantined;
    case Step::kMoveAside:
      return Event::kMovedAside;
    case Step::kBeginDrop:
      break;
    case Step::kDrop:
      return Event::kDropped;
  }
  return std::nullopt;
}

absl::Status WriteLedger(Store& store, const Plan& plan, const Batch& batch, const Run& run,
                         const Survey& fresh) {
  const std::optional<Event> event = EventOf(batch.step);
  if (!event) return absl::OkStatus();
  const std::vector<Oid> tables = TablesOf(batch, plan);
  std::vector<LedgerEntry> entries;
  entries.reserve(tables.size());
  std::map<const Rule*, std::string> rule_texts;
  for (Oid oid : tables) {
    const Entry& planned = *plan.survey.Find(oid);
    const Table& table = fresh.Find(oid)->table;
    Cause cause = CauseOf(*fresh.Find(oid));
    LedgerEntry& entry = entries.emplace_back(LedgerEntry{.event = *event,
                                                          .oid = oid,
                                                          .name = planned.table.known_as(),
                                                          .run = run.id,
                                                          .caller = run.caller,
                                                          .reason = cause.reason,
                                                          .source = std::move(cause.source),
                                                          .bytes = planned.table.pages * kPageBytes,
                                                          .kind = planned.table.kind,
                                                          .leased_by = LeasedBy(*fresh.Find(oid)),
                                                          .approved = run.approved,
                                                          .owner = std::string(table.owner)});
    AddGrounds(*fresh.Find(oid), rule_texts, entry);
    if (const std::optional<absl::Time> told = WhenAnnounced(fresh, *fresh.Find(oid)))
      entry.note = "its owner was told at " + FormatUtc(*told);
    if (const Entry* root = plan.survey.Find(planned.root)) {
      entry.root = {root->oid(), root->table.known_as()};
    }
  }
  return store.Write(record::Append{entries});
}

absl::Status WriteBaselines(Store& store, const Survey& fresh, std::span<const MarkedTable> moved) {
  for (std::span<const MarkedTable> chunk : Chunks(moved)) {
    std::vector<StoredSighting> baselines;
    for (const MarkedTable& table : chunk) {
      const absl::Time since = table.marks.quarantine->since;
      baselines.push_back(
          {table.id, table.name, {since, since, fresh.Find(table.id.oid)->table.usage}});
    }
    RETURN_IF_ERROR(store.Write(record::SaveSightings{baselines}));
  }
  return absl::OkStatus();
}

absl::Status WriteMarks(Store& store, const Plan& plan, const Batch& batch, RunId run,
                        const Survey& fresh, std::span<const MarkedTable> moved) {
  const Group& first = plan.groups.all[batch.groups.front()];
  const Oids chain = plan.groups.chains[first.chain];
  if (batch.step == Step::kBeginDrop) return MarkAsDropping(store, fresh, chain);

  RETURN_IF_ERROR(ClearMarks(store, fresh, TablesOf(batch, plan)));
  if (first.opens) {
    // Remove the members' leases. An ended lease that stayed on a member would make that member due
    // again after a restore.
    std::vector<MarkedTable> unleased;
    for (Oid oid : LeasedAmong(fresh, chain)) unleased.push_back({fresh.Find(oid)->table.id});
    RETURN_IF_ERROR(store.Write(record::SaveMarks{MarkKind::kLease, unleased}));
    const std::vector<MarkedTable> leaving = MarkAsLeaving(fresh, chain, run);
    RETURN_IF_ERROR(SaveQuarantines(store, leaving));
  }
  return moved.empty() ? absl::OkStatus() : SaveQuarantines(store, moved);
}

}  // namespace tablegc
