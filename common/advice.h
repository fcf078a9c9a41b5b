#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "fmt/format.h"

// How the command line spells what the service's messages advise. The core takes its flags from
// here, so that it need not know them.
namespace tablegc::advice {

inline constexpr std::string_view kAllowReferences = "--allow-references";
inline constexpr std::string_view kStandby = "--standby";
inline constexpr std::string_view kUnreadStandby = "--unread-standby";
inline constexpr std::string_view kApprove = "--approve";
inline constexpr std::string_view kListFlagged = "tablegc list --state flagged";
inline constexpr std::string_view kNewName = "--as NEW_NAME";
inline constexpr std::string_view kRowsOnly = "--rows-only";
inline constexpr std::string_view kTakePartitions = "--take-along partitions";

inline constexpr std::string_view kTakeViews = "--take-along views";

inline std::string WholeSchema(const std::string& schema) { return "--whole-schema " + schema; }
inline std::string ById(uint32_t table) { return fmt::format("--id {}", table); }

inline std::string HistoryOfMembers(const std::string& root) {
  return fmt::format("tablegc history {} --members", root);
}

}  // namespace tablegc::advice
