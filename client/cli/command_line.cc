#include "client/cli/command_line.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_join.h"

#include "client/address.h"
#include "client/cli/change_commands.h"
#include "client/cli/collect.h"
#include "client/cli/garbage_view.h"
#include "client/cli/invocation.h"
#include "client/cli/options.h"
#include "client/cli/sandbox_commands.h"
#include "client/cli/service_commands.h"
#include "client/cli/table_commands.h"
#include "client/cli/terminal.h"
#include "client/client.h"
#include "common/text/spelling.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

using Action = std::function<Result(const Invocation&)>;
using Examples = std::initializer_list<const char*>;

constexpr const char* kDefaultServer = "127.0.0.1:7450";
constexpr const char* kTableHelp = "As in SQL: scratch.t, 'scratch.\"Mixed Case\"'";

Result NoCommand() {
  return UsageError(
      "name a command, or start the service with --config FILE or --embedded. --help lists the "
      "commands.");
}

std::string Footer(Examples examples) { return "Examples:\n  " + absl::StrJoin(examples, "\n  "); }

int RefuseUsage(const std::string& problem) {
  Write(stderr, {"tablegc: " + problem, "For the options and some examples, add --help."});
  return kWrongUsage;
}

// An unquoted connection string falls apart into extra arguments. They may contain a password, and
// so are not echoed.
std::string ExplainExtras(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string_view> options;
  for (const CLI::App* owner : {&command, &app}) {
    for (const CLI::Option* option : owner->get_options())
      options.insert(options.end(), option->get_lnames().begin(), option->get_lnames().end());
  }
  for (const std::string& extra : app.remaining(/*recurse=*/true)) {
    const std::string name = extra.substr(0, extra.find('='));
    if (!name.starts_with("--")) continue;
    const auto nearest = text::Nearest(std::string_view(name).substr(2), options);
    return fmt::format("{} has no option {}.{}", command.get_name(), name,
                       nearest ? fmt::format(" Did you mean --{}?", *nearest) : "");
  }
  return "there are unexpected arguments. Check the command's name, and quote the connection "
         "string and the globs.";
}

void AddTakeAlong(CLI::App* app, std::vector<std::string>& take_along) {
  app->add_option("--take-along", take_along, "What goes with them, whatever its name")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("WHAT")
      ->check(CLI::IsMember({"partitions", "views"}));
}

CLI::Option* AddWholeSchema(CLI::App* app, auto& value) {
  return AddText(app, "--whole-schema", value, "A schema with all that is in it, named as in SQL",
                 "NAME")
      ->allow_extra_args(false);
}

std::vector<CLI::Option*> AddFilters(CLI::App* app, ListOptions& filter) {
  return {AddText(app, "--schema", filter.schema_glob, "Only schemas that match", "GLOB"),
          AddText(app, "--match", filter.name_glob, "Only names that match", "GLOB"),
          AddText(app, "--rule", filter.rule, "Only tables of this rule", "NAME"),
          AddText(app, "--role", filter.role, "Only tables that this role owns", "ROLE"),
          AddNumber(app, "--run", filter.run_id,
                    "Only what this run quarantined, also once it is restored")};
}

CLI::Option* AddJob(CLI::App* app, ListOptions& filter) {
  return AddText(app, "--owner", filter.owner, "Only tables under this job's lease", "JOB");
}

// Adds the filter options, which cannot be combined with the options in `naming`. Returns `naming`
// followed by the filters.
std::vector<const CLI::Option*> AddSelection(CLI::App* app, Selection& selection,
                                             const std::vector<CLI::Option*>& naming, bool by_job) {
  std::vector<CLI::Option*> filters = AddFilters(app, selection.filter);
  if (by_job) filters.push_back(AddJob(app, selection.filter));
  CLI::Option* yes = app->add_flag("-y,--yes", selection.yes,
                                   "Change what the filters select; without it, they only preview");
  CLI::Option* preview =
      app->add_flag("--preview", selection.preview, "Only show what the filters select")
          ->excludes(yes);
  for (CLI::Option* option : naming) {
    option->excludes(preview);
    for (CLI::Option* filter : filters) option->excludes(filter);
  }
  std::vector<const CLI::Option*> all(naming.begin(), naming.end());
  all.insert(all.end(), filters.begin(), filters.end());
  return all;
}

