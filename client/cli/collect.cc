#include "client/cli/collect.h"

#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "client/cli/advice.h"
#include "client/cli/collect_view.h"
#include "client/cli/page_stream.h"
#include "client/cli/table_commands.h"
#include "client/cli/terminal.h"
#include "client/client.h"
#include "client/proto_time.h"
#include "common/status.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

using client::Client;

constexpr int64_t kDueSample = 10;
constexpr int64_t kBlockedSample = 5000;
// How many other runs may get in first before `run` gives up.
constexpr int kMaxTurns = 100;

absl::StatusOr<v1::Plan> CreatePlan(const Client& client, const std::string& database,
                                    const RunOptions& options, bool thorough) {
  v1::CreatePlanRequest request;
  request.mutable_rules()->Assign(options.rules.begin(), options.rules.end());
  request.mutable_schema_globs()->Assign(options.schemas.begin(), options.schemas.end());
  request.set_thorough(thorough);
  request.set_database(database);
  absl::StatusOr<v1::CreatePlanResponse> response = client.CreatePlan(request);
  if (!response.ok()) return response.status();
  // An older service ignores the fields that it does not know, and would collect everything.
  if (request.rules_size() + request.schema_globs_size() > 0 && !response->plan().narrowed())
    return absl::UnimplementedError("the service is too old for --rule and --schema.");
  return std::move(*response->mutable_plan());
}

v1::ListTablesRequest TablesOf(const v1::Plan& plan, v1::TableState state) {
  v1::ListTablesRequest request;
  request.set_database(plan.database());
  request.set_plan_id(plan.id());
  request.add_states(state);
  return request;
}

// Formats the plan with a sample of its tables. `tablegc run` omits the blocked tables here,
// because it reports them when the run ends.
Result PlanAsText(const Invocation& invocation, const v1::Plan& plan, bool with_blocked) {
  const Client& client = invocation.client();
  v1::ListTablesRequest largest = TablesOf(plan, v1::TABLE_STATE_DUE);
  largest.set_order(v1::TABLE_ORDER_LARGEST);
  const auto due = client.ListAll(largest, kDueSample);
  if (!due.ok()) return due.status();
  if (!with_blocked) return Report{.text = PlanView(plan, *due, {}, invocation.reader())};
  const auto blocked = client.ListAll(TablesOf(plan, v1::TABLE_STATE_BLOCKED), kBlockedSample);
  if (!blocked.ok()) return blocked.status();
  return Report{.text = PlanView(plan, *due, *blocked, invocation.reader())};
}

// Formats the plan with all of its due and blocked tables.
Result PlanAsJson(const Client& client, const v1::Plan& plan) {
  auto due = TableStream::Open(client, TablesOf(plan, v1::TABLE_STATE_DUE), Client::kNoLimit);
  if (!due.ok()) return due.status();
  auto blocked =
      TableStream::Open(client, TablesOf(plan, v1::TABLE_STATE_BLOCKED), Client::kNoLimit);
  if (!blocked.ok()) return blocked.status();
  return Report{.json = {[plan, due = *std::move(due),
                          blocked = *std::move(blocked)](JsonWriter& json) mutable {
                  absl::Status status = due.Print(json.Fields(plan).Key("due_tables"));
                  status.Update(blocked.Print(json.Key("blocked_tables")));
                  return status;
                }}};
}

void AddTables(JsonWriter& json, const google::protobuf::RepeatedPtrField<v1::Table>& tables) {
  json.BeginArray();
  for (const v1::Table& table : tables) json.Object(table);
  json.EndArray();
}

