#include <shared_mutex>

#include "common/stopwatch.h"
#include "service/embedded/cluster.h"
#include "service/embedded/sandbox.h"
#include "service/rpc/convert.h"
#include "service/rpc/request.h"
#include "service/rpc/services.h"

#include "service/driver/fast_forward.h"
#include "tablegc/v1/sandbox_service.pb.h"

namespace tablegc::rpc {
namespace {

using embedded::Sandbox;

absl::StatusOr<std::vector<TableName>> NamesToCreate(const v1::CreateTablesRequest& request) {
  constexpr int64_t kMaxTables = 2'000'000;
  ASSIGN_OR_RETURN(std::vector<TableName> prefixes,
                   ParseNames(request.tables(), request.whole_schemas()));
  if (request.count() == 0) return prefixes;
  if (request.count() < 0 || request.count() * std::ssize(prefixes) > kMaxTables) {
    return Invalid("a call creates from 1 to {} tables", kMaxTables);
  }
  std::vector<TableName> names;
  for (const TableName& prefix : prefixes) {
    for (int i = 1; i <= request.count(); ++i) {
      TableName& name = names.emplace_back(prefix);
      (name.table.empty() ? name.schema : name.table) += std::to_string(i);
    }
    const TableName& longest = names.back();
    RETURN_IF_ERROR(
        (longest.table.empty() ? ParseSchemaName(Quote(longest)) : ParseTableName(Quote(longest)))
            .status());
  }
  return names;
}

absl::StatusOr<embedded::Partitioning> PartitioningOf(const v1::CreateTablesRequest& request) {
  switch (request.partitioning()) {
    case v1::PARTITIONING_UNSPECIFIED:
      return embedded::Partitioning::kNone;
    case v1::PARTITIONING_LIST:
      return embedded::Partitioning::kList;
    case v1::PARTITIONING_RANGE:
      return embedded::Partitioning::kRange;
    default:
      return Invalid("partitioning must be by list or by range");
  }
}

absl::StatusOr<embedded::Ancestry> AncestryOf(const v1::CreateTablesRequest& request) {
  embedded::Ancestry ancestry;
  for (const std::string& parent : request.parents()) {
    ASSIGN_OR_RETURN(ancestry.parents.emplace_back(), ParseTableName(parent));
  }
  if (request.default_partition()) ancestry.bound = embedded::Bound::Default();
  if (request.has_list_value()) ancestry.bound = embedded::Bound::List(request.list_value());
  if (request.has_date_range()) {
    const v1::DateRange& range = request.date_range();
    ASSIGN_OR_RETURN(const absl::CivilDay first, embedded::ParseDay(range.start_date()));
    ASSIGN_OR_RETURN(const absl::CivilDay end, embedded::ParseDay(range.end_date()));
    ASSIGN_OR_RETURN(ancestry.bound, embedded::Bound::Range(first, end));
  }
  return ancestry;
}

absl::Status CreateTables(Sandbox& sandbox, const v1::CreateTablesRequest& request,
                          v1::CreateTablesResponse& response) {
  RETURN_IF_ERROR(CheckText("owner_role", request.owner_role(), kMaxIdentifierBytes));
  ASSIGN_OR_RETURN(const std::vector<TableName> names, NamesToCreate(request));
  ASSIGN_OR_RETURN(const embedded::Partitioning partitioning, PartitioningOf(request));
  ASSIGN_OR_RETURN(const embedded::Ancestry ancestry, AncestryOf(request));
  response.set_table_count(
      std::ranges::count_if(names, [](const TableName& name) { return !name.table.empty(); }));
  return sandbox.CreateTables(names,
                              {request.index_count(), request.toast(), request.sequence(),
                               request.page_count(), partitioning},
                              ancestry, request.owner_role());
}

absl::Status RenameTable(Sandbox& sandbox, const v1::RenameTableRequest& request,
                         v1::RenameTableResponse& /*response*/) {
  ASSIGN_OR_RETURN(const TableName table, ParseTableName(request.table()));
  ASSIGN_OR_RETURN(const TableName name, ParseTableName(request.new_name(), table.schema));
  return sandbox.Rename(table, name);
}

absl::Status DropTables(Sandbox& sandbox, const v1::DropTablesRequest& request,
                        v1::DropTablesResponse& response) {
  ASSIGN_OR_RETURN(const std::vector<TableName> names, ParseNames(request.tables()));
  const Stopwatch stopwatch;
  for (const TableName& name : names) RETURN_IF_ERROR(sandbox.Drop(name));
  *response.mutable_duration() = ToProto(stopwatch.elapsed());
  return absl::OkStatus();
}

absl::Status TouchPages(Sandbox& sandbox, const v1::TouchPagesRequest& request,
                        v1::TouchPagesResponse& /*response*/) {
  ASSIGN_OR_RETURN(const TableName table, ParseTableName(request.table()));
  return sandbox.Touch(table, request.page_count(), request.write());
}

absl::Status AddDependent(Sandbox& sandbox, const v1::AddDependentRequest& request,
                          v1::AddDependentResponse& /*response*/) {
  ASSIGN_OR_RETURN(const TableName table, ParseTableName(request.table()));
  const bool view = request.has_view();
  ASSIGN_OR_RETURN(const TableName dependent,
                   ParseTableName(view ? request.view() : request.referencing_table()));
  return view ? sandbox.AddView(table, dependent) : sandbox.AddForeignKey(dependent, table);
}

absl::Status AcquireLock(Sandbox& sandbox, const v1::AcquireLockRequest& request,
                         v1::AcquireLockResponse& response) {
  ASSIGN_OR_RETURN(const TableName table, ParseTableName(request.table()));
  ASSIGN_OR_RETURN(const int pid, sandbox.AcquireLock(table));
  response.set_lock_id(pid);
  return absl::OkStatus();
}

absl::Status ReleaseLock(Sandbox& sandbox, const v1::ReleaseLockRequest& request,
                         v1::ReleaseLockResponse& /*response*/) {
  return sandbox.ReleaseLock(request.lock_id());
}

// What the sandbox's methods share. Thread-safe.
class Playground {
 public:
  Playground(Driver& driver, embedded::Cluster& cluster) : driver_(driver), cluster_(cluster) {}

