// A restore takes many transactions, and other commands can change its tables in between. These
// functions compare what a restore has asked for with what it finds at its end.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// Where a restore is to leave one member of a unit.
struct ReturnTarget {
  Oid table = 0;
  Oid root = 0;  // The first member of the table's unit.
  TableName name;
  bool with_schema = false;  // The table returns inside its schema, under any name that it has.
  // Set if quarantine has detached the table from a parent.
  std::optional<Attachment> attachment;
  bool alone = false;  // The table is to stay detached from that parent.
};

// Returns the targets of `tables`, with the roots first. `marked` has the tables' marks as the
// restore has stored them.
std::vector<ReturnTarget> TargetsOf(const Survey& survey, Oids tables,
                                    std::span<const MarkedTable> marked);

// Returns a sentence for each table that `after` does not show at its target. If the root of a
// unit is not at its target, the unit's other members are not mentioned.
absl::StatusOr<std::vector<std::string>> FindOvertaken(Catalog& catalog, const Survey& after,
                                                       std::span<const ReturnTarget> targets);

}  // namespace tablegc
