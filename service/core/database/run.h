#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <optional>
#include "absl/time/time.h"
#include "common/remedy.h"
#include "service/core/database/reason.h"
#include "service/core/database/table.h"

namespace tablegc {

enum class RunState : uint8_t { kRunning, kSucceeded, kStopped, kCancelled, kFailed, kInterrupted };
constexpr auto NamesOf(RunState) {
  return Names("running", "succeeded", "stopped", "cancelled", "failed", "interrupted");
}

// Tells which of an instance's runs can belong to the present process. Only a run that started
// between `from` and `until`, by the clock of that process, can still be under way.
struct LiveRuns {
  std::string instance;
  absl::Time from;
  absl::Time until;
};

struct SetAside {
  TableName table;
  Reason reason = Reason::kServerError;
  // A stored run has only a cause here, which includes the remedies in the words of the API.
  Advice advice;
};

// The counts that a run keeps for objects other than tables.
enum class Figure : uint8_t { kDropped, kQuarantined, kRemaining };
constexpr auto NamesOf(Figure) { return Names("dropped", "quarantined", "remaining"); }

// The record of one run. proto/tablegc/v1/run.proto describes the fields.
struct Run {
  static constexpr size_t kMaxListed = 1000;

  RunId id = 0;
  std::string request_id;
  std::string caller;
  std::string instance;  // The service that executes it.
  RunState state = RunState::kRunning;
  std::string message;
  bool cancel_requested = false;
  absl::Time started;
  absl::Duration predicted;
  absl::Duration actual;
  int64_t planned = 0;
  int64_t dropped = 0;
  int64_t quarantined = 0;
  int64_t set_aside = 0;
  int64_t remaining = 0;
  int64_t freed_bytes = 0;
  int64_t batches = 0;
  std::vector<SetAside> listed;
  std::map<Figure, KindCounts> others;
  // The caller confirmed the plan, or overrode the breaker. Each ledger row of the run records
  // this.
  bool approved = false;

  bool ended() const { return state != RunState::kRunning; }
};

// kNone stands for a stored word that this program does not know.
enum class Event : uint8_t {
  kDropped,
  kQuarantined,
  kRestored,
  kSchemaDropped,
  kMovedAside,
  kArchived,
  kDroppedByHand,
  kHeld,
  kUnheld,
  kReleased,
  kUnleased,
  kArchiveWaived,
  kConfigurationForgotten,
  kNone
};
constexpr auto NamesOf(Event) {
  return Names("dropped", "quarantined", "restored", "schema_dropped", "moved_aside", "archived",
               "dropped_by_hand", "held", "unheld", "released", "unleased", "archive_waived",
               "configuration_forgotten", "none");
}

constexpr bool ChangesAMark(Event event) { return event >= Event::kHeld && event != Event::kNone; }

// The tree or the schema with which a table was collected or restored.
struct LedgerRoot {
  Oid oid = 0;  // 0 for a table on its own.
  TableName name;
  RunId run = 0;  // For a restore, the run that was undone. This tells one restore from the next.
};

struct LedgerEntry {
  int64_t id = 0;  // The store sets this and `time`.
  absl::Time time;
  Event event = Event::kDropped;
  Oid oid = 0;
  TableName name;  // With an empty `table` for a schema.
  RunId run = 0;
  std::string caller;
  Reason reason = Reason::kRule;
  std::string source;  // The rule, or the lease's owner.
  int64_t bytes = 0;
  LedgerRoot root;  // Store::History() sets the root's OID only in the rows of members.

  // The number of members, in an entry that HistoryQuery::fold has made from the rows of a tree.
  int64_t members = 0;
  bool members_only = false;  // The folded rows do not include the root's own row.

  Kind kind = Kind::kTable;

  // For Event::kArchived: where the file is, its size, and its checksum.
  std::string archive;
  int64_t archive_bytes = 0;
  std::string archive_sha256;

  // The remaining fields record why the event happened, and who asked for it.
  std::string rule_text;
  Age age;
  std::optional<absl::Time> idle_since;  // If the rule asks for idleness.
  std::string leased_by;
  bool approved = false;  // The caller confirmed the plan, or overrode the breaker.
  std::string note;
  std::string owner;  // The role that owned the table.
};

}  // namespace tablegc
