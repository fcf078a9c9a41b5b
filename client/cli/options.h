// Options that are stricter about their values than CLI11's own.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "common/text/units.h"

namespace tablegc::cli {

// An empty value is most often a shell variable that was not set. If it were treated as an absent
// option, it would widen the command to every database or table. This check runs before CLI11
// parses, because CLI11 would take the next argument for the value of "--exclude=", and would
// discard a lone comma.
inline void RefuseEmptyValues(std::span<const char* const> arguments) {
  std::string_view option = "an argument";
  for (std::string_view value : arguments.subspan(1)) {
    if (value.starts_with("--")) {
      option = value.substr(0, value.find('='));
      if (option == value) continue;
      value.remove_prefix(option.size() + 1);
    }
    const bool may_be_empty = option == "--note" || option == "--value";
    if (!may_be_empty && value.find_first_not_of(" \t\r\n,") == std::string_view::npos)
      throw CLI::ValidationError(std::string(option), "it is empty");
    if (may_be_empty) option = "an argument";
  }
}

// Parses the arguments. CLI11 reads a value in square brackets as a list, which would turn the name
// [Orders] into Orders, and break the regex [a-z]_[0-9]. It has no setting against that. So such a
// value gets a zero byte at its end, which no argument can contain, and each option removes it.
inline void Parse(CLI::App& app, std::span<const char* const> arguments) {
  const CLI::Validator remove_guard(
      [](std::string& value) {
        std::erase(value, '\0');
        return std::string();
      },
      "");
  for (std::vector<CLI::App*> pending = {&app}; !pending.empty();) {
    CLI::App* command = pending.back();
    pending.pop_back();
    for (CLI::Option* option : command->get_options()) option->transform(remove_guard);
    for (CLI::App* subcommand : command->get_subcommands({})) pending.push_back(subcommand);
  }
  std::vector<std::string> reversed(arguments.rbegin(), arguments.rend() - 1);
  for (std::string& argument : reversed) {
    if (argument.ends_with(']')) argument += '\0';
  }
  app.parse(std::move(reversed));
}

// Adds a text option that refuses a value starting with "--". An unset, unquoted shell variable
// vanishes from the arguments, and the next option would otherwise become the value.
CLI::Option* AddText(CLI::App* app, const std::string& name, auto& value, const std::string& help,
                     const std::string& type = "") {
  return app->add_option(name, value, help)->type_name(type)->check([](const std::string& text) {
    return text.starts_with("--") ? "its value is missing: " + text + " looks like an option" : "";
  });
}

// Decimal and positive. CLI11 alone would read 010 as 8.
template <typename Integer>
CLI::Option* AddNumber(CLI::App* app, const std::string& name, Integer& value,
                       const std::string& help, int least = 1) {
  const auto parse = [name, &value, least](const std::string& text) {
    if (!absl::SimpleAtoi(text, &value) || std::cmp_less(value, least)) {
      throw CLI::ValidationError(name, "\"" + text +
                                           "\" is out of range, or not a whole number from " +
                                           std::to_string(least) + " up");
    }
  };
  return app->add_option_function<std::string>(name, parse, help)->type_name("N");
}

inline CLI::Option* AddDuration(CLI::App* app, const std::string& name,
                                std::optional<absl::Duration>& value, const std::string& help) {
  const auto parse = [name, &value](const std::string& text) {
    const absl::StatusOr<absl::Duration> duration = text::ParseDuration(text);
    if (!duration.ok()) throw CLI::ValidationError(name, std::string(duration.status().message()));
    if (*duration == absl::ZeroDuration()) throw CLI::ValidationError(name, "it must be above 0s");
    value = *duration;
  };
  return app->add_option_function<std::string>(name, parse, help)->type_name("DURATION");
}

inline CLI::Option* AddSize(CLI::App* app, const std::string& name, int64_t& bytes,
                            const std::string& help) {
  const auto parse = [name, &bytes](const std::string& text) {
    const absl::StatusOr<int64_t> size = text::ParseBytes(text);
    if (!size.ok()) throw CLI::ValidationError(name, std::string(size.status().message()));
    if (*size == 0) throw CLI::ValidationError(name, "it must be above 0");
    bytes = *size;
  };
  return app->add_option_function<std::string>(name, parse, help)->type_name("SIZE");
}

}  // namespace tablegc::cli
