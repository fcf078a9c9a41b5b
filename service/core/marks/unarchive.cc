#include "service/core/marks/unarchive.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "common/remedy.h"
#include "common/status.h"
#include "common/text/units.h"
#include "service/core/managed/archive_limits.h"
#include "service/core/marks/bring_back.h"
#include "service/core/marks/needed_units.h"
#include "service/core/marks/quarantine.h"
#include "service/core/survey/explain.h"

namespace tablegc {
namespace {

constexpr absl::Duration kUntilRestored = absl::Hours(24 * 36'500);
constexpr size_t kMaxNotesOfAKind = 100;

absl::Status Ambiguous(const std::vector<ArchivedUnit>& units) {
  std::vector<Remedy> choices;
  for (const ArchivedUnit& unit : units) {
    choices.push_back(Remedy::For(RemedyKind::kChooseGeneration, unit.root().name));
    choices.back().run = unit.root().run;
  }
  return WithRemedies(Refused("{} generations of {} are archived", units.size(),
                              Display(units.front().root().origin)),
                      choices);
}

// Returns a status for each unit: OK if the unit can have its old names again, and otherwise an
// error that says why it cannot.
absl::StatusOr<std::vector<absl::Status>> CheckNames(Catalog& catalog,
                                                     std::span<const ArchivedUnit> units) {
  std::vector<TableName> names;
  for (const ArchivedUnit& unit : units) {
    for (const ArchivedTable& table : unit.marked_members()) names.push_back(table.origin);
  }
  ASSIGN_OR_RETURN(const std::vector<Oid> holders, catalog.Find(Lookup::kNameHolder, names));
  ASSIGN_OR_RETURN(const std::vector<Schema> schemas, catalog.Schemas());
  std::set<std::string_view> existing;
  for (const Schema& schema : schemas) existing.insert(schema.name);

  std::vector<absl::Status> statuses;
  std::map<TableName, const ArchivedUnit*> claimed;
  auto holder = holders.begin();
  for (const ArchivedUnit& unit : units) {
    absl::Status& status = statuses.emplace_back();
    for (const ArchivedTable& table : unit.marked_members()) {
      const bool taken = claimed.emplace(table.origin, &unit).first->second != &unit;
      if (*holder++ != 0 || taken) {
        status = WithRemedy(
            absl::AlreadyExistsError(fmt::format(
                "the name {} is taken. Rename the object that has this name, and try again",
                Display(table.origin))),
            {RemedyKind::kRestoreUnderNewName});
      } else if (!table.origin.table.empty() && !existing.contains(table.origin.schema)) {
        status = WithRemedy(Refused("schema {} does not exist. Create it, and restore {} again",
                                    Display(table.origin.schema), Display(table.origin)),
                            {RemedyKind::kRestoreUnderNewName});
      }
    }
  }
  return statuses;
}

class Unarchiver {
 public:
  Unarchiver(ManagedDatabase& database, ArchiveSession& session, const UnarchiveRequest& request)
      : database_(database), session_(session), request_(request) {}

  absl::Status Execute(absl::FunctionRef<absl::Status(Transaction&, const Unarchived&)> accept) && {
    RETURN_IF_ERROR(session_.TakeLoadingTurn());
    // Whoever had the turn before us may have loaded some of the units.
    ASSIGN_OR_RETURN(units_, FindArchived(database_, request_.which));
    if (request_.one_unit && units_.size() > 1) return Ambiguous(units_);
    // Loading can take hours, so we check now for name conflicts that would stop the
    // restore afterwards.
    RETURN_IF_ERROR(request_.new_name.empty() ? SkipUnitsWithNameConflicts() : CheckNewName());
    asked_for_ = units_.size();
    if (!request_.rows_only) {
      ASSIGN_OR_RETURN(aliases_,
                       AddNeededUnits(database_, session_, units_, request_.new_name.empty()));
    }
    ASSIGN_OR_RETURN(const std::vector<Loaded> loaded,
                     session_.Load({units_, aliases_, request_.rows_only}));
    return database_.Transact(TransactionMode::kDurable, [&](Transaction& transaction) {
      RETURN_IF_ERROR(Adopt(transaction, loaded));
      result_.incomplete = !losses_.empty();
      AddNotes(losses_);
      AddNotes(notes_);
      return accept(transaction, result_);
    });
  }

 private:
  absl::Status CheckNewName() {
    if (units_.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(
        const TableName name,
        ParseNewName(request_.new_name, units_.front().root().origin, *database_.policy()));
    const std::array names = {name, TableName{name.schema}};
    ASSIGN_OR_RETURN(const std::vector<Oid> holders,
                     database_.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                       return transaction.catalog().Find(Lookup::kNameHolder, names);
                     }));
    if (holders[0] != 0)
      return absl::AlreadyExistsError(fmt::format("the name {} is taken", Display(name)));
    if (holders[1] == 0 && !name.table.empty())
      return Refused("schema {} does not exist", Display(name.schema));
    return absl::OkStatus();
  }

  // Adds a note for each way in which the loaded unit may differ from the unit that was dropped.
  void NoteDoubts(const ArchivedUnit& unit) {
    const std::string name = Display(unit.root().origin);
    if (!unit.doubt.empty())
      losses_.push_back(
          fmt::format("The archive of {} may lack something, because {}.", name, unit.doubt));
    for (const auto& [old, now] : unit.displaced) {
      if (now.schema.empty() && !request_.rows_only)
        losses_.push_back(
            fmt::format("{} refers to {}, which is no longer the relation that it was at the dump.",
                        name, Display(old)));
    }
  }
  absl::Status SkipUnitsWithNameConflicts() {
    ASSIGN_OR_RETURN(const std::vector<absl::Status> names,
                     database_.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                       return CheckNames(transaction.catalog(), units_);
                     }));
    std::vector<ArchivedUnit> all = std::exchange(units_, {});
    for (size_t i = 0; i < all.size(); ++i) {
      if (request_.one_unit) RETURN_IF_ERROR(names[i]);
      names[i].ok() ? units_.push_back(std::move(all[i])) : NoteFailure(all[i], names[i]);
    }
    return absl::OkStatus();
  }

