#include "service/core/policy/registry_source.h"

#include "fmt/format.h"

namespace tablegc {

// The first line is "#KEY DATABASE". No valid query starts with #.
std::string RegistrySource::Spell() const {
  if (empty() || (file.empty() && database.empty())) return query;
  return fmt::format("#{} {}\n{}{}", key(), database, query, file);
}

RegistrySource RegistrySource::Read(std::string_view spelled) {
  const size_t space = spelled.find(' ');
  const size_t end = spelled.find('\n');
  if (!spelled.starts_with('#') || end == std::string_view::npos || space > end)
    return {.query = std::string(spelled)};
  const std::string rest(spelled.substr(end + 1));
  if (spelled.starts_with("#unless_listed ")) return {.file = rest};
  return {.query = rest,
          .database = std::string(spelled.substr(space + 1, end - space - 1)),
          .names_garbage = spelled.starts_with("#only_in ")};
}

}  // namespace tablegc
