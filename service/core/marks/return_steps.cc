#include "service/core/marks/return_steps.h"

#include <algorithm>
#include <map>

#include "common/status.h"
#include "service/core/marks/quarantine.h"
#include "service/core/units/lifecycle.h"
#include "service/core/units/lineage.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// A table with a parent in quarantine needs no hold of its own, since the hold on its root will
// cover it.
bool HasParentInQuarantine(const Survey& survey, const Table& table) {
  return std::ranges::any_of(IsView(table.kind) ? Above(table) : table.parents, [&](Oid up) {
    const Entry* parent = survey.Find(up);
    return parent != nullptr && parent->table.quarantine() != nullptr;
  });
}

// Attaches `child` under the parent's present name, which may differ from the name in the mark.
absl::Status Attach(Transaction& transaction, const TableName& child, const Quarantine& mark,
                    const Table& parent) {
  const Attachment to = {parent.id.oid, parent.name, mark.attachment->bound};
  return transaction.Apply(ddl::Attach{child, to});
}

LedgerEntry LedgerEntryFor(const Table& table, const Survey& whole) {
  const Quarantine& mark = *table.quarantine();
  LedgerEntry entry = {.event = Event::kRestored,
                       .oid = table.id.oid,
                       .name = mark.name_on_return(),
                       .caller = mark.back.caller,
                       .reason = Reason::kHeld,
                       .bytes = table.pages * kPageBytes,
                       .root = {.run = mark.run},
                       .kind = table.kind,
                       .owner = std::string(table.owner)};
  const Entry* root = whole.Find(whole.Find(table.id.oid)->root);
  if (const Quarantine* roots = ReturningMark(root))
    entry.root = {root->oid(), roots->name_on_return(), roots->run};
  return entry;
}

absl::Status GiveNamesBack(Transaction& transaction, const std::vector<const Table*>& tables) {
  std::map<std::string, std::vector<TableName>> by_destination;
  std::vector<Oid> oids;
  std::vector<TableName> targets;
  targets.reserve(tables.size());
  for (const Table* table : tables) targets.push_back(table->quarantine()->name_on_return());
  RETURN_IF_ERROR(transaction.signposts().FreeNames(targets));
  for (const Table* table : tables) {
    const Quarantine& mark = *table->quarantine();
    const TableName& target = mark.name_on_return();

    // The table was still waiting to follow its root into quarantine, so it has its name already.
    if (table->name == target) continue;
    if (mark.back.new_name || table->name.table != target.table) {
      RETURN_IF_ERROR(transaction.Apply(ddl::Rename{*table, target}));
    }
    by_destination[target.schema].push_back({table->name.schema, target.table});
    oids.push_back(table->id.oid);
  }
  for (const auto& [schema, names] : by_destination)
    RETURN_IF_ERROR(transaction.Apply(ddl::Move{names, schema}));
  return transaction.Apply(ddl::MoveStatistics{oids});
}

}  // namespace

const Quarantine* ReturningMark(const Entry* entry) {
  if (entry == nullptr || entry->table.inherits_quarantine()) return nullptr;
  return CanMake(entry->table, Transition::kFinishRestore) ? entry->table.quarantine() : nullptr;
}

absl::StatusOr<Notes> AttachPieces(Transaction& transaction, const Survey& fresh,
                                   const Survey& /*whole*/, Oids tables) {
  std::vector<MarkedTable> attached;
  for (Oid oid : tables) {
    const Quarantine* mark = ReturningMark(fresh.Find(oid));
    if (mark == nullptr) continue;
    const Table& piece = fresh.Find(oid)->table;
    const Entry* parent = fresh.Find(piece.former_parent());
    if (!ReturningMark(parent)) continue;
    RETURN_IF_ERROR(Attach(transaction, piece.name, *mark, parent->table));
    attached.push_back({piece.id, piece.name, piece.marks()});
    attached.back().marks.quarantine->attachment.reset();
  }
  RETURN_IF_ERROR(transaction.store().Write(record::SaveMarks{MarkKind::kQuarantine, attached}));
  return Notes();
}

