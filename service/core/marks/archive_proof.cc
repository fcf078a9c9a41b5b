#include "service/core/marks/archive_proof.h"

#include <vector>

#include "common/log.h"
#include "service/core/managed/late_counts.h"

namespace tablegc {
namespace {

// Returns how long to wait before a failed proof is tried again. The wait limits proofs that keep
// failing to a tenth of one connection's time.
absl::Duration RestAfterFailure(absl::Duration took) {
  return took < absl::Seconds(1) ? absl::ZeroDuration() : 10 * took;
}

bool HasChangedSinceLastProof(const Survey& survey, const ArchivedUnit& unit, const Proof& proof) {
  for (size_t i = 0; i < unit.members.size(); ++i) {
    const Archiving* last = survey.Find(unit.members[i].id.oid)->table.archiving();
    if (last == nullptr || last->fingerprint != proof.fingerprints[i]) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<Proved> ProveArchives(ManagedDatabase& database, ArchiveSession& session,
                                     const Survey& survey, std::span<const ArchivedUnit> units,
                                     bool just_dumped) {
  std::vector<Oid> relations;
  for (const ArchivedUnit& unit : units) {
    for (const ArchivedTable& member : unit.members) {
      if (IsRelation(member.id.oid)) relations.push_back(member.id.oid);
    }
  }
  const absl::Time began = database.context().clock.Now();
  absl::StatusOr<std::vector<Proof>> proofs;
  RETURN_IF_ERROR(AsOwnReading(database, relations, [&] { proofs = session.Prove(units); }));
  if (absl::IsCancelled(proofs.status())) return proofs.status();

  std::vector<ProofRecord> records;
  std::vector<Oid> outdated;
  Proved proved;
  for (size_t i = 0; i < units.size(); ++i) {
    const ArchivedUnit& unit = units[i];
    const Proof proof = proofs.ok()
                            ? (*proofs)[i]
                            : Proof{"the proof could not be finished: " + Message(proofs.status())};
    // A new dump can mend a failed proof only if the file is bad, or if the unit has changed
    // since the dump began. A change is ruled out only when two proofs in a row find the
    // same fingerprints.
    const bool dump_again = proofs.ok() && !proof.failure.empty() &&
                            (proof.file_at_fault || HasChangedSinceLastProof(survey, unit, proof));
    for (size_t m = 0; m < unit.members.size(); ++m) {
      const ArchivedTable& member = unit.members[m];
      records.push_back(
          {member.archive, member.id.oid, proofs.ok() ? proof.fingerprints[m] : "", proof.failure});
      if (dump_again) outdated.push_back(member.id.oid);
    }
    if (proof.failure.empty()) continue;
    if (dump_again && !(just_dumped && proof.file_at_fault)) {
      proved.some_outdated = true;
      continue;
    }
    proved.some_failed = true;
    Log(LogLevel::kError, {.database = database.name()},
        "{} stays in quarantine, since its archive has failed the proof: {}",
        Display(unit.root().origin), proof.failure);
  }
  const absl::Duration rest = RestAfterFailure(database.context().clock.Now() - began);
  RETURN_IF_ERROR(database.Transact(TransactionMode::kDurable, [&](Transaction& transaction) {
    RETURN_IF_ERROR(transaction.archives().SaveProofs(records, rest));
    return transaction.archives().Outdate(outdated);
  }));
  return proved;
}

}  // namespace tablegc
