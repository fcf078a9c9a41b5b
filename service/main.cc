#include <malloc.h>

#include <CLI/CLI.hpp>

#include "client/cli/options.h"
#include "common/status.h"
#include "common/text/printable.h"
#include "common/text/spelling.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "service/app/daemon.h"
#include "service/app/one_command.h"
#include "service/app/report.h"
#include "service/app/sweep.h"
#include "service/embedded/simulate.h"

namespace tablegc {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

// An option that one of our own parsers reads.
template <typename Target, typename Parser>
CLI::Option* AddParsed(CLI::App& command, const std::string& name, Target& target, Parser parse,
                       const std::string& help) {
  const auto read = [&target, parse, name](const std::string& text) {
    const auto value = parse(text);
    if (!value.ok()) throw CLI::ValidationError(name, Message(value.status()));
    target = *value;
  };
  return command.add_option_function<std::string>(name, read, help);
}

void AddTarget(CLI::App& command, DatabaseOptions& target) {
  cli::AddText(&command, "--postgres", target.postgres,
               "A libpq string, a URI or a name; the PG* variables apply");
  cli::AddText(&command, "--database", target.database, "In place of the one that psql would take");
}

CLI::App* AddReport(CLI::App& app, ReportOptions& options) {
  CLI::App* report = app.add_subcommand("report", "Show what looks like garbage; only reads");
  AddTarget(*report, options.target);
  cli::AddText(report, "--schema", options.schemas, "Schemas to look in (globs); all by default");
  report->add_flag("--csv", options.csv, "List every table, for a spreadsheet")
      ->excludes(
          report->add_flag("--json", options.json, "List every table, as one JSON document"));
  report->footer(
      "Examples:\n  tablegcd report --postgres app\n  tablegcd report --postgres "
      "postgresql://gc@db1/app --schema 'scratch*' --csv");
  return report;
}

// An unquoted connection string falls apart into extra arguments, which must not be echoed.
absl::Status ExplainExtras(const CLI::App& command) {
  std::vector<std::string_view> options;
  for (const CLI::Option* option : command.get_options())
    options.insert(options.end(), option->get_lnames().begin(), option->get_lnames().end());
  for (const std::string& extra : command.remaining()) {
    const std::string name = extra.substr(0, extra.find('='));
    if (!name.starts_with("--")) continue;
    const auto nearest = text::Nearest(std::string_view(name).substr(2), options);
    return Invalid("{} has no option {}. {}", command.get_name(), name,
                   nearest ? fmt::format("Did you mean --{}?", *nearest) : "--help lists them");
  }
  return Invalid(
      "unexpected arguments; quote the connection string and the globs, and see {} --help",
      command.get_name());
}

CLI::App* AddSweep(CLI::App& app, SweepOptions& options) {
  CLI::App* sweep =
      app.add_subcommand("sweep", "Clear a backlog once, with no configuration or daemon");
  AddTarget(*sweep, options.target);
  cli::AddText(sweep, "--schema", options.schemas, "Schemas to look in (globs)");
  cli::AddText(sweep, "--match", options.match, "Names of the tables to drop (globs)");
  cli::AddText(sweep, "--regex", options.regexes, "The same, as regular expressions");
  cli::AddText(sweep, "--preset", options.preset, "The leftovers of a known producer, such as dbt")
      ->excludes("--match", "--regex");
  cli::AddText(sweep, "--exclude", options.exclude, "Names to keep (globs)");
  cli::AddText(sweep, "--from", options.list_path, "A file of table names; - for standard input");
  AddParsed(*sweep, "--older-than", options.older_than, text::ParseDuration,
            "Such as 7d; 0s means any age");
  AddParsed(*sweep, "--idle-for", options.idle_for, text::ParseDuration,
            "Neither read nor written for this long; 0s also takes tables that are in use");
  sweep
      ->add_option("--idle-from", options.idle_from,
                   "Count idleness from the first --yes, or also by the server's own records")
      ->check(CLI::IsMember({"first_seen", "server"}))
      ->needs("--idle-for");
  cli::AddText(sweep, "--standby", options.standbys, "A standby whose reads count as use",
               "CONNINFO")
      ->allow_extra_args(false);
  cli::AddText(sweep, "--unread-standby", options.unread_standbys,
               "Standbys on which nobody reads (globs)", "NAME");
  sweep->add_flag("--allow-references", options.allow_references,
                  "Also take tables that a function or a job names");
  cli::AddNumber(sweep, "--keep-last", options.keep_last,
                 "Spare this many of the newest in each family");
  cli::AddDuration(sweep, "--quarantine", options.quarantine,
                   "Move them aside instead; a sweep after this long drops them");
  cli::AddText(sweep, "--archive-to", options.archive_to,
               "Archive them to this folder or rclone remote before the drop", "PLACE");
  cli::AddText(sweep, "--date-format", options.date_format,
               "Date tables by their names, such as %Y%m%d");
  sweep->add_option("--age-from", options.age_from, "Other evidence of age")
      ->check(CLI::IsMember({"server", "first_seen", "partition_bound"}))
      ->excludes("--date-format");
  sweep->add_flag("--allow-empty", options.allow_empty, "An empty list is no error")
      ->needs("--from");
  cli::AddDuration(sweep, "--max-stall", options.max_stall,
                   "How long a live table's users may wait; 100ms by default");
  sweep
      ->add_option("--take-along", options.take_along,
                   "partitions, views: all of them, whatever their names")
      ->delimiter(',');
  sweep
      ->add_option("--kinds", options.kinds,
                   "table (the default), view, materialized_view, foreign_table")
      ->delimiter(',');
  cli::AddText(sweep, "--whole-schema", options.whole_schemas,
               "Schemas to drop with all in them (globs)")
      ->excludes("--schema", "--match", "--regex", "--preset", "--from", "--take-along", "--kinds");
  sweep->add_option("--connections", options.connections, "For dropping; by default up to 3")
      ->check(CLI::Range(1, 64));
  cli::AddSize(sweep, "--stop-after-freeing", options.stop_after_bytes,
               "Such as 50GB; large tables go first");
  sweep->add_flag("--acknowledge-publications", options.acknowledge_publications,
                  "Create the tablegc schema despite a FOR ALL TABLES publication");
  sweep->add_flag("--json", options.json, "Print one JSON document");
  sweep->add_flag("--yes", options.yes, "Collect; without it, only preview");
  sweep->footer(
      "Examples:\n"
      "  tablegcd sweep --postgres postgresql://gc@/app --schema scratch --match 'tmp_*' "
      "--older-than 7d --quarantine 7d\n"
      "  tablegcd sweep --postgres postgresql://gc@/app --whole-schema 'pr_*' --older-than 14d\n"
      "  tablegcd sweep --postgres postgresql://gc@/app --from tables.txt --yes");
  return sweep;
}

CLI::App* AddSimulate(CLI::App& app, embedded::SimulateOptions& options) {
  CLI::App* simulate =
      app.add_subcommand("simulate", "Time drops and their replay on the embedded buffer manager");
  AddParsed(*simulate, "--shared-buffers", options.shared_buffers, text::ParseBytes,
            "Default: 8GB");
  simulate->add_option("--tables", options.tables)->capture_default_str();
  simulate->add_option("--batch", options.batch, "Tables a transaction, or auto")
      ->capture_default_str();
  simulate->add_option("--invalidation", options.invalidation, "per-fork, per-relation or batched")
      ->capture_default_str();
  simulate->add_option("--replay", options.replay, "per-relation, batched or lookup")
      ->capture_default_str();
  simulate->add_flag("--json", options.json, "Print one JSON document");
  simulate->footer(
      "Example:\n  tablegcd simulate --shared-buffers 64GB --tables 10000 --batch 100");
  return simulate;
}

int Fail(const absl::Status& status, int exit_status) {
  fmt::print(stderr, "tablegcd: {}\n", text::Printable(Message(status)));
  return exit_status;
}

int FailCommand(const absl::Status& status) {
  return Fail(status, absl::IsInvalidArgument(status) ? kWrongUsage : kFailed);
}

int Main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "do") return DoOneCommand(argc - 1, argv + 1);

  CLI::App app("Garbage-collects tables in PostgreSQL.", "tablegcd");
  DaemonOptions daemon;
  ReportOptions report_options;
  SweepOptions sweep_options;
  embedded::SimulateOptions simulate_options = {.shared_buffers = int64_t{8} << 30,
                                                .tables = 10'000};
  std::string file_to_check;
  app.set_version_flag("--version", "tablegcd " TABLEGC_VERSION);
  app.add_option("--config", daemon.config_path, "The configuration file");
  bool test_mode = false;
  app.add_flag("--embedded", test_mode, "Test mode: no PostgreSQL, and a Sandbox service");
  const auto* check =
      app.add_option("--check-config", file_to_check, "Validate the configuration, and exit")
          ->expected(0, 1);
  const CLI::App* report = AddReport(app, report_options);
  const CLI::App* sweep = AddSweep(app, sweep_options);
  const CLI::App* misplaced =
      app.add_subcommand("do", "Run any command of tablegc with no daemon")->allow_extras();
  const CLI::App* simulate = AddSimulate(app, simulate_options);
  app.require_subcommand(0, 1);
  app.footer(
      "Examples:\n  tablegcd report --postgres app\n  tablegcd --config tablegc.yaml\n  tablegcd "
      "--config tablegc.yaml "
      "--check-config\n  tablegcd --embedded");
  try {
    cli::RefuseEmptyValues({argv, static_cast<size_t>(argc)});
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && (*sweep || *report))
      return FailCommand(ExplainExtras(*sweep ? *sweep : *report));
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }

  if (*misplaced)
    return FailCommand(Invalid("do comes first, as in: tablegcd do --config FILE status"));
  if (*report) {
    const absl::Status status = PrintReport(report_options);
    return status.ok() ? 0 : FailCommand(status);
  }
  if (*sweep) {
    const absl::StatusOr<int> status = Sweep(sweep_options);
    return status.ok() ? *status : FailCommand(status.status());
  }
  if (*simulate) {
    const absl::StatusOr<std::string> figures = embedded::Simulate(simulate_options);
    if (!figures.ok()) return FailCommand(figures.status());
    fmt::print("{}", *figures);
    return 0;
  }
  if (test_mode) daemon.back_end = BackEnd::kEmbedded;
  if (daemon.config_path.empty()) daemon.config_path = file_to_check;
  if (daemon.config_path.empty() && !test_mode) {
    return FailCommand(Invalid("give --config FILE, or --embedded for test mode; see --help"));
  }
  const absl::Status status = *check ? CheckConfig(daemon) : RunDaemon(daemon);
  return status.ok() ? 0 : Fail(status, kFailed);
}

}  // namespace
}  // namespace tablegc

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Plans come and go on many threads. By default, each would keep the memory of its largest.
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
  try {
    return tablegc::Main(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tablegcd: %s\n", error.what());
    return tablegc::kFailed;
  }
}
