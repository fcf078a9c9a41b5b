#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/name.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/repeated_field.h"
#include "service/core/database/stored_marks.h"
#include "service/core/marks/twins.h"

// Checks the fields of requests. Each error is InvalidArgument, and names its field.

namespace tablegc::rpc {

inline constexpr int kMaxNames = 10'000;
inline constexpr size_t kMaxNoteBytes = 1000;

using Texts = google::protobuf::RepeatedPtrField<std::string>;

// Accepts at least one name, and at most kMaxNames.
absl::StatusOr<std::vector<TableName>> ParseNames(const Texts& tables, const Texts& schemas = {});

template <typename Request>
WrittenNames NamesAsWritten(const Request& request) {
  return {.tables = {request.tables().begin(), request.tables().end()},
          .schemas = {request.whole_schemas().begin(), request.whole_schemas().end()}};
}

// Either `table` or `schema` must be empty.
absl::StatusOr<TableName> ParseName(const std::string& table, const std::string& schema);

// The numbers are those of v1::TakeAlong.
absl::StatusOr<std::vector<TakeAlong>> ParseTakeAlong(
    const google::protobuf::RepeatedField<int>& numbers);

// Positive, and at most 100 years.
absl::StatusOr<absl::Duration> ParseDuration(std::string_view field,
                                             const google::protobuf::Duration& proto);

// Checks an id, an owner or a note that the database will store.
absl::Status CheckText(std::string_view field, std::string_view text, size_t max_bytes = 256);

}  // namespace tablegc::rpc
