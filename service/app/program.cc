#include "service/app/program.h"

#include "CLI/CLI.hpp"
#include "client/cli/command_line.h"
#include "client/cli/invocation.h"
#include "client/cli/options.h"
#include "common/status.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "service/app/check_config.h"
#include "service/app/compare.h"
#include "service/app/daemon.h"
#include "service/app/guard.h"
#include "service/app/local_service.h"
#include "service/app/report.h"
#include "service/app/sweep.h"
#include "service/app/watch.h"
#include "service/embedded/simulate.h"

namespace tablegc {
namespace {

constexpr char kFindsItsDatabase[] =
    "It finds its database as psql does, or by --postgres and --database. --json prints one JSON "
    "document.\n\n";

int Complain(const absl::Status& error, int exit_status) {
  fmt::print(stderr, "tablegc: {}\n", text::Printable(Message(error)));
  return exit_status;
}

int ExitStatusOf(const absl::Status& status) {
  if (status.ok()) return cli::kDone;
  return Complain(status, absl::IsInvalidArgument(status) ? cli::kWrongUsage : cli::kFailed);
}

void AddStandbys(CLI::App* app, StandbyOptions& options) {
  cli::AddText(app, "--standby", options.read, "A standby whose reads count as use", "CONNINFO")
      ->allow_extra_args(false);
  cli::AddText(app, "--unread-standby", options.unread, "Standbys on which nobody reads", "GLOB");
}

CLI::App* AddReport(CLI::App& app, ReportOptions& options) {
  CLI::App* report =
      app.add_subcommand("report", "Show what nobody uses; only reads")->group(cli::kOnceGroup);
  cli::AddText(report, "--schema", options.schemas, "Schemas to list; all by default", "GLOB");
  cli::AddText(report, "--role", options.roles, "List only what these roles own", "GLOB");
  cli::AddText(report, "--confidence", options.confidence,
               "List only what has at least this confidence", "LEVEL")
      ->check(CLI::IsMember({"low", "medium", "high"}));
  AddStandbys(report, options.standbys);
  report->add_flag("--csv", options.csv, "List every table, for a spreadsheet");
  report->add_flag("--html", options.html, "Write one page, with a treemap, to send to the owners");
  report->footer(std::string(kFindsItsDatabase) +
                 "Examples:\n  tablegc report --postgres app\n"
                 "  tablegc report --postgres postgresql://gc@db1/app --role etl --html >etl.html");
  return report;
}

CLI::App* AddWatch(CLI::App& app, WatchOptions& options) {
  CLI::App* watch =
      app.add_subcommand(
             "watch", "Store the usage counters, so that a later report sees what was used since")
          ->group(cli::kOnceGroup);
  AddStandbys(watch, options.standbys);
  watch->footer(std::string(kFindsItsDatabase) + "Examples:\n  tablegc watch --postgres app");
  return watch;
}

void AddRuleOptions(CLI::App* sweep, config::GivenRuleOptions& given) {
  using Form = config::RuleOption::Form;
  for (const auto& [name, key, form, type, help] : config::RuleOptions()) {
    switch (form) {
      case Form::kFlag:
        sweep->add_flag(name, given.flags[key], help);
        break;
      case Form::kValue:
        cli::AddText(sweep, name, given.values[key], help, type);
        break;
      case Form::kList:
        cli::AddText(sweep, name, given.lists[key], help, type);
        break;
      case Form::kWords:
        cli::AddText(sweep, name, given.lists[key], help, type)->delimiter(',');
        break;
    }
  }
}

CLI::App* AddSweep(CLI::App& app, SweepOptions& options) {
  CLI::App* sweep =
      app.add_subcommand("sweep", "Clear a backlog once, with no configuration or service")
          ->group(cli::kOnceGroup);
  CLI::Option* schemas =
      cli::AddText(sweep, "--schema", options.schemas, "Schemas to look in", "GLOB");
  CLI::Option* from = cli::AddText(sweep, "--from", options.list_path,
                                   "A file of table names; - for standard input", "FILE");
  sweep->add_flag("--allow-empty", options.allow_empty, "Do not fail if the list is empty")
      ->needs(from);
  CLI::Option* tables =
      cli::AddText(sweep, "--table", options.tables, "Table names, instead of a file", "TABLE")
          ->excludes(from);
  AddRuleOptions(sweep, options.rule);
  for (const char* name : {"--whole-schema", "--whole-schema-regex"})
    sweep->get_option(name)->excludes(schemas, from, tables);
  cli::AddDuration(sweep, "--quarantine", options.quarantine,
                   "Quarantine instead of dropping; a sweep after this long drops the tables");
  AddStandbys(sweep, options.standbys);
  cli::AddDuration(sweep, "--max-stall", options.max_stall,
                   "How long queries on a live table may wait for a lock; 100ms by default");
  sweep
      ->add_option("--connections", options.connections,
                   "How many connections drop tables; by default up to 6")
      ->check(CLI::Range(1, 64));
  cli::AddSize(sweep, "--stop-after-freeing", options.stop_after_bytes,
               "Stop once this much is freed, such as 50GB; large tables are taken first");
  sweep->add_option("--note", options.note, "The reason, which the ledger records");
  sweep->add_flag("--quiet", options.quiet, "Print nothing if there was nothing to do");
  sweep->add_flag("--yes", options.yes, "Collect; without it, only preview");
  sweep->footer(std::string(kFindsItsDatabase) +
                "Examples:\n"
                "  tablegc sweep --postgres app --schema scratch --match 'tmp_*' --older-than 7d "
                "--quarantine 7d\n"
                "  tablegc sweep --postgres app --whole-schema 'pr_*' --older-than 14d\n"
                "  tablegc sweep --postgres postgresql://gc@/app --from tables.txt --yes");
  return sweep;
}

CLI::App* AddGuard(CLI::App& app, std::string& state) {
  CLI::App* guard =
      app.add_subcommand("guard", "Refuse a DROP of held tables, and record other drops")
          ->group("Operate");
  guard->add_option("STATE", state, "on or off")->required()->check(CLI::IsMember({"on", "off"}));
  guard->footer(std::string(kFindsItsDatabase) +
                "Examples:\n  tablegc guard on --postgres 'dbname=app user=postgres'");
  return guard;
}

CLI::App* AddSimulate(CLI::App& app, embedded::SimulateOptions& options) {
  CLI::App* simulate =
      app.add_subcommand("simulate", "Time drops and their replay on the embedded buffer manager")
          ->group(cli::kTestingGroup);
  cli::AddSize(simulate, "--shared-buffers", options.shared_buffers, "8GB by default");
  simulate->add_option("--tables", options.tables)->capture_default_str();
  simulate->add_option("--batch", options.batch, "Tables per transaction, or auto")
      ->capture_default_str();
  simulate->add_option("--invalidation", options.invalidation, "per-fork, per-relation or batched")
      ->capture_default_str();
  simulate->add_option("--replay", options.replay, "per-relation, batched or lookup")
      ->capture_default_str();
  simulate->footer(
      "Examples:\n  tablegc simulate --shared-buffers 64GB --tables 10000 --batch 100");
  return simulate;
}

class Program final : public cli::Host {
 public:
  void AddOptionsAndFirstCommands(CLI::App& app) override {
    app_ = &app;
    CLI::Option* postgres = cli::AddText(
        &app, "--postgres", local_.target.postgres,
        "Work on this database, with no rules: a libpq string, a URI or a name", "CONNINFO");
    cli::AddText(&app, "--config", local_.config_path,
                 "Use this configuration file; without a command, run as the service", "FILE")
        ->excludes(postgres);
    check_ =
        app.add_option("--check-config", file_to_check_, "Validate the configuration, and exit")
            ->expected(0, 1)
            ->type_name("FILE");
    app.add_flag("--strict", strict_, "With --check-config: fail on a warning too")->needs(check_);
    CLI::Option* embedded = app.add_flag("--embedded", test_mode_,
                                         "Run as the service in test mode, with no PostgreSQL");
    cli::AddText(&app, "--listen", test_address_,
                 "With --embedded: listen only here, without TLS, and take stand-in tokens",
                 "ADDRESS")
        ->needs(embedded);
    app.add_flag("--acknowledge-publications", local_.acknowledge_publications,
                 "Create or migrate the tablegc schema despite a FOR ALL TABLES publication");
    report_ = AddReport(app, report_options_);
    watch_ = AddWatch(app, watch_options_);
    sweep_ = AddSweep(app, sweep_options_);
  }

