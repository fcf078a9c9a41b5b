#include "service/core/collect/letter.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/strings/str_replace.h"
#include "common/clock.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "service/core/judge/judge.h"
#include "service/core/survey/explain.h"

namespace tablegc {
namespace {

using Json = nlohmann::ordered_json;

// Words what the document for the `notify` program says about one table.
struct Item {
  const Survey& survey;
  const Entry& entry;
  News news;

  // InfiniteFuture() if the table will not be taken as things stand.
  absl::Time due_at() const {
    if (news == News::kUpcoming) return survey.control.now + entry.verdict.rule->notice;
    return news == News::kFlagged ? absl::InfiniteFuture() : entry.verdict.due_at;
  }

  // A table that is quarantined only to be archived is dropped right afterwards.
  Action action() const {
    const Rule* rule = entry.verdict.rule;
    const bool at_once = news == News::kUpcoming &&
                         (Destroys(rule->action) || rule->keep_for == absl::ZeroDuration());
    return at_once ? Action::kDrop : entry.verdict.action;
  }

  // The root of the table's unit, or null if the table leads its unit.
  const Entry* root() const { return entry.leads_unit() ? nullptr : survey.Find(entry.root); }

  // Whether the letter's text leaves the table out, because it names the table's root.
  bool is_folded() const {
    return root() && root()->table.owner == entry.table.owner && !IsView(entry.table.kind);
  }

  std::string Sentence() const {
    const std::string name =
        Mention(entry.table) + (entry.has_members() ? ", with its members," : "");
    if (news == News::kFlagged || due_at() == absl::InfiniteFuture())
      return Advise(entry, survey).cause;
    if (news == News::kQuarantined)
      return fmt::format("{} can be dropped for good from {} on.", name, FormatUtc(due_at()));
    return fmt::format("{} can be {} by {} from {} on.", name,
                       Destroys(action()) ? "dropped" : "quarantined", entry.verdict.rule->title(),
                       FormatUtc(due_at()));
  }

  // The statement with which the owner keeps the table. A whole schema and its members are only
  // held, because restoring a schema takes more than owning one of its tables.
  std::string KeepWith() const {
    const Table& table = entry.table;
    const char* function = table.kind == Kind::kSchema                          ? "hold_schema"
                           : table.quarantine() && !table.inherits_quarantine() ? "restore"
                                                                                : "hold";
    return fmt::format("SELECT tablegc.{}('{}');", function,
                       absl::StrReplaceAll(Display(table.name), {{"'", "''"}}));
  }

  Json ToJson() const {
    const Table& table = entry.table;
    const auto or_null = [](std::string_view text) { return text.empty() ? Json() : Json(text); };
    const bool goes = due_at() != absl::InfiniteFuture();
    return {{"name", Display(table.known_as())},
            {"present_name", Display(table.name)},
            {"kind", Name(table.kind)},
            // The server also counts no pages for a table that it has never vacuumed or analyzed.
            {"bytes", table.pages > 0 ? Json(table.pages * kPageBytes) : Json()},
            {"part_of", or_null(root() ? Display(root()->table.known_as()) : "")},
            {"rule", or_null(RuleNameOf(entry, *survey.policy))},
            {"action", or_null(goes ? Name(action()) : "")},
            {"due_time",
             or_null(goes ? absl::FormatTime("%FT%TZ", due_at(), absl::UTCTimeZone()) : "")},
            {"explanation", Sentence()},
            {"keep_with", KeepWith()}};
  }
};

std::string SubjectOf(News news, int64_t count, const std::string& owner,
                      const std::string& database) {
  const std::string tables =
      fmt::format("{} of role {} in database {}", text::Plural(count, "table"), owner, database);
  switch (news) {
    case News::kUpcoming:
      break;
    case News::kQuarantined:
      return "tablegc has quarantined " + tables;
    case News::kFlagged:
      return "tablegc has flagged " + tables + " as still needed";
  }
  return "tablegc will take " + tables;
}

}  // namespace

std::string WriteLetter(const std::string& database, News news, const Survey& survey,
                        std::span<const Entry* const> tables) {
  constexpr int64_t kMostInText = 50;
  const std::string owner(tables.front()->table.owner);
  const bool all_folded = std::ranges::all_of(
      tables, [&](const Entry* entry) { return Item{survey, *entry, news}.is_folded(); });
  Json listed = Json::array();
  std::string lines;
  int64_t count = 0;
  for (const Entry* entry : tables) {
    const Item item = {survey, *entry, news};
    listed.push_back(item.ToJson());
    if ((item.is_folded() && !all_folded) || ++count > kMostInText) continue;
    lines += fmt::format("{}\n    {}\n", text::Printable(item.Sentence()),
                         text::Printable(item.KeepWith()));
  }
  if (count > kMostInText) {
    lines += fmt::format("There are {} more. SELECT * FROM tablegc.my_tables lists them all.\n",
                         text::FormatCount(count - kMostInText));
  }
  const std::string subject = text::Printable(SubjectOf(news, count, owner, database));
  const Json letter = {
      {"event", Name(news)},
      {"database", database},
      {"owner", owner},
      {"subject", subject},
      {"text", fmt::format("{}. To keep a table, run the statement below it as its owner.\n\n{}",
                           subject, lines)},
      {"tables", std::move(listed)}};
  return letter.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tablegc
