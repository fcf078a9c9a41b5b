#include "service/app/guard.h"

#include "client/cli/json.h"
#include "client/cli/terminal.h"
#include "common/status.h"
#include "service/postgres/conninfo.h"
#include "service/postgres/guard.h"

namespace tablegc {

absl::Status SwitchGuard(const DatabaseOptions& target, bool on, bool json) {
  ASSIGN_OR_RETURN(const Config config, target.ToConfig());
  ASSIGN_OR_RETURN(const postgres::Conninfo server, postgres::Conninfo::Parse(config.postgres));
  const std::string& database = config.databases.at(0);
  RETURN_IF_ERROR(postgres::SetGuard(server.For(database), on));
  if (json) {
    cli::JsonWriter()
        .BeginObject()
        .Key("database")
        .String(database)
        .Key("guard")
        .Bool(on)
        .EndObject()
        .Flush();
    cli::Write(stdout, {""});
  } else {
    cli::Write(
        stdout,
        cli::Wrap(
            on ? fmt::format(
                     "The guard is on in {}. It refuses a DROP of a held or quarantined table, and "
                     "records every other drop in a managed schema.",
                     database)
               : fmt::format("The guard is off in {}.", database)));
  }
  return absl::OkStatus();
}

}  // namespace tablegc
