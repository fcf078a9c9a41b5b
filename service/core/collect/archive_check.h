#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "service/core/collect/outcome.h"
#include "service/core/managed/managed_database.h"
#include "service/core/plan/plan.h"
#include "service/core/plan/schedule.h"

namespace tablegc {

// Whether the table is in quarantine, and may be dropped only because it has an archive.
bool ReliesOnArchive(const Entry& entry, const Survey& survey);

// Checks, just before a batch drops archived tables, that their proof still holds: each file has
// its checksum, and no definition, grant or sequence has changed. Tables that fail are archived
// again. Borrows the database and the plan. Thread-safe.
class ArchiveCheck {
 public:
  ArchiveCheck(ManagedDatabase& database, const Plan& plan, std::function<bool()> run_is_over)
      : database_(database), plan_(plan), run_is_over_(std::move(run_is_over)) {}

  std::vector<Objection> Check(const Batch& batch);

 private:
  absl::Status GoOn() const;
  absl::Status VerifyFile(int64_t archive);
  absl::StatusOr<std::vector<Oid>> FindChanged(Oids tables);

  ManagedDatabase& database_;
  const Plan& plan_;
  const std::function<bool()> run_is_over_;

  std::mutex mutex_;
  std::map<int64_t, absl::Time> verified_at_;  // By archive. Guarded by `mutex_`.
};

}  // namespace tablegc
