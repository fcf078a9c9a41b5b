#include "service/app/one_command.h"

#include <CLI/CLI.hpp>

#include "client/channel.h"
#include "client/cli/command_line.h"
#include "client/cli/layout.h"
#include "client/cli/options.h"
#include "common/log.h"
#include "common/status.h"
#include "service/app/assembly.h"
#include "service/app/target.h"

namespace tablegc {
namespace {

class LocalService final : public cli::Host {
 public:
  void AddOptions(CLI::App& app) override {
    cli::AddText(&app, "--config", config_path_, "The configuration file", "FILE")
        ->excludes(cli::AddText(
            &app, "--postgres", postgres_,
            "With no rules: a libpq string, a URI or a name; the PG* variables apply", "CONNINFO"));
    app.add_flag("--acknowledge-publications", acknowledge_publications_,
                 "Create or migrate the tablegc schema despite a FOR ALL TABLES publication");
  }

  std::string Spelling() const override {
    if (config_path_.empty()) return DatabaseOptions{postgres_}.Spell("tablegcd do");
    return "tablegcd do --config " + cli::ShellWord(config_path_);
  }

  absl::StatusOr<std::shared_ptr<grpc::Channel>> Start(const std::string& database,
                                                       bool only_looks) override {
    ASSIGN_OR_RETURN(Config config, config_path_.empty() ? WithoutRules(database) : FromFile());
    config.policy.one_off = true;
    config.policy.only_looks = only_looks;
    config.policy.acknowledge_publications |= acknowledge_publications_;
    ASSIGN_OR_RETURN(parts_, Assembly::Create(config, BackEnd::kPostgres));
    Fleet& fleet = parts_->driver().fleet();
    fleet.Discover();
    if (config_path_.empty())
      RETURN_IF_ERROR(DeferToConfiguration(fleet.members().front()->database));
    ASSIGN_OR_RETURN(const rpc::Server* server,
                     parts_->Serve(config, client::UserName() + " (tablegcd do)"));
    return server->InProcessChannel();
  }

  // After a run, does what a service would: it surveys, vacuums and archives.
  void Finish() {
    if (parts_ == nullptr) return;
    SetLogLevel(LogLevel::kWarning);
    parts_->driver().timers().CatchUp();
  }

 private:
  absl::StatusOr<Config> FromFile() const {
    ASSIGN_OR_RETURN(Config config, LoadConfig(config_path_, BackEnd::kPostgres));
    config.listen.clear();
    config.callers.clear();
    config.tls = {};
    if (std::exchange(config.start_paused, false))
      config.policy.why_runs_are_refused = "the configuration says start_paused";
    return config;
  }

  absl::StatusOr<Config> WithoutRules(const std::string& database) const {
    ASSIGN_OR_RETURN(Config config, (DatabaseOptions{postgres_, database}.ToConfig()));
    config.policy.managed_schemas = {*Pattern::Glob("*")};
    return config;
  }

  // A configuration also has standbys, windows, limits and a grace for leases, which are not
  // stored.
  // A run without them could drop what they keep.
  absl::Status DeferToConfiguration(ManagedDatabase& database) {
    ASSIGN_OR_RETURN(const ControlState control,
                     database.Transact(TransactionMode::kRead, [](Transaction& transaction) {
                       return transaction.store().ReadControlState();
                     }));
    if (!control.configured) return absl::OkStatus();
    Policy policy = *parts_->policy().Get();
    policy.why_runs_are_refused =
        "this database is looked after by a configuration file, so a run needs --config";
    policy.reload_problem =
        "This database has rules. Without --config the verdicts show only what they protect, and "
        "not what they select.";
    parts_->policy().Set(std::move(policy));
    return absl::OkStatus();
  }

  std::string config_path_;
  std::string postgres_;
  bool acknowledge_publications_ = false;
  std::unique_ptr<Assembly> parts_;
};

}  // namespace

int DoOneCommand(int argc, const char* const* argv) {
  SpeakWithoutDaemon();
  LocalService service;
  const int status = cli::RunCommandLine(argc, argv, service);
  service.Finish();
  return status;
}

}  // namespace tablegc
