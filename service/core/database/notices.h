// The record of what owners have been told. docs/telling-owners.md describes notices.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/enum_names.h"
#include "service/core/database/oid.h"

namespace tablegc {

enum class News : uint8_t { kUpcoming, kQuarantined, kFlagged };
constexpr auto NamesOf(News) { return Names("upcoming", "quarantined", "flagged"); }

// What a notice says about one table.
struct Topic {
  Oid table = 0;
  News news = News::kUpcoming;
  // The table's name, its owner and so on. If one of those changes, a new notice is needed.
  std::string details;
  // For News::kUpcoming: the rule, and how long the owner is promised that the table will stay.
  std::string rule;
  absl::Duration promised;

  bool IsSameAs(const Topic& other) const {
    return table == other.table && news == other.news && details == other.details;
  }
};

struct Notice {
  Topic topic;
  absl::Time told_at = absl::InfiniteFuture();  // In the future until a delivery has succeeded.
  absl::Time tried_at;
  std::string failure;  // Why the last delivery failed.

  bool told() const { return told_at != absl::InfiniteFuture(); }
};

// Within one Transaction.
class NoticeRecords {
 public:
  virtual ~NoticeRecords() = default;

  virtual absl::StatusOr<std::vector<Notice>> Read(Oids tables) = 0;
  // Reserves the delivery of these notices for `lasting`, and returns the tables for which that
  // succeeded. It fails for a notice that another process has reserved, or has delivered after
  // `known_until`.
  virtual absl::StatusOr<std::vector<Oid>> Reserve(std::span<const Topic> topics,
                                                   absl::Time known_until,
                                                   absl::Duration lasting) = 0;
  // Ends the reservation. An empty `failure` means that the owner has been told.
  virtual absl::Status Settle(std::span<const Topic> topics, const std::string& failure) = 0;
  // Forgets that these notices were given.
  virtual absl::Status Withdraw(std::span<const Topic> topics) = 0;
};

}  // namespace tablegc
