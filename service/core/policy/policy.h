#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "service/core/database/table.h"
#include "service/core/policy/date_format.h"
#include "service/core/policy/pattern.h"
#include "service/core/policy/window.h"

// What the operator has configured. docs/configuration.md describes each setting.

namespace tablegc {

enum class AgeSource : uint8_t { kServer, kFirstSeen, kName, kPartitionBound };
constexpr auto NamesOf(AgeSource) {
  return Names("server", "first_seen", "name", "partition_bound");
}

enum class IdleSource : uint8_t { kFirstSeen, kServer };
constexpr auto NamesOf(IdleSource) { return Names("first_seen", "server"); }

struct Rule {
  std::string name;

  // Which tables it decides. An empty `schemas` or `owners` lets all through.
  std::vector<Pattern> databases;  // Empty means all.
  std::vector<Pattern> schemas;
  std::vector<Pattern> tables;
  std::vector<Pattern> owners;
  std::vector<Pattern> exclude;

  std::vector<TakeAlong> take_along;
  std::vector<Kind> kinds = {Kind::kTable};  // With kSchema alone, `tables` matches schemas' names.

  // When they are due: once all of these hold.
  absl::Duration older_than;
  absl::Duration idle_for;
  bool ignores_use = false;  // The rule says `idle_for: 0s`.
  IdleSource idle_from = IdleSource::kFirstSeen;
  int keep_last = 0;
  std::optional<int64_t> keep_size;  // In bytes.
  std::string unless_in;             // Queries; empty if it has none.
  std::string only_in;
  bool allow_empty_registry = false;

  AgeSource age_from = AgeSource::kServer;
  std::optional<DateFormat> date_format;   // Set with AgeSource::kName.
  std::optional<DateFormat> bound_format;  // How to read a bound that is a number.
  std::string bound_column;                // Whose CHECK is the bound of an inheritance child.
  absl::TimeZone zone;

  Action action = Action::kReport;
  absl::Duration keep_for = kDefaultKeepFor;
  std::string on_collect;
  std::string archive_to;
  absl::Duration keep_archives_for = absl::InfiniteDuration();
  bool drop_empty_schemas = false;
  bool allow_replicated = false;
  bool allow_extension_tables = false;
  bool allow_references = false;

  std::string preset;
  bool extended = false;  // It has what its preset has learned since the first release.

  bool has_registry() const { return !unless_in.empty() || !only_in.empty(); }
  bool runs_sql() const { return has_registry() || !on_collect.empty(); }
  bool whole_schemas() const { return kinds.front() == Kind::kSchema; }
  // A rule that goes by age alone still keeps a table that was certainly used within this time.
  absl::Duration spares_use_within() const;
  bool Selects(const Table& table) const;
};

// The rule in words, with every unit spelled out.
std::string Describe(const Rule& rule);

struct Limits {
  int connections = 3;             // At most.
  bool fixed_connections = false;  // Someone has named the number, so the model does not choose.
  double lock_share = 0.5;
  absl::Duration max_stall = absl::Milliseconds(100);
  absl::Duration max_commit = absl::Seconds(1);
  absl::Duration max_replica_lag = absl::Seconds(30);
  std::vector<Pattern> ignore_replicas;
  absl::Duration retry_for = absl::Seconds(15);
  absl::Duration max_wait = absl::Minutes(5);
  absl::Duration registry_timeout = absl::Seconds(10);

  // Where a run stops.
  absl::Duration stop_after = absl::InfiniteDuration();
  std::optional<int64_t> stop_after_tables;

  // The breaker.
  std::optional<int64_t> max_tables_per_run;
  std::optional<double> max_share_per_run;

  int64_t vacuum_after_tables = 1000;
};

// What a configuration is called in the database.
struct Identity {
  std::string name;          // Its `configuration_name`, or else `default_name`.
  std::string default_name;  // The host's name and `file`.
  std::string file;          // An absolute path.
};

struct Policy {
  Identity identity;
  std::vector<Pattern> managed_schemas;
  std::vector<Pattern> exclude;
  std::vector<Rule> rules;
  std::vector<Pattern> unread_standbys;
  std::vector<Window> windows;
  Limits limits;
  absl::Duration lease_grace = absl::Minutes(5);
  absl::Duration min_lease;
  absl::Duration max_lease = absl::InfiniteDuration();
  absl::Duration ledger_retention = absl::Hours(90 * 24);
  bool acknowledge_publications = false;

  // For a one-off sweep, which shares its database with whatever service owns the leases and the
  // quarantine there: it leaves those alone, and writes nothing until it runs.
  bool guest = false;

  // For one command with no daemon. It is not there for holders to renew with, so it never reports
  // in; and it installs nothing until it writes.
  bool one_off = false;
  // For a command that only looks, such as `do plan`. It neither installs nor migrates the
  // `tablegc` schema, and does not store its configuration.
  bool only_looks = false;
  bool from_file = true;
  std::string no_runs;  // Why none may start, if that is so.

  // If set, no other table is judged by the rules. Sorted.
  std::optional<std::vector<TableName>> only;

  // What is valid in the configuration, but can hardly be meant.
  std::vector<std::string> doubts;
  // Set while the file says something that is not in force: a reload failed, or needs a restart.
  std::string reload_problem;

  // Without the rules that are for other databases.
  Policy In(std::string_view database) const;

  std::vector<std::string> ManagedGlobs() const;
  bool Manages(std::string_view schema) const;
  const Rule* FindRule(const std::string& name) const;  // Null if there is none.
};

// The server's schemas and tablegc's own, which no pattern matches.
bool IsReserved(std::string_view schema);

// The policy in force, which a reload replaces. Thread-safe.
class CurrentPolicy {
 public:
  explicit CurrentPolicy(Policy policy) { Set(std::move(policy)); }

  std::shared_ptr<const Policy> Get() const {
    const std::lock_guard lock(mutex_);
    return policy_;
  }

  void Set(Policy policy) {
    const std::lock_guard lock(mutex_);
    policy_ = std::make_shared<const Policy>(std::move(policy));
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Policy> policy_;
};

}  // namespace tablegc
