#include "service/embedded/catalog.h"

#include <algorithm>
#include <iterator>

#include "absl/container/flat_hash_set.h"

namespace tablegc::embedded {
namespace {

// Returns the relations that `oids` name, without duplicates.
std::vector<const Relation*> TablesAmong(const Relations& relations, Oids oids) {
  absl::flat_hash_set<Oid> seen(oids.size());
  std::vector<const Relation*> tables;
  for (Oid oid : oids) {
    const Relation* table = relations.Find(oid);
    if (table != nullptr && seen.insert(oid).second) tables.push_back(table);
  }
  return tables;
}

std::vector<Schema> SchemasAmong(const Relations& relations, Oids oids) {
  std::vector<Schema> schemas;
  for (Oid oid : oids) {
    const std::string* name = IsSchema(oid) ? relations.NameOfSchema(oid) : nullptr;
    if (name != nullptr) schemas.push_back({oid, *name});
  }
  return schemas;
}

Oid OidOf(const Relations& relations, const TableName& name) {
  if (name.table.empty()) return relations.FindSchema(name.schema);
  const Relation* table = relations.Find(name);
  return table ? table->id.oid : 0;
}

std::vector<Oid> Listed(const Relations& relations, const listing::TablesIn& listing) {
  std::vector<Oid> tables;
  for (const Schema& schema : SchemasAmong(relations, listing.schemas)) {
    std::ranges::copy(relations.In(schema.name), std::back_inserter(tables));
  }
  return tables;
}

std::vector<Oid> Listed(const Relations& relations, const listing::ContentsOf& listing) {
  return Listed(relations, listing::TablesIn{listing.schemas});
}

std::vector<Oid> Listed(const Relations& relations, const listing::ChildrenOf& listing) {
  std::vector<Oid> children;
  for (const Relation* parent : TablesAmong(relations, listing.parents)) {
    std::ranges::copy(relations.hierarchy().Children(parent->id.oid), std::back_inserter(children));
  }
  return children;
}

std::vector<Oid> Listed(const Relations& relations, const listing::StillThere& listing) {
  std::vector<Oid> there;
  std::ranges::copy_if(listing.among, std::back_inserter(there),
                       [&](Oid oid) { return relations.Exists(oid); });
  return there;
}

void ReadLineage(const Hierarchy& hierarchy, Table& table) {
  const auto& [parents, bound] = hierarchy.PlaceOf(table.id.oid);
  table.has_children = hierarchy.HasChildren(table.id.oid);
  table.parents.assign(parents.begin(), parents.end());
  if (!bound) {
    table.link = parents.empty() ? Link::kNone : Link::kInherits;
    return;
  }
  switch (bound->kind()) {
    case Partitioning::kNone:
      table.link = Link::kCatchAll;
      break;
    case Partitioning::kList:
      table.link = Link::kPartition;
      break;
    case Partitioning::kRange:
      table.link = Link::kLocalTimeRange;
      const absl::Time end = absl::FromCivil(bound->end(), absl::UTCTimeZone());
      table.range = KeyRange{.from = absl::FromCivil(bound->first(), absl::UTCTimeZone()),
                             .to = end,
                             .rank = absl::ToUnixSeconds(end)};
      break;
  }
}

// The embedded database stores no rows, so a table counts as having rows if it has pages.
bool HasPages(const Relations& relations, Oid oid) {
  return relations.Find(oid)->shape.pages > 0 ||
         std::ranges::any_of(relations.hierarchy().Children(oid),
                             [&](Oid child) { return HasPages(relations, child); });
}

void AddTreeTies(const Relations& relations, Oid oid, std::vector<Tie>& ties) {
  const Hierarchy& hierarchy = relations.hierarchy();
  const Hierarchy::Place& place = hierarchy.PlaceOf(oid);
  for (Oid parent : place.parents) {
    for (Oid other : {parent, hierarchy.DefaultPartition(parent)}) {
      if (other == 0 || other == oid) continue;
      // Readers of an inheritance parent wait for its child's lock, though DROP does not lock it.
      ties.push_back({.table = oid,
                      .kind = TieKind::kParent,
                      .what = place.bound ? place.bound->Sql() : "",
                      .other = other,
                      .other_name = relations.Find(other)->name,
                      .lockable = place.bound.has_value()});
    }
  }
  for (Oid child : hierarchy.Children(oid)) {
    ties.push_back({.table = oid,
                    .kind = TieKind::kChild,
                    .what = relations.DescribeChild(child),
                    .other = child});
  }
}

class EmbeddedCatalog final : public Catalog {
 public:
  explicit EmbeddedCatalog(Session& session) : session_(session), node_(session.node()) {}

  absl::StatusOr<Server> ReadServer() override {
    Server server = node_.server;
    server.database = session_.database().oid;
    return server;
  }

  absl::StatusOr<ServerLoad> ReadServerLoad() override {
    return ServerLoad{.locks_in_use = node_.locks.UsedOutsideBatches(session_.database().oid)};
  }

  absl::StatusOr<Health> ReadHealth() override {
    return Health{.database_owner = node_.server.role};
  }

  absl::StatusOr<std::vector<Schema>> Schemas() override {
    return session_.Look().relations.Schemas();
  }

