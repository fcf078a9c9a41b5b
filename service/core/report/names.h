// What a name suggests of its table or schema.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <algorithm>
#include <array>
#include "absl/time/time.h"
#include "common/name.h"
#include "service/core/policy/date_format.h"

namespace tablegc {

// A name with its numbers, dates and hashes taken out.
class Outline {
 public:
  explicit Outline(std::string_view name);

  bool varies() const { return pieces_.size() > 1; }
  std::string Glob() const;
  std::string Regex() const;  // Where the glob has `*`, the regex matches only numbers and hashes.

  // Makes the regex match the names of another outline with the same glob too.
  void Cover(const Outline& other) { gap_ = std::max(gap_, other.gap_); }

 private:
  enum class Gap : uint8_t { kNumber, kNumbers, kHashes };

  std::vector<std::string> pieces_;  // The literal text around the gaps.
  Gap gap_ = Gap::kNumber;
};

// Patterns that match every name with the same marker of a copy, such as the `_bak` of orders_bak
// or the `copy_of_` of copy_of_orders_20240311.
struct CopyMarker {
  std::string glob;
  std::string regex;
};
std::optional<CopyMarker> FindCopyMarker(const std::string& name);

// Whether the name contains a word such as tmp or scratch.
bool SoundsTemporary(const std::string& name);
// Whether the name suggests a short-lived schema or a copy, such as pr_17 or public_old.
bool IsThrowawaySchema(const std::string& name);
// Looker, SQLMesh, dlt, pg_repack and Airbyte keep live data under names that look like garbage.
bool IsKnownLive(const TableName& name);
// Globs for the table names that IsKnownLive() recognises in any schema.
inline constexpr std::array kKnownLive = {"LR$*", "_airbyte_raw_*"};

// The format that reads a date of this century in every name, if there is one.
std::optional<DateFormat> CommonDateFormat(std::span<const std::string_view> names, absl::Time now);

}  // namespace tablegc
