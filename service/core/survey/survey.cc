#include "service/core/survey/survey.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "common/chunks.h"
#include "common/status.h"
#include "service/core/database/errand.h"
#include "service/core/judge/judge.h"
#include "service/core/survey/observation.h"
#include "service/core/units/judge_all.h"
#include "service/core/units/lineage.h"
#include "service/core/units/schema.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

Wanted WantedBy(const Policy& policy, Wanted wanted) {
  wanted.usage_in_quarantine = true;  // Any use there flags the table.
  wanted.created |= policy.by_hand;   // The ledger then has the age that a restore gives back.
  for (const Rule& rule : policy.rules) {
    wanted.created |= rule.age_from == AgeSource::kServer && rule.older_than > absl::ZeroDuration();
    wanted.created |= rule.idle_from == IdleSource::kServer || !rule.unless_listed.empty();
    wanted.usage |= rule.idle_for > absl::ZeroDuration() ||
                    rule.spares_use_within() > absl::ZeroDuration() || rule.whole_schemas() ||
                    rule.keep_size;
    wanted.checks |= !rule.bound_column.empty();
    wanted.rows |= rule.keep_last > 0;
  }
  return wanted;
}

// Finds records by the whole TableId, so a record of an earlier table with the same OID is ignored.
template <typename Stored>
class ById {
 public:
  explicit ById(const std::vector<Stored>& records) {
    for (const Stored& record : records) index_[{record.id.oid, record.id.row_type}] = &record;
  }

  const Stored* Find(TableId id) const {
    const auto found = index_.find(std::pair(id.oid, id.row_type));
    return found == index_.end() ? nullptr : found->second;
  }

 private:
  absl::flat_hash_map<std::pair<Oid, Oid>, const Stored*> index_;
};

// A table in quarantine is also held if the schema that it came from is held.
absl::StatusOr<std::vector<MarkedTable>> ReadMarks(Store& store, Oids oids) {
  ASSIGN_OR_RETURN(std::vector<MarkedTable> tables, store.ReadMarks(oids));
  const auto may_inherit = [](const MarkedTable& table) {
    return table.marks.quarantine && !table.marks.quarantine->origin.table.empty() &&
           !table.marks.hold;
  };
  if (std::ranges::none_of(tables, may_inherit)) return tables;
  ASSIGN_OR_RETURN(const std::set<std::string> held, store.ReadHeldSchemas());
  for (MarkedTable& table : tables) {
    if (!may_inherit(table)) continue;
    const Quarantine& mark = *table.marks.quarantine;
    if (!held.contains(mark.origin.schema)) continue;
    table.marks.hold = {.since = mark.since,
                        .caller = "tablegc",
                        .note = "its old schema " + Display(mark.origin.schema) + " is held",
                        .inherited = true};
  }
  return tables;
}

void TakeMarks(Table& table, const ById<MarkedTable>& marked) {
  const MarkedTable* found = marked.Find(table.id);
  table.stored_marks = nullptr;
  if (found == nullptr) return;
  Marks marks = found->marks;
  // A partition that is renamed while it is being detached still has to be attached again. It keeps
  // its new name.
  if (marks.quarantine && marks.quarantine->detaching()) {
    marks.quarantine->origin = table.name;
    marks.quarantine->schema = table.name.schema;
  }
  table.stored_marks = std::make_shared<const Marks>(std::move(marks));
}

