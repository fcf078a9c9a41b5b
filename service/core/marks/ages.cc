#include "service/core/marks/ages.h"

#include <limits>
#include <map>
#include <vector>

#include "service/core/survey/survey.h"

namespace tablegc {
namespace {

using Origin = std::pair<RunId, TableName>;  // The run that moved a table, and the table's name.

// A date in a name or in a bound says nothing about the table's own age. A rule that reads such a
// date finds it again after the restore.
bool DatesTheTable(const Age& age) {
  return age.evidence == Evidence::kFirstSeen || age.evidence == Evidence::kFileTime ||
         age.evidence == Evidence::kCommitTime;
}

absl::StatusOr<std::map<Origin, absl::Time>> ReadAges(Store& store,
                                                      const std::map<Oid, Origin>& tables) {
  std::map<RunId, HistoryQuery> queries;
  for (const auto& [oid, origin] : tables) {
    const auto [query, first] =
        queries.try_emplace(origin.first, HistoryQuery{.table = origin.second,
                                                       .run = origin.first,
                                                       .limit = std::numeric_limits<int>::max()});
    if (!first) query->second.table.reset();
  }
  std::map<Origin, absl::Time> ages;
  for (const auto& [run, query] : queries) {
    ASSIGN_OR_RETURN(const std::vector<LedgerEntry> rows, store.History(query));
    for (const LedgerEntry& row : rows) {
      if (row.event == Event::kQuarantined && DatesTheTable(row.age))
        ages[{run, row.name}] = row.age.since;
    }
  }
  return ages;
}

}  // namespace

absl::Status GiveAgesBack(ManagedDatabase& database, const Survey& before) {
  std::map<Oid, Origin> origins;
  std::vector<Oid> oids;
  for (const Entry& entry : before.entries) {
    const Quarantine* mark = entry.table.quarantine();
    if (mark == nullptr || mark->stage != Stage::kReturning || !mark->moved()) continue;
    origins[entry.oid()] = {mark->run, mark->origin};
    oids.push_back(entry.oid());
  }
  if (oids.empty()) return absl::OkStatus();
  return database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) -> absl::Status {
    ASSIGN_OR_RETURN(const auto ages, ReadAges(transaction.store(), origins));
    ASSIGN_OR_RETURN(const Survey after, SurveyTables(transaction, before.policy, oids));
    std::vector<StoredSighting> sightings;
    for (const auto& [oid, origin] : origins) {
      const Entry* entry = after.Find(oid);
      const auto age = ages.find(origin);
      if (entry == nullptr || entry->table.name != origin.second || age == ages.end()) continue;
      const Table& table = entry->table;
      // The restore counts as use. Otherwise a rule with `idle_from: server` would go by the
      // server's time of the last scan, and find the table idle at once.
      sightings.push_back({table.id,
                           table.name,
                           {.first_seen = age->second,
                            .idle_since = after.control.now,
                            .usage = table.usage,
                            .used = true,
                            .used_at = table.sighting.used_at}});
    }
    return transaction.store().Write(record::SaveSightings{sightings, /*restored=*/true});
  });
}

}  // namespace tablegc
