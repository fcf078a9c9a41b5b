#include "service/core/collect/row_check.h"

#include <set>
#include <vector>

#include "common/chunks.h"
#include "common/log.h"
#include "common/status.h"
#include "service/core/collect/confirm.h"
#include "service/core/judge/judge.h"
#include "service/core/managed/late_counts.h"
#include "service/core/plan/stall.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// After reading for this long, the collector decides again whether the batch may start.
constexpr absl::Duration kReadingAtOnce = absl::Seconds(1);
// After a rollback, the batch's tables are not read again for at least this long.
constexpr absl::Duration kGoodAfterRollback = absl::Seconds(1);
constexpr size_t kScreenedAtOnce = 100;

bool IsDueAsUnused(const Entry& entry) {
  const auto& [table, verdict, root] = entry;
  if (!TraitsOf(table.kind).counts_use) return false;
  if (table.quarantine() && table.quarantine()->flag_lifted) return false;
  return verdict.reason == Reason::kQuarantineEnded ||
         (verdict.rule != nullptr && verdict.rule->idle_for > absl::ZeroDuration());
}

// A reset of the statistics or a crash may have wiped out a write before any survey saw it.
bool LostCountersInQuarantine(const Table& table) {
  return table.quarantine() && table.sighting.idle_since > table.quarantine()->since;
}

Reason ReasonFor(const absl::Status& error) {
  // The error may be temporary, and a locked table is retried.
  if (absl::IsAborted(error) || absl::IsNotFound(error)) return Reason::kLocked;
  return Reason::kServerError;
}

Outcome Objected(std::vector<Objection> objections) {
  return {.ending = Ending::kObjected, .objections = std::move(objections)};
}

// Records that the table has just been used. In a schema that is only on its way to being dropped,
// a table's own counters do not prevent the drop, since they may be late reports of older work. So
// the use is recorded for the schema too, which shows that a row really was written afterwards.
absl::Status RecordUse(Store& store, const Survey& survey, const Entry& entry) {
  std::vector<Oid> used = {entry.oid()};
  if (HandlingOf(survey, entry).is_carried()) used.push_back(entry.root);
  ASSIGN_OR_RETURN(std::vector<StoredSighting> sightings, store.ReadSightings(used));
  ASSIGN_OR_RETURN(const ControlState control, store.ReadControlState());
  for (StoredSighting& stored : sightings) {
    stored.sighting.idle_since = stored.sighting.used_at = control.now;
    stored.sighting.used = true;
  }
  return store.Write(record::SaveSightings{sightings});
}

}  // namespace

std::optional<Outcome> RowCheck::Check(const Batch& batch) {
  if (std::optional<Outcome> outcome = CheckRows(batch)) return outcome;
  // The archives are checked last, so that little time passes between reading a sequence's value
  // and dropping the sequence.
  std::vector<Objection> objections = archives_.Check(batch);
  return objections.empty() ? std::nullopt : std::optional(Objected(std::move(objections)));
}

std::optional<Outcome> RowCheck::CheckRows(const Batch& batch) {
  ForgetOldReadings(batch);
  absl::StatusOr<std::vector<Oid>> written = MaybeWrittenInSchemas(batch);
  if (!written.ok()) return Outcome{.ending = Ending::kInDoubt, .error = written.status()};
  std::vector<Oid> unread = Unread(batch);
  unread.insert(unread.end(), written->begin(), written->end());
  if (unread.empty()) return std::nullopt;

  absl::StatusOr<std::vector<Objection>> locked = FindLocked(unread);
  if (!locked.ok()) return Outcome{.ending = Ending::kInDoubt, .error = locked.status()};
  if (!locked->empty()) return Objected(*std::move(locked));

  std::optional<Outcome> outcome;
  const absl::Status noted =
      AsOwnReading(database_, unread, [&] { outcome = ReadAll(batch, unread); });
  return noted.ok() || outcome ? outcome : Outcome{.ending = Ending::kInDoubt, .error = noted};
}

std::optional<Outcome> RowCheck::ReadAll(const Batch& batch, Oids unread) {
  const Clock& clock = database_.context().clock;
  const absl::Time until = clock.Now() + kReadingAtOnce;
  for (Oids some : Chunks(unread, kScreenedAtOnce)) {
    if (clock.Now() > until) return Outcome{.ending = Ending::kPutOff};
    for (Oid table : Screen(some)) {
      if (std::optional<Outcome> outcome = ReadOne(batch, table)) return outcome;
      if (clock.Now() > until) return Outcome{.ending = Ending::kPutOff};
    }
  }
  return std::nullopt;
}

