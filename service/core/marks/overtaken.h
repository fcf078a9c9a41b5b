// A restore takes many transactions, and other commands can change its tables in between. These
// functions compare what a restore has asked for with what it finds at its end.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Where a restore is to leave one member of a unit.
struct ReturnTarget {
  Oid table = 0;
  Oid root = 0;  // The first member of the table's unit.
  TableName name;
  bool with_schema = false;  // The table returns with its whole schema, so `name` is not checked.
  absl::InlinedVector<Oid, 2> parents;
  Oid leaves = 0;  // If not 0, a former parent that the table is not to be attached to again.
};

// Returns where each of `tables` is to end up, with the roots first. `marked` holds the marks that
// this restore has stored.
std::vector<ReturnTarget> TargetsOf(const Survey& survey, Oids tables,
                                    std::span<const MarkedTable> marked);

// Returns a sentence for each table that `after` does not show at its target. If the root of a
// unit is not at its target, the unit's other members are not mentioned.
absl::StatusOr<std::vector<std::string>> FindOvertaken(Catalog& catalog, const Survey& after,
                                                       std::span<const ReturnTarget> targets);

}  // namespace tablegc
