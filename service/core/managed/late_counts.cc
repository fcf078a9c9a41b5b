#include "service/core/managed/late_counts.h"

#include <memory>
#include <vector>

#include "common/status.h"
#include "service/core/managed/terms.h"
#include "service/core/plan/stall.h"

namespace tablegc {
namespace {

// Whether every row of the table was written before its move into quarantine. Returns false if the
// table cannot be read.
bool HasOnlyOlderRows(ManagedDatabase& database, Oid table) {
  const absl::StatusOr<std::unique_ptr<Transaction>> reader =
      database.Begin(TransactionMode::kWrite);
  if (!reader.ok()) return false;
  (*reader)->SetBounds(
      {.lock_wait = BriefWait(database.policy()->limits, *database.condition().Get().server)});
  const absl::StatusOr<bool> written = (*reader)->store().WasWrittenWhileIdle(
      table, Writers::kAlsoOpenAtTheMove, [] { return absl::OkStatus(); });
  return written.ok() && !*written;
}

}  // namespace

bool DiscountLateCounts(ManagedDatabase& database, const Survey& survey) {
  std::vector<Oid> suspects;
  for (const auto& [table, verdict, root] : survey.entries) {
    if (table.counts_may_be_late && verdict.reason != Reason::kUnmanaged && table.quarantine() &&
        table.quarantine()->flag != Display(table.known_as())) {
      suspects.push_back(table.id.oid);
    }
  }
  if (suspects.empty() || !MayTighten(survey)) return false;

  std::vector<StoredSighting> baselines;
  AsOwnReading(database, suspects, [&] {
    for (Oid oid : suspects) {
      if (!HasOnlyOlderRows(database, oid)) continue;
      const Table& table = survey.Find(oid)->table;
      const absl::Time moved = table.sighting.first_seen;
      baselines.push_back({table.id, table.name, {moved, moved, table.usage}});
    }
  }).IgnoreError();
  return !baselines.empty() &&
         database
             .Transact(TransactionMode::kWrite,
                       [&](Transaction& transaction) {
                         return transaction.store().Write(record::SaveSightings{baselines});
                       })
             .ok();
}

absl::Status AsOwnReading(ManagedDatabase& database, Oids tables, absl::FunctionRef<void()> read) {
  const auto note = [&](absl::Duration lasting) {
    return database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
      return transaction.store().Write(record::NoteOwnReading{tables, lasting});
    });
  };
  // The first note lasts a day, in case this process dies before it has finished reading.
  RETURN_IF_ERROR(note(absl::Hours(24)));
  read();
  return note(absl::Seconds(15));  // Within 15 seconds the server will have counted our reads.
}

}  // namespace tablegc
