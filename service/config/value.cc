#include "service/config/value.h"

#include "common/text/printable.h"
#include "re2/re2.h"

namespace tablegc::config {
namespace {

// Hides a key that does not look like plain words. A mistake in punctuation can turn part of a
// connection string, and so a password, into a key.
std::string_view SafeToShow(const std::string& key) {
  static constexpr LazyRE2 kWords = {R"([\w [:^ascii:].<-]+)"};
  return key.size() <= 64 && RE2::FullMatch(key, *kWords) ? std::string_view(key) : "(a key)";
}

}  // namespace

std::vector<std::pair<std::string_view, Value>> Value::Entries() const {
  std::vector<std::pair<std::string_view, Value>> entries;
  if (node_->kind != Node::Kind::kMapping) return entries;
  for (size_t i = 0; i < node_->children.size(); i += 2) {
    const Node& key = node_->children[i];
    std::string path = fmt::format("{}{}{}", key_, key_.empty() ? "" : ".", SafeToShow(key.text));
    entries.emplace_back(key.text,
                         Value(*source_, node_->children[i + 1], std::move(path), key.line));
  }
  return entries;
}

std::optional<Value> Value::Find(std::string_view key) const {
  for (const auto& [name, value] : Entries()) {
    if (name == key) return value;
  }
  return std::nullopt;
}

std::vector<Value> Value::Items() const {
  if (node_->kind != Node::Kind::kList) return {*this};
  std::vector<Value> items;
  items.reserve(node_->children.size());
  for (const Node& item : node_->children) {
    items.push_back(Value(*source_, item, fmt::format("{}[{}]", key_, items.size()), item.line));
  }
  return items;
}

absl::Status Value::Locate(std::string_view cause) const {
  if (!source_->options.empty()) {
    const auto option = source_->options.find(key_.substr(0, key_.find('[')));
    return Invalid("{}{}", option == source_->options.end() ? "" : option->second + ": ",
                   text::Printable(cause));
  }
  return absl::InvalidArgumentError(text::Printable(
      fmt::format("{}:{}: {}{}{}", source_->path, line_, key_, key_.empty() ? "" : ": ", cause)));
}

}  // namespace tablegc::config
