#include "service/core/marks/archive.h"

#include <algorithm>
#include <future>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "common/log.h"
#include "common/status.h"
#include "common/text/units.h"
#include "service/core/judge/judge.h"
#include "service/core/managed/archive_limits.h"
#include "service/core/marks/archive_expiry.h"
#include "service/core/marks/archive_proof.h"
#include "service/core/units/lifecycle.h"

namespace tablegc {
namespace {

// Limits the size of a file that several units share, because restoring one table fetches the whole
// file and verifies its checksum.
constexpr int64_t kMaxSharedBytes = int64_t{1} << 30;

using Units = std::vector<Oids>;

// Whether the table has arrived in quarantine, is not flagged, and is this configuration's.
bool IsAtRest(const Entry& entry) {
  return CanMake(entry.table, Transition::kArchive) && entry.verdict.state != State::kFlagged &&
         entry.verdict.reason != Reason::kUnmanaged;
}

// Returns the path of a new archive in `folder`. The path contains no table name, and only the
// letters and digits of the database's name, so no name can make it lead out of the folder.
std::string PlaceIn(std::string folder, std::string database, absl::Time now) {
  std::ranges::replace_if(database, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  if (!folder.ends_with('/') && !folder.ends_with(':')) folder += '/';
  return fmt::format("{}{}-{}.dump", folder, database,
                     absl::FormatTime("%Y%m%dT%H%M%E6S", now, absl::UTCTimeZone()));
}

// One round of dumping and proving, from one survey of the quarantine.
class Archiver {
 public:
  Archiver(ManagedDatabase& database, absl::FunctionRef<bool()> stopped)
      : database_(database), stopped_(stopped) {}

  // Returns whether a proof has shown that some units have to be dumped again.
  absl::StatusOr<bool> Execute() && {
    RETURN_IF_ERROR(database_.Transact(
        TransactionMode::kRead, [this](Transaction& transaction) { return Read(transaction); }));
    if (survey_.control.paused || !IsOpen(survey_.policy->windows, survey_.control.now))
      return false;
    if (const std::map<Destination, Units> waiting = Waiting(); !waiting.empty()) {
      ASSIGN_OR_RETURN(limits_, ReadArchiveLimits(database_));
      for (const auto& [destination, units] : waiting) RETURN_IF_ERROR(Serve(destination, units));
      RETURN_IF_ERROR(AwaitProof());
    }
    database_.observer().ArchivingEnded(failed_ || outdated_);
    return outdated_;
  }

 private:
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
    ASSIGN_OR_RETURN(const std::vector<int64_t> locks,
                     transaction.archives().CountDumpLocks(waiting));
    for (size_t i = 0; i < waiting.size(); ++i) locks_[waiting[i]] = locks[i];
    return absl::OkStatus();
  }

  const Table& TableOf(Oid oid) const { return survey_.Find(oid)->table; }

  // Chooses among the members' rules the one that keeps archives longest. The result is empty if no
  // member waits for an archive. It is also empty if only other configurations demand an archive,
  // because each configuration writes to its own destinations.
  Destination DestinationOf(Oids unit) const {
    Destination chosen;
    bool waits = false;
    for (Oid oid : unit) {
      const Table& table = TableOf(oid);
      const Destination own = ArchiveOf(table, survey_.policies());
      if (own.to.empty()) continue;
      waits |= !table.is_archived();
      if (!own.configuration.empty()) continue;
      if (chosen.to.empty() || TermOf(own) > TermOf(chosen)) chosen = own;
    }
    return waits ? chosen : Destination{};
  }

  absl::Duration TermOf(const Destination& destination) const {
    const Rule* rule = survey_.policy->FindRule(destination.rule);
    return rule ? rule->keep_archives_for : absl::InfiniteDuration();
  }

  std::map<Destination, Units> Waiting() const {
    std::map<Destination, Units> waiting;
    for (const Entry& entry : survey_.entries) {
      if (!entry.leads_unit()) continue;
      const Oids unit = survey_.UnitOf(entry).members;
      if (!std::ranges::all_of(unit, [this](Oid oid) { return IsAtRest(*survey_.Find(oid)); }))
        continue;
      if (const Destination destination = DestinationOf(unit); !destination.to.empty())
        waiting[destination].push_back(unit);
    }
    return waiting;
  }

  // Whether a single attempt has dumped all of the unit's present members. This is false if a
  // parent has arrived in quarantine after its partitions were archived.
  bool IsDumped(Oids unit) const {
    return std::ranges::all_of(unit, [&](Oid oid) {
      return TableOf(oid).is_dumped() &&
             TableOf(oid).archiving()->attempt == TableOf(unit.front()).archiving()->attempt;
    });
  }

  absl::Status Serve(const Destination& destination, const Units& units) {
    Units undumped;
    std::map<int64_t, Units> unproven;  // Keyed by the archive that contains the unit's root.
    for (Oids unit : units) {
      const Archiving* last = TableOf(unit.front()).archiving();
      if (!IsDumped(unit)) {
        undumped.push_back(unit);
      } else if (last->retry_at <= survey_.control.now) {
        unproven[last->archive].push_back(unit);
      } else {
        failed_ = true;
      }
    }
    for (const auto& [archive, some] : unproven) RETURN_IF_ERROR(ProveEarlierDump(some));
    for (const Units& share : Shares(undumped)) {
      ASSIGN_OR_RETURN(const bool works, DumpAndProve(destination, share));
      if (!works) break;
    }
    return absl::OkStatus();
  }

  int64_t Locks(Oids unit) const {
    int64_t locks = 0;
    for (Oid oid : unit) locks += locks_.at(oid);
    return locks;
  }

  // Groups the units that share a file. A large unit is a group of its own.
  std::vector<Units> Shares(const Units& units) const {
    std::vector<Units> shares;
    int64_t locks = 0;
    int64_t bytes = 0;
    for (Oids unit : units) {
      int64_t own = 0;
      for (Oid oid : unit) own += TableOf(oid).pages * kPageBytes;
      if (shares.empty() || locks + Locks(unit) > limits_.locks || bytes + own > kMaxSharedBytes) {
        shares.emplace_back();
        locks = bytes = 0;
      }
      shares.back().push_back(unit);
      locks += Locks(unit);
      bytes += own;
    }
    return shares;
  }

  ArchivedUnit Describe(Oids unit) const {
    ArchivedUnit described;
    const Table& root = TableOf(unit.front());
    for (Oid oid : unit) {
      const Table& table = TableOf(oid);
      const Quarantine& mark = *table.quarantine();
      const bool alone = survey_.Find(oid)->root == 0;
      described.members.push_back(
          {.archive = table.archiving() ? table.archiving()->archive : 0,
           .id = table.id,
           .kind = table.kind,
           .name = table.name,
           .origin = mark.origin,
           .owner = std::string(table.owner),
           .run = mark.run,
           .root = alone ? LedgerRoot{} : LedgerRoot{root.id.oid, root.known_as()},
           .bytes = table.pages * kPageBytes,
           .attachment = mark.attachment});
    }
    return described;
  }

  // What the table's counters will show once the coming dump has scanned it.
  Usage UsageAfterDump(const Table& table) {
    Usage usage = table.usage ? *table.usage : Usage{};
    // Before PostgreSQL 15, the scan of a dump that has just ended may not be counted yet.
    const Archiving* last = table.archiving();
    if (last && (last->error.empty() || !last->fingerprint.empty()) &&
        last->usage.epoch == usage.epoch) {
      usage.count = std::max(usage.count, last->usage.count);
      usage.index_scans = std::max(usage.index_scans, last->usage.index_scans);
    }
    usage.count += ++attempts_[table.id.oid];
    return usage;
  }

  // pg_dump holds its locks until it ends, so a unit that needs more than the budget is cut into
  // parts. Each part is a range of names, which keeps pg_dump's list of exclusions short. The root
  // goes into the last part, so the root's archive is complete only if all the others are.
  std::vector<std::vector<ArchivedTable*>> Parts(std::vector<ArchivedUnit>& units) const {
    std::vector<ArchivedTable*> tables;
    int64_t locks = 0;
    for (ArchivedUnit& unit : units) {
      for (ArchivedTable& member : unit.members) {
        tables.push_back(&member);
        locks += locks_.at(member.id.oid);
      }
    }
    if (units.size() > 1 || locks <= limits_.locks) return {tables};
    std::ranges::sort(tables, {}, [&](const ArchivedTable* table) {
      const bool last = table == &units.front().root() || locks_.at(table->id.oid) == 0;
      return std::pair<bool, const TableName&>(last, table->name);
    });
    std::vector<std::vector<ArchivedTable*>> parts(1);
    locks = 0;
    for (ArchivedTable* table : tables) {
      const int64_t more = locks_.at(table->id.oid);
      if (locks > 0 && more > 0 && locks + more > limits_.locks && table != &units.front().root()) {
        parts.emplace_back();
        locks = 0;
      }
      parts.back().push_back(table);
      locks += more;
    }
    return parts;
  }

  // A proof runs at the same time as the next dump, so each of the proof's transactions may take
  // only half as many locks as a dump may.
  std::unique_ptr<ArchiveSession> OpenSession() {
    return database_.dumper().Open(
        {limits_.locks / 2, limits_.most_locks, limits_.max_stall}, [this] {
          return stopped_() ? absl::CancelledError("it was interrupted") : absl::OkStatus();
        });
  }

  absl::StatusOr<Archive> Begin(const Destination& destination,
                                std::span<const ArchivedTable> tables, int64_t part_of) {
    return database_.Transact(
        TransactionMode::kWrite, [&](Transaction& transaction) -> absl::StatusOr<Archive> {
          RETURN_IF_ERROR(transaction.TakeTurn(Turn::kArchive));
          ASSIGN_OR_RETURN(const ControlState control, transaction.store().ReadControlState());
          if (stopped_() || control.paused) return absl::CancelledError("it was stopped");
          ASSIGN_OR_RETURN(const std::vector<Archive> others, transaction.archives().Unsettled());
          std::vector<Oid> oids;
          for (const ArchivedTable& table : tables) oids.push_back(table.id.oid);
          // Give up if another instance has dumped these tables since our survey, or is dumping
          // now. The scan of a second dump would count as use of the tables.
          ASSIGN_OR_RETURN(const auto progress, transaction.archives().ReadProgress(oids));
          const auto is_news = [this](const auto& one) {
            const Archiving* seen = TableOf(one.first).archiving();
            return one.second.complete && !(seen && seen->archive == one.second.archive);
          };
          const auto is_anothers = [&](const Archive& other) {
            return IsWrittenByAnother(other, database_, control.now);
          };
          if (std::ranges::any_of(progress, is_news) || std::ranges::any_of(others, is_anothers))
            return absl::CancelledError("another instance is archiving");
          Archive archive = {.file = {PlaceIn(destination.to, database_.name(), control.now)},
                             .rule = destination.rule,
                             .instance = database_.context().instance,
                             .keep_for = TermOf(destination),
                             .part_of = part_of};
          ASSIGN_OR_RETURN(archive.id, transaction.archives().Begin(archive, tables));
          return archive;
        });
  }

  // Writes the units' files, and notes in each unit which files contain it. The returned
  // status says whether the archive records could be stored. An error of the dump itself is
  // put in `failure`.
  absl::Status Dump(ArchiveSession& session, const Destination& destination,
                    std::vector<ArchivedUnit>& units, absl::Status& failure) {
    int64_t first = 0;
    for (const std::vector<ArchivedTable*>& part : Parts(units)) {
      std::vector<ArchivedTable> tables;
      for (ArchivedTable* table : part) {
        table->usage = UsageAfterDump(TableOf(table->id.oid));
        tables.push_back(*table);
      }
      ASSIGN_OR_RETURN(Archive archive, Begin(destination, tables, first));
      if (first == 0) first = archive.id;
      const absl::StatusOr<ArchiveFile> file = session.Write(archive.file.place, tables, [&] {
        return SaveArchive(database_, archive, ArchiveState::kWriting);
      });
      if (!file.ok()) {
        failure = file.status();
        archive.state = ArchiveState::kFailed;
        archive.error = Message(failure);
        return SaveArchive(database_, archive, ArchiveState::kWriting);
      }
      archive.state = ArchiveState::kComplete;
      archive.file = *file;
      RETURN_IF_ERROR(
          SaveArchive(database_, archive, ArchiveState::kWriting, TransactionMode::kDurable));
      for (ArchivedTable* table : part) table->archive = archive.id;
      for (ArchivedUnit& unit : units) unit.files[archive.id] = *file;
      database_.observer().Archived(*file);
      Log(LogLevel::kInfo, {.database = database_.name()}, "archived {} to {} ({})",
          text::Plural(tables.size(), "object"), file->place, text::FormatBytes(file->bytes));
    }
    return absl::OkStatus();
  }

  // Returns false if the dump failed for a cause that lies in no table, since other dumps to this
  // destination would then fail too.
  absl::StatusOr<bool> DumpAndProve(const Destination& destination, std::span<const Oids> share) {
    std::vector<ArchivedUnit> units;
    for (Oids unit : share) units.push_back(Describe(unit));
    absl::Status failure;
    RETURN_IF_ERROR(Dump(*OpenSession(), destination, units, failure));
    if (failure.ok()) {
      RETURN_IF_ERROR(StartProof(std::move(units), /*just_dumped=*/true));
      return true;
    }
    if (absl::IsCancelled(failure)) return failure;
    const bool by_a_table = absl::IsFailedPrecondition(failure) || absl::IsAborted(failure);
    if (by_a_table && share.size() > 1) {
      const size_t half = share.size() / 2;
      ASSIGN_OR_RETURN(const bool works, DumpAndProve(destination, share.first(half)));
      return works ? DumpAndProve(destination, share.subspan(half)) : false;
    }
    failed_ = true;
    Log(LogLevel::kError, {.database = database_.name()},
        "cannot archive {} to {}, so it stays in quarantine: {}",
        units.size() == 1 ? Display(units.front().root().origin)
                          : text::Plural(units.size(), "unit"),
        destination.to, Message(failure));
    return by_a_table;
  }

  absl::Status ProveEarlierDump(const Units& some) {
    std::vector<ArchivedUnit> units;
    std::map<int64_t, ArchiveFile> files;
    for (Oids oids : some) {
      ArchivedUnit& unit = units.emplace_back(Describe(oids));
      for (const ArchivedTable& member : unit.members) {
        if (!files.contains(member.archive)) {
          ASSIGN_OR_RETURN(
              const Archive archive,
              database_.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                return transaction.archives().Get(member.archive);
              }));
          files[member.archive] = archive.file;
        }
        unit.files.try_emplace(member.archive, files.at(member.archive));
      }
    }
    return StartProof(std::move(units), /*just_dumped=*/false);
  }