  void NoteFailure(const ArchivedUnit& unit, const absl::Status& cause) {
    for (const ArchivedTable& member : unit.members) result_.failed.push_back(member.origin);
    AddRemedies(AdviceIn(cause).remedies, result_.remedies);
    losses_.push_back(
        fmt::format("{} cannot return: {}.", Display(unit.root().origin), Message(cause)));
  }

  void AddNotes(const std::vector<std::string>& notes) {
    const size_t shown = std::min(notes.size(), kMaxNotesOfAKind);
    for (const std::string& note : std::span(notes).first(shown)) result_.notes.push_back(note);
    if (shown < notes.size())
      result_.notes.push_back(
          fmt::format("There are {} like these.", text::Plural(notes.size() - shown, "more note")));
  }

  TableName NameAsLoaded(TableName name) const {
    if (request_.rows_only) name.schema = RowsOnlySchema(name.schema);
    return name;
  }

  // Marks what has been loaded as quarantined.
  absl::Status Adopt(Transaction& transaction, const std::vector<Loaded>& loaded) {
    RETURN_IF_ERROR(TakeRestoreTurn(transaction));
    Catalog& catalog = transaction.catalog();
    std::vector<TableName> names;
    for (const ArchivedUnit& unit : units_) {
      for (const ArchivedTable& table : unit.marked_members())
        names.push_back(NameAsLoaded(table.name));
    }
    ASSIGN_OR_RETURN(const std::vector<Oid> oids, catalog.Find(Lookup::kObject, names));
    ASSIGN_OR_RETURN(survey_, SurveyTables(transaction, database_.policy(), oids));
    ASSIGN_OR_RETURN(const std::vector<absl::Status> free, CheckNames(catalog, units_));

    std::vector<TableName> roots;
    std::set<std::string> places;
    Oids rest = oids;
    for (size_t i = 0; i < units_.size(); ++i) {
      const ArchivedUnit& unit = units_[i];
      const Oids own = std::exchange(rest, rest.subspan(unit.marked_members().size()))
                           .first(unit.marked_members().size());
      if (!loaded[i].status.ok()) {
        NoteFailure(unit, loaded[i].status);
        continue;
      }
      if (survey_.Find(own.front()) == nullptr)
        return absl::DataLossError(Display(unit.root().name) + " has just been dropped or renamed");
      RETURN_IF_ERROR(Mark(catalog, unit, own));
      roots.push_back(NameAsLoaded(unit.root().name));
      NoteDoubts(unit);
      losses_.insert(losses_.end(), loaded[i].missing.begin(), loaded[i].missing.end());
      notes_.insert(notes_.end(), loaded[i].notes.begin(), loaded[i].notes.end());
      for (const auto& [id, file] : unit.files) places.insert(file.place);
      i < asked_for_ ? result_.roots.push_back(own.front())
                     : NoteNeeded(unit, own.front(), free[i]);
    }
    for (const std::string& place : places)
      notes_.push_back(fmt::format("It came from the archive {}.", place));
    RETURN_IF_ERROR(SaveQuarantines(transaction.store(), marked_));
    return transaction.archives().NoteLoaded(roots);
  }

