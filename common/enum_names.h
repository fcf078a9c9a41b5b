#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

// Gives each enumerator one name, which the configuration, the stored state, the metrics and (in
// capitals) the API all use. To give an enum names, declare `NamesOf(E)` beside the enum.

namespace tablegc {

template <typename... Words>
constexpr auto Names(Words... words) {
  return std::array{std::string_view(words)...};
}

template <typename E>
constexpr std::string_view Name(E value) {
  return NamesOf(value).at(static_cast<size_t>(value));
}

template <typename E>
constexpr auto AllOf() {
  std::array<E, NamesOf(E{}).size()> all{};
  for (size_t i = 0; i < all.size(); ++i) all[i] = static_cast<E>(i);
  return all;
}

template <typename E>
constexpr std::optional<E> FromName(std::string_view name) {
  for (E value : AllOf<E>()) {
    if (Name(value) == name) return value;
  }
  return std::nullopt;
}

}  // namespace tablegc
