#include "tests/faults/job.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "client/proto_time.h"
#include "fmt/core.h"

namespace tablegc::testing {
namespace {

using client::Client;

// This is longer than the service waits for a silent server, so the service never still works on an
// attempt that the job has given up.
constexpr absl::Duration kPatience = absl::Minutes(3);
// All leases have the same length, so that no renewal shortens a lease.
constexpr absl::Duration kTtl = absl::Seconds(2);
constexpr int kReplayed = 20;

// The clock that the server's commit times come from.
absl::Time Now() { return absl::FromChrono(std::chrono::system_clock::now()); }

// Whether the status is a final answer, and not a transient error that calls for a retry.
bool IsAnswer(const absl::Status& status) {
  // The restore was accepted, but a fault interrupted it, so the job must repeat it.
  if (absl::StrContains(status.message(), " still in quarantine, and will not expire"))
    return false;
  if (absl::IsFailedPrecondition(status)) return !absl::StartsWith(status.message(), "database ");
  if (absl::IsAborted(status)) return absl::StrContains(status.message(), " is active in ");
  return status.ok() || absl::IsNotFound(status) || absl::IsAlreadyExists(status);
}

template <typename Request>
Request About(const std::string& table) {
  Request request;
  request.add_tables(table);
  return request;
}

JobTable ParseTable(const std::string& row) {
  JobTable table;
  std::istringstream(row) >> table.oid >> table.name;
  return table;
}

}  // namespace

Job::Job(Site& site, std::string prefix, uint32_t seed)
    : site_(site), prefix_("scratch." + std::move(prefix)), random_(seed) {
  for (Instance& instance : site.instances()) {
    clients_.emplace_back(instance.service().address(),
                          client::Timeouts{.patience = absl::ZeroDuration(), .attempt = kPatience});
  }
}

bool Job::UntilAnswered(const std::function<absl::Status(const Client&)>& attempt) {
  absl::Status status;
  const auto answered = [&] {
    ++attempts_;
    status = attempt(clients_[random_() % clients_.size()]);
    if (!IsAnswer(status)) absl::SleepFor(absl::Milliseconds(20));
    return IsAnswer(status);
  };
  if (!Eventually(answered, kPatience)) throw std::runtime_error("no answer: " + status.ToString());
  return status.ok();
}

template <typename Request, typename Response>
std::optional<Response> Job::Send(Method<Request, Response> method, Request request) {
  constexpr bool kIdentified = requires { request.request_id(); };
  if constexpr (kIdentified) request.set_request_id(client::UniqueId());
  absl::StatusOr<Response> response;
  if (!UntilAnswered(
          [&](const Client& to) { return (response = (to.*method)(request)).status(); })) {
    return std::nullopt;
  }
  if (kIdentified)
    succeeded_.push_back([=](const Client& to) { return (to.*method)(request).status(); });
  return *response;
}

void Job::Replay() {
  if (succeeded_.size() > kReplayed)
    succeeded_.erase(succeeded_.begin(), succeeded_.end() - kReplayed);
  if (!succeeded_.empty()) UntilAnswered(succeeded_[random_() % succeeded_.size()]);
}

std::optional<std::vector<std::string>> Job::TryQuery(const std::string& sql) {
  try {
    if (!sql_) sql_.emplace(site_.AppConninfo());
    return sql_->Column(sql);
  } catch (const std::runtime_error& error) {
    sql_error_ = error.what();
    sql_.reset();
    absl::SleepFor(absl::Milliseconds(20));
    return std::nullopt;
  }
}

std::vector<std::string> Job::Query(const std::string& sql) {
  std::optional<std::vector<std::string>> rows;
  if (!Eventually([&] { return (rows = TryQuery(sql)).has_value(); }, kPatience)) {
    throw std::runtime_error(sql_error_);
  }
  return *rows;
}

void Job::EndPromises(TableOid table, const std::string& why) {
  for (Promise& promise : journal_.promises) {
    if (promise.table == table && promise.why == why)
      promise.until = std::min(promise.until, Now());
  }
}

std::optional<JobTable> Job::Create(Shape shape) {
  static std::atomic<int> last_number = 0;
  const int number = ++last_number;
  const std::string name = fmt::format("{}_{}", prefix_, number);
  // The CHECK constraint lets a restore attach the partition without a scan. A scan would count as
  // use in the partition's next quarantine.
  const std::string definition =
      shape == Shape::kPartition
          ? fmt::format(
                "PARTITION OF scratch.live (a NOT NULL CHECK (a = {0})) FOR VALUES IN ({0})",
                number)
      : shape == Shape::kReferencing ? "(a int REFERENCES scratch.target)"
                                     : "(a int)";
  const auto rows = TryQuery(
      fmt::format("CREATE TABLE {0} {1}; SELECT '{0}'::regclass::oid || ' {0}'", name, definition));
  return rows ? std::optional(ParseTable(rows->at(0))) : std::nullopt;
}

void Job::MoveOutOfReach(const JobTable& table) {
  if (TryQuery(fmt::format("ALTER TABLE {} SET SCHEMA public", table.name))) {
    journal_.promises.push_back({table.oid, "unmanaged", Now()});
  }
}

void Job::Recreate(const std::string& suffix, absl::Duration ttl) {
  const std::string name = prefix_ + "_" + suffix;
  TableOid& oid = recreated_[name];
  EndPromises(oid, "leased");
  const absl::Time sent = Now();
  oid = std::stoul(Query(fmt::format("DROP TABLE IF EXISTS {0}; CREATE TABLE {0} (a int);"
                                     "SELECT tablegc.lease('{0}', '{1} ms');"
                                     "SELECT '{0}'::regclass::oid",
                                     name, absl::ToInt64Milliseconds(ttl)))
                       .at(0));
  journal_.promises.push_back({oid, "leased", sent, sent + ttl});
}

void Job::Register(const JobTable& table) {
  auto request = About<v1::RegisterTablesRequest>(table.name);
  request.set_owner(table.name);
  *request.mutable_ttl() = client::ToProto(kTtl);
  if (absl::StrContains(prefix_, "old_")) {
    request.set_action(v1::ACTION_QUARANTINE);
    *request.mutable_keep_for() = client::ToProto(absl::Seconds(1));
  }
  const absl::Time sent = Now();
  const auto response = Send(&Client::RegisterTables, request);
  if (!response) return;
  ++journal_.asked[{table.oid, "leased"}];
  // The answer to a repeated request shows the table's present state, in which the lease may
  // already be over.
  absl::Time end = sent + kTtl;
  for (const v1::Table& now : response->tables())
    end = std::max(end, client::FromProto(now.lease().end_time()));
  journal_.promises.push_back({table.oid, "leased", sent, end});
}

void Job::Renew(const JobTable& table, bool by_owner) {
  v1::RenewLeasesRequest request;
  by_owner ? request.set_owner(table.name) : request.add_tables(table.name);
  const absl::Time sent = Now();
  const int attempts_before = attempts_;
  const auto response = Send(&Client::RenewLeases, request);
  // A renewal has no request id, so each attempt may take effect.
  if (!by_owner) journal_.asked[{table.oid, "leased"}] += attempts_ - attempts_before;
  if (response) {
    journal_.promises.push_back(
        {table.oid, "leased", sent, client::FromProto(response->end_time())});
  }
}

void Job::Release(const JobTable& table) {
  EndPromises(table.oid, "leased");
  if (Send(&Client::ReleaseLeases, About<v1::ReleaseLeasesRequest>(table.name))) {
    ++journal_.asked[{table.oid, "released"}];
  }
}

void Job::NoteHold(const JobTable& table, absl::Time from) {
  ++journal_.asked[{table.oid, "held"}];
  journal_.promises.push_back({table.oid, "held", from});
  held_[table.oid] = table.name;
}

void Job::Hold(const JobTable& table) {
  const absl::Time sent = Now();
  const auto response = Send(&Client::HoldTables, About<v1::HoldTablesRequest>(table.name));
  if (!response) return;
  const bool quarantined = response->tables_size() > 0 && response->tables(0).has_quarantine();
  NoteHold(table, quarantined ? Now() : sent);
}

void Job::UnholdAllBut(size_t kept) {
  if (held_.size() <= kept) return;
  v1::UnholdTablesRequest request;
  for (; held_.size() > kept; held_.erase(held_.begin())) {
    const auto& [oid, name] = *held_.begin();
    EndPromises(oid, "held");
    request.add_tables(name);
  }
  if (!Send(&Client::UnholdTables, request)) {
    throw std::runtime_error("a held table is not found: " + request.ShortDebugString());
  }
}

void Job::Collect() {
  const int attempts_before = attempts_;
  const auto response = Send(&Client::StartRun, v1::StartRunRequest());
  // An attempt that got no answer may also have started a run.
  if (response || attempts_ > attempts_before + 1) ++journal_.asked[{0, "started"}];
  if (!response) return;
  const Client watcher = clients_[random_() % clients_.size()].With({.patience = absl::Seconds(2)});
  watcher.WatchRun(response->run(), [](const v1::Run&) {}).IgnoreError();
}

void Job::Restore(bool whole_run) {
  const std::vector<std::string> latest = Query(
      fmt::format("SELECT {} FROM tablegc.marks WHERE kind = 'quarantine' ORDER BY since DESC",
                  whole_run ? "run_id" : "relid::oid"));
  if (latest.empty()) return;
  v1::RestoreTablesRequest request;
  whole_run ? request.set_run_id(std::stoll(latest[0]))
            : request.set_table_id(std::stoul(latest[0]));
  const std::string before = Query("SELECT coalesce(max(id), 0) FROM tablegc.ledger").at(0);
  const auto response = Send(&Client::RestoreTables, request);

  // Restoring a run can take several transactions, and the answer names only the tables of the last
  // attempt.
  std::map<TableOid, std::string> restored;
  if (response) {
    for (const v1::Table& table : response->tables()) restored[table.id()] = table.name();
  }
  if (whole_run) {
    for (const std::string& row :
         Query("SELECT format('%s %I.%I', relid, schema_name, table_name) FROM tablegc.ledger"
               " WHERE event = 'restored' AND id > " +
               before)) {
      const auto [oid, name] = ParseTable(row);
      restored[oid] = name;
    }
  }
  for (const auto& [oid, name] : restored) {
    ++journal_.asked[{oid, "restored"}];
    NoteHold({oid, name}, Now());
  }
}

}  // namespace tablegc::testing
