#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/status.h"
#include "service/config/document.h"

namespace tablegc::config {

// What the errors about one file have in common.
struct Source {
  std::string path;    // For messages.
  std::string folder;  // With its closing slash.
  // Where each key is valid, such as "under limits".
  std::multimap<std::string_view, std::string_view> places;
  // If the values come from a command line, this has the option for each key, and errors name that
  // option.
  std::map<std::string, std::string> options;
  mutable int64_t pattern_cost = 0;  // Of the patterns that have been read so far.
};

// A YAML node with its key and line, so that an error can say where the node is. The source and the
// node must outlive the Value.
class Value {
 public:
  Value(const Source& source, const Node& root) : Value(source, root, "", root.line) {}

  const Source& source() const { return *source_; }
  const Node& node() const { return *node_; }
  int line() const { return line_; }

  // A mapping's keys and values in order, and nothing for any other node.
  std::vector<std::pair<std::string_view, Value>> Entries() const;
  std::optional<Value> Find(std::string_view key) const;

  // Returns a list's items. Any other node is treated as a list with that node as its only item.
  std::vector<Value> Items() const;

  // "FILE:LINE: KEY: cause".
  template <typename... Args>
  absl::Status Error(fmt::format_string<Args...> format, Args&&... args) const {
    return Locate(fmt::format(format, std::forward<Args>(args)...));
  }

  // Returns `result`. If it is an error, adds this value's file, line and key to the message.
  template <typename T>
  absl::StatusOr<T> Own(absl::StatusOr<T> result) const {
    return result.ok() ? std::move(result) : Locate(Message(result.status()));
  }

 private:
  Value(const Source& source, const Node& node, std::string key, int line)
      : source_(&source), node_(&node), key_(std::move(key)), line_(line) {}

  absl::Status Locate(std::string_view cause) const;

  const Source* source_;
  const Node* node_;
  std::string key_;  // Such as rules[0].tables.
  int line_;
};

}  // namespace tablegc::config
