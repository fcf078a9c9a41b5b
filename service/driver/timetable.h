#pragma once

#include <map>
#include <memory>

#include "absl/functional/function_ref.h"
#include "service/driver/fleet.h"

namespace tablegc {

// Starts the runs of `interval`. A database's is due that long after its last one on record,
// whichever instance started that, and then waits for a window. For one thread. Borrows the clock.
class Timetable {
 public:
  explicit Timetable(const Clock& clock) : clock_(clock) {}

  // Starts those that are due, the longest overdue first, and only a few at a time. Returns when to
  // call it again.
  absl::Time StartDue(const Members& members, absl::Duration interval,
                      absl::FunctionRef<bool()> stopped);

 private:
  struct Slot {
    absl::Time in_service_since;
    absl::Time look_at = absl::InfinitePast();
  };

  // Returns when to look at it again.
  absl::Time StartIfDue(Member& member, const Slot& slot) const;

  const Clock& clock_;
  absl::Duration interval_;  // That the slots were filled in for.
  std::map<std::weak_ptr<Member>, Slot, std::owner_less<>> slots_;
};

}  // namespace tablegc
