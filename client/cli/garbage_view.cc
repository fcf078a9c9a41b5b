#include "client/cli/garbage_view.h"

#include <fmt/format.h>

#include <map>

#include "absl/strings/str_join.h"
#include "client/cli/words.h"
#include "client/client.h"
#include "common/name.h"
#include "common/text/printable.h"

namespace tablegc::cli {
namespace {

using text::FormatCount;
using text::Plural;

constexpr int kMaxShown = 10;
constexpr int kBarWidth = 16;

std::string Size(int64_t bytes, bool estimated) {
  return If(estimated, "~") + text::FormatBytes(bytes);
}

std::string Title(const v1::Family& family) {
  static const std::map<v1::Look, std::string_view> kNouns = {
      {v1::LOOK_COPIES, "backup table"},     {v1::LOOK_DATED, "dated table"},
      {v1::LOOK_NUMBERED, "numbered table"}, {v1::LOOK_PARTITIONS, "old partition"},
      {v1::LOOK_VERSIONS, "older version"},  {v1::LOOK_ABANDONED, "abandoned table"},
      {v1::LOOK_EMPTY, "empty table"},       {v1::LOOK_WRITTEN, "write-only table"},
      {v1::LOOK_UNUSED, "unused table"}};
  const std::string names = family.schema() + "." + family.glob();
  switch (family.look()) {
    case v1::LOOK_SCHEMAS:
      return fmt::format("{}: {} with {}", family.schema(),
                         Plural(family.schema_count(), "throwaway schema"),
                         Plural(family.table_count(), "table"));
    case v1::LOOK_LEFTOVERS:
      return fmt::format("{}: {} of {}", family.schema(), Plural(family.table_count(), "leftover"),
                         family.preset());
    case v1::LOOK_VIEWS:
      return fmt::format("{}: {}", names, Plural(family.view_count(), "unused view"));
    default:
      return fmt::format(
          "{}: {}{}", names,
          Plural(family.table_count(),
                 kNouns.contains(family.look()) ? kNouns.at(family.look()) : "table"),
          If(family.glob() == "*" && family.size_bytes() > 0, ", the largest " + family.largest()));
  }
}

std::string Ago(const google::protobuf::Timestamp& time, absl::Time now) {
  const int64_t days = (now - client::FromProto(time)) / absl::Hours(24);
  return FormatCount(std::max<int64_t>(0, days));
}

std::string Evidence(const v1::Family& family, absl::Time now) {
  std::string age = "age unknown";
  if (family.has_oldest_time() && (family.age_evidence() != v1::AGE_EVIDENCE_FIRST_SEEN ||
                                   Ago(family.oldest_time(), now) != "0")) {
    const std::string least = Ago(family.newest_time(), now);
    const std::string most = Ago(family.oldest_time(), now);
    age = fmt::format("{}{} days old by {}", If(least != most, least + " to "), most,
                      Word(family.age_evidence()));
  }
  const std::string use =
      family.has_idle_time() && Ago(family.idle_time(), now) != "0"
          ? fmt::format("idle for {} days", Ago(family.idle_time(), now))
      : family.has_last_read_time()
          ? fmt::format("last read {} days ago", Ago(family.last_read_time(), now))
      : family.read_count() > 0 ? FormatCount(family.read_count()) + " of them read at some time"
                                : "no reads counted";
  return fmt::format("{} confidence; {}; {}; owned by {}", Word(family.confidence()), use, age,
                     Sample({family.owner_roles().begin(), family.owner_roles().end()}));
}

Lines FamilyView(const v1::Family& family, int64_t largest_bytes, absl::Time now) {
  const double share =
      static_cast<double>(family.size_bytes()) / std::max<int64_t>(1, largest_bytes);
  const std::string head = fmt::format(
      "{:>8}  {} ", Size(family.size_bytes(), family.size_estimated()), Bar(share, kBarWidth, '.'));
  Lines lines = Wrap(Title(family), kSectionWidth - head.size(), std::string(head.size(), ' '));
  lines.front().insert(0, head);
  const std::string indent(kBarWidth / 2 + 2, ' ');
  const auto add = [&](const std::string& prose) {
    Append(lines, Wrap(prose, kSectionWidth - indent.size(), "  "), indent);
  };
  add(Evidence(family, now));
  std::vector<std::string> reasons;
  if (!family.evidence().empty()) reasons.push_back("For: " + family.evidence() + ".");
  if (!family.doubts().empty())
    reasons.push_back("Against: " + absl::StrJoin(family.doubts(), "; ") + ".");
  if (!reasons.empty()) add(absl::StrJoin(reasons, " "));
  return lines;
}

// Breaks a command between its arguments, so that it can be pasted from a terminal.
Lines CommandLines(const std::string& command, const std::vector<std::string>& options) {
  Lines lines = {command};
  for (const std::string& option : options) {
    if (lines.back().size() + option.size() + 3 > kSectionWidth) {
      lines.back() += " \\";
      lines.emplace_back(" ");
    }
    lines.back() += " " + option;
  }
  return lines;
}

// A month's quarantine covers the jobs that run once a month.
constexpr char kSuggestedQuarantine[] = "--quarantine 35d";

Lines SweepOf(const std::string& sweep, const std::string& option, const auto& names,
              std::vector<std::string> last) {
  if (names.empty()) return {};
  std::vector<std::string> options = {option};
  for (const std::string& name : names) options.push_back(ShellWord(name));
  options.insert(options.end(), last.begin(), last.end());
  options.emplace_back(kSuggestedQuarantine);
  return CommandLines(sweep, options);
}

// The commands come last, and the sweep last of all, so that they are still on the screen.
void AddNextSteps(const v1::SuggestRulesResponse& garbage, const ReportContext& context,
                  Lines& lines) {
  const std::string target = context.server + " --database " + ShellWord(garbage.database());
  if (garbage.watching_helps()) {
    AddSection(lines,
               "To settle doubts about use, store the counters now, and report again in two weeks:",
               CommandLines("tablegc watch", {target.substr(1)}));
  }
  const v1::SuggestedSweep& sweep = garbage.sweep();
  if (sweep.partial()) {
    AddSection(lines,
               "The sweeps below name only the largest findings. This lists all; give its tables "
               "to --from:",
               CommandLines("tablegc report", {(target + context.scope).substr(1),
                                               "--confidence high --csv >dead.csv"}));
  }
  const std::string command = "tablegc sweep" + target;
  AddSection(lines, "To preview a quarantine of the schemas that have high confidence:",
             SweepOf(command, "--whole-schema", sweep.whole_schemas(), {"--older-than 0s"}));
  std::vector<std::string> options;
  if (sweep.has_materialized_views()) options.emplace_back("--kinds table,materialized_view");
  if (sweep.signpost()) options.emplace_back("--signpost");
  AddSection(lines, "To preview a quarantine of the tables that have high confidence:",
             SweepOf(command, "--table", sweep.tables(), options));
  if (garbage.high().table_count() == 0)
    AddSection(lines, "", {"Nothing has high confidence, so no sweep is suggested."});
}

// The rules of the families that are shown.
Lines FirstRules(const std::string& yaml) {
  Lines lines = SplitLines(yaml);
  int rules = 0;
  lines.erase(std::ranges::find_if(lines,
                                   [&](const std::string& line) {
                                     return line.starts_with("  - ") && ++rules > kMaxShown;
                                   }),
              lines.end());
  return lines;
}

// Escapes a CSV cell so that a spreadsheet cannot take it for a formula. A table's name has its
// schema and SQL's quotes, so it never looks like a number or a formula.
std::string Cell(const std::string& raw) {
  std::string cell = text::Printable(raw);
  if (cell.find_first_of("=+-@ ") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
}

std::string Utc(const google::protobuf::Timestamp& time) {
  return If(time.seconds() != 0,
            absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", client::FromProto(time), absl::UTCTimeZone()));
}

}  // namespace

std::vector<std::string> Headlines(const v1::SuggestRulesResponse& garbage) {
  const auto amount = [&](const v1::Share& share) -> std::string {
    if (share.table_count() == 0) return "nothing";
    return fmt::format("{} in {}",
                       Size(share.size_bytes(), garbage.size_estimated() && share.size_bytes() > 0),
                       Plural(share.table_count(), "table"));
  };
  if (garbage.all().table_count() + garbage.quarantined().table_count() == 0)
    return {fmt::format("There are no such tables in {}.", Display(garbage.database()))};
  v1::Share dead;
  dead.set_table_count(garbage.high().table_count() + garbage.medium().table_count());
  dead.set_size_bytes(garbage.high().size_bytes() + garbage.medium().size_bytes());
  std::vector<std::string> sentences = {
      fmt::format("{}% of {} looks dead: {}, out of {}.",
                  100 * dead.size_bytes() / std::max<int64_t>(1, garbage.all().size_bytes()),
                  Display(garbage.database()), amount(dead), amount(garbage.all())),
      fmt::format("Of that, {} has high confidence.{}", amount(garbage.high()),
                  If(garbage.low().table_count() > 0,
                     " Another " + amount(garbage.low()) + " is in doubt.")),
      fmt::format("In quarantine: {}.", amount(garbage.quarantined()))};
  if (garbage.has_count_start_time()) {
    const absl::Duration counted =
        client::FromProto(garbage.time()) - client::FromProto(garbage.count_start_time());
    sentences.back() += fmt::format(
        " The server's counters have been running for {}.",
        counted < absl::Hours(24) ? "less than a day" : Plural(counted / absl::Hours(24), "day"));
  }
  sentences.insert(sentences.end(), garbage.notes().begin(), garbage.notes().end());
  if (!garbage.unseen_standby().empty()) {
    sentences.push_back(
        fmt::format("Reads on the standby {} are not counted, so nothing has high confidence. Run "
                    "report with --standby and the standby's connection string. If nobody reads "
                    "there, give its name with --unread-standby instead.",
                    garbage.unseen_standby()));
  }
  return sentences;
}

Lines GarbageView(const v1::SuggestRulesResponse& garbage, const ReportContext& context) {
  Lines lines = Paragraphs(Headlines(garbage));
  Lines families;
  const int shown = std::min(garbage.families_size(), kMaxShown);
  for (int i = 0; i < shown; ++i)
    Append(families, FamilyView(garbage.families(i), garbage.families(0).size_bytes(),
                                client::FromProto(garbage.time())));
  AddSection(lines, "",
             shown == 0 ? Lines{"Nothing looks like garbage."}
                        : WithRest(families, shown, garbage.family_count(),
                                   " families, all smaller; --csv and --html have them"));
  if (!garbage.rules_yaml().empty()) {
    AddSection(lines, "",
               {"# Rules to start from. They only report, until you change their action."});
    Append(lines, FirstRules(garbage.rules_yaml()));
  }
  AddNextSteps(garbage, context, lines);
  return lines;
}

Lines GarbageAsCsv(const v1::SuggestRulesResponse& garbage) {
  Lines lines = {
      "table_name,kind,family,look,confidence,size_bytes,size_estimated,dated,dated_by,read,last_"
      "read,owner,blocker,idle_since,evidence,doubts"};
  for (const v1::Family& family : garbage.families()) {
    const std::string name =
        Cell(family.schema() + "." + (family.preset().empty() ? family.glob() : family.preset()));
    for (const v1::FamilyMember& member : family.members()) {
      lines.push_back(fmt::format(
          "{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}", Cell(member.name()),
          Word(member.kind()), name, Word(family.look()), Word(family.confidence()),
          member.size_bytes(), member.size_estimated(), Utc(member.age_time()),
          Word(member.age_evidence()), member.read(), Utc(member.last_read_time()),
          Cell(Display(member.owner_role())), Cell(member.blocker()), Utc(member.idle_time()),
          Cell(member.evidence()), Cell(absl::StrJoin(member.doubts(), ". "))));
    }
  }
  return lines;
}

Result Suggest(const Invocation& invocation, const ReportContext& context) {
  return invocation.Present(
      invocation.client().SuggestRules(invocation.NewRequest<v1::SuggestRulesRequest>()),
      [&](const auto& garbage) { return GarbageView(garbage, context); });
}

}  // namespace tablegc::cli
