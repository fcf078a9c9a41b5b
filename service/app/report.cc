#include "service/app/report.h"

#include "client/cli/garbage_view.h"
#include "client/cli/json.h"
#include "client/cli/terminal.h"
#include "common/status.h"
#include "service/app/assembly.h"
#include "service/app/report_page.h"
#include "service/postgres/cluster.h"
#include "service/rpc/garbage.h"

namespace tablegc {
namespace {

// Opens the `tablegc` schema, if there is one. Returns false if that schema cannot be read, and the
// report has to go on without it.
absl::StatusOr<bool> OpenStore(Transaction& transaction, const ReportOptions& options,
                               cli::Lines& notes) {
  ASSIGN_OR_RETURN(const Server server, transaction.catalog().ReadServer());
  if (server.major < kOldestMajorVersion)
    return Refused("the server is {}, and tablegc needs {} or later", server.version,
                   kOldestMajorVersion);
  const absl::Status opened = transaction.store().Open(Opening::kAsItIs);
  if (opened.GetPayload(kNotMigrated)) {
    notes.push_back(
        fmt::format("The tablegc schema here is that of an earlier release, so holds and leases "
                    "are not shown. `{} migrate` migrates it.",
                    options.target.SpellProgram()));
  } else if (absl::IsFailedPrecondition(opened)) {
    notes.push_back(fmt::format(
        "Role {} cannot use the tablegc schema here, so holds and leases are not shown.",
        Display(server.role)));
  } else {
    RETURN_IF_ERROR(opened);
  }
  if (server.standby)
    notes.emplace_back("This is a standby: it counts only its own reads, and not the primary's.");
  return opened.ok();
}

absl::StatusOr<Inventory> ReadInventory(const Config& config, const ReportOptions& options,
                                        cli::Lines& notes) {
  ReportScope scope;
  ASSIGN_OR_RETURN(scope.schemas, Globs(options.schemas));
  ASSIGN_OR_RETURN(scope.owners, Globs(options.roles));
  ASSIGN_OR_RETURN(const postgres::Conninfo conninfo, postgres::Conninfo::Parse(config.postgres));
  const auto standbys = postgres::Conninfo::ParseAll(config.standbys);
  if (!standbys.ok()) return Invalid("--standby: {}", Message(standbys.status()));
  postgres::Cluster cluster(conninfo, *standbys, {.size = standbys->empty() ? 1 : 2});
  const std::unique_ptr<Database> database = cluster.Open(config.databases.front());
  ASSIGN_OR_RETURN(const std::unique_ptr<Transaction> transaction,
                   database->Begin(TransactionMode::kRead));
  ASSIGN_OR_RETURN(const bool has_marks, OpenStore(*transaction, options, notes));
  if (!standbys->empty()) {
    ASSIGN_OR_RETURN(const Health health, transaction->catalog().ReadHealth());
    if (!health.silent_standbys.empty())
      return absl::UnavailableError(health.silent_standbys.front());
  }
  ASSIGN_OR_RETURN(
      Inventory inventory,
      TakeInventory(*transaction, std::make_shared<const Policy>(config.policy), std::move(scope)));
  inventory.marks_unknown = !has_marks;
  return inventory;
}

// A glob that matches nothing may be a typo.
void NoteIdleGlobs(const Inventory& inventory, cli::Lines& notes) {
  const auto matches_none = [&](const ReportScope& scope) {
    return std::ranges::none_of(inventory.survey.entries,
                                [&](const Entry& entry) { return scope.Has(entry.table); });
  };
  for (const Pattern& glob : inventory.scope.schemas) {
    if (matches_none({.schemas = {glob}}))
      notes.push_back(fmt::format("No schema matches {}.", glob.text()));
  }
  for (const Pattern& glob : inventory.scope.owners) {
    if (matches_none({.owners = {glob}}))
      notes.push_back(fmt::format("No role that matches {} owns anything here.", glob.text()));
  }
}

cli::ReportContext ContextOf(const ReportOptions& options) {
  cli::ReportContext context = {DatabaseOptions{options.target.postgres}.Spell("") +
                                options.standbys.Spell()};
  for (const std::string& glob : options.schemas)
    context.scope += " --schema " + cli::ShellWord(glob);
  for (const std::string& glob : options.roles) context.scope += " --role " + cli::ShellWord(glob);
  return context;
}

}  // namespace

absl::Status PrintReport(const ReportOptions& options) {
  if (int{options.csv} + int{options.json} + int{options.html} > 1)
    return Invalid("give only one of --csv, --json and --html");
  ASSIGN_OR_RETURN(Config config, options.target.ToConfig());
  RETURN_IF_ERROR(options.standbys.AddTo(config));
  cli::Lines notes;
  ASSIGN_OR_RETURN(Inventory inventory, ReadInventory(config, options, notes));
  NoteIdleGlobs(inventory, notes);
  cli::Write(stderr, notes);

  Garbage garbage = FindGarbage(std::move(inventory));
  const Confidence least = FromName<Confidence>(options.confidence).value_or(Confidence::kLow);
  std::erase_if(garbage.families,
                [&](const Family& family) { return family.confidence() < least; });
  const v1::SuggestRulesResponse response =
      rpc::ToProto(garbage, config.databases.front(), options.csv || options.json);
  if (options.html) {
    PrintReportPage(garbage, config.databases.front(), cli::Headlines(response));
  } else if (options.json) {
    cli::JsonWriter().Object(response).Flush();
    cli::Write(stdout, {""});
  } else {
    cli::Write(stdout, options.csv ? cli::GarbageAsCsv(response)
                                   : cli::GarbageView(response, ContextOf(options)));
  }
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0
             ? absl::OkStatus()
             : absl::DataLossError("the output could not be written in full");
}

}  // namespace tablegc
