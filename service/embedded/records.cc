#include "service/embedded/records.h"

#include "service/core/policy/pattern.h"

#include <algorithm>
#include <iterator>

#include "absl/container/flat_hash_set.h"

namespace tablegc::embedded {
namespace {

bool Matches(const Quarantine& mark, const MarkQuery& query,
             const absl::flat_hash_set<Oid>& former_parents) {
  return (!query.origin || query.origin == mark.origin) &&
         (query.run == 0 || query.run == mark.run) &&
         (query.origin_schema.empty() || query.origin_schema == mark.origin.schema) &&
         (!query.stage || query.stage == mark.stage) &&
         (!query.to_be_archived || !mark.archive_to.empty()) &&
         (former_parents.empty() ||
          (mark.attachment && former_parents.contains(mark.attachment->parent)));
}

Records::TreeKey TreeOf(const LedgerEntry& entry) {
  return {entry.root.oid, entry.run, entry.root.run, entry.event};
}

void AddToTree(const LedgerEntry& entry,
               absl::btree_map<Records::TreeKey, Records::TreeRows>& trees) {
  if (entry.root.oid == 0) return;
  Records::TreeRows& rows = trees[TreeOf(entry)];
  rows.newest_id = entry.id;
  rows.bytes += entry.bytes;
  rows.members += entry.oid != entry.root.oid;
  rows.has_root |= entry.oid == entry.root.oid;
  if (entry.oid == entry.root.oid) rows.kind = entry.kind;
}

}  // namespace

void Records::SaveMark(MarkKind kind, const MarkedTable& table) {
  const Oid oid = table.id.oid;
  MarkedTable& stored = marks.try_emplace(oid, MarkedTable{table.id}).first->second;
  Marks& own = stored.marks;
  switch (kind) {
    case MarkKind::kHold:
      own.hold = table.marks.hold;
      stored.name = table.name;
      break;
    case MarkKind::kLease:
      if (own.lease) leases_by_owner.erase({own.lease->owner, oid});
      own.lease = table.marks.lease;
      if (own.lease && !own.lease->released) leases_by_owner.emplace(own.lease->owner, oid);
      break;
    case MarkKind::kQuarantine:
      if (const auto earlier = std::exchange(own.quarantine, table.marks.quarantine))
        Tighten(oid, *earlier);
      break;
  }
  if (!own.hold && !own.lease && !own.quarantine) marks.erase(oid);
}

void Records::Tighten(Oid table, const Quarantine& stricter) {
  const auto found = marks.find(table);
  if (found == marks.end()) return;
  std::optional<Quarantine>& mark = found->second.marks.quarantine;
  if (!mark || mark->since != stricter.since) return;
  mark->keep_for = std::max(mark->keep_for, stricter.keep_for);
  for (const auto term : {&Quarantine::archive_to, &Quarantine::archived_by, &Quarantine::unless_in,
                          &Quarantine::flag}) {
    if (!(stricter.*term).empty()) (*mark).*term = stricter.*term;
  }
}

std::vector<Oid> Records::LeasedBy(const std::string& owner, const Relations& relations) const {
  std::vector<Oid> oids;
  for (auto lease = leases_by_owner.lower_bound({owner, 0});
       lease != leases_by_owner.end() && lease->first == owner; ++lease) {
    if (relations.Exists(lease->second)) oids.push_back(lease->second);
  }
  return oids;
}

std::vector<Oid> Records::FindMarked(const MarkQuery& query, const Relations& relations) const {
  if (query.owner) return LeasedBy(*query.owner, relations);
  const absl::flat_hash_set<Oid> former_parents(query.detached_from.begin(),
                                                query.detached_from.end());
  std::vector<std::pair<absl::Time, Oid>> found;
  for (const auto& [oid, table] : marks) {
    if ((query.oid != 0 && query.oid != oid) || !relations.Exists(oid)) continue;
    const auto& [hold, lease, quarantine] = table.marks;
    if (query.kind == MarkKind::kHold && hold) found.emplace_back(hold->since, oid);
    if (query.kind == MarkKind::kLease && lease && !lease->released)
      found.emplace_back(lease->end, oid);
    if (query.kind == MarkKind::kQuarantine && quarantine &&
        Matches(*quarantine, query, former_parents)) {
      found.emplace_back(quarantine->since, oid);
    }
  }
  std::ranges::sort(found, std::greater());
  std::vector<Oid> oids;
  oids.reserve(found.size());
  for (const auto& [since, oid] : found) oids.push_back(oid);
  return oids;
}

absl::Time Records::HeartbeatOf(const std::string& owner) const {
  const auto heartbeat = heartbeats.find(owner);
  return heartbeat == heartbeats.end() ? absl::InfinitePast() : heartbeat->second;
}

void Records::Append(LedgerEntry entry) {
  entry.id = ++last_ledger_id;
  ledger_by_run.emplace(entry.run, entry.event, entry.oid);
  AddToTree(entry, ledger_by_tree);
  ledger.push_back(std::move(entry));
}

std::vector<LedgerEntry> Records::History(const HistoryQuery& query, absl::Time now) const {
  const absl::Time oldest = now - query.max_age;
  const auto schemas = Pattern::Glob(query.schema_glob.empty() ? "*" : query.schema_glob);
  const auto names = Pattern::Glob(query.name_glob.empty() ? "*" : query.name_glob);
  if (!schemas.ok() || !names.ok()) return {};
  const auto end = query.before_id == 0
                       ? ledger.end()
                       : std::ranges::lower_bound(ledger, query.before_id, {}, &LedgerEntry::id);
  std::vector<LedgerEntry> entries;
  for (auto row = std::reverse_iterator(end);
       row != ledger.rend() && std::ssize(entries) < query.limit; ++row) {
    const bool by_root = row->root.oid != 0 && (!query.table || query.table == row->root.name);
    if (query.table && query.table != row->name && !by_root) continue;
    if ((query.run != 0 && query.run != row->run) || row->time < oldest) continue;
    if (ChangesAMark(row->event) && !query.marks) continue;
    if (query.undone_run != 0 && query.undone_run != row->root.run) continue;
    const TreeRows* tree = query.fold && by_root ? &ledger_by_tree.at(TreeOf(*row)) : nullptr;
    if (tree != nullptr && tree->newest_id != row->id) continue;
    const TableName& name = tree ? row->root.name : row->name;
    if (!schemas->Matches(name.schema) ||
        !names->Matches(name.table.empty() ? name.schema : name.table))
      continue;
    if (!query.rule.empty() && (row->source != query.rule || row->reason == Reason::kLeaseEnded))
      continue;
    if (!query.role.empty() && row->owner != query.role) continue;

    LedgerEntry& entry = entries.emplace_back(*row);
    if (tree != nullptr) {
      entry.oid = row->root.oid;
      entry.name = row->root.name;
      entry.bytes = tree->bytes;
      entry.members = tree->members;
      entry.members_only = !tree->has_root;
      entry.kind = IsSchema(entry.oid) ? Kind::kSchema : tree->kind;
    }
    if (entry.oid == entry.root.oid) entry.root.oid = 0;
  }
  return entries;
}

// Marks the run as interrupted, and recounts its results from the ledger, since batches may have
// committed after the run was last saved.
void Records::Interrupt(Run& run) const {
  run.state = RunState::kInterrupted;
  run.message = "its process ended or lost the server; the next run collects what is left";
  run.remaining += run.dropped + run.quarantined;
  run.dropped = run.quarantined = run.freed_bytes = 0;
  KindCounts& remaining = run.others[Figure::kRemaining];
  for (Figure done : {Figure::kDropped, Figure::kQuarantined}) {
    for (const auto& [kind, count] : std::exchange(run.others[done], {})) remaining[kind] += count;
  }
  for (const LedgerEntry& entry : ledger) {
    const bool dropped = entry.event == Event::kDropped;
    if (entry.run != run.id || (!dropped && entry.event != Event::kQuarantined)) continue;
    if (dropped) run.freed_bytes += entry.bytes;
    if (entry.kind == Kind::kTable) {
      ++(dropped ? run.dropped : run.quarantined);
    } else {
      ++run.others[dropped ? Figure::kDropped : Figure::kQuarantined][entry.kind];
      --remaining[entry.kind];
    }
  }
  run.remaining -= run.dropped + run.quarantined;
}

void Records::Tidy(const Relations& relations, absl::Time now, absl::Duration retention) {
  const auto gone = [&](const auto& record) { return !relations.Exists(record.first); };
  absl::erase_if(marks, gone);
  absl::erase_if(sightings, gone);
  for (auto& [oid, seen] : sightings) {
    const TableName name =
        IsSchema(oid) ? TableName{*relations.NameOfSchema(oid)} : relations.Find(oid)->name;
    if (name != seen.name) seen.name.schema.clear();
  }
  absl::erase_if(leases_by_owner, [&](const auto& lease) { return !marks.contains(lease.second); });
  absl::erase_if(heartbeats, [&](const auto& heartbeat) {
    return heartbeat.second < now && LeasedBy(heartbeat.first, relations).empty();
  });
  const absl::Duration memory = std::clamp(retention, absl::Minutes(15), absl::Hours(24));
  absl::erase_if(requests, [&](const auto& request) { return request.second.at < now - memory; });

  absl::btree_set<RunId> undoable;
  for (const auto& [oid, marked] : marks) {
    if (marked.marks.quarantine) undoable.insert(marked.marks.quarantine->run);
  }
  absl::erase_if(runs, [&](const auto& saved) {
    return !undoable.contains(saved.first) && saved.second.run.ended() &&
           saved.second.saved_at < now - retention;
  });
  const size_t forgotten = std::erase_if(ledger, [&](const LedgerEntry& entry) {
    if (entry.time >= now - retention || undoable.contains(entry.run)) return false;
    const auto saved = runs.find(entry.run);
    if (saved != runs.end() && !saved->second.run.ended()) return false;
    ledger_by_run.erase({entry.run, entry.event, entry.oid});
    return true;
  });
  if (forgotten == 0) return;
  ledger_by_tree.clear();
  for (const LedgerEntry& entry : ledger) AddToTree(entry, ledger_by_tree);
}

}  // namespace tablegc::embedded
