#include "service/postgres/literals.h"

#include "absl/strings/str_replace.h"
#include "re2/re2.h"

namespace tablegc::postgres {

std::string Literal(std::string_view text) {
  return fmt::format("'{}'", absl::StrReplaceAll(std::string(text), {{"'", "''"}}));
}

std::string WithLiterals(std::string_view sql, const Params& params) {
  if (params.values().empty()) return std::string(sql);
  // Matches a comment, a parameter, or anything else with its quoted parts whole.
  static constexpr LazyRE2 kPiece = {R"((?s)--[^\n]*|\$(\d+)|('[^']*'|"[^"]*"|[^-$'"]+|.))"};
  std::string result;
  std::string number;
  std::string other;
  re2::StringPiece rest(sql.data(), sql.size());
  while (RE2::Consume(&rest, *kPiece, &number, &other)) {
    result += other;
    if (number.empty()) continue;
    const Param& value = params.values().at(std::stoul(number) - 1);
    result += value ? Literal(*value) : "NULL";
  }
  return result;
}

}  // namespace tablegc::postgres