void AddPaging(CLI::App* app, Paging& paging) {
  AddNumber(app, "--limit", paging.limit, "Show at most this many; all by default");
  AddText(app, "--page-token", paging.page_token, "Go on where --limit stopped", "TOKEN");
}

// The grammar of `tablegc`, and the values that parsing fills in.
class CommandLine {
 public:
  CommandLine(const std::string& program, Host& host);

  int Execute(std::span<const char* const> arguments);

 private:
  // How a command can select tables other than by name: not at all, by job, or by any filter.
  enum class Bulk : uint8_t { kNone, kByJob, kSelected };

  // A command, and the options of which it needs at least one.
  struct Command {
    CLI::App* app;
    Action action;
    std::vector<const CLI::Option*> needs_one_of;
  };

  // The command stays the last of `commands_` until the next is added.
  CLI::App* Add(CLI::App* parent, const std::string& name, const std::string& summary,
                Examples examples, Action action);
  void NeedOneOf(std::vector<const CLI::Option*> options);

  // An action that passes `options` to `command`, once they have been parsed.
  template <typename Function, typename Options>
  static Action With(Function command, const Options& options) {
    return
        [command, &options](const Invocation& invocation) { return command(invocation, options); };
  }

  bool WorksOnDatabase() const { return global_.after_do || host_.IsAskedFor(); }
  std::optional<std::string> FindMisplaced() const;
  bool OnlyLooks() const;
  absl::StatusOr<client::Client> Connect();

  void AddCredentials();
  void AddQuarantine();
  void AddCollecting();
  void AddRuns();
  void AddLooking();
  void AddLeases();
  void AddHolds();
  void AddTableNames(CLI::App* app, Bulk bulk);
  void AddRestore();
  void AddOperating();
  void AddSandbox();

  Result Dispatch(const Invocation& invocation) const;

  Host& host_;
  CLI::App app_{
      "Finds obsolete tables in PostgreSQL, and removes them. A command calls the tablegc service, "
      "unless it is report or sweep, follows do, or has --postgres or --config.",
      "tablegc"};
  std::vector<Command> commands_;
  std::string group_;  // The heading in --help for the commands that are being added.

  // The options for reaching a service, such as --server. A command that works on a database
  // directly refuses them.
  std::vector<const CLI::Option*> service_options_;
  std::string server_ = kDefaultServer;
  client::Credentials credentials_;
  GlobalOptions global_;

  RunOptions run_;
  int64_t run_id_ = 0;
  Paging paging_;
  ListOptions list_;
  Subject subject_;
  HistoryOptions history_;
  ChangeOptions change_;
  RestoreOptions restore_;
  std::string note_;
  std::string configuration_;
  std::optional<absl::Duration> within_;
  sandbox::Options sandbox_;
};

CommandLine::CommandLine(const std::string& program, Host& host) : host_(host) {
  // Commands inherit these, so the global options may follow them.
  app_.fallthrough()->require_subcommand(0, 1);
  app_.set_version_flag("--version", program + " " TABLEGC_VERSION);
  AddText(&app_, "--database", global_.database, "Needed only if there are several", "NAME");
  app_.add_flag("--json", global_.json, "Print one JSON document instead of text");
  host_.AddOptionsAndFirstCommands(app_);
  AddCredentials();
  AddQuarantine();
  AddCollecting();
  AddRuns();
  AddLooking();
  AddLeases();
  AddHolds();
  AddRestore();
  AddOperating();
  AddSandbox();
  host_.AddLastCommands(app_);
  app_.footer(
      Footer({"tablegc report --postgres app", "tablegc --postgres app restore scratch.t",
              "tablegcd --config tablegc.yaml", "tablegc why scratch.tmp_42",
              "tablegc register --help"}) +
      "\n\nExit status: 0 done, 1 failed, 2 wrong usage, 3 done but some due tables remain.");
}

