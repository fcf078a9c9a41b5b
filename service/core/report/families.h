// Finds what looks like garbage, with no rule to go by.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "service/core/survey/survey.h"

namespace tablegc {

// A table is of the first that applies, and a partition is of its root's family if that has one.
enum class Look : uint8_t { kSchemas, kLeftovers, kCopies, kDated, kNumbered, kPartitions };
constexpr auto NamesOf(Look) {
  return Names("schemas", "leftovers", "copies", "dated", "numbered", "partitions");
}

enum class Confidence : uint8_t { kLow, kMedium, kHigh };
constexpr auto NamesOf(Confidence) { return Names("low", "medium", "high"); }

// What one rule would select.
struct Family {
  Look look = Look::kNumbered;
  std::string schema;             // A glob, for people.
  std::set<std::string> schemas;  // That glob, or else each name if it would match strangers too.
  bool near_live_data = false;    // Its rule must exclude kKnownLive.
  std::string glob;               // For people. The regexes are narrower.
  std::set<std::string> regexes;
  std::string preset;
  std::optional<DateFormat> date_format;
  bool has_trees = false;
  bool managed = false;
  std::vector<Oid> members;  // Tables, and with Look::kSchemas the schemas.

  absl::Duration older_than() const;
  Age AgeOf(const Table& member) const;  // Evidence::kNone if only this very look would date it.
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

// Writes nothing, and needs no `tablegc` schema. An empty `schemas` means all.
absl::StatusOr<Garbage> FindGarbage(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                    std::span<const Pattern> schemas = {});

}  // namespace tablegc
