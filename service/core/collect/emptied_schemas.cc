#include "service/core/collect/emptied_schemas.h"

#include <vector>

#include "common/log.h"
#include "common/status.h"
#include "service/core/collect/removal.h"
#include "service/core/survey/explain.h"
#include "service/core/survey/registry.h"
#include "service/core/units/judge_all.h"
#include "service/core/units/ties.h"

namespace tablegc {
namespace {

// Returns the schema's owner. Cancelled means that the schema stays for an ordinary reason, which
// is not worth a warning.
absl::StatusOr<std::string> CheckDue(ManagedDatabase& database, Transaction& transaction,
                                     const Schema& schema, const Rule& rule) {
  const Oids subject(&schema.oid, 1);
  ASSIGN_OR_RETURN(Survey survey, SurveyTables(transaction, database.policy(), subject));
  if (survey.control.paused || !IsOpen(survey.policy->windows, survey.control.now))
    return absl::CancelledError("collection is paused, or its window has closed");
  Entry* entry = survey.Find(schema.oid);
  if (entry == nullptr || entry->table.name.schema != schema.name)
    return absl::CancelledError("it has been dropped or renamed");
  entry->table.findings.emptied = !NamesIt(rule.exclude, entry->table);
  JudgeAll(survey);
  RETURN_IF_ERROR(ConsultRegistries(transaction, survey, Thoroughness::kQueries));
  ASSIGN_OR_RETURN(const Inspection inspection,
                   transaction.catalog().Inspect(subject, Depth::kDependents));
  BlockByTies(survey, subject, inspection.ties, *database.condition().Get().server);
  if (!entry->verdict.due()) return absl::CancelledError(Explain(*entry, survey));
  if (!Destroys(entry->verdict.action)) return absl::CancelledError("it has to go into quarantine");
  return std::string(entry->table.owner);
}

absl::Status DropIfDue(ManagedDatabase& database, Transaction& transaction, const Run& run,
                       const Schema& schema, const Rule& rule) {
  const Oids subject(&schema.oid, 1);
  ASSIGN_OR_RETURN(const std::vector<Oid> contents,
                   transaction.catalog().List(listing::ContentsOf{subject}));
  if (!contents.empty()) return absl::CancelledError("it is not empty");
  RETURN_IF_ERROR(transaction.TakeTurn(Turn::kBatch));
  transaction.SetBounds({.lock_wait = database.policy()->limits.max_stall / 2});
  RETURN_IF_ERROR(transaction.EnterGate(GateSide::kBatch));
  RETURN_IF_ERROR(transaction.ShutOutLeases(subject));
  ASSIGN_OR_RETURN(const std::string owner, CheckDue(database, transaction, schema, rule));
  ASSIGN_OR_RETURN(const std::vector<Oid> quarantined,
                   transaction.store().FindMarked({.origin_schema = schema.name}));
  if (!quarantined.empty()) return absl::CancelledError("tables in quarantine may return to it");

  RETURN_IF_ERROR(DropSchemas(transaction, {&schema, 1}));
  const LedgerEntry entry = {.event = Event::kSchemaDropped,
                             .oid = schema.oid,
                             .name = {schema.name, ""},
                             .run = run.id,
                             .caller = run.caller,
                             .source = rule.name,
                             .kind = Kind::kSchema,
                             .owner = owner};
  RETURN_IF_ERROR(transaction.store().Write(record::Append{{&entry, 1}}));
  ASSIGN_OR_RETURN(const int dump, transaction.catalog().DumpPid());
  return dump == 0 ? absl::OkStatus() : absl::AbortedError("pg_dump has started");
}

}  // namespace

void DropEmptiedSchemas(ManagedDatabase& database, const Run& run,
                        const std::map<std::string, const Rule*>& vacated) {
  if (vacated.empty()) return;
  const auto schemas = database.Transact(TransactionMode::kRead, [](Transaction& transaction) {
    return transaction.catalog().Schemas();
  });
  if (!schemas.ok()) return;
  for (const Schema& schema : *schemas) {
    const auto rule = vacated.find(schema.name);
    if (rule == vacated.end()) continue;
    const absl::Status status =
        database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
          return DropIfDue(database, transaction, run, schema, *rule->second);
        });
    if (status.ok()) continue;
    const bool ordinary = absl::IsCancelled(status) || absl::IsFailedPrecondition(status);
    Log(ordinary ? LogLevel::kDebug : LogLevel::kWarning, {.database = database.name()},
        "schema {} stays: {}", Display(schema.name), Message(status));
  }
}

}  // namespace tablegc
