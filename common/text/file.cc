#include "common/text/file.h"

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "unicode/normalizer2.h"
#include "unicode/ucnv.h"
#include "unicode/unistr.h"

namespace tablegc::text {

absl::StatusOr<std::string> ToUtf8(std::string_view content) {
  UErrorCode error = U_ZERO_ERROR;
  int32_t mark = 0;
  const char* encoding = ucnv_detectUnicodeSignature(
      content.data(), static_cast<int32_t>(content.size()), &mark, &error);
  // The byte-order mark of UTF-7 consists of ordinary ASCII characters, with which a token may well
  // begin. So that mark is treated as part of the text.
  if (encoding == nullptr || encoding == std::string_view("UTF-7")) return std::string(content);
  content.remove_prefix(mark);
  if (encoding == std::string_view("UTF-8")) return std::string(content);

  const icu::LocalUConverterPointer converter(ucnv_open(encoding, &error));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &error);
  const icu::UnicodeString text(content.data(), static_cast<int32_t>(content.size()),
                                converter.getAlias(), error);
  if (error > U_ZERO_ERROR) {
    return absl::InvalidArgumentError(fmt::format("it is damaged {}. Save it as UTF-8.", encoding));
  }
  std::string utf8;
  return text.toUTF8String(utf8);
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return absl::ErrnoToStatus(errno, "cannot read it");
  const absl::Cleanup close = [file] {
    if (file != stdin) std::fclose(file);
  };
  std::string content;
  std::array<char, 4096> block{};
  while (const size_t size = std::fread(block.data(), 1, block.size(), file)) {
    content.append(block.data(), size);
    if (content.size() > max_bytes) {
      return absl::InvalidArgumentError(
          fmt::format("it is over {}. Is it the right file?", FormatBytes(max_bytes)));
    }
  }
  if (std::ferror(file) != 0) return absl::ErrnoToStatus(errno, "cannot read it");
  return content;
}

std::string Composed(const std::string& utf8) {
  UErrorCode error = U_ZERO_ERROR;
  std::string composed;
  icu::StringByteSink sink(&composed);
  icu::Normalizer2::getNFCInstance(error)->normalizeUTF8(0, utf8, sink, nullptr, error);
  return composed;
}

absl::StatusOr<std::vector<std::string>> SplitIntoLines(std::string_view content) {
  const absl::StatusOr<std::string> utf8 = ToUtf8(content);
  if (!utf8.ok()) return utf8.status();
  return std::vector<std::string>(
      absl::StrSplit(absl::StrReplaceAll(*utf8, {{"\r\n", "\n"}, {"\r", "\n"}}), '\n'));
}

absl::Status InFile(const std::string& path, const absl::Status& error) {
  return {error.code(), fmt::format("{}: {}", path == "-" ? "standard input" : Printable(path),
                                    std::string(error.message()))};
}

}  // namespace tablegc::text
