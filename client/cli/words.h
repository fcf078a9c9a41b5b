// The API's values in the words that a reader sees.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "client/proto_time.h"
#include "common/text/units.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/generated_enum_reflection.h"
#include "tablegc/v1/table.pb.h"

namespace tablegc::cli {

// What the names of an enum's values start with, such as "BATCH_LIMIT_".
template <typename Enum>
std::string PrefixOf() {
  const std::string zero(google::protobuf::GetEnumDescriptor<Enum>()->value(0)->name());
  return zero.substr(0, zero.rfind('_') + 1);
}

// "lock budget" for BATCH_LIMIT_LOCK_BUDGET. Empty if unspecified, and a number if `value` is newer
// than this program.
template <typename Enum>
std::string Word(Enum value) {
  if (value == Enum{}) return "";
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  if (known == nullptr) return std::to_string(value);
  return absl::StrReplaceAll(absl::AsciiStrToLower(known->name().substr(PrefixOf<Enum>().size())),
                             {{"_", " "}});
}

// The value for a word such as "due" or "due-first", or else the unspecified one.
template <typename Enum>
Enum FromWord(const std::string& word) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByName(
      PrefixOf<Enum>() + absl::StrReplaceAll(absl::AsciiStrToUpper(word), {{"-", "_"}}));
  return known == nullptr ? Enum{} : static_cast<Enum>(known->number());
}

// In the local time zone. Empty if unset.
inline std::string When(const google::protobuf::Timestamp& time) {
  if (time.seconds() == 0) return "";
  return absl::FormatTime("%Y-%m-%d %H:%M:%S %Z", client::FromProto(time), absl::LocalTimeZone());
}

// The local time to the minute, which is short enough for a column.
inline std::string Minute(const google::protobuf::Timestamp& time) {
  return When(time).substr(0, 16);
}

inline std::string HowLong(const google::protobuf::Duration& duration) {
  return text::FormatDuration(client::FromProto(duration));
}

// `text`, or nothing for a fact or a cell that does not apply.
inline std::string If(bool applies, std::string_view text) {
  return std::string(applies ? text : "");
}

// Such as "scratch.events (+ 365 members)".
inline std::string WithMembers(const std::string& name, int64_t members) {
  return name + If(members > 0, " (+ " + text::Plural(members, "member") + ")");
}

inline const std::string& KnownAs(const v1::Table& table) {
  return table.has_quarantine() ? table.quarantine().original_name() : table.name();
}

using KindCounts = google::protobuf::RepeatedPtrField<v1::KindCount>;

inline std::string Noun(v1::Kind kind) {
  return kind == v1::KIND_OTHER         ? "other object"
         : kind == v1::KIND_UNSPECIFIED ? "table"
                                        : Word(kind);
}

// Such as "2 schemas, 20 tables and 10 views". Tables are left out only if there is something else.
inline std::string Things(int64_t tables, const KindCounts& others) {
  std::vector<std::string> parts;
  if (tables > 0 || others.empty()) parts.push_back(text::Plural(tables, "table"));
  for (const v1::KindCount& other : others) {
    parts.insert(other.kind() == v1::KIND_SCHEMA ? parts.begin() : parts.end(),
                 text::Plural(other.count(), Noun(other.kind())));
  }
  std::string words = parts.front();
  for (size_t i = 1; i < parts.size(); ++i)
    words += (i + 1 < parts.size() ? ", " : " and ") + parts[i];
  return words;
}

inline bool Any(int64_t tables, const KindCounts& others) { return tables > 0 || !others.empty(); }

// The cell for a column of kinds. The cell is empty for a table, so a list of nothing but tables
// omits the column.
inline std::string UnlessTable(v1::Kind kind) { return If(kind != v1::KIND_TABLE, Word(kind)); }

// Formats a size from the last VACUUM or ANALYZE. Zero is shown as "?", because neither may have
// run yet.
inline std::string EstimatedSize(int64_t bytes) {
  return bytes == 0 ? "?" : "~" + text::FormatBytes(bytes);
}

// Formats a size as exact or as estimated. A survey measures only tables that may be dropped.
inline std::string SizeIn(v1::TableState state, int64_t bytes) {
  const bool measured = state == v1::TABLE_STATE_DUE || state == v1::TABLE_STATE_BLOCKED ||
                        state == v1::TABLE_STATE_QUARANTINED || state == v1::TABLE_STATE_REPORTED;
  return measured ? text::FormatBytes(bytes) : EstimatedSize(bytes);
}

}  // namespace tablegc::cli
