#include "service/core/survey/explain.h"

#include <set>

#include "common/advice.h"
#include "common/clock.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "service/core/judge/evidence.h"
#include "service/core/units/lineage.h"

namespace tablegc {
namespace {

std::string Dated(const Age& age) {
  switch (age.evidence) {
    case Evidence::kNone:
      break;
    case Evidence::kFirstSeen:
      return "it was first seen at " + FormatUtc(age.since);
    case Evidence::kFileTime:
      return "its file was last written at " + FormatUtc(age.since);
    case Evidence::kCommitTime:
      return "it was created at " + FormatUtc(age.since);
    case Evidence::kName:
      return "the date in its name ends at " + FormatUtc(age.since);
    case Evidence::kPartitionBound:
      return age.since == absl::InfiniteFuture() ? "its range has no end"
                                                 : "its range ends at " + FormatUtc(age.since);
  }
  return "nothing dates it";
}

std::string MissingEvidence(const Verdict& verdict, Kind kind) {
  if (verdict.rule == nullptr || verdict.age.evidence != Evidence::kNone) {
    if (!TraitsOf(kind).counts_use) {
      return fmt::format("the server counts no use of a {}, so nothing can prove it idle",
                         TraitsOf(kind).noun);
    }
    return "its use is unknown, because track_counts is off or a standby does not answer";
  }
  if (verdict.rule->age_from == AgeSource::kName) {
    return "its name has no valid date of the form " + verdict.rule->date_format->text();
  }
  if (verdict.rule->bound_format || !verdict.rule->bound_column.empty())
    return "it has no bound that its rule can read";
  return "it is not a partition by a range of a date or time column";
}

// Whether a standby is the last thing that keeps a rule from proving the table idle.
bool WaitsForStandby(const Entry& entry) {
  const auto& [table, verdict, root] = entry;
  return (verdict.reason == Reason::kNotIdle || verdict.reason == Reason::kNoEvidence) &&
         verdict.rule && verdict.rule->idle_for > absl::ZeroDuration() &&
         verdict.age.evidence != Evidence::kNone && table.traces &&
         IdleSince(table, *verdict.rule) == table.traces->unseen_until;
}

std::string WhyNotIdle(const Table& table, const Rule& rule) {
  if (rule.idle_for == absl::ZeroDuration()) {
    return fmt::format(
        "it was seen in use at {}, and rule {} keeps what was in use within the last {}",
        FormatUtc(table.sighting.used_at), rule.name,
        text::SpellDuration(rule.spares_use_within()));
  }
  return fmt::format("it is known to be idle only since {}, and rule {} waits {}",
                     FormatUtc(IdleSince(table, rule)), rule.name,
                     text::SpellDuration(rule.idle_for));
}

std::string WhyNotBack(const Table& table) {
  const Quarantine* mark = table.quarantine();
  if (mark == nullptr || mark->back.refusal.empty()) return "its restore has not finished";
  return "its restore failed: " + mark->back.refusal;
}

std::string DescribeDoubt(const Rule& rule, const Survey& survey) {
  const auto consulted = survey.registries.find(rule.name);
  if (consulted == survey.registries.end() || consulted->second.doubt.empty()) {
    return fmt::format("rule {} goes by its SQL, which only plans and runs ask", rule.name);
  }
  return fmt::format("rule {} is in doubt: {}", rule.name, consulted->second.doubt);
}

std::string DescribeTotal(const Rule& rule, const Survey& survey) {
  const auto total = survey.budgeted_bytes.find(rule.name);
  return total == survey.budgeted_bytes.end() ? ""
                                              : ", and selects " + text::FormatBytes(total->second);
}

std::string WhyNotArchived(const Table& table, const Survey& survey) {
  const Archiving* latest = table.archiving();
  if (latest != nullptr && !latest->error.empty())
    return "its archive has failed: " + latest->error;
  if (table.is_dumped()) return "the restore from its archive has yet to be rehearsed";
  const std::string writer = ArchiveOf(table, survey.policies()).configuration;
  return (writer.empty() ? "the service" : "configuration " + writer) +
         " has yet to archive it as it is now";
}

// The cause, as a clause.
std::string Because(const Entry& entry, const Survey& survey) {
  const auto& [table, verdict, root] = entry;
  const Marks& marks = table.marks();
  if (!verdict.obstacle.empty()) return std::string(verdict.obstacle);
  if (WaitsForStandby(entry)) return DescribeUnseenStandby(survey);
  switch (verdict.reason) {
    case Reason::kUnmanaged:
      if (survey.policy->Manages(table.known_as().schema))
        return "it is in a quarantine that is not this sweep's to end";
      return fmt::format("schema {} is not in managed_schemas", Display(table.known_as().schema));
    case Reason::kHeld:
      return fmt::format("{} put a hold on it at {}{}", marks.hold->caller,
                         FormatUtc(marks.hold->since),
                         marks.hold->note.empty() ? "" : " (" + marks.hold->note + ")");
    case Reason::kLeased:
      return fmt::format("it is leased{} until {}",
                         marks.lease->owner.empty() ? "" : " by " + marks.lease->owner,
                         FormatUtc(marks.lease->end));
    case Reason::kLeaseGrace:
      return "its lease ran out while the service or the server was away, and can be renewed "
             "until " +
             FormatUtc(verdict.due_at);
    case Reason::kExcluded:
      return "an exclusion names it";
    case Reason::kTooYoung:
      return fmt::format("{}, and rule {} waits {}", Dated(verdict.age), verdict.rule->name,
                         text::SpellDuration(verdict.rule->older_than));
    case Reason::kNotIdle:
      return WhyNotIdle(table, *verdict.rule);
    case Reason::kNoEvidence:
      return MissingEvidence(verdict, table.kind);
    case Reason::kAmongNewest:
      return fmt::format("rule {} keeps the last {} of its family", verdict.rule->name,
                         verdict.rule->keep_last);
    case Reason::kRegistered:
      return fmt::format(
          fmt::runtime(table.findings.named_as_live ? "unless_in of rule {} names it as live"
                                                    : "only_in of rule {} does not name it"),
          verdict.rule->name);
    case Reason::kRegistryInDoubt:
      return DescribeDoubt(*verdict.rule, survey);
    case Reason::kWithinBudget:
      return fmt::format("rule {} keeps {} of what was used last{}", verdict.rule->name,
                         text::FormatBytes(*verdict.rule->keep_size),
                         DescribeTotal(*verdict.rule, survey));
    case Reason::kNotArchived:
      return WhyNotArchived(table, survey);
    case Reason::kAttached:
      return fmt::format(
          "it has been attached to {} since it was leased, so it may be live data now",
          survey.Find(table.parent()) ? Display(survey.Find(table.parent())->table.name)
                                      : "a parent");
    case Reason::kUnregistered:
      return fmt::format(
          "it meets rule {}, whose {}; {}", verdict.rule->name,
          verdict.rule->only_in.empty() ? "unless_in does not name it" : "only_in names it",
          Dated(verdict.age));
    case Reason::kOverBudget:
      return fmt::format("rule {} keeps {}{}; this was last seen in use at {} or before",
                         verdict.rule->name, text::FormatBytes(*verdict.rule->keep_size),
                         DescribeTotal(*verdict.rule, survey),
                         FormatUtc(table.sighting.idle_since));
    case Reason::kReportOnly:
      return fmt::format("it meets rule {}, which only reports{}", verdict.rule->name,
                         survey.would_block.contains(entry.oid())
                             ? "; also, " + survey.would_block.at(entry.oid())
                             : "");
    case Reason::kQuarantined:
      return "it is in quarantine until " + FormatUtc(verdict.due_at);
    case Reason::kRenamed:
      if (marks.lease->name.schema.empty())
        return "since a restore, its lease may be another table's";
      return fmt::format("it was leased as {} and has been renamed, so it may be live data now",
                         Display(marks.lease->name));
    case Reason::kUsedInQuarantine:
      return "it has been read, written or renamed in quarantine";
    case Reason::kReturning:
      return WhyNotBack(table);
    case Reason::kUnfinished:
      return fmt::format("run {} began to take it away", table.quarantine()->run);
    case Reason::kRule:
      return fmt::format("it meets rule {}; {}", verdict.rule->name, Dated(verdict.age));
    case Reason::kLeaseEnded:
      return fmt::format("its lease {} at {}", verdict.lease->released ? "was released" : "ended",
                         FormatUtc(verdict.lease->end));
    case Reason::kQuarantineEnded:
      if (table.quarantine()->released) return "it was released from its quarantine";
      return "its quarantine ended at " + FormatUtc(verdict.due_at);
    default:
      return "no rule matches it, and it has no lease";
  }
}

std::string_view Remedy(const Verdict& verdict) {
  switch (verdict.reason) {
    case Reason::kReportOnly:
      return "Set the rule's action to quarantine or drop.";
    case Reason::kRenamed:
      return "Unregister it to keep it, or register it again.";
    case Reason::kAttached:
      return "Unregister it to keep it. To have it dropped from its parent, unregister it and then "
             "register it again.";
    case Reason::kRegistered:
      if (verdict.state != State::kFlagged) return "";
      [[fallthrough]];
    case Reason::kUsedInQuarantine:
      return "Restore it, or release it by its name in quarantine to have it dropped.";
    case Reason::kReturning:
      return "It does not expire. Restore it again.";
    case Reason::kDependent:

      return "Remove what depends on it, or hold the table.";
    case Reason::kPartitionInUse:
      return "It goes with its parent, or once its range is over.";
    case Reason::kExtension:
      return "Exclude it, or remove it by the extension's own means.";
    case Reason::kReplicated:
      return "Exclude it; or take it out of the publication, and refresh the subscriptions.";
    case Reason::kUnsupported:
      return "Drop that by hand.";
    case Reason::kNamedInCode:
      return "Restore it, or remove the reference.";
    case Reason::kNotArchived:
      return "Archives are written after each survey. To drop it without one, use `tablegc "
             "waive-archive`.";
    case Reason::kUnreadableName:
      return "Rename or drop it by hand.";
    case Reason::kBusySession:
      return "A session reports between two of its transactions, and when it ends.";
    case Reason::kLocked:
    case Reason::kLiveTableBusy:
    case Reason::kChanged:
    case Reason::kServerError:
      return "The next run tries again.";
    default:
      return "";
  }
}

// For a unit that a member keeps, which no rule and no lease makes due.
std::string RemedyForMember(const Entry& root, const Entry& member, const Policy& policy) {
  const Reason reason = member.verdict.reason;
  const bool unselected = reason == Reason::kNoRule || (reason == Reason::kAmongNewest &&
                                                        member.verdict.rule == root.verdict.rule);
  const Verdict& verdict = root.verdict;
  if (unselected && verdict.lease != nullptr && verdict.lease->take_along.empty()) {
    return fmt::format(
        "To take all of its partitions, whatever their names, lease {} again with take_along ({}).",
        Display(root.table.name), advice::kTakePartitions);
  }
  if (unselected && verdict.rule != nullptr && verdict.rule->take_along.empty()) {
    return fmt::format("To take all of its partitions, whatever their names, {}.",
                       policy.is_sweep
                           ? fmt::format("add {}", advice::kTakePartitions)
                           : "set take_along: [partitions] in rule " + verdict.rule->name);
  }
  return fmt::format("The tree goes once that table is due or detached. To keep it, hold {}.",
                     Display(root.table.name));
}

// A tie that keeps the member's whole schema, as a sentence with its remedy.
std::string DescribeLink(const Tie& tie, const Table& member) {
  const std::string name = Mention(member);
  if (tie.by_name) return fmt::format("For {}, {}: remove that reference.", name, tie.what);
  switch (tie.kind) {
    case TieKind::kDependent:
      return fmt::format(
          "Outside it, {0} needs {1}: drop or change that, or move {1} to a schema that stays.",
          tie.what, name);
    case TieKind::kChild:
      return fmt::format("Outside it, {} belongs to {}: detach it.", tie.what, name);
    case TieKind::kShared:
      return fmt::format("Across its edge, {}: part the two, or move one of them.", tie.what);
    case TieKind::kExtension:
    case TieKind::kFeedsLive:
      return fmt::format("For {}, {}: drop the extension, or move it to another schema.", name,
                         tie.what);
    case TieKind::kReplicated:
      return fmt::format("For {}, {}: take it out of the replication.", name, tie.what);
    default:
      return fmt::format("For {}, {}: drop that by hand.", name, tie.what);
  }
}

std::string ExplainByObstructions(const Survey& survey, const Table& schema,
                                  std::span<const Obstruction> obstructions) {
  constexpr size_t kMaxShown = 50;
  std::vector<std::string> sentences;
  std::set<std::string> told;
  for (const auto& [oid, tie, role, grants] : obstructions) {
    const Table& member = survey.Find(oid)->table;
    std::string sentence = tie ? DescribeLink(*tie, member)
                               : fmt::format("Role {} may not drop {}. Run: {}", Display(role),
                                             Mention(member), fmt::join(grants, " "));
    // One member stands for its whole extension.
    if (told.insert(tie && tie->kind == TieKind::kExtension ? tie->what : sentence).second)
      sentences.push_back(std::move(sentence));
  }
  const std::span<const std::string> links = sentences;
  const size_t shown = std::min(links.size(), kMaxShown);
  return fmt::format(
      "{} stays whole. {}{}", Mention(schema), fmt::join(links.first(shown), " "),
      shown < links.size() ? fmt::format(" There are {} more.", links.size() - shown) : "");
}

std::string Remedy(const Entry& entry, const Survey& survey) {
  const Entry* keeper = survey.Find(entry.verdict.blocker);
  if (WaitsForStandby(entry) || (keeper && WaitsForStandby(*keeper)))
    return RemedyForUnseenStandby(survey);
  if (const Rule* rule = entry.verdict.rule; rule && entry.verdict.reason == Reason::kNamedInCode) {
    return fmt::format("Remove the reference. If that code makes such tables for itself, {}.",
                       survey.policy->is_sweep
                           ? fmt::format("add {}", advice::kAllowReferences)
                           : "set allow_references: true in rule " + rule->name);
  }
  const bool by_member = entry.verdict.reason == Reason::kDependent && !entry.table.quarantine() &&
                         entry.root != 0 && keeper && keeper->root == entry.root &&
                         !IsBlocking(keeper->verdict.reason);
  if (by_member && IsSchema(entry.root)) {
    return "The schema goes once that is due, or has been moved out of it.";
  }
  if (by_member) return RemedyForMember(*survey.Find(entry.root), *keeper, *survey.policy);
  if (const Rule* rule = entry.verdict.rule; rule && keeper && keeper->table.kind == Kind::kView &&
                                             keeper->verdict.reason == Reason::kNoRule &&
                                             !entry.table.quarantine() && !IsSchema(entry.root) &&
                                             !entry.verdict.Takes(TakeAlong::kViews)) {
    return fmt::format("{} To take its views with it, {}.", Remedy(entry.verdict),
                       survey.policy->is_sweep ? fmt::format("add {}", advice::kTakeViews)
                                               : "set take_along: [views] in rule " + rule->name);
  }
  if (IsSchema(entry.oid()) && entry.verdict.reason == Reason::kDependent) {
    if (keeper && keeper->table.quarantine() && !entry.table.quarantine()) {
      return "What keeps it is in quarantine. Restore that, or wait until it is dropped.";
    }
    return "Remove what keeps it, or hold the schema.";
  }
  return std::string(Remedy(entry.verdict));
}

}  // namespace

std::string DescribeLoss(const Survey& survey, const Entry& root) {
  const Unit unit = survey.UnitOf(root);
  const bool schema = unit.shape == Shape::kSchema;
  return fmt::format(
      "{} is incomplete: {} of its {} had been dropped or detached. `{}` lists those that tablegc "
      "dropped.",
      Mention(root.table), text::FormatCount(unit.lost),
      text::Plural(unit.lost + std::ssize(unit.members) - schema, schema ? "object" : "table"),
      advice::HistoryOfMembers(AsArgument(root.table.known_as())));
}

std::string Explain(const Entry& entry, const Survey& survey) {
  constexpr int kMaxLinks = 12;
  const Verdict& verdict = entry.verdict;
  if (const Unit unit = survey.UnitOf(entry); entry.has_members() && !unit.obstructions.empty())
    return ExplainByObstructions(survey, entry.table, unit.obstructions);
  std::string sentence = fmt::format("{} {}: {}", Mention(entry.table),
                                     verdict.due() ? "is due" : "stays", Because(entry, survey));
  if (verdict.due() && Quarantines(verdict.action) && !entry.table.quarantine()) {
    const Destination archive =
        DemandedArchive(entry.table, Ancestors(survey, entry.table), survey.policies());
    if (!archive.configuration.empty())
      sentence +=
          fmt::format("; configuration {} will archive it in quarantine", archive.configuration);
  }
  const Entry* link = survey.Find(verdict.blocker);
  for (int links = 0; link != nullptr; link = survey.Find(link->verdict.blocker)) {
    if (!link->is_tracked() && link->verdict.obstacle.empty() && link->table.kind != Kind::kTable)
      break;
    if (++links > kMaxLinks) {
      sentence += "; and so on";
      break;
    }
    sentence +=
        fmt::format("; {} {} because {}", Mention(link->table),
                    link->verdict.due() ? "has yet to go," : "stays", Because(*link, survey));
  }
  if (!sentence.ends_with(';') && !sentence.ends_with('.')) sentence += '.';
  // An obstacle may quote another table's explanation, with the same remedy.
  if (const std::string remedy = Remedy(entry, survey); !sentence.ends_with(remedy)) {
    sentence += fmt::format(" {}", remedy);
  }
  return sentence;
}

std::string DescribeUnseenStandby(const Survey& survey) {
  const auto& [streaming, name, until] = *survey.unseen_standbys;
  if (until == absl::InfiniteFuture())
    return fmt::format("tablegc cannot see the reads on standby {}, so no table is proven idle",
                       name);
  return fmt::format(
      "tablegc could not see the reads on standby {} until {}, so idleness counts from then", name,
      FormatUtc(until));
}

std::string RemedyForUnseenStandby(const Survey& survey) {
  const bool sweep = survey.policy->is_sweep;
  return fmt::format(
      "Give its connection string in {}. If nobody reads there, name it in {} instead.",
      sweep ? advice::kStandby : "`standbys`",
      sweep ? advice::kUnreadStandby : "`unread_standbys`");
}

std::string Mention(const Table& table) {
  return (table.kind == Kind::kSchema ? "schema " : "") + Display(table.known_as());
}

std::string AsArgument(const TableName& name) {
  return name.table.empty() ? advice::WholeSchema(Display(name)) : Display(name);
}

std::string Describe(const Blocker& blocker) {
  if (blocker.pid == 0) return "a prepared transaction";
  std::string details = blocker.autovacuum ? "autovacuum" : blocker.application;
  if (blocker.age > absl::ZeroDuration()) {
    details += fmt::format("{}in a transaction for {}", details.empty() ? "" : ", ",
                           text::FormatDuration(blocker.age));
  }
  return fmt::format("process {}{}", blocker.pid, details.empty() ? "" : " (" + details + ")");
}

std::string Obstacle(const Blocker& blocker) {
  return Describe(blocker) +
         (IsSchema(blocker.table) ? " is at work in it" : " holds a lock on it");
}

std::string LocksLiveTable(const TableName& live, const std::string& which) {
  return fmt::format("removing it locks {}, which {}", Display(live), which);
}

std::string HeldBy(const Blocker& blocker) { return Describe(blocker) + " holds"; }

}  // namespace tablegc