  // Waits for the previous proof to end, and then starts this proof on a thread of its own.
  absl::Status StartProof(std::vector<ArchivedUnit> units, bool just_dumped) {
    RETURN_IF_ERROR(AwaitProof());
    proof_ = std::async(std::launch::async, [this, units = std::move(units), just_dumped] {
      return ProveArchives(database_, *OpenSession(), survey_, units, just_dumped);
    });
    return absl::OkStatus();
  }

  absl::Status AwaitProof() {
    if (!proof_.valid()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Proved proved, proof_.get());
    failed_ |= proved.some_failed;
    outdated_ |= proved.some_outdated;
    return absl::OkStatus();
  }

  ManagedDatabase& database_;
  const absl::FunctionRef<bool()> stopped_;
  Survey survey_;
  ArchiveLimits limits_;
  // How many locks pg_dump takes for each waiting object.
  absl::flat_hash_map<Oid, int64_t> locks_;
  // How often this round has tried to dump each table. Each attempt may have scanned the table.
  absl::flat_hash_map<Oid, int64_t> attempts_;
  bool failed_ = false;
  bool outdated_ = false;
  // Declared last, so that the proof's thread ends before the members that it uses are destroyed.
  std::future<absl::StatusOr<Proved>> proof_;
};

absl::Status SettleAndArchive(ManagedDatabase& database, absl::FunctionRef<bool()> stopped) {
  ASSIGN_OR_RETURN(const bool may_write, SettleArchives(database));
  if (!may_write) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool outdated, Archiver(database, stopped).Execute());
  return outdated ? Archiver(database, stopped).Execute().status() : absl::OkStatus();
}

}  // namespace

absl::Status ArchiveQuarantine(ManagedDatabase& database, absl::FunctionRef<bool()> stopped) {
  const std::shared_ptr<const Policy> policy = database.policy();
  // A sweep writes only the archives that it has asked for itself.
  const bool idle_sweep =
      policy->is_sweep &&
      std::ranges::all_of(policy->rules, [](const Rule& rule) { return rule.archive_to.empty(); });
  if (idle_sweep) return absl::OkStatus();
  const absl::Status status = SettleAndArchive(database, stopped);
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

}  // namespace tablegc
