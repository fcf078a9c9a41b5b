#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "common/enum_names.h"
#include "fmt/format.h"

namespace tablegc {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError, kOff };
constexpr auto NamesOf(LogLevel) { return Names("debug", "info", "warning", "error", "off"); }

enum class LogFormat : uint8_t { kText, kJson };
constexpr auto NamesOf(LogFormat) { return Names("text", "json"); }

// The format is text until this function is called. Call it before any thread logs.
void SetLogFormat(LogFormat format);

// The log goes to standard error. Until this is called it is off.
void SetLogLevel(LogLevel level);

// What a log line is about. The JSON format has a field for each member that is set. In both
// formats the message starts with the name of the database.
struct LogFields {
  std::string_view database;
  int64_t run = 0;
  std::string_view rule;
  std::string_view caller;
};

// Writes exactly one line: line breaks and other control characters, which a table's name may
// contain, are escaped. Thread-safe.
void LogLine(LogLevel level, const LogFields& fields, std::string_view message);

template <typename... Args>
void Log(LogLevel level, const LogFields& fields, fmt::format_string<Args...> format,
         Args&&... args) {
  LogLine(level, fields, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void Log(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
  LogLine(level, {}, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tablegc
