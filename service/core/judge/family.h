#pragma once

#include <string>
#include <vector>

#include "service/core/judge/verdict.h"

namespace tablegc {

// These functions implement `keep_last`. Each entry that they are given must have a rule.

// Returns a key that is equal for all tables among which a rule's `keep_last` chooses.
std::string FamilyOf(const Entry& entry);

// Whether the table's name has a date or a number that distinguishes it from the rest
// of its family.
bool NamesAGeneration(const Entry& entry);

// Keeps the newest `keep_last` tables of one family that are or have been in use, and every table
// that is newer than they are. Returns the tables that have counted towards `keep_last`.
std::vector<Oid> SpareNewest(std::vector<Entry*>& family, absl::Time now);

}  // namespace tablegc
