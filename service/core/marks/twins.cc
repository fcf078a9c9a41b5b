#include "service/core/marks/twins.h"

#include <set>

#include "service/core/marks/editing.h"

namespace tablegc {
namespace {

absl::StatusOr<std::vector<Twins>> BothMeanings(const WrittenNames& written) {
  std::vector<Twins> meanings;
  for (const std::string& table : written.tables) {
    Twins& name = meanings.emplace_back();
    ASSIGN_OR_RETURN(name.folded, ParseTableName(table, written.default_schema));
    ASSIGN_OR_RETURN(name.spelled, ParseTableName(table, written.default_schema, Capitals::kKept));
  }
  for (const std::string& schema : written.schemas) {
    Twins& name = meanings.emplace_back();
    ASSIGN_OR_RETURN(name.folded, ParseSchemaName(schema));
    ASSIGN_OR_RETURN(name.spelled, ParseSchemaName(schema, Capitals::kKept));
  }
  return meanings;
}

// Keeps a candidate only if the name in its field `meaning` belongs to an existing object, or used
// to belong to one that is in quarantine.
absl::Status KeepExisting(Transaction& transaction, TableName Twins::* meaning,
                          std::vector<Twins>& candidates) {
  std::vector<TableName> names;
  names.reserve(candidates.size());
  for (const Twins& candidate : candidates) names.push_back(candidate.*meaning);
  ASSIGN_OR_RETURN(const std::vector<Oid> live, transaction.catalog().Find(Lookup::kObject, names));
  // Usually nothing in quarantine has had any of the names, which takes few queries to find out.
  std::vector<Oid> quarantined;
  RETURN_IF_ERROR(AddNamesakes(transaction, names, quarantined));
  std::set<TableName> existing;
  for (size_t i = 0; i < names.size(); ++i) {
    std::vector<Oid> namesakes;
    if (live[i] == 0 && !quarantined.empty()) {
      ASSIGN_OR_RETURN(namesakes, FindQuarantined(transaction, names[i]));
    }
    if (live[i] != 0 || !namesakes.empty()) existing.insert(names[i]);
  }
  std::erase_if(candidates,
                [&](const Twins& candidate) { return !existing.contains(candidate.*meaning); });
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Twins>> FindTwins(ManagedDatabase& database, const Call& call,
                                             const WrittenNames& written) {
  ASSIGN_OR_RETURN(std::vector<Twins> twins, BothMeanings(written));
  std::erase_if(twins, [&](const Twins& name) {
    return name.folded == name.spelled || !CheckSchemaAccess(call, name.folded).ok() ||
           !CheckSchemaAccess(call, name.spelled).ok();
  });
  if (twins.empty()) return twins;
  RETURN_IF_ERROR(database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
    RETURN_IF_ERROR(KeepExisting(transaction, &Twins::spelled, twins));
    return KeepExisting(transaction, &Twins::folded, twins);
  }));
  return twins;
}

absl::Status RefuseTwins(ManagedDatabase& database, const Call& call, const WrittenNames& written) {
  ASSIGN_OR_RETURN(const std::vector<Twins> twins, FindTwins(database, call, written));
  if (twins.empty()) return absl::OkStatus();
  return Invalid("a name with capitals could mean {} or {}. Write it in one of those two ways",
                 Display(twins.front().folded), Display(twins.front().spelled));
}

}  // namespace tablegc