// Reads the archives and the signposts of the tables that are in quarantine. Call this after
// reading the counters. If the counters show the scan of one of our own dumps, that dump is then on
// record, and the scan is not mistaken for use.
absl::Status ReadFactsOfQuarantine(Transaction& transaction, std::span<Table> tables) {
  absl::flat_hash_map<Oid, Table*> by_oid;
  std::map<TableName, Table*> by_name;
  std::vector<Oid> oids;
  std::vector<TableName> names;
  for (Table& table : tables) {
    if (!table.name.schema.starts_with(kQuarantinePrefix)) continue;
    by_oid[oids.emplace_back(table.id.oid)] = &table;
    if (IsRelation(table.id.oid)) by_name[names.emplace_back(table.name)] = &table;
  }
  if (oids.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(auto progress, transaction.archives().ReadProgress(oids));
  for (auto& [oid, archiving] : progress)
    by_oid.at(oid)->uncommon.Ensure().archiving = std::move(archiving);
  if (names.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(auto signposts, transaction.signposts().Read(names));
  for (auto& [name, signpost] : signposts)
    by_name.at(name)->uncommon.Ensure().signpost = std::move(signpost);
  return absl::OkStatus();
}

absl::Status ReadInto(Survey& survey, Transaction& transaction, Oids oids, Wanted wanted) {
  ASSIGN_OR_RETURN(std::vector<MarkedTable> marks, ReadMarks(transaction.store(), oids));
  for (const MarkedTable& marked : marks) wanted.usage |= marked.marks.quarantine.has_value();
  // Read the sightings before the tables, so that no stored sighting is newer than the counters
  // that it is compared with.
  ASSIGN_OR_RETURN(std::vector<StoredSighting> sightings, transaction.store().ReadSightings(oids));
  ASSIGN_OR_RETURN(std::vector<Table> tables, transaction.catalog().Tables(oids, wanted));
  RETURN_IF_ERROR(ReadFactsOfQuarantine(transaction, tables));
  if (!survey.policy->notify.empty()) {
    ASSIGN_OR_RETURN(const std::vector<Notice> notices, transaction.notices().Read(oids));
    for (const Notice& notice : notices) survey.notices.emplace(notice.topic.table, notice);
  }

  const ById marked(marks);
  const ById seen(sightings);
  std::vector<const StoredSighting*> stored;
  stored.reserve(tables.size());
  for (Table& table : tables) {
    TakeMarks(table, marked);
    stored.push_back(seen.Find(table.id));
  }
  RETURN_IF_ERROR(ObserveAll(transaction.store(), survey, tables, stored));
  for (Table& table : tables) survey.entries.push_back({std::move(table)});
  return absl::OkStatus();
}

bool ByOid(const Entry& a, const Entry& b) { return a.oid() < b.oid(); }

// Appends the tables and their ancestors, unjudged and out of order.
absl::Status Extend(Survey& survey, Transaction& transaction, Oids tables, Wanted extra) {
  const Wanted wanted = WantedBy(*survey.policy, extra);
  RETURN_IF_ERROR(FindUnseenStandbys(transaction, survey, wanted));

  absl::flat_hash_set<Oid> asked = {0};
  for (const Entry& entry : survey.entries) asked.insert(entry.oid());
  std::vector<Oid> next;
  const auto ask = [&](Oid oid) {
    if (asked.insert(oid).second) next.push_back(oid);
  };
  std::for_each(tables.begin(), tables.end(), ask);
  survey.entries.reserve(survey.entries.size() + next.size() +
                         next.size() / 16);  // With room for some ancestors.
  while (!next.empty()) {                    // One round for each generation.
    const size_t known = survey.entries.size();
    std::sort(next.begin(), next.end());
    for (Oids chunk : Chunks<Oid>(next)) {
      RETURN_IF_ERROR(Errand::CheckWanted());
      RETURN_IF_ERROR(ReadInto(survey, transaction, chunk, wanted));
    }
    next.clear();
    for (const Entry& entry : std::span(survey.entries).subspan(known)) {
      for (Oid up : Above(entry.table)) ask(up);
      ask(entry.table.schema);
    }
  }
  return absl::OkStatus();
}

absl::Status SortAndJudge(Survey& survey, Store& store) {
  if (!std::is_sorted(survey.entries.begin(), survey.entries.end(), ByOid)) {
    std::sort(survey.entries.begin(), survey.entries.end(), ByOid);
  }
  // Read the time again, so that no sighting that another instance has stored meanwhile is later
  // than the survey's `now`.
  RETURN_IF_ERROR(ReadControl(store, survey));
  JudgeAll(survey);
  return absl::OkStatus();
}

// Returns the children or contents of the entries that are `wanted` or in quarantine, and
// the tables that were detached from the quarantined entries. `done` ensures that each
// entry is searched once.
absl::StatusOr<std::vector<Oid>> NextGeneration(Transaction& transaction, const Survey& survey,
                                                const absl::flat_hash_set<Oid>& wanted,
                                                absl::flat_hash_set<Oid>& done) {
  MemberSearch search;
  for (const Entry& entry : survey.entries) {
    const bool in_quarantine = entry.table.quarantine() != nullptr;
    if (!in_quarantine &&
        (!MayHaveMembers(entry.table, *survey.policy) || !wanted.contains(entry.oid())))
      continue;
    if (done.insert(entry.oid()).second) search.Add(entry.table);
  }
  std::vector<Oid> below;
  if (!search.children_of.empty()) {
    ASSIGN_OR_RETURN(below, transaction.catalog().List(listing::ChildrenOf{search.children_of}));
  }
  ASSIGN_OR_RETURN(const std::vector<Oid> contents,
                   ListContents(transaction.catalog(), search.contents_of));
  below.insert(below.end(), contents.begin(), contents.end());
  if (search.detached_from.empty()) return below;
  ASSIGN_OR_RETURN(const std::vector<Oid> detached,
                   transaction.store().FindMarked({.detached_from = search.detached_from}));
  below.insert(below.end(), detached.begin(), detached.end());
  return below;
}

// Adds the tables, their ancestors and the members of their units to the survey. Then judges the
// whole survey again.
absl::Status AddUnits(Survey& survey, Transaction& transaction, Oids tables, Wanted extra) {
  absl::flat_hash_set<Oid> wanted;
  absl::flat_hash_set<Oid> done;
  for (std::vector<Oid> next(tables.begin(), tables.end()); !next.empty();) {
    wanted.insert(next.begin(), next.end());
    RETURN_IF_ERROR(Extend(survey, transaction, next, extra));
    ASSIGN_OR_RETURN(next, NextGeneration(transaction, survey, wanted, done));
  }
  return SortAndJudge(survey, transaction.store());
}

}  // namespace

absl::Status ReadControl(Store& store, Survey& survey) {
  ASSIGN_OR_RETURN(survey.control, store.ReadControlState());
  const int64_t revision = survey.control.configurations_changed;
  if (!survey.control.configured) survey.configurations = nullptr;
  if (!survey.control.configured ||
      (survey.configurations && survey.configurations->revision == revision))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<StoredConfiguration> stored, store.ReadConfigurations());
  ASSIGN_OR_RETURN(Configurations seen, AsSeenBy(*survey.policy, stored));
  seen.revision = revision;
  survey.configurations = std::make_shared<const Configurations>(std::move(seen));
  return absl::OkStatus();
}

