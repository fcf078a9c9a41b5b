// One rule of the configuration. docs/configuration.md describes each setting.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "service/core/database/table.h"
#include "service/core/policy/date_format.h"
#include "service/core/policy/pattern.h"
#include "service/core/policy/registry_source.h"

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
  absl::Duration notice;  // The owner is told at least this long before the action.
  absl::Duration keep_for = kDefaultKeepFor;
  bool signpost = false;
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
  std::string list;  // For a sweep of listed tables: where the list came from, in words.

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

}  // namespace tablegc
