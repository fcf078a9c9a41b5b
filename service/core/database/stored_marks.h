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

// The objects that are collected together with a table that a rule or a lease selects, whatever
// their own names are.
enum class TakeAlong : uint8_t { kPartitions, kViews };
constexpr auto NamesOf(TakeAlong) { return Names("partitions", "views"); }

struct Hold {
  absl::Time since;
  std::string caller;
  std::string note;
  int64_t lost = 0;        // How many tables the held table's tree had lost when it was restored.
  RunId run = 0;           // If a restore set the hold, the run that the restore undid.
  bool inherited = false;  // The hold is derived from another mark, and is never stored.
  absl::Time until = absl::InfiniteFuture();  // The store returns no hold that has expired.
  // Names the owner who has asked in SQL for the table to be restored, until that is answered.
  std::string restore_asked_by;
};

struct Lease {
  // The table's name when it was leased. Empty if a restore has left that name in doubt.
  TableName name;
  std::string owner;  // Empty if the lease covers this table alone.
  absl::Time end;     // When the lease ends, taking the owner's heartbeats into account.
  absl::Duration ttl;
  // `action` and `keep_for` are empty unless the holder has given them. See EndOfLease().
  std::optional<Action> action;
  std::optional<absl::Duration> keep_for;
  bool released = false;
  // The configured caller that took the lease. Empty if there is none, as for a lease taken in SQL.
  std::string caller;
  std::vector<TakeAlong> take_along;
  std::string taken_by;  // Who took the lease, configured or not. This is only for the record.
  Oid parent = 0;        // The table's parent when it was first leased, or 0 if it had none.
};

// How a table was attached to its parent before quarantine detached it. For a view that was taken
// along, `parent` is the root of the view's unit.
struct Attachment {
  Oid parent = 0;
  TableName parent_name;
  std::string bound;  // FOR VALUES ..., or empty for inheritance.
};

// A unit that is too large for one transaction is moved, dropped or restored in stages. Each of its
// tables stores the stage, so that any instance can continue the work.
enum class Stage : uint8_t {
  // The unit's root has been moved into quarantine, or is being detached concurrently, and this
  // table has not been moved yet.
  kLeaving,
  kQuarantined,
  kDropping,  // The whole unit has been checked, and its tables may be dropped one by one.
  kReturning,
};
constexpr auto NamesOf(Stage) { return Names("leaving", "quarantined", "dropping", "returning"); }

// What made a table due, for the ledger.
struct Cause {
  Reason reason = Reason::kRule;
  std::string source;  // The rule, or the lease's owner.
};

// The Return::caller of a restore that only undoes a concurrent detach.
inline constexpr std::string_view kUndoingDetach = "tablegc, to undo a detach";

// What a restore has asked for.
struct Return {
  std::string caller;
  std::optional<TableName> new_name;
  bool alone = false;  // The table is not attached to its old parent again.
  // Why the server refused to restore the table. Only a new restore request tries again.
  std::string refusal;
};

struct Quarantine {
  TableName origin;
  // The schema that the table was moved to or, until the move, the schema that it is still in.
  std::string schema;
  RunId run = 0;
  absl::Time since;
  absl::Duration keep_for;
  bool released = false;
  Stage stage = Stage::kQuarantined;
  // kDrop if the table is in quarantine only as a step towards being dropped.
  Action action = Action::kQuarantine;
  Cause cause;
  // How many tables the unit had when it entered quarantine, or when its drop began.
  int64_t unit_size = 0;
  // How many tables the unit had lost before `unit_size` was counted, or before a restore began.
  int64_t lost = 0;
  Return back;  // Set if `stage` is kReturning.
  std::optional<Attachment> attachment;
  std::string archive_to;   // Where the table must be archived before it is dropped.
  std::string archived_by;  // The rule that demands the archive.
  std::string leased_by;    // Empty unless the table had a lease when it was quarantined.
  // The registry or file that must be asked again before the table is dropped, as
  // RegistrySource::Spell() writes it.
  std::string unless_in;
  // The name of the table that was used in quarantine, or empty. The mark of a schema can name any
  // of its members. Unlike the server's counters, the flag survives a dump and a restore.
  std::string flag;
  bool flag_lifted = false;  // An operator has released the table by its name in quarantine.
  bool archive_waived = false;
  // This mark is derived from the mark of the table's schema, and is never stored.
  bool inherited = false;

  // The name that a restore gives the table.
  const TableName& name_on_return() const { return back.new_name ? *back.new_name : origin; }
  bool moved() const { return schema.starts_with(kQuarantinePrefix); }
  // Whether the table is a partition that a run has decided to detach concurrently, and that still
  // has its name. Only the server knows how far the detach has got.
  bool detaching() const { return !moved() && attachment && !attachment->bound.empty(); }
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
