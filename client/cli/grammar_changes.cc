// The options of the commands that lease, hold, quarantine and restore tables.

#include "client/cli/grammar.h"

namespace tablegc::cli {
namespace {

void AddTakeAlong(CLI::App* app, std::vector<std::string>& take_along) {
  app->add_option("--take-along", take_along,
                  "Also take their partitions or views, whatever those are named")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("WHAT")
      ->check(CLI::IsMember({"partitions", "views"}));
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

}  // namespace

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
  app->add_option("--note", change_.note, "The reason, which the ledger records");
  app->add_flag("--signpost", change_.signpost,
                "Make a query on the old name say where the table is, and flag the table");
  app->add_flag("--approve", change_.approve,
                "Go ahead even if the run exceeds the breaker's limits");
}

void CommandLine::AddTableNames(CLI::App* app, Bulk bulk) {
  CLI::Option* tables = AddText(app, "TABLE", change_.tables, kTableHelp);
  CLI::Option* from = AddText(app, "--from", change_.from,
                              "Read names from a file, one a line; - is standard input", "FILE");
  CLI::Option* schemas = AddWholeSchema(app, change_.whole_schemas)->excludes(tables, from);
  app->add_flag("--allow-empty", change_.allow_empty, "Do not fail if the list is empty")
      ->needs(from);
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
  AddText(app, "--action", change_.action,
          "What to do when the lease ends; by default drop, unless a rule quarantines the table",
          "ACTION")
      ->check(CLI::IsMember({"drop", "quarantine"}));
  AddDuration(app, "--keep-for", change_.keep_for, "How long in quarantine; 24h by default");
  AddTakeAlong(app, change_.take_along);

  app = Add(&app_, "renew", "Extend leases",
            {"tablegc renew scratch.t --ttl 4h", "tablegc renew --owner job-17"},
            With(Renew, change_));
  AddTableNames(app, Bulk::kByJob);
  AddDuration(app, "--ttl", change_.ttl, "How long from now; by default the lease's own ttl");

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
  app->add_option("--note", change_.note, "The reason, which is shown with the hold");
  AddDuration(app, "--for", change_.keep_for, "Let the hold expire after this long");

  app = Add(&app_, "unhold", "Lift holds",
            {"tablegc unhold scratch.t", "tablegc unhold --run 12 --yes"}, With(Unhold, change_));
  AddTableNames(app, Bulk::kSelected);
  app->add_flag("--restored", change_.only_restored,
                "With a filter: lift only the holds that a restore placed");

  app = Add(&app_, "waive-archive", "Let tables in quarantine be dropped without their archive",
            {"tablegc waive-archive scratch.t --note 'the bucket is gone'",
             "tablegc waive-archive --run 12 --yes"},
            With(WaiveArchive, change_));
  AddTableNames(app, Bulk::kSelected);
  app->add_option("--note", change_.note, "The reason, which the ledger records");
}

void CommandLine::AddRestore() {
  CLI::App* app =
      Add(&app_, "restore", "Bring tables back from quarantine or archives, and hold them",
          {"tablegc restore scratch.t", "tablegc restore --id 16421 --as t_monday",
           "tablegc restore --whole-schema pr_17", "tablegc restore --run 12",
           "tablegc restore --match 'tmp_*' --yes"},
          With(Restore, restore_));
  CLI::Option* table = AddText(app, "TABLE", restore_.subject.table,
                               "The table's original name, or its name in quarantine");
  CLI::Option* id =
      AddNumber(app, "--id", restore_.table_id, "The table with this id")->excludes(table);
  CLI::Option* schema = AddWholeSchema(app, restore_.subject.whole_schema)->excludes(table, id);
  CLI::Option* as = AddText(app, "--as", restore_.new_name, "Restore it under this name", "NAME");
  app->add_flag("--rows-only", restore_.rows_only,
                "From an archive, restore only the rows, into plain tables");
  std::vector<const CLI::Option*> targets =
      AddSelection(app, restore_.selection, {table, id, schema, as}, /*by_job=*/false);
  std::erase(targets, as);
  NeedOneOf(std::move(targets));
}

}  // namespace tablegc::cli
