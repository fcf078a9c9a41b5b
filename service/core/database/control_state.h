#pragma once

#include <string>
#include <utility>

#include "absl/time/time.h"

namespace tablegc {

// A stretch of time in which holders could not renew their leases.
struct Absence {
  absl::Time since = absl::InfinitePast();
  absl::Time until = absl::InfinitePast();
};

// The time by the database's clock, and the state that concerns every table.
struct ControlState {
  absl::Time now;
  absl::Time server_started = absl::InfinitePast();
  absl::Time alive_at = absl::InfiniteFuture();  // When a service last reported in.
  Absence last_absence;
  bool paused = false;
  std::string pause_note;
  bool configured = false;  // At least one configuration is stored in this database.
  // True if a service, and not only one-off commands, has ever worked on this database.
  bool served = true;
  int64_t configurations_changed = 0;  // Rises whenever a stored configuration changes.

  // Returns the latest absence. That can be an absence which is not on record yet, because the
  // server has restarted since the last report or because the caller is `returning`. An absence
  // that begins within `grace` of the previous absence extends it.
  Absence LatestAbsence(absl::Duration grace, bool returning = false) const {
    if (!returning && server_started <= alive_at) return last_absence;
    return {alive_at < last_absence.until + grace ? last_absence.since : alive_at, now};
  }
};

}  // namespace tablegc
