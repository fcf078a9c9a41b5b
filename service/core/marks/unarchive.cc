#include "service/core/marks/unarchive.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/advice.h"
#include "common/status.h"
#include "service/core/marks/bring_back.h"
#include "service/core/marks/quarantine.h"
#include "service/core/plan/stall.h"
#include "service/core/survey/explain.h"

namespace tablegc {
namespace {

constexpr absl::Duration kUntilRestored = absl::Hours(24 * 36'500);
constexpr int kTriesOfAKey = 5;
// pg_restore makes them in one transaction, with a lock on each index and type too.
constexpr size_t kTablesPerLoad = 100;

using Tables = std::vector<ArchivedTable>;

Oid RootOf(const ArchivedTable& table) {
  return table.root.oid != 0 ? table.root.oid : table.id.oid;
}

// Those that have a mark in quarantine: all but the members of a whole schema.
Tables Markable(const Tables& tables) {
  Tables markable;
  std::ranges::copy_if(tables, std::back_inserter(markable), [](const ArchivedTable& table) {
    return !IsSchema(RootOf(table)) || IsSchema(table.id.oid);
  });
  return markable;
}

absl::StatusOr<std::vector<Oid>> Find(Catalog& catalog, Lookup lookup, const Tables& tables,
                                      TableName ArchivedTable::* which) {
  std::vector<TableName> names;
  for (const ArchivedTable& table : tables) names.push_back(table.*which);
  return catalog.Find(lookup, names);
}

class Unarchiver {
 public:
  explicit Unarchiver(ManagedDatabase& database) : database_(database) {}

  absl::StatusOr<Unarchived> Execute(const ArchiveQuery& query, bool renamed) && {
    RETURN_IF_ERROR(database_.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
      return Choose(transaction, query, renamed);
    }));
    RETURN_IF_ERROR(LoadAll(/*each_for_itself=*/query.run != 0));
    // Only now is everything there that a key can refer to.
    for (const DeferredKey& key : keys_) RETURN_IF_ERROR(AddKey(key));
    for (const auto& [archive, tables] : loads_) {
      RETURN_IF_ERROR(database_.Transact(TransactionMode::kDurable, [&](Transaction& transaction) {
        return Adopt(transaction, archive, tables);
      }));
    }
    return std::move(result_);
  }

 private:
  absl::Status Choose(Transaction& transaction, const ArchiveQuery& query, bool renamed) {
    ASSIGN_OR_RETURN(const Tables found, transaction.archives()->Find(query));
    std::map<std::pair<int64_t, Oid>, Tables> units;
    for (const ArchivedTable& table : found) units[{table.archive, RootOf(table)}].push_back(table);
    if (query.origin && units.size() > 1) return Ambiguous(*query.origin, units);
    if (!found.empty()) RETURN_IF_ERROR(CheckUnpublished(transaction, found.front().archive));
    if (!renamed) RETURN_IF_ERROR(CheckNames(transaction.catalog(), Markable(found)));
    for (const auto& [key, unit] : units) {
      if (loads_.empty() || loads_.back().first.id != key.first ||
          loads_.back().second.size() + unit.size() > kTablesPerLoad) {
        ASSIGN_OR_RETURN(Archive archive, transaction.archives()->Get(key.first));
        loads_.emplace_back(std::move(archive), Tables());
      }
      loads_.back().second.insert(loads_.back().second.end(), unit.begin(), unit.end());
    }
    return absl::OkStatus();
  }

  // The rows are loaded in a quarantine schema, which no subscriber has.
  static absl::Status CheckUnpublished(Transaction& transaction, int64_t id) {
    ASSIGN_OR_RETURN(const Server server, transaction.catalog().ReadServer());
    if (server.publication_of_all.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Archive archive, transaction.archives()->Get(id));
    return Refused(
        "publication {} is FOR ALL TABLES, so loading an archive here would stop its subscribers. "
        "Nothing has been "
        "changed. Load {} into another database with pg_restore, and copy the rows from there",
        Display(server.publication_of_all), archive.file.place);
  }

  static absl::Status Ambiguous(const TableName& name,
                                const std::map<std::pair<int64_t, Oid>, Tables>& units) {
    std::string choices;
    for (const auto& [key, unit] : units) {
      const ArchivedTable& any = unit.front();
      choices += fmt::format(
          "{}{} (run {})", choices.empty() ? "" : ", ",
          IsSchema(key.second) ? AsArgument({any.name.schema}) : advice::ById(Bare(key.second)),
          any.run);
    }
    return Refused("{} archived generations were named {}. Choose one: {}", units.size(),
                   Display(name), choices);
  }

