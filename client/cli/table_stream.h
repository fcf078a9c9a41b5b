#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "client/cli/json.h"
#include "client/client.h"

namespace tablegc::cli {

// Prints the tables of a list as a JSON array, a page at a time, so that memory does not grow with
// their number.
class TableStream {
 public:
  // Fetches the first page, and prints nothing yet.
  static absl::StatusOr<TableStream> Open(const client::Client& client,
                                          v1::ListTablesRequest request, int64_t limit);

  // After an error the array is closed, with some tables missing.
  absl::Status Print(JsonWriter& json);

  // The page that was fetched last.
  const v1::ListTablesResponse& page() const { return page_; }

 private:
  TableStream(client::Client client, v1::ListTablesRequest request, int64_t limit)
      : client_(std::move(client)), request_(std::move(request)), left_(limit) {}

  absl::StatusOr<v1::ListTablesResponse> Fetch();

  client::Client client_;
  v1::ListTablesRequest request_;
  int64_t left_;
  v1::ListTablesResponse page_;
};

}  // namespace tablegc::cli
