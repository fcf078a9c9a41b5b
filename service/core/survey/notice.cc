#include "service/core/survey/notice.h"

#include <algorithm>

#include "common/clock.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc {
namespace {

// Functions, types and the like are announced with their schema.
bool NeedsNotice(const Survey& survey, const Entry& entry) {
  const Rule* rule = entry.verdict.rule;
  return rule != nullptr && rule->notice > absl::ZeroDuration() && Acts(rule->action) &&
         !survey.policy->notify.empty() && !entry.table.quarantine() &&
         entry.table.kind != Kind::kOther;
}

// A notice counts only if it was given after the table met its rule. So if the table has been used
// since the notice, and has become idle again, the owner is told again.
bool Counts(const Notice* notice, const Verdict& due) {
  return notice != nullptr && notice->told() && notice->told_at >= due.due_at;
}

// Makes a due table wait for its notice. Returns false if the owner has yet to be told.
bool Await(const Survey& survey, Entry& entry) {
  Verdict& verdict = entry.verdict;
  const Notice* notice = FindNotice(survey, TopicOf(entry, News::kUpcoming));
  const bool told = Counts(notice, verdict);
  const std::string owner = "its owner, role " + Display(std::string(entry.table.owner));
  if (!told && notice != nullptr && !notice->failure.empty()) {
    verdict.Block(Reason::kNoticeFailed,
                  fmt::format("{}, could not be told: {}", owner, notice->failure));
    return false;
  }
  verdict.due_at = (told ? notice->told_at : survey.control.now) + verdict.rule->notice;
  if (survey.control.now >= verdict.due_at) return true;
  verdict.state = State::kKept;
  verdict.reason = Reason::kAwaitsNotice;
  verdict.obstacle =
      fmt::format("it meets {}, which waits {} after telling {}. {}", verdict.rule->title(),
                  text::SpellDuration(verdict.rule->notice), owner,
                  told ? "The owner was told at " + FormatUtc(notice->told_at)
                       : "The owner will be told after the next survey or run");
  return told;
}

}  // namespace

Topic TopicOf(const Entry& entry, News news) {
  const auto& [table, verdict, root] = entry;
  std::string details = fmt::format("{} of type {}, owned by {}", Display(table.name),
                                    table.id.row_type, Display(std::string(table.owner)));
  if (news == News::kUpcoming)
    details += fmt::format(", to {} by rule {}", Name(verdict.rule->action), verdict.rule->name);
  return {entry.oid(), news, std::move(details)};
}

const Notice* FindNotice(const Survey& survey, const Topic& topic) {
  for (auto [it, end] = survey.notices.equal_range(topic.table); it != end; ++it) {
    if (it->second.topic == topic) return &it->second;
  }
  return nullptr;
}

std::optional<absl::Time> WhenAnnounced(const Survey& survey, const Entry& entry) {
  if (!NeedsNotice(survey, entry)) return std::nullopt;
  const Notice* notice = FindNotice(survey, TopicOf(entry, News::kUpcoming));
  return notice != nullptr && notice->told() ? std::optional(notice->told_at) : std::nullopt;
}

std::vector<Oid> AwaitNotices(Survey& survey) {
  std::vector<Oid> were_due;
  if (survey.policy->notify.empty()) return were_due;
  bool any_waits = false;
  for (Entry& entry : survey.entries) {
    Verdict& verdict = entry.verdict;
    if (verdict.due()) were_due.push_back(entry.oid());
    if (!NeedsNotice(survey, entry)) continue;
    if (verdict.reason == Reason::kTooYoung || verdict.reason == Reason::kNotIdle)
      verdict.due_at += verdict.rule->notice;
    if (!verdict.due()) continue;
    if (!Await(survey, entry)) survey.unannounced.push_back(entry.oid());
    any_waits |= !verdict.due();
  }
  return any_waits ? were_due : std::vector<Oid>();
}

void BlockIfNotAnnounced(const Survey& survey, Entry& entry) {
  Verdict& verdict = entry.verdict;
  if (!verdict.due() || !NeedsNotice(survey, entry)) return;
  const Notice* notice = FindNotice(survey, TopicOf(entry, News::kUpcoming));
  if (Counts(notice, verdict) && survey.control.now >= notice->told_at + verdict.rule->notice)
    return;
  verdict.Block(Reason::kChanged, "the notice to its owner no longer applies");
}

}  // namespace tablegc
