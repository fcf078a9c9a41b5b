#include "service/core/survey/observation.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "common/status.h"
#include "service/core/database/sighting.h"

namespace tablegc {
namespace {

using BySchema = absl::flat_hash_map<Oid, Circumstances>;

absl::Status AddLastSurveys(Store& store, std::span<const Table> tables, BySchema& schemas) {
  ASSIGN_OR_RETURN(const auto surveys, store.ReadSurveyTimes());
  absl::flat_hash_map<Oid, const std::string*> names;
  for (const Table& table : tables) names.try_emplace(table.schema_or_self(), &table.name.schema);
  for (const auto& [glob, time] : surveys) {
    ASSIGN_OR_RETURN(const Pattern pattern, Pattern::Glob(glob));
    for (const auto& [schema, name] : names) {
      if (pattern.Matches(*name))
        schemas[schema].last_survey = std::max(schemas[schema].last_survey, time);
    }
  }
  return absl::OkStatus();
}

bool IsAlwaysDumped(const Table& table) { return table.traces && table.traces->always_dumped; }

void NoteLastScan(const Table& table, Circumstances& schema) {
  schema.neighbours_scanned_at =
      std::min(schema.neighbours_scanned_at, table.traces->last_sequential_scan);
}

}  // namespace

absl::Status ObserveAll(Store& store, const Survey& survey, std::span<Table> tables,
                        std::span<const StoredSighting* const> stored) {
  const absl::Time now = survey.control.now;
  BySchema schemas;
  std::vector<Oid> read;
  bool any_news = false;
  for (size_t i = 0; i < tables.size(); ++i) {
    const Table& table = tables[i];
    if (IsAlwaysDumped(table) && table.created.since < now - absl::Hours(24))
      NoteLastScan(table, schemas[table.schema]);
    const Sighting* earlier = stored[i] ? &stored[i]->sighting : nullptr;
    any_news |= earlier == nullptr || (table.usage && table.usage != earlier->usage);
    if (earlier == nullptr) continue;
    if (table.usage && earlier->usage && table.usage->rows_read > earlier->usage->rows_read)
      read.push_back(table.id.oid);
    if (stored[i]->name != table.name || !WasPassedOver(table, *earlier)) continue;
    absl::Time& since = schemas[table.schema].passed_over_since;
    since = std::min(since, earlier->first_seen);
  }
  if (any_news) RETURN_IF_ERROR(AddLastSurveys(store, tables, schemas));
  // This query runs after the counters were read, so if the counters show one of tablegc's own
  // reads, that read is on record by now.
  if (!read.empty()) {
    ASSIGN_OR_RETURN(read, store.FindReadByUs(read));
  }
  const absl::flat_hash_set<Oid> read_by_us(read.begin(), read.end());

  for (size_t i = 0; i < tables.size(); ++i) {
    Table& table = tables[i];
    Circumstances& schema = schemas[table.schema_or_self()];
    schema.read_by_us = read_by_us.contains(table.id.oid);
    Observe(table, stored[i], now, schema);
    table.sighting.usage = std::nullopt;
    if (IsAlwaysDumped(table)) NoteLastScan(table, schema);
    if (survey.unseen_standbys && survey.unseen_standbys->until != absl::InfinitePast() &&
        TraitsOf(table.kind).counts_use) {
      Traces traces = table.traces ? *table.traces : Traces();
      traces.unseen_until = survey.unseen_standbys->until;
      table.traces = std::make_shared<const Traces>(traces);
    }
  }
  return absl::OkStatus();
}

absl::Status FindUnseenStandbys(Transaction& transaction, Survey& survey, Wanted wanted) {
  const Policy& policy = *survey.policy;
  for (const Rule& rule : policy.rules) wanted.standbys |= rule.idle_for > absl::ZeroDuration();
  if (survey.unseen_standbys || !wanted.standbys) return absl::OkStatus();
  Survey::UnseenStandbys unseen;
  ASSIGN_OR_RETURN(unseen.streaming, transaction.catalog().FindUnseenStandbys());
  // A standby that is down for a minute may still have been read all of last month.
  ASSIGN_OR_RETURN(auto last_seen, transaction.store().ReadUnseenStandbys(policy.identity.name));
  for (const std::string& name : unseen.streaming) last_seen[name] = absl::InfiniteFuture();
  for (const auto& [name, time] : last_seen) {
    if (time <= unseen.until || AnyMatches(policy.unread_standbys, name)) continue;
    unseen.until = time;
    unseen.latest = name;
  }
  survey.unseen_standbys = std::move(unseen);
  return absl::OkStatus();
}

}  // namespace tablegc
