#pragma once

#include <span>
#include <string>
#include <variant>

#include "common/name.h"
#include "service/core/database/oid.h"

// The conditions that Transaction::Expect() has the server check. The structs hold references, so
// the caller must keep their arguments alive.

namespace tablegc {

// A fingerprint of some facts, in a form that only the back end understands. A batch takes a seal
// before it reads those facts. If the seal is intact later, the server has thereby confirmed what
// the batch has read, without waiting for this process.
struct Seal {
  std::string condition;
};

// Says which facts Transaction::TakeSeals() covers.
struct SealScope {
  Oids defined;  // The names, definitions, parents and replication of these relations.
  Oids removed;  // What depends on these relations.
  Oids watched;  // The usage counters of these tables.
  Oids marked;   // The holds, leases and quarantines of these objects.
  bool all_holds = false;
};

struct Seals {
  Seal tables;
  Seal marks;  // This seal also covers the stored configurations and the service's absences.
};

namespace expect {

// None of the objects exists.
struct Gone {
  Oids objects;
};

// Each name leads to the object at the same index.
struct Named {
  std::span<const TableName> names;
  Oids objects;
};

// No pg_dump or pg_restore is connected to the database.
struct NoDump {};

struct Intact {
  const Seal& seal;
};

// Each registry in this database that the transaction has asked still gives the same answer.
struct SameAnswers {};

}  // namespace expect

using Expectation =
    std::variant<expect::Gone, expect::Named, expect::NoDump, expect::Intact, expect::SameAnswers>;

}  // namespace tablegc
