#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "service/core/policy/pattern.h"
#include "service/core/policy/rule_list.h"
#include "service/core/policy/window.h"

// What the operator has configured. docs/configuration.md describes each setting.

namespace tablegc {

struct Limits {
  int connections = 6;  // The most connections that a run may use.
  // True if `connections` is configured explicitly, so the cost model does not choose the number.
  bool fixed_connections = false;
  double lock_share = 0.5;
  absl::Duration max_stall = absl::Milliseconds(100);
  absl::Duration max_commit = absl::Seconds(1);
  absl::Duration max_replica_lag = absl::Seconds(30);
  std::vector<Pattern> ignore_replicas;
  absl::Duration retry_for = absl::Seconds(15);
  absl::Duration max_wait = absl::Minutes(5);
  absl::Duration registry_timeout = absl::Seconds(10);
  absl::Duration notify_timeout = absl::Seconds(30);

  // A run stops when it reaches either of these limits.
  absl::Duration stop_after = absl::InfiniteDuration();
  std::optional<int64_t> stop_after_tables;

  // The breaker: a run that would exceed either of these limits needs approval.
  std::optional<int64_t> max_tables_per_run;
  std::optional<double> max_share_per_run;

  int64_t vacuum_after_tables = 1000;
};

// What a configuration is called in the database.
struct Identity {
  std::string name;          // The setting `configuration_name`, or else `default_name`.
  std::string default_name;  // The host's name and `file`.
  std::string file;          // An absolute path.
};

struct Policy {
  Identity identity;
  std::vector<Pattern> managed_schemas;
  std::vector<Pattern> exclude;
  RuleList rules;
  std::vector<Pattern> unread_standbys;
  std::vector<Window> windows;
  Limits limits;
  // The program that tells owners, and its arguments. If this is empty, no rule waits for a notice.
  // A configuration file cannot have `notice` without `notify`.
  std::vector<std::string> notify;
  absl::Duration lease_grace = absl::Minutes(5);
  absl::Duration min_lease;
  absl::Duration max_lease = absl::InfiniteDuration();
  absl::Duration ledger_retention = absl::Hours(90 * 24);
  bool acknowledge_publications = false;

  // True for a one-off sweep. A service may be in charge of the leases and the quarantine in the
  // same database, so the sweep leaves the service's leases and quarantines alone. The sweep writes
  // nothing until it runs.
  bool is_sweep = false;
  // Set together with `is_sweep`, for tables that someone quarantines by name. Such a run drops
  // nothing.
  bool by_hand = false;

  // True for a single command that runs without a daemon. Lease holders cannot renew through such a
  // command, so it never records that a service is present. It installs the `tablegc` schema only
  // when it has something to write.
  bool one_off = false;
  // For a command that only looks, such as `do plan`. It neither installs nor migrates the
  // `tablegc` schema, and does not store its configuration.
  bool only_looks = false;
  // Set together with `only_looks`, to see what this policy selects without the protections of the
  // stored configurations.
  bool stands_alone = false;
  bool from_file = true;
  absl::Status may_run;  // If this is an error, no run may start.

  // If set, the rules judge only these tables. Sorted.
  std::optional<std::vector<TableName>> only;

  // Warnings about settings that are valid, but are probably not what the operator meant.
  std::vector<std::string> doubts;
  // Set while the file says something that is not in force: a reload failed, or needs a restart.
  std::string reload_problem;

  // Returns a copy of the policy without the rules that apply only to other databases.
  Policy In(std::string_view database) const;

  std::vector<std::string> ManagedGlobs() const;
  bool Manages(std::string_view schema) const;
  const Rule* FindRule(const std::string& name) const;  // Null if there is none.
};

// Whether the schema belongs to the server or to tablegc itself. Such a schema is never managed,
// whatever the patterns say.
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
