#include "service/postgres/tables.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "common/status.h"
#include "service/postgres/checks.h"
#include "service/postgres/objects.h"
#include "service/postgres/spans.h"
#include "service/postgres/sql.h"
#include "service/postgres/usage.h"

namespace tablegc::postgres {
namespace {

using TableIndex = absl::flat_hash_map<Oid, Table*>;

// Collects tables whose schema and owner are so far known only by OID. Many tables share a schema
// and an owner, so the names for each pair are read only once.
class TablesAwaitingNames {
 public:
  explicit TablesAwaitingNames(size_t count) { tables_.reserve(count); }

  // Reads the columns that objects of all kinds have.
  Table& Add(Row& row) {
    Table& table = tables_.emplace_back(Table{.id = {row.Id(), Bare(row.Id())}});
    const Oid schema = row.Id();
    table.name.table = row.Text();
    homes_.emplace_back(schema, row.Id());
    if (!IsSchema(table.id.oid)) table.schema = MakeOid(kSchemaCatalog, schema);
    return table;
  }

  // Fills in the names, and leaves out the tables whose schema has been dropped meanwhile.
  absl::StatusOr<std::vector<Table>> Name(Session& session) && {
    absl::flat_hash_map<Home, Table> facts;
    Columns asked;
    for (const Home& home : homes_) {
      if (facts.try_emplace(home).second) asked.AddRow(home.first, home.second);
    }
    if (asked.empty()) return std::move(tables_);
    RETURN_IF_ERROR(session.Query(sql::kSchemasAndOwners, {asked}, [&](Row& row) {
      const Home home = {row.Id(), row.Id()};
      facts[home] = {.name = {row.Text()},
                     .owner = absl::Cord(row.Text()),
                     .may_drop = row.Bool(),
                     .may_reach = row.Bool(),
                     .owner_is_superuser = row.Bool()};
    }));
    for (size_t i = 0; i < tables_.size(); ++i) {
      const Table& known = facts.at(homes_[i]);
      Table& table = tables_[i];
      table.name.schema = known.name.schema;
      table.owner = known.owner;
      table.may_drop = known.may_drop;
      table.may_reach = known.may_reach;
      table.owner_is_superuser = known.owner_is_superuser;
    }
    std::erase_if(tables_, [](const Table& table) { return table.name.schema.empty(); });
    return std::move(tables_);
  }

 private:
  using Home = std::pair<Oid, Oid>;  // A schema and a role.

