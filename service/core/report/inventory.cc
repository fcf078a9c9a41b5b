#include "service/core/report/inventory.h"

#include "common/status.h"
#include "service/core/survey/references.h"

namespace tablegc {

bool ReportScope::Has(const Table& table) const {
  return IsEmptyOrAnyMatches(schemas, table.known_as().schema) &&
         (owners.empty() || AnyMatches(owners, std::string(table.owner)));
}

const Profile& Inventory::ProfileOf(Oid oid) const {
  static const Profile kNone;
  const auto found = profiles.of_tables.find(oid);
  return found == profiles.of_tables.end() ? kNone : found->second;
}

std::span<const Tie> Inventory::TiesOf(Oid oid) const {
  const auto found = ties.find(oid);
  return found == ties.end() ? std::span<const Tie>() : found->second;
}

absl::StatusOr<Inventory> TakeInventory(Transaction& transaction,
                                        std::shared_ptr<const Policy> policy, ReportScope scope) {
  Catalog& catalog = transaction.catalog();
  Inventory inventory = {.scope = std::move(scope)};
  Survey& survey = inventory.survey;
  const auto has_users_tables = [](std::string_view schema) {
    return !IsReserved(schema) || schema.starts_with(kQuarantinePrefix);
  };
  ASSIGN_OR_RETURN(
      survey, SurveySchemas(transaction, std::move(policy), has_users_tables,
                            {.created = true, .usage = true, .checks = true, .standbys = true}));
  std::vector<Oid> all;
  std::vector<Oid> in_scope;
  for (const Entry& entry : survey.entries) {
    if (entry.table.kind == Kind::kOther) continue;
    all.push_back(entry.oid());
    if (inventory.scope.Has(entry.table)) in_scope.push_back(entry.oid());
  }
  ASSIGN_OR_RETURN(const Server server, catalog.ReadServer());
  inventory.on_standby = server.standby;
  ASSIGN_OR_RETURN(inventory.profiles, catalog.ReadProfiles(all));
  ASSIGN_OR_RETURN(inventory.mentions, catalog.ReadMentions());
  if (in_scope.empty()) return inventory;

  ASSIGN_OR_RETURN(Inspection inspection, catalog.Inspect(in_scope, Depth::kThorough));
  RETURN_IF_ERROR(
      AddEveryReferenceTie(catalog, survey, inventory.mentions, in_scope, inspection.ties));
  for (const auto& [oid, footprint] : inspection.footprints)
    survey.Find(oid)->table.pages = footprint.pages;
  for (Tie& tie : inspection.ties) inventory.ties[tie.table].push_back(std::move(tie));
  inventory.estimated = {inspection.estimated.begin(), inspection.estimated.end()};
  return inventory;
}

}  // namespace tablegc
