#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace re2 {
class RE2;
}

namespace tablegc {

// Finds a date in a table's name. Besides literal text, the format has either calendar fields or
// one epoch field: %s in seconds, %L in milliseconds, %f in microseconds or %N in nanoseconds. The
// calendar fields are %Y and any of %m %d %H %M %S, each of which requires all the coarser fields.
// Thread-safe.
class DateFormat {
 public:
  static absl::StatusOr<DateFormat> Parse(std::string_view format);

  struct Match {
    absl::Time start;  // The start of the period that the date names.
    absl::Time end;    // The end of that period. A table's age counts from here.
    std::string rest;  // The name with * in place of the date.
  };

  // Returns the latest valid date in `name` that is not part of a longer run of digits.
  std::optional<Match> Find(std::string_view name, absl::TimeZone zone) const;

  const std::string& text() const { return text_; }
  bool is_epoch() const;

 private:
  DateFormat() = default;

  std::string text_;
  std::string fields_;  // The letter of each of the regex's groups.
  std::shared_ptr<const re2::RE2> regex_;
};

// Returns the instant at which a period that runs up to `end` is over in `zone`. If that local time
// occurs twice because the clocks go back, returns the later instant.
absl::Time EndOfPeriod(absl::CivilSecond end, absl::TimeZone zone);

}  // namespace tablegc
