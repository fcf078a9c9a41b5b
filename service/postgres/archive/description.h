#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "service/postgres/archive/direct_connection.h"

namespace tablegc::postgres {

struct Definition {
  std::string attributes;   // Such as its owner, its grants and its comment.
  std::string expressions;  // As the server prints them.
};

// All that an archive has to give back of a relation or a schema, apart from rows. The key names an
// object, such as "index a.b". The description is empty if there is no such relation or schema.
using Description = std::map<std::string, Definition>;

// Returns one description for each name. Outside a transaction, the call holds only a few locks at
// a time.
absl::StatusOr<std::vector<Description>> Describe(DirectConnection& connection,
                                                  std::span<const TableName> names);

std::string FingerprintOf(const Description& description);

// Names the first object that differs between an original and its copy, or is empty if none does.
std::string FindDifference(const Description& original, const Description& copy);

}  // namespace tablegc::postgres