  // Loading can take hours, so what would stop the restore afterwards stops it now.
  static absl::Status CheckNames(Catalog& catalog, const Tables& tables) {
    ASSIGN_OR_RETURN(const std::vector<Oid> holders,
                     Find(catalog, Lookup::kNameHolder, tables, &ArchivedTable::origin));
    const auto taken = std::ranges::find_if(holders, [](Oid oid) { return oid != 0; });
    if (taken == holders.end()) return absl::OkStatus();
    return absl::AlreadyExistsError(
        fmt::format("the name {} is taken. Rename what has it, or restore the archived one with {}",
                    Display(tables[taken - holders.begin()].origin), advice::kNewName));
  }

  void NoteLoss(std::string note) {
    result_.notes.push_back(std::move(note));
    result_.incomplete = true;
  }

  // In a whole run, a unit that cannot be loaded keeps no other from it.
  absl::Status LoadAll(bool each_for_itself) {
    for (auto untried = std::exchange(loads_, {}); !untried.empty();) {
      const auto [archive, tables] = std::move(untried.back());
      untried.pop_back();
      const absl::Status status = Load(archive, tables);
      if (status.ok()) {
        loads_.emplace_back(archive, tables);
        continue;
      }
      if (!each_for_itself || absl::IsUnavailable(status)) return status;
      std::map<Oid, Tables> units;
      for (const ArchivedTable& table : tables) units[RootOf(table)].push_back(table);
      if (units.size() == 1 || !absl::IsFailedPrecondition(status)) {
        NoteLoss(fmt::format("{}{} cannot return: {}", Display(tables.front().origin),
                             units.size() > 1 ? " and others" : "", Message(status)));
        continue;
      }
      for (auto& [root, unit] : units) untried.emplace_back(archive, std::move(unit));
    }
    return absl::OkStatus();
  }

  absl::Status Admit(const Tables& tables, bool admit) {
    std::map<std::string, std::set<std::string>> owners;
    for (const ArchivedTable& table : Markable(tables)) {
      if (!IsSchema(table.id.oid)) owners[table.name.schema].insert(table.owner);
    }
    return database_.Transact(
        TransactionMode::kWrite, [&](Transaction& transaction) -> absl::Status {
          for (const auto& [schema, roles] : owners) {
            RETURN_IF_ERROR(transaction.Apply(
                ddl::AdmitOwners{schema, std::vector(roles.begin(), roles.end()), admit}));
          }
          return absl::OkStatus();
        });
  }