// Reads many tables in one transaction, and returns those that ReadOne() still has to read. After
// an error it returns all tables, and ReadOne() then finds out which one is to blame.
std::vector<Oid> RowCheck::Screen(Oids tables) {
  const Clock& clock = database_.context().clock;
  const absl::Time started = clock.Now();
  const absl::StatusOr<std::unique_ptr<Transaction>> reader = BeginReading();
  const absl::StatusOr<std::vector<Oid>> left =
      reader.ok() ? (*reader)->store().ScreenForNewRows(tables) : reader.status();
  if (!left.ok()) return {tables.begin(), tables.end()};
  const absl::Duration each = (clock.Now() - started) / std::ssize(tables);
  const std::lock_guard lock(mutex_);
  for (Oid table : tables) {
    if (std::ranges::count(*left, table) == 0) read_[table] = {.took = each};
  }
  return *left;
}

std::optional<Outcome> RowCheck::ReadOne(const Batch& batch, Oid table) {
  const absl::StatusOr<bool> has_new_rows = Read(table);
  const absl::Status& status = has_new_rows.status();
  if (absl::IsUnavailable(status)) return Outcome{.ending = Ending::kInDoubt, .error = status};
  if (absl::IsCancelled(status)) {
    Log(LogLevel::kInfo, {.database = database_.name()},
        "the check of {} for new rows was interrupted, so its batch has to wait",
        Display(plan_.survey.Find(table)->table.known_as()));
    return Outcome{.ending = Ending::kPutOff};
  }
  if (!status.ok()) {
    return Objected({MakeObjection(
        plan_, table, ReasonFor(status),
        "tablegc has to check it for newly written rows, and reading the rows failed: " +
            Message(status))});
  }
  const Entry& entry = *plan_.survey.Find(table);
  if (*has_new_rows && (IsArchived(entry) || (HandlingOf(plan_.survey, entry).is_carried() &&
                                              !IsRenamed(entry, batch)))) {
    return Objected({MakeObjection(plan_, table, Reason::kChanged, "it has just been written")});
  }
  return std::nullopt;
}

void RowCheck::NoteRollback(const Batch& batch, std::span<const Objection> objections) {
  const absl::Time now = database_.context().clock.Now();
  const std::lock_guard lock(mutex_);
  for (const Objection& objection : objections) read_.erase(objection.table);
  std::vector<Reading*> readings;
  absl::Duration took;
  for (Oid oid : SubjectsOf(batch, plan_)) {
    const auto found = read_.find(oid);
    if (found == read_.end()) continue;
    readings.push_back(&found->second);
    took += found->second.took;
  }
  for (Reading* reading : readings)
    reading->good_until = std::min(reading->good_until, now + std::max(took, kGoodAfterRollback));
}

void RowCheck::ForgetAll() {
  const std::lock_guard lock(mutex_);
  read_.clear();
}

void RowCheck::ForgetOldReadings(const Batch& batch) {
  const absl::Time now = database_.context().clock.Now();
  const std::lock_guard lock(mutex_);
  for (Oid oid : SubjectsOf(batch, plan_)) {
    const auto found = read_.find(oid);
    if (found != read_.end() && found->second.good_until < now) read_.erase(found);
  }
}

// Returns the batch's subjects whose rows have to be read, and that this run has not read yet. The
// batch that opens a chain reads all of the chain's tables. A later batch has to read its own
// tables only if an earlier run opened the chain.
std::vector<Oid> RowCheck::Unread(const Batch& batch) const {
  std::vector<Oid> tables = SubjectsOf(batch, plan_);
  const std::lock_guard lock(mutex_);
  std::erase_if(tables, [this](Oid oid) {
    const Entry& entry = *plan_.survey.Find(oid);
    // An archived table is always read, even after a release: its archive must contain every row,
    // and the counters can be seconds late.
    const bool in_doubt = IsArchived(entry) ? TraitsOf(entry.table.kind).counts_use
                                            : (plan_.server.loses_counts() ||
                                               LostCountersInQuarantine(entry.table)) &&
                                                  IsDueAsUnused(entry);
    return read_.contains(oid) || !in_doubt;
  });
  return tables;
}

bool RowCheck::IsRenamed(const Entry& member, const Batch& batch) const {
  return member.table.quarantine() ||
         (!Moves(batch.step) && plan_.groups.all[batch.groups.front()].chain != 0);
}