  absl::StatusOr<std::vector<Oid>> Find(Lookup /*lookup*/,
                                        std::span<const TableName> names) override {
    const Session::View view = session_.Look();
    std::vector<Oid> oids;
    for (const TableName& name : names) oids.push_back(OidOf(view.relations, name));
    return oids;
  }

  absl::StatusOr<std::vector<Oid>> List(const Listing& listing) override {
    const Session::View view = session_.Look();
    // The contents of a schema that this transaction has renamed follow it only at the commit.
    const Relations committed(session_.database().relations, session_.node());
    const Relations& relations =
        std::holds_alternative<listing::ContentsOf>(listing) ? committed : view.relations;
    return std::visit([&](const auto& which) { return Listed(relations, which); }, listing);
  }

  absl::StatusOr<std::vector<Table>> Tables(Oids oids, Wanted wanted) override {
    const Session::View view = session_.Look();
    const absl::Cord own_role(node_.server.role);
    const auto or_own = [&](const absl::Cord& owner) { return owner.empty() ? own_role : owner; };
    std::vector<Table> tables;
    tables.reserve(oids.size());
    for (const Relation* relation : TablesAmong(view.relations, oids)) {
      Table& table = tables.emplace_back();
      table.id = relation->id;
      table.name = relation->name;
      table.owner = or_own(relation->owner);
      table.pages = relation->shape.pages;
      table.schema = view.relations.FindSchema(table.name.schema);
      ReadLineage(view.relations.hierarchy(), table);
      if (wanted.created) table.created = {relation->created, Evidence::kCommitTime};
      if (wanted.rows) table.has_rows = HasPages(view.relations, table.id.oid);
      if (relation->view) {
        table.kind = Kind::kView;
        table.uncommon.Ensure().reads = view.relations.Needs(table.id.oid);
      } else if (wanted.usage ||
                 (wanted.usage_in_quarantine && table.name.schema.starts_with(kQuarantinePrefix))) {
        table.usage = Usage{.count = relation->uses,
                            .epoch = node_.restarts,
                            .writes = relation->writes,
                            // Every read here is real use, so report the reads as index scans,
                            // which the survey never attributes to a backup.
                            .index_scans = relation->uses - relation->writes};
      }
    }
    for (const auto& [oid, name] : SchemasAmong(view.relations, oids)) {
      Table& schema = tables.emplace_back(Table{.id = {oid},
                                                .name = {name},
                                                .owner = or_own(view.relations.RowOf(name).owner),
                                                .kind = Kind::kSchema});
      if (wanted.created)
        schema.created = {view.relations.RowOf(name).named, Evidence::kCommitTime};
    }
    return tables;
  }

  absl::StatusOr<Inspection> Inspect(Oids oids, Depth depth) override {
    const Session::View view = session_.Look();
    const Relations& relations = view.relations;
    Inspection inspection;
    for (const Schema& schema : SchemasAmong(relations, oids))
      inspection.footprints[schema.oid] = {.objects = 1};
    for (const Relation* table : TablesAmong(relations, oids)) {
      const Oid oid = table->id.oid;
      for (Oid target : relations.Needs(oid)) {
        if (target == oid || table->view) continue;
        inspection.ties.push_back({.table = oid,
                                   .kind = TieKind::kLocks,
                                   .other = target,
                                   .other_name = relations.Find(target)->name,
                                   .lockable = true});
      }
      AddTreeTies(relations, oid, inspection.ties);
      if (depth == Depth::kIgnoredByRestrict) continue;
      inspection.footprints.emplace(oid, relations.Measure(*table));
      for (Oid dependent : relations.NeededBy(oid)) {
        if (dependent == oid) continue;
        inspection.ties.push_back({.table = oid,
                                   .kind = TieKind::kDependent,
                                   .what = relations.DescribeDependent(dependent),
                                   .other = dependent});
      }
    }
    return inspection;
  }

  absl::StatusOr<std::vector<Blocker>> Blockers(Oids oids) override {
    const absl::Time now = session_.Now();
    std::vector<Blocker> blockers;
    for (Oid oid : oids) {
      for (Oid locked : IsSchema(oid) ? ContentsOf(oid) : std::vector{oid}) {
        const LockTag tag = {session_.database().oid, Lockable::kRelation, locked};
        for (Blocker& blocker : node_.locks.Holders(tag, session_.pid(), now)) {
          blocker.table = oid;
          blockers.push_back(std::move(blocker));
        }
      }
    }
    std::ranges::stable_sort(blockers, std::greater(), &Blocker::age);
    return blockers;
  }

  absl::StatusOr<std::vector<std::string>> FindUnseenStandbys() override {
    return std::vector<std::string>();
  }
  absl::StatusOr<Mentions> ReadMentions() override { return Mentions(); }
  absl::StatusOr<int> DumpPid() override { return 0; }

 private:
  // Lists the schema's relations as other sessions see them, without a rename that this transaction
  // has yet to commit.
  std::vector<Oid> ContentsOf(Oid schema) const {
    const Session::View view = session_.Look();
    const Relations committed(session_.database().relations, session_.node());
    return Listed(committed, listing::TablesIn{{&schema, 1}});
  }

  Session& session_;
  const Node& node_;
};

}  // namespace

std::unique_ptr<Catalog> MakeCatalog(Session& session) {
  return std::make_unique<EmbeddedCatalog>(session);
}

}  // namespace tablegc::embedded
