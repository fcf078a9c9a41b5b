#include "service/rpc/request.h"

#include <algorithm>

#include "common/proto_time.h"
#include "common/status.h"
#include "service/rpc/convert.h"

namespace tablegc::rpc {

absl::StatusOr<std::vector<TableName>> ParseNames(const Texts& tables, const Texts& schemas) {
  const int count = tables.size() + schemas.size();
  if (count == 0) return Invalid("name at least one table");
  if (count > kMaxNames)
    return Invalid("a call takes at most {} tables, and this has {}", kMaxNames, count);
  std::vector<TableName> names;
  for (const std::string& table : tables) {
    ASSIGN_OR_RETURN(names.emplace_back(), ParseTableName(table));
  }
  for (const std::string& schema : schemas) {
    ASSIGN_OR_RETURN(names.emplace_back(), ParseSchemaName(schema));
  }
  return names;
}

absl::StatusOr<TableName> ParseName(const std::string& table, const std::string& schema) {
  if (schema.empty()) return ParseTableName(table);
  if (!table.empty()) return Invalid("give either a table or a whole schema");
  return ParseSchemaName(schema);
}

absl::StatusOr<std::vector<TakeAlong>> ParseTakeAlong(
    const google::protobuf::RepeatedField<int>& numbers) {
  std::vector<TakeAlong> take_along;
  int64_t known = 0;
  for (TakeAlong more : AllOf<TakeAlong>()) {
    const int64_t times = std::ranges::count(numbers, ToEnum<v1::TakeAlong>(more));
    if (times > 0) take_along.push_back(more);
    known += times;
  }
  if (known < numbers.size()) return Invalid("take_along may list only partitions and views");
  return take_along;
}

absl::StatusOr<absl::Duration> ParseDuration(std::string_view field,
                                             const google::protobuf::Duration& proto) {
  const absl::Duration duration = proto_time::FromProto(proto);
  if (duration <= absl::ZeroDuration() || duration > absl::Hours(24) * 36'525) {
    return Invalid("{} must be positive, and at most 100 years", field);
  }
  return duration;
}

absl::Status CheckText(std::string_view field, std::string_view text, size_t max_bytes) {
  if (text.size() > max_bytes) return Invalid("{} is longer than {} bytes", field, max_bytes);
  if (text.find('\0') != std::string_view::npos) return Invalid("{} contains a zero byte", field);
  return absl::OkStatus();
}

}  // namespace tablegc::rpc
