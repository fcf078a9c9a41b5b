#include "service/core/marks/signposts.h"

#include <algorithm>
#include <vector>

#include "common/chunks.h"
#include "common/log.h"
#include "service/core/marks/bring_back.h"
#include "service/core/units/shapes.h"

namespace tablegc {
namespace {

// A job that creates a table under one of the names waits for the transaction, so it has to be
// short.
constexpr size_t kPutUpAtOnce = 10;
// Each signpost has a counter with a file, so each commit that drops some scans the buffer pool.
constexpr size_t kTakenDownAtOnce = 50;

absl::Status CarryOut(ManagedDatabase& database, std::span<const SignpostChore> chores) {
  std::vector<TableName> tables(chores.size());
  std::ranges::transform(chores, tables.begin(), &SignpostChore::moved);
  return database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) -> absl::Status {
    RETURN_IF_ERROR(TakeRestoreTurn(transaction));
    transaction.SetBounds({.lock_wait = database.policy()->limits.max_stall});
    if (!chores.front().outdated) return transaction.signposts().PutUp(tables);
    RETURN_IF_ERROR(transaction.signposts().TakeDown(tables));
    // A pg_dump that has listed these views would fail when it reads their definitions.
    return transaction.Expect(expect::NoDump{}, "pg_dump is running");
  });
}

// Returns false if the other chores have to wait as well.
bool DoOrBlame(ManagedDatabase& database, std::span<const SignpostChore> chores) {
  const absl::Status status = CarryOut(database, chores);
  if (status.ok()) return true;
  if (absl::IsUnavailable(status) || (absl::IsAborted(status) && chores.front().outdated))
    return false;
  if (chores.size() > 1) {
    return std::ranges::all_of(
        chores, [&](const SignpostChore& chore) { return DoOrBlame(database, {&chore, 1}); });
  }
  const SignpostChore& chore = chores.front();
  if (chore.failure == Message(status)) return true;
  Log(LogLevel::kWarning, {.database = database.name()}, "cannot {} the signpost {}: {}",
      chore.outdated ? "drop" : "put up",
      Display(TableName{chore.origin_schema, chore.moved.table}), Message(status));
  return database
      .Transact(TransactionMode::kWrite,
                [&](Transaction& transaction) {
                  return transaction.signposts().NoteFailure(chore.moved, Message(status));
                })
      .ok();
}

}  // namespace

absl::Status OrderSignposts(Transaction& transaction, const Survey& survey,
                            std::span<const MarkedTable> moved) {
  std::vector<std::pair<TableName, std::string>> ordered;
  for (const MarkedTable& table : moved) {
    const Entry& entry = *survey.Find(table.id.oid);
    const Quarantine& mark = *table.marks.quarantine;
    if (entry.verdict.rule && entry.verdict.rule->signpost && Quarantines(mark.action) &&
        HandlingOf(survey, entry).is_moved())
      ordered.emplace_back(table.name, mark.origin.schema);
  }
  return ordered.empty() ? absl::OkStatus() : transaction.signposts().Order(ordered);
}

void TendSignposts(ManagedDatabase& database) {
  auto chores = database.Transact(TransactionMode::kRead, [](Transaction& transaction) {
    return transaction.signposts().FindChores();
  });
  if (!chores.ok()) return;
  const std::shared_ptr<const Policy> policy = database.policy();
  std::erase_if(*chores,
                [&](const SignpostChore& chore) { return !policy->Manages(chore.origin_schema); });
  // An outdated signpost is taken down first, since a new signpost may need its name.
  const std::span<const SignpostChore> ordered =
      std::ranges::partition(*chores, &SignpostChore::outdated);
  const auto outdated =
      std::span<const SignpostChore>(*chores).first(chores->size() - ordered.size());
  for (const auto& [all, at_once] :
       {std::pair(outdated, kTakenDownAtOnce), std::pair(ordered, kPutUpAtOnce)}) {
    for (std::span<const SignpostChore> some : Chunks(all, at_once)) {
      if (!DoOrBlame(database, some)) break;
    }
  }
}

}  // namespace tablegc
