#include "service/core/marks/new_names.h"

#include <set>
#include <vector>

#include "service/core/marks/marks.h"
#include "service/core/marks/unarchive.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// Says for each table whether the name that it is to return under is taken, either by an existing
// object or by another of `tables` that has the better claim.
absl::StatusOr<std::vector<bool>> FindTaken(Catalog& catalog, std::span<const MarkedTable> tables) {
  std::vector<TableName> targets;
  for (const MarkedTable& table : tables) {
    const Quarantine& mark = *table.marks.quarantine;
    targets.push_back(mark.name_on_return());
  }
  ASSIGN_OR_RETURN(const std::vector<Oid> holders, catalog.Find(Lookup::kNameHolder, targets));
  std::set<TableName> claimed;
  std::vector<bool> taken(tables.size());
  // A tree's own member has a better claim than an older partition that was detached from it.
  for (const bool detached : {false, true}) {
    for (size_t i = 0; i < tables.size(); ++i) {
      if (tables[i].marks.quarantine->attachment.has_value() != detached) continue;
      const bool twice = !claimed.insert(targets[i]).second;
      taken[i] = twice || (holders[i] != 0 && holders[i] != tables[i].id.oid);
    }
  }
  return taken;
}

}  // namespace

Remedy RemedyFor(const Survey& survey, Oid table, RemedyKind kind) {
  const Entry& entry = *survey.Find(table);
  if (HandlingOf(survey, entry).is_moved()) return {.kind = kind, .table_id = Bare(table)};
  return Remedy::For(kind, {entry.table.name.schema});
}

absl::Status GiveNewNames(Catalog& catalog, const Survey& survey, Oid root,
                          const std::string& new_name, std::span<MarkedTable> tables) {
  const TableName& old_root = survey.Find(root)->table.known_as();
  ASSIGN_OR_RETURN(const TableName new_root, ParseNewName(new_name, old_root, *survey.policy));
  for (MarkedTable& table : tables) {
    Quarantine& mark = *table.marks.quarantine;
    mark.back.alone = table.id.oid == root;
    TableName& name = mark.back.new_name.emplace(mark.back.alone ? new_root : mark.origin);
    if (mark.moved() && name.schema == old_root.schema) name.schema = new_root.schema;
  }
  ASSIGN_OR_RETURN(const std::vector<bool> taken, FindTaken(catalog, tables));
  for (size_t i = 0; i < tables.size(); ++i) {
    if (!taken[i] || tables[i].id.oid == root) continue;
    std::string& name = tables[i].marks.quarantine->back.new_name->table;
    name = name.starts_with(old_root.table)
               ? fmt::format("{}{}", new_root.table, name.substr(old_root.table.size()))
               : fmt::format("{}_{}", new_root.table, name);
    if (name.size() > kMaxIdentifierBytes || new_root == old_root)
      name = fmt::format("restored_{}", tables[i].id.oid);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::map<Oid, absl::Status>> CheckTargets(Catalog& catalog, const Survey& survey,
                                                         std::span<MarkedTable> tables) {
  ASSIGN_OR_RETURN(const std::vector<bool> taken, FindTaken(catalog, tables));
  ASSIGN_OR_RETURN(const std::vector<Schema> schemas, catalog.Schemas());
  std::set<std::string_view> existing;
  for (const Schema& schema : schemas) existing.insert(schema.name);

  std::map<Oid, absl::Status> nameless;
  for (size_t i = 0; i < tables.size(); ++i) {
    Quarantine& mark = *tables[i].marks.quarantine;
    const TableName target = mark.name_on_return();
    if (!taken[i] && (target.table.empty() || existing.contains(target.schema))) continue;
    const Entry& entry = *survey.Find(tables[i].id.oid);
    const Unit unit = survey.UnitOf(entry);
    const bool among_others =
        !HandlingOf(survey, entry).is_root() || unit.members.size() < tables.size();
    if (taken[i] && mark.attachment && among_others) {
      mark.back.refusal = fmt::format("the name {} is taken", Display(target));
      continue;
    }
    const absl::Status error =
        taken[i] ? absl::AlreadyExistsError(
                       fmt::format("the name {} is taken. Rename that {}, and try again",
                                   Display(target), NounFor(target)))
                 : Refused("schema {} does not exist. Restore or create it, and try again",
                           Display(target.schema));
    const Oid renamable = entry.table.parents.empty() ? entry.oid() : unit.root();
    nameless.try_emplace(
        unit.root(),
        WithRemedy(error, RemedyFor(survey, renamable, RemedyKind::kRestoreUnderNewName)));
  }
  return nameless;
}

}  // namespace tablegc
