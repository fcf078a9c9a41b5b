#include "client/cli/collect_view.h"

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/cli/advice.h"
#include "client/cli/paging.h"
#include "client/cli/words.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

using text::FormatBytes;
using text::FormatCount;
using text::Plural;

constexpr int kMaxBatchRows = 20;

constexpr int kMaxListed = 1000;

std::string IfAny(int64_t tables, const KindCounts& others) {
  return If(Any(tables, others), Things(tables, others));
}

Lines Rules(const v1::Plan& plan) {
  Lines lines;
  for (const v1::RuleSummary& rule : plan.rules()) {
    std::vector<std::string> evidence;
    for (const int kind : rule.evidence())
      evidence.push_back(Word(static_cast<v1::AgeEvidence>(kind)));
    Append(lines,
           Wrap(fmt::format("{}: {}", rule.name(), rule.description()), kSectionWidth, "    "));
    Append(
        lines,
        Wrap(fmt::format("{} matched, {} met its conditions{}",
                         Things(rule.matched_count(), rule.other_matched()),
                         rule.other_matched().empty() ? FormatCount(rule.due_count())
                                                      : Things(rule.due_count(), rule.other_due()),
                         If(!evidence.empty(), "; dated by " + absl::StrJoin(evidence, ", "))),
             kSectionWidth - 2),
        "  ");
  }
  return lines;
}

Lines Verdicts(const v1::Plan& plan) {
  Grid grid = {"STATE", "REASON", ">TABLES", ">TREES", ">SIZE"};
  for (const v1::TableCount& count : plan.counts()) {
    grid.Add({Word(count.state()), Word(count.reason()), FormatCount(count.count()),
              If(count.tree_count() > 0, FormatCount(count.tree_count())),
              SizeIn(count.state(), count.size_bytes())});
  }
  return grid.Render();
}

Lines OtherVerdicts(const v1::Plan& plan) {
  Grid grid = {"KIND", "STATE", "REASON", ">COUNT"};
  for (const v1::TableCount& count : plan.other_counts()) {
    grid.Add({Word(count.kind()), Word(count.state()), Word(count.reason()),
              FormatCount(count.count())});
  }
  return grid.Render();
}

Lines DueTables(const v1::ListTablesResponse& due) {
  Grid grid = {"TABLE", "KIND", "ACTION", ">SIZE", ">SCANS", ">WRITES", "LAST USE", "*BY"};
  std::string counted_since;
  for (const v1::Table& table : due.tables()) {
    const v1::Use& use = table.use();
    grid.Add({WithMembers(table.name(), table.member_count()), UnlessTable(table.kind()),
              Word(table.action()), FormatBytes(table.size_bytes()),
              If(table.has_use(), FormatCount(use.read_count())),
              If(table.has_use(), FormatCount(use.write_count())),
              If(use.has_last_use_time(), Minute(use.last_use_time())),
              table.rule().empty() ? Word(table.reason()) : table.rule()});
    if (use.has_count_start_time()) counted_since = Minute(use.count_start_time());
  }
  Lines lines =
      WithRest(grid.Render(), due.tables_size(), due.total_size(), "; --json lists them all");
  if (!counted_since.empty())
    lines.push_back("The server has counted scans and writes since " + counted_since + ".");
  return lines;
}

Lines BlockedTables(const v1::ListTablesResponse& blocked, Reader reader) {
  Causes causes;
  for (const v1::Table& table : blocked.tables())
    causes.Add(table.name(), ExplanationOf(table, reader));
  return causes.Render(blocked.total_size() - blocked.tables_size(), "; --json lists them all");
}

bool Alike(const v1::Batch& a, const v1::Batch& b) {
  return a.action() == b.action() && a.limit() == b.limit() &&
         std::ranges::equal(a.live_tables(), b.live_tables());
}

// "400", or "380 to 400" if the batches differ.
template <typename Measure, typename Format>
std::string Spread(std::span<const v1::Batch> batches, Measure measure, Format format) {
  const auto [least, most] = std::ranges::minmax_element(batches, {}, measure);
  const std::string low = format(std::invoke(measure, *least));
  const std::string high = format(std::invoke(measure, *most));
  return low == high ? low : fmt::format("{} to {}", low, high);
}

