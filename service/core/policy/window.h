#pragma once

#include <bitset>
#include <span>

#include "absl/time/time.h"

namespace tablegc {

// A recurring stretch of local time in which runs may collect.
struct Window {
  std::bitset<7> days = 0x7F;  // The days on which the window opens, indexed by absl::Weekday.
  int from_minute = 0;
  int to_minute = 0;  // If this is not after `from_minute`, the window closes on the next day.
  absl::TimeZone zone;
};

// Whether any of the windows is open. Always true if there are no windows.
bool IsOpen(std::span<const Window> windows, absl::Time now);

}  // namespace tablegc
