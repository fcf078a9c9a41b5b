#include "service/core/collect/archive_check.h"

#include "service/core/collect/confirm.h"
#include "service/core/managed/archive_limits.h"

namespace tablegc {
namespace {

// How long a verified checksum is trusted. Many batches can share one file, and reading the file
// for each batch would take too long.
constexpr absl::Duration kChecksumLasts = absl::Minutes(10);

}  // namespace

bool ReliesOnArchive(const Entry& entry, const Survey& survey) {
  return entry.table.archiving() && entry.table.quarantine() &&
         !ArchiveOf(entry.table, survey.policies()).to.empty();
}

std::vector<Objection> ArchiveCheck::Check(const Batch& batch) {
  const bool later_step = plan_.groups.all[batch.groups.front()].chain != 0 &&
                          !plan_.groups.all[batch.groups.front()].opens;
  std::map<int64_t, std::vector<Oid>> by_archive;
  // The tables whose definitions are compared with the archive. A unit that is partly dropped is
  // left out, because its definitions are bound to differ.
  std::vector<Oid> intact;
  for (Oid oid : SubjectsOf(batch, plan_)) {
    const Entry& entry = *plan_.survey.Find(oid);
    if (!ReliesOnArchive(entry, plan_.survey)) continue;
    by_archive[entry.table.archiving()->archive].push_back(oid);
    if (!later_step && entry.table.quarantine()->stage == Stage::kQuarantined &&
        entry.table.kind != Kind::kOther) {
      intact.push_back(oid);
    }
  }

  std::vector<Objection> objections;
  std::vector<Oid> outdated;
  const auto object = [&](Oids tables, const absl::Status& cause) {
    for (Oid oid : tables) {
      objections.push_back(MakeObjection(plan_, oid, Reason::kChanged,
                                         "its archive cannot be relied on: " + Message(cause)));
      if (absl::IsDataLoss(cause)) outdated.push_back(oid);
    }
  };
  for (const auto& [archive, tables] : by_archive) {
    if (const absl::Status file = VerifyFile(archive); !file.ok()) object(tables, file);
  }
  if (objections.empty() && !intact.empty()) {
    const absl::StatusOr<std::vector<Oid>> changed = FindChanged(intact);
    changed.ok() ? object(*changed, absl::DataLossError("a definition, a grant or the value of a "
                                                        "sequence has changed since the dump"))
                 : object(intact, absl::UnknownError(changed.status().message()));
  }
  // If this write fails, the next run finds the same fault and marks the archive as outdated.
  if (!outdated.empty()) {
    database_
        .Transact(
            TransactionMode::kWrite,
            [&](Transaction& transaction) { return transaction.archives().Outdate(outdated); })
        .IgnoreError();
  }
  return objections;
}

absl::Status ArchiveCheck::GoOn() const {
  return run_is_over_() ? absl::CancelledError("the run has ended") : absl::OkStatus();
}

// A volume may have been replaced, or a bucket emptied, while the tables were in quarantine.
absl::Status ArchiveCheck::VerifyFile(int64_t archive) {
  const Clock& clock = database_.context().clock;
  if (const std::lock_guard lock(mutex_);
      verified_at_.contains(archive) && clock.Now() < verified_at_.at(archive) + kChecksumLasts) {
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const Archive record,
                   database_.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                     return transaction.archives().Get(archive);
                   }));
  RETURN_IF_ERROR(database_.dumper().Verify(record.file, [this] { return GoOn(); }));
  const std::lock_guard lock(mutex_);
  verified_at_[archive] = clock.Now();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Oid>> ArchiveCheck::FindChanged(Oids tables) {
  std::vector<TableName> names;
  for (Oid oid : tables) names.push_back(plan_.survey.Find(oid)->table.name);
  ASSIGN_OR_RETURN(const ArchiveLimits limits, ReadArchiveLimits(database_));
  ASSIGN_OR_RETURN(const std::vector<std::string> fingerprints,
                   database_.dumper().Open(limits, [this] { return GoOn(); })->Fingerprints(names));
  std::vector<Oid> changed;
  for (size_t i = 0; i < tables.size(); ++i) {
    if (fingerprints[i] != plan_.survey.Find(tables[i])->table.archiving()->fingerprint)
      changed.push_back(tables[i]);
  }
  return changed;
}

}  // namespace tablegc
