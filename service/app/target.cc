#include "service/app/target.h"

#include "client/cli/layout.h"
#include "common/status.h"
#include "service/postgres/conninfo.h"

namespace tablegc {
namespace {

std::string AsConninfo(const std::string& text) {
  const bool is_name =
      !text.empty() && text.find('=') == std::string::npos && text.find("://") == std::string::npos;
  return is_name ? postgres::Keyword("dbname", text) : text;
}

}  // namespace

absl::StatusOr<Config> DatabaseOptions::ToConfig() const {
  Config config = {.postgres = AsConninfo(postgres), .listen = {}};
  const auto conninfo = postgres::Conninfo::Parse(config.postgres);
  if (!conninfo.ok()) return Invalid("--postgres: {}", Message(conninfo.status()));
  config.databases = {database.empty() ? conninfo->DefaultDatabase() : database};
  if (config.databases.front().empty())
    return Invalid("name the database with --database, or in --postgres");
  config.policy.ledger_retention = absl::InfiniteDuration();
  config.policy.from_file = false;
  config.total_connections = config.policy.limits.connections + 1;
  return config;
}

std::string DatabaseOptions::Spell(const std::string& command) const {
  const auto conninfo = postgres::Conninfo::Parse(AsConninfo(postgres));
  const std::string visible = conninfo.ok() ? conninfo->Visible() : "";
  return command + (visible.empty() ? "" : " --postgres " + cli::ShellWord(visible)) +
         (database.empty() ? "" : " --database " + cli::ShellWord(database));
}

std::string DatabaseOptions::SpellProgram() const {
  // Without --postgres or `do`, the command would call a service.
  const bool names_server = !DatabaseOptions{postgres}.Spell("").empty();
  return Spell(names_server ? "tablegc" : "tablegc do");
}

absl::Status StandbyOptions::AddTo(Config& config) const {
  config.standbys = read;
  config.total_connections = config.policy.limits.connections + (read.empty() ? 1 : 2);
  ASSIGN_OR_RETURN(config.policy.unread_standbys, Globs(unread));
  return absl::OkStatus();
}

std::string StandbyOptions::Spell() const {
  std::string options;
  for (const std::string& text : read) {
    if (const auto conninfo = postgres::Conninfo::Parse(text); conninfo.ok())
      options += " --standby " + cli::ShellWord(conninfo->Visible());
  }
  for (const std::string& glob : unread) options += " --unread-standby " + cli::ShellWord(glob);
  return options;
}

}  // namespace tablegc
