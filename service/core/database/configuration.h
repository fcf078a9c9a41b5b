// A configuration stores these protections in the database, so that every other configuration and
// command that works on the database respects them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "service/core/database/action.h"
#include "service/core/database/kind.h"
#include "service/core/database/table.h"

namespace tablegc {

// The parts of a rule that can prevent a drop. Each of `schemas`, `tables`, `owners` and `exclude`
// is a list of patterns, as Pattern::Spell() writes them.
struct StoredRule {
  std::string name;
  std::vector<std::string> schemas;
  std::vector<std::string> tables;
  std::vector<std::string> owners;
  std::vector<std::string> exclude;
  std::vector<Kind> kinds;
  std::vector<TakeAlong> take_along;
  Action action = Action::kReport;
  absl::Duration keep_for;
  std::string archive_to;
  absl::Duration keep_archives_for = absl::InfiniteDuration();
  std::string unless_in;  // The rule's registry or file, as RegistrySource::Spell() writes it.
  bool allow_empty_registry = false;
  friend bool operator==(const StoredRule&, const StoredRule&) = default;
};

struct Protections {
  std::vector<std::string> managed_schemas;  // Globs, as are the entries of `exclude`.
  std::vector<std::string> exclude;
  absl::Duration min_lease;
  absl::Duration max_lease = absl::InfiniteDuration();
  std::vector<StoredRule> rules;
  friend bool operator==(const Protections&, const Protections&) = default;
};

struct StoredConfiguration {
  std::string name;
  std::string file;    // The path of its file. Empty if the file sets `configuration_name`.
  absl::Time used_at;  // The store sets this time whenever the configuration attaches.
  Protections protections;
};

// Earlier releases stored which schemas a configuration managed, but not what it excluded. The
// migration therefore stores a configuration of this name, which excludes all of those schemas.
inline constexpr std::string_view kUnknownConfiguration = "from-before-the-upgrade";

}  // namespace tablegc
