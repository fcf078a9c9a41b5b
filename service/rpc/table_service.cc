#include "service/core/marks/marks.h"
#include "service/core/marks/restore.h"
#include "service/core/report/why.h"
#include "service/rpc/archived_list.h"
#include "service/rpc/convert.h"
#include "service/rpc/garbage.h"
#include "service/rpc/page.h"
#include "service/rpc/request.h"
#include "service/rpc/services.h"
#include "service/rpc/table_list.h"
#include "tablegc/v1/table_service.grpc.pb.h"

namespace tablegc::rpc {
namespace {

using grpc::ServerContext;

template <typename Request>
absl::StatusOr<Target> ParseTarget(const Request& request) {
  RETURN_IF_ERROR(CheckText("owner", request.owner()));
  const bool by_name = !request.tables().empty() || !request.whole_schemas().empty();
  if (request.owner().empty() != by_name) return Invalid("give either tables or an owner");
  if (!by_name) return Target{.owner = request.owner()};
  ASSIGN_OR_RETURN(std::vector<TableName> names,
                   ParseNames(request.tables(), request.whole_schemas()));
  return Target{std::move(names)};
}

absl::StatusOr<Terms> ParseTerms(const v1::RegisterTablesRequest& request) {
  RETURN_IF_ERROR(CheckText("owner", request.owner()));
  Terms terms = {.owner = request.owner()};
  ASSIGN_OR_RETURN(terms.ttl, ParseDuration("ttl", request.ttl()));
  if (request.action() == v1::ACTION_QUARANTINE) {
    terms.action = Action::kQuarantine;
  } else if (request.action() == v1::ACTION_DROP) {
    terms.action = Action::kDrop;
  } else if (request.action() != v1::ACTION_UNSPECIFIED) {
    return Invalid("a lease's action is drop or quarantine");
  }
  if (request.has_keep_for()) {
    if (!terms.action || !Quarantines(*terms.action))
      return Invalid("keep_for goes with the action quarantine");
    ASSIGN_OR_RETURN(terms.keep_for, ParseDuration("keep_for", request.keep_for()));
  }
  ASSIGN_OR_RETURN(terms.take_along, ParseTakeAlong(request.take_along()));
  return terms;
}

// The names are those of tables, or of quarantine schemas, which never have a dot.
absl::StatusOr<std::vector<TableName>> ParseUnits(const Texts& units) {
  if (units.size() > kMaxNames) return Invalid("a call takes at most {} units", kMaxNames);
  std::vector<TableName> names;
  for (const std::string& unit : units) {
    ASSIGN_OR_RETURN(names.emplace_back(), unit.find('.') != std::string::npos
                                               ? ParseTableName(unit)
                                               : ParseSchemaName(unit));
  }
  return names;
}

absl::StatusOr<RestoreRequest> ParseRestore(const v1::RestoreTablesRequest& request) {
  RestoreRequest parsed;
  parsed.which.oid = request.table_id();
  parsed.which.run = request.run_id();
  parsed.new_name = request.new_name();
  parsed.rows_only = request.rows_only();
  ASSIGN_OR_RETURN(parsed.archived, ParseUnits(request.archived_units()));
  ASSIGN_OR_RETURN(parsed.quarantined, ParseUnits(request.quarantined_units()));
  if (!parsed.archived.empty() || !parsed.quarantined.empty()) {
    if (request.target_case() != v1::RestoreTablesRequest::TARGET_NOT_SET ||
        !parsed.new_name.empty() || parsed.archived.empty() == parsed.quarantined.empty())
      return Invalid("a list of units goes with no other list, no target and no new name");
  } else if (request.has_table() || request.has_whole_schema()) {
    ASSIGN_OR_RETURN(parsed.which.origin, ParseName(request.table(), request.whole_schema()));
  } else if (request.table_id() == 0 && request.run_id() <= 0) {
    return Invalid("give a table, a whole schema, a table's id or a run's id");
  }
  return parsed;
}

template <typename Response>
absl::Status Reply(const absl::StatusOr<Changed>& changed, Response& response,
                   Trees trees = Trees::kFolded) {
  RETURN_IF_ERROR(changed.status());
  // Schemas come first, so that the limit on the response's size cannot leave out a schema while
  // its members are listed.
  std::vector<Oid> shown = changed->tables;
  if (trees == Trees::kExpanded) std::ranges::stable_partition(shown, IsSchema);
  for (Oid oid : shown) {
    if (response.tables_size() == kMaxNames) break;
    *response.add_tables() = ToProto(*changed->survey.Find(oid), changed->survey, trees);
  }
  if constexpr (requires { response.set_table_count(0); }) {
    KindCounts counts;
    for (Oid oid : changed->tables) ++counts[changed->survey.Find(oid)->table.kind];
    response.set_table_count(std::exchange(counts[Kind::kTable], 0));
    AddCounts(counts, *response.mutable_other_counts());
  }
  return absl::OkStatus();
}

class TableService final : public v1::TableService::Service {
 public:
  explicit TableService(const Dispatcher& dispatcher)
      : dispatcher_(dispatcher), lister_(dispatcher.backing().driver.plans()) {}