// Returns the tables to read in the schemas that the batch drops or begins to drop. These are the
// tables whose counters show writes, and the small tables, since counters may be ten seconds late.
// A table is left out if it is empty, or has been read since its Seen last changed. This function
// also records anything that was added to a renamed schema as use of that schema.
absl::StatusOr<std::vector<Oid>> RowCheck::MaybeWrittenInSchemas(const Batch& batch) {
  std::vector<Oid> tables;
  if (batch.step == Step::kQuarantine) return tables;
  std::set<Oid> renamed;
  for (Oid oid : SubjectsOf(batch, plan_)) {
    const Entry& entry = *plan_.survey.Find(oid);
    const Quarantine* mark = entry.table.quarantine();
    if (!HandlingOf(plan_.survey, entry).is_carried() || (mark && mark->flag_lifted)) continue;
    if (TraitsOf(entry.table.kind).counts_use) tables.push_back(oid);
    if (IsRenamed(entry, batch)) renamed.insert({oid, entry.root});
  }
  if (tables.empty() && renamed.empty()) return tables;
  FilledTables filled;
  Survey fresh;
  RETURN_IF_ERROR(
      database_.Transact(TransactionMode::kWrite, [&](Transaction& transaction) -> absl::Status {
        Store& store = transaction.store();
        ASSIGN_OR_RETURN(filled, store.FindFilled(tables));
        tables = filled.small;
        tables.insert(tables.end(), filled.others.begin(), filled.others.end());
        if (renamed.empty()) return absl::OkStatus();
        ASSIGN_OR_RETURN(const std::vector<Oid> added_to,
                         store.FindAddedTo(std::vector(renamed.begin(), renamed.end())));
        for (Oid oid : added_to)
          RETURN_IF_ERROR(RecordUse(store, plan_.survey, *plan_.survey.Find(oid)));
        if (tables.empty()) return absl::OkStatus();
        ASSIGN_OR_RETURN(fresh, SurveyTables(transaction, database_.policy(), tables));
        return absl::OkStatus();
      }));
  std::ranges::sort(filled.small);
  const std::lock_guard lock(mutex_);
  std::erase_if(tables, [&](Oid oid) {
    const Entry* entry = fresh.Find(oid);
    const bool used = entry && entry->table.sighting.used && entry->table.usage;
    const Seen seen = {used ? entry->table.usage->writes : 0, batch.step == Step::kDrop};
    if (std::exchange(seen_[oid], seen) != seen) read_.erase(oid);
    return read_.contains(oid) ||
           (seen.writes == 0 && !std::ranges::binary_search(filled.small, oid));
  });
  return tables;
}

// Objects to each table that a long or prepared transaction has locked. Such a transaction may have
// written rows that our read cannot see yet, and may commit them before the batch starts.
absl::StatusOr<std::vector<Objection>> RowCheck::FindLocked(Oids tables) {
  ASSIGN_OR_RETURN(const std::vector<Blocker> blockers,
                   database_.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                     return transaction.catalog().Blockers(tables);
                   }));
  const absl::Duration long_lived = database_.policy()->limits.max_stall;
  std::vector<Objection> objections;
  for (const Blocker& blocker : blockers) {
    if (blocker.autovacuum || (blocker.pid != 0 && blocker.age < long_lived)) continue;
    objections.push_back(MakeObjection(plan_, blocker));
  }
  return objections;
}

// This transaction is never committed. It is writable only because the store may make temporary
// changes in it.
absl::StatusOr<std::unique_ptr<Transaction>> RowCheck::BeginReading() {
  ASSIGN_OR_RETURN(std::unique_ptr<Transaction> reader, database_.Begin(TransactionMode::kWrite));
  reader->SetBounds(
      {.lock_wait = BriefWait(database_.policy()->limits, plan_.server), .idle = kIdleInBatch});
  return reader;
}

absl::StatusOr<bool> RowCheck::Read(Oid table) {
  const Clock& clock = database_.context().clock;
  const absl::Time started = clock.Now();
  ASSIGN_OR_RETURN(std::unique_ptr<Transaction> reader, BeginReading());
  const auto checkpoint = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const ControlState control, reader->store().ReadControlState());
    return control.paused || run_is_over_() ? absl::CancelledError() : absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const bool written,
                   reader->store().WasWrittenWhileIdle(table, Writers::kBegunSince, checkpoint));
  reader.reset();

  if (written) {
    RETURN_IF_ERROR(database_.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
      const Entry& entry = *plan_.survey.Find(table);
      if (IsArchived(entry)) RETURN_IF_ERROR(transaction.archives().Outdate({&table, 1}));
      return RecordUse(transaction.store(), plan_.survey, entry);
    }));
  }
  const std::lock_guard lock(mutex_);
  read_[table] = {.took = clock.Now() - started};
  return written;
}

}  // namespace tablegc
