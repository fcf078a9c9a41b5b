#pragma once

#include <string>

#include "common/proto_time.h"
#include "common/remedy.h"
#include "google/protobuf/descriptor.h"
#include "service/core/database/run.h"
#include "service/core/plan/curve.h"
#include "service/core/plan/plan.h"
#include "tablegc/v1/collector_service.pb.h"
#include "tablegc/v1/table_service.pb.h"

// From the core's types to the API's.

namespace tablegc::rpc {

using proto_time::ToProto;
google::protobuf::Timestamp ToProto(absl::Time time);

// The value of the API's enum that ends in the same word: Reason::kNoRule is REASON_NO_RULE. If
// there is none, the unspecified one.
int NumberOf(const google::protobuf::EnumDescriptor& descriptor, std::string_view word);

template <typename Proto, typename E>
Proto ToEnum(E value) {
  static const auto kNumbers = [] {
    std::vector<int> numbers;
    for (E each : AllOf<E>())
      numbers.push_back(NumberOf(*google::protobuf::GetEnumDescriptor<Proto>(), Name(each)));
    return numbers;
  }();
  return static_cast<Proto>(kNumbers.at(static_cast<size_t>(value)));
}

// Whether a root's entry stands for its whole tree, or its members have entries of their own.
enum class Trees : uint8_t { kFolded, kExpanded };

int64_t PagesOf(const Entry& entry, const Survey& survey, Trees trees);
v1::Table ToProto(const Entry& entry, const Survey& survey, Trees trees = Trees::kFolded);
v1::Remedy ToProto(const Remedy& remedy);
v1::Advice ToProto(const Advice& advice);
v1::LedgerEntry ToProto(const LedgerEntry& entry);
v1::Run ToProto(const Run& run, const std::string& database);
v1::Plan ToProto(const Plan& plan, const Limits& limits);
v1::GetModelResponse ToProto(const CostModel& model, const Curve& curve);
using TableCounts = google::protobuf::RepeatedPtrField<v1::TableCount>;
void AddCounts(const Tally& tally, TableCounts& of_tables, TableCounts& of_others);
void AddCounts(const KindCounts& counts, google::protobuf::RepeatedPtrField<v1::KindCount>& out);

// Whether a Timestamp can represent `time`. Its range is from the year 1 to 9999.
bool Fits(absl::Time time);

template <typename Proto>
void SetAge(const Age& age, Proto& proto) {
  if (age.evidence == Evidence::kNone || !Fits(age.since)) return;
  *proto.mutable_age_time() = ToProto(age.since);
  proto.set_age_evidence(ToEnum<v1::AgeEvidence>(age.evidence));
}

}  // namespace tablegc::rpc
