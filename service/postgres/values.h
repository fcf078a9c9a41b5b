#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "common/enum_names.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "service/core/database/table.h"

// Values as the text that travels to and from the server.

namespace tablegc::postgres {

using Param = std::optional<std::string>;  // Empty for NULL.

inline Param Encode(std::string_view text) { return std::string(text); }
Param Encode(absl::Time time);
Param Encode(absl::Duration duration);  // NULL if infinite.

template <typename T>
  requires std::is_arithmetic_v<T>
Param Encode(T number) {
  return fmt::format("{}", number);
}

template <typename E>
  requires std::is_enum_v<E>
Param Encode(E value) {
  return Encode(Name(value));
}

template <typename T>
Param Encode(const std::optional<T>& value) {
  return value ? Encode(*value) : std::nullopt;
}

inline Param NullIfEmpty(std::string_view text) { return text.empty() ? Param() : Encode(text); }

// An array literal under construction.
class Array {
 public:
  void Add(const Param& element);
  std::string Literal() const { return "{" + elements_ + "}"; }

 private:
  std::string elements_;
};

template <typename T>
  requires std::is_arithmetic_v<T>
Param Encode(std::span<const T> numbers) {
  return fmt::format("{{{}}}", fmt::join(numbers, ","));
}

Param Encode(std::span<const std::string> texts);

template <typename E>
  requires std::is_enum_v<E>
Param Encode(std::span<const E> values) {
  Array words;
  for (E value : values) words.Add(Encode(value));
  return words.Literal();
}

template <typename T>
Param Encode(const std::vector<T>& elements) {
  return Encode(std::span<const T>(elements));
}

// Rows for unnest(): one array for each column.
class Columns {
 public:
  // If `width` is not given, the first row sets the number of columns. Until then the object cannot
  // be passed to a query.
  explicit Columns(size_t width = 0) : arrays_(width) {}

  template <typename... Values>
  void AddRow(const Values&... values) {
    arrays_.resize(sizeof...(values));
    auto array = arrays_.begin();
    ((array++)->Add(Encode(values)), ...);
  }

  bool empty() const { return arrays_.empty(); }
  std::span<const Array> arrays() const { return arrays_; }

 private:
  std::vector<Array> arrays_;
};

// The parameters $1, $2 and so on of a query. A Columns fills one parameter for each column.
class Params {
 public:
  template <typename... Values>
  Params(const Values&... values) {  // NOLINT(google-explicit-constructor): for {a, b} in calls.
    (Add(values), ...);
  }

  const std::vector<Param>& values() const { return values_; }

 private:
  template <typename T>
  void Add(const T& value) {
    values_.push_back(Encode(value));
  }
  void Add(const Columns& columns) {
    for (const Array& array : columns.arrays()) values_.emplace_back(array.Literal());
  }
  void Add(const Params& more) {
    values_.insert(values_.end(), more.values_.begin(), more.values_.end());
  }

  std::vector<Param> values_;
};

// One row of a result, read from left to right. NULL reads as zero, false or empty.
class Row {
 public:
  explicit Row(std::span<const char* const> fields) : fields_(fields) {}

  size_t fields_left() const { return fields_.size(); }

  // Looks at the next field without reading it.
  bool IsNull() const { return fields_.front() == nullptr; }

  // The next fields, as a row of their own.
  Row Take(size_t count) {
    return Row(std::exchange(fields_, fields_.subspan(count)).first(count));
  }

  std::string Text() { return std::string(Next()); }
  bool Bool() { return Next() == "t"; }
  int64_t Int();
  double Real();
  Oid Id() { return static_cast<Oid>(Int()); }
  std::optional<int64_t> OptionalInt();
  TableName Name() { return {Text(), Text()}; }

  // These three read a number of seconds, as date_part('epoch', ...) returns it.
  absl::Duration Duration();
  absl::Time Time() { return absl::UnixEpoch() + Duration(); }
  std::optional<absl::Time> OptionalTime() {
    const bool null = IsNull();
    const absl::Time time = Time();
    return null ? std::nullopt : std::optional(time);
  }

  // An array of numbers, or of words that need no quotes.
  std::vector<std::string> Words();
  std::vector<Oid> Ids();
  // An array of any texts, without NULLs.
  std::vector<std::string> Texts();

  // Empty for a word that this program does not know.
  template <typename E>
  std::optional<E> Enum() {
    return FromName<E>(Next());
  }

 private:
  std::string_view Next();

  std::span<const char* const> fields_;
};

}  // namespace tablegc::postgres
