// The options of the commands that plan, run, look and operate.

#include "client/cli/garbage_view.h"
#include "client/cli/grammar.h"
#include "client/cli/service_commands.h"

namespace tablegc::cli {
namespace {

void AddPaging(CLI::App* app, Paging& paging) {
  AddNumber(app, "--limit", paging.limit, "Show at most this many; all by default");
  AddText(app, "--page-token", paging.page_token, "Go on where --limit stopped", "TOKEN");
}

void AddRunSelection(CLI::App* app, RunOptions& options) {
  AddText(app, "--rule", options.rules, "Only what this rule makes due; may be repeated", "NAME")
      ->allow_extra_args(false);
  AddText(app, "--schema", options.schemas, "Only in schemas that match; may be repeated", "GLOB")
      ->allow_extra_args(false);
}

}  // namespace

void CommandLine::AddCollecting() {
  group_ = "Collect by rules and leases";
  CLI::App* plan = Add(&app_, "plan", "Show what a run would do, and why; changes nothing",
                       {"tablegc plan", "tablegc plan --json | jq -r '.plans[].due_tables[].name'"},
                       With(Plan, run_));
  AddRunSelection(plan, run_);
  AddDuration(plan, "--within", run_.within, "Also list what falls due within this time")
      ->excludes("--rule", "--schema");
  CLI::App* run = Add(&app_, "run", "Show the plan, ask, and collect no more than it showed",
                      {"tablegc run", "tablegc run --yes --database app --max-time 15m"},
                      [this](const Invocation& invocation) { return Run(invocation, run_); });
  AddRunSelection(run, run_);
  run->add_flag("-y,--yes", run_.yes, "Do not ask; needed without a terminal");
  run->add_flag("--quiet", run_.quiet, "Print nothing if there was nothing to do");
  run->add_flag("--approve", run_.approve, "Go ahead even if the run exceeds the breaker's limits");
  AddNumber(run, "--max-tables", run_.max_tables, "Stop after this many tables in a database");
  AddDuration(run, "--max-time", run_.max_time, "Stop after this long in a database");
  AddSize(run, "--stop-after-freeing", run_.stop_after_bytes,
          "Stop once this much is freed in a database, such as 50GB");
  AddText(run, "--request-id", run_.request_id,
          "If a run with this id exists, report that run instead of starting another", "ID");
}

void CommandLine::AddRuns() {
  CLI::App* runs = Add(&app_, "runs", "List, show, watch or cancel runs",
                       {"tablegc runs", "tablegc runs get 12"}, With(ListRuns, paging_));
  AddPaging(runs, paging_);
  AddPaging(Add(runs, "list", "List runs, newest first", {"tablegc runs list --limit 10"},
                With(ListRuns, paging_)),
            paging_);
  for (CLI::App* app : {
           Add(runs, "get", "Show a run", {"tablegc runs get 12"}, With(GetRun, run_id_)),
           Add(runs, "watch", "Follow a run to its end, and exit as `run` does",
               {"tablegc runs watch 12"}, With(WatchRun, run_id_)),
           Add(runs, "cancel", "End a run after the batches under way", {"tablegc runs cancel 12"},
               With(CancelRun, run_id_)),
       }) {
    AddNumber(app, "ID", run_id_, "The run")->required();
  }
}

void CommandLine::AddLooking() {
  group_ = "Look";
  Add(&app_, "status", "Show the state of the service and its databases; waits up to 10 s",
      {"tablegc status", "tablegc status --server db1:7450 --json"}, Status);
  CLI::App* list = Add(&app_, "list", "List the managed tables and their verdicts",
                       {"tablegc list --state due,blocked",
                        "tablegc list --match 'tmp_*' --sort largest --limit 20"},
                       With(List, list_));
  list->add_option("--state", list_.states, "Only tables in these states")
      ->delimiter(',')
      ->type_name("STATE")
      ->check(CLI::IsMember(
          {"kept", "leased", "held", "reported", "due", "blocked", "quarantined", "flagged"}));
  AddFilters(list, list_);
  AddJob(list, list_);
  AddText(list, "--sort", list_.order, "The order of the list; by name by default", "ORDER")
      ->check(CLI::IsMember({"name", "largest", "oldest", "due-first"}));
  list->add_flag("--members", list_.members, "List the members of each tree too");
  AddPaging(list, list_.paging);

  CLI::App* why =
      Add(&app_, "why", "Explain why a table is kept or collected",
          {"tablegc why scratch.tmp_42", "tablegc why --whole-schema pr_17"}, With(Why, subject_));
  CLI::Option* table = AddText(why, "TABLE", subject_.table, kTableHelp);
  NeedOneOf({table, AddWholeSchema(why, subject_.whole_schema)->excludes(table)});

  CLI::App* history =
      Add(&app_, "history", "Show who dropped what, when and why; newest first",
          {"tablegc history scratch.tmp_42", "tablegc history --since 24h --limit 100"},
          With(History, history_));
  table = AddText(history, "TABLE", history_.subject.table, "Only this table");
  AddWholeSchema(history, history_.subject.whole_schema)->excludes(table);
  AddFilters(history, history_.filter);
  history->get_option("--run")->description("Only this run");
  AddDuration(history, "--since", history_.since, "Only this far back");
  history->add_flag("--members", history_.members, "One line for each table of a tree");
  AddPaging(history, history_.paging);

  CLI::App* upcoming = Add(
      &app_, "upcoming", "Show what falls due soon, by owner, in a form to mail",
      {"tablegc upcoming --within 3d", "tablegc upcoming --role etl | mail -s 'Your tables' etl"},
      [this](const Invocation& invocation) {
        return Upcoming(invocation, list_, within_.value_or(absl::Hours(7 * 24)));
      });
  AddDuration(upcoming, "--within", within_, "How far ahead; 7d by default");
  AddFilters(upcoming, list_);

  Add(&app_, "suggest", "Show what looks like garbage, with rules to start from",
      {"tablegc suggest", "tablegc suggest --json | jq -r .rules_yaml"},
      [this](const Invocation& invocation) {
        // A service does not say how to reach its server, so the reader has to fill that in.
        return Suggest(invocation,
                       {WorksOnDatabase() ? host_.ServerOptions() : R"( --postgres "$CONNINFO")"});
      });
}

void CommandLine::AddOperating() {
  group_ = "Operate";
  Add(&app_, "pause", "Collect nothing until `resume`, in any instance",
      {"tablegc pause --note 'failover drill'"}, With(Pause, note_))
      ->add_option("--note", note_, "The reason, which `status` shows");
  Add(&app_, "resume", "End a pause", {"tablegc resume --database app"}, Resume);
  AddText(
      Add(&app_, "forget-configuration",
          "Remove the protections of a configuration that is gone for good",
          {"tablegc forget-configuration nightly-etl"}, With(ForgetConfiguration, configuration_)),
      "NAME", configuration_, "The configuration's name, as `doctor` lists it")
      ->required();
  Add(&app_, "migrate",
      "Install or migrate the tablegc schema, and store the configuration's protections",
      {"tablegc migrate --config tablegc.yaml"}, Migrate);
  // The subcommand `do` is declared only so that --help lists it. If `do` is the first word,
  // Execute() removes it before parsing. In any other position `do` is an error.
  app_.add_subcommand("do",
                      "Run the command that follows on the database that the PG* variables name")
      ->group(group_)
      ->allow_extras();
  Add(&app_, "doctor", "Check connection, privileges and settings, and print the fixes",
      {"tablegc doctor"}, Doctor);
  Add(&app_, "model", "Show the cost model, and the batch size that it leads to", {"tablegc model"},
      Model);
}

}  // namespace tablegc::cli