absl::StatusOr<Notes> MoveBack(Transaction& transaction, const Survey& fresh, const Survey& whole,
                               Oids tables) {
  std::vector<const Table*> returning;
  std::vector<MarkedTable> restored;
  std::vector<MarkedTable> held;
  std::vector<LedgerEntry> ledger;
  for (Oid oid : tables) {
    const Quarantine* mark = ReturningMark(fresh.Find(oid));
    if (mark == nullptr) continue;
    const Table& table = fresh.Find(oid)->table;

    restored.push_back({table.id, mark->name_on_return()});
    ledger.push_back(LedgerEntryFor(table, whole));
    if (HandlingOf(fresh, *fresh.Find(oid)).is_renamed()) {
      for (Oid carried : whole.UnitOf(*whole.Find(oid)).members.subspan(1))
        ledger.push_back(LedgerEntryFor(whole.Find(carried)->table, whole));
    } else {
      returning.push_back(&table);
    }
    if (HasParentInQuarantine(fresh, table) || mark->back.caller == kUndoingDetach) continue;
    Hold hold = {fresh.control.now, mark->back.caller, "restored from quarantine", mark->lost,
                 mark->run};
    // If the table has a hold of its own already, that hold stays, with a new count of lost tables
    // and without an end. Lifting the holds of this restore then does not lift the earlier hold.
    // The hold is written even if it is unchanged, since someone may be lifting it just now.
    if (const std::optional<Hold>& earlier = table.marks().hold; earlier && !earlier->inherited) {
      hold = *earlier;
      hold.lost = mark->lost;
      hold.until = absl::InfiniteFuture();
    }
    held.push_back({table.id, mark->name_on_return(), {.hold = hold}});
  }

  Store& store = transaction.store();
  RETURN_IF_ERROR(store.Write(record::SaveMarks{MarkKind::kQuarantine, restored}));
  RETURN_IF_ERROR(store.Write(record::SaveMarks{MarkKind::kHold, held}));
  RETURN_IF_ERROR(store.Write(record::Append{ledger}));
  RETURN_IF_ERROR(RenameSchemas(transaction, fresh, restored));
  RETURN_IF_ERROR(GiveNamesBack(transaction, returning));
  RETURN_IF_ERROR(ConfirmNames(transaction, restored));

  Notes notes;
  for (const Table* table : returning) {
    if (table->former_parent() == 0 || IsView(table->kind)) continue;
    // Either the concurrent detach never got started, or someone has attached the table since.
    if (table->quarantine()->detaching() && !table->parents.empty()) continue;
    const Quarantine& mark = *table->quarantine();
    const Entry* parent = fresh.Find(table->former_parent());
    if (parent == nullptr) {
      notes.push_back(
          fmt::format("{} is restored as a separate table, because its parent {} is gone.",
                      Display(mark.name_on_return()), Display(mark.attachment->parent_name)));
    } else if (parent->table.quarantine()) {
      return absl::AbortedError("its parent has just gone into quarantine");
    } else {
      RETURN_IF_ERROR(Attach(transaction, mark.name_on_return(), mark, parent->table));
    }
  }
  RETURN_IF_ERROR(transaction.Apply(ddl::DropBoundProofs{tables}));
  return notes;
}

absl::Status RecordRefusal(Transaction& transaction, std::shared_ptr<const Policy> policy,
                           Oid table, const std::string& refusal) {
  RETURN_IF_ERROR(transaction.store().LockMarks({&table, 1}));
  ASSIGN_OR_RETURN(const Survey survey, SurveyTables(transaction, std::move(policy), {&table, 1}));
  const Entry* entry = survey.Find(table);
  if (!ReturningMark(entry)) return absl::OkStatus();
  MarkedTable marked = {entry->table.id, entry->table.name, entry->table.marks()};
  marked.marks.quarantine->back.refusal = refusal;
  return transaction.store().Write(record::SaveMarks{MarkKind::kQuarantine, {&marked, 1}});
}

}  // namespace tablegc
