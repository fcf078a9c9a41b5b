#include "tests/model/stories/stock.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "fmt/ranges.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {

const std::map<Why, WhyText>& WhyTexts() {
  static const std::map<Why, WhyText> kTexts = {
      {Why::kNotSelected, {"no rule or lease selects it"}},
      {Why::kWrittenLately, {"it was written within idle_for", true}},
      {Why::kWrittenUnreported, {"a session that is still at work has written to it", true}},
      {Why::kInOpenTransaction, {"an open transaction has written to it"}},
      {Why::kFedByProcedure, {"a procedure is writing to it"}},
      {Why::kUsedInQuarantine, {"it was written in quarantine"}},
      {Why::kRewrittenInQuarantine, {"it was written in quarantine, and has new files"}},
      {Why::kRestored, {"it was restored"}},
      {Why::kTableRenamed, {"it has only just got its name"}},
      {Why::kSchemaRenamed, {"its schema has only just got its name"}},
      {Why::kHeld, {"it is held"}},
      {Why::kHasRecentRows, {"its range has room for rows within older_than"}},
      {Why::kGetsRows, {"rows can still arrive in it"}},
      {Why::kAmongLast, {"it is among the last partitions in use"}},
      {Why::kMadeAhead, {"it was made ahead of time"}},
      {Why::kLeasedWithoutRight, {"only a role without rights tried to lease it"}},
      {Why::kOwnedByOthers, {"it is part of a tree that the service's role does not own whole"}},
  };
  return kTexts;
}

Id Stock::Follow(const std::string& table) {
  items_.push_back({scene_.unseen().Text(fmt::format("SELECT '{}'::regclass::oid", table))});
  return static_cast<Id>(items_.size()) - 1;
}

std::string Stock::Name(Id id) const {
  return scene_.unseen().Text("SELECT oid::regclass FROM pg_class WHERE oid = " + Oid(id));
}

Place Stock::Where(Id id) const {
  const std::string name = Name(id);
  if (name.empty()) return Place::kGone;
  return name.starts_with("tablegc_quarantine_") ? Place::kQuarantine : Place::kHome;
}

std::set<std::string> Stock::Rows(const std::string& table) const {
  const Words rows = scene_.unseen().Column(fmt::format("SELECT t::text FROM ONLY {} t", table));
  return {rows.begin(), rows.end()};
}

void Stock::Keep(Id id, Why why, absl::Time until) {
  const std::string name = Name(id);
  if (name.empty())
    throw Violation("table {} is gone, though {}", Oid(id), WhyTexts().at(why).text);
  items_[id].promise = {why, until, name, Rows(name)};
}

void Stock::Check(Id id, absl::Time run_ended) {
  const std::optional<Promise>& promise = items_[id].promise;
  if (!promise || run_ended >= promise->until) return;
  const std::string& why = WhyTexts().at(promise->why).text;
  if (Name(id) != promise->name) throw Violation("{} was collected, though {}", promise->name, why);
  if (!std::ranges::includes(Rows(promise->name), promise->rows)) {
    throw Violation("{} has lost rows, though {}", promise->name, why);
  }
  ++survivals_[promise->why];
}

void Stock::Run() {
  const Ended ended = scene_.Cli({"run", "--yes"});
  const absl::Time now = absl::Now();
  for (Id id = 0; std::cmp_less(id, items_.size()); ++id) Check(id, now);
  if (ended.status != 0 && ended.status != 3 && !GaveUpWaiting(ended)) {
    throw Violation("run exited with {}:\n{}{}", ended.status, ended.out, ended.err);
  }
  if (std::ranges::count(Json(ended.out).Each("runs.0.set_aside", "reason"),
                         "REASON_SERVER_ERROR") > 0) {
    throw Violation("the server refused what a run had planned:\n{}", ended.out);
  }
}

// The waits double, so that a slow machine gets enough time and the transcript still stays short.
void Stock::Collect(const Ids& garbage) {
  for (absl::Duration wait = absl::Milliseconds(50);; wait *= 2) {
    Run();
    Words left;
    for (Id id : garbage) {
      if (Where(id) != Place::kGone) left.push_back(Name(id));
    }
    if (left.empty()) return;
    if (wait > absl::Seconds(4)) {
      throw Violation("garbage stays for ever: {}\n{}", fmt::join(left, ", "),
                      Json(scene_.Cli({"why", left.front()}).out).Text("table.explanation"));
    }
    absl::SleepFor(wait);
  }
}

}  // namespace tablegc::testing::model
