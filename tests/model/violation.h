#pragma once

#include <stdexcept>
#include <string>

#include "fmt/format.h"

namespace tablegc::testing::model {

// Thrown when tablegc breaks a promise. The exception ends the seed, because the model no longer
// describes the database.
class Violation : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit Violation(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace tablegc::testing::model
