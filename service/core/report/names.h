// What a name suggests of its table or schema.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "common/name.h"
#include "service/core/policy/date_format.h"

namespace tablegc {

// A name with its numbers, dates, hashes and UUIDs taken out.
class Outline {
 public:
  explicit Outline(std::string_view name);

  bool varies() const { return !gaps_.empty(); }
  bool has_hash() const;
  std::string Glob() const;
  std::string Regex() const;  // Where the glob has `*`, the regex matches only numbers and hashes.

  // Makes the regex match the names of another outline with the same glob too.
  void Cover(const Outline& other);

 private:
  enum class Filling : uint8_t { kNumber, kNumbers, kHash };
  struct Gap {
    Filling filling;
    size_t length;  // The shortest that has been seen.
  };

  std::vector<std::string> pieces_;  // The literal text around the gaps.
  std::vector<Gap> gaps_;
};

// Patterns that match every name with the same marker of a copy, such as the `_bak` of orders_bak
// or the `copy_of_` of copy_of_orders_20240311.
struct CopyMarker {
  std::string glob;
  std::string regex;
};
std::optional<CopyMarker> FindCopyMarker(const std::string& name);

// If the name has a word that marks a throwaway copy, returns the names that the original could
// have. Both "Copy of orders" and tmp_orders_2024 give `orders`.
std::vector<std::string> NamesOfOriginal(const std::string& name);

// A name such as orders_v2. A name without a version has the number 0.
struct NameWithVersion {
  std::string stem;
  int number = 0;
};
NameWithVersion SplitVersion(const std::string& name);

// Whether the name contains a word such as tmp or scratch.
bool SoundsTemporary(const std::string& name);
// Whether the name contains a word such as archive or audit. Such tables are kept without being
// read.
bool SoundsLikeARecord(const std::string& name);
// Whether a comment asks not to drop its object.
bool SaysToKeep(const std::string& comment);
// Whether the name suggests a short-lived schema or a copy, such as pr_17 or public_old.
bool IsThrowawaySchema(const std::string& name);
// Looker, SQLMesh, dlt, pg_repack and Airbyte keep live data under names that look like garbage.
bool IsKnownLive(const TableName& name);
// Globs for the table names that IsKnownLive() recognises in any schema.
inline constexpr std::array kKnownLive = {"LR$*", "_airbyte_raw_*"};

// The format that reads a date of this century in every name, if there is one.
std::optional<DateFormat> CommonDateFormat(std::span<const std::string_view> names, absl::Time now);

}  // namespace tablegc