  grpc::Status ListTables(ServerContext* context, const v1::ListTablesRequest* request,
                          v1::ListTablesResponse* response) override {
    return dispatcher_.InDatabase(
        *context, *request, [&](ManagedDatabase& database, const Call& call) -> absl::Status {
          ASSIGN_OR_RETURN(*response, request->archived() ? ListArchived(database, *request)
                                                          : lister_.List(database, call, *request));
          return absl::OkStatus();
        });
  }

  grpc::Status ExplainTable(ServerContext* context, const v1::ExplainTableRequest* request,
                            v1::ExplainTableResponse* response) override {
    return dispatcher_.InDatabase(
        *context, *request, [&](ManagedDatabase& database) -> absl::Status {
          ASSIGN_OR_RETURN(const TableName name,
                           ParseName(request->table(), request->whole_schema()));
          ASSIGN_OR_RETURN(const Explained explained, Why(database, name));
          const Entry& entry = *explained.survey.Find(explained.table);
          *response->mutable_table() = rpc::ToProto(entry, explained.survey);
          if (entry.verdict.rule) response->set_rule_description(Describe(*entry.verdict.rule));
          for (const std::string& warning : explained.warnings) response->add_warnings(warning);
          return absl::OkStatus();
        });
  }

  grpc::Status SuggestRules(ServerContext* context, const v1::SuggestRulesRequest* request,
                            v1::SuggestRulesResponse* response) override {
    return dispatcher_.InDatabase(*context, *request, [&](ManagedDatabase& database) {
      return database.Transact(
          TransactionMode::kRead, [&](Transaction& transaction) -> absl::Status {
            ASSIGN_OR_RETURN(Inventory inventory,
                             TakeInventory(transaction, database.policy(), {}));
            *response =
                ToProto(FindGarbage(std::move(inventory)), database.name(), request->members());
            return absl::OkStatus();
          });
    });
  }

  grpc::Status ListHistory(ServerContext* context, const v1::ListHistoryRequest* request,
                           v1::ListHistoryResponse* response) override {
    return dispatcher_.InDatabase(
        *context, *request, [&](ManagedDatabase& database) -> absl::Status {
          ASSIGN_OR_RETURN(const Page page, Page::Of(*request, database.name()));
          HistoryQuery query = {.before_id = page.place,
                                .run = request->run_id(),
                                .limit = page.size + 1,
                                .fold = !request->members(),
                                .marks = request->marks()};
          if (!request->table().empty() || !request->whole_schema().empty()) {
            ASSIGN_OR_RETURN(query.table, ParseName(request->table(), request->whole_schema()));
          }
          if (request->has_max_age()) {
            ASSIGN_OR_RETURN(query.max_age, ParseDuration("max_age", request->max_age()));
          }
          ASSIGN_OR_RETURN(std::vector<LedgerEntry> entries,
                           database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                             return transaction.store().History(query);
                           }));
          response->set_next_page_token(CutToPage(entries, page));
          for (const LedgerEntry& entry : entries) *response->add_entries() = rpc::ToProto(entry);
          return absl::OkStatus();
        });
  }

  grpc::Status RegisterTables(ServerContext* context, const v1::RegisterTablesRequest* request,
                              v1::RegisterTablesResponse* response) override {
    return Change(*context, *request,
                  [&](ManagedDatabase& database, const Call& call) -> absl::Status {
                    ASSIGN_OR_RETURN(const std::vector<TableName> names,
                                     ParseNames(request->tables(), request->whole_schemas()));
                    ASSIGN_OR_RETURN(const Terms terms, ParseTerms(*request));
                    return Reply(Register(database, call, names, terms), *response);
                  });
  }

  grpc::Status RenewLeases(ServerContext* context, const v1::RenewLeasesRequest* request,
                           v1::RenewLeasesResponse* response) override {
    return dispatcher_.InDatabase(
        *context, *request, [&](ManagedDatabase& database, const Call& call) -> absl::Status {
          ASSIGN_OR_RETURN(const Target target, ParseTarget(*request));
          std::optional<absl::Duration> ttl;
          if (request->has_ttl()) {
            ASSIGN_OR_RETURN(ttl, ParseDuration("ttl", request->ttl()));
          }
          if (target.names.empty()) {
            ASSIGN_OR_RETURN(const Renewal renewal, RenewOwner(database, call, target.owner, ttl));
            response->set_table_count(renewal.tables);
            *response->mutable_end_time() = rpc::ToProto(renewal.end);
            return absl::OkStatus();
          }
          RETURN_IF_ERROR(Reply(Renew(database, call, target.names, ttl), *response));
          absl::Time end = absl::InfiniteFuture();
          for (const v1::Table& table : response->tables()) {
            end = std::min(end, proto_time::FromProto(table.lease().end_time()));
          }
          *response->mutable_end_time() = rpc::ToProto(end);
          return absl::OkStatus();
        });
  }

