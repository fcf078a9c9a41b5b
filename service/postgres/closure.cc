#include "service/postgres/closure.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "service/postgres/objects.h"
#include "service/postgres/spans.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// The OIDs of these catalogs are the same on every server.
constexpr uint32_t kDefaults = 2604;  // pg_attrdef, on whose rows nothing can depend.
constexpr uint32_t kCasts = 2605;
constexpr uint32_t kRoutines = 1255;

using Object = std::pair<uint32_t, uint32_t>;  // The OID of a catalog, and an OID in that catalog.

Object AsObject(Oid oid) {
  return {IsRelation(oid) ? kRelationCatalog : CatalogOf(oid), Bare(oid)};
}

struct Dependent {
  Object object;
  bool taken_along;
  int16_t column;
};

struct Own {
  bool has_file;
  int32_t pages;
  bool is_table;
};

// The part of pg_depend that can be reached from some tables.
class Dependencies {
 public:
  // Sends one query for each level of dependencies. An object is not asked for again if a span that
  // was fetched earlier covers it.
  absl::Status Load(Session& session, Oids tables) {
    dependents_.reserve(2 * tables.size());
    std::vector<Object> step;
    for (Oid table : tables) step.push_back(AsObject(table));
    absl::flat_hash_set<Object> reached(step.begin(), step.end());
    while (!step.empty()) {
      RETURN_IF_ERROR(Fetch(session, step));
      for (const Object& object : std::exchange(step, {})) {
        if (object.first == kRelationCatalog) relations_.push_back(object.second);
        for (const auto& [dependent, taken_along, column] : Of(object)) {
          if (taken_along && reached.insert(dependent).second) step.push_back(dependent);
        }
      }
    }
    return absl::OkStatus();
  }

  std::span<const Dependent> Of(Object object) const {
    const auto found = dependents_.find(object);
    return found == dependents_.end() ? std::span<const Dependent>() : found->second;
  }

  // The tables, and the relations that are dropped with them.
  Oids relations() const { return relations_; }

 private:
  bool IsFetched(Object object) const {
    const auto after = fetched_.upper_bound(object);
    if (after == fetched_.begin()) return false;
    const auto& [low, high] = *std::prev(after);
    return low.first == object.first && object.second <= high;
  }

  absl::Status Fetch(Session& session, std::span<const Object> objects) {
    std::map<Oid, std::vector<Oid>> missing;  // By catalog.
    for (const Object& object : objects) {
      if (object.first != kDefaults && !IsFetched(object))
        missing[object.first].push_back(object.second);
    }
    Columns spans;
    for (const auto& [catalog, oids] : missing) {
      for (const auto& [low, high] : SpansOf(oids)) {
        spans.AddRow(catalog, low, high);
        fetched_[{catalog, low}] = high;
      }
    }
    if (spans.empty()) return absl::OkStatus();
    return session.Query(sql::kDependencies, {spans}, [this](Row& row) {
      const Object needed = {Bare(row.Id()), Bare(row.Id())};
      dependents_[needed].push_back(
          {{Bare(row.Id()), Bare(row.Id())}, row.Bool(), static_cast<int16_t>(row.Int())});
    });
  }

  // Spans may overlap, so an object can have a dependent twice.
  absl::flat_hash_map<Object, absl::InlinedVector<Dependent, 1>> dependents_;
  std::map<Object, Oid> fetched_;  // Maps the start of each fetched span to its end.
  std::vector<Oid> relations_;
};

// The objects that are dropped with one table (`taken`), and the objects that prevent the drop
// (`needing`). One Closure is reused for many tables, to save allocations.
struct Closure {
  void Walk(const Dependencies& dependencies, Oid table) {
    taken = {AsObject(table)};
    seen.clear();
    seen.insert(taken.front());
    needing.clear();
    for (size_t i = 0; i < taken.size(); ++i) {
      for (const auto& [object, taken_along, column] : dependencies.Of(taken[i])) {
        if (!taken_along) {
          needing.emplace_back(object, column);
        } else if (seen.insert(object).second) {
          taken.push_back(object);
        }
      }
    }
    std::erase_if(needing, [this](const auto& need) { return seen.contains(need.first); });
    std::ranges::sort(needing);
    needing.erase(std::unique(needing.begin(), needing.end()), needing.end());
  }

  std::vector<Object> taken;
  std::vector<std::pair<Object, int>> needing;  // Each with its column number, or 0.
  absl::flat_hash_set<Object> seen;
};

}  // namespace

absl::Status ReadClosures(Session& session, Oids tables, Inspection& inspection) {
  Dependencies dependencies;
  RETURN_IF_ERROR(dependencies.Load(session, tables));
  // The size and kind of each single relation, without its indexes or its TOAST table.
  absl::flat_hash_map<uint32_t, Own> relations(dependencies.relations().size());
  RETURN_IF_ERROR(
      session.Query(sql::kRelationPages, {SpanColumns(dependencies.relations())}, [&](Row& row) {
        relations.insert(
            {Bare(row.Id()), {!row.IsNull(), static_cast<int32_t>(row.Int()), row.Bool()}});
      }));

  Columns needing;
  std::vector<Tie> ties;
  Closure closure;
  for (Oid table : tables) {
    if (IsRelation(table) && !relations.contains(table)) continue;
    closure.Walk(dependencies, table);
    const bool is_table = IsRelation(table) && relations.at(table).is_table;
    // A relation that is not a table takes one more lock, which shuts out leases.
    Footprint footprint = {.tables = is_table,
                           .objects = std::ssize(closure.taken) + (IsRelation(table) && !is_table)};
    for (const auto& [catalog, oid] : closure.taken) {
      const auto own = catalog == kRelationCatalog ? relations.find(oid) : relations.end();
      if (own != relations.end() && own->second.has_file)
        footprint += {.files = 1, .pages = own->second.pages};
    }
    inspection.footprints.emplace_hint(inspection.footprints.end(), table, footprint);
    for (const auto& [object, column] : closure.needing) {
      needing.AddRow(AsObject(table).first, Bare(table), object.first, object.second, column);
      ties.push_back({.table = table, .part = MakeOid(object.first, object.second)});
    }
  }
  if (needing.empty()) return absl::OkStatus();
  return session.Query(sql::kDescribeDependents, {needing}, [&](Row& row) {
    Tie& tie = ties.at(row.Int() - 1);
    tie.what = row.Text();
    tie.other = row.Id();
    // A part of the object itself is dropped with the object, so it does not prevent the drop. A
    // cast is the exception, because it only counts as a part of its type.
    if (tie.other == tie.table && CatalogOf(tie.part) != kCasts) return;
    if (!row.Bool()) tie.part = 0;
    inspection.ties.push_back(std::move(tie));
  });
}

void AssignCastsToInspectedTypes(std::span<Tie> ties) {
  absl::flat_hash_map<Oid, std::vector<Oid>> inspected_types;  // By cast.
  std::vector<Tie*> of_functions;
  for (Tie& tie : ties) {
    if (CatalogOf(tie.part) != kCasts) continue;
    if (CatalogOf(tie.table) == kRoutines) {
      of_functions.push_back(&tie);
    } else {
      inspected_types[tie.part].push_back(tie.table);
    }
  }
  for (Tie* tie : of_functions) {
    const std::vector<Oid>& types = inspected_types[tie->part];
    if (!types.empty() && std::ranges::count(types, tie->other) == 0) tie->other = types.front();
  }
}

}  // namespace tablegc::postgres
