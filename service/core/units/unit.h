// A unit is what is kept, quarantined, archived, restored or dropped as one thing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "service/core/database/catalog.h"
#include "service/core/judge/verdict.h"

namespace tablegc {

// Each shape has a file of its own in this folder. docs/trees.md and docs/schemas.md have the rules
// for trees and schemas.
enum class Shape : uint8_t {
  kSingle,  // One table or view.
  kTree,  // A table with its partitions or inheritance children, and the views that it takes along.
  kSchema,  // A schema with everything in it.
};

// The shape of the unit that the entry belongs to.
inline Shape ShapeOf(const Entry& entry) {
  if (IsSchema(entry.root) || IsSchema(entry.oid())) return Shape::kSchema;
  return entry.root == 0 ? Shape::kSingle : Shape::kTree;
}

// One of the things that prevent the removal of a whole schema.
struct Obstruction {
  Oid member = 0;
  // If `tie` is empty, the obstruction is that `role` lacks the privileges that
  // `grants` would give.
  std::optional<Tie> tie;
  std::string role;
  std::vector<std::string> grants;
};

// A unit borrows from its Survey, so a single table allocates nothing. The first member stands for
// the unit, and its verdict is the unit's. Under multiple inheritance, other members can be roots
// too.
struct Unit {
  Shape shape = Shape::kSingle;
  Oids members;  // Each member comes after its parents, so the root is first.
  // How many members have been dropped already. The count is exact only if the survey includes
  // every member that remains.
  int64_t lost = 0;
  std::span<const Obstruction> obstructions;  // Only a blocked schema has any.

  Oid root() const { return members.front(); }
};

// What a member is to its unit.
enum class MemberRole : uint8_t {
  kAlone,  // The unit has no other member.
  // The member has no parent in the unit. Under multiple inheritance, a tree has several roots.
  kRoot,
  kDescendant,
  kView,     // A view that a table takes along.
  kContent,  // An object in a whole schema.
};

// How a member gets into quarantine. A restore undoes that in the same way.
enum class Transport : uint8_t {
  kMoved,             // ALTER ... SET SCHEMA.
  kDetachedAndMoved,  // The member is detached from its live parent, and then moved.
  kRenamed,           // ALTER SCHEMA ... RENAME.
  kCarried,  // No statement names the member. It enters quarantine when its schema is renamed.
};

// When a batch drops a member.
enum class DropTurn : uint8_t {
  kAsPlanned,       // In the order of the plan. RESTRICT refuses if a dependent has appeared since.
  kByDependencies,  // The batch reads the dependencies again, and derives the order from them.
  kLast,  // Just before the commit, because other sessions may wait for this drop's locks.
};

// What a batch or a restore has to do for one member. Code outside this folder follows these
// instructions, and need not know the shape.
struct Handling {
  MemberRole role = MemberRole::kAlone;
  Transport transport = Transport::kMoved;
  DropTurn drop_turn = DropTurn::kAsPlanned;
  bool locked_to_leave = true;  // The batch that quarantines the member locks it.

  bool is_root() const { return role == MemberRole::kAlone || role == MemberRole::kRoot; }
  bool is_moved() const { return transport == Transport::kMoved || is_detached(); }
  bool is_detached() const { return transport == Transport::kDetachedAndMoved; }
  bool is_renamed() const { return transport == Transport::kRenamed; }
  bool is_carried() const { return transport == Transport::kCarried; }
  // Whether the member leaves in the first batch, if its unit needs several.
  bool leaves_first() const { return is_root() || is_carried(); }
};

}  // namespace tablegc
