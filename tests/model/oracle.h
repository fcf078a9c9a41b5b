#pragma once

#include <map>
#include <string>

#include "tests/model/world.h"

namespace tablegc::testing::model {

// The situations that the seeds must reach. A pass proves little unless these have happened.
enum class Event {
  kTreeQuarantined,
  kTreeMovedInSteps,
  kTreeDropped,
  kTreeHalfMoved,
  kTreeHalfDropped,
  kMultipleInheritanceLeft,
  kTakenAlong,
  kLeftByLease,
  kDetached,
  kAttachedAgain,
  kExpired,
  kHeldInQuarantine,
  kTreeRestored,
  kRunRestored,
  kKilledInRun,
  kKilledInRestore,
  kRestoredTreeDumped,
};
using Events = std::map<Event, int>;

// Judges what tablegc has done. It does not predict what a run does, which depends on limits and
// timing: it is shown the database after each step, and checks that every change was allowed.
// A broken promise is thrown as a Violation.
class Oracle {
 public:
  Oracle(const Catalog& catalog, std::set<Fate> rules_that_take_along, Sight first, Events& events);

  // The caller records its holds, leases and releases in this world.
  World& world() { return world_; }
  const Sight& sight() const { return sight_; }

  // Checks the changes since the last sight. `run` is the id of the run that made them, if known.
  void See(Sight sight, int64_t run = 0);

  // Checks a finished restore, and records the holds that it placed. `before` is the world at the
  // start of the restore. `asked` has one table from each unit that had to be restored.
  void SeeRestored(const World& before, const Ids& asked);

  // Whether pg_dump must show the same definitions for the family as it did at the start.
  bool MustDumpAlike(int family) const;

 private:
  const std::string& Name(Id id) const { return world_.table(id).name; }
  void FollowLinks(const World& before);
  void CheckDeparture(const World& before, const Ids& unit, int64_t run);
  void CheckMove(const World& before, Id id) const;
  void CheckDrop(const World& before, Id id);
  void CheckRows() const;
  void CheckUnit(const World& before, const Ids& unit);

  World world_;
  const Sight first_;
  Sight sight_;
  std::set<int> detached_families_;
  Events& events_;
};

}  // namespace tablegc::testing::model
