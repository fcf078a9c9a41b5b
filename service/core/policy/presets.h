#pragma once

#include <span>
#include <string_view>

#include "service/core/policy/policy.h"

namespace tablegc {

// Describes the tables that a well-known tool leaves behind, and when they can be collected.
struct Preset {
  std::string_view name;
  std::string_view regex;
  std::string_view exclude;  // A glob for live data that looks alike.
  absl::Duration older_than;
  // Set if the tool reuses its names, in which case a table's age alone proves nothing.
  absl::Duration idle_for;
  std::string_view date_format;
  // The names alone fit other tables too, so `report` also looks for Airbyte's own columns.
  bool needs_airbyte_columns = false;

  // The next two fields apply only with `extended: true`, because an upgrade of tablegc must not
  // make an existing rule select more objects.
  std::string_view more_names;  // A regex.
  bool views = false;

  // Returns the preset as a rule whose action is only to report.
  Rule ToRule(bool extended = false) const;
};

std::span<const Preset> Presets();

}  // namespace tablegc
