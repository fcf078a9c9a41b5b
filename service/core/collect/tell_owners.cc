#include "service/core/collect/tell_owners.h"

#include <algorithm>
#include <map>
#include <vector>

#include "common/log.h"
#include "common/text/units.h"
#include "service/core/collect/letter.h"
#include "service/core/survey/notice.h"

namespace tablegc {
namespace {

// What one run of the program tells.
struct Delivery {
  News news = News::kUpcoming;
  std::vector<const Entry*> tables;  // They have one owner, and are in order of OID.
  std::string last_failure;
  absl::Time last_try = absl::InfinitePast();
};

// Says whether the table is flagged or waits in quarantine. A table that is in quarantine only on
// its way to a drop or to an archive is no news, since its owner has no time to act.
std::optional<News> NewsOfState(const Entry& entry) {
  const auto& [table, verdict, root] = entry;
  if (!entry.is_tracked() || table.kind == Kind::kOther) return std::nullopt;
  if (verdict.state == State::kFlagged) return News::kFlagged;
  const Quarantine* mark = table.quarantine();
  const bool waits = mark != nullptr && mark->stage == Stage::kQuarantined && !mark->released &&
                     Quarantines(mark->action) && mark->keep_for > absl::ZeroDuration();
  return waits ? std::optional(News::kQuarantined) : std::nullopt;
}

// The deliveries that have waited longest come first. So if the program always hangs for one owner,
// the other owners are still told.
std::vector<Delivery> FindDeliveries(const Survey& survey) {
  std::map<std::pair<std::string, News>, Delivery> by_owner;
  const auto add = [&](const Entry& entry, News news) {
    const Notice* notice = FindNotice(survey, TopicOf(entry, news));
    if (news != News::kUpcoming && notice != nullptr && notice->told()) return;
    Delivery& delivery = by_owner[{std::string(entry.table.owner), news}];
    delivery.news = news;
    delivery.tables.push_back(&entry);
    if (notice == nullptr || notice->failure.empty()) return;
    delivery.last_failure = notice->failure;
    delivery.last_try = std::max(delivery.last_try, notice->tried_at);
  };
  for (Oid oid : survey.unannounced) add(*survey.Find(oid), News::kUpcoming);
  for (const Entry& entry : survey.entries) {
    if (const std::optional<News> news = NewsOfState(entry)) add(entry, *news);
  }
  std::vector<Delivery> deliveries;
  deliveries.reserve(by_owner.size());
  for (auto& [key, delivery] : by_owner) deliveries.push_back(std::move(delivery));
  std::ranges::stable_sort(deliveries, {}, &Delivery::last_try);
  return deliveries;
}

std::vector<Topic> TopicsOf(const Delivery& delivery) {
  std::vector<Topic> topics;
  topics.reserve(delivery.tables.size());
  for (const Entry* entry : delivery.tables) topics.push_back(TopicOf(*entry, delivery.news));
  return topics;
}

absl::Status RunProgram(ManagedDatabase& database, const Policy& policy, const std::string& letter,
                        absl::FunctionRef<bool()> stopped) {
  const Context& context = database.context();
  const absl::Time deadline = context.clock.Now() + policy.limits.notify_timeout;
  return context.run_program(policy.notify, letter, [&]() -> absl::Status {
    if (stopped()) return absl::CancelledError("tablegc stopped while `notify` was running");
    if (context.clock.Now() < deadline) return absl::OkStatus();
    return absl::DeadlineExceededError("`notify` did not finish within " +
                                       text::SpellDuration(policy.limits.notify_timeout));
  });
}

// Returns false if the program had to be ended.
absl::StatusOr<bool> Deliver(ManagedDatabase& database, const Survey& survey, absl::Time begun,
                             Delivery delivery, absl::FunctionRef<bool()> stopped) {
  constexpr absl::Duration kTimeToRecord = absl::Seconds(10);
  const Policy& policy = *survey.policy;
  ASSIGN_OR_RETURN(std::vector<Oid> reserved,
                   database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
                     return transaction.notices().Reserve(
                         TopicsOf(delivery), begun, policy.limits.notify_timeout + kTimeToRecord);
                   }));
  std::ranges::sort(reserved);
  std::erase_if(delivery.tables, [&](const Entry* entry) {
    return !std::ranges::binary_search(reserved, entry->oid());
  });
  if (delivery.tables.empty()) return true;

  const absl::Status ran =
      RunProgram(database, policy,
                 WriteLetter(database.name(), delivery.news, survey, delivery.tables), stopped);
  const std::string failure = ran.ok() ? "" : Message(ran);
  const std::string what = fmt::format(
      "role {} of {} that {}", Display(std::string(delivery.tables.front()->table.owner)),
      text::Plural(delivery.tables.size(), "table"),
      delivery.news == News::kUpcoming ? "will be taken"
                                       : fmt::format("tablegc has {}", Name(delivery.news)));
  if (ran.ok()) {
    Log(LogLevel::kInfo, {.database = database.name()}, "told {}", what);
  } else if (policy.one_off || failure != delivery.last_failure) {
    Log(LogLevel::kWarning, {.database = database.name()}, "could not tell {}: {}", what, failure);
  }
  RETURN_IF_ERROR(database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
    return transaction.notices().Settle(TopicsOf(delivery), failure);
  }));
  return !absl::IsDeadlineExceeded(ran) && !absl::IsCancelled(ran);
}

}  // namespace

absl::Status TellOwners(ManagedDatabase& database, const Survey& survey, absl::Time begun,
                        absl::FunctionRef<bool()> stopped) {
  if (survey.policy->notify.empty()) return absl::OkStatus();
  if (const std::vector<Topic> untrue = FindVoidNotices(survey); !untrue.empty()) {
    RETURN_IF_ERROR(database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
      return transaction.notices().Withdraw(untrue);
    }));
  }
  // A paused database may be a copy, whose owners must not be told twice.
  if (survey.control.paused || !survey.policy->may_run.ok()) return absl::OkStatus();
  for (Delivery& delivery : FindDeliveries(survey)) {
    ASSIGN_OR_RETURN(const bool go_on,
                     Deliver(database, survey, begun, std::move(delivery), stopped));
    // A program that hangs would otherwise hold up the surveys once for each owner.
    if (!go_on) break;
  }
  return absl::OkStatus();
}

}  // namespace tablegc
