#include "service/app/local_service.h"

#include "client/channel.h"
#include "common/log.h"
#include "common/remedy.h"
#include "common/status.h"
#include "service/app/assembly.h"

namespace tablegc {
namespace {

absl::StatusOr<Config> FromFile(const std::string& path) {
  ASSIGN_OR_RETURN(Config config, LoadConfig(path, BackEnd::kPostgres));
  config.listen.clear();
  config.callers.clear();
  config.tls = {};
  if (std::exchange(config.start_paused, false))
    config.policy.may_run = Refused("the configuration says start_paused");
  return config;
}

absl::StatusOr<Config> WithoutRules(const DatabaseOptions& target) {
  ASSIGN_OR_RETURN(Config config, target.ToConfig());
  config.policy.managed_schemas = {*Pattern::Glob("*")};
  return config;
}

// Refuses runs without a configuration file in a database that a configuration looks after. The
// configuration's standbys, windows, limits and lease grace are not stored in the database, and a
// run that ignored them could drop tables that they protect.
absl::Status DeferToConfiguration(ManagedDatabase& database, CurrentPolicy& current) {
  ASSIGN_OR_RETURN(const ControlState control,
                   database.Transact(TransactionMode::kRead, [](Transaction& transaction) {
                     return transaction.store().ReadControlState();
                   }));
  if (!control.configured) return absl::OkStatus();
  Policy policy = *current.Get();
  policy.may_run = WithRemedy(Refused("this database is looked after by a configuration file"),
                              {RemedyKind::kGiveConfiguration});
  policy.reload_problem =
      "This database has rules. Without their configuration file, the verdicts show only what the "
      "rules protect, and not what they select.";
  current.Set(std::move(policy));
  return absl::OkStatus();
}

}  // namespace

LocalService::LocalService() = default;

LocalService::~LocalService() {
  if (parts_ == nullptr) return;
  SetLogLevel(LogLevel::kWarning);
  parts_->driver().timers().CatchUp();
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> LocalService::Start(const LocalOptions& options) {
  const bool has_file = !options.config_path.empty();
  ASSIGN_OR_RETURN(Config config,
                   has_file ? FromFile(options.config_path) : WithoutRules(options.target));
  StandbyOptions standbys = {config.standbys};
  for (const Pattern& glob : config.policy.unread_standbys) standbys.unread.push_back(glob.text());
  server_options_ = DatabaseOptions{config.postgres}.Spell("") + standbys.Spell();
  config.policy.one_off = true;
  config.policy.only_looks = options.only_looks;
  config.policy.stands_alone = options.stands_alone;
  if (options.stands_alone) config.policy.notify.clear();
  config.policy.acknowledge_publications |= options.acknowledge_publications;
  ASSIGN_OR_RETURN(parts_, Assembly::Create(config, BackEnd::kPostgres));
  Fleet& fleet = parts_->driver().fleet();
  fleet.Discover();
  if (!has_file)
    RETURN_IF_ERROR(DeferToConfiguration(fleet.members().front()->database, parts_->policy()));
  ASSIGN_OR_RETURN(const rpc::Server* server,
                   parts_->Serve(config, client::UserName() + " (tablegc do)"));
  return server->InProcessChannel();
}

}  // namespace tablegc
