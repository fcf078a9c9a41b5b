#include "service/core/collect/upkeep.h"
#include "service/embedded/cluster.h"
#include "service/embedded/sandbox.h"
#include "service/rpc/convert.h"
#include "service/rpc/request.h"
#include "service/rpc/services.h"
#include "tablegc/v1/sandbox_service.grpc.pb.h"

namespace tablegc::rpc {
namespace {

using embedded::Sandbox;
using grpc::ServerContext;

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

class SandboxService final : public v1::SandboxService::Service {
 public:
  explicit SandboxService(const Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  grpc::Status CreateTables(ServerContext* context, const v1::CreateTablesRequest* request,
                            v1::CreateTablesResponse* response) override {
    return InSandbox(*context, *request, [&](Sandbox& sandbox) -> absl::Status {
      ASSIGN_OR_RETURN(const std::vector<TableName> names, NamesToCreate(*request));
      ASSIGN_OR_RETURN(const embedded::Partitioning partitioning, PartitioningOf(*request));
      ASSIGN_OR_RETURN(const embedded::Ancestry ancestry, AncestryOf(*request));
      response->set_table_count(
          std::ranges::count_if(names, [](const TableName& name) { return !name.table.empty(); }));
      return sandbox.CreateTables(names,
                                  {request->index_count(), request->toast(), request->sequence(),
                                   request->page_count(), partitioning},
                                  ancestry);
    });
  }

  grpc::Status RenameTable(ServerContext* context, const v1::RenameTableRequest* request,
                           v1::RenameTableResponse*) override {
    return OnTable(
        *context, *request, [&](Sandbox& sandbox, const TableName& table) -> absl::Status {
          ASSIGN_OR_RETURN(const TableName name, ParseTableName(request->new_name(), table.schema));
          return sandbox.Rename(table, name);
        });
  }

  grpc::Status DropTables(ServerContext* context, const v1::DropTablesRequest* request,
                          v1::DropTablesResponse* response) override {
    return InSandbox(*context, *request, [&](Sandbox& sandbox) -> absl::Status {
      ASSIGN_OR_RETURN(const std::vector<TableName> names, ParseNames(request->tables()));
      const SteadyClock clock;
      const absl::Time started = clock.Now();
      for (const TableName& name : names) RETURN_IF_ERROR(sandbox.Drop(name));
      *response->mutable_duration() = ToProto(clock.Now() - started);
      return absl::OkStatus();
    });
  }

  grpc::Status TouchPages(ServerContext* context, const v1::TouchPagesRequest* request,
                          v1::TouchPagesResponse*) override {
    return OnTable(*context, *request, [&](Sandbox& sandbox, const TableName& table) {
      return sandbox.Touch(table, request->page_count(), request->write());
    });
  }

  grpc::Status AddDependent(ServerContext* context, const v1::AddDependentRequest* request,
                            v1::AddDependentResponse*) override {
    return OnTable(
        *context, *request, [&](Sandbox& sandbox, const TableName& table) -> absl::Status {
          const bool view = request->has_view();
          ASSIGN_OR_RETURN(const TableName dependent,
                           ParseTableName(view ? request->view() : request->referencing_table()));
          return view ? sandbox.AddView(table, dependent) : sandbox.AddForeignKey(dependent, table);
        });
  }

  grpc::Status AcquireLock(ServerContext* context, const v1::AcquireLockRequest* request,
                           v1::AcquireLockResponse* response) override {
    return OnTable(*context, *request,
                   [&](Sandbox& sandbox, const TableName& table) -> absl::Status {
                     ASSIGN_OR_RETURN(const int pid, sandbox.AcquireLock(table));
                     response->set_lock_id(pid);
                     return absl::OkStatus();
                   });
  }

  grpc::Status ReleaseLock(ServerContext* context, const v1::ReleaseLockRequest* request,
                           v1::ReleaseLockResponse*) override {
    return InSandbox(*context, *request,
                     [&](Sandbox& sandbox) { return sandbox.ReleaseLock(request->lock_id()); });
  }

  grpc::Status AdvanceClock(ServerContext* context, const v1::AdvanceClockRequest* request,
                            v1::AdvanceClockResponse* response) override {
    return dispatcher_.Handle(*context, *request, [&](const Call&) -> absl::Status {
      ASSIGN_OR_RETURN(const absl::Duration duration,
                       ParseDuration("duration", request->duration()));
      // The background survey would have seen the present tables in the time that now passes.
      for (const auto& member : dispatcher_.backing().driver.fleet().members())
        RETURN_IF_ERROR(Refresh(member->database));
      *response->mutable_time() = ToProto(dispatcher_.backing().embedded->AdvanceClock(duration));
      return absl::OkStatus();
    });
  }

 private:
  template <typename Request, typename Body>
  grpc::Status InSandbox(ServerContext& context, const Request& request, Body body) {
    return dispatcher_.InDatabase(context, request, [&](ManagedDatabase& database) {
      return body(dispatcher_.backing().embedded->sandbox(database.name()));
    });
  }

  template <typename Request, typename Body>
  grpc::Status OnTable(ServerContext& context, const Request& request, Body body) {
    return InSandbox(context, request, [&](Sandbox& sandbox) -> absl::Status {
      ASSIGN_OR_RETURN(const TableName table, ParseTableName(request.table()));
      return body(sandbox, table);
    });
  }

  const Dispatcher& dispatcher_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeSandboxService(const Dispatcher& dispatcher) {
  return std::make_unique<SandboxService>(dispatcher);
}

}  // namespace tablegc::rpc
