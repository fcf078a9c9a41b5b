#include "client/cli/table_stream.h"

#include <algorithm>
#include <future>
#include <string>
#include <utility>

#include "common/status.h"

namespace tablegc::cli {
namespace {

constexpr int64_t kPageSize = 1000;

}  // namespace

absl::StatusOr<TableStream> TableStream::Open(const client::Client& client,
                                              v1::ListTablesRequest request, int64_t limit) {
  TableStream stream(client, std::move(request), limit);
  ASSIGN_OR_RETURN(stream.page_, stream.Fetch());
  return stream;
}

absl::StatusOr<v1::ListTablesResponse> TableStream::Fetch() {
  request_.set_page_size(static_cast<int32_t>(std::min(kPageSize, left_)));
  ASSIGN_OR_RETURN(v1::ListTablesResponse page, client_.ListTables(request_));
  request_.set_page_token(page.next_page_token());
  left_ -= page.tables_size();
  return page;
}

absl::Status TableStream::Print(JsonWriter& json) {
  json.BeginArray();
  absl::Status status;
  while (true) {
    std::future<absl::StatusOr<v1::ListTablesResponse>> fetching;
    if (left_ > 0 && !page_.next_page_token().empty()) {
      fetching = std::async(std::launch::async, &TableStream::Fetch, this);
    }
    for (const v1::Table& table : page_.tables()) json.Object(table);
    json.Flush();
    if (!fetching.valid()) break;
    absl::StatusOr<v1::ListTablesResponse> next = fetching.get();
    status = next.status();
    if (!status.ok()) break;
    page_ = *std::move(next);
  }
  json.EndArray();
  return status;
}

}  // namespace tablegc::cli
