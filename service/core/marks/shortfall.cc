#include "service/core/marks/shortfall.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "common/clock.h"
#include "common/status.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace tablegc {
namespace {

constexpr int kAll = std::numeric_limits<int>::max();

std::string ListSome(const std::set<TableName>& names) {
  constexpr size_t kMaxNamed = 20;
  std::vector<std::string> shown;
  for (auto name = names.begin(); name != names.end() && shown.size() < kMaxNamed; ++name)
    shown.push_back(Display(*name));
  if (names.size() > shown.size())
    shown.push_back(
        fmt::format("and {} more", text::FormatCount(std::ssize(names) - std::ssize(shown))));
  return fmt::format("{}", fmt::join(shown, ", "));
}

}  // namespace

absl::StatusOr<Shortfall> FindLostOfRun(Transaction& transaction, RunId run,
                                        const std::vector<TableName>& returning) {
  Store& store = transaction.store();
  ASSIGN_OR_RETURN(std::vector<LedgerEntry> taken, store.History({.run = run, .limit = kAll}));
  ASSIGN_OR_RETURN(const std::vector<LedgerEntry> back,
                   store.History({.limit = kAll, .undone_run = run}));
  // We match tables by both name and OID, because an archive or a dump gives a table another OID,
  // and a restore can give it another name.
  std::set<TableName> safe_names(returning.begin(), returning.end());
  std::set<Oid> safe_oids;
  for (const LedgerEntry& entry : back) {
    safe_names.insert(entry.name);
    safe_oids.insert(entry.oid);
  }
  std::erase_if(taken, [&](const LedgerEntry& entry) {
    return (entry.event != Event::kQuarantined && entry.event != Event::kDropped) ||
           entry.kind == Kind::kOther || safe_oids.contains(entry.oid) ||
           (entry.event == Event::kQuarantined && safe_names.contains(entry.name));
  });
  std::vector<Oid> oids(taken.size());
  std::ranges::transform(taken, oids.begin(), &LedgerEntry::oid);
  ASSIGN_OR_RETURN(const std::vector<Oid> existing,
                   transaction.catalog().List(listing::StillThere{oids}));
  safe_oids.insert(existing.begin(), existing.end());

  std::set<TableName> lost;
  int64_t expired = 0;
  for (const LedgerEntry& entry : taken) {
    if (entry.event == Event::kQuarantined && safe_oids.contains(entry.oid)) continue;
    if (entry.event == Event::kDropped && entry.reason == Reason::kQuarantineEnded) {
      ++expired;
    } else {
      lost.insert(entry.name);
    }
  }
  Shortfall shortfall = {.incomplete = !lost.empty()};
  if (!lost.empty()) {
    shortfall.notes.push_back(
        fmt::format("Of what run {} took away, {} dropped for good and cannot return: {}.", run,
                    lost.size() == 1 ? "this has been" : "these have been", ListSome(lost)));
  }
  if (expired > 0) {
    shortfall.notes.push_back(
        fmt::format("Run {} also dropped {} at the end of an earlier run's quarantine. This "
                    "restore does not undo those drops.",
                    run, text::Plural(expired, "object")));
  }
  return shortfall;
}

absl::StatusOr<Shortfall> FindLaterGeneration(Store& store, const TableName& name,
                                              RunId restored_run) {
  constexpr int kMaxEntriesOfName = 1000;
  constexpr RunId kCameBack = -1;  // The table was live again before its drop.
  ASSIGN_OR_RETURN(std::vector<LedgerEntry> history,
                   store.History({.table = name, .limit = kMaxEntriesOfName, .fold = true}));
  std::erase_if(history, [&](const LedgerEntry& entry) { return entry.name != name; });
  // For each table that has had this name, the last run so far that moved it out of its schema.
  std::map<Oid, RunId> left_in;
  Shortfall shortfall;
  std::ranges::reverse(history);
  for (const LedgerEntry& entry : history) {
    if (entry.event == Event::kQuarantined || entry.event == Event::kMovedAside)
      left_in[entry.oid] = entry.run;
    if (entry.event == Event::kRestored) left_in[entry.oid] = kCameBack;
    if (entry.event != Event::kDropped) continue;
    // If the ledger no longer has the start of a table's quarantine, that table is older than the
    // restored table.
    const RunId unrecorded = entry.reason == Reason::kQuarantineEnded ? 0 : entry.run;
    const RunId left = left_in.contains(entry.oid) ? left_in.at(entry.oid) : unrecorded;
    if ((left == kCameBack ? entry.run : left) <= restored_run) continue;
    shortfall = {{fmt::format("This is the {0} that run {1} took away, which is not the "
                              "latest: run {2} dropped a later {0} at {3}.",
                              Display(name), restored_run, entry.run, FormatUtc(entry.time))},
                 true};
  }
  return shortfall;
}

}  // namespace tablegc
