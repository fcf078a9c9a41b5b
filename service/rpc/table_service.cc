#include "service/core/collect/detaching.h"
#include "service/core/marks/keep.h"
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

#include "service/core/judge/judge.h"
#include "service/embedded/limits.h"
#include "tablegc/v1/table_service.pb.h"

namespace tablegc::rpc {
namespace {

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
  Terms terms = {.owner = request.owner(), .refuse_takeover = request.refuse_takeover()};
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

void AddSentences(std::span<const std::string> sentences, Texts& out) {
  out.Add(sentences.begin(), sentences.end());
}

// Shortens the list of changed tables until a stock gRPC channel accepts it. The change has been
// made by now, so the caller must be able to read the response.
void FitIntoResponse(google::protobuf::RepeatedPtrField<v1::Table>& tables) {
  const auto fitting = [&tables] {
    size_t bytes = 0;
    return std::ranges::find_if(tables, [&](const v1::Table& table) {
      return (bytes += table.ByteSizeLong()) > kMaxListedBytes;
    });
  };
  if (fitting() == tables.end()) return;
  for (v1::Table& table : tables) {
    table.clear_explanation();
    table.clear_advice();
    table.clear_use();
  }
  tables.erase(fitting(), tables.end());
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
  FitIntoResponse(*response.mutable_tables());
  KindCounts counts;
  for (Oid oid : changed->tables) ++counts[changed->survey.Find(oid)->table.kind];
  response.set_table_count(std::exchange(counts[Kind::kTable], 0));
  AddCounts(counts, *response.mutable_other_counts());
  return absl::OkStatus();
}

absl::Status ExplainTable(bool test_mode, ManagedDatabase& database,
                          const v1::ExplainTableRequest& request,
                          v1::ExplainTableResponse& response) {
  ASSIGN_OR_RETURN(const TableName name, ParseName(request.table(), request.whole_schema()));
  ASSIGN_OR_RETURN(const Explained explained, Why(database, name));
  const Entry& entry = *explained.survey.Find(explained.table);
  *response.mutable_table() = ToProto(entry, explained.survey);
  if (entry.verdict.rule) response.set_rule_description(Describe(*entry.verdict.rule));
  for (const std::string& warning : explained.warnings) response.add_warnings(warning);
  const Policy& policy = *explained.survey.policy;
  if (const Rule* rule = policy.FindRule(std::string(RuleNameOf(entry, policy)));
      rule && test_mode) {
    for (const std::string& limit : embedded::LimitsFor(*rule)) response.add_warnings(limit);
  }
  return absl::OkStatus();
}

absl::Status SuggestRules(ManagedDatabase& database, const v1::SuggestRulesRequest& request,
                          v1::SuggestRulesResponse& response) {
  ASSIGN_OR_RETURN(Inventory inventory,
                   database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                     return TakeInventory(transaction, database.policy(), {});
                   }));
  response = ToProto(FindGarbage(std::move(inventory)), database.name(), request.members());
  return absl::OkStatus();
}

absl::Status ListHistory(Member& member, const Call& /*call*/,
                         const v1::ListHistoryRequest& request, v1::ListHistoryResponse& response) {
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, member.database.name()));
  HistoryQuery query = {.before_id = page.place,
                        .run = request.run_id(),
                        .limit = page.size + 1,
                        .fold = !request.members(),
                        .marks = request.marks(),
                        .schema_glob = request.schema_glob(),
                        .name_glob = request.name_glob(),
                        .rule = request.rule(),
                        .role = request.owner_role()};
  for (const std::string& filter : {query.schema_glob, query.name_glob, query.rule, query.role})
    RETURN_IF_ERROR(CheckText("a filter", filter));
  if (!request.table().empty() || !request.whole_schema().empty()) {
    ASSIGN_OR_RETURN(query.table, ParseName(request.table(), request.whole_schema()));
  }
  if (request.has_max_age()) {
    ASSIGN_OR_RETURN(query.max_age, ParseDuration("max_age", request.max_age()));
  }
  ASSIGN_OR_RETURN(const std::vector<LedgerEntry> entries,
                   member.database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                     return transaction.store().History(query);
                   }));
  response.set_next_page_token(FillPageById(
      page, entries, [](const LedgerEntry& entry) { return ToProto(entry); },
      *response.mutable_entries()));
  return absl::OkStatus();
}

absl::Status RegisterTables(ManagedDatabase& database, const Call& call,
                            const v1::RegisterTablesRequest& request,
                            v1::RegisterTablesResponse& response) {
  ASSIGN_OR_RETURN(const std::vector<TableName> names,
                   ParseNames(request.tables(), request.whole_schemas()));
  ASSIGN_OR_RETURN(const Terms terms, ParseTerms(request));
  RETURN_IF_ERROR(RefuseTwins(database, call, NamesAsWritten(request)));
  return Reply(Register(database, call, names, terms), response);
}

bool IsCallersFault(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) ||
         absl::IsFailedPrecondition(status) || IsForbidden(status);
}

