#pragma once

#include <span>
#include <string>
#include <variant>

#include "service/core/database/kind.h"
#include "service/core/database/table.h"

// The changes that Transaction::Apply() makes to the catalog. The structs hold references, so the
// caller must keep their arguments alive.

namespace tablegc {

struct ProbeShape {
  int tables = 1;
  bool typical = false;  // Each table has a primary key, a sequence and a TOAST table.
  int pages = 0;
};

namespace ddl {

// Drops the objects in one statement with RESTRICT. The objects may depend on each other.
// Partitions are dropped with their parent.
struct Drop {
  Kind kind;
  std::span<const TableName> names;
};

// Like Drop, but for objects of Kind::kOther from one catalog, whose names alone do not identify
// them.
struct DropObjects {
  Oids objects;
};

// Removes each Tie::part from the object that it belongs to. That object is about to be dropped.
struct DropParts {
  Oids parts;
};

// Renames each schema in `from` to the name at the same index in `to`. No object in the schemas is
// locked.
struct RenameSchemas {
  std::span<const TableName> from;
  std::span<const TableName> to;
};

// Moves relations of any kind to `schema`, with their indexes and sequences.
struct Move {
  std::span<const TableName> tables;
  const std::string& schema;
};

// Moves the statistics objects of tables that have just been moved, either into quarantine or back
// to their old schemas. The names of those objects would otherwise stay taken.
struct MoveStatistics {
  Oids tables;
};

// Gives the table the name `target.table`, in the schema where it is. Also renames those of its
// indexes and sequences whose names are taken in `target.schema`.
struct Rename {
  const Table& table;
  const TableName& target;
};

struct Detach {
  const TableName& child;
  const Attachment& from;
};

struct Attach {
  const TableName& child;
  const Attachment& to;
};

// Attaching a partition scans it, unless a valid constraint shows that its rows fit the bound. The
// next three changes add such a constraint, validate it without blocking anyone, and drop it.
struct AddBoundProof {
  const Table& child;
  const Attachment& to;
};
struct CheckBoundProof {
  Oid child;
};
struct DropBoundProofs {
  Oids tables;
};

// Creates a table that reserves a little disk space if `keep` is true. Otherwise drops that table,
// so that a run can start on a full disk.
struct Reserve {
  bool keep;
};

// Creates throwaway tables in tablegc's own schema. The names must be free.
struct CreateProbes {
  std::span<const TableName> names;
  ProbeShape shape;
};

}  // namespace ddl

using Ddl =
    std::variant<ddl::Drop, ddl::DropObjects, ddl::DropParts, ddl::RenameSchemas, ddl::Move,
                 ddl::MoveStatistics, ddl::Rename, ddl::Detach, ddl::Attach, ddl::AddBoundProof,
                 ddl::CheckBoundProof, ddl::DropBoundProofs, ddl::Reserve, ddl::CreateProbes>;

}  // namespace tablegc
