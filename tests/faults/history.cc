#include "tests/faults/history.h"

#include <tuple>

#include "fmt/core.h"

namespace tablegc::testing {
namespace {

using Sentences = std::vector<std::string>;

bool Removes(const Deed& deed) { return deed.event == "dropped" || deed.event == "quarantined"; }

void CheckPromises(const Journal& journal, const Evidence& evidence, Sentences& out) {
  std::multimap<TableOid, const Deed*> removals;
  for (const Deed& deed : evidence.witnessed) {
    if (Removes(deed)) removals.emplace(deed.table, &deed);
  }
  for (const Promise& promise : journal.promises) {
    for (auto [it, end] = removals.equal_range(promise.table); it != end; ++it) {
      const Deed& deed = *it->second;
      // A table can be held after it was quarantined, so an earlier quarantine breaks no promise.
      // An earlier drop does, because the service must not promise anything for a dropped table.
      if (deed.committed < promise.until &&
          (deed.committed >= promise.from || deed.event == "dropped")) {
        out.push_back(fmt::format("table {} was {} while {}, at {}", deed.table, deed.event,
                                  promise.why, absl::FormatTime(deed.committed)));
      }
    }
    if (promise.until > evidence.at && !evidence.present.contains(promise.table)) {
      out.push_back(fmt::format("table {} is missing although {}", promise.table, promise.why));
    }
  }
}

void CheckLedger(const Evidence& evidence, Sentences& out) {
  std::map<std::tuple<TableOid, std::string, int64_t>, std::pair<int, int>> counts;
  for (const Deed& deed : evidence.witnessed) {
    if (Removes(deed) || deed.event == "restored") {
      ++counts[{deed.table, deed.event, deed.transaction}].first;
    }
  }
  for (const Deed& row : evidence.ledger) ++counts[{row.table, row.event, row.transaction}].second;
  for (const auto& [key, count] : counts) {
    if (count.first == count.second) continue;
    const auto& [table, event, transaction] = key;
    out.push_back(fmt::format("table {} was {} {} times in transaction {}, with {} ledger rows",
                              table, event, count.first, transaction, count.second));
  }
}

void CheckRepeats(const Journal& journal, const Evidence& evidence, Sentences& out) {
  auto left = journal.asked;
  for (const Deed& deed : evidence.witnessed) {
    if (Removes(deed) || left[{deed.table, deed.event}]-- > 0) continue;
    out.push_back(fmt::format("{} was {} more often than asked",
                              deed.table == 0 ? "a run" : fmt::format("table {}", deed.table),
                              deed.event));
  }
}

void CheckRuns(const Evidence& evidence, Sentences& out) {
  for (const RunRecord& run : evidence.runs) {
    if (!run.ended) {
      out.push_back(fmt::format("run {} has not ended", run.id));
    } else if (evidence.failed_over ? run.counted < run.in_ledger : run.counted != run.in_ledger) {
      out.push_back(fmt::format("run {} counts {} tables, and its ledger {}", run.id, run.counted,
                                run.in_ledger));
    }
  }
}

void CheckBacklog(const Journal& journal, const Evidence& evidence, Sentences& out) {
  std::set<TableOid> due = evidence.garbage;
  for (const Promise& promise : journal.promises) {
    if (promise.until > evidence.at) due.erase(promise.table);
  }
  for (TableOid table : due) out.push_back(fmt::format("table {} is due and still there", table));
}

}  // namespace

void Journal::Add(const Journal& other) {
  promises.insert(promises.end(), other.promises.begin(), other.promises.end());
  for (const auto& [what, count] : other.asked) asked[what] += count;
}

std::vector<std::string> Violations(const Journal& journal, const Evidence& evidence) {
  Sentences violations;
  CheckPromises(journal, evidence, violations);
  CheckLedger(evidence, violations);
  CheckRepeats(journal, evidence, violations);
  CheckRuns(evidence, violations);
  CheckBacklog(journal, evidence, violations);
  return violations;
}

}  // namespace tablegc::testing
