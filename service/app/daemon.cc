#include "service/app/daemon.h"

#include <sys/resource.h>

#include <csignal>
#include <tuple>

#include "common/text/printable.h"
#include "fmt/ranges.h"
#include "service/app/assembly.h"
#include "service/app/test_mode.h"
#include "service/rpc/library_log.h"

namespace tablegc {
namespace {

// With the usual soft limit of 1,024 files, idle clients could take the descriptors that the
// service needs to reach its database.
void RaiseLimitOnFiles() {
  constexpr rlim_t kEnough = 65'536;
  rlimit files = {};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= kEnough) return;
  files.rlim_cur = std::min(files.rlim_max, kEnough);
  setrlimit(RLIMIT_NOFILE, &files);
}

std::string WithPort(const std::string& address, int port) {
  if (address.starts_with("unix:")) return address;
  return fmt::format("{}:{}", address.substr(0, address.rfind(':')), port);
}

void Apply(const Config& config, Assembly& parts) {
  SetLogLevel(config.log_level);
  parts.policy().Set(config.policy);
  for (const Rule& rule : config.policy.rules)
    Log(LogLevel::kInfo, {.rule = rule.name}, "rule {}: {}", rule.name, Describe(rule));
  for (const std::string& doubt : config.policy.doubts) Log(LogLevel::kWarning, "{}", doubt);
  if (config.remote() && !config.callers.empty() && config.tls.empty()) {
    Log(LogLevel::kWarning, "tokens cross the network in the clear, since tls is not set");
  }
  parts.driver().timers().Set({config.survey_interval, config.interval});
}

// Returns the changed keys whose new values take effect only after a restart.
std::vector<std::string_view> NeedingRestart(const Config& started, const Config& now) {
  std::vector<std::string_view> keys;
  const auto compare = [&](std::string_view key, auto field) {
    if (started.*field != now.*field) keys.push_back(key);
  };
  compare("postgres", &Config::postgres);
  compare("direct_postgres", &Config::direct_postgres);
  compare("password_file", &Config::password_file);
  compare("standbys", &Config::standbys);

  compare("listen", &Config::listen);
  compare("tls", &Config::tls);
  compare("metrics_listen", &Config::metrics_listen);
  compare("cluster_name", &Config::cluster_name);
  compare("log_format", &Config::log_format);
  compare("start_paused", &Config::start_paused);
  compare("limits.total_connections", &Config::total_connections);
  return keys;
}

absl::Status Reload(const DaemonOptions& options, const Config& started, Assembly& parts) {
  ASSIGN_OR_RETURN(Config config, ReadConfig(options));
  // The file may now name only loopback addresses, but the service still listens on the old
  // addresses. So a reload must not turn authentication off.
  if (config.callers.empty() && parts.authenticator().required()) {
    return Refused("it has no callers, and only a restart turns authentication off");
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> databases, StillNamed(started, config));
  RETURN_IF_ERROR(parts.authenticator().Set(config.callers));
  // Databases that the file no longer names are removed before the new rules take effect, because
  // the new rules were not written for them.
  parts.driver().fleet().Keep(databases);
  if (const auto keys = NeedingRestart(started, config); !keys.empty()) {
    config.policy.reload_problem = fmt::format(
        "The last reload is only partly in force. The old values still apply to what changes "
        "only with a restart: {}.",
        fmt::join(keys, ", "));
    Log(LogLevel::kWarning, "{}", config.policy.reload_problem);
  }
  parts.policy().Set(config.policy);
  // New databases are added only now, because the old rules were not written for them.
  parts.driver().fleet().Want(databases);
  Apply(config, parts);
  return absl::OkStatus();
}

void NoteFailedReload(const absl::Status& error, CurrentPolicy& current) {
  Policy policy = *current.Get();
  policy.reload_problem = "The last reload failed, so the old rules are still in force: " +
                          text::Printable(Message(error));
  current.Set(std::move(policy));
  Log(LogLevel::kError, "the old configuration stays in force: {}", Message(error));
}

}  // namespace

absl::Status RunDaemon(const DaemonOptions& options) {
  sigset_t signals;
  sigemptyset(&signals);
  for (int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  RaiseLimitOnFiles();

  ASSIGN_OR_RETURN(const Config config, ReadConfig(options));
  SetLogFormat(config.log_format);
  SetLogLevel(config.log_level);
  rpc::CaptureLibraryLogs();
  ASSIGN_OR_RETURN(const std::unique_ptr<Assembly> parts,
                   Assembly::Create(config, options.back_end));
  // The ports come first: a second copy started by mistake must not touch the database.
  ASSIGN_OR_RETURN(const int metrics_port, parts->metrics().Serve(config.metrics_listen));
  ASSIGN_OR_RETURN(const rpc::Server* server, parts->Serve(config));
  Log(LogLevel::kInfo, "metrics at http://{}/metrics",
      WithPort(config.metrics_listen, metrics_port));
  for (size_t i = 0; i < config.listen.size(); ++i) {
    Log(LogLevel::kInfo, "listening on {}", WithPort(config.listen[i], server->ports()[i]));
  }

  Apply(config, *parts);

  for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) {
    const absl::Status status = Reload(options, config, *parts);
    parts->metrics().service().Reloaded(status.ok());
    server->SetSocketModes();
    if (status.ok()) {
      Log(LogLevel::kInfo, "reloaded the configuration");
    } else {
      NoteFailedReload(status, parts->policy());
    }
  }
  Log(LogLevel::kInfo, "shutting down");
  return absl::OkStatus();
}

absl::StatusOr<Config> ReadConfig(const DaemonOptions& options) {
  ASSIGN_OR_RETURN(Config config, options.config_path.empty()
                                      ? DefaultEmbeddedConfig()
                                      : LoadConfig(options.config_path, options.back_end));
  if (options.back_end == BackEnd::kEmbedded)
    RETURN_IF_ERROR(AdaptToTestMode(options.listen, config));
  return config;
}

}  // namespace tablegc