  void AddLastCommands(CLI::App& app) override {
    plan_ = app.get_subcommand("plan");
    cli::AddText(plan_, "--against", other_config_,
                 "With --config: list only what this other configuration would do differently",
                 "FILE")
        ->excludes("--rule", "--schema");
    guard_ = AddGuard(app, guard_state_);
    simulate_ = AddSimulate(app, simulate_options_);
  }

  bool IsAskedFor() const override {
    return HasOwnCommand() || HasServiceFlag() || Compares() ||
           app_->count("--postgres") + app_->count("--config") > 0;
  }

  std::optional<int> RunOwnCommand(const cli::GlobalOptions& global) override {
    local_.target.database = global.database;
    if (app_->get_subcommands().empty()) {
      const bool serves = !global.after_do && (HasServiceFlag() || !local_.config_path.empty());
      return serves ? std::optional(Serve(global)) : std::nullopt;
    }
    if (HasServiceFlag())
      return ExitStatusOf(
          Invalid("--embedded and --check-config cannot be combined with a command"));
    if (Compares()) return Compare(global);
    if (!HasOwnCommand()) return std::nullopt;
    if (!local_.config_path.empty())
      return ExitStatusOf(
          Invalid("{} reads no configuration file. Name the database with --postgres",
                  app_->get_subcommands().front()->get_name()));
    if (*report_) return ExitStatusOf(Report(global.json));
    if (*watch_)
      return ExitStatusOf(Watch(
          {local_.target, watch_options_.standbys, local_.acknowledge_publications, global.json}));
    if (*guard_) return ExitStatusOf(SwitchGuard(local_.target, guard_state_ == "on", global.json));
    if (*simulate_) return ExitStatusOf(Simulate(global.json));
    sweep_options_.target = local_.target;
    sweep_options_.json = global.json;
    sweep_options_.acknowledge_publications = local_.acknowledge_publications;
    const absl::StatusOr<int> status = Sweep(sweep_options_);
    return status.ok() ? *status : ExitStatusOf(status.status());
  }

