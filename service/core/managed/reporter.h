#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "service/core/database/store.h"
#include "service/core/managed/context.h"

namespace tablegc {

// The times of two reports in which this process told the database that it is alive. `settled` is
// at least a minute older than `recent`. A clean failover never loses that much, so a database that
// has forgotten the settled report has gone back in time.
struct Reports {
  absl::Time recent = absl::InfinitePast();
  absl::Time settled = absl::InfinitePast();

  void Note(absl::Time report) {
    if (report - recent >= absl::Minutes(1)) settled = std::exchange(recent, report);
  }
};

// Tells one database that this process is alive, so that leases get their grace after an absence
// and the runs of dead processes are closed. Thread-safe. Borrows the context.
class Reporter {
 public:
  Reporter(std::string database, const Context& context)
      : database_(std::move(database)), context_(context) {}

  // Writes a report and returns its time. `returning` says that jobs could not renew their leases
  // until now. If the database lacks an earlier report of this process, collection is paused: the
  // database has gone back in time, and has lost the later holds and renewals.
  absl::StatusOr<absl::Time> Report(Store& store, bool returning) const;
  // Must be called with the result of Report(), once the report's transaction has committed.
  void NoteCommitted(absl::Time report);

  // Between BeginRun() and EndRun(), this process has a run in the database, which started at the
  // time that BeginRun() returns. A report marks any other run of this instance as interrupted.
  absl::Time BeginRun();
  void EndRun();

 private:
  const std::string database_;
  const Context& context_;

  mutable std::mutex mutex_;  // Guards what follows.
  Reports reports_;
  std::optional<absl::Time> run_started_;
};

}  // namespace tablegc
