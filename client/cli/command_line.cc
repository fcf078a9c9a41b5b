#include "client/cli/command_line.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "absl/strings/str_join.h"
#include "client/address.h"
#include "client/cli/grammar.h"
#include "client/cli/terminal.h"
#include "common/text/spelling.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

Result NoCommand() {
  return UsageError(
      "name a command, or start the service with --config FILE or --embedded. --help lists the "
      "commands.");
}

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

}  // namespace

std::string Footer(Examples examples) { return "Examples:\n  " + absl::StrJoin(examples, "\n  "); }

CommandLine::CommandLine(const std::string& program, Host& host) : host_(host) {
  // Commands inherit these, so the global options may follow them.
  app_.fallthrough()->require_subcommand(0, 1);
  app_.set_version_flag("--version", program + " " TABLEGC_VERSION);
  AddText(&app_, "--database", global_.database, "The database; needed only if there are several",
          "NAME");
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
      fmt::format("The service's address; {} by default", kDefaultServer), "HOST:PORT");
  add("--token-file", credentials_.token_file, "TABLEGC_TOKEN_FILE",
      "A file with the token; or set TABLEGC_TOKEN", "FILE");
  service_options_.push_back(app_.add_flag("--tls", credentials_.tls,
                                           "Use TLS; each of the next four options implies this"));
  add("--ca", credentials_.files.ca, "TABLEGC_CA", "The CA that signed the service's certificate",
      "FILE");
  add("--certificate", credentials_.files.certificate, "TABLEGC_CERTIFICATE",
      "Your certificate, for mutual TLS", "FILE");
  add("--key", credentials_.files.key, "TABLEGC_KEY", "The certificate's key", "FILE");
  service_options_.push_back(AddText(&app_, "--server-name", credentials_.server_name,
                                     "The name in the service's certificate, if not its host",
                                     "NAME"));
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
  // Without --yes, a command with filters acts only if it can ask at a terminal.
  const auto only_shows = [this](const Selection& selection) {
    return selection.preview ||
           (selection.narrowed() && !selection.yes && (global_.json || !CanAsk()));
  };
  return kLooking.contains(command->get_name()) || only_shows(change_.selection) ||
         only_shows(restore_.selection);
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

int RunCommandLine(int argc, const char* const* argv, Host& host) {
  return CommandLine(std::filesystem::path(argv[0]).filename(), host)
      .Execute({argv, static_cast<size_t>(argc)});
}

}  // namespace tablegc::cli
