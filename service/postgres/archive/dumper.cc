#include "service/postgres/archive/dumper.h"

#include <optional>

#include "absl/time/clock.h"
#include "common/status.h"
#include "common/text/secrets.h"
#include "service/postgres/archive/clients.h"
#include "service/postgres/archive/description.h"
#include "service/postgres/archive/proof.h"
#include "service/postgres/archive/restorer.h"
#include "service/postgres/archive/script.h"
#include "service/postgres/archive/shelf.h"
#include "service/postgres/archive/sql_text.h"
#include "service/postgres/archive/watcher.h"
#include "service/postgres/archive/writer.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {
namespace {

constexpr char kWhichDatabase[] =
    "SELECT concat(date_part('epoch', pg_postmaster_start_time())::numeric, '/', oid)"
    " FROM pg_database WHERE datname = current_database()";

// Returns a checkpoint that fails once `limit` has passed. It is for work that should be quick.
auto Within(absl::Duration limit) {
  return [deadline = absl::Now() + limit] {
    return absl::Now() < deadline ? absl::OkStatus()
                                  : absl::DeadlineExceededError("there is no answer in time");
  };
}

class DirectSession final : public ArchiveSession {
 public:
  DirectSession(const ArchiveAccess& access, const ArchiveLimits& limits,
                std::function<absl::Status()> checkpoint)
      : access_(access),
        limits_(limits),
        checkpoint_(std::move(checkpoint)),
        reader_([this] { return GoOn(); }) {}

  absl::Status Connect() {
    if (connection_) return connection_->Connect();
    login_ = {access_.direct.ForProgram(access_.database, kArchiveApplication),
              access_.direct.password()};
    if (!access_.password_file.empty()) {
      ASSIGN_OR_RETURN(login_.password, text::ReadPassword(access_.password_file));
    }
    const std::string conninfo =
        access_.direct.For(access_.database) + Keyword("application_name", kArchiveApplication) +
        (login_.password.empty() ? "" : Keyword("password", login_.password));
    watcher_.emplace(conninfo, limits_.max_stall);
    connection_.emplace(conninfo, [this] { return GoOn(); });
    absl::Status status = connection_->Connect();
    if (status.ok()) status = CheckThatItIsTheSameDatabase();
    if (status.ok()) status = watcher_->Start();
    if (!status.ok()) connection_.reset();
    return status;
  }

  int server_major() const { return connection_->server_major(); }

  absl::StatusOr<ArchiveFile> Write(const std::string& place, std::span<const ArchivedTable> tables,
                                    Heartbeat heartbeat) override {
    RETURN_IF_ERROR(Connect());
    absl::Time next_beat = absl::Now() + absl::Seconds(1);
    absl::StatusOr<ArchiveFile> file = WriteArchive(*connection_, login_, place, tables, [&] {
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
    return Explained(ProveUnits(*connection_, reader_, limits_, units));
  }

  absl::StatusOr<std::vector<std::string>> Fingerprints(std::span<const TableName> names) override {
    RETURN_IF_ERROR(Connect());
    ASSIGN_OR_RETURN(const std::vector<Description> descriptions,
                     Explained(Describe(*connection_, names)));
    std::vector<std::string> fingerprints(descriptions.size());
    std::ranges::transform(descriptions, fingerprints.begin(), FingerprintOf);
    return fingerprints;
  }

  absl::Status TakeLoadingTurn() override {
    RETURN_IF_ERROR(Connect());
    while (true) {
      ASSIGN_OR_RETURN(const bool taken, watcher_->TryLock(kLoadingSlot));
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
    return LoadUnits(*connection_, reader_, limits_, request);
  }

 private:
  absl::Status GoOn() const {
    RETURN_IF_ERROR(checkpoint_());
    return watcher_ ? watcher_->status() : absl::OkStatus();
  }

  template <typename T>
  absl::StatusOr<T> Explained(absl::StatusOr<T> result) {
    if (result.ok() || absl::IsCancelled(result.status())) return result;
    return watcher_->Explain(result.status());
  }

  // Checks that the direct connection reaches the same database as the pooled connections. A dump
  // of a copy or of a standby would pass its proof against that copy, so the proof cannot catch
  // this.
  absl::Status CheckThatItIsTheSameDatabase() {
    ASSIGN_OR_RETURN(const std::vector<std::string> direct, connection_->Texts(kWhichDatabase));
    ASSIGN_OR_RETURN(const std::unique_ptr<Session> session,
                     Session::Begin(access_.pool, access_.pooled, TransactionMode::kRead));
    ASSIGN_OR_RETURN(const std::vector<std::string> pooled,
                     session->All(kWhichDatabase, {}, &Row::Text));
    return direct == pooled ? absl::OkStatus()
                            : Invalid("direct_postgres leads to another server than postgres does");
  }

  const ArchiveAccess& access_;
  const ArchiveLimits limits_;
  const std::function<absl::Status()> checkpoint_;
  ProgramLogin login_;
  std::optional<Watcher> watcher_;
  std::optional<DirectConnection> connection_;
  DumpReader reader_;
};

class ProgramDumper final : public Dumper {
 public:
  explicit ProgramDumper(ArchiveAccess access) : access_(std::move(access)) {}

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
  const ArchiveAccess access_;
};

}  // namespace

std::unique_ptr<Dumper> MakeDumper(ArchiveAccess access) {
  return std::make_unique<ProgramDumper>(std::move(access));
}

}  // namespace tablegc::postgres