// Adds to the report of a plan what falls due within `within`.
absl::Status AddUpcoming(const Invocation& invocation, const v1::Plan& plan, absl::Duration within,
                         Report& report) {
  v1::ListTablesRequest request;
  request.set_database(plan.database());
  request.set_plan_id(plan.id());
  SelectUpcoming(request, within);
  ASSIGN_OR_RETURN(const v1::ListTablesResponse list, invocation.client().ListAll(request));
  report.text.emplace_back();
  Append(report.text, UpcomingView(list, within));
  if (!invocation.json()) return absl::OkStatus();
  report.json.back() = [first = report.json.back(), list](JsonWriter& json) {
    absl::Status status = first(json);
    AddTables(json.Key("upcoming_tables"), list.tables());
    return status;
  };
  return absl::OkStatus();
}

// Shows the plan, and asks for confirmation if that is required. Returns true if a person
// confirmed, false if no confirmation was required, and an error if the plan must not run.
absl::StatusOr<bool> ShowAndAsk(const Invocation& invocation, const v1::Plan& plan,
                                const RunOptions& options) {
  if (options.quiet && !Acts(plan)) return false;
  const bool must_ask = !options.yes && Acts(plan);
  if (!invocation.json() || (must_ask && CanAsk())) {
    Result shown = PlanAsText(invocation, plan, /*with_blocked=*/false);
    if (!shown.ok()) return shown.status();
    shown->text.emplace_back();
    Write(invocation.json() ? stderr : stdout, shown->text);
  }
  if (!must_ask) return false;
  if (!CanAsk()) {
    return UsageError("nothing was done, since there is no terminal to ask on. Add --yes.");
  }
  if (!Confirm(Question(plan))) return absl::CancelledError("not confirmed, so nothing was done.");
  return true;
}

void ShowProgress(ProgressBar& bar, const v1::Run& run, std::string_view message) {
  bar.Update(run.dropped_count() + run.quarantined_count() + run.set_aside_count(),
             run.planned_count(), message);
}

absl::StatusOr<v1::Run> Follow(const Client& client, const v1::Run& run) {
  ProgressBar bar;
  return client.WatchRun(run,
                         [&](const v1::Run& news) { ShowProgress(bar, news, news.message()); });
}

ExitStatus ExitStatusOf(const v1::Run& run) {
  if (run.state() != v1::RUN_STATE_SUCCEEDED && run.state() != v1::RUN_STATE_STOPPED)
    return kFailed;
  return run.remaining_count() > 0 || !run.other_remaining().empty() ? kTablesRemain : kDone;
}

Result PresentRun(const Invocation& invocation, const absl::StatusOr<v1::Run>& run) {
  return invocation.Present(
      run, [&](const v1::Run& shown) { return RunView(shown, invocation.reader()); });
}

Result ReportEnd(const Invocation& invocation, const absl::StatusOr<v1::Run>& run) {
  Result result = PresentRun(invocation, run);
  if (result.ok()) result->exit_status = ExitStatusOf(*run);
  return result;
}

// Called when the run has to wait, so that another database's run can start. The function is empty
// for a run that has the terminal to itself.
using GiveWay = std::function<void()>;

// Starts a run and waits for its end. Ctrl-C cancels it.
Result Execute(const Invocation& invocation, const v1::StartRunRequest& request,
               const RunOptions& options, const GiveWay& give_way) {
  // A Ctrl-C that comes while the run is being started must cancel it too.
  std::optional<InterruptCatcher> catcher;
  if (!give_way) catcher.emplace();
  ProgressBar bar(!give_way);
  bool cancelled = false;
  const auto observe = [&](const v1::Run& run) {
    if (give_way && !run.message().empty()) give_way();
    if (Interrupted() && !cancelled) {
      v1::CancelRunRequest cancel;
      cancel.set_database(run.database());
      cancel.set_run_id(run.id());
      // If the call fails, it is tried again when the next state of the run arrives.
      cancelled = invocation.client().CancelRun(cancel).ok();
    }
    ShowProgress(bar, run, cancelled ? "cancelling after the batches under way" : run.message());
  };
  const absl::StatusOr<v1::Run> run = invocation.client().RunToEnd(request, observe);
  if (run.ok() && options.on_end) options.on_end(*run);
  if (run.ok() && options.quiet && !invocation.json() && HadNothingToDo(*run)) return Report{};
  return ReportEnd(invocation, run);
}