  grpc::Status ReleaseLeases(ServerContext* context, const v1::ReleaseLeasesRequest* request,
                             v1::ReleaseLeasesResponse* response) override {
    return Change(*context, *request,
                  [&](ManagedDatabase& database, const Call& call) -> absl::Status {
                    ASSIGN_OR_RETURN(const Target target, ParseTarget(*request));
                    return Reply(Release(database, call, target, request->keep_flags()), *response);
                  });
  }

  grpc::Status UnregisterTables(ServerContext* context, const v1::UnregisterTablesRequest* request,
                                v1::UnregisterTablesResponse* response) override {
    return Change(*context, *request,
                  [&](ManagedDatabase& database, const Call& call) -> absl::Status {
                    ASSIGN_OR_RETURN(const Target target, ParseTarget(*request));
                    return Reply(Unregister(database, call, target), *response);
                  });
  }

  grpc::Status HoldTables(ServerContext* context, const v1::HoldTablesRequest* request,
                          v1::HoldTablesResponse* response) override {
    return Change(*context, *request,
                  [&](ManagedDatabase& database, const Call& call) -> absl::Status {
                    RETURN_IF_ERROR(CheckText("note", request->note(), kMaxNoteBytes));
                    ASSIGN_OR_RETURN(const std::vector<TableName> names,
                                     ParseNames(request->tables(), request->whole_schemas()));
                    ASSIGN_OR_RETURN(Changed held, PutHold(database, call, names, request->note()));
                    for (const std::string& loss : LossesOf(held.survey, held.tables))
                      response->add_notes(loss);
                    response->set_incomplete(!response->notes().empty());
                    for (const std::string& note : held.notes) response->add_notes(note);
                    return Reply(std::move(held), *response);
                  });
  }

  grpc::Status UnholdTables(ServerContext* context, const v1::UnholdTablesRequest* request,
                            v1::UnholdTablesResponse* response) override {
    return Change(*context, *request,
                  [&](ManagedDatabase& database, const Call& call) -> absl::Status {
                    ASSIGN_OR_RETURN(const std::vector<TableName> names,
                                     ParseNames(request->tables(), request->whole_schemas()));
                    ASSIGN_OR_RETURN(Changed lifted, LiftHold(database, call, names));
                    for (const std::string& note : lifted.notes) response->add_notes(note);
                    return Reply(std::move(lifted), *response);
                  });
  }

  grpc::Status WaiveArchives(ServerContext* context, const v1::WaiveArchivesRequest* request,
                             v1::WaiveArchivesResponse* response) override {
    return Change(*context, *request,
                  [&](ManagedDatabase& database, const Call& call) -> absl::Status {
                    RETURN_IF_ERROR(CheckText("note", request->note(), kMaxNoteBytes));
                    ASSIGN_OR_RETURN(const std::vector<TableName> names,
                                     ParseNames(request->tables(), request->whole_schemas()));
                    return Reply(WaiveArchive(database, call, names, request->note()), *response);
                  });
  }

  grpc::Status RestoreTables(ServerContext* context, const v1::RestoreTablesRequest* request,
                             v1::RestoreTablesResponse* response) override {
    return Change(*context, *request,
                  [&](ManagedDatabase& database, const Call& call) -> absl::Status {
                    ASSIGN_OR_RETURN(const RestoreRequest parsed, ParseRestore(*request));
                    ASSIGN_OR_RETURN(Restored restored, Restore(database, call, parsed));
                    for (const std::string& note : restored.notes) response->add_notes(note);
                    response->set_incomplete(restored.incomplete);
                    for (const std::string& failure : restored.failures)
                      response->add_failures(failure);
                    for (const Remedy& remedy : restored.remedies)
                      *response->add_remedies() = rpc::ToProto(remedy);
                    return Reply(std::move(restored.changed), *response, Trees::kExpanded);
                  });
  }

 private:
  template <typename Request, typename Body>
  grpc::Status Change(ServerContext& context, const Request& request, Body body) {
    return dispatcher_.InDatabase(
        context, request, [&](ManagedDatabase& database, Call call) -> absl::Status {
          RETURN_IF_ERROR(CheckText("request_id", request.request_id()));
          // A job may use the same request id for all of its calls. So a call counts as a repeat
          // only if its method, its content and its caller are also the same.
          if (!request.request_id().empty()) {
            call.request_id =
                fmt::format("{} {:x} {}:{}", std::string(Request::descriptor()->name()),
                            std::hash<std::string>()(request.SerializeAsString()), call.identity(),
                            request.request_id());
          }
          return body(database, call);
        });
  }

  const Dispatcher& dispatcher_;
  TableLister lister_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeTableService(const Dispatcher& dispatcher) {
  return std::make_unique<TableService>(dispatcher);
}

}  // namespace tablegc::rpc
