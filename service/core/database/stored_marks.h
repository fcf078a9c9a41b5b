// What callers and the collector have stored about a table: its hold, its lease and its quarantine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "common/enum_names.h"
#include "common/name.h"
#include "service/core/database/action.h"
#include "service/core/database/oid.h"
#include "service/core/database/reason.h"

namespace tablegc {

using RunId = int64_t;

inline constexpr std::string_view kQuarantinePrefix = "tablegc_quarantine_";
inline constexpr absl::Duration kDefaultKeepFor = absl::Hours(24);

// What goes with a table that a rule or a lease selects, whatever its own name.
enum class TakeAlong : uint8_t { kPartitions, kViews };
constexpr auto NamesOf(TakeAlong) { return Names("partitions", "views"); }

struct Hold {
  absl::Time since;
  std::string caller;
  std::string note;
  int64_t lost = 0;        // The tables that its tree lacked when it was restored.
  RunId run = 0;           // The run that this restore undid.
  bool inherited = false;  // The hold is derived from another mark, and is never stored.
};

struct Lease {
  TableName name;     // Of the table when it was leased; empty if a restore left that in doubt.
  std::string owner;  // Empty if the lease covers this table alone.
  absl::Time end;     // With the owner's heartbeats.
  absl::Duration ttl;
  std::optional<Action> action;  // These two are empty if nobody has named them: see EndOfLease().
  std::optional<absl::Duration> keep_for;
  bool released = false;
  std::string caller;  // The configured caller that took it; empty if it was taken in SQL, say.
  std::vector<TakeAlong> take_along;
  std::string taken_by;  // Whoever it was, for the record.
  Oid parent = 0;        // The table's parent when it was first leased, or 0 if it had none.
};

// How a table hung under its parent before quarantine detached it. For a view that was taken along,
// `parent` is the root that it went with.
struct Attachment {
  Oid parent = 0;
  TableName parent_name;
  std::string bound;  // FOR VALUES ..., or empty for inheritance.
};

// A unit that is too large for one transaction has its stage on each of its tables, so that any
// instance can carry on.
enum class Stage : uint8_t {
  kLeaving,  // Its root has been moved, and it has yet to follow.
  kQuarantined,
  kDropping,  // The whole unit has been checked, and its tables may go one by one.
  kReturning,
};
constexpr auto NamesOf(Stage) { return Names("leaving", "quarantined", "dropping", "returning"); }

// What made a table due, for the ledger.
struct Cause {
  Reason reason = Reason::kRule;
  std::string source;  // The rule, or the lease's owner.
};

// What a restore has asked for.
struct Return {
  std::string caller;
  std::optional<TableName> new_name;
  bool alone = false;   // It is not attached to its old parent again.
  std::string refusal;  // Why the server would not take it back. Only a new restore tries again.
};

struct Quarantine {
  TableName origin;
  std::string schema;  // Where it was moved to, or where it still is.
  RunId run = 0;
  absl::Time since;
  absl::Duration keep_for;
  bool released = false;
  Stage stage = Stage::kQuarantined;
  Action action = Action::kQuarantine;  // kDrop if it is here only on its way to being dropped.
  Cause cause;
  int64_t unit_size = 0;  // The tables that its unit had when it left, or when the dropping began.
  int64_t lost = 0;       // Those that it had lost before that, or before a restore began.
  Return back;            // With kReturning.
  std::optional<Attachment> attachment;
  std::string archive_to;   // Where the table must be archived before it is dropped.
  std::string archived_by;  // The rule that demands the archive.
  std::string leased_by;    // Empty unless it had a lease when it left.
  std::string unless_in;    // The registry that must be asked again before the table is dropped.
  // The name of the table that was used in quarantine, or empty. The mark of a schema can name any
  // of its members. Unlike the server's counters, the flag survives a dump and a restore.
  std::string flag;
  bool flag_lifted = false;  // An operator has released the table by its name in quarantine.
  bool archive_waived = false;
  bool inherited = false;  // It is derived from the mark of the table's schema, and never stored.

  bool moved() const { return schema.starts_with(kQuarantinePrefix); }
};

// What callers and the collector have said about a table.
struct Marks {
  std::optional<Hold> hold;
  std::optional<Lease> lease;
  std::optional<Quarantine> quarantine;
};

enum class MarkKind : uint8_t { kHold, kLease, kQuarantine };
constexpr auto NamesOf(MarkKind) { return Names("hold", "lease", "quarantine"); }

}  // namespace tablegc
