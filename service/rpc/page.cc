#include "service/rpc/page.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/status.h"

namespace tablegc::rpc {

absl::StatusOr<Page> Page::Parse(int size, std::string_view token) {
  constexpr int kDefaultSize = 100;
  constexpr int kMaxSize = 5000;
  if (size < 0) return Invalid("page_size must not be negative");
  Page page = {.size = size == 0 ? kDefaultSize : std::min(size, kMaxSize)};
  if (token.empty()) return page;
  std::from_chars(token.data(), token.data() + token.size(), page.place);
  const std::string_view where = token.substr(0, token.find('~'));
  if (where != token) page.question = token.substr(where.size() + 1);
  if (const size_t dot = where.find('.'); dot != std::string_view::npos)
    page.source = where.substr(dot + 1);
  if (page.place <= 0 || page.question.empty() || page.Token() != token) {
    return Invalid("page_token is not one that this service gave out");
  }
  return page;
}

std::string Page::Token() const {
  return fmt::format("{}{}{}{}{}", place, source.empty() ? "" : ".", source,
                     question.empty() ? "" : "~", question);
}

absl::Status Page::Bind(const std::string& asked) {
  const std::string digest =
      fmt::format("{:08x}", static_cast<uint32_t>(std::hash<std::string>()(asked)));
  // A request for the first page has no token, and so no earlier question.
  if (const std::string earlier = std::exchange(question, digest);
      earlier.empty() || earlier == digest)
    return absl::OkStatus();
  return Invalid("page_token is from another list. Repeat the same filters and order with it");
}

}  // namespace tablegc::rpc
