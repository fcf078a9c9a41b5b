// Durations, sizes and counts as people write and read them. Every function is thread-safe.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace tablegc::text {

// Reads "7d", "7 days", "1h30m", "1 hour 30 minutes", "1.5h" or ISO 8601's "PT1H30M". A day is 24
// hours. InvalidArgument for a bare or negative number, for months and years, whose length varies,
// and for more than 100 years.
absl::StatusOr<absl::Duration> ParseDuration(std::string_view text);

// Reads "10GB", "10 GiB" or "8kB". As in PostgreSQL, every unit is a power of 1024. InvalidArgument
// for a bare or negative number.
absl::StatusOr<int64_t> ParseBytes(std::string_view text);

// Short and rounded: "850 us", "3.2 s", "2h 5m", "7d". Call it as text::FormatDuration(), because
// Abseil has a function of the same name.
std::string FormatDuration(absl::Duration duration);

// Exact, and read back by ParseDuration: "1 minute", "7 days", "1 hour 30 minutes".
std::string SpellDuration(absl::Duration duration);

// Rounded: "512 B", "8 kB", "1.5 GB".
std::string FormatBytes(int64_t bytes);

// "20,000".
std::string FormatCount(int64_t count);

// "1 table", "20,000 tables", "3 batches". `noun` is singular, and its plural regular.
std::string Plural(int64_t n, std::string_view noun);

}  // namespace tablegc::text