absl::StatusOr<Survey> SurveyTables(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                    Oids tables, Wanted extra) {
  Survey survey = {.policy = std::move(policy)};
  RETURN_IF_ERROR(SurveyMore(transaction, survey, tables, extra));
  return survey;
}

absl::Status SurveyMore(Transaction& transaction, Survey& survey, Oids tables, Wanted extra) {
  ASSIGN_OR_RETURN(survey.control, transaction.store().ReadControlState());
  RETURN_IF_ERROR(Extend(survey, transaction, tables, extra));
  return SortAndJudge(survey, transaction.store());
}

absl::StatusOr<Survey> SurveyUnits(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                   Oids tables, Wanted extra) {
  Survey survey = {.policy = std::move(policy)};
  ASSIGN_OR_RETURN(survey.control, transaction.store().ReadControlState());
  RETURN_IF_ERROR(AddUnits(survey, transaction, tables, extra));
  if (std::ranges::none_of(survey.entries, &Verdict::due, &Entry::verdict)) return survey;

  ASSIGN_OR_RETURN(const std::vector<MarkedTable> detaching, FindDetaching(transaction.store()));
  std::vector<Oid> missing;
  for (const auto& [id, name, marks] : detaching) {
    if (!survey.Find(id.oid) && survey.Find(marks.quarantine->attachment->parent))
      missing.push_back(id.oid);
  }
  if (!missing.empty()) RETURN_IF_ERROR(AddUnits(survey, transaction, missing, extra));
  return survey;
}

