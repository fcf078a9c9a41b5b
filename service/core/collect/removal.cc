#include "service/core/collect/removal.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "common/chunks.h"
#include "common/status.h"
#include "service/core/marks/quarantine.h"
#include "service/core/plan/drop_order.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// The cost of one DROP grows with the square of its number of objects, which favours small
// statements. But each statement walks all of the transaction's locks, which favours large ones.
constexpr int64_t kObjectsPerStatement = 150;

// Gathers objects into DROP statements of about kObjectsPerStatement. A clump is a set of objects
// that must be dropped in the same statement.
class Dropper {
 public:
  Dropper(Transaction& transaction, const Survey& survey, Oids all)
      : transaction_(transaction), survey_(survey), all_(all.begin(), all.end()) {}

  absl::Status Add(Oids clump, int64_t objects) {
    // A partition that is dropped with its parent is left out of the statement. Each name then has
    // to account for a table of its own. If a name leads to a table that we did not plan to drop,
    // the planned table survives, and the check at the end notices.
    for (Oid oid : clump) {
      const Table& table = survey_.Find(oid)->table;
      if (table.is_partition() && all_.contains(table.parent())) continue;
      if (first_ != nullptr && !ShareStatement(*first_, table)) RETURN_IF_ERROR(Flush());
      if (first_ == nullptr) first_ = &table;
      oids_.push_back(oid);
      names_.push_back(table.name);
    }
    objects_ += objects;
    return objects_ >= kObjectsPerStatement ? Flush() : absl::OkStatus();
  }

  absl::Status Flush() {
    if (first_ == nullptr) return absl::OkStatus();
    RETURN_IF_ERROR(first_->kind == Kind::kOther
                        ? transaction_.Apply(ddl::DropObjects{oids_})
                        : transaction_.Apply(ddl::Drop{first_->kind, names_}));
    first_ = nullptr;
    oids_.clear();
    names_.clear();
    objects_ = 0;
    return absl::OkStatus();
  }

 private:
  Transaction& transaction_;
  const Survey& survey_;
  const absl::flat_hash_set<Oid> all_;

  // The first object of the next statement. The members below also describe that statement.
  const Table* first_ = nullptr;
  std::vector<Oid> oids_;
  std::vector<TableName> names_;
  int64_t objects_ = 0;
};

}  // namespace

absl::Status DropGroups(Transaction& transaction, const Survey& survey,
                        const std::vector<const Group*>& groups, std::span<const Tie> ties) {
  std::vector<Oid> all;
  int64_t objects = 0;
  bool as_planned = true;
  for (const Group* group : groups) {
    for (Oid oid : group->tables) {
      const DropTurn turn = HandlingOf(survey, *survey.Find(oid)).drop_turn;
      if (turn != DropTurn::kLast) all.push_back(oid);
      as_planned &= turn == DropTurn::kAsPlanned;
    }
    objects += group->footprint.objects;
  }
  if (all.empty()) return absl::OkStatus();
  Dropper dropper(transaction, survey, all);
  if (as_planned) {
    for (const Group* group : groups)
      RETURN_IF_ERROR(dropper.Add(group->tables, group->footprint.objects));
  } else {
    const DropOrder order = OrderDrops(survey, all, ties);
    if (!order.parts.empty()) RETURN_IF_ERROR(transaction.Apply(ddl::DropParts{order.parts}));
    for (const std::vector<Oid>& clump : order.clumps) {
      RETURN_IF_ERROR(dropper.Add(clump, objects * std::ssize(clump) / std::ssize(all)));
    }
  }
  RETURN_IF_ERROR(dropper.Flush());
  return transaction.Expect(expect::Gone{all}, kSchemaRenamed);
}

absl::Status DropSchemas(Transaction& transaction, std::span<const Schema> schemas) {
  std::vector<Oid> oids;
  std::vector<TableName> names;
  for (const Schema& schema : schemas) {
    oids.push_back(schema.oid);
    names.push_back({schema.name});
  }
  for (std::span<const TableName> some : Chunks<TableName>(names, kObjectsPerStatement)) {
    RETURN_IF_ERROR(transaction.Apply(ddl::Drop{Kind::kSchema, some}));
  }
  return transaction.Expect(expect::Gone{oids}, kSchemaRenamed);
}

}  // namespace tablegc
