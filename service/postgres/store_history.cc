#include "fmt/ranges.h"
#include "service/postgres/sql.h"
#include "service/postgres/store.h"

namespace tablegc::postgres {

namespace {

std::string OthersAsJson(const Run& run) {
  std::vector<std::string> items;
  for (const auto& [figure, counts] : run.others) {
    for (const auto& [kind, count] : counts) {
      items.push_back(fmt::format(R"({{"figure": "{}", "kind": "{}", "count": {}}})", Name(figure),
                                  Name(kind), count));
    }
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

// `words` has three words for each count: the figure, the kind and the number.
void ReadOthers(std::span<const std::string> words, Run& run) {
  for (; words.size() >= 3; words = words.subspan(3)) {
    const std::optional<Figure> figure = FromName<Figure>(words[0]);
    const std::optional<Kind> kind = FromName<Kind>(words[1]);
    if (figure && kind) run.others[*figure][*kind] = std::stoll(words[2]);
  }
}

}  // namespace

absl::Status PostgresStore::Execute(const record::Append& append) {
  Columns rows;
  for (const LedgerEntry& entry : append.entries) {
    const bool dated = entry.age.evidence != Evidence::kNone;
    rows.AddRow(entry.event, Bare(entry.oid), entry.name.schema, entry.name.table, entry.run,
                entry.caller, entry.reason, entry.source, entry.bytes, Bare(entry.root.oid),
                entry.root.name.schema, entry.root.name.table, entry.root.run, entry.kind,
                NullIfEmpty(entry.rule_text), dated ? Encode(entry.age.evidence) : Param(),
                dated ? Encode(entry.age.since) : Param(), entry.idle_since,
                NullIfEmpty(entry.leased_by), entry.approved, NullIfEmpty(entry.note),
                NullIfEmpty(entry.owner));
  }
  return rows.empty() ? absl::OkStatus() : session_.Execute(sql::kAppendLedger, {rows});
}

absl::StatusOr<std::vector<LedgerEntry>> PostgresStore::History(const HistoryQuery& query) {
  const TableName name = query.table.value_or(TableName{});
  return AllIfInstalled(
      sql::kHistory,
      {query.before_id, name.schema, name.table, query.run, query.max_age, query.limit, query.fold,
       query.marks, query.undone_run, query.schema_glob, query.name_glob, query.rule, query.role},
      [](Row& row) {
        LedgerEntry entry = {row.Int(),
                             row.Time(),
                             row.Enum<Event>().value_or(Event::kNone),
                             row.Id(),
                             row.Name(),
                             row.Int(),
                             row.Text(),
                             row.Enum<Reason>().value_or(Reason::kNoEvidence),
                             row.Text(),
                             row.Int(),
                             {row.Id(), row.Name(), row.Int()},
                             row.Int(),
                             row.Bool(),
                             row.Enum<Kind>().value_or(Kind::kTable),
                             row.Text(),
                             row.Int(),
                             row.Text(),
                             row.Text(),
                             {row.Time(), row.Enum<Evidence>().value_or(Evidence::kNone)},
                             row.OptionalTime(),
                             row.Text(),
                             row.Bool(),
                             row.Text(),
                             row.Text()};
        if (entry.kind == Kind::kSchema) entry.oid = MakeOid(kSchemaCatalog, entry.oid);
        return entry;
      });
}

absl::StatusOr<std::vector<Oid>> PostgresStore::CollectedBy(RunId run, Event event, Oids tables) {
  return session_.All(sql::kCollectedBy, {run, tables, event}, &Row::Id);
}

absl::StatusOr<RunId> PostgresStore::CreateRun(const Run& run) {
  return session_.One(sql::kCreateRun,
                      {run.request_id, run.caller, run.instance, run.started, run.predicted,
                       run.planned, run.remaining, OthersAsJson(run)},
                      &Row::Int);
}

absl::Status PostgresStore::Execute(const record::SaveRun& save) {
  const Run& run = save.run;
  RETURN_IF_ERROR(session_.Execute(
      sql::kSaveRun, {run.id, run.state, run.message, run.actual, run.dropped, run.quarantined,
                      run.set_aside, run.remaining, run.freed_bytes, run.batches, run.caller,
                      run.instance, run.started, run.predicted, run.planned, OthersAsJson(run)}));
  Columns rows;
  for (const auto& [name, reason, advice] : run.listed) {
    rows.AddRow(name.schema, name.table, reason, InWords(advice));
  }
  return rows.empty() ? absl::OkStatus() : session_.Execute(sql::kSaveSetAside, {run.id, rows});
}

absl::StatusOr<std::optional<absl::Time>> PostgresStore::LastRunBy(const std::string& caller) {
  return session_.One(sql::kLastRun, {caller}, [](Row& row) { return std::optional(row.Time()); });
}

absl::StatusOr<std::vector<Run>> PostgresStore::Runs(const RunQuery& query) {
  const auto read = [](Row& row) {
    Run run = {row.Int(),
               row.Text(),
               row.Text(),
               row.Text(),
               row.Enum<RunState>().value_or(RunState::kInterrupted),
               row.Text(),
               row.Bool(),
               row.Time(),
               row.Duration(),
               row.Duration(),
               row.Int(),
               row.Int(),
               row.Int(),
               row.Int(),
               row.Int(),
               row.Int(),
               row.Int()};
    ReadOthers(row.Words(), run);
    return run;
  };
  ASSIGN_OR_RETURN(
      std::vector<Run> runs,
      AllIfInstalled(sql::kRuns, {query.id, query.request_id, query.before_id, query.limit}, read));
  if (runs.empty() || (query.id == 0 && query.request_id.empty())) return runs;
  ASSIGN_OR_RETURN(runs.front().listed,
                   session_.All("SELECT schema_name, table_name, reason, explanation"
                                " FROM tablegc.set_aside WHERE run_id = $1 ORDER BY place",
                                {runs.front().id}, [](Row& row) {
                                  return SetAside{row.Name(),
                                                  row.Enum<Reason>().value_or(Reason::kNoEvidence),
                                                  {row.Text()}};
                                }));
  return runs;
}

absl::Status PostgresStore::Execute(const record::RequestCancel& cancel) {
  return session_.Execute("UPDATE tablegc.runs SET cancel_requested = true WHERE id = $1",
                          {cancel.run});
}

absl::Status PostgresStore::Execute(const record::InterruptRuns& interrupt) {
  const auto& [live, silence] = interrupt;
  return session_.Execute(sql::kInterruptRuns, {live.instance, live.from, live.until, silence});
}

}  // namespace tablegc::postgres
