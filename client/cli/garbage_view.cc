#include "client/cli/garbage_view.h"

#include <fmt/format.h>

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
  const std::string names = family.schema() + "." + family.glob();
  const std::string tables = Plural(family.table_count(), "table");
  switch (family.look()) {
    case v1::LOOK_SCHEMAS:
      return fmt::format("{}: {} with {}", family.schema(),
                         Plural(family.schema_count(), "throwaway schema"), tables);
    case v1::LOOK_LEFTOVERS:
      return fmt::format("{}: {} of {}", family.schema(), Plural(family.table_count(), "leftover"),
                         family.preset());
    case v1::LOOK_COPIES:
      return fmt::format("{}: {}", names, Plural(family.table_count(), "backup table"));
    case v1::LOOK_PARTITIONS:
      return fmt::format("{}: {}", names, Plural(family.table_count(), "old partition"));
    default:
      return fmt::format(
          "{}: {}", names,
          Plural(family.table_count(),
                 family.look() == v1::LOOK_DATED ? "dated table" : "numbered table"));
  }
}

std::string Ago(const google::protobuf::Timestamp& time, absl::Time now) {
  const int64_t days = (now - client::FromProto(time)) / absl::Hours(24);
  return FormatCount(std::max<int64_t>(0, days));
}

std::string Evidence(const v1::Family& family, absl::Time now) {
  std::string age = "age unknown";
  if (family.has_oldest_time()) {
    const std::string least = Ago(family.newest_time(), now);
    const std::string most = Ago(family.oldest_time(), now);
    age = fmt::format("{}{} days old by {}", If(least != most, least + " to "), most,
                      Word(family.age_evidence()));
  }
  const std::string use =
      family.has_last_read_time()
          ? fmt::format("last read {} days ago", Ago(family.last_read_time(), now))
      : family.read_count() > 0 ? FormatCount(family.read_count()) + " read at some time"
                                : "no reads counted";
  return fmt::format("{} confidence; {}; {}; owned by {}", Word(family.confidence()), age, use,
                     Sample({family.owner_roles().begin(), family.owner_roles().end()}));
}

Lines SweepFor(const v1::Family& family, const std::string& sweep) {
  std::vector<std::string> options;
  for (const std::string& schema : family.schemas())
    options.push_back((family.look() == v1::LOOK_SCHEMAS ? "--whole-schema " : "--schema ") +
                      ShellWord(schema));
  if (!family.preset().empty()) options.push_back("--preset " + family.preset());
  for (const std::string& glob : family.excludes())
    options.push_back("--exclude " + ShellWord(glob));
  for (const std::string& regex : family.regexes())
    options.push_back("--regex " + ShellWord(regex));
  if (family.has_trees()) options.emplace_back("--take-along partitions");
  if (family.look() == v1::LOOK_PARTITIONS) options.emplace_back("--age-from partition_bound");
  if (!family.date_format().empty())
    options.push_back("--date-format " + ShellWord(family.date_format()));
  options.push_back(fmt::format("--older-than {}d", family.older_than().seconds() / 86400));
  options.emplace_back("--quarantine 7d");
  Lines lines = {sweep};
  for (const std::string& option : options) {
    if (lines.back().size() + option.size() + 3 > kSectionWidth) {
      lines.back() += " \\";
      lines.emplace_back(" ");
    }
    lines.back() += " " + option;
  }
  return lines;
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

Lines GarbageView(const v1::SuggestRulesResponse& garbage, const std::string& sweep) {
  if (garbage.families().empty()) return {"Nothing looks like garbage."};
  const std::vector<v1::Family> shown(
      garbage.families().begin(),
      garbage.families().begin() + std::min(garbage.families_size(), kMaxShown));
  Lines lines = {fmt::format("What looks like garbage: {} of {} in all, in {} {}.",
                             Plural(garbage.table_count(), "table"),
                             Size(garbage.size_bytes(), garbage.size_estimated()),
                             FormatCount(garbage.family_count()),
                             garbage.family_count() == 1 ? "family" : "families"),
                 ""};
  const std::string indent(kBarWidth / 2 + 2, ' ');
  for (const v1::Family& family : shown) {
    const double share =
        static_cast<double>(family.size_bytes()) / std::max<int64_t>(1, shown.front().size_bytes());
    const std::string head =
        fmt::format("{:>8}  {} ", Size(family.size_bytes(), family.size_estimated()),
                    Bar(share, kBarWidth, '.'));
    Lines title = Wrap(Title(family), kSectionWidth - head.size(), std::string(head.size(), ' '));
    title.front().insert(0, head);
    Append(lines, title);
    Append(lines,
           Wrap(Evidence(family, client::FromProto(garbage.time())), kSectionWidth - indent.size()),
           indent);
    if (family.blocked_count() == 0) continue;
    Append(lines,
           Wrap(fmt::format("{} blocked, such as {}", FormatCount(family.blocked_count()),
                            family.blocker()),
                kSectionWidth - indent.size()),
           indent);
  }
  lines =
      WithRest(lines, std::ssize(shown), garbage.family_count(), ", all smaller; --json has them");
  AddSection(
      lines, "",
      {"# A rule for each, in the same order. They only report, until you change their action."});
  Append(lines, FirstRules(garbage.rules_yaml()));

  // A sweep takes a schema's age from its name or from when tablegc first saw it, and not from its
  // tables. So a family of schemas without dates in their names is the last choice.
  const v1::Family& surest = *std::ranges::max_element(shown, {}, [](const v1::Family& family) {
    return std::pair(family.look() != v1::LOOK_SCHEMAS || !family.date_format().empty(),
                     family.confidence());
  });
  AddSection(lines, "To preview a quarantine of the likeliest:", SweepFor(surest, sweep));
  return lines;
}

Lines GarbageAsCsv(const v1::SuggestRulesResponse& garbage) {
  Lines lines = {
      "table_name,kind,family,look,confidence,size_bytes,size_estimated,dated,dated_by,read,last_"
      "read,owner,blocker"};
  for (const v1::Family& family : garbage.families()) {
    const std::string name =
        Cell(family.schema() + "." + (family.preset().empty() ? family.glob() : family.preset()));
    for (const v1::FamilyMember& member : family.members()) {
      lines.push_back(
          fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{}", Cell(member.name()),
                      Word(member.kind()), name, Word(family.look()), Word(family.confidence()),
                      member.size_bytes(), member.size_estimated(), Utc(member.age_time()),
                      Word(member.age_evidence()), member.read(), Utc(member.last_read_time()),
                      Cell(Display(member.owner_role())), Cell(member.blocker())));
    }
  }
  return lines;
}

Result Suggest(const Invocation& invocation) {
  return invocation.Present(
      invocation.client().SuggestRules(invocation.NewRequest<v1::SuggestRulesRequest>()),
      [](const auto& garbage) { return GarbageView(garbage, "tablegc sweep"); });
}

}  // namespace tablegc::cli
