#include "common/remedy.h"

#include <algorithm>

#include "absl/strings/cord.h"
#include "absl/strings/str_split.h"
#include "common/status.h"
#include "fmt/format.h"

namespace tablegc {
namespace {

constexpr char kRemediesPayload[] = "tablegc/remedies";

// How the reader names the remedy's table or schema in a request or in a command.
std::string Target(const Remedy& remedy, Reader reader) {
  const bool api = reader == Reader::kApi;
  if (remedy.table_id != 0) return fmt::format("{} {}", api ? "table_id" : "--id", remedy.table_id);
  if (remedy.whole_schema.empty()) return remedy.table;
  return fmt::format("{} {}", api ? "whole_schema" : "--whole-schema", remedy.whole_schema);
}

// How the reader changes the remedy's rule.
std::string ChangeRule(const Remedy& remedy, Reader reader, std::string_view setting,
                       std::string_view option) {
  const bool by_hand = remedy.rule == kByHand;
  if (by_hand && reader == Reader::kApi) return fmt::format("set {} in the request", setting);
  if (by_hand || reader == Reader::kSweep) return fmt::format("add {}", option);
  return fmt::format("set {} in rule {}", setting, remedy.rule);
}

std::string TakePartitions(const Remedy& remedy, Reader reader) {
  const std::string how =
      !remedy.rule.empty()
          ? ChangeRule(remedy, reader, "take_along: [partitions]", "--take-along partitions")
          : fmt::format(
                "lease {} again with {}", remedy.table,
                reader == Reader::kApi ? "partitions in take_along" : "--take-along partitions");
  return fmt::format("To take all of its partitions, whatever their names, {}.", how);
}

std::string RestoreUnderNewName(const Remedy& remedy, Reader reader) {
  const std::string target = Target(remedy, reader);
  const bool api = reader == Reader::kApi;
  return fmt::format("To give it another name, restore with {}{}{}.", target,
                     target.empty() ? ""
                     : api          ? " and "
                                    : " ",
                     api ? "new_name" : "--as NEW_NAME");
}

}  // namespace

Remedy Remedy::For(RemedyKind kind, const TableName& name) {
  Remedy remedy = {kind};
  (name.table.empty() ? remedy.whole_schema : remedy.table) = Display(name);
  return remedy;
}

std::string InWords(const Remedy& remedy, Reader reader) {
  const bool api = reader == Reader::kApi;
  const bool sweep = reader == Reader::kSweep;
  const bool schema = !remedy.whole_schema.empty();
  const std::string exclude_it = sweep ? "Leave it out with --exclude" : "Exclude it";
  switch (remedy.kind) {
    case RemedyKind::kSetAction:
      return "Set the rule's action to quarantine or drop.";
    case RemedyKind::kRegisterAgain:
      return "Unregister it to keep it, or register it again.";
    case RemedyKind::kRegisterAttached:
      return "Unregister it to keep it. To have it dropped from its parent, unregister it and then "
             "register it again.";
    case RemedyKind::kRestoreOrRelease:
      return "Restore it, or release it by its name in quarantine to have it dropped.";
    case RemedyKind::kRestoreAgain:
      return "It does not expire. Restore it again.";
    case RemedyKind::kRemoveDependents:
      return fmt::format("Remove what {} it, or {}.", schema ? "keeps" : "depends on",
                         sweep    ? "leave it out with --exclude"
                         : schema ? "hold the schema"
                                  : "hold the table");
    case RemedyKind::kWaitForRange:
      return "It goes with its parent, or once its range is over.";
    case RemedyKind::kRemoveThroughExtension:
      return exclude_it + ", or remove it by the extension's own means.";
    case RemedyKind::kUnpublish:
      return exclude_it + "; or take it out of the publication, and refresh the subscriptions.";
    case RemedyKind::kDropByHand:
      return "Drop that object by hand.";
    case RemedyKind::kRestoreOrRemoveReference:
      return "Restore it, or remove the reference.";
    case RemedyKind::kWaiveArchive:
      return fmt::format(
          "Archives are written after each survey. To drop it without an archive, use {}.",
          api ? "WaiveArchives" : "`tablegc waive-archive`");
    case RemedyKind::kRenameByHand:
      return "Rename or drop it by hand.";
    case RemedyKind::kWaitForSession:
      return "A session reports its use of tables between two of its transactions, and when it "
             "ends.";
    case RemedyKind::kWaitForNextRun:
      return sweep ? "Repeat the command to try again." : "The next run tries again.";
    case RemedyKind::kTakePartitions:
      return TakePartitions(remedy, reader);
    case RemedyKind::kTakeViews:
      return fmt::format("To take its views with it, {}.",
                         ChangeRule(remedy, reader, "take_along: [views]", "--take-along views"));
    case RemedyKind::kWaitForMember:
      if (schema)
        return "The schema is collected once that object is due, or has been moved out of the "
               "schema.";
      return fmt::format(
          "The tree is collected once that table is due or detached. To keep it, hold {}.",
          remedy.table);
    case RemedyKind::kWaitForQuarantine:
      return "The object that prevents the drop is in quarantine. Restore that object, or wait "
             "until it is dropped.";
    case RemedyKind::kAllowReferences:
      return fmt::format(
          "Remove the reference. If that code makes such tables for itself, {}.",
          ChangeRule(remedy, reader, "allow_references: true", "--allow-references"));
    case RemedyKind::kNameStandby:
      return fmt::format(
          "Give its connection string in {}. If nobody reads there, name it in {} instead.",
          sweep ? "--standby" : "`standbys`", sweep ? "--unread-standby" : "`unread_standbys`");
    case RemedyKind::kListMembers:
      if (api) return "The history of its members lists those that tablegc dropped.";
      return fmt::format("`tablegc history {} --members` lists those that tablegc dropped.",
                         Target(remedy, reader));
    case RemedyKind::kListFlagged:
      return api ? "List the tables whose state is flagged."
                 : "`tablegc list --state flagged` shows what is flagged.";
    case RemedyKind::kApprove:
      return api ? "Check the plan, then approve the run."
                 : "Check the plan, then confirm it on a terminal or run with --approve.";
    case RemedyKind::kGiveToken:
      return api ? "Send a bearer token in the authorization header."
                 : "Give --token-file, or TABLEGC_TOKEN.";
    case RemedyKind::kRestoreUnderNewName:
      return RestoreUnderNewName(remedy, reader);
    case RemedyKind::kChooseGeneration:
      return fmt::format("For the one that run {} took, restore {}.", remedy.run,
                         Target(remedy, reader));
    case RemedyKind::kRestoreRowsOnly:
      return fmt::format("To get only its rows, restore with {}.",
                         api ? "rows_only" : "--rows-only");
    case RemedyKind::kDateByName:
      return fmt::format("To go by the dates in names, {}.",
                         sweep ? "add --date-format" : "set date_format in the rule");
    case RemedyKind::kGiveConfiguration:
      return api ? "A run needs that configuration file." : "A run needs --config.";
    case RemedyKind::kRelease:
      return fmt::format("To have it dropped now, release {}.", Target(remedy, reader));
  }
  return "";
}

std::string InWords(const Advice& advice, Reader reader) {
  std::string text = advice.cause;
  for (const Remedy& remedy : advice.remedies) {
    if (!text.empty()) text += text.ends_with('.') || text.ends_with(';') ? " " : ". ";
    text += InWords(remedy, reader);
  }
  return text;
}

void AddRemedies(std::span<const Remedy> more, std::vector<Remedy>& all) {
  for (const Remedy& remedy : more) {
    if (std::ranges::count(all, remedy) == 0) all.push_back(remedy);
  }
}

// The payload has six fields for each remedy. Each ends with a zero byte, which no name contains.
absl::Status WithRemedies(absl::Status error, std::span<const Remedy> remedies) {
  std::string payload;
  for (const auto& [kind, table, whole_schema, table_id, rule, run] : remedies) {
    payload += fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}{6}{0}", '\0', Name(kind), table,
                           whole_schema, table_id, rule, run);
  }
  error.SetPayload(kRemediesPayload, absl::Cord(payload));
  return error;
}

Advice AdviceIn(const absl::Status& error) {
  Advice advice = {Message(error)};
  const std::vector<std::string> fields =
      absl::StrSplit(std::string(error.GetPayload(kRemediesPayload).value_or(absl::Cord())), '\0');
  for (size_t i = 0; i + 6 < fields.size(); i += 6) {
    advice.remedies.push_back({*FromName<RemedyKind>(fields[i]), fields[i + 1], fields[i + 2],
                               static_cast<uint32_t>(std::stoul(fields[i + 3])), fields[i + 4],
                               std::stoll(fields[i + 5])});
  }
  return advice;
}

}  // namespace tablegc