absl::Status AwaitActiveRun(const Client& client, const std::string& database) {
  v1::GetStatusRequest request;
  request.set_database(database);
  request.set_names_only(true);
  const absl::StatusOr<v1::GetStatusResponse> status = client.GetStatus(request);
  if (!status.ok()) return status.status();
  if (!status->has_active_run()) {
    // The other run has just ended, or is only just starting.
    absl::SleepFor(absl::Milliseconds(200));
    return absl::OkStatus();
  }
  const v1::Run& active = status->active_run();
  Write(stderr, {fmt::format("Waiting for run {} of {} to end, to plan again.", active.id(),
                             active.database())});
  return Follow(client, active).status();
}

Result RunDatabase(const Invocation& invocation, const RunOptions& options,
                   const std::string& database, const GiveWay& give_way = {}) {
  v1::StartRunRequest request;
  request.set_database(database);
  request.set_request_id(options.request_id);
  request.set_max_tables(options.max_tables);
  request.set_stop_after_bytes(options.stop_after_bytes);
  if (options.max_time) *request.mutable_max_duration() = client::ToProto(*options.max_time);
  const bool limited = options.max_tables > 0 || options.stop_after_bytes > 0 || options.max_time;

  for (int turn = 1;; ++turn) {
    const absl::StatusOr<v1::Plan> plan =
        CreatePlan(invocation.client(), database, options, limited);
    if (!plan.ok()) return plan.status();
    const absl::StatusOr<bool> agreed = give_way ? false : ShowAndAsk(invocation, *plan, options);
    if (!agreed.ok()) return agreed.status();
    request.set_plan_id(plan->id());
    request.set_approve(options.approve || *agreed);
    Result result = Execute(invocation, request, options, give_way);
    if (!absl::IsAborted(result.status()) || Interrupted() || turn == kMaxTurns) return result;
    if (give_way) give_way();
    if (absl::Status status = AwaitActiveRun(invocation.client(), database); !status.ok())
      return status;
  }
}

// Adds the named tables that were not due to the report of a quarantine by hand.
void AddStaying(const google::protobuf::RepeatedPtrField<v1::Table>& staying,
                absl::Duration asked_for, Report& report) {
  Causes causes;
  for (const v1::Table& table : staying) {
    const std::string& original = table.quarantine().original_name();
    const absl::Duration term = client::FromProto(table.quarantine().keep_for());
    if (!table.has_quarantine()) {
      causes.Add(table.name(), ExplanationOf(table, Reader::kCommand));
    } else if (term < asked_for) {
      causes.Add(original, fmt::format("{} is in quarantine already, for only {}, and --for does "
                                       "not lengthen that. To keep it longer, hold it.",
                                       original, text::SpellDuration(term)));
    } else {
      causes.Add(original, original + " stays: it is in quarantine already.");
      continue;
    }
    if (report.exit_status == kDone) report.exit_status = kTablesRemain;
  }
  AddSection(report.text, "Left as they are", causes.Render());
  report.json.emplace_back([staying](JsonWriter& json) {
    AddTables(json.Key("staying"), staying);
    return absl::OkStatus();
  });
}

}  // namespace

Result Quarantine(const Invocation& invocation, const v1::QuarantineByHand& request, bool approve) {
  auto planning = invocation.NewRequest<v1::CreatePlanRequest>();
  *planning.mutable_quarantine() = request;
  Lines way_back;
  const RunOptions options = {.on_end = [&](const v1::Run& run) {
    if (run.batch_count() == 0) return;
    way_back = {"To undo it: " + invocation.Command(fmt::format("restore --run {}", run.id())),
                fmt::format("After {} at the earliest, a run of the service or `tablegc run` drops "
                            "what this command has moved, unless it is flagged.",
                            text::SpellDuration(client::FromProto(request.keep_for())))};
  }};
  for (int turn = 1;; ++turn) {
    ASSIGN_OR_RETURN(const v1::CreatePlanResponse planned,
                     invocation.client().CreatePlan(planning));
    v1::StartRunRequest start;
    start.set_database(planned.plan().database());
    start.set_plan_id(planned.plan().id());
    start.set_approve(approve);
    Result result = Execute(invocation, start, options, {});
    if (result.ok()) {
      AddStaying(planned.staying(), client::FromProto(request.keep_for()), *result);
      AddSection(result->text, "", way_back);
    }
    if (!absl::IsAborted(result.status()) || Interrupted() || turn == kMaxTurns) return result;
    RETURN_IF_ERROR(AwaitActiveRun(invocation.client(), start.database()));
  }
}

