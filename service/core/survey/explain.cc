#include "service/core/survey/explain.h"

#include <set>

#include "common/clock.h"
#include "common/remedy.h"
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
  return "nothing shows how old it is";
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
    return fmt::format("it was seen in use at {}, and {} keeps what was in use within the last {}",
                       FormatUtc(table.sighting.used_at), rule.title(),
                       text::SpellDuration(rule.spares_use_within()));
  }
  return fmt::format("it is known to be idle only since {}, and {} waits {}",
                     FormatUtc(IdleSince(table, rule)), rule.title(),
                     text::SpellDuration(rule.idle_for));
}

std::string WhyNotBack(const Table& table) {
  const Quarantine* mark = table.quarantine();
  if (mark == nullptr || mark->back.refusal.empty()) return "its restore has not finished";
  return "its restore failed: " + mark->back.refusal;
}

std::string DescribeDoubt(const Table& table, const Rule& rule, const Survey& survey) {
  if (table.findings.list_gap == ListGap::kOtherSchemas) {
    return fmt::format(
        "{} has no model in any schema that the rule selects, so it may be the manifest of another "
        "target",
        rule.unless_listed);
  }
  if (table.findings.list_gap == ListGap::kNothingInSchema) {
    return fmt::format("{} has no model in schema {}, so it cannot say what is live there",
                       rule.unless_listed, Display(table.name.schema));
  }
  if (table.findings.list_gap == ListGap::kNewer) {
    return fmt::format("it may be newer than {}, and so stays until that file is written again",
                       rule.unless_listed);
  }
  const auto consulted = survey.registries.find(rule.name);
  if (consulted == survey.registries.end() || consulted->second.doubt.empty()) {
    return fmt::format(
        "{} depends on a registry or a list, which tablegc consults only for a plan or a run",
        rule.title());
  }
  return fmt::format("{} is in doubt: {}", rule.title(), consulted->second.doubt);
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
         " has yet to archive its present contents";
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
        return "it is in a quarantine that this sweep may not end";
      return fmt::format("schema {} is not in managed_schemas", Display(table.known_as().schema));
    case Reason::kHeld:
      return fmt::format(
          "{} put a hold on it at {}{}{}", marks.hold->caller, FormatUtc(marks.hold->since),
          marks.hold->until == absl::InfiniteFuture() ? ""
                                                      : ", until " + FormatUtc(marks.hold->until),
          marks.hold->note.empty() ? "" : " (" + marks.hold->note + ")");
    case Reason::kLeased:
      return fmt::format("it is leased{} until {}",
                         marks.lease->owner.empty() ? "" : " by " + marks.lease->owner,
                         FormatUtc(marks.lease->end));
    case Reason::kLeaseGrace:
      return "its lease ran out while the service or the server was away or overloaded, and can be "
             "renewed until " +
             FormatUtc(verdict.due_at);
    case Reason::kExcluded:
      return "an exclusion names it";
    case Reason::kTooYoung:
      return fmt::format("{}, and {} waits {}", Dated(verdict.age), verdict.rule->title(),
                         text::SpellDuration(verdict.rule->older_than));
    case Reason::kNotIdle:
      return WhyNotIdle(table, *verdict.rule);
    case Reason::kNoEvidence:
      return MissingEvidence(verdict, table.kind);
    case Reason::kAmongNewest:
      return fmt::format("{} keeps the last {} of its family", verdict.rule->title(),
                         verdict.rule->keep_last);
    case Reason::kRegistered:
      if (!table.findings.named_as_live)
        return fmt::format("only_in of {} does not name it", verdict.rule->title());
      return fmt::format("{} of {} names it as live", verdict.rule->live_source().key(),
                         verdict.rule->title());
    case Reason::kRegistryInDoubt:
      return DescribeDoubt(table, *verdict.rule, survey);
    case Reason::kWithinBudget:
      return fmt::format("{} keeps {} of the most recently used tables{}", verdict.rule->title(),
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
      return fmt::format("it meets {}, whose {}; {}", verdict.rule->title(),
                         verdict.rule->only_in.empty()
                             ? fmt::format("{} does not name it", verdict.rule->live_source().key())
                             : "only_in names it",
                         Dated(verdict.age));
    case Reason::kOverBudget:
      return fmt::format("{} keeps {}{}; it was last seen in use at {} or before",
                         verdict.rule->title(), text::FormatBytes(*verdict.rule->keep_size),
                         DescribeTotal(*verdict.rule, survey),
                         FormatUtc(table.sighting.idle_since));
    case Reason::kReportOnly:
      return fmt::format("it meets {}, which only reports{}", verdict.rule->title(),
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
      if (table.signpost() && table.signpost()->asked)
        return "someone has tried to use it by its old name since it went into quarantine";
      return "it has been read, written or renamed in quarantine";
    case Reason::kReturning:
      return WhyNotBack(table);
    case Reason::kUnfinished:
      return fmt::format("run {} began to take it away", table.quarantine()->run);
    case Reason::kRule:
      return fmt::format("it meets {}; {}", verdict.rule->title(), Dated(verdict.age));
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

std::optional<RemedyKind> UsualRemedy(const Verdict& verdict) {
  switch (verdict.reason) {
    case Reason::kReportOnly:
      return RemedyKind::kSetAction;
    case Reason::kRenamed:
      return RemedyKind::kRegisterAgain;
    case Reason::kAttached:
      return RemedyKind::kRegisterAttached;
    case Reason::kRegistered:
      if (verdict.state != State::kFlagged) return std::nullopt;
      [[fallthrough]];
    case Reason::kUsedInQuarantine:
      return RemedyKind::kRestoreOrRelease;
    case Reason::kReturning:
      return RemedyKind::kRestoreAgain;
    case Reason::kDependent:
      return RemedyKind::kRemoveDependents;
    case Reason::kPartitionInUse:
      return RemedyKind::kWaitForRange;
    case Reason::kExtension:
      return RemedyKind::kRemoveThroughExtension;
    case Reason::kReplicated:
      return RemedyKind::kUnpublish;
    case Reason::kUnsupported:
      return RemedyKind::kDropByHand;
    case Reason::kNamedInCode:
      if (verdict.rule == nullptr) return RemedyKind::kRestoreOrRemoveReference;
      return verdict.rule->name == kByHand ? std::nullopt
                                           : std::optional(RemedyKind::kAllowReferences);
    case Reason::kNotArchived:
      return RemedyKind::kWaiveArchive;
    case Reason::kUnreadableName:
      return RemedyKind::kRenameByHand;
    case Reason::kBusySession:
      return RemedyKind::kWaitForSession;
    case Reason::kLocked:
    case Reason::kLiveTableBusy:
    case Reason::kChanged:
    case Reason::kServerError:
      return RemedyKind::kWaitForNextRun;
    default:
      return std::nullopt;
  }
}

Remedy RemedyAbout(const Entry& entry, RemedyKind kind) {
  Remedy remedy = Remedy::For(kind, entry.table.name);
  if (entry.verdict.rule) remedy.rule = entry.verdict.rule->name;
  return remedy;
}

// For a unit that stays because neither a rule nor a lease makes this member due.
Remedy RemedyForMember(const Entry& root, const Entry& member) {
  const Verdict& verdict = root.verdict;
  const Reason reason = member.verdict.reason;
  const bool unselected = reason == Reason::kNoRule ||
                          (reason == Reason::kAmongNewest && member.verdict.rule == verdict.rule);
  const bool takes_nothing = (verdict.lease && verdict.lease->take_along.empty()) ||
                             (verdict.rule && verdict.rule->take_along.empty());
  const bool could_take_it = ShapeOf(root) == Shape::kTree && unselected && takes_nothing;
  return RemedyAbout(root,
                     could_take_it ? RemedyKind::kTakePartitions : RemedyKind::kWaitForMember);
}

// Describes a tie that prevents the removal of the member's whole schema, as a sentence
// with a remedy.
std::string DescribeLink(const Tie& tie, const Table& member) {
  const std::string name = Mention(member);
  if (tie.by_name) return fmt::format("For {}, {}: remove that reference.", name, tie.what);
  switch (tie.kind) {
    case TieKind::kDependent:
      return fmt::format(
          "Outside the schema, {0} needs {1}: drop or change that object, or move {1} to a schema "
          "that stays.",
          tie.what, name);
    case TieKind::kChild:
      return fmt::format("Outside the schema, {} belongs to {}: detach the child table.", tie.what,
                         name);
    case TieKind::kShared:
      return fmt::format(
          "The schema is linked to another schema, because {}: remove that link, or move one of "
          "the two objects.",
          tie.what);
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
      "{} stays, with everything in it. {}{}", Mention(schema), fmt::join(links.first(shown), " "),
      shown < links.size() ? fmt::format(" There are {} more.", links.size() - shown) : "");
}

std::vector<Remedy> RemediesFor(const Entry& entry, const Survey& survey) {
  const auto& [table, verdict, root] = entry;
  const Entry* keeper = survey.Find(verdict.blocker);
  if (WaitsForStandby(entry) || (keeper && WaitsForStandby(*keeper)))
    return {{RemedyKind::kNameStandby}};
  const std::optional<RemedyKind> usual = UsualRemedy(verdict);
  if (!usual && keeper == nullptr) return {};
  const bool live_and_kept = keeper != nullptr && !table.quarantine();
  if (live_and_kept && verdict.reason == Reason::kDependent) {
    if (root != 0 && keeper->root == root && !IsBlocking(keeper->verdict.reason))
      return {RemedyForMember(*survey.Find(root), *keeper)};
    if (IsSchema(entry.oid()) && keeper->table.quarantine())
      return {RemedyAbout(entry, RemedyKind::kWaitForQuarantine)};
  }
  std::vector<Remedy> remedies;
  if (usual) remedies.push_back(RemedyAbout(entry, *usual));
  if (live_and_kept && verdict.rule && !verdict.Takes(TakeAlong::kViews) &&
      ShapeOf(entry) != Shape::kSchema && keeper->table.kind == Kind::kView &&
      keeper->verdict.reason == Reason::kNoRule) {
    remedies.push_back(RemedyAbout(entry, RemedyKind::kTakeViews));
  }
  return remedies;
}

}  // namespace

std::string DescribeLoss(const Survey& survey, const Entry& root) {
  const Unit unit = survey.UnitOf(root);
  const bool schema = unit.shape == Shape::kSchema;
  return fmt::format(
      "{} is incomplete: {} of its {} had been dropped or detached.", Mention(root.table),
      text::FormatCount(unit.lost),
      text::Plural(unit.lost + std::ssize(unit.members) - schema, schema ? "object" : "table"));
}

Advice Advise(const Entry& entry, const Survey& survey) {
  constexpr int kMaxLinks = 12;
  const Verdict& verdict = entry.verdict;
  if (const Unit unit = survey.UnitOf(entry); entry.has_members() && !unit.obstructions.empty())
    return {ExplainByObstructions(survey, entry.table, unit.obstructions)};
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
  return {std::move(sentence), RemediesFor(entry, survey)};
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

std::string Mention(const TableName& name) {
  return (name.table.empty() ? "schema " : "") + Display(name);
}

std::string Mention(const Table& table) { return Mention(table.known_as()); }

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
         (IsSchema(blocker.table) ? " holds a lock on an object in it" : " holds a lock on it");
}

std::string LocksLiveTable(const TableName& live, const std::string& which) {
  return fmt::format("removing it locks {}, which {}", Display(live), which);
}

std::string HeldBy(const Blocker& blocker) { return Describe(blocker) + " holds"; }

}  // namespace tablegc