// If a name has two meanings, neither lease is shortened, and the second is renewed too if the
// caller may renew it. A refusal would let the lease of a running job end.
absl::StatusOr<Changed> RenewWithTwins(ManagedDatabase& database, const Call& call,
                                       const std::vector<TableName>& names,
                                       std::span<const Twins> twins,
                                       std::optional<absl::Duration> ttl) {
  std::vector<TableName> in_doubt;
  for (const Twins& name : twins) in_doubt.insert(in_doubt.end(), {name.folded, name.spelled});
  ASSIGN_OR_RETURN(Changed renewed, Renew(database, call, names, ttl, in_doubt));
  for (const Twins& name : twins) {
    absl::Status other = Renew(database, call, {name.spelled}, ttl, in_doubt).status();
    if (!other.ok() && !IsCallersFault(other)) return other;
  }
  return renewed;
}

absl::Status TryToRenew(ManagedDatabase& database, const Call& call,
                        const v1::RenewLeasesRequest& request, v1::RenewLeasesResponse& response) {
  ASSIGN_OR_RETURN(const Target target, ParseTarget(request));
  std::optional<absl::Duration> ttl;
  if (request.has_ttl()) {
    ASSIGN_OR_RETURN(ttl, ParseDuration("ttl", request.ttl()));
  }
  if (target.names.empty()) {
    ASSIGN_OR_RETURN(const Renewal renewal, RenewOwner(database, call, target.owner, ttl));
    response.set_table_count(renewal.tables);
    *response.mutable_end_time() = ToProto(renewal.end);
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const std::vector<Twins> twins,
                   FindTwins(database, call, NamesAsWritten(request)));
  const absl::StatusOr<Changed> renewed = RenewWithTwins(database, call, target.names, twins, ttl);
  RETURN_IF_ERROR(Reply(renewed, response));
  absl::Time end = absl::InfiniteFuture();
  for (Oid oid : renewed->tables)
    end = std::min(end, renewed->survey.Find(oid)->table.marks().lease->end);
  *response.mutable_end_time() = ToProto(end);
  return absl::OkStatus();
}

// If a renewal is slow, or fails through no fault of its caller, the leases in its database get
// their grace.
absl::Status RenewLeases(Member& member, const Call& call, const v1::RenewLeasesRequest& request,
                         v1::RenewLeasesResponse& response) {
  Hindrances& hindrances = member.database.reporter().hindrances();
  const Hindrances::Ticket pending = hindrances.Await();
  absl::Status status = TryToRenew(member.database, call, request, response);
  if (!status.ok() && !IsCallersFault(status)) hindrances.Note();
  return status;
}

absl::Status ReleaseLeases(ManagedDatabase& database, const Call& call,
                           const v1::ReleaseLeasesRequest& request,
                           v1::ReleaseLeasesResponse& response) {
  ASSIGN_OR_RETURN(const Target target, ParseTarget(request));
  RETURN_IF_ERROR(RefuseTwins(database, call, NamesAsWritten(request)));
  return Reply(Release(database, call, target, request.keep_flags()), response);
}

absl::Status UnregisterTables(ManagedDatabase& database, const Call& call,
                              const v1::UnregisterTablesRequest& request,
                              v1::UnregisterTablesResponse& response) {
  ASSIGN_OR_RETURN(const Target target, ParseTarget(request));
  RETURN_IF_ERROR(RefuseTwins(database, call, NamesAsWritten(request)));
  const std::string& job = request.keep_from_owner();
  if (job.empty()) return Reply(Unregister(database, call, target), response);
  RETURN_IF_ERROR(CheckText("keep_from_owner", job));
  if (target.names.empty()) return Invalid("keep_from_owner needs tables, and not an owner");
  return Reply(Keep(database, call, target.names, job), response);
}

absl::Status HoldTables(ManagedDatabase& database, const Call& call,
                        const v1::HoldTablesRequest& request, v1::HoldTablesResponse& response) {
  RETURN_IF_ERROR(CheckText("note", request.note(), kMaxNoteBytes));
  ASSIGN_OR_RETURN(std::vector<TableName> names,
                   ParseNames(request.tables(), request.whole_schemas()));
  absl::Duration lasting = absl::InfiniteDuration();
  if (request.has_duration()) {
    ASSIGN_OR_RETURN(lasting, ParseDuration("duration", request.duration()));
  }
  // A name with two meanings holds both tables, since a refusal would protect neither.
  ASSIGN_OR_RETURN(const std::vector<Twins> twins,
                   FindTwins(database, call, NamesAsWritten(request)));
  for (const Twins& name : twins) {
    if (database.policy()->Manages(name.spelled.schema) &&
        std::ranges::count(names, name.spelled) == 0)
      names.push_back(name.spelled);
  }
  ASSIGN_OR_RETURN(Changed held, PutHold(database, call, names, request.note(), lasting));
  AddSentences(LossesOf(held.survey, held.tables), *response.mutable_notes());
  response.set_incomplete(!response.notes().empty());
  // Without a service, no survey would attach the partition that a killed run has left detached.
  if (database.policy()->one_off) {
    if (std::optional<std::string> problem = UndoDetaches(database)) {
      held.notes.push_back("The hold is in place, but " + *problem + ".");
      response.set_incomplete(true);
    }
  }
  AddSentences(held.notes, *response.mutable_notes());
  return Reply(std::move(held), response);
}