  void NoteNeeded(const ArchivedUnit& unit, Oid root, const absl::Status& name_is_free) {
    const ArchivedTable& table = unit.root();
    if (name_is_free.ok()) {
      result_.needed.push_back(root);
      notes_.push_back(fmt::format("{} has returned too, since a restored definition refers to it.",
                                   Display(table.origin)));
      return;
    }
    losses_.push_back(fmt::format(
        "A restored definition refers to the archived {}, which stays in quarantine as {}: {}.",
        Display(table.origin), Display(table.name), Message(name_is_free)));
  }

  // `oids` has the present OID of each of unit.marked_members(), or 0 for a member that is missing.
  absl::Status Mark(Catalog& catalog, const ArchivedUnit& unit, Oids oids) {
    const std::span<const ArchivedTable> tables = unit.marked_members();
    std::map<Oid, Oid> successors;
    for (size_t i = 0; i < tables.size(); ++i) successors[tables[i].id.oid] = oids[i];
    for (size_t i = 0; i < tables.size(); ++i) {
      const ArchivedTable& old = tables[i];
      const Entry* entry = survey_.Find(oids[i]);
      if (entry == nullptr) continue;
      Quarantine mark = {.origin = old.origin,
                         .schema = entry->table.name.schema,
                         .run = old.run,
                         .since = survey_.control.now,
                         .keep_for = kUntilRestored,
                         .cause = {Reason::kHeld}};
      // Plain tables form no tree, so each of them returns as a unit of its own.
      if (request_.rows_only && i > 0) result_.needed.push_back(oids[i]);
      if (old.attachment && !request_.rows_only) {
        Attachment& up = mark.attachment.emplace(*old.attachment);
        const bool inside = i > 0 && successors.contains(up.parent);
        ASSIGN_OR_RETURN(up.parent, inside ? successors.at(up.parent) : FindParent(catalog, old));
      }
      marked_.push_back({entry->table.id, entry->table.name, {.quarantine = std::move(mark)}});
    }
    return absl::OkStatus();
  }

  // The parent's old OID may be another table's by now, so we find the parent by its name.
  absl::StatusOr<Oid> FindParent(Catalog& catalog, const ArchivedTable& child) {
    const TableName& old = child.attachment->parent_name;
    const TableName& name = aliases_.contains(old) ? aliases_.at(old) : old;
    ASSIGN_OR_RETURN(const std::vector<Oid> parent, catalog.Find(Lookup::kObject, {&name, 1}));
    if (parent.front() == 0 && request_.new_name.empty()) {
      losses_.push_back(
          fmt::format("{} is restored as a separate table, because its parent {} is gone.",
                      Display(child.origin), Display(old)));
    }
    return parent.front();
  }

  ManagedDatabase& database_;
  ArchiveSession& session_;
  const UnarchiveRequest& request_;
  std::vector<ArchivedUnit> units_;
  // The first this many of `units_` were requested. The rest were added because the requested units
  // depend on them.
  size_t asked_for_ = 0;
  std::map<TableName, TableName> aliases_;
  Survey survey_;
  std::vector<MarkedTable> marked_;
  std::vector<std::string> losses_;
  std::vector<std::string> notes_;
  Unarchived result_;
};

}  // namespace

absl::StatusOr<std::vector<ArchivedUnit>> FindArchived(ManagedDatabase& database,
                                                       const ArchiveQuery& query) {
  return database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
    return transaction.archives().Find(query);
  });
}

absl::StatusOr<TableName> ParseNewName(const std::string& text, const TableName& old_root,
                                       const Policy& policy) {
  const bool schema = old_root.table.empty();
  ASSIGN_OR_RETURN(TableName name,
                   schema ? ParseSchemaName(text) : ParseTableName(text, old_root.schema));
  if ((schema ? name.schema : name.table).size() > kMaxIdentifierBytes)
    return Invalid("a new name has at most {} bytes", kMaxIdentifierBytes);
  if (name.schema != old_root.schema && !policy.Manages(name.schema))
    return Refused("{} is outside managed_schemas", Display(name));
  return name;
}

absl::Status Unarchive(ManagedDatabase& database, const UnarchiveRequest& request,
                       absl::FunctionRef<absl::Status(Transaction&, const Unarchived&)> accept) {
  ASSIGN_OR_RETURN(const std::vector<ArchivedUnit> any, FindArchived(database, request.which));
  if (any.empty()) {
    return database.Transact(TransactionMode::kDurable,
                             [&](Transaction& transaction) { return accept(transaction, {}); });
  }
  ASSIGN_OR_RETURN(const ArchiveLimits limits, ReadArchiveLimits(database));
  const std::unique_ptr<ArchiveSession> session = database.dumper().Open(limits, [&] {
    return database.retired() ? absl::UnavailableError("the service is stopping")
                              : absl::OkStatus();
  });
  return Unarchiver(database, *session, request).Execute(accept);
}

}  // namespace tablegc
