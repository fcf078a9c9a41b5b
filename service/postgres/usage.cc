#include "service/postgres/usage.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "common/status.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

using Reach = UnreportedWork::Reach;
using OidSet = absl::flat_hash_set<Oid>;

struct BusySession {
  UnreportedWork work;
  Oid role = 0;
  bool lasting = false;  // So that it is worth asking which tables its role can use.
  OidSet locked;
};

BusySession ReadSession(Row& row) {
  BusySession busy = {
      {row.Enum<Reach>().value_or(Reach::kSince), row.Time(), row.Text()}, row.Id(), row.Bool()};
  for (Oid oid : row.Ids()) busy.locked.insert(oid);
  return busy;
}

absl::Status NoteUnreported(Session& session, std::vector<BusySession> sessions, Oids oids,
                            std::span<Table> tables) {
  std::ranges::sort(sessions, {}, [](const BusySession& busy) { return busy.work.since; });
  std::map<Oid, OidSet> out_of_reach;  // By role.
  for (const BusySession& busy : sessions) {
    if (!busy.lasting || out_of_reach.contains(busy.role)) continue;
    OidSet& beyond = out_of_reach[busy.role];
    RETURN_IF_ERROR(session.Query(sql::kOutOfReach, {busy.role, oids},
                                  [&](Row& row) { beyond.insert(row.Id()); }));
  }

  // Most tables stand alike to all sessions, and share one list.
  using Reaches = std::vector<std::optional<Reach>>;
  std::map<Reaches, std::shared_ptr<const std::vector<UnreportedWork>>> lists;
  Reaches reaches(sessions.size());
  for (Table& table : tables) {
    if (!TraitsOf(table.kind).counts_use) continue;
    std::ranges::transform(sessions, reaches.begin(),
                           [&](const BusySession& busy) -> std::optional<Reach> {
                             if (busy.locked.contains(table.id.oid)) return Reach::kOngoing;
                             if (out_of_reach[busy.role].contains(table.id.oid))
                               return std::nullopt;
                             return busy.work.reach;
                           });
    auto& list = lists[reaches];
    if (list == nullptr) {
      std::vector<UnreportedWork> works;
      for (size_t i = 0; i < sessions.size(); ++i) {
        if (reaches[i]) works.emplace_back(sessions[i].work).reach = *reaches[i];
      }
      list = std::make_shared<const std::vector<UnreportedWork>>(std::move(works));
    }
    table.unreported = list;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadUsage(Session& session, Standbys& standbys, std::span<Table> tables) {
  // The sessions come first. One that ends before the counters are read has reported by then.
  ASSIGN_OR_RETURN(std::vector<BusySession> sessions,
                   session.All(sql::kBusySessions, {}, ReadSession));
  const auto add_session = [&](Row& row) {
    sessions.emplace_back(ReadSession(row)).work.session += " on a standby";
  };
  if (!standbys.Ask(sql::kBusySessions, {}, add_session).empty()) return absl::OkStatus();

  std::vector<Oid> oids;
  for (const Table& table : tables) {
    if (TraitsOf(table.kind).counts_use) oids.push_back(table.id.oid);
  }
  absl::flat_hash_map<Oid, std::pair<Usage, int>> sums;
  const auto add = [&](Row& row) {
    auto& [usage, nodes] = sums[row.Id()];
    usage.count += row.Int();
    usage.epoch += row.Int();
    usage.dumps += row.Int();
    usage.writes += row.Int();
    ++nodes;
  };
  RETURN_IF_ERROR(session.Query(sql::kUsage, {oids}, add));
  standbys.Ask(sql::kUsage, {oids}, add);
  for (Table& table : tables) {
    const auto& [usage, nodes] = sums[table.id.oid];
    if (nodes == 1 + standbys.size()) table.usage = usage;
  }
  return sessions.empty() ? absl::OkStatus()
                          : NoteUnreported(session, std::move(sessions), oids, tables);
}

}  // namespace tablegc::postgres
