#include "common/log.h"

#include <array>

#include "absl/strings/str_replace.h"
#include "common/text/printable.h"
#include "spdlog/logger.h"
#include "spdlog/sinks/stdout_sinks.h"

namespace tablegc {
namespace {

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err, spdlog::level::off};
  return kLevels.at(static_cast<size_t>(level));
}

LogFormat log_format = LogFormat::kText;

// Printable() returns UTF-8 without control characters, so only the backslash and the double quote
// remain to be escaped for JSON.
std::string JsonField(std::string_view name, std::string_view value) {
  return fmt::format(R"("{}":"{}")", name,
                     absl::StrReplaceAll(text::Printable(value), {{"\\", "\\\\"}, {"\"", "\\\""}}));
}

spdlog::logger& Logger() {
  static spdlog::logger logger = [] {
    spdlog::logger created("tablegcd", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    created.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    created.set_level(spdlog::level::off);
    return created;
  }();
  return logger;
}

}  // namespace

void SetLogFormat(LogFormat format) {
  log_format = format;
  if (format != LogFormat::kJson) return;
  Logger().set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                       spdlog::pattern_time_type::utc);
}

void SetLogLevel(LogLevel level) { Logger().set_level(ToSpdlog(level)); }

void LogLine(LogLevel level, const LogFields& fields, std::string_view message) {
  if (!Logger().should_log(ToSpdlog(level))) return;
  const std::string sentence =
      fmt::format("{}{}{}", fields.database, fields.database.empty() ? "" : ": ", message);
  if (log_format == LogFormat::kText)
    return Logger().log(ToSpdlog(level), text::Printable(sentence));

  std::string line = JsonField("message", sentence);
  for (const auto& [name, value] :
       {std::pair("database", fields.database), {"rule", fields.rule}, {"caller", fields.caller}}) {
    if (!value.empty()) line += "," + JsonField(name, value);
  }
  if (fields.run != 0) line += fmt::format(R"(,"run":{})", fields.run);
  Logger().log(ToSpdlog(level), line);
}

}  // namespace tablegc