CLI::App* CommandLine::Add(CLI::App* parent, const std::string& name, const std::string& summary,
                           Examples examples, Action action) {
  CLI::App* app = parent->add_subcommand(name, summary)->footer(Footer(examples));
  if (parent == &app_) app->group(group_);
  commands_.push_back({.app = app, .action = std::move(action)});
  return app;
}

void CommandLine::NeedOneOf(std::vector<const CLI::Option*> options) {
  commands_.back().needs_one_of = std::move(options);
}

// No option takes a token itself: other users can see a command's arguments.
void CommandLine::AddCredentials() {
  // The environment variables only supply defaults, so that a command that works directly on the
  // database can ignore them.
  const auto add = [this](const char* name, std::string& value, const char* variable,
                          const std::string& help, const char* type) {
    if (const char* preset = std::getenv(variable); preset != nullptr && *preset != '\0')
      value = preset;
    service_options_.push_back(
        AddText(&app_, name, value, fmt::format("{} (${})", help, variable), type));
  };
  add("--server", server_, "TABLEGC_SERVER",
      fmt::format("The service; {} by default", kDefaultServer), "HOST:PORT");
  add("--token-file", credentials_.token_file, "TABLEGC_TOKEN_FILE",
      "Holds the token; or put it in TABLEGC_TOKEN", "FILE");
  service_options_.push_back(
      app_.add_flag("--tls", credentials_.tls, "Use TLS, which the next four imply"));
  add("--ca", credentials_.files.ca, "TABLEGC_CA", "Who vouches for the service", "FILE");
  add("--certificate", credentials_.files.certificate, "TABLEGC_CERTIFICATE", "For mutual TLS",
      "FILE");
  add("--key", credentials_.files.key, "TABLEGC_KEY", "The certificate's key", "FILE");
  service_options_.push_back(AddText(&app_, "--server-name", credentials_.server_name,
                                     "The name in the service's certificate, if not its host",
                                     "NAME"));
}

void CommandLine::AddQuarantine() {
  group_ = kOnceGroup;
  CLI::App* app = Add(&app_, "quarantine",
                      "Move the named tables aside now, to be dropped if nobody misses them",
                      {"tablegc --postgres app quarantine sales.orders_old --for 7d",
                       "tablegc quarantine --whole-schema pr_17 --for 3d --note 'merged'"},
                      With(QuarantineNamed, change_));
  AddTableNames(app, Bulk::kNone);
  AddDuration(app, "--for", change_.keep_for, "How long they can be restored")->required();
  AddTakeAlong(app, change_.take_along);
  app->add_option("--note", change_.note, "Why, for the ledger");
  app->add_flag("--approve", change_.approve, "Go ahead even if the breaker trips");
}

