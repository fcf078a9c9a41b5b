#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"

namespace tablegc::embedded {

// How a table is partitioned: by a list of text values, or by ranges of dates.
enum class Partitioning : uint8_t { kNone, kList, kRange };

// Which of its parent's rows a partition takes: those whose keys, as text, are at least low() and
// less than high(). Both are empty for the default partition.
class Bound {
 public:
  static Bound Default() { return {Partitioning::kNone, "", ""}; }
  static Bound List(const std::string& value) { return {Partitioning::kList, value, value + '\0'}; }
  // `end` is the first day after the range.
  static absl::StatusOr<Bound> Range(absl::CivilDay first, absl::CivilDay end);
  // The reverse of Sql().
  static absl::StatusOr<Bound> Parse(std::string_view sql);

  // As PostgreSQL prints it, such as FOR VALUES IN ('eu').
  std::string Sql() const;
  // Returns the bound of the partition at `index` in a series that is modelled on this bound. A
  // list's value gets a number appended, starting at 1. Each range begins where the previous range
  // ends.
  absl::StatusOr<Bound> InSeries(int64_t index) const;

  bool is_default() const { return kind_ == Partitioning::kNone; }
  Partitioning kind() const { return kind_; }
  const std::string& low() const { return low_; }
  const std::string& high() const { return high_; }
  absl::CivilDay first() const;  // first() and end() are valid only for a range.
  absl::CivilDay end() const;

 private:
  Bound(Partitioning kind, std::string low, std::string high);

  Partitioning kind_;
  std::string low_;
  std::string high_;
};

// Takes YYYY-MM-DD only.
absl::StatusOr<absl::CivilDay> ParseDay(const std::string& text);

}  // namespace tablegc::embedded
