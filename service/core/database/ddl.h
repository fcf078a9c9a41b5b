#pragma once

#include <span>
#include <string>
#include <variant>

#include "service/core/database/kind.h"
#include "service/core/database/table.h"

// The changes that Transaction::Apply() makes to the catalog. They borrow what they name.

namespace tablegc {

struct ProbeShape {
  int tables = 1;
  bool typical = false;  // With a key, a sequence and TOAST.
  int pages = 0;
};

namespace ddl {

// One statement with RESTRICT. The objects may depend on each other. Partitions go with their
// parent.
struct Drop {
  Kind kind;
  std::span<const TableName> names;
};

// The same for objects of Kind::kOther from one catalog, whose names alone do not identify them.
struct DropObjects {
  Oids objects;
};

// Takes each Tie::part off the object that it belongs to, which is about to be dropped.
struct DropParts {
  Oids parts;
};

// Gives each schema in `from` the name that has its place in `to`. It locks nothing in them.
struct RenameSchemas {
  std::span<const TableName> from;
  std::span<const TableName> to;
};

// Relations of any kind, with their indexes and sequences.
struct Move {
  std::span<const TableName> tables;
  const std::string& schema;
};

// Sends the statistics objects of tables that have just been moved after them, into quarantine or
// back to where they were. Their names would otherwise stay taken.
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

// Attaching a partition scans it, unless a valid constraint shows that its rows fit the bound.
// These add such a constraint, check it without keeping anyone waiting, and remove it.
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

// Takes a little disk space, or gives it back so that a run can start on a full disk.
struct Reserve {
  bool keep;
};

// Throwaway tables in tablegc's own schema. The names must be free.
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