std::vector<std::string> BatchRow(int64_t first, std::span<const v1::Batch> alike) {
  const v1::Batch& batch = alike.front();
  const auto time = [](const v1::Batch& b) { return client::FromProto(b.predicted_duration()); };
  return {alike.size() == 1 ? std::to_string(first)
                            : fmt::format("{}-{}", first, first + alike.size() - 1),
          Word(batch.action()),
          Spread(alike, &v1::Batch::table_count, FormatCount),
          Spread(alike, &v1::Batch::lock_count, FormatCount),
          Spread(alike, &v1::Batch::size_bytes, FormatBytes),
          Spread(alike, time, text::FormatDuration),
          batch.limit() == v1::BATCH_LIMIT_TABLES ? "no more tables" : Word(batch.limit()),
          absl::StrJoin(batch.live_tables(), ", ")};
}

Lines Batches(const v1::Plan& plan) {
  const std::vector<v1::Batch> batches(plan.batches().begin(), plan.batches().end());
  Grid grid = {"BATCH", "ACTION", ">TABLES",  ">LOCKS",
               ">SIZE", ">TIME",  "BOUND BY", "*LOCKS LIVE TABLES"};
  auto next = batches.begin();
  for (int row = 0; row < kMaxBatchRows && next != batches.end(); ++row) {
    const auto end =
        std::find_if(next, batches.end(), [&](const auto& b) { return !Alike(*next, b); });
    grid.Add(BatchRow(next - batches.begin() + 1, {next, end}));
    next = end;
  }
  return WithRest(grid.Render(), next - batches.begin(), plan.batch_count());
}

Lines LiveParents(const v1::Plan& plan) {
  Grid grid = {"TABLE", ">CHILDREN", ">SIZE"};
  for (const v1::LiveParent& parent : plan.live_parents()) {
    grid.Add({parent.name(), FormatCount(parent.child_count()), FormatBytes(parent.size_bytes())});
  }
  return grid.Render();
}

std::string Prediction(const v1::Plan& plan) {
  return HowLong(plan.predicted_duration()) +
         If(plan.drop_count() > 0,
            fmt::format(", compared with {} for unchecked drops one at a time",
                        HowLong(plan.one_at_a_time_duration()))) +
         If(!plan.calibrated(), " (not yet calibrated)");
}

Lines Totals(const v1::Plan& plan) {
  const bool drops = Any(plan.drop_count(), plan.other_drops());
  const bool acts = Acts(plan);
  return Facts({
      {"Due", If(!acts, "nothing to collect")},
      {"Drop",
       If(drops, fmt::format("{}, freeing {}", Things(plan.drop_count(), plan.other_drops()),
                             FormatBytes(plan.size_bytes())))},
      {"Quarantine", IfAny(plan.quarantine_count(), plan.other_quarantines())},
      {"Blocked", IfAny(plan.blocked_count(), plan.other_blocked())},
      {"Batches",
       If(acts, fmt::format("{} on {}, within a budget of {}", FormatCount(plan.batch_count()),
                            Plural(plan.connections(), "connection"),
                            Plural(plan.lock_budget(), "lock")))},
      {"Time", If(acts, Prediction(plan))},
      {"Replay", If(drops, HowLong(plan.replay_duration()) + " on a standby or in crash recovery")},
  });
}

Lines SetAside(const v1::Run& run, Reader reader) {
  Causes causes;
  for (const v1::SetAside& table : run.set_aside())
    causes.Add(table.table(), ExplanationOf(table, reader));
  // The run's counts are of tables, but the list has one entry for a whole tree. So only the list's
  // length shows whether it was cut short.
  const bool cut = run.set_aside_size() >= kMaxListed;
  return causes.Render(
      cut ? std::max(run.set_aside_count(), run.remaining_count()) - kMaxListed : 0,
      fmt::format("; `tablegc runs get {} --json` lists up to 1,000", run.id()));
}

}  // namespace

