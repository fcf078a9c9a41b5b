#pragma once

#include <optional>

#include "tests/model/oracle.h"
#include "tests/model/scene.h"

namespace tablegc::testing::model {

// The actions of users. Each method carries out its action in the scene, and has the oracle check
// the result.
class History {
 public:
  History(Scene& scene, Watcher& watcher, Oracle& oracle, Events& events)
      : scene_(scene),
        watcher_(watcher),
        oracle_(oracle),
        world_(oracle.world()),
        events_(events) {}

  void Hold(Id id);
  void Unhold(const std::vector<Id>& ids);

  // The tables must not be in quarantine or dropped. A lease that is not `live` ends at once.
  void LeaseByCli(const Ids& ids, LeaseTerms terms);
  void LeaseBySql(const Ids& ids, LeaseTerms terms, bool live);
  void ReleaseLease(Id id);
  // Ends the quarantine of these tables' units.
  void ReleaseQuarantine(const std::vector<Id>& ids);

  // Starts a run, and returns whether any table was moved or dropped. If `kill_at` is n, the
  // service is killed in the run's nth transaction that alters or drops a table, if there is one.
  bool Run(const Words& options = {}, std::optional<int> kill_at = {});

  struct Kill {
    int at = 0;
    // If true, a run finishes the interrupted restore. Otherwise the test repeats the command.
    bool run_finishes = false;
  };
  void Restore(Id id, std::optional<Kill> kill = {});
  void RestoreRun(int64_t run, std::optional<Kill> kill = {});

 private:
  Words WithNames(const std::string& command, const Ids& ids) const;
  void ForgetSpentLeases(Ids ids);
  void NoteLease(const Ids& ids, LeaseTerms terms, LeaseState state);
  void Look(int64_t run = 0);
  void RestoreUnits(const Words& command, const Ids& asked, std::optional<Kill> kill,
                    int64_t run = 0);

  Scene& scene_;
  Watcher& watcher_;
  Oracle& oracle_;
  World& world_;
  Events& events_;
};

}  // namespace tablegc::testing::model
