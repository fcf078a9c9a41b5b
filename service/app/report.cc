#include "service/app/report.h"

#include "client/cli/garbage_view.h"
#include "client/cli/json.h"
#include "client/cli/terminal.h"
#include "common/status.h"
#include "service/postgres/cluster.h"
#include "service/rpc/garbage.h"

namespace tablegc {

absl::Status PrintReport(const ReportOptions& options) {
  ASSIGN_OR_RETURN(const Config config, options.target.ToConfig());
  std::vector<Pattern> schemas;
  for (const std::string& glob : options.schemas) {
    ASSIGN_OR_RETURN(const Pattern pattern, Pattern::Glob(glob));
    schemas.push_back(pattern);
  }
  ASSIGN_OR_RETURN(const postgres::Conninfo conninfo, postgres::Conninfo::Parse(config.postgres));
  postgres::Cluster cluster(conninfo, {}, 1, "");
  const std::unique_ptr<Database> database = cluster.Open(config.databases.front());
  ASSIGN_OR_RETURN(const std::unique_ptr<Transaction> transaction,
                   database->Begin(TransactionMode::kRead));
  ASSIGN_OR_RETURN(const Server server, transaction->catalog().ReadServer());
  if (server.major < kOldestMajorVersion) {
    return Refused("the server is {}, and tablegc needs {} or later", server.version,
                   kOldestMajorVersion);
  }

  cli::Lines notes;
  if (const absl::Status opened = transaction->store().Open(Opening::kAsItIs);
      opened.GetPayload(kNotMigrated)) {
    notes.emplace_back(
        "The tablegc schema here is that of an earlier release, so holds and leases are not shown. "
        "`" +
        options.target.SpellProgram() + " migrate` migrates it.");
  } else if (absl::IsFailedPrecondition(opened)) {
    notes.push_back(fmt::format(
        "Role {} cannot use the tablegc schema here, so holds and leases are not shown.",
        Display(server.role)));
  } else {
    RETURN_IF_ERROR(opened);
  }
  if (server.standby)
    notes.emplace_back("This is a standby: it counts only its own reads, and not the primary's.");
  ASSIGN_OR_RETURN(
      const Garbage garbage,
      FindGarbage(*transaction, std::make_shared<const Policy>(config.policy), schemas));
  for (const Pattern& glob : schemas) {
    if (std::ranges::none_of(garbage.survey.schemas,
                             [&](const Schema& schema) { return glob.Matches(schema.name); })) {
      notes.push_back(fmt::format("No schema matches {}.", glob.text()));
    }
  }

  const v1::SuggestRulesResponse response = rpc::ToProto(garbage, options.csv || options.json);
  cli::Write(stderr, notes);
  if (options.json) cli::JsonWriter().Object(response).Flush();
  cli::Write(stdout, options.json ? cli::Lines{""}
                     : options.csv
                         ? cli::GarbageAsCsv(response)
                         : cli::GarbageView(response, options.target.Spell("tablegc sweep")));
  return std::ferror(stdout) == 0 ? absl::OkStatus()
                                  : absl::DataLossError("the output could not be written in full");
}

}  // namespace tablegc
