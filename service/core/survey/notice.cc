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

// Returns when the notice for a due table ends, or nothing if the owner has yet to be told.
//
// A notice counts only if it was given after the table met its rule. So if the table has been used
// since the notice, and has become idle again, the owner is told again. Shortening a rule's
// `notice` does not break the promise of a notice that has been delivered.
std::optional<absl::Time> EndOf(const Notice* notice, const Verdict& due) {
  if (notice == nullptr || !notice->told() || notice->told_at < due.due_at) return std::nullopt;
  return notice->told_at + std::max(notice->topic.promised, due.rule->notice);
}

// Makes a due table wait for its notice. Returns false if the owner has yet to be told.
bool Await(const Survey& survey, Entry& entry) {
  Verdict& verdict = entry.verdict;
  const Notice* notice = FindNotice(survey, TopicOf(entry, News::kUpcoming));
  const std::optional<absl::Time> end = EndOf(notice, verdict);
  const bool told = end.has_value();
  const std::string owner = "its owner, role " + Display(std::string(entry.table.owner));
  if (!told && notice != nullptr && !notice->failure.empty()) {
    verdict.Block(Reason::kNoticeFailed,
                  fmt::format("{}, could not be told: {}", owner, notice->failure));
    return false;
  }
  verdict.due_at = end.value_or(survey.control.now + verdict.rule->notice);
  if (survey.control.now >= verdict.due_at) return true;
  verdict.state = State::kKept;
  verdict.reason = Reason::kAwaitsNotice;
  verdict.obstacle = fmt::format(
      "it meets {}, which waits {} after telling {}. {}", verdict.rule->title(),
      text::SpellDuration(verdict.due_at - (told ? notice->told_at : survey.control.now)), owner,
      told ? "The owner was told at " + FormatUtc(notice->told_at)
           : "The owner will be told after the next survey or run");
  return told;
}

// Whether the announcement is still true, although something may block the table for now.
bool Stands(const Survey& survey, const Topic& topic, const Entry& entry) {
  // The batch that finishes a concurrent detach checks the notice again.
  if (const Quarantine* mark = entry.table.quarantine()) return !mark->moved();
  const Reason reason = entry.verdict.reason;
  return NeedsNotice(survey, entry) && topic.IsSameAs(TopicOf(entry, News::kUpcoming)) &&
         reason != Reason::kRegistered && reason != Reason::kWithinBudget &&
         reason != Reason::kAmongNewest;
}

bool IsOfAnotherConfiguration(const Survey& survey, const Topic& topic) {
  const Rule* own = survey.policy->FindRule(topic.rule);
  if (own != nullptr && own->notice > absl::ZeroDuration()) return false;
  return std::ranges::any_of(survey.policies().others, [&](const Policy& other) {
    return other.FindRule(topic.rule) != nullptr;
  });
}

}  // namespace

std::vector<Topic> FindVoidNotices(const Survey& survey) {
  std::vector<Topic> topics;
  for (const auto& [oid, notice] : survey.notices) {
    const Entry* entry = survey.Find(oid);
    if (entry != nullptr && notice.topic.news == News::kUpcoming &&
        !Stands(survey, notice.topic, *entry) && !IsOfAnotherConfiguration(survey, notice.topic))
      topics.push_back(notice.topic);
  }
  return topics;
}

Topic TopicOf(const Entry& entry, News news) {
  const auto& [table, verdict, root] = entry;
  std::string details = fmt::format("{} of type {}, owned by {}", Display(table.name),
                                    table.id.row_type, Display(std::string(table.owner)));
  if (news != News::kUpcoming) return {entry.oid(), news, std::move(details)};
  const Rule& rule = *verdict.rule;
  details += fmt::format(", to {} by rule {}", Name(rule.action), rule.name);
  return {entry.oid(), news, std::move(details), rule.name, rule.notice};
}

const Notice* FindNotice(const Survey& survey, const Topic& topic) {
  for (auto [it, end] = survey.notices.equal_range(topic.table); it != end; ++it) {
    if (it->second.topic.IsSameAs(topic)) return &it->second;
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
  if (survey.control.now >= EndOf(notice, verdict).value_or(absl::InfiniteFuture())) return;
  verdict.Block(Reason::kChanged, "the notice to its owner no longer applies");
}

}  // namespace tablegc
