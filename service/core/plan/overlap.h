#pragma once

#include <span>
#include <string>

#include "service/core/plan/groups.h"

namespace tablegc {

// What a run can do if the queries on a live table always overlap, so that no batch ever gets
// that table's lock.
struct Overlap {
  bool may_detach = false;  // The run can use DETACH CONCURRENTLY.
  // Sentences to append to the clause that says that the table is busy. Empty unless the table is a
  // partitioned parent.
  std::string advice;
};

// `live` has all the live tables that a group locks, and `busy` is one of them.
Overlap ConsiderOverlap(const Server& server, std::span<const LiveTable> live, Oid busy);

}  // namespace tablegc
