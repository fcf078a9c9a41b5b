#pragma once

#include <string>
#include <vector>

#include "service/core/judge/verdict.h"

namespace tablegc {

// `keep_last`. Each entry must have a rule.

// The same for all tables among which a rule's `keep_last` chooses.
std::string FamilyOf(const Entry& entry);

// Whether the name has a date or a number that tells it from others of its family.
bool NamesAGeneration(const Entry& entry);

// Keeps the newest `keep_last` of one family that are or have been in use, and all that are newer
// still. Returns those that it has counted.
std::vector<Oid> SpareNewest(std::vector<Entry*>& family, absl::Time now);

}  // namespace tablegc
