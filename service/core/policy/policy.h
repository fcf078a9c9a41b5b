#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "service/core/database/table.h"
#include "service/core/policy/date_format.h"
#include "service/core/policy/pattern.h"
#include "service/core/policy/registry_source.h"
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

  // Which tables the rule applies to. An empty `schemas` or `owners` matches every table.
  std::vector<Pattern> databases;  // Empty means all.
  std::vector<Pattern> schemas;
  std::vector<Pattern> tables;
  std::vector<Pattern> owners;
  std::vector<Pattern> exclude;

  std::vector<TakeAlong> take_along;
  std::vector<Kind> kinds = {Kind::kTable};  // With kSchema alone, `tables` matches schemas' names.

  // When a table is due: all of the following conditions must hold.
  absl::Duration older_than;
  absl::Duration idle_for;
  bool ignores_use = false;  // The rule says `idle_for: 0s`.
  IdleSource idle_from = IdleSource::kFirstSeen;
  int keep_last = 0;
  std::optional<int64_t> keep_size;  // In bytes.
  // `unless_in` and `only_in` are SQL queries. Each is empty if the rule does not set it.
  std::string unless_in;
  std::string only_in;
  std::string registry_database;  // Where those queries run, if not in the tables' own database.
  std::string unless_listed;      // The path of a file that lists what is live.
  bool allow_empty_registry = false;

  AgeSource age_from = AgeSource::kServer;
  std::optional<DateFormat> date_format;   // Set with AgeSource::kName.
  std::optional<DateFormat> bound_format;  // How to read a bound that is a number.
  // The column whose CHECK constraint gives the bound of an inheritance child.
  std::string bound_column;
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

  // For a rule that a command has made: what messages call it, such as "this sweep", and the note
  // that the ledger gets.
  std::string called;
  std::string note;

  std::string preset;
  bool extended = false;  // The rule also selects the preset's additional names and kinds.

  std::string title() const { return called.empty() ? "rule " + name : called; }
  // The rule's `unless_in` or `unless_listed`. Empty if it has neither.
  RegistrySource live_source() const { return {unless_in, registry_database, unless_listed}; }
  bool has_registry() const {
    return !unless_in.empty() || !only_in.empty() || !unless_listed.empty();
  }
  // Whether the registry is beyond the reach of a batch's locks.
  bool has_outside_registry() const { return !unless_listed.empty() || !registry_database.empty(); }
  // Whether a plan has to ask the rule's registry, or rehearse its `on_collect`.
  bool is_consulted() const { return has_registry() || !on_collect.empty(); }
  bool whole_schemas() const { return kinds.front() == Kind::kSchema; }
  // Whether the rule's SQL names objects of this kind: schemas for `whole_schemas`, and otherwise
  // everything else.
  bool NamesInSql(Kind kind) const { return whole_schemas() == (kind == Kind::kSchema); }
  // A rule that judges by age alone still spares a table that was certainly used within this time.
  absl::Duration spares_use_within() const;
  bool Selects(const Table& table) const;
};

// The rule in words, with every unit spelled out.
std::string Describe(const Rule& rule);

struct Limits {
  int connections = 3;  // The most connections that a run may use.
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
  std::vector<Rule> rules;
  std::vector<Pattern> unread_standbys;
  std::vector<Window> windows;
  Limits limits;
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
