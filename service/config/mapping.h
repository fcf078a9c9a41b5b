#pragma once

#include <functional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "service/config/value.h"

// A reader is a function from `const Value&` to `absl::StatusOr<T>`. These put readers together.

namespace tablegc::config {

// One key of a mapping, and what to do with its value.
struct Key {
  std::string_view name;
  std::function<absl::Status(const Value&)> read;
};
using Keys = std::vector<Key>;

// Reads each entry by its key, and refuses unknown and repeated ones. Null is an empty mapping.
absl::Status ReadMapping(const Value& mapping, const Keys& keys);

// A key whose value replaces `target`, which must outlive it.
template <typename T, typename Reader>
Key Set(std::string_view name, T& target, Reader reader) {
  return {name, [&target, reader](const Value& value) -> absl::Status {
            ASSIGN_OR_RETURN(target, reader(value));
            return absl::OkStatus();
          }};
}

// A key whose value is a mapping.
inline Key Section(std::string_view name, Keys keys) {
  return {name, [keys = std::move(keys)](const Value& value) { return ReadMapping(value, keys); }};
}

// A reader of lists, or of one item in place of a list.
template <typename Reader>
auto ListOf(Reader reader) {
  using List = std::vector<typename std::invoke_result_t<Reader, const Value&>::value_type>;
  return [reader](const Value& value) -> absl::StatusOr<List> {
    List list;
    for (const Value& item : value.Items()) {
      ASSIGN_OR_RETURN(auto element, reader(item));
      list.push_back(std::move(element));
    }
    return list;
  };
}

// Like ListOf, but refuses an empty list, which a user would read as "none" but which would act
// as "any".
template <typename Reader>
auto SomeOf(Reader reader) {
  return [read_list = ListOf(reader)](const Value& value) {
    auto list = read_list(value);
    if (list.ok() && list->empty()) list = value.Error("the list is empty. Fill it, or remove it");
    return list;
  };
}

}  // namespace tablegc::config