absl::StatusOr<std::vector<MarkedTable>> FindDetaching(Store& store) {
  std::vector<MarkedTable> partitions;
  for (const Stage stage : {Stage::kLeaving, Stage::kReturning}) {
    ASSIGN_OR_RETURN(const std::vector<Oid> marked, store.FindMarked({.stage = stage}));
    if (marked.empty()) continue;
    ASSIGN_OR_RETURN(std::vector<MarkedTable> tables, store.ReadMarks(marked));
    for (MarkedTable& table : tables) {
      if (table.marks.quarantine && table.marks.quarantine->detaching())
        partitions.push_back(std::move(table));
    }
  }
  return partitions;
}

absl::Status SurveyDependents(Transaction& transaction, Survey& survey, std::span<const Tie> ties) {
  std::vector<Oid> missing;
  for (const Tie& tie : ties) {
    if (!tie.stalls() && tie.other != 0 && !survey.Find(tie.other)) missing.push_back(tie.other);
  }
  if (missing.empty()) return absl::OkStatus();
  std::vector<Entry>& entries = survey.entries;
  const size_t known = entries.size();
  RETURN_IF_ERROR(Extend(survey, transaction, missing, {}));
  InheritQuarantine(survey);
  for (auto& [table, verdict, root] : std::span(entries).subspan(known)) {
    verdict = Judge(table, survey.policies(), survey.control);
    if (verdict.due())
      verdict.Block(Reason::kChanged,
                    "it is due, but is not among the tables that are being removed now");
  }
  std::sort(entries.begin(), entries.end(), ByOid);
  return absl::OkStatus();
}

absl::StatusOr<Survey> SurveySchemas(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                     absl::FunctionRef<bool(std::string_view)> wanted,
                                     Wanted extra) {
  ASSIGN_OR_RETURN(std::vector<Schema> all, transaction.catalog().Schemas());
  std::vector<Oid> schemas;
  for (const Schema& schema : all) {
    if (wanted(schema.name)) schemas.push_back(schema.oid);
  }
  ASSIGN_OR_RETURN(std::vector<Oid> tables, transaction.catalog().List(listing::TablesIn{schemas}));
  tables.insert(tables.end(), schemas.begin(), schemas.end());
  ASSIGN_OR_RETURN(Survey survey, SurveyUnits(transaction, std::move(policy), tables, extra));
  survey.schemas = std::move(all);
  return survey;
}

absl::StatusOr<Survey> SurveyManaged(Transaction& transaction,
                                     const std::shared_ptr<const Policy>& policy, Wanted extra) {
  return SurveySchemas(
      transaction, policy,
      [&](std::string_view schema) {
        return policy->Manages(schema) || schema.starts_with(kQuarantinePrefix);
      },
      extra);
}

absl::StatusOr<std::vector<Oid>> ListContents(Catalog& catalog, Oids objects) {
  std::vector<Oid> schemas = SchemasAmong(objects);
  if (schemas.empty()) return schemas;
  return catalog.List(listing::ContentsOf{schemas});
}

absl::Status Rejudge(Store& store, Survey& survey) {
  std::vector<Oid> oids;
  oids.reserve(survey.entries.size());
  for (const Entry& entry : survey.entries) oids.push_back(entry.oid());
  ASSIGN_OR_RETURN(std::vector<MarkedTable> marks, ReadMarks(store, oids));
  RETURN_IF_ERROR(ReadControl(store, survey));
  const ById marked(marks);
  for (Entry& entry : survey.entries) TakeMarks(entry.table, marked);
  JudgeAll(survey);
  return absl::OkStatus();
}

absl::Status RecordSightings(Store& store, const Survey& survey) {
  for (std::span<const Entry> chunk : Chunks<Entry>(survey.entries)) {
    std::vector<StoredSighting> changed;
    for (const auto& [table, verdict, root] : chunk) {
      if (!table.sighting_stored && verdict.reason != Reason::kUnmanaged) {
        changed.push_back({table.id, table.name, table.sighting});
        changed.back().sighting.usage = table.usage;
      }
    }
    if (!changed.empty()) RETURN_IF_ERROR(store.Write(record::SaveSightings{changed}));
  }
  if (!survey.unseen_standbys || survey.unseen_standbys->streaming.empty()) return absl::OkStatus();
  return store.Write(
      record::NoteUnseenStandbys{survey.policy->identity.name, survey.unseen_standbys->streaming});
}

}  // namespace tablegc
