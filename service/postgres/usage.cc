#include "service/postgres/usage.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_replace.h"
#include "common/status.h"
#include "re2/re2.h"
#include "service/postgres/objects.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

using Reach = UnreportedWork::Reach;
using OidSet = absl::flat_hash_set<Oid>;

struct BusySession {
  UnreportedWork work;
  Oid role = 0;
  // The session may have been busy for long, so it is worth asking which tables its role can use.
  bool lasting = false;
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

  // For most tables the sessions have the same Reach, so those tables share one list.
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

struct Sum {
  Usage usage;
  Traces traces = {.quiet_since = absl::InfinitePast()};
  int nodes = 0;
};

void AddNode(Row& row, Sum& sum) {
  for (const auto count :
       {&Usage::count, &Usage::epoch, &Usage::dumps, &Usage::writes, &Usage::deletes,
        &Usage::index_scans, &Usage::rows_read, &Usage::calls, &Usage::polls}) {
    sum.usage.*count += row.Int();
  }
  Traces& traces = sum.traces;
  for (const auto time : {&Traces::last_sequential_scan, &Traces::last_index_scan,
                          &Traces::last_dump, &Traces::last_autoanalyze, &Traces::counted_since}) {
    traces.*time = std::max(traces.*time, row.OptionalTime().value_or(absl::InfinitePast()));
  }
  traces.quiet_since =
      std::max(traces.quiet_since, row.OptionalTime().value_or(absl::InfiniteFuture()));
  if (++sum.nodes > 1) return;

  // The server has two estimates of a table's rows, either of which can be missing or stale.
  constexpr double kTolerance = 0.1;
  const double counted = row.Real();
  const double analyzed = row.Real();
  if (counted > 0 || analyzed > 0) {
    traces.least_rows =
        (counted > 0 && analyzed > 0 ? std::min(counted, analyzed) : counted + analyzed) *
        (1 - kTolerance);
    traces.most_rows = std::max(counted, analyzed) * (1 + kTolerance);
  }
  traces.may_be_dumped = row.Bool();
  traces.always_dumped = row.Bool();
}

}  // namespace

absl::StatusOr<std::string> WithLastScan(Session& session, const char* query) {
  static constexpr LazyRE2 kCall = {R"(LAST_SCAN\(([\w.]+)\))"};
  ASSIGN_OR_RETURN(
      const bool keeps_times,
      session.One("SELECT current_setting('server_version_num')::int >= 160000", {}, &Row::Bool));
  std::string text = absl::StrReplaceAll(query, {{"KEEPS_TIMES", keeps_times ? "true" : "false"}});
  RE2::GlobalReplace(&text, *kCall,
                     keeps_times ? R"(pg_stat_get_lastscan(\1))" : "NULL::timestamptz");
  return text;
}

absl::Status ReadCalls(Session& session, std::span<Table> objects) {
  absl::flat_hash_map<Oid, Usage*> usage;
  std::vector<Oid> oids;
  for (Table& object : objects) {
    if (object.kind != Kind::kOther || !object.usage) continue;
    usage[object.id.oid] = &object.usage.Ensure();
    oids.push_back(object.id.oid);
  }
  if (oids.empty()) return absl::OkStatus();
  return session.Query(sql::kCalls, {ByCatalog(oids)}, [&](Row& row) {
    Usage& own = *usage.at(row.Id());
    own.calls = row.Int();
    own.polls = row.Int();
  });
}

absl::Status ReadUsage(Session& session, Standbys& standbys, std::span<Table> tables) {
  // The sessions are read before the counters. A session that finishes before we look has reported
  // its counts by the time we read the counters.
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
  absl::flat_hash_map<Oid, Sum> sums(oids.size());
  const auto add = [&](Row& row) { AddNode(row, sums[row.Id()]); };
  ASSIGN_OR_RETURN(const std::string query, WithLastScan(session, sql::kUsage));
  RETURN_IF_ERROR(session.Query(query, {oids}, add));
  standbys.Ask(query, {oids}, add);
  std::shared_ptr<const Traces> latest;
  for (Table& table : tables) {
    const auto sum = sums.find(table.id.oid);
    if (sum == sums.end() || sum->second.nodes != 1 + standbys.size()) continue;
    table.usage = sum->second.usage;
    if (!latest || *latest != sum->second.traces)
      latest = std::make_shared<const Traces>(sum->second.traces);
    table.traces = latest;
  }
  return sessions.empty() ? absl::OkStatus()
                          : NoteUnreported(session, std::move(sessions), oids, tables);
}

}  // namespace tablegc::postgres
