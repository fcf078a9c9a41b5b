#include "client/cli/json.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "common/text/printable.h"

#include "client/cli/terminal.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/time_util.h"
#include "google/protobuf/wrappers.pb.h"

// Protobuf's own printer quotes 64-bit integers, and takes several times as long as the plan that
// it prints. So this walks the fields, and leaves the hard values to Protobuf.

namespace tablegc::cli {
namespace {

namespace pb = google::protobuf;
using pb::FieldDescriptor;

template <typename Wrapper>
void AppendByProtobuf(std::string& json, const auto& value) {
  Wrapper wrapper;
  wrapper.set_value(value);
  std::string text;
  json += pb::util::MessageToJsonString(wrapper, &text).ok() ? text : "null";
}

void AppendString(std::string& json, const std::string& text) {
  const auto is_simple = [](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '>';
  };
  if (!std::ranges::all_of(text, is_simple)) return AppendByProtobuf<pb::StringValue>(json, text);
  absl::StrAppend(&json, "\"", text, "\"");
}

void AppendTime(std::string& json, const auto& time) {
  absl::StrAppend(&json, "\"", pb::util::TimeUtil::ToString(time), "\"");
}

void AppendEnum(std::string& json, const pb::EnumDescriptor& type, int number) {
  if (const pb::EnumValueDescriptor* value = type.FindValueByNumber(number)) {
    absl::StrAppend(&json, "\"", value->name(), "\"");
  } else {
    absl::StrAppend(&json, number);
  }
}

void AppendJson(std::string& json, const pb::Message& message);

// `index` is ignored unless the field is repeated.
void AppendValue(std::string& json, const pb::Message& message, const FieldDescriptor* field,
                 int index) {
  const pb::Reflection& reflection = *message.GetReflection();
#define TABLEGC_GET(Type)                                                     \
  (field->is_repeated() ? reflection.GetRepeated##Type(message, field, index) \
                        : reflection.Get##Type(message, field))
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return absl::StrAppend(&json, TABLEGC_GET(Int32));
    case FieldDescriptor::CPPTYPE_INT64:
      return absl::StrAppend(&json, TABLEGC_GET(Int64));
    case FieldDescriptor::CPPTYPE_UINT32:
      return absl::StrAppend(&json, TABLEGC_GET(UInt32));
    case FieldDescriptor::CPPTYPE_UINT64:
      return absl::StrAppend(&json, TABLEGC_GET(UInt64));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return AppendByProtobuf<pb::DoubleValue>(json, TABLEGC_GET(Double));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return AppendByProtobuf<pb::FloatValue>(json, TABLEGC_GET(Float));
    case FieldDescriptor::CPPTYPE_BOOL:
      return absl::StrAppend(&json, TABLEGC_GET(Bool) ? "true" : "false");
    case FieldDescriptor::CPPTYPE_ENUM:
      return AppendEnum(json, *field->enum_type(), TABLEGC_GET(EnumValue));
    case FieldDescriptor::CPPTYPE_STRING: {
      std::string scratch;
      return AppendString(
          json, field->is_repeated()
                    ? reflection.GetRepeatedStringReference(message, field, index, &scratch)
                    : reflection.GetStringReference(message, field, &scratch));
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return AppendJson(json, TABLEGC_GET(Message));
  }
#undef TABLEGC_GET
}

// Returns whether a comma has to come before the object's next member.
bool AppendFields(std::string& json, const pb::Message& message, bool needs_comma) {
  const pb::Descriptor& type = *message.GetDescriptor();
  const pb::Reflection& reflection = *message.GetReflection();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (field->has_presence() && !reflection.HasField(message, field)) continue;
    absl::StrAppend(&json, std::exchange(needs_comma, true) ? ",\"" : "\"", field->name(), "\":");
    if (!field->is_repeated()) {
      AppendValue(json, message, field, 0);
      continue;
    }
    json += '[';
    for (int index = 0; index < reflection.FieldSize(message, field); ++index) {
      if (index > 0) json += ',';
      AppendValue(json, message, field, index);
    }
    json += ']';
  }
  return needs_comma;
}

void AppendJson(std::string& json, const pb::Message& message) {
  const pb::Descriptor& type = *message.GetDescriptor();
  if (type.well_known_type() == pb::Descriptor::WELLKNOWNTYPE_TIMESTAMP) {
    return AppendTime(json, dynamic_cast<const pb::Timestamp&>(message));
  }
  if (type.well_known_type() == pb::Descriptor::WELLKNOWNTYPE_DURATION) {
    return AppendTime(json, dynamic_cast<const pb::Duration&>(message));
  }
  json += '{';
  AppendFields(json, message, /*needs_comma=*/false);
  json += '}';
}

}  // namespace

std::string& JsonWriter::BeginValue() {
  if (std::exchange(needs_comma_, true)) unprinted_ += ',';
  return unprinted_;
}

JsonWriter& JsonWriter::Open(char bracket) {
  BeginValue() += bracket;
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  unprinted_ += bracket;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::Key(std::string_view name) {
  String(name);
  unprinted_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::String(std::string_view text) {
  AppendString(BeginValue(), text::Printable(text));
  return *this;
}

JsonWriter& JsonWriter::Number(int64_t number) {
  absl::StrAppend(&BeginValue(), number);
  return *this;
}

JsonWriter& JsonWriter::Bool(bool value) {
  BeginValue() += value ? "true" : "false";
  return *this;
}

JsonWriter& JsonWriter::Object(const pb::Message& message) {
  AppendJson(BeginValue(), message);
  return *this;
}

JsonWriter& JsonWriter::Fields(const pb::Message& message) {
  needs_comma_ = AppendFields(unprinted_, message, needs_comma_);
  return *this;
}

void JsonWriter::Flush() {
  WritePart(unprinted_);
  unprinted_.clear();
}

}  // namespace tablegc::cli
