#include "service/postgres/archive/proof.h"

#include <numeric>

#include "common/status.h"
#include "service/postgres/archive/rehearsal.h"
#include "service/postgres/archive/row_proof.h"
#include "service/postgres/archive/sql_text.h"
#include "service/postgres/archive/twins.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// Returns one description for each unit, and gives each proof its fingerprints.
absl::StatusOr<std::vector<Description>> DescribeOriginals(DirectConnection& connection,
                                                           std::span<const ArchivedUnit> units,
                                                           std::vector<Proof>& proofs) {
  std::vector<TableName> names;
  for (const ArchivedUnit& unit : units) {
    for (const ArchivedTable& member : unit.members) {
      if (member.kind != Kind::kOther) names.push_back(member.name);
    }
  }
  ASSIGN_OR_RETURN(std::vector<Description> parts, Describe(connection, names));
  std::vector<Description> originals(units.size());
  auto part = parts.begin();
  for (size_t unit = 0; unit < units.size(); ++unit) {
    for (const ArchivedTable& member : units[unit].members) {
      std::string& fingerprint = proofs[unit].fingerprints.emplace_back();
      if (member.kind == Kind::kOther) continue;
      fingerprint = FingerprintOf(*part);
      originals[unit].merge(*part++);
    }
  }
  return originals;
}

// Reads every row in the archives. The result is by the index of each step that loads rows.
absl::StatusOr<std::map<size_t, RowSample>> SampleRows(DumpReader& reader, const Script& script) {
  std::map<int64_t, std::vector<size_t>> by_archive;
  for (size_t step = 0; step < script.steps.size(); ++step) {
    if (script.steps[step].entry->is_rows()) by_archive[script.steps[step].archive].push_back(step);
  }
  std::map<size_t, RowSample> samples;
  for (const auto& [archive, steps] : by_archive) {
    std::vector<int64_t> entries;
    for (size_t step : steps) entries.push_back(script.steps[step].entry->id);
    ASSIGN_OR_RETURN(auto by_entry, reader.SampleRows(*script.steps[steps.front()].file, entries));
    for (size_t step : steps) samples[step] = std::move(by_entry[script.steps[step].entry->id]);
  }
  return samples;
}

std::string WithOriginalNames(const std::string& text, const ArchivedUnit& unit) {
  std::map<std::string, std::string> originals;
  for (const ArchivedTable& member : unit.members)
    originals.try_emplace(member.name.schema, Display(member.origin.schema));
  return ReplaceSchemas(text, originals);
}

// Rehearses the units for which `chosen` is true, and puts any failure into their proofs.
absl::Status RehearseSome(DirectConnection& connection, Script script,
                          const std::map<size_t, RowSample>& samples, const ArchiveLimits& limits,
                          const std::vector<Description>& originals,
                          const std::vector<bool>& chosen, std::vector<Proof>& proofs) {
  if (std::ranges::count(chosen, true) == 0) return absl::OkStatus();
  for (size_t unit = 0; unit < chosen.size(); ++unit) {
    if (!chosen[unit]) script.units[unit].status = absl::CancelledError();
  }
  ASSIGN_OR_RETURN(const std::vector<Rehearsed> rehearsed,
                   Rehearse(connection, std::move(script), samples, limits));
  for (size_t unit = 0; unit < chosen.size(); ++unit) {
    if (!chosen[unit]) continue;
    const auto& [failure, copy] = rehearsed[unit];
    proofs[unit].failure = failure.empty() ? FindDifference(originals[unit], copy) : failure;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Proof>> ProveUnits(DirectConnection& connection, DumpReader& reader,
                                              const ArchiveLimits& limits,
                                              std::span<const ArchivedUnit> units) {
  std::vector<Proof> proofs(units.size());
  ASSIGN_OR_RETURN(const std::vector<Description> originals,
                   DescribeOriginals(connection, units, proofs));

  Script script = MakeScript(reader, units, {}, Linking::kApart);
  for (size_t unit = 0; unit < units.size(); ++unit) {
    const absl::Status& status = script.units[unit].status;
    if (absl::IsCancelled(status)) return status;
    proofs[unit].failure = Message(status);
    proofs[unit].file_at_fault = absl::IsDataLoss(status);
  }
  ASSIGN_OR_RETURN(const auto samples, SampleRows(reader, script));
  std::map<TableName, int64_t> archived_rows;
  for (const auto& [step, sample] : samples)
    archived_rows[script.steps[step].object().name] = sample.count;
  std::vector<Oid> simple_oids;
  std::set<TableName> simple_types;
  RETURN_IF_ERROR(connection.Query(sql::kSimpleTypes, {}, [&](Row& row) {
    simple_oids.push_back(row.Int());
    simple_types.insert({row.Text(), row.Text()});
  }));
  RETURN_IF_ERROR(ProveRows(connection, units, archived_rows, simple_oids, proofs));

  for (size_t unit = 0; unit < units.size(); ++unit) {
    if (!proofs[unit].failure.empty())
      script.units[unit].status = absl::FailedPreconditionError(proofs[unit].failure);
  }
  std::vector<size_t> twins = FindTwins(script, originals, simple_types);
  ASSIGN_OR_RETURN(
      const std::vector<std::string> event_triggers,
      connection.Texts("SELECT evtname FROM pg_event_trigger WHERE evtenabled <> 'D'"));
  if (!event_triggers.empty()) std::iota(twins.begin(), twins.end(), 0);

  // One unit of each shape is rehearsed first. If that rehearsal fails, each of the unit's twins
  // gets a rehearsal of its own.
  std::vector<bool> chosen(units.size());
  for (size_t unit = 0; unit < units.size(); ++unit)
    chosen[unit] = proofs[unit].failure.empty() && twins[unit] == unit;
  RETURN_IF_ERROR(RehearseSome(connection, script, samples, limits, originals, chosen, proofs));
  for (size_t unit = 0; unit < units.size(); ++unit)
    chosen[unit] = twins[unit] != unit && !proofs[twins[unit]].failure.empty();
  RETURN_IF_ERROR(RehearseSome(connection, script, samples, limits, originals, chosen, proofs));

  for (size_t unit = 0; unit < units.size(); ++unit) {
    if (!proofs[unit].failure.empty())
      proofs[unit].failure = WithOriginalNames(proofs[unit].failure, units[unit]);
  }
  return proofs;
}

}  // namespace tablegc::postgres
