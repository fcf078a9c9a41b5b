#include "service/core/marks/needed_units.h"

#include <optional>
#include <set>

#include "service/core/marks/unarchive.h"

namespace tablegc {
namespace {

// An object can be restored and collected again, and so go through several names.
constexpr int kMaxMoves = 8;

bool InQuarantine(const TableName& name) { return name.schema.starts_with(kQuarantinePrefix); }

class NeededUnitFinder {
 public:
  NeededUnitFinder(ManagedDatabase& database, ArchiveSession& session,
                   std::vector<ArchivedUnit>& units)
      : database_(database), session_(session), units_(units) {}

  absl::StatusOr<std::map<TableName, TableName>> Execute(bool to_parents) && {
    for (size_t done = 0; done < units_.size();) {
      std::set<TableName> references;
      for (; done < units_.size(); ++done)
        RETURN_IF_ERROR(Read(units_[done], to_parents, references));
      std::vector<TableName> names;
      for (const TableName& name : references) {
        if (!settled_.contains(name) && !settled_.contains({name.schema})) names.push_back(name);
      }
      settled_.insert(names.begin(), names.end());
      ASSIGN_OR_RETURN(const std::vector<Whereabouts> found, Locate(names));
      for (size_t i = 0; i < names.size(); ++i) {
        ASSIGN_OR_RETURN(const std::optional<TableName> now, Resolve(names[i], found[i], 0));
        if (now && *now != names[i]) aliases_.emplace(names[i], *now);
      }
    }
    return std::move(aliases_);
  }

 private:
  // Collects in `references` the names that the unit refers to. A file that cannot be read adds
  // none; the error is reported later, when the unit is loaded.
  absl::Status Read(const ArchivedUnit& unit, bool to_parents, std::set<TableName>& references) {
    roots_.insert(unit.root().name);
    for (const auto& [old, now] : unit.displaced) {
      if (!now.schema.empty() && settled_.insert(old).second) aliases_.emplace(old, now);
    }
    for (const ArchivedTable& member : unit.members) settled_.insert(member.name);
    if (to_parents && unit.root().attachment)
      references.insert(unit.root().attachment->parent_name);
    absl::StatusOr<std::set<TableName>> own = session_.References(unit);
    if (own.ok()) references.merge(*own);
    return absl::IsUnavailable(own.status()) ? own.status() : absl::OkStatus();
  }

  absl::StatusOr<std::vector<Whereabouts>> Locate(std::span<const TableName> names) {
    return database_.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
      return transaction.archives().Locate(names);
    });
  }

  // Returns the name that the object has, or will have once the units are loaded.
  absl::StatusOr<std::optional<TableName>> Resolve(const TableName& name, const Whereabouts& now,
                                                   int moves) {
    if (!InQuarantine(name) && now.exists) return name;
    if (!InQuarantine(name) && now.moved) return now.moved;

    // An object that exists under a name in quarantine may be the remains of an interrupted load,
    // so we look for an archive first.
    std::optional<ArchivedUnit> unit;
    std::optional<TableName> in_unit;
    if (now.may_be_archived) {
      ASSIGN_OR_RETURN(std::vector<ArchivedUnit> candidates,
                       FindArchived(database_, {.names = {name}}));
      if (candidates.empty()) {
        ASSIGN_OR_RETURN(candidates, FindArchived(database_, {.schema = name.schema}));
      }
      for (ArchivedUnit& candidate : candidates) {
        in_unit = session_.FindIn(candidate, name).value_or(std::nullopt);
        if (!in_unit) continue;
        unit = std::move(candidate);
        break;
      }
    }
    if (!unit && now.exists) return name;
    if (unit && roots_.contains(unit->root().name)) return in_unit;
    if (now.moved && (!unit || unit->returned) && moves < kMaxMoves) {
      ASSIGN_OR_RETURN(const std::vector<Whereabouts> later, Locate({&*now.moved, 1}));
      ASSIGN_OR_RETURN(std::optional<TableName> found,
                       Resolve(*now.moved, later.front(), moves + 1));
      if (found) return found;
    }
    if (unit) {
      roots_.insert(unit->root().name);
      units_.push_back(*std::move(unit));
    }
    return in_unit;
  }

  ManagedDatabase& database_;
  ArchiveSession& session_;
  std::vector<ArchivedUnit>& units_;
  std::map<TableName, TableName> aliases_;
  std::set<TableName> roots_;  // The names of the roots of `units_`.
  // Names that need no further lookup. A schema's name here covers every name in that schema.
  std::set<TableName> settled_;
};

}  // namespace

absl::StatusOr<std::map<TableName, TableName>> AddNeededUnits(ManagedDatabase& database,
                                                              ArchiveSession& session,
                                                              std::vector<ArchivedUnit>& units,
                                                              bool to_parents) {
  return NeededUnitFinder(database, session, units).Execute(to_parents);
}

}  // namespace tablegc
