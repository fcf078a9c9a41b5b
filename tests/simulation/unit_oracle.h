#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "service/core/database/database.h"
#include "tests/simulation/belief.h"
#include "tests/simulation/world.h"

namespace tablegc::simulation {

// The start of a schema's name says what the policy does with the whole schema.
inline constexpr std::string_view kWholeSchemaPrefix = "pr_";  // These schemas are managed.
inline constexpr std::string_view kDropSchemaPrefix = "pr_tmp_";
inline constexpr std::string_view kQuarantineSchemaPrefix = "pr_old_";
inline constexpr std::string_view kNoRuleSchemaPrefix = "pr_job_";
inline constexpr std::string_view kUnmanagedSchemaPrefix = "kept_";

// A mart is a table with views on it. The first two rules take the views along, and the third rule
// does not.
inline constexpr char kMartSchema[] = "marts";
inline constexpr std::string_view kDropMartPrefix = "mart_tmp_";
inline constexpr std::string_view kQuarantineMartPrefix = "mart_old_";
inline constexpr std::string_view kBareMartPrefix = "mart_bare_";
inline constexpr std::string_view kNoRuleMartPrefix = "mart_job_";

// What the jobs know of a whole schema, a mart, a member of such a schema, or a view on any of
// them.
struct Object {
  Kind kind = Kind::kTable;
  TableName name;  // The name that the object has outside quarantine.
  absl::Time created;
  // The whole schema or the mart that this object is, is in, or reads through any number of views.
  Oid root = 0;
  bool member = false;  // The object is inside its root, which is a whole schema.
  Oid reads = 0;        // The relation that a view reads.

  Known held = Known::kNo;
  // True while a call to lift the hold is under way, unless a restore has held the object again
  // since the call began.
  bool being_unheld = false;

  // Only roots get leases. Any of these leases may be in force.
  std::set<std::pair<TableName, Action>> leases;
  bool lease_certain =
      false;  // There is just one lease, and it is in force under the present name.
  bool lease_takes_views = false;
  absl::Time leased_until = absl::InfinitePast();  // The lease lasts at least this long.
  bool maybe_released = false;                     // A job may have ended the root's quarantine.

  bool leaving = false;  // The view's table has been moved, and the view has yet to follow.
  bool quarantined = false;
  bool moved_aside = false;  // The object is in quarantine only on its way to being dropped.
  // The object was created while its root was being moved, so the batch may not have seen it.
  bool latecomer = false;
  absl::Time quarantined_at;     // The quarantine began at this time or later.
  Known returning = Known::kNo;  // This is set only on the root.

  bool taken() const { return quarantined || leaving; }
};

// Checks that the service keeps its promises about whole schemas and views. Like Oracle, this class
// shares no logic with the code under test.
class UnitOracle {
 public:
  using Change = std::pair<Oid, Event>;

  UnitOracle(World& world, Catalog& catalog) : world_(world), catalog_(catalog) {}

  // Returns the objects that exist. The jobs record their own actions there.
  std::map<Oid, Object>& objects() { return objects_; }
  // No commit writes more ledger rows than this for these objects.
  size_t MostLedgerRows() const { return objects_.size() + dropped_members_.size(); }
  // Records an object that a job has just created. An object without a root is a root itself.
  Oid Created(Object object);
  // Forgets a view that a job has just dropped.
  void Dropped(Oid view);
  // Whether a job has dropped this member of a whole schema since `time`. The rename of a schema
  // locks no member, so a batch that had seen the member still records its move in the ledger.
  bool WasDroppedFromSchema(Oid oid, absl::Time time) const;
  // Returns the root and all the objects that have this root.
  std::vector<Oid> Under(Oid root) const;

  // Checks that whatever was dropped or moved since the last check was allowed to be. `recorded`
  // has the new ledger rows of these objects, in sorted order.
  void Check(const std::vector<Change>& recorded, absl::Time turn_began);

  // Returns the name of a remaining root that must be dropped once all leases have ended and all
  // ages are reached.
  std::optional<TableName> FindGarbage() const;

 private:
  using Changes = std::map<Oid, Event>;

  Changes FindChanges(const std::vector<Change>& recorded) const;

  // These look at the objects as they were before the commit. An objection is empty if there is
  // none.
  std::string Objection(Oid oid, const Changes& changes) const;
  std::string ObjectionInQuarantine(const Object& object) const;
  std::string ObjectionToRoot(Oid oid, const Changes& changes) const;
  bool MayBeLatecomer(Oid oid, const Changes& changes) const;

  void Believe(Oid oid, const Changes& changes);
  void NoteEvent(const Object& object, Event event);
  bool IsGarbage(Oid oid) const;

  World& world_;
  Catalog& catalog_;
  std::map<Oid, Object> objects_;
  std::map<Oid, absl::Time> dropped_members_;
  absl::Time turn_began_;
};

}  // namespace tablegc::simulation
