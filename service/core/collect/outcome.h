#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/remedy.h"
#include "service/core/database/reason.h"
#include "service/core/plan/cost_model.h"

namespace tablegc {

// Why one table of a batch cannot go.
struct Objection {
  Oid table = 0;
  Reason reason = Reason::kServerError;
  Advice advice;
  bool vacuum_yields = false;  // With kLocked: only an autovacuum holds it, and it would give way.
};

// How a batch's transaction ended. After any but the first two it has changed nothing.
enum class Ending : uint8_t {
  kCommitted,
  kInDoubt,   // The server went away, perhaps after the commit. Only the ledger can tell.
  kUnwanted,  // The run was paused or stopped.
  kPutOff,    // A dump has started, or its tables had to be read.
  kNoTurn,    // Another instance's batch, or a lost one of ours, has kept the turn.
  kObjected,
  kLiveTableBusy,
  kLockTableFull,
  kStalledTooLong,  // It would have kept a live table locked for longer than max_stall.
  kLockNotFree,     // And no table could be blamed for it.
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
  Oid busy_live_table = 0;            // With kLiveTableBusy, as is the next.
  std::string busy_because;
};

}  // namespace tablegc
