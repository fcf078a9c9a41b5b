#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/status.h"

namespace tablegc::rpc {

// A page of a list. Its token is "PLACE" or "PLACE.SOURCE", and then "~QUESTION".
struct Page {
  int size = 0;
  int64_t place = 0;
  std::string source;
  std::string question;  // A digest of what was asked.

  static absl::StatusOr<Page> Parse(int size, std::string_view token);
  std::string Token() const;

  // InvalidArgument if the token came with another method, database, filter or order.
  template <typename Request>
  static absl::StatusOr<Page> Of(Request request, const std::string& database) {
    ASSIGN_OR_RETURN(Page page, Parse(request.page_size(), request.page_token()));
    request.clear_page_size();
    request.clear_page_token();
    request.set_database(database);
    if constexpr (requires { request.clear_plan_id(); }) request.clear_plan_id();
    RETURN_IF_ERROR(page.Bind(std::string(request.GetTypeName()) + request.SerializeAsString()));
    return page;
  }
  absl::Status Bind(const std::string& asked);
};

// For a list in descending order of id, which was read with one item more than the page holds.
// Removes the extra item, and returns the token of the next page, or "" if this page is the last.
template <typename Item>
std::string CutToPage(std::vector<Item>& items, const Page& page) {
  if (std::ssize(items) <= page.size) return "";
  items.resize(page.size);
  return Page{.place = items.back().id, .question = page.question}.Token();
}

}  // namespace tablegc::rpc
