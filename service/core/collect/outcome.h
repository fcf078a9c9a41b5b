#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/remedy.h"
#include "service/core/database/reason.h"
#include "service/core/plan/cost_model.h"

namespace tablegc {

// Why one table of a batch cannot be dropped or moved.
struct Objection {
  Oid table = 0;
  Reason reason = Reason::kServerError;
  Advice advice;
  // Set with Reason::kLocked if only an autovacuum has locked the table, and would give way.
  bool vacuum_yields = false;
};

// How a batch's transaction ended. Except after kCommitted and kInDoubt, the batch has
// changed nothing.
enum class Ending : uint8_t {
  kCommitted,
  kInDoubt,   // The server went away, perhaps after the commit. Only the ledger can tell.
  kUnwanted,  // The run was paused or stopped.
  kPutOff,    // A dump has started, or the batch's tables are still being read for new rows.
  kNoTurn,    // Another batch, or a lost session of ours, still has the turn.
  kObjected,
  kLiveTableBusy,
  kLockTableFull,
  kStalledTooLong,  // The batch would have kept a live table locked for longer than max_stall.
  kLockNotFree,     // A lock was not available, and no table could be blamed.
  kFailed,
};

struct Outcome {
  Ending ending = Ending::kCommitted;
  // What went wrong. OK if the batch's own checks rolled it back, as after a hold or a renewal
  // since the plan: that is expected, and counts as no failure.
  absl::Status error;

  Timing timing;                      // With kCommitted.
  std::vector<Objection> objections;  // With kObjected.
  bool registry_changed = false;      // A registry objected only after the tables had been removed.
  // With kLiveTableBusy: the table that was busy, and why.
  Oid busy_live_table = 0;
  std::string busy_because;
  absl::Duration busy_for;     // The age of the oldest transaction that had locked the table.
  bool cannot_detach = false;  // A concurrent detach from the table has failed.
};

}  // namespace tablegc