  std::vector<Table> tables_;
  std::vector<Home> homes_;
};

void ReadRelation(Row& row, Table& table) {
  table.kind = row.Enum<Kind>().value_or(Kind::kTable);
  table.may_lock = !row.Bool();
  table.has_children = row.Bool();
  const bool partition = row.Bool();
  for (Oid parent : row.Ids()) table.parents.push_back(parent);
  table.pages = row.Int();
  if (!table.parents.empty()) table.link = partition ? Link::kCatchAll : Link::kInherits;
}

absl::Status ReadDefinitions(Session& session, std::span<const Table> tables,
                             const TableIndex& index, Wanted wanted) {
  std::vector<Oid> defined;
  for (const Table& table : tables) {
    if (IsView(table.kind) || table.kind == Kind::kOther ||
        (table.kind == Kind::kSchema && wanted.created)) {
      defined.push_back(table.id.oid);
    }
  }
  if (defined.empty()) return absl::OkStatus();
  return session.Query(sql::kDefinitions, {ByCatalog(defined)}, [&](Row& row) {
    Table& table = *index.at(row.Id());
    const int64_t transaction = row.Int();
    if (TraitsOf(table.kind).replaceable) table.usage = Usage{.epoch = transaction};
    const bool dated = !row.IsNull();
    if (const absl::Time since = row.Time(); dated) table.created = {since, Evidence::kCommitTime};
    if (IsView(table.kind)) table.uncommon.Ensure().reads = row.Ids();
  });
}

// A partition whose bound cannot be read remains Link::kCatchAll. That is the cautious choice,
// since new rows may always arrive in such a partition.
absl::Status ReadBounds(Session& session, std::span<const Table> tables, const TableIndex& index) {
  Columns partitions;
  for (const Table& table : tables) {
    if (table.is_partition()) partitions.AddRow(table.id.oid, table.parent());
  }
  if (partitions.empty()) return absl::OkStatus();
  return session.Query(sql::kPartitionBounds, {partitions}, [&](Row& row) {
    Table& table = *index.at(row.Id());
    table.link = row.Enum<Link>().value_or(Link::kCatchAll);
    if (!row.Bool()) return;
    KeyRange range = {row.Time(), row.Time(), row.Duration(), row.Bool()};
    const bool ranked = !row.IsNull();
    if (const double rank = row.Real(); ranked) range.rank = rank;
    range.inclusive = row.Bool();
    table.range = range;
  });
}

absl::Status ReadCreation(Session& session, Oids oids, const TableIndex& index) {
  const auto read = [&](const char* query, Evidence evidence) {
    return session.Query(std::string(sql::kNaming) + query, {oids}, [&](Row& row) {
      Table& table = *index.at(row.Id());
      if (row.IsNull()) return;
      // A view already has the time of its definition. Its age counts from that time or from the
      // time at which it got its name, whichever is later.
      const absl::Time since = row.Time();
      const bool both_count = IsView(table.kind) && evidence == Evidence::kCommitTime &&
                              table.created.evidence != Evidence::kNone;
      if (both_count ? since > table.created.since : since < table.created.since)
        table.created = {since, evidence};
    });
  };
  ASSIGN_OR_RETURN(
      const auto available,
      session.One("SELECT current_setting('track_commit_timestamp')::boolean, "
                  "has_function_privilege('pg_stat_file(text, boolean)', 'EXECUTE')",
                  {}, [](Row& row) { return std::pair<bool, bool>{row.Bool(), row.Bool()}; }));
  if (available.first) RETURN_IF_ERROR(read(sql::kCommitTimes, Evidence::kCommitTime));
  return available.second ? read(sql::kFileTimes, Evidence::kFileTime) : absl::OkStatus();
}

absl::Status ReadChecks(Session& session, std::span<const Table> tables, const TableIndex& index) {
  std::vector<Oid> children;
  for (const Table& table : tables) {
    if (table.link == Link::kInherits) children.push_back(table.id.oid);
  }
  if (children.empty()) return absl::OkStatus();
  return session.Query(sql::kChecks, {children}, [&](Row& row) {
    std::vector<CheckedRange>& checks = index.at(row.Id())->uncommon.Ensure().checks;
    const std::array texts = {row.Text(), row.Text(), row.Text()};
    std::ranges::move(ParseCheck(texts[0], texts[1], texts[2]), std::back_inserter(checks));
  });
}

absl::Status ReadWhichHaveRows(Session& session, std::span<const Table> tables,
                               const TableIndex& index) {
  std::vector<Oid> oids;
  for (const Table& table : tables) {
    if (table.kind != Kind::kOther) oids.push_back(table.id.oid);
  }
  return session.Query(sql::kWithRows, {Relations(oids), BareSchemas(oids)},
                       [&](Row& row) { index.at(row.Id())->has_rows = true; });
}

}  // namespace

absl::StatusOr<std::vector<Table>> ReadTables(Session& session, Standbys& standbys, Oids oids,
                                              Wanted wanted) {
  TablesAwaitingNames unnamed(oids.size());
  if (const std::vector<Oid> relations = Relations(oids); !relations.empty()) {
    RETURN_IF_ERROR(QuerySpans(session, sql::kTables, relations,
                               [&](Row& row) { ReadRelation(row, unnamed.Add(row)); }));
  }
  RETURN_IF_ERROR(QueryObjects(session, oids, [&](Row& row) {
    Table& object = unnamed.Add(row);
    object.kind = IsSchema(object.id.oid) ? Kind::kSchema : Kind::kOther;
  }));
  ASSIGN_OR_RETURN(std::vector<Table> tables, std::move(unnamed).Name(session));

  TableIndex index(tables.size());
  std::vector<Oid> relations;
  for (Table& table : tables) {
    index[table.id.oid] = &table;
    if (IsRelation(table.id.oid)) relations.push_back(table.id.oid);
    wanted.usage |= wanted.usage_in_quarantine && table.name.schema.starts_with(kQuarantinePrefix);
  }
  RETURN_IF_ERROR(ReadDefinitions(session, tables, index, wanted));
  if (wanted.usage) RETURN_IF_ERROR(ReadCalls(session, tables));
  if (wanted.rows) RETURN_IF_ERROR(ReadWhichHaveRows(session, tables, index));
  if (relations.empty()) return tables;
  RETURN_IF_ERROR(ReadBounds(session, tables, index));
  if (wanted.created) RETURN_IF_ERROR(ReadCreation(session, relations, index));
  if (wanted.usage) RETURN_IF_ERROR(ReadUsage(session, standbys, tables));
  if (wanted.checks) RETURN_IF_ERROR(ReadChecks(session, tables, index));
  return tables;
}

}  // namespace tablegc::postgres