Lines PlanView(const v1::Plan& plan, const v1::ListTablesResponse& due,
               const v1::ListTablesResponse& blocked, Reader reader) {
  Lines lines = {fmt::format("Plan for {}: {}", plan.database(),
                             Plural(plan.managed_count(), "managed table"))};
  if (!plan.breaker().empty()) {
    AddSection(lines, "The breaker trips",
               Paragraphs(Lines{plan.breaker(),
                                "The run needs a confirmation on a terminal, or --approve."}));
  }
  AddSection(lines, "In all", Totals(plan));
  AddSection(lines, "Warnings", Paragraphs(plan.warnings()));
  AddSection(lines, "Live tables that lose rows", LiveParents(plan));
  AddSection(lines, "Due, the largest first", DueTables(due));
  AddSection(lines, "Blocked", BlockedTables(blocked, reader));
  AddSection(lines, "Rules", Rules(plan));
  AddSection(lines, "Verdicts", Verdicts(plan));
  AddSection(lines, "Verdicts on other kinds", OtherVerdicts(plan));
  AddSection(lines, "Batches", Batches(plan));
  Lines notes = Paragraphs(plan.notes());
  Append(notes, Paragraphs(InWords(plan.remedies(), reader)));
  AddSection(lines, "Notes", notes);
  return lines;
}

bool Acts(const v1::Plan& plan) {
  return Any(plan.drop_count(), plan.other_drops()) ||
         Any(plan.quarantine_count(), plan.other_quarantines());
}

std::string Question(const v1::Plan& plan) {
  std::vector<std::string> deeds;
  if (Any(plan.drop_count(), plan.other_drops())) {
    deeds.push_back("drop " + Things(plan.drop_count(), plan.other_drops()) + " for good");
  }
  if (Any(plan.quarantine_count(), plan.other_quarantines())) {
    deeds.push_back("quarantine " + Things(plan.quarantine_count(), plan.other_quarantines()));
  }
  return fmt::format("In {}, {}{}?", plan.database(), absl::StrJoin(deeds, " and "),
                     If(!plan.breaker().empty(), ", overriding the breaker"));
}

Lines RunView(const v1::Run& run, Reader reader) {
  Lines lines = Wrap(fmt::format("Run {} of {}: {}{}", run.id(), run.database(), Word(run.state()),
                                 If(!run.message().empty(), ". " + run.message())),
                     kSectionWidth, "  ");
  Append(
      lines,
      Facts({
          {"Started",
           When(run.start_time()) +
               If(!run.caller().empty(),
                  (run.caller().find(" by ") == std::string::npos ? " by " : ", ") + run.caller())},
          {"Planned", Plural(run.planned_count(), "table")},
          {"Dropped",
           fmt::format("{}, freeing {}", Things(run.dropped_count(), run.other_dropped()),
                       FormatBytes(run.freed_bytes()))},
          {"Quarantined", IfAny(run.quarantined_count(), run.other_quarantined())},
          {"Set aside", If(run.set_aside_count() > 0, Plural(run.set_aside_count(), "table"))},
          {"Still due", IfAny(run.remaining_count(), run.other_remaining())},
          {"Time",
           If(run.batch_count() > 0,
              fmt::format("{} for {}, against {} predicted", HowLong(run.actual_duration()),
                          Plural(run.batch_count(), "batch"), HowLong(run.predicted_duration())))},
      }),
      "  ");
  AddSection(lines, "Blocked or set aside", SetAside(run, reader));
  AddSection(lines, "Warnings", Paragraphs(run.warnings()));
  return lines;
}

Lines RunListView(const v1::ListRunsResponse& list) {
  if (list.runs().empty()) return {"No runs."};
  Grid grid = {">RUN",         "STATE",      "STARTED", ">TIME",  ">DROPPED",
               ">QUARANTINED", ">STILL DUE", ">FREED",  "*CALLER"};
  for (const v1::Run& run : list.runs()) {
    grid.Add({std::to_string(run.id()), Word(run.state()), Minute(run.start_time()),
              HowLong(run.actual_duration()), FormatCount(run.dropped_count()),
              FormatCount(run.quarantined_count()), FormatCount(run.remaining_count()),
              FormatBytes(run.freed_bytes()),
              run.caller() + If(!run.message().empty(), "; " + run.message())});
  }
  Lines lines = grid.Render();
  AddPagingHint(lines, list.next_page_token());
  return lines;
}

}  // namespace tablegc::cli