void CommandLine::AddCollecting() {
  group_ = "Collect by rules and leases";
  Add(&app_, "plan", "Show what a run would do, and why; changes nothing",
      {"tablegc plan", "tablegc plan --json | jq -r '.plans[].due_tables[].name'"},
      [](const Invocation& invocation) { return Plan(invocation); });
  CLI::App* run = Add(&app_, "run", "Show the plan, ask, and collect no more than it showed",
                      {"tablegc run", "tablegc run --yes --database app --max-time 15m"},
                      [this](const Invocation& invocation) { return Run(invocation, run_); });
  run->add_flag("-y,--yes", run_.yes, "Do not ask; needed without a terminal");
  run->add_flag("--approve", run_.approve, "Go ahead even if the breaker trips");
  AddNumber(run, "--max-tables", run_.max_tables, "Stop after this many tables in a database");
  AddDuration(run, "--max-time", run_.max_time, "Stop after this long in a database");
  AddSize(run, "--stop-after-freeing", run_.stop_after_bytes,
          "Stop once this much is freed in a database, such as 50GB");
  AddText(run, "--request-id", run_.request_id,
          "A repeat with this id reports the first run and starts none", "ID");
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
  Add(&app_, "status", "Wait up to 10 s for the service and its databases to answer",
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
  AddText(list, "--sort", list_.order, "By name by default", "ORDER")
      ->check(CLI::IsMember({"name", "largest", "oldest", "due-first"}));
  list->add_flag("--members", list_.members, "List the members of each tree too");
  AddPaging(list, list_.paging);

  CLI::App* why =
      Add(&app_, "why", "Explain why a table stays or goes",
          {"tablegc why scratch.tmp_42", "tablegc why --whole-schema pr_17"}, With(Why, subject_));
  CLI::Option* table = AddText(why, "TABLE", subject_.table, kTableHelp);
  NeedOneOf({table, AddWholeSchema(why, subject_.whole_schema)->excludes(table)});

  CLI::App* history =
      Add(&app_, "history", "Show who dropped what, when and why; newest first",
          {"tablegc history scratch.tmp_42", "tablegc history --since 24h --limit 100"},
          With(History, history_));
  table = AddText(history, "TABLE", history_.subject.table, "Only this table");
  AddWholeSchema(history, history_.subject.whole_schema)->excludes(table);
  AddNumber(history, "--run", history_.run_id, "Only this run");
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

void CommandLine::AddTableNames(CLI::App* app, Bulk bulk) {
  CLI::Option* tables = AddText(app, "TABLE", change_.tables, kTableHelp);
  CLI::Option* from = AddText(app, "--from", change_.from,
                              "Read names from a file, one a line; - is standard input", "FILE");
  CLI::Option* schemas = AddWholeSchema(app, change_.whole_schemas)->excludes(tables, from);
  app->add_flag("--allow-empty", change_.allow_empty, "An empty list is no error")->needs(from);
  switch (bulk) {
    case Bulk::kNone:
      return NeedOneOf({tables, from, schemas});
    case Bulk::kByJob:
      return NeedOneOf({tables, from, schemas,
                        AddJob(app, change_.selection.filter)->excludes(tables, from, schemas)});
    case Bulk::kSelected:
      return NeedOneOf(
          AddSelection(app, change_.selection, {tables, from, schemas}, /*by_job=*/true));
  }
}

void CommandLine::AddLeases() {
  group_ = "Lease working tables";
  CLI::App* app =
      Add(&app_, "register", "Lease tables; they fall due when the lease ends",
          {"tablegc register scratch.t --ttl 2h",
           "tablegc register --from tables.txt --ttl 30m --owner job-17 --action quarantine"},
          With(Register, change_));
  AddTableNames(app, Bulk::kNone);
  AddDuration(app, "--ttl", change_.ttl, "How long the lease lasts unless renewed")->required();
  AddText(app, "--owner", change_.selection.filter.owner,
          "Put the tables under this job's one lease", "JOB");
  AddText(app, "--action", change_.action, "When the lease ends; drop, unless its rule quarantines",
          "ACTION")
      ->check(CLI::IsMember({"drop", "quarantine"}));
  AddDuration(app, "--keep-for", change_.keep_for, "How long in quarantine; 24h by default");
  AddTakeAlong(app, change_.take_along);

  app = Add(&app_, "renew", "Extend leases",
            {"tablegc renew scratch.t --ttl 4h", "tablegc renew --owner job-17"},
            With(Renew, change_));
  AddTableNames(app, Bulk::kByJob);
  AddDuration(app, "--ttl", change_.ttl, "Counted from now; the lease's own by default");

  app =
      Add(&app_, "release", "End leases or quarantine now, so that the tables are due",
          {"tablegc release scratch.t", "tablegc release --owner job-17"}, With(Release, change_));
  AddTableNames(app, Bulk::kSelected);

  app = Add(&app_, "unregister", "Forget leases, so that only rules apply",
            {"tablegc unregister scratch.t", "tablegc unregister --owner job-17"},
            With(Unregister, change_));
  AddTableNames(app, Bulk::kSelected);
}

void CommandLine::AddHolds() {
  group_ = "Keep tables, and bring them back";
  CLI::App* app = Add(&app_, "hold", "Keep tables, whatever their leases and the rules say",
                      {"tablegc hold scratch.t --note 'needed for the audit'",
                       "tablegc hold --from keep.txt", "tablegc hold --role audit --yes"},
                      With(Hold, change_));
  AddTableNames(app, Bulk::kSelected);
  app->add_option("--note", change_.note, "Why, for whoever finds the hold");

  app = Add(&app_, "unhold", "Lift holds",
            {"tablegc unhold scratch.t", "tablegc unhold --run 12 --yes"}, With(Unhold, change_));
  AddTableNames(app, Bulk::kSelected);
  app->add_flag("--restored", change_.only_restored,
                "With a filter: only the holds that a restore put on");

  app = Add(&app_, "waive-archive", "Let tables in quarantine be dropped without their archive",
            {"tablegc waive-archive scratch.t --note 'the bucket is gone'",
             "tablegc waive-archive --run 12 --yes"},
            With(WaiveArchive, change_));
  AddTableNames(app, Bulk::kSelected);
  app->add_option("--note", change_.note, "Why, for the ledger");
}

void CommandLine::AddRestore() {
  CLI::App* app =
      Add(&app_, "restore", "Bring tables back from quarantine or archives, and hold them",
          {"tablegc restore scratch.t", "tablegc restore --id 16421 --as t_monday",
           "tablegc restore --whole-schema pr_17", "tablegc restore --run 12",
           "tablegc restore --match 'tmp_*' --yes"},
          With(Restore, restore_));
  CLI::Option* table =
      AddText(app, "TABLE", restore_.subject.table, "The name that it had before, or has now");
  CLI::Option* id =
      AddNumber(app, "--id", restore_.table_id, "The table with this id")->excludes(table);
  CLI::Option* schema = AddWholeSchema(app, restore_.subject.whole_schema)->excludes(table, id);
  CLI::Option* as = AddText(app, "--as", restore_.new_name, "Restore it under this name", "NAME");
  app->add_flag("--rows-only", restore_.rows_only,
                "From an archive: only the rows, in plain tables");
  std::vector<const CLI::Option*> targets =
      AddSelection(app, restore_.selection, {table, id, schema, as}, /*by_job=*/false);
  std::erase(targets, as);
  NeedOneOf(std::move(targets));
}

void CommandLine::AddOperating() {
  group_ = "Operate";
  Add(&app_, "pause", "Collect nothing until `resume`, in any instance",
      {"tablegc pause --note 'failover drill'"}, With(Pause, note_))
      ->add_option("--note", note_, "Why, for `status` to show");
  Add(&app_, "resume", "End a pause", {"tablegc resume --database app"}, Resume);
  AddText(
      Add(&app_, "forget-configuration",
          "Remove the protections of a configuration that is gone for good",
          {"tablegc forget-configuration nightly-etl"}, With(ForgetConfiguration, configuration_)),
      "NAME", configuration_, "As `doctor` lists it")
      ->required();
  Add(&app_, "migrate",
      "Install or migrate the tablegc schema, and store the configuration's protections",
      {"tablegc migrate --config tablegc.yaml"}, Migrate);
  // This subcommand exists for --help. Execute() removes the word `do` if it comes first, and
  // refuses it anywhere else.
  app_.add_subcommand("do", "Run the next command on the database that the PG* variables name")
      ->group(group_)
      ->allow_extras();
  Add(&app_, "doctor", "Check connection, privileges and settings, and print the fixes",
      {"tablegc doctor"}, Doctor);
  Add(&app_, "model", "Show the cost model, and the batch size that it leads to", {"tablegc model"},
      Model);
}

void CommandLine::AddSandbox() {
  CLI::App* parent =
      app_.add_subcommand("sandbox", "Play the application against `tablegcd --embedded`")
          ->group(kTestingGroup)
          ->footer(Footer(
              {"tablegc sandbox create scratch.tmp_ --count 1000", "tablegc sandbox advance 8d"}));
  const auto add = [&](const std::string& name, const std::string& summary, const char* example,
                       auto command) {
    return Add(parent, name, summary, {example}, With(command, sandbox_));
  };
  const auto add_table = [this](CLI::App* app) {
    AddText(app, "TABLE", sandbox_.table, kTableHelp)->required();
  };

  CLI::App* app =
      add("create", "Create tables, and their schemas",
          "tablegc sandbox create scratch.tmp_ --count 20000 --indexes 1 --toast --sequence",
          sandbox::Create);
  NeedOneOf({AddText(app, "TABLE", sandbox_.tables, kTableHelp),
             AddText(app, "--whole-schema", sandbox_.whole_schemas, "An empty schema", "NAME")
                 ->allow_extra_args(false)});
  AddNumber(app, "--count", sandbox_.count, "Take each name for a prefix, and number from 1 to N");
  AddNumber(app, "--indexes", sandbox_.index_count, "Indexes a table", /*least=*/0);
  AddNumber(app, "--pages", sandbox_.page_count, "Pages of data a table", /*least=*/0);
  app->add_flag("--toast", sandbox_.toast, "Give each a TOAST table");
  app->add_flag("--sequence", sandbox_.sequence, "Give each a sequence");
  app->add_option("--partition-by", sandbox_.partition_by, "Make them partitioned tables")
      ->check(CLI::IsMember({"list", "range"}));
  CLI::Option* parents =
      app->add_option("--parent", sandbox_.parents,
                      "Inherit from it, or with a bound be its partitions; may be repeated")
          ->type_name("TABLE")
          ->allow_extra_args(false);
  CLI::Option* value =
      app->add_option_function<std::string>(
             "--value", [this](const std::string& text) { sandbox_.list_value = text; },
             "Bound: this list value, numbered from 1 for several tables")
          ->needs(parents);
  CLI::Option* range =
      app->add_option("--range", sandbox_.date_range,
                      "Bound: from one date up to another; further tables follow on")
          ->type_name("YYYY-MM-DD")
          ->expected(2)
          ->allow_extra_args(false)
          ->needs(parents)
          ->excludes(value);
  app->add_flag("--default", sandbox_.default_partition, "Bound: the default partition")
      ->needs(parents)
      ->excludes(value, range);

  app = add("rename", "Rename a table", "tablegc sandbox rename scratch.tmp_1 orders",
            sandbox::Rename);
  add_table(app);
  AddText(app, "NEW_NAME", sandbox_.new_name, "Its new name")->required();

  app = add("drop", "Drop tables one a transaction, and time it",
            "tablegc sandbox drop scratch.tmp_{1..100}", sandbox::Drop);
  AddText(app, "TABLE", sandbox_.tables, kTableHelp)->required();

  app = add("touch", "Read or write a table's first pages, which counts as use",
            "tablegc sandbox touch scratch.tmp_1 --pages 8 --write", sandbox::Touch);
  add_table(app);
  AddNumber(app, "--pages", sandbox_.page_count, "How many; 1 by default");
  app->add_flag("--write", sandbox_.write, "Write them");

  app = add("depend", "Make a view or a foreign key depend on a table",
            "tablegc sandbox depend scratch.tmp_1 --view reports.daily", sandbox::Depend);
  add_table(app);
  CLI::Option* view = AddText(app, "--view", sandbox_.view, "A new view that reads it", "NAME");
  NeedOneOf({view, AddText(app, "--foreign-key", sandbox_.referencing_table,
                           "The table that gets a foreign key to it", "TABLE")
                       ->excludes(view)});

  add_table(
      add("lock", "Hold a lock on a table", "tablegc sandbox lock scratch.tmp_1", sandbox::Lock));

  app = add("unlock", "Release a lock", "tablegc sandbox unlock 1001", sandbox::Unlock);
  AddNumber(app, "ID", sandbox_.lock_id, "As `lock` printed it")->required();

  app = add("advance", "Move the clock that leases and ages run on", "tablegc sandbox advance 8d",
            sandbox::Advance);
  AddDuration(app, "BY", sandbox_.duration, "How far")->required();
}

Result CommandLine::Dispatch(const Invocation& invocation) const {
  // Subcommands follow their parents, so the last one that was named is meant.
  const auto command = std::find_if(commands_.rbegin(), commands_.rend(),
                                    [](const Command& c) { return c.app->parsed(); });
  if (command == commands_.rend()) return NoCommand();
  std::vector<std::string> missing;
  for (const CLI::Option* option : command->needs_one_of) {
    if (option->count() == 0) missing.push_back(option->get_name());
  }
  if (!missing.empty() && missing.size() == command->needs_one_of.size()) {
    return UsageError(command->app->get_name() + " needs " + absl::StrJoin(missing, " or ") + ".");
  }
  return command->action(invocation);
}

bool CommandLine::OnlyLooks() const {
  static const std::set<std::string> kLooking = {"status",   "plan",    "list",   "why",  "history",
                                                 "upcoming", "suggest", "doctor", "model"};
  const CLI::App* command = app_.get_subcommands().front();
  if (command->get_name() == "runs") return !command->got_subcommand("cancel");
  return kLooking.contains(command->get_name()) || change_.selection.preview ||
         restore_.selection.preview;
}

absl::StatusOr<client::Client> CommandLine::Connect() {
  if (WorksOnDatabase()) {
    const auto channel = host_.Start(OnlyLooks());
    if (!channel.ok()) return channel.status();
    return client::Client(*channel);
  }
  if (const char* token = std::getenv("TABLEGC_TOKEN")) credentials_.token = token;
  return client::Client::Connect(server_, credentials_);
}

// A command either calls a service or works directly on a database. An option that belongs to the
// other mode is refused, because ignoring it could make the command act on the wrong database.
std::optional<std::string> CommandLine::FindMisplaced() const {
  if (app_.got_subcommand("do")) return "do comes first, as in: tablegc do --json status";
  if (!WorksOnDatabase()) {
    if (app_.got_subcommand("migrate")) return "migrate needs --postgres or --config.";
    const absl::Status address = client::CheckAddress(server_);
    return address.ok() ? std::nullopt : std::optional(std::string(address.message()));
  }
  if (app_.got_subcommand("sandbox"))
    return "sandbox calls a service in test mode, and works on no database itself.";
  for (const CLI::Option* option : service_options_) {
    if (option->count() > 0)
      return option->get_name() + " is for calling a service, and this command calls none.";
  }
  return std::nullopt;
}

int CommandLine::Execute(std::span<const char* const> arguments) {
  global_.after_do = arguments.size() > 1 && std::string_view(arguments[1]) == "do";
  if (global_.after_do) arguments = arguments.subspan(1);
  try {
    RefuseEmptyValues(arguments);
    Parse(app_, arguments);
  } catch (const CLI::Success& help) {
    return app_.exit(help);
  } catch (const CLI::ExtrasError& error) {
    return RefuseUsage(WorksOnDatabase() ? ExplainExtras(app_) : error.what());
  } catch (const CLI::ParseError& error) {
    return RefuseUsage(error.what());
  }
  if (const std::optional<std::string> problem = FindMisplaced()) return RefuseUsage(*problem);
  if (const std::optional<int> status = host_.RunOwnCommand(global_)) return *status;
  if (app_.get_subcommands().empty())
    return Invocation(absl::UnknownError(""), "", global_.json).Finish(NoCommand());
  const absl::StatusOr<client::Client> client = Connect();
  const Invocation invocation(client, global_.database, global_.json,
                              WorksOnDatabase() ? host_.CommandPrefix()
                              : app_.count("--server") > 0
                                  ? "tablegc --server " + ShellWord(server_)
                                  : "tablegc");
  return invocation.Finish(client.ok() ? Dispatch(invocation) : client.status());
}

}  // namespace

int RunCommandLine(int argc, const char* const* argv, Host& host) {
  return CommandLine(std::filesystem::path(argv[0]).filename(), host)
      .Execute({argv, static_cast<size_t>(argc)});
}

}  // namespace tablegc::cli