  // Runs `body` on the database's sandbox, which no Reset() replaces meanwhile.
  absl::Status In(const std::string& database, const Call& call,
                  absl::FunctionRef<absl::Status(Sandbox&)> body) {
    const std::shared_lock lock(resetting_);
    Fleet& fleet = driver_.fleet();
    if (fleet.Wants(database) && !fleet.Find(database).ok()) {
      cluster_.sandbox(database);
      fleet.Discover();
    }
    ASSIGN_OR_RETURN(const std::shared_ptr<Member> member, fleet.Find(database, call.databases));
    return body(cluster_.sandbox(member->database.name()));
  }

  absl::StatusOr<absl::Time> Advance(absl::Duration duration) {
    const std::lock_guard lock(clock_);
    RETURN_IF_ERROR(fast_forward_->Advance(duration));
    return cluster_.AdvanceClock(absl::ZeroDuration());
  }

  void Reset() {
    const std::scoped_lock lock(clock_, resetting_);
    cluster_.Reset();
    driver_.fleet().Restart();
    driver_.timers().SurveyNow();
    fast_forward_ = NewFastForward();
  }

 private:
  std::unique_ptr<FastForward> NewFastForward() {
    return std::make_unique<FastForward>(
        driver_, [this](absl::Duration by) { return cluster_.AdvanceClock(by); });
  }

  Driver& driver_;
  embedded::Cluster& cluster_;
  std::shared_mutex resetting_;
  std::mutex clock_;  // Guards `fast_forward_`.
  std::unique_ptr<FastForward> fast_forward_ = NewFastForward();
};

template <typename Request, typename Response>
void AddInSandbox(Api& api, const std::shared_ptr<Playground>& playground,
                  absl::Status (*body)(Sandbox&, const Request&, Response&)) {
  api.Add<Request, Response>(
      Audience::kOperators, Lane::kChange,
      [playground, body](const Call& call, const Request& request, Response& response) {
        return playground->In(request.database(), call,
                              [&](Sandbox& sandbox) { return body(sandbox, request, response); });
      });
}

}  // namespace

void AddSandboxService(Api& api, embedded::Cluster& cluster) {
  const auto playground = std::make_shared<Playground>(api.driver(), cluster);
  AddInSandbox(api, playground, CreateTables);
  AddInSandbox(api, playground, RenameTable);
  AddInSandbox(api, playground, DropTables);
  AddInSandbox(api, playground, TouchPages);
  AddInSandbox(api, playground, AddDependent);
  AddInSandbox(api, playground, AcquireLock);
  AddInSandbox(api, playground, ReleaseLock);
  api.Add<v1::AdvanceClockRequest, v1::AdvanceClockResponse>(
      Audience::kOperators, Lane::kChange,
      [playground](const Call&, const auto& request, auto& response) -> absl::Status {
        ASSIGN_OR_RETURN(const absl::Duration duration,
                         ParseDuration("duration", request.duration()));
        ASSIGN_OR_RETURN(const absl::Time now, playground->Advance(duration));
        *response.mutable_time() = ToProto(now);
        return absl::OkStatus();
      });
  api.Add<v1::ResetRequest, v1::ResetResponse>(
      Audience::kOperators, Lane::kChange, [playground](const Call& call, const auto&, auto&) {
        if (!call.databases.empty())
          return Forbidden(
              fmt::format("{} may not see every database, and so may not reset them", call.caller));
        playground->Reset();
        return absl::OkStatus();
      });
}

}  // namespace tablegc::rpc