absl::Status UnholdTables(ManagedDatabase& database, const Call& call,
                          const v1::UnholdTablesRequest& request,
                          v1::UnholdTablesResponse& response) {
  ASSIGN_OR_RETURN(const std::vector<TableName> names,
                   ParseNames(request.tables(), request.whole_schemas()));
  RETURN_IF_ERROR(RefuseTwins(database, call, NamesAsWritten(request)));
  ASSIGN_OR_RETURN(Changed lifted, LiftHold(database, call, names));
  AddSentences(lifted.notes, *response.mutable_notes());
  return Reply(std::move(lifted), response);
}

absl::Status WaiveArchives(ManagedDatabase& database, const Call& call,
                           const v1::WaiveArchivesRequest& request,
                           v1::WaiveArchivesResponse& response) {
  RETURN_IF_ERROR(CheckText("note", request.note(), kMaxNoteBytes));
  ASSIGN_OR_RETURN(const std::vector<TableName> names,
                   ParseNames(request.tables(), request.whole_schemas()));
  RETURN_IF_ERROR(RefuseTwins(database, call, NamesAsWritten(request)));
  return Reply(WaiveArchive(database, call, names, request.note()), response);
}

absl::Status RestoreTables(ManagedDatabase& database, const Call& call,
                           const v1::RestoreTablesRequest& request,
                           v1::RestoreTablesResponse& response) {
  ASSIGN_OR_RETURN(const RestoreRequest parsed, ParseRestore(request));
  WrittenNames written;
  if (!request.table().empty()) written.tables = {request.table()};
  if (!request.whole_schema().empty()) written.schemas = {request.whole_schema()};
  RETURN_IF_ERROR(RefuseTwins(database, call, written));
  ASSIGN_OR_RETURN(Restored restored, Restore(database, call, parsed));
  response.set_incomplete(restored.incomplete);
  AddSentences(restored.notes, *response.mutable_notes());
  AddSentences(restored.failures, *response.mutable_failures());
  for (const Remedy& remedy : restored.remedies) *response.add_remedies() = ToProto(remedy);
  return Reply(std::move(restored.changed), response, Trees::kExpanded);
}

// Adds a method whose request has a `request_id`.
template <typename Request, typename Response>
void AddChange(Api& api, Audience audience, Lane lane,
               absl::Status (*body)(ManagedDatabase&, const Call&, const Request&, Response&)) {
  api.AddInDatabase<Request, Response>(
      audience, lane,
      [body](Member& member, Call call, const Request& request,
             Response& response) -> absl::Status {
        RETURN_IF_ERROR(CheckText("request_id", request.request_id()));
        // A job may use the same request id for all of its calls. So a call counts as a repeat
        // only if its method, its content and its caller are also the same.
        if (!request.request_id().empty()) {
          call.request_id = fmt::format("{} {:x} {}:{}", std::string(Request::descriptor()->name()),
                                        std::hash<std::string>()(request.SerializeAsString()),
                                        call.identity(), request.request_id());
        }
        return body(member.database, call, request, response);
      });
}

}  // namespace

void AddTableService(Api& api, bool test_mode) {
  api.AddInDatabase<v1::ListTablesRequest, v1::ListTablesResponse>(
      Audience::kReadersAndWorkers, Lane::kSurvey,
      [lister = std::make_shared<TableLister>(api.driver())](
          Member& member, const Call& call, const auto& request, auto& response) -> absl::Status {
        if (request.archived() && call.scope)
          return Forbidden(
              fmt::format("{} is a worker, and so may list only its own leases", call.caller));
        ASSIGN_OR_RETURN(response, request.archived()
                                       ? ListArchived(member.database, request)
                                       : lister->List(member.database, call, request));
        return absl::OkStatus();
      });
  api.AddSurvey<v1::ExplainTableRequest, v1::ExplainTableResponse>(
      std::bind_front(ExplainTable, test_mode));
  api.AddSurvey<v1::SuggestRulesRequest, v1::SuggestRulesResponse>(SuggestRules,
                                                                   /*all_schemas=*/true);
  api.AddInDatabase(Audience::kReaders, Lane::kRead, ListHistory);
  api.AddInDatabase(Audience::kWorkers, Lane::kUrgent, RenewLeases);
  AddChange(api, Audience::kWorkers, Lane::kChange, RegisterTables);
  AddChange(api, Audience::kWorkers, Lane::kChange, ReleaseLeases);
  AddChange(api, Audience::kWorkers, Lane::kChange, UnregisterTables);
  AddChange(api, Audience::kOperators, Lane::kUrgent, HoldTables);
  AddChange(api, Audience::kOperators, Lane::kChange, UnholdTables);
  AddChange(api, Audience::kOperators, Lane::kChange, WaiveArchives);
  AddChange(api, Audience::kOperators, Lane::kChange, RestoreTables);
}

}  // namespace tablegc::rpc