Result Plan(const Invocation& invocation, const RunOptions& options) {
  return invocation.ForEachDatabase("plans", [&](const std::string& database) -> Result {
    const absl::StatusOr<v1::Plan> plan =
        CreatePlan(invocation.client(), database, options, /*thorough=*/false);
    if (!plan.ok()) return plan.status();
    ASSIGN_OR_RETURN(Report report, invocation.json()
                                        ? PlanAsJson(invocation.client(), *plan)
                                        : PlanAsText(invocation, *plan, /*with_blocked=*/true));
    if (options.within) RETURN_IF_ERROR(AddUpcoming(invocation, *plan, *options.within, report));
    return report;
  });
}

bool HadNothingToDo(const v1::Run& run) {
  return run.state() == v1::RUN_STATE_SUCCEEDED && run.batch_count() == 0 &&
         run.set_aside_count() == 0 && ExitStatusOf(run) == kDone && run.warnings().empty();
}

Result Run(const Invocation& invocation, const RunOptions& options) {
  if (options.yes) {
    const absl::StatusOr<std::vector<std::string>> databases = invocation.Databases();
    if (!databases.ok() || databases->size() > 1) {
      const InterruptCatcher catcher;
      return invocation.SideBySide("runs", databases,
                                   [&](const std::string& database, const GiveWay& give_way) {
                                     return RunDatabase(invocation, options, database, give_way);
                                   });
    }
  }
  return invocation.ForEachDatabase("runs", [&](const std::string& database) -> Result {
    Result first = RunDatabase(invocation, options, database);
    if (!options.before_second_run || !first.ok() || first->exit_status == kFailed) return first;
    invocation.Say(first->text);
    options.before_second_run();
    Result second = RunDatabase(invocation, options, database);
    if (!second.ok()) return second;
    second->json.insert(second->json.begin(), first->json.begin(), first->json.end());
    if (second->exit_status == kDone) second->exit_status = first->exit_status;
    return second;
  });
}

Result ListRuns(const Invocation& invocation, const Paging& paging) {
  auto request = invocation.NewRequest<v1::ListRunsRequest>();
  request.set_page_token(paging.page_token);
  return invocation.Present(invocation.client().ListAll(request, paging.limit), RunListView);
}

Result GetRun(const Invocation& invocation, int64_t id) {
  auto request = invocation.NewRequest<v1::GetRunRequest>();
  request.set_run_id(id);
  const absl::StatusOr<v1::GetRunResponse> response = invocation.client().GetRun(request);
  if (!response.ok()) return response.status();
  return PresentRun(invocation, response->run());
}

Result WatchRun(const Invocation& invocation, int64_t id) {
  auto run = invocation.NewRequest<v1::Run>();
  run.set_id(id);
  return ReportEnd(invocation, Follow(invocation.client(), run));
}

Result CancelRun(const Invocation& invocation, int64_t id) {
  auto request = invocation.NewRequest<v1::CancelRunRequest>();
  request.set_run_id(id);
  const absl::StatusOr<v1::CancelRunResponse> response = invocation.client().CancelRun(request);
  if (!response.ok()) return response.status();
  return PresentRun(invocation, Follow(invocation.client(), response->run()));
}

}  // namespace tablegc::cli
