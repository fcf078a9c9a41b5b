#include "service/core/collect/pause.h"

#include "common/log.h"

namespace tablegc {

absl::Status SetPaused(ManagedDatabase& database, bool paused, const std::string& note) {
  RETURN_IF_ERROR(database.Transact(TransactionMode::kDurable, [&](Transaction& transaction) {
    return transaction.store().Write(record::SetPaused{paused, note});
  }));
  database.condition().NotePaused(paused);
  Log(LogLevel::kInfo, {.database = database.name()}, "{}", paused ? "paused " + note : "resumed");
  return absl::OkStatus();
}

Condition CheckCondition(ManagedDatabase& database) {
  ServerLoad server_load;
  const absl::StatusOr<ControlState> control = database.Transact(
      TransactionMode::kRead, [&](Transaction& transaction) -> absl::StatusOr<ControlState> {
        ASSIGN_OR_RETURN(server_load, transaction.catalog().ReadServerLoad());
        return transaction.store().ReadControlState();
      });
  Condition condition = database.condition().Get();
  if (control.ok()) {
    condition.paused = control->paused;
    if (control->paused) condition.message = control->pause_note;
    if (!server_load.stalled_by.empty()) condition.message = DescribeStall(server_load.stalled_by);
  } else if (condition.availability == Availability::kReady) {
    condition.availability = Availability::kUnavailable;
    condition.message = Message(control.status());
  }
  return condition;
}

}  // namespace tablegc
