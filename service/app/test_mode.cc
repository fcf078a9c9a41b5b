#include "service/app/test_mode.h"

#include <filesystem>

#include "common/status.h"
#include "service/embedded/limits.h"
#include "service/postgres/conninfo.h"

namespace tablegc {
namespace {

constexpr char kSandboxOperator[] = "test-mode";

bool IsMissing(const std::string& path) {
  std::error_code error;
  return !path.empty() && !std::filesystem::exists(path, error);
}

void ReplaceDatabase(Config& config) {
  if (config.databases.empty()) {
    // Without a connection string, PGDATABASE must not decide.
    const auto conninfo = postgres::Conninfo::Parse(config.postgres);
    const std::string named = conninfo.ok() && !config.postgres.empty() ? conninfo->database() : "";
    config.databases = {named.empty() ? "app" : named};
  }
  config.postgres.clear();
  config.direct_postgres.clear();
  config.password_file.clear();
  config.standbys.clear();
}

void UseStandInToken(Caller& caller) {
  caller.token_file.clear();
  caller.certificate_name.clear();
  caller.stand_in_token = "test-mode-token-" + caller.name;
}

// The secrets of production are usually not on the machine that runs the tests.
void ReplaceSecrets(bool is_private, Config& config, std::vector<std::string>& notes) {
  const auto& [certificate, key, ca] = config.tls;
  if (!config.tls.empty() &&
      (is_private || IsMissing(certificate) || IsMissing(key) || IsMissing(ca))) {
    if (!is_private)
      notes.emplace_back("Test mode serves without TLS, since a file of `tls` is missing.");
    config.tls = {};
  }
  for (Caller& caller : config.callers) {
    const bool unusable =
        caller.token_file.empty() ? config.tls.ca.empty() : IsMissing(caller.token_file);
    if (!is_private && !unusable) continue;
    UseStandInToken(caller);
    if (!is_private)
      notes.push_back(fmt::format(
          "Test mode lacks the credentials of caller {}, and takes the token {} instead.",
          caller.name, caller.stand_in_token));
  }
  // Only an operator may call the sandbox, and production may have none.
  if (is_private && !config.callers.empty())
    UseStandInToken(config.callers.emplace_back(Caller{kSandboxOperator, Role::kOperator}));
}

}  // namespace

absl::Status AdaptToTestMode(const std::string& listen, Config& config) {
  ReplaceDatabase(config);
  if (!listen.empty()) {
    config.listen = {listen};
    config.metrics_listen = "127.0.0.1:0";
    if (config.remote())
      return Invalid(
          "--listen takes a loopback address or a socket, like 127.0.0.1:7451 or "
          "unix:/tmp/gc.sock");
  }
  std::vector<std::string>& notes = config.policy.doubts;
  ReplaceSecrets(!listen.empty(), config, notes);
  if (!std::exchange(config.policy.notify, {}).empty())
    notes.emplace_back("Test mode never runs `notify`, and its rules wait for no notice.");
  for (const Rule& rule : config.policy.rules) {
    for (std::string& limit : embedded::LimitsFor(rule)) notes.push_back(std::move(limit));
  }
  return absl::OkStatus();
}

}  // namespace tablegc
