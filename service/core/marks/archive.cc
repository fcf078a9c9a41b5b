#include "service/core/marks/archive.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "common/log.h"
#include "common/status.h"
#include "common/text/units.h"
#include "service/core/plan/sizer.h"
#include "service/core/survey/judge.h"

namespace tablegc {
namespace {

constexpr absl::Duration kSilenceOfTheDead = absl::Seconds(10);
// To restore one table, the whole file is fetched and its checksum checked.
constexpr int64_t kMaxSharedBytes = int64_t{1} << 30;

using Units = std::vector<Oids>;

// Whether the table has arrived in quarantine, is not flagged, and is this configuration's.
bool IsAtRest(const Entry& entry) {
  const Quarantine* mark = entry.table.quarantine();
  return mark != nullptr && mark->moved() && mark->stage == Stage::kQuarantined &&
         entry.verdict.state != State::kFlagged && entry.verdict.reason != Reason::kUnmanaged;
}

// No name of a table is in it, and nothing of the database's name that could lead elsewhere.
std::string PlaceIn(std::string folder, std::string database, absl::Time now) {
  std::ranges::replace_if(database, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  if (!folder.ends_with('/') && !folder.ends_with(':')) folder += '/';
  return fmt::format("{}{}-{}.dump", folder, database,
                     absl::FormatTime("%Y%m%dT%H%M%E6S", now, absl::UTCTimeZone()));
}

// How long an archive outlasts its tables. Rules of different configurations can have the same
// name. So only a configuration that manages all of the archive's schemas lets it expire. The
// archive also stands in for any that another configuration demands, so the longest of their terms
// counts.
absl::Duration KeptFor(const Archive& archive, Policies policies) {
  const Rule* own = policies.own.FindRule(archive.rule);
  if (own == nullptr) return absl::InfiniteDuration();
  absl::Duration longest = own->keep_archives_for;
  for (const std::string& schema : archive.schemas) {
    if (!policies.own.Manages(schema)) return absl::InfiniteDuration();
    policies.ForEach(schema, [&](const Policy& policy) {
      for (const Rule& rule : policy.rules) {
        if (&policy != &policies.own && !rule.archive_to.empty())
          longest = std::max(longest, rule.keep_archives_for);
      }
    });
  }
  return longest;
}

class Archiver {
 public:
  Archiver(ManagedDatabase& database, absl::FunctionRef<bool()> stopped)
      : database_(database), stopped_(stopped) {}

  absl::Status Execute() && {
    ASSIGN_OR_RETURN(const bool ours, Settle());
    if (!ours) return absl::OkStatus();
    RETURN_IF_ERROR(database_.Transact(
        TransactionMode::kRead, [this](Transaction& transaction) { return Read(transaction); }));
    if (survey_.control.paused || !IsOpen(survey_.policy->windows, survey_.control.now))
      return absl::OkStatus();
    for (const auto& [destination, units] : Waiting()) {
      for (const Units& share : Shares(units)) {
        ASSIGN_OR_RETURN(const bool works, Write(destination, share));
        if (!works) break;
      }
    }
    database_.observer().ArchivingEnded(failed_);
    return absl::OkStatus();
  }

 private:
  template <typename Body>
  auto WithRecords(TransactionMode mode, Body body) {
    return database_.Transact(
        mode, [&](Transaction& transaction) { return body(*transaction.archives()); });
  }

  absl::Status Save(const Archive& archive, ArchiveState from,
                    TransactionMode mode = TransactionMode::kWrite) {
    return WithRecords(mode, [&](ArchiveRecords& records) { return records.Save(archive, from); });
  }

  bool IsAnothers(const Archive& archive, absl::Time now) const {
    return archive.state == ArchiveState::kWriting &&
           archive.instance != database_.context().instance &&
           now - archive.saved_at < kSilenceOfTheDead;
  }

  // Returns false if another instance is writing.
  absl::StatusOr<bool> Settle() {
    absl::Time now;
    ASSIGN_OR_RETURN(
        std::vector<Archive> archives,
        database_.Transact(TransactionMode::kWrite,
                           [&](Transaction& transaction) -> absl::StatusOr<std::vector<Archive>> {
                             survey_ = {.policy = database_.policy()};
                             RETURN_IF_ERROR(ReadControl(transaction.store(), survey_));
                             now = survey_.control.paused ? absl::InfinitePast()
                                                          : survey_.control.now;
                             return transaction.archives()->Unsettled();
                           }));
    if (now == absl::InfinitePast()) return false;
    for (Archive& archive : archives) {
      if (IsAnothers(archive, now)) return false;
      const ArchiveState from = archive.state;
      if (from == ArchiveState::kWriting) {
        archive.state = ArchiveState::kFailed;
        archive.error = "it was interrupted";
        RETURN_IF_ERROR(Save(archive, from, TransactionMode::kDurable));
      } else if (from == ArchiveState::kComplete &&
                 now < archive.unneeded_since + KeptFor(archive, survey_.policies())) {
        continue;
      }
      if (const absl::Status removed = database_.dumper()->Remove(archive.file.place);
          !removed.ok()) {
        Log(LogLevel::kDebug, {.database = database_.name()}, "cannot remove {} yet: {}",
            archive.file.place, Message(removed));
        continue;
      }
      if (from == ArchiveState::kComplete)
        Log(LogLevel::kInfo, {.database = database_.name()}, "archive {} has expired",
            archive.file.place);
      RETURN_IF_ERROR(Save(Expired(archive), archive.state));
    }
    return true;
  }

  static Archive Expired(Archive archive) {
    archive.state = ArchiveState::kExpired;
    return archive;
  }

  absl::Status Read(Transaction& transaction) {
    const std::shared_ptr<const Policy> policy = database_.policy();
    const bool any_rule = std::ranges::any_of(
        policy->rules, [](const Rule& rule) { return !rule.archive_to.empty(); });
    ASSIGN_OR_RETURN(const std::vector<Oid> marked,
                     transaction.store().FindMarked({.to_be_archived = !any_rule}));
    if (marked.empty()) {
      ASSIGN_OR_RETURN(survey_, SurveyTables(transaction, policy, {}));
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(survey_, SurveySchemas(transaction, policy, [](std::string_view schema) {
                       return schema.starts_with(kQuarantinePrefix);
                     }));
    std::vector<Oid> waiting;
    for (const auto& [destination, units] : Waiting()) {
      for (Oids unit : units) waiting.insert(waiting.end(), unit.begin(), unit.end());
    }
    if (waiting.empty()) return absl::OkStatus();
    std::ranges::sort(waiting);
    ASSIGN_OR_RETURN(const Inspection inspection,
                     transaction.catalog().Inspect(waiting, Depth::kMeasured));
    for (const auto& [oid, footprint] : inspection.footprints)
      survey_.Find(oid)->table.pages = footprint.pages;
    ASSIGN_OR_RETURN(const ServerLoad server_load, transaction.catalog().ReadServerLoad());
    const CostModel model = database_.model().Get();
    const Server server = *database_.condition().Get().server;
    // A run may be using its share of the lock table meanwhile, so this is one of what is left.
    const double share = policy->limits.lock_share;
    most_locks_ = Sizer(model, policy->limits, server, server_load).lock_budget();
    lock_budget_ = static_cast<int64_t>(most_locks_ * std::max(1 - share, 0.1));
    return absl::OkStatus();
  }

  // Chooses among the members' rules the one that keeps archives longest. The result is empty if no
  // member waits for an archive, or if only other configurations demand one: they know their
  // places.
  Destination DestinationOf(Oids unit) const {
    const auto term = [this](const Destination& destination) {
      const Rule* rule = survey_.policy->FindRule(destination.rule);
      return rule ? rule->keep_archives_for : absl::InfiniteDuration();
    };
    Destination chosen;
    bool waits = false;
    for (Oid oid : unit) {
      const Table& table = survey_.Find(oid)->table;
      const Destination own = ArchiveOf(table, survey_.policies());
      if (own.to.empty()) continue;
      waits |= !table.is_archived();
      if (!own.configuration.empty()) continue;
      if (chosen.to.empty() || term(own) > term(chosen)) chosen = own;
    }
    return waits ? chosen : Destination{};
  }

  std::map<Destination, Units> Waiting() const {
    std::map<Destination, Units> waiting;
    for (const Entry& entry : survey_.entries) {
      if (entry.root != 0 && entry.root != entry.oid()) continue;
      const Oids unit = survey_.TablesWith(entry);
      if (!std::ranges::all_of(unit, [this](Oid oid) { return IsAtRest(*survey_.Find(oid)); }))
        continue;
      if (const Destination destination = DestinationOf(unit); !destination.to.empty())
        waiting[destination].push_back(unit);
    }
    return waiting;
  }

  // pg_dump holds a lock on each table until it ends.
  static int64_t Locks(Oids unit) { return std::ranges::count_if(unit, IsRelation); }

  std::vector<Units> Shares(const Units& units) const {
    std::vector<Units> shares;
    int64_t locks = 0;
    int64_t bytes = 0;
    for (Oids unit : units) {
      int64_t own = 0;
      for (Oid oid : unit) own += survey_.Find(oid)->table.pages * kPageBytes;
      if (shares.empty() || locks + Locks(unit) > lock_budget_ || bytes + own > kMaxSharedBytes) {
        shares.emplace_back();
        locks = bytes = 0;
      }
      shares.back().push_back(unit);
      locks += Locks(unit);
      bytes += own;
    }
    return shares;
  }

  std::vector<ArchivedTable> Describe(std::span<const Oids> units) {
    std::vector<ArchivedTable> tables;
    for (Oids unit : units) {
      const Table& root = survey_.Find(unit.front())->table;
      for (Oid oid : unit) {
        const Table& table = survey_.Find(oid)->table;
        const Quarantine& mark = *table.quarantine();
        Usage usage = table.usage ? *table.usage : Usage{};
        // Before PostgreSQL 15, the scan of a dump that has just ended may not be counted yet.
        const Archiving* last = table.archiving();
        if (last != nullptr && last->error.empty() && last->usage.epoch == usage.epoch)
          usage.count = std::max(usage.count, last->usage.count);
        usage.count += ++attempts_[oid];
        tables.push_back({.id = table.id,
                          .kind = table.kind,
                          .name = table.name,
                          .origin = mark.origin,
                          .owner = std::string(table.owner),
                          .run = mark.run,
                          .root = survey_.Find(oid)->root == 0
                                      ? LedgerRoot{}
                                      : LedgerRoot{root.id.oid, root.known_as()},
                          .bytes = table.pages * kPageBytes,
                          .usage = usage,
                          .attachment = mark.attachment});
      }
    }
    return tables;
  }

  // The other relations in the schemas of these.
  std::vector<TableName> Beside(std::span<const ArchivedTable> tables) const {
    absl::flat_hash_set<Oid> own;
    std::set<std::string> schemas;
    for (const ArchivedTable& table : tables) {
      own.insert(table.id.oid);
      schemas.insert(table.name.schema);
    }
    std::vector<TableName> others;
    for (const Entry& entry : survey_.entries) {
      if (IsRelation(entry.oid()) && !own.contains(entry.oid()) &&
          schemas.contains(entry.table.name.schema)) {
        others.push_back(entry.table.name);
      }
    }
    return others;
  }

  absl::StatusOr<Archive> Begin(const Destination& destination,
                                std::span<const ArchivedTable> tables) {
    return database_.Transact(
        TransactionMode::kWrite, [&](Transaction& transaction) -> absl::StatusOr<Archive> {
          RETURN_IF_ERROR(transaction.TakeTurn(Turn::kArchive));
          ASSIGN_OR_RETURN(const ControlState control, transaction.store().ReadControlState());
          if (stopped_() || control.paused) return absl::CancelledError("it was stopped");
          ASSIGN_OR_RETURN(const std::vector<Archive> others, transaction.archives()->Unsettled());
          std::vector<Oid> oids;
          for (const ArchivedTable& table : tables) oids.push_back(table.id.oid);
          // A second dump would count as use.
          ASSIGN_OR_RETURN(const auto progress, transaction.archives()->ReadProgress(oids));
          const auto is_news = [this](const auto& one) {
            const Archiving* seen = survey_.Find(one.first)->table.archiving();
            return one.second.complete && !(seen && seen->complete);
          };
          if (std::ranges::any_of(progress, is_news) ||
              std::ranges::any_of(
                  others, [&](const Archive& other) { return IsAnothers(other, control.now); })) {
            return absl::CancelledError("another instance is archiving");
          }
          Archive archive = {.file = {PlaceIn(destination.to, database_.name(), control.now)},
                             .rule = destination.rule,
                             .instance = database_.context().instance};
          ASSIGN_OR_RETURN(archive.id, transaction.archives()->Begin(archive, tables));
          return archive;
        });
  }

  absl::StatusOr<ArchiveFile> Dump(const Archive& archive, std::span<const Oids> units,
                                   std::span<const ArchivedTable> tables) {
    if (const int64_t locks = Locks(units.front()); locks > most_locks_) {
      return Refused(
          "pg_dump would take {} locks at once, and the budget is {}. Raise "
          "max_locks_per_transaction",
          text::FormatCount(locks), text::FormatCount(most_locks_));
    }
    return database_.dumper()->Write(archive.file.place, tables, Beside(tables), [&] {
      return stopped_() ? absl::CancelledError("it was interrupted")
                        : Save(archive, ArchiveState::kWriting);
    });
  }

  // Returns false if the fault is not that of any table, so that others would fail too.
  absl::StatusOr<bool> Write(const Destination& destination, std::span<const Oids> units) {
    const std::vector<ArchivedTable> tables = Describe(units);
    ASSIGN_OR_RETURN(Archive archive, Begin(destination, tables));
    const absl::StatusOr<ArchiveFile> file = Dump(archive, units, tables);
    if (file.ok()) {
      archive.state = ArchiveState::kComplete;
      archive.file = *file;
      RETURN_IF_ERROR(Save(archive, ArchiveState::kWriting, TransactionMode::kDurable));
      database_.observer().Archived(*file);
      Log(LogLevel::kInfo, {.database = database_.name()}, "archived {} to {} ({})",
          text::Plural(tables.size(), "object"), file->place, text::FormatBytes(file->bytes));
      return true;
    }
    archive.state = ArchiveState::kFailed;
    archive.error = Message(file.status());
    RETURN_IF_ERROR(Save(archive, ArchiveState::kWriting));
    if (absl::IsCancelled(file.status())) return file.status();
    const bool by_a_table = absl::IsFailedPrecondition(file.status());
    if (by_a_table && units.size() > 1) {
      ASSIGN_OR_RETURN(const bool works, Write(destination, units.first(units.size() / 2)));
      return works ? Write(destination, units.subspan(units.size() / 2)) : false;
    }
    failed_ = true;
    Log(LogLevel::kError, {.database = database_.name()},
        "cannot archive {} to {}, so it stays in quarantine: {}",
        units.size() == 1 ? Display(tables.front().origin) : text::Plural(tables.size(), "object"),
        destination.to, archive.error);
    return by_a_table;
  }

  ManagedDatabase& database_;
  const absl::FunctionRef<bool()> stopped_;
  Survey survey_;
  int64_t lock_budget_ = 0;                     // For a dump that units share.
  int64_t most_locks_ = 0;                      // For one unit, which cannot be cut.
  absl::flat_hash_map<Oid, int64_t> attempts_;  // Each may have scanned the table.
  bool failed_ = false;
};

}  // namespace

absl::Status ArchiveQuarantine(ManagedDatabase& database, absl::FunctionRef<bool()> stopped) {
  if (database.dumper() == nullptr || database.policy()->guest) return absl::OkStatus();
  const absl::Status status = Archiver(database, stopped).Execute();
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

}  // namespace tablegc
