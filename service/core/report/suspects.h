// Finds what may be garbage, and the signs that say so. confidence.h weighs them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "service/core/report/activity.h"
#include "service/core/report/inventory.h"

namespace tablegc {

// How a suspect looks like garbage. docs/report.md describes each.
enum class Look : uint8_t {
  kSchemas,
  kLeftovers,
  kCopies,
  kDated,
  kNumbered,
  kPartitions,
  kVersions,
  kAbandoned,
  kEmpty,
  kWritten,
  kUnused,
  kViews
};
constexpr auto NamesOf(Look) {
  return Names("schemas", "leftovers", "copies", "dated", "numbered", "partitions", "versions",
               "abandoned", "empty", "written", "unused", "views");
}

// What marks a suspect as garbage, apart from the lack of use.
enum class Sign : uint8_t {
  kNone,
  kSome,    // It has the columns of a table in use, for example, or its owner cannot log in.
  kStrong,  // A name that its creator gave to something that was not meant to last.
};

// What is judged as one: a table, a view, a tree, or a whole schema.
struct Suspect {
  Oid root() const { return members.front(); }

  absl::InlinedVector<Oid, 1> members;  // The root comes first.
  Activity activity;                    // Of all members together.
  Look look = Look::kUnused;
  Sign sign = Sign::kNone;
  std::string evidence;  // The sign as a clause, or empty.
  // Why the suspect may be wanted although nobody uses it. This rules out high confidence.
  std::string caution;
  // Why a name that suggests garbage does not count as a sign.
  std::string weakness;

  // Suspects of the same look with the same globs form a family.
  std::string schema_glob;
  std::string glob = "*";
  // The regex that selects the suspects of the family. If it is empty and there is no preset, the
  // family's rule lists names.
  std::string regex;
  std::string preset;
  // Reads the date in the name or, for a partition, in its bound.
  std::optional<DateFormat> date_format;
  std::string bound_column;
};

// Returns the age by the partition's bound or the date in the name, and otherwise by the server.
// The result has Evidence::kNone if the only evidence is that this survey has just seen the table.
Age AgeOf(const Suspect& suspect, const Table& member);

// No table belongs to two suspects.
std::vector<Suspect> FindSuspects(const Inventory& inventory, const Activities& activities);

}  // namespace tablegc
