#pragma once

#include <span>
#include <string_view>

#include "service/core/policy/policy.h"

namespace tablegc {

// The leftovers of a well-known producer, and how long to leave them.
struct Preset {
  std::string_view name;
  std::string_view regex;
  std::string_view exclude;  // A glob for live data that looks alike.
  absl::Duration older_than;
  absl::Duration idle_for;  // Set where names are reused, so that age alone proves nothing.
  std::string_view date_format;

  // What `extended: true` adds. A rule that is in use must not select more by itself.
  std::string_view more_names;  // A regex.
  bool views = false;

  // A rule that only reports.
  Rule ToRule(bool extended = false) const;
};

std::span<const Preset> Presets();

}  // namespace tablegc
