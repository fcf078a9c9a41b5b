#include "service/config/config.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "common/text/file.h"
#include "common/text/printable.h"
#include "re2/re2.h"
#include "service/config/caller.h"
#include "service/config/mapping.h"
#include "service/config/rule.h"
#include "service/config/scalars.h"
#include "service/config/window.h"
#include "service/core/database/configuration.h"
#include "service/core/policy/review.h"

namespace tablegc {
namespace config {
namespace {

constexpr size_t kMaxFileBytes = size_t{1} << 20;

// Connections for surveys and API calls, in addition to the connections that drop tables.
constexpr int kSpareConnections = 4;
constexpr int kConnectionsBesideRelay = 2;  // So that a hold and a read need not wait for a batch.

// The server counts its timeouts in milliseconds, and takes 0 for none.
constexpr DurationIn kPeriod = {absl::Milliseconds(10)};
constexpr DurationIn kTimeout = {kPeriod.least, absl::Hours(1)};

absl::StatusOr<std::string> ReadAddress(const Value& value) {
  static constexpr LazyRE2 kAddress = {R"((?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5}))"};
  ASSIGN_OR_RETURN(std::string address, ReadText(value));
  if (int port = 0; RE2::FullMatch(address, *kAddress, &port) && port <= 65535) return address;
  return value.Error(R"(expected HOST:PORT, like 127.0.0.1:7450 or "[::1]:7450")");
}

absl::StatusOr<std::string> ReadAddressOrSocket(const Value& value) {
  constexpr size_t kMaxSocketPath = 107;
  std::string path;
  if (!RE2::FullMatch(value.node().text, "unix:(?://)?(.*)", &path)) return ReadAddress(value);
  if (path.size() <= kMaxSocketPath && RE2::FullMatch(path, R"(/[^\s%?#\x00]+)"))
    return "unix:" + path;
  return value.Error("a socket has an absolute path of at most {} bytes, with no space, %, ? or #",
                     kMaxSocketPath);
}

bool IsLocal(const std::string& address) {
  return RE2::FullMatch(address,
                        R"((?i)unix:/.*|(?:localhost|127(?:\.(?:1?\d?\d|2[0-4]\d|25[0-5])){3})"
                        R"(|\[::1\]):\d+)");
}

absl::StatusOr<std::vector<std::string>> ReadDatabases(const Value& value) {
  ASSIGN_OR_RETURN(std::vector<std::string> names, SomeOf(ReadName)(value));
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) return value.Error("{} is listed twice", name);
    if (name.size() > kMaxIdentifierBytes) {
      return value.Error("a database's name has at most {} bytes", kMaxIdentifierBytes);
    }
  }
  return names;
}

absl::StatusOr<std::string> ReadConfigurationName(const Value& value) {
  constexpr size_t kMaxBytes = 256;
  ASSIGN_OR_RETURN(std::string name, ReadText(value));
  if (name.size() > kMaxBytes) return value.Error("it has at most {} bytes", kMaxBytes);
  if (name == kUnknownConfiguration) return value.Error("tablegc uses that name itself");
  return name;
}

// A program and its arguments. An argument may be a secret, so no error quotes one.
absl::StatusOr<std::vector<std::string>> ReadCommand(const Value& value) {
  ASSIGN_OR_RETURN(std::vector<std::string> words, SomeOf(ReadSecret)(value));
  if (value.node().kind == Node::Kind::kScalar && words.front().find(' ') != std::string::npos)
    return value.Error(
        "no shell splits this into words, so write a list, like [/usr/bin/program, argument]");
  const Value program = value.Items().front();
  RETURN_IF_ERROR(ReadText(program).status());
  if (words.front().find('/') != std::string::npos) {
    ASSIGN_OR_RETURN(words.front(), ReadPath(program));
  }
  return words;
}

// The path is made absolute, but its links are not followed: Kubernetes and many deployment tools
// point the same path at a new folder for each version.
void CompleteIdentity(const std::string& path, Identity& identity) {
  std::error_code ignored;
  identity.file =
      text::Printable(std::filesystem::absolute(path, ignored).lexically_normal().string());
  identity.default_name = path.empty() ? "test-mode" : HostName() + ":" + identity.file;
  if (identity.name.empty()) identity.name = identity.default_name;
}

Keys LimitKeys(Config& config) {
  Limits& limits = config.policy.limits;
  return {
      {"connections",
       [&limits](const Value& value) -> absl::Status {
         ASSIGN_OR_RETURN(limits.connections, (CountIn{1, 64}(value)));
         limits.fixed_connections = true;
         return absl::OkStatus();
       }},
      Set("total_connections", config.total_connections, CountIn{1, 1000}),
      Set("lock_share", limits.lock_share, ReadShare),
      Set("max_stall", limits.max_stall, kTimeout),
      Set("max_commit", limits.max_commit, kTimeout),
      Set("max_replica_lag", limits.max_replica_lag, kPeriod),
      Set("ignore_replicas", limits.ignore_replicas, ListOf(ReadGlob)),
      Set("retry_for", limits.retry_for, kAnyDuration),
      Set("max_wait", limits.max_wait, kAnyDuration),
      Set("registry_timeout", limits.registry_timeout, kTimeout),
      Set("notify_timeout", limits.notify_timeout, kTimeout),
      Set("stop_after", limits.stop_after, kPeriod),
      Set("stop_after_tables", limits.stop_after_tables, CountIn{1}),
      Set("max_tables_per_run", limits.max_tables_per_run, CountIn{1}),
      Set("max_share_per_run", limits.max_share_per_run, ReadShare),
      Set("vacuum_after_tables", limits.vacuum_after_tables, CountIn{0}),
  };
}

Keys EmbeddedKeys(Config::Embedded& embedded) {
  return {
      Set("shared_buffers", embedded.shared_buffers, BytesIn{int64_t{1} << 20, int64_t{1} << 40}),
      Set("max_locks_per_transaction", embedded.max_locks_per_transaction, CountIn{10, 1'000'000}),
  };
}

Keys TlsKeys(TlsFiles& tls) {
  return {
      Set("certificate", tls.certificate, ReadPath),
      Set("key", tls.key, ReadPath),
      Set("client_ca", tls.ca, ReadPath),
  };
}

Keys TopKeys(Config& config) {
  Policy& policy = config.policy;
  return {
      Set("postgres", config.postgres, ReadSecret),
      Set("direct_postgres", config.direct_postgres, ReadSecret),
      Set("password_file", config.password_file, ReadPath),
      Set("standbys", config.standbys, ListOf(ReadSecret)),
      Set("unread_standbys", policy.unread_standbys, ListOf(ReadGlob)),
      Set("databases", config.databases, ReadDatabases),
      Set("listen", config.listen, SomeOf(ReadAddressOrSocket)),
      Section("tls", TlsKeys(config.tls)),
      Set("callers", config.callers, ReadCallers),
      Set("metrics_listen", config.metrics_listen, ReadAddress),
      Set("cluster_name", config.cluster_name, ReadText),
      Set("allow_remote_without_authentication", config.allow_remote_without_authentication,
          ReadBool),
      Set("configuration_name", policy.identity.name, ReadConfigurationName),
      Set("managed_schemas", policy.managed_schemas, SomeOf(ReadGlob)),
      Set("exclude", policy.exclude, ListOf(ReadGlob)),
      Set("interval", config.interval, kPeriod),
      Set("survey_interval", config.survey_interval, kPeriod),
      Set("lease_grace", policy.lease_grace, kAnyDuration),
      Set("min_lease", policy.min_lease, kPeriod),
      Set("max_lease", policy.max_lease, kPeriod),
      Set("ledger_retention", policy.ledger_retention, DurationIn{absl::Minutes(1)}),
      Set("start_paused", config.start_paused, ReadBool),
      Set("acknowledge_publications", policy.acknowledge_publications, ReadBool),
      Set("log_level", config.log_level, ReadEnum<LogLevel>),
      Set("log_format", config.log_format, ReadEnum<LogFormat>),
      Set("windows", policy.windows, SomeOf(ReadWindow)),
      Set("notify", policy.notify, ReadCommand),
      Set("rules", policy.rules, ReadRules),
      Section("limits", LimitKeys(config)),
      Section("embedded", EmbeddedKeys(config.embedded)),
  };
}

Source SourceFor(const std::string& path) {
  Source source = {.path = text::Printable(path), .folder = path.substr(0, path.rfind('/') + 1)};
  if (source.folder.empty()) source.folder = "./";
  const auto add = [&source](std::string_view place, const Keys& keys) {
    for (const Key& key : keys) source.places.emplace(key.name, place);
  };
  Config config;
  Rule rule;
  Window window;
  Caller caller;
  Scope scope;
  add("at the top level", TopKeys(config));
  add("under limits", LimitKeys(config));
  add("under embedded", EmbeddedKeys(config.embedded));
  add("under tls", TlsKeys(config.tls));
  add("in a caller", CallerKeys(caller, scope));
  add("in a rule", RuleKeys(rule));
  add("in a window", WindowKeys(window));
  return source;
}

absl::Status CheckAccess(const Value& root, const Config& config) {
  if (root.Find("tls") && (config.tls.certificate.empty() || config.tls.key.empty())) {
    return root.Find("tls")->Error("it needs a certificate and a key");
  }
  const bool mutual = !config.tls.ca.empty();
  for (const Caller& caller : config.callers) {
    if (mutual || caller.certificate_name.empty()) continue;
    return root.Find("callers")->Error("the certificate_name of {} needs tls.client_ca",
                                       caller.name);
  }
  if (config.remote() && config.callers.empty() && !mutual &&
      !config.allow_remote_without_authentication) {
    return root.Find("listen")->Error(
        "anyone who can reach it could drop tables. Add callers, listen on loopback, or set "
        "allow_remote_without_authentication: true");
  }
  return absl::OkStatus();
}

absl::Status CheckNotices(const Value& root, const Policy& policy) {
  for (size_t i = 0; const Rule& rule : policy.rules) {
    if (rule.notice > absl::ZeroDuration() && policy.notify.empty()) {
      return root.Find("rules")->Items().at(i).Find("notice")->Error(
          "it needs `notify` at the top level, which names the program that tells the owners");
    }
    ++i;
  }
  return absl::OkStatus();
}

void NoteDoubts(const Value& root, Policy& policy) {
  policy.doubts = Review(policy);
  if (policy.rules.empty()) return;
  const std::vector<Value> items = root.Find("rules")->Items();
  for (size_t i = 0; i < items.size(); ++i) {
    const Rule& rule = policy.rules.at(i);
    const std::optional<Value> written = items[i].Find("keep_for");
    if (!written) continue;
    // A rule that archives and drops has been turned into a quarantine that lasts no time.
    if (!Destroys(rule.action) && kAnyDuration(*written).value_or(rule.keep_for) == rule.keep_for)
      continue;
    policy.doubts.push_back(
        fmt::format("rule {}: with action: drop, keep_for does nothing and the tables are dropped "
                    "at once. To keep them for that long, write action: quarantine.",
                    rule.name));
  }
}

// Makes the checks and fills in the defaults that depend on several keys.
// `config.total_connections` is 0 on entry unless the file sets it.
absl::Status Complete(const Value& root, Config& config) {
  if (config.policy.managed_schemas.empty()) {
    return root.Error("managed_schemas is missing. List the schemas whose tables may be collected");
  }
  if (config.policy.max_lease < config.policy.min_lease)
    return root.Find("max_lease")->Error("it is less than min_lease");
  RETURN_IF_ERROR(CheckAccess(root, config));
  RETURN_IF_ERROR(CheckNotices(root, config.policy));
  NoteDoubts(root, config.policy);
  Limits& limits = config.policy.limits;
  const int for_standbys = config.standbys.empty() ? 0 : 1;
  if (!limits.fixed_connections) {
    const int others = kConnectionsBesideRelay + for_standbys;
    if (config.total_connections == 0) config.total_connections = limits.connections + others;
    limits.connections = std::clamp(config.total_connections - others, 1, limits.connections);
  } else if (config.total_connections == 0) {
    config.total_connections = limits.connections + kSpareConnections;
  }
  if (const int least = limits.connections + for_standbys; config.total_connections < least) {
    return root.Find("limits")
        ->Find("total_connections")
        ->Error("it must be at least {}: limits.connections{}", least,
                config.standbys.empty() ? "" : ", and one more to ask the standbys");
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace config

std::string HostName() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

bool Config::remote() const { return !std::ranges::all_of(listen, config::IsLocal); }

bool Config::spares_a_connection() const {
  return total_connections - (standbys.empty() ? 0 : 1) >=
         policy.limits.connections + config::kConnectionsBesideRelay;
}

absl::StatusOr<Config> LoadConfig(const std::string& path, BackEnd back_end) {
  const absl::StatusOr<std::string> content = text::ReadFile(path, config::kMaxFileBytes);
  if (!content.ok()) return Invalid("{}", Message(text::InFile(path, content.status())));
  return ParseConfig(*content, path, back_end);
}

absl::StatusOr<Config> ParseConfig(const std::string& text, const std::string& path,
                                   BackEnd back_end) {
  const config::Source source = config::SourceFor(path);
  if (text.size() > config::kMaxFileBytes) {
    return Invalid("{}: it is over 1 MiB, too much for a configuration", source.path);
  }
  ASSIGN_OR_RETURN(const config::Node document, config::ParseDocument(text, source.path));
  const config::Value root(source, document);

  Config config;
  if (back_end == BackEnd::kEmbedded) config.policy.managed_schemas = {*Pattern::Glob("scratch")};
  RETURN_IF_ERROR(ReadMapping(root, config::TopKeys(config)));
  RETURN_IF_ERROR(config::Complete(root, config));
  config::CompleteIdentity(path, config.policy.identity);

  return config;
}

Config DefaultEmbeddedConfig() { return *ParseConfig("", "", BackEnd::kEmbedded); }

}  // namespace tablegc