  absl::Status Load(const Archive& archive, const Tables& tables) {
    ASSIGN_OR_RETURN(const std::vector<Oid> there,
                     database_.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
                       return Find(transaction.catalog(), Lookup::kObject, tables,
                                   &ArchivedTable::name);
                     }));
    // A unit is loaded in one transaction, so an earlier try has made all of it or nothing.
    std::set<Oid> loaded;
    for (size_t i = 0; i < tables.size(); ++i) {
      if (there[i] != 0) loaded.insert(RootOf(tables[i]));
    }
    for (const bool only_keys : {true, false}) {
      Tables some;
      std::ranges::copy_if(tables, std::back_inserter(some), [&](const ArchivedTable& table) {
        return loaded.contains(RootOf(table)) == only_keys;
      });
      if (some.empty()) continue;
      // A survey may remove the empty quarantine schema just as we find it. It is then made anew.
      if (const absl::Status admitted = Admit(some, true); !admitted.ok())
        RETURN_IF_ERROR(absl::IsNotFound(admitted) ? Admit(some, true) : admitted);
      const absl::StatusOr<Loaded> made = database_.dumper()->Load(archive.file, some, only_keys);
      RETURN_IF_ERROR(Admit(some, false));
      RETURN_IF_ERROR(made.status());
      keys_.insert(keys_.end(), made->keys.begin(), made->keys.end());
      if (!made->left_out.empty())
        NoteLoss("Some grants, indexes or triggers are missing: " + made->left_out);
    }
    return absl::OkStatus();
  }

  // A key locks the table that it refers to, which may be live, and may no longer have all the
  // rows.
  absl::Status AddKey(const DeferredKey& key) {
    const std::shared_ptr<const Policy> policy = database_.policy();
    const Server server = *database_.condition().Get().server;
    const auto apply = [&](bool check, const Bounds& bounds) {
      return database_.Transact(TransactionMode::kWrite, [&](Transaction& transaction) {
        transaction.SetBounds(bounds);
        return transaction.Apply(ddl::AddKey{key, check});
      });
    };
    absl::Status status;
    for (int tries = 0; tries < kTriesOfAKey; ++tries) {
      status = apply(false, {.lock_wait = BriefWait(policy->limits, server),
                             .total = StallAllowance(policy->limits)});
      if (!absl::IsAborted(status)) break;
      database_.context().clock.Sleep(policy->limits.max_stall);
    }
    if (absl::IsUnavailable(status)) return status;
    if (!status.ok()) {
      NoteLoss(fmt::format("Its foreign key is missing: {}. It was: {}", Message(status),
                           key.statement));
    } else if (status =
                   apply(true, {.lock_wait = PatientWait(server), .statement = absl::Hours(1)});
               !status.ok()) {
      result_.notes.push_back(fmt::format("Foreign key {} is back as NOT VALID: {}",
                                          Display(key.name), Message(status)));
    }
    return absl::OkStatus();
  }

  absl::Status Adopt(Transaction& transaction, const Archive& archive, const Tables& all) {
    RETURN_IF_ERROR(TakeRestoreTurn(transaction));
    Catalog& catalog = transaction.catalog();
    const Tables tables = Markable(all);
    ASSIGN_OR_RETURN(const std::vector<Oid> oids,
                     Find(catalog, Lookup::kObject, tables, &ArchivedTable::name));
    ASSIGN_OR_RETURN(const Survey survey, SurveyTables(transaction, database_.policy(), oids));
    std::map<Oid, Oid> successors;
    for (size_t i = 0; i < tables.size(); ++i) successors[tables[i].id.oid] = oids[i];

    std::vector<MarkedTable> marked;
    for (const ArchivedTable& old : tables) {
      const Entry* entry = survey.Find(successors.at(old.id.oid));
      if (entry == nullptr)
        return absl::DataLossError(
            fmt::format("{} lacks {}", archive.file.place, Display(old.origin)));
      if (RootOf(old) == old.id.oid) result_.roots.push_back(entry->oid());
      if (entry->table.quarantine()) continue;
      Quarantine mark = {.origin = old.origin,
                         .schema = old.name.schema,
                         .run = old.run,
                         .since = survey.control.now,
                         .keep_for = kUntilRestored,
                         .cause = {Reason::kHeld},
                         .attachment = old.attachment};
      if (mark.attachment) {
        ASSIGN_OR_RETURN(mark.attachment->parent, ParentNow(catalog, *mark.attachment, successors));
      }
      marked.push_back({entry->table.id, entry->table.name, {.quarantine = std::move(mark)}});
    }
    RETURN_IF_ERROR(SaveQuarantines(transaction.store(), marked));
    std::vector<Oid> old_oids;
    for (const ArchivedTable& old : all) old_oids.push_back(old.id.oid);
    result_.notes.push_back(fmt::format("It came from the archive {}.", archive.file.place));
    return transaction.archives()->NoteRestored(archive.id, old_oids);
  }

  // An OID may be another table's by now, so a parent outside the archive goes by its name.
  static absl::StatusOr<Oid> ParentNow(Catalog& catalog, const Attachment& attachment,
                                       const std::map<Oid, Oid>& successors) {
    if (const auto own = successors.find(attachment.parent); own != successors.end())
      return own->second;
    ASSIGN_OR_RETURN(const std::vector<Oid> parent,
                     catalog.Find(Lookup::kObject, {&attachment.parent_name, 1}));
    return parent.front();
  }

  ManagedDatabase& database_;
  std::vector<std::pair<Archive, Tables>> loads_;
  std::vector<DeferredKey> keys_;
  Unarchived result_;
};

}  // namespace

absl::StatusOr<Unarchived> Unarchive(ManagedDatabase& database, const ArchiveQuery& query,
                                     bool renamed) {
  if (database.dumper() == nullptr) return Unarchived();
  return Unarchiver(database).Execute(query, renamed);
}

}  // namespace tablegc
