// Finds what looks like garbage, with no rule to go by.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "service/core/survey/survey.h"

namespace tablegc {

// Why a table looks like garbage. A table gets the first Look that applies, but a partition joins
// its root's family if the root has one.
enum class Look : uint8_t { kSchemas, kLeftovers, kCopies, kDated, kNumbered, kPartitions };
constexpr auto NamesOf(Look) {
  return Names("schemas", "leftovers", "copies", "dated", "numbered", "partitions");
}

enum class Confidence : uint8_t { kLow, kMedium, kHigh };
constexpr auto NamesOf(Confidence) { return Names("low", "medium", "high"); }

// A set of similar tables or schemas that one rule would select.
struct Family {
  Look look = Look::kNumbered;
  std::string schema;  // A glob of the family's schemas, for display.
  // The schemas for the family's rule: the glob in `schema`, or each name if that glob would also
  // match unrelated schemas.
  std::set<std::string> schemas;
  bool near_live_data = false;  // If true, the family's rule must exclude kKnownLive.
  std::string glob;             // A glob of the table names, for display. The regexes are narrower.
  std::set<std::string> regexes;
  std::string preset;
  std::optional<DateFormat> date_format;
  bool has_trees = false;
  bool managed = false;
  std::vector<Oid> members;  // Tables, and with Look::kSchemas the schemas.

  absl::Duration older_than() const;
  // The result has Evidence::kNone if the only evidence is that this survey has just seen
  // the table.
  Age AgeOf(const Table& member) const;
};

std::vector<Family> FindFamilies(const Survey& survey);

// Families with all that the server can tell of their members.
struct Garbage {
  struct Totals {
    int64_t tables = 0;
    int64_t schemas = 0;
    int64_t bytes = 0;
    bool estimated = false;
    Age oldest;
    absl::Time newest = absl::InfinitePast();
    int64_t read = 0;
    absl::Time last_read = absl::InfinitePast();
    std::vector<Oid> blocked;
    std::set<std::string> owners;
    Confidence confidence = Confidence::kLow;
  };
  Totals Sum(const Family& family) const;

  Survey survey;
  std::vector<Family> families;  // The largest first.
  std::map<Oid, std::string> obstacles;
  Catalog::Reads reads;
  std::set<Oid> estimated;
};

// Writes nothing, and works without a `tablegc` schema. If `schemas` is empty, all schemas
// are searched.
absl::StatusOr<Garbage> FindGarbage(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                    std::span<const Pattern> schemas = {});

}  // namespace tablegc
