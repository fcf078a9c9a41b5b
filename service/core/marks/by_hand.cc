#include "service/core/marks/by_hand.h"

#include <algorithm>
#include <memory>

#include "common/remedy.h"
#include "service/core/marks/marks.h"

namespace tablegc {
namespace {

// If no live table has a name, the name stands for the newest table in quarantine that once had it.
// This lets the user repeat the command.
absl::StatusOr<std::vector<Oid>> FindNamed(Transaction& transaction,
                                           std::span<const TableName> names) {
  ASSIGN_OR_RETURN(std::vector<Oid> oids, transaction.catalog().Find(Lookup::kObject, names));
  for (size_t i = 0; i < oids.size(); ++i) {
    if (oids[i] != 0) continue;
    ASSIGN_OR_RETURN(const std::vector<Oid> quarantined, FindKnownAs(transaction, names[i]));
    oids[i] = quarantined.front();
  }
  return oids;
}

// The rule selects only the kinds of object that the request names. So a materialized view is taken
// along only if the request names a materialized view too.
Rule RuleFor(const QuarantineByHand& request, std::span<const Table> named) {
  Rule rule = {.name = kByHand,
               .tables = {*Pattern::Glob("*")},
               .take_along = request.take_along,
               .action = Action::kQuarantine,
               .keep_for = request.keep_for,
               .signpost = request.signpost,
               .called = "this command",
               .note = request.note};
  if (request.names.front().table.empty()) rule.kinds = {Kind::kSchema};
  for (const Table& table : named) {
    if (TraitsOf(table.kind).relation && std::ranges::count(rule.kinds, table.kind) == 0)
      rule.kinds.push_back(table.kind);
  }
  return rule;
}

// The new policy has no identity, so it treats the service's stored configuration as another
// configuration, and respects its protections.
std::shared_ptr<const Policy> PolicyFor(Policy policy, Rule rule, std::vector<TableName> names) {
  // Like a sweep, a quarantine by hand may run without the database's configuration file.
  if (!policy.from_file) {
    policy.may_run = absl::OkStatus();
    policy.reload_problem.clear();
  }
  policy.identity = {};
  policy.from_file = false;
  policy.is_sweep = policy.by_hand = true;
  policy.rules = {std::move(rule)};
  std::ranges::sort(names);
  policy.only = std::move(names);
  return std::make_shared<const Policy>(std::move(policy));
}

}  // namespace

absl::StatusOr<PlanByHand> PlanQuarantine(ManagedDatabase& database,
                                          const QuarantineByHand& request) {
  const std::shared_ptr<const Policy> base = database.policy();
  for (const TableName& name : request.names) RETURN_IF_ERROR(CheckManaged(name, *base));
  return database.Transact(
      TransactionMode::kRead, [&](Transaction& transaction) -> absl::StatusOr<PlanByHand> {
        ASSIGN_OR_RETURN(const std::vector<Oid> oids, FindNamed(transaction, request.names));
        ASSIGN_OR_RETURN(const std::vector<Table> named, transaction.catalog().Tables(oids, {}));
        PlanByHand result;
        ASSIGN_OR_RETURN(
            result.plan,
            MakePlan(transaction, PolicyFor(*base, RuleFor(request, named), request.names),
                     database.model().Get()));
        for (size_t i = 0; i < oids.size(); ++i) {
          const Entry* entry = result.plan.survey.Find(oids[i]);
          if (entry == nullptr)
            return NotFound("{} is not a table, a view or a schema, or has just been dropped",
                            Display(request.names[i]));
          if (!entry->verdict.due() && entry->verdict.state != State::kBlocked)
            result.staying.push_back(oids[i]);
        }
        return result;
      });
}

}  // namespace tablegc
