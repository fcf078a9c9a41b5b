#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "service/core/managed/observer.h"

namespace tablegc {

// What the service last saw of a database.
struct Condition {
  Availability availability = Availability::kUnavailable;
  std::string message = "not reached yet";
  std::optional<Server> server;
  std::optional<Tally> tally;  // From the last background survey.
  bool paused = false;
};

// Keeps a database's condition, and tells the log and the observer once when its availability
// changes. Thread-safe. Borrows the observer.
class ConditionTracker {
 public:
  ConditionTracker(std::string database, Observer& observer)
      : database_(std::move(database)), observer_(observer) {}

  Condition Get() const;
  bool ready() const;

  void NoteReady(const Server& server);
  void NoteSurvey(const Tally& tally);
  void NotePaused(bool paused);
  // Both functions return the error to pass to our caller, which is Unavailable if waiting
  // may help.
  absl::Status NoteStandby();
  absl::Status NoteFailure(const absl::Status& error);

 private:
  absl::Status Note(Availability availability, const std::string& message);

  const std::string database_;
  Observer& observer_;
  mutable std::mutex mutex_;
  Condition condition_;
};

}  // namespace tablegc