  absl::StatusOr<std::shared_ptr<grpc::Channel>> Start(bool only_looks) override {
    local_.only_looks = only_looks;
    return service_.Start(local_);
  }

  std::string CommandPrefix() const override {
    if (local_.config_path.empty()) return DatabaseOptions{local_.target.postgres}.SpellProgram();
    return "tablegc --config " + cli::ShellWord(local_.config_path);
  }

  std::string ServerOptions() const override { return service_.server_options(); }

 private:
  bool HasOwnCommand() const { return *report_ || *watch_ || *sweep_ || *guard_ || *simulate_; }
  bool HasServiceFlag() const { return test_mode_ || *check_; }

  bool Compares() const { return plan_->count("--against") > 0; }

  int Compare(const cli::GlobalOptions& global) const {
    if (local_.config_path.empty()) return ExitStatusOf(Invalid("--against needs --config"));
    // The option has checked its value already.
    const auto within = text::ParseDuration(plan_->get_option("--within")->as<std::string>());
    const absl::Status status = ComparePlans({local_.config_path, other_config_, global.database,
                                              within.value_or(absl::ZeroDuration()), global.json});
    return status.ok() ? cli::kDone : Complain(status, cli::kFailed);
  }

  // Runs the service, or checks its configuration. If an unset shell variable has left a command's
  // options without the command, the program must fail instead of starting a service.
  int Serve(const cli::GlobalOptions& global) const {
    if ((global.json && !*check_) || !global.database.empty() || !local_.target.postgres.empty() ||
        local_.acknowledge_publications)
      return ExitStatusOf(Invalid(
          "name a command. The service takes only --config, --embedded and --check-config"));
    if (!local_.config_path.empty() && !file_to_check_.empty())
      return ExitStatusOf(Invalid("give only one file, after either --config or --check-config"));
    const DaemonOptions daemon = {local_.config_path.empty() ? file_to_check_ : local_.config_path,
                                  test_mode_ ? BackEnd::kEmbedded : BackEnd::kPostgres,
                                  test_address_};
    if (daemon.config_path.empty() && !test_mode_)
      return ExitStatusOf(Invalid("--check-config needs a file"));
    const absl::Status status =
        *check_ ? CheckConfig(daemon, {strict_, global.json}) : RunDaemon(daemon);
    return status.ok() ? cli::kDone : Complain(status, cli::kFailed);
  }

  absl::Status Report(bool json) {
    report_options_.target = local_.target;
    report_options_.json = json;
    return PrintReport(report_options_);
  }

  absl::Status Simulate(bool json) {
    simulate_options_.json = json;
    ASSIGN_OR_RETURN(const std::string figures, embedded::Simulate(simulate_options_));
    fmt::print("{}", figures);
    return absl::OkStatus();
  }

  const CLI::App* app_ = nullptr;
  const CLI::App* report_ = nullptr;
  const CLI::App* watch_ = nullptr;
  const CLI::App* sweep_ = nullptr;
  const CLI::App* simulate_ = nullptr;
  const CLI::App* guard_ = nullptr;
  CLI::App* plan_ = nullptr;
  CLI::Option* check_ = nullptr;

  LocalOptions local_;
  std::string file_to_check_;
  std::string other_config_;
  bool strict_ = false;
  std::string guard_state_;
  bool test_mode_ = false;
  std::string test_address_;
  ReportOptions report_options_;
  WatchOptions watch_options_;
  SweepOptions sweep_options_;
  embedded::SimulateOptions simulate_options_ = {.shared_buffers = int64_t{8} << 30,
                                                 .tables = 10'000};
  LocalService service_;
};

}  // namespace

int RunProgram(int argc, const char* const* argv) {
  Program program;
  return cli::RunCommandLine(argc, argv, program);
}

}  // namespace tablegc
