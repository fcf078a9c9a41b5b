// The questions that each shape answers in its own way.
#pragma once

#include <vector>

#include "service/core/database/record.h"
#include "service/core/units/survey_result.h"

namespace tablegc {

Handling HandlingOf(const Survey& survey, const Entry& entry);

// Whether a survey has to look for other members before it can judge this live table or schema.
bool MayHaveMembers(const Table& table, const Policy& policy);

// Collects the objects under which a survey has to look, in the catalog and in the marks, to find
// the next level of members of some units.
struct MemberSearch {
  void Add(const Table& table);

  std::vector<Oid> children_of;
  std::vector<Oid> contents_of;
  std::vector<Oid> detached_from;
};

// Returns the surveyed objects that leases on these tables and schemas would cover, other than the
// leased objects themselves.
std::vector<Oid> CoveredByLeases(Survey& survey, std::span<const MarkedTable> leased);

}  // namespace tablegc
