#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>

#include "common/enum_names.h"

namespace tablegc {

// A schema's name is a TableName with an empty `table`. kOther is whatever else a schema contains,
// such as a type, a routine or a sequence. Such an object is dropped only with its schema.
enum class Kind : uint8_t { kTable, kView, kMaterializedView, kForeignTable, kSchema, kOther };
constexpr auto NamesOf(Kind) {
  return Names("table", "view", "materialized_view", "foreign_table", "schema", "other");
}

// What the core needs to know of a kind. Each back end knows how to find and drop it.
struct KindTraits {
  std::string_view noun;
  std::string_view keyword;  // As in DROP and ALTER.
  // A rule's `kinds` can select such an object, and it is moved like a table.
  bool relation = false;
  bool lockable = false;  // LOCK accepts such an object, and locks nothing else with it.
  bool counts_use = false;
  bool replaceable = false;  // Such an object can get another definition and keep its OID.
};

constexpr KindTraits TraitsOf(Kind kind) {
  constexpr auto kTraits = std::to_array<KindTraits>({
      {.noun = "table", .keyword = "TABLE", .relation = true, .lockable = true, .counts_use = true},
      {.noun = "view", .keyword = "VIEW", .relation = true, .replaceable = true},
      {.noun = "materialized view",
       .keyword = "MATERIALIZED VIEW",
       .relation = true,
       .counts_use = true},
      {.noun = "foreign table", .keyword = "FOREIGN TABLE", .relation = true},
      {.noun = "schema", .keyword = "SCHEMA"},
      {.noun = "other object", .replaceable = true},
  });
  static_assert(kTraits.size() == NamesOf(Kind{}).size());
  return kTraits.at(static_cast<size_t>(kind));
}

constexpr bool IsView(Kind kind) { return kind == Kind::kView || kind == Kind::kMaterializedView; }

// Counts objects by kind. Tables are not included, since they have separate counts everywhere.
using KindCounts = std::map<Kind, int64_t>;

inline int64_t Sum(const KindCounts& counts) {
  int64_t sum = 0;
  for (const auto& [kind, count] : counts) sum += count;
  return sum;
}

}  // namespace tablegc
