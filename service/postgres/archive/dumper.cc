#include "service/postgres/archive/dumper.h"

#include "absl/time/clock.h"
#include "common/status.h"
#include "service/postgres/archive/clients.h"
#include "service/postgres/archive/description.h"
#include "service/postgres/archive/proof.h"
#include "service/postgres/archive/restorer.h"
#include "service/postgres/archive/script.h"
#include "service/postgres/archive/shelf.h"
#include "service/postgres/archive/sql_text.h"
#include "service/postgres/archive/writer.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {
namespace {

// Returns a checkpoint that fails once `limit` has passed. It is for work that should be quick.
auto Within(absl::Duration limit) {
  return [deadline = absl::Now() + limit] {
    return absl::Now() < deadline ? absl::OkStatus()
                                  : absl::DeadlineExceededError(
                                        "the server, the archive store or a program that tablegc "
                                        "runs did not answer in time");
  };
}

class DirectSession final : public ArchiveSession {
 public:
  DirectSession(const DirectAccess& access, const ArchiveLimits& limits,
                std::function<absl::Status()> checkpoint)
      : limits_(limits),
        checkpoint_(std::move(checkpoint)),
        direct_(access, limits.max_stall, checkpoint_),
        reader_([this] { return GoOn(); }) {}

  absl::Status Connect() { return direct_.Connect(); }

  int server_major() { return direct_.connection().server_major(); }

  absl::StatusOr<ArchiveFile> Write(const std::string& place, std::span<const ArchivedTable> tables,
                                    Heartbeat heartbeat) override {
    RETURN_IF_ERROR(Connect());
    absl::Time next_beat = absl::Now() + absl::Seconds(1);
    absl::StatusOr<ArchiveFile> file =
        WriteArchive(direct_.connection(), direct_.login(), place, tables, [&] {
          RETURN_IF_ERROR(GoOn());
          if (absl::Now() < next_beat) return absl::OkStatus();
          next_beat = absl::Now() + absl::Seconds(1);
          return heartbeat();
        });
    // The draft may be what has filled the disk, so it is removed at once. If the removal fails, a
    // later round removes the draft.
    if (!file.ok() && place.starts_with('/'))
      Discard(place, /*only_draft=*/false, checkpoint_).IgnoreError();
    // A failed dump may or may not have scanned a table, so the next attempt must start from
    // counters that are up to date. Before version 15, a reader's counters can be half a second
    // old.
    if (!file.ok() && !absl::IsCancelled(file.status()) && server_major() < 15)
      absl::SleepFor(absl::Seconds(1));
    return Explained(std::move(file));
  }

  absl::StatusOr<std::vector<Proof>> Prove(std::span<const ArchivedUnit> units) override {
    RETURN_IF_ERROR(Connect());
    return Explained(ProveUnits(direct_.connection(), reader_, limits_, units));
  }

  absl::StatusOr<std::vector<std::string>> Fingerprints(std::span<const TableName> names) override {
    RETURN_IF_ERROR(Connect());
    ASSIGN_OR_RETURN(const std::vector<Description> descriptions,
                     Explained(Describe(direct_.connection(), names)));
    std::vector<std::string> fingerprints(descriptions.size());
    std::ranges::transform(descriptions, fingerprints.begin(), FingerprintOf);
    return fingerprints;
  }

  absl::Status TakeLoadingTurn() override {
    RETURN_IF_ERROR(Connect());
    while (true) {
      ASSIGN_OR_RETURN(const bool taken, direct_.watcher().TryLock(kLoadingSlot));
      if (taken) return absl::OkStatus();
      RETURN_IF_ERROR(GoOn());
      absl::SleepFor(absl::Milliseconds(100));
    }
  }

  absl::StatusOr<std::set<TableName>> References(const ArchivedUnit& unit) override {
    ASSIGN_OR_RETURN(const std::vector<UnitEntry> entries, ReadEntries(reader_, unit));
    std::set<TableName> names;
    for (const auto& [archive, entry] : entries) {
      for (const std::string& statement : entry->statements) {
        for (TableName& name : QualifiedNames(statement)) names.insert(std::move(name));
      }
    }
    for (const auto& [archive, entry] : entries) names.erase(entry->name);
    return names;
  }

  absl::StatusOr<std::optional<TableName>> FindIn(const ArchivedUnit& unit,
                                                  const TableName& name) override {
    // A name outside quarantine may really be an alias and a column, so it matches only if the unit
    // has such an object.
    const std::string& schema = unit.root().name.schema;
    if (unit.is_schema() && (name.schema == schema || name.table.empty()))
      return TableName{schema, name.table};
    for (const ArchivedTable& member : unit.members) {
      if (member.name == name || member.origin == name) return member.name;
    }
    ASSIGN_OR_RETURN(const std::vector<UnitEntry> entries, ReadEntries(reader_, unit));
    for (const auto& [archive, entry] : entries) {
      if (!name.table.empty() && entry->name.table == name.table) return entry->name;
    }
    return std::nullopt;
  }

  absl::StatusOr<std::vector<Loaded>> Load(const LoadRequest& request) override {
    RETURN_IF_ERROR(Connect());
    return LoadUnits(direct_.connection(), reader_, limits_, request);
  }

 private:
  absl::Status GoOn() const { return direct_.GoOn(); }

  template <typename T>
  absl::StatusOr<T> Explained(absl::StatusOr<T> result) {
    if (result.ok()) return result;
    return direct_.Explain(result.status());
  }

  const ArchiveLimits limits_;
  const std::function<absl::Status()> checkpoint_;
  WatchedConnection direct_;
  DumpReader reader_;
};

class ProgramDumper final : public Dumper {
 public:
  explicit ProgramDumper(DirectAccess access) : access_(std::move(access)) {}

  std::unique_ptr<ArchiveSession> Open(const ArchiveLimits& limits,
                                       std::function<absl::Status()> checkpoint) override {
    return std::make_unique<DirectSession>(access_, limits, std::move(checkpoint));
  }

  absl::Status Verify(const ArchiveFile& file, Heartbeat heartbeat) override {
    return Fetch(file, heartbeat).status();
  }

  absl::Status Check(const std::string& destination) override {
    const auto soon = Within(absl::Seconds(20));
    DirectSession session(access_, {.max_stall = absl::Hours(1)}, soon);
    RETURN_IF_ERROR(session.Connect());
    RETURN_IF_ERROR(ChoosePgDump(session.server_major(), ClientFolders(), soon).status());
    if (FindPrograms("pg_restore", ClientFolders()).empty())
      return Refused("pg_restore is not installed, or not in tablegcd's PATH");
    const std::string place =
        fmt::format("{}{}check-{}", destination, destination.ends_with(':') ? "" : "/",
                    absl::ToUnixNanos(absl::Now()));
    ASSIGN_OR_RETURN(const File draft, Draft(place));
    ASSIGN_OR_RETURN(const File::Digest digest, draft.Measure(soon));
    RETURN_IF_ERROR(Shelve(draft, digest, place, soon));
    return Discard(place, /*only_draft=*/false, soon);
  }

  absl::Status Remove(const std::string& place, bool only_draft) override {
    return Discard(place, only_draft, Within(absl::Minutes(1)));
  }

 private:
  const DirectAccess access_;
};

}  // namespace

std::unique_ptr<Dumper> MakeDumper(DirectAccess access) {
  return std::make_unique<ProgramDumper>(std::move(access));
}

}  // namespace tablegc::postgres
