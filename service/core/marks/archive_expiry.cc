#include "service/core/marks/archive_expiry.h"

#include <algorithm>
#include <optional>

#include "common/log.h"
#include "service/core/survey/survey.h"

namespace tablegc {
namespace {

constexpr absl::Duration kWriterTimeout = absl::Seconds(10);

// Returns how long an archive is kept after its tables are dropped. Rules of different
// configurations can have the same name, so the result is empty unless this configuration manages
// all of the archive's schemas. The archive also serves any other configuration that demands an
// archive of those schemas, so the longest term of all applies.
std::optional<absl::Duration> KeptFor(const Archive& archive, Policies policies) {
  const Rule* own = policies.own.FindRule(archive.rule);
  if (own == nullptr) return std::nullopt;
  // All sweeps use the same rule name, so a sweep takes the term that is stored with the archive.
  // Otherwise it could shorten the term that an earlier sweep has set.
  absl::Duration longest = policies.own.is_sweep ? archive.keep_for : own->keep_archives_for;
  for (const std::string& schema : archive.schemas) {
    if (!policies.own.Manages(schema)) return std::nullopt;
    policies.ForEach(schema, [&](const Policy& policy) {
      for (const Rule& rule : policy.rules) {
        if (&policy != &policies.own && !rule.archive_to.empty())
          longest = std::max(longest, rule.keep_archives_for);
      }
    });
  }
  return longest;
}

// A database with Claim::kSuccessor may be a physical copy whose rule has a shorter term. So a
// successor lets a file expire only once the term that the owner stored has run out too.
absl::StatusOr<bool> HasExpired(ManagedDatabase& database, Archive& archive, const Survey& survey) {
  const std::optional<absl::Duration> term = KeptFor(archive, survey.policies());
  if (!term || archive.claim == Claim::kNone) return false;
  if (archive.claim == Claim::kOwner && std::exchange(archive.keep_for, *term) != *term)
    RETURN_IF_ERROR(SaveArchive(database, archive, archive.state));
  return survey.control.now >= archive.unneeded_since + std::max(*term, archive.keep_for);
}

// If this database was copied during an attempt, the original may have completed the file since. So
// for an incomplete archive, a database that is not the owner removes only the draft.
absl::Status RemoveFile(Dumper& dumper, const Archive& archive) {
  if (archive.claim == Claim::kNone) return absl::OkStatus();
  const bool only_draft =
      archive.state != ArchiveState::kComplete && archive.claim != Claim::kOwner;
  return dumper.Remove(archive.file.place, only_draft);
}

}  // namespace

bool IsWrittenByAnother(const Archive& archive, const ManagedDatabase& database, absl::Time now) {
  return archive.state == ArchiveState::kWriting &&
         archive.instance != database.context().instance && now - archive.saved_at < kWriterTimeout;
}

absl::Status SaveArchive(ManagedDatabase& database, const Archive& archive, ArchiveState from,
                         TransactionMode mode) {
  return database.Transact(
      mode, [&](Transaction& transaction) { return transaction.archives().Save(archive, from); });
}

absl::StatusOr<bool> SettleArchives(ManagedDatabase& database) {
  Survey survey = {.policy = database.policy()};
  std::string server;
  ASSIGN_OR_RETURN(
      std::vector<Archive> archives,
      database.Transact(TransactionMode::kWrite,
                        [&](Transaction& transaction) -> absl::StatusOr<std::vector<Archive>> {
                          ArchiveRecords& records = transaction.archives();
                          RETURN_IF_ERROR(ReadControl(transaction.store(), survey));
                          ASSIGN_OR_RETURN(server,
                                           records.TakeOverFrom(database.archiving_server()));
                          return records.Unsettled();
                        }));
  database.archiving_server() = server;
  if (survey.control.paused) return false;
  for (Archive& archive : archives) {
    if (IsWrittenByAnother(archive, database, survey.control.now)) return false;
    if (archive.state == ArchiveState::kWriting) {
      archive.state = ArchiveState::kFailed;
      archive.error = "it was interrupted";
      RETURN_IF_ERROR(
          SaveArchive(database, archive, ArchiveState::kWriting, TransactionMode::kDurable));
    } else if (archive.state == ArchiveState::kComplete) {
      ASSIGN_OR_RETURN(const bool expired, HasExpired(database, archive, survey));
      if (!expired) continue;
    }
    if (const absl::Status removed = RemoveFile(database.dumper(), archive); !removed.ok()) {
      Log(LogLevel::kDebug, {.database = database.name()}, "cannot remove {} yet: {}",
          archive.file.place, Message(removed));
      continue;
    }
    const ArchiveState from = std::exchange(archive.state, ArchiveState::kExpired);
    if (from == ArchiveState::kComplete)
      Log(LogLevel::kInfo, {.database = database.name()}, "archive {} has expired",
          archive.file.place);
    RETURN_IF_ERROR(SaveArchive(database, archive, from));
  }
  return true;
}

}  // namespace tablegc
