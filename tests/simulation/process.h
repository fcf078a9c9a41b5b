#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "service/core/collect/collector.h"
#include "service/core/collect/upkeep.h"
#include "service/core/managed/managed_database.h"
#include "service/core/managed/planning.h"
#include "tests/simulation/world.h"

namespace tablegc::simulation {

// One process of the service, with the driver's threads replaced by calls of Advance().
class Process {
 public:
  Process(World& world, const CurrentPolicy& policy, const std::string& name,
          std::unique_ptr<Database> database)
      : world_(world),
        context_{world, policy, name},
        database_(name, std::move(database), context_, observer_) {}

  ManagedDatabase& database() { return database_; }
  bool running() const { return collector_ != nullptr; }

  // Lets one thread do its next piece of work. May be called again from within a call to the
  // database, and then picks another thread.
  void Advance() {
    if (driving_) return;
    if (!running()) return Drive(world_.OneIn(3) ? &Process::Survey : &Process::Start);
    if (slots_done_ == std::ssize(wake_ups_)) return Drive(&Process::Finish);

    const int slot = world_.Below(wake_ups_.size());
    const std::optional<absl::Time> wake_up = std::exchange(wake_ups_[slot], std::nullopt);
    if (!wake_up) return;
    world_.Pass(*wake_up - world_.Now());
    world_.Note("step", fmt::format("{} slot {}", database_.name(), slot));
    wake_ups_[slot] = collector_->Step(slot);
    if (!wake_ups_[slot]) ++slots_done_;
  }

 private:
  void Drive(absl::Status (Process::*work)()) {
    driving_ = true;
    const absl::Status status = (this->*work)();
    driving_ = false;
    if (!status.ok()) world_.Note("failed", Message(status));
  }

  absl::Status Survey() {
    world_.Note("survey", database_.name());
    return Refresh(database_);
  }

  absl::Status Start() {
    world_.Note("plan", database_.name());
    ASSIGN_OR_RETURN(Plan plan, MakePlan(database_));
    ASSIGN_OR_RETURN(collector_,
                     Collector::Start(database_, std::make_shared<const Plan>(std::move(plan)),
                                      {.caller = "timer"}));
    wake_ups_.assign(collector_->slots(), world_.Now());
    slots_done_ = 0;
    return absl::OkStatus();
  }

  absl::Status Finish() {
    world_.Note("finish", database_.name() + " " + collector_->Snapshot().message);
    return std::exchange(collector_, nullptr)->Finish();
  }

  World& world_;
  const Context context_;
  Observer observer_;
  ManagedDatabase database_;

  std::unique_ptr<Collector> collector_;
  // When each slot takes its next step. An entry is empty while its slot is busy, or is done.
  std::vector<std::optional<absl::Time>> wake_ups_;
  int slots_done_ = 0;
  // True during a survey, or the start or end of a run. No batch may run at the same time.
  bool driving_ = false;
};

}  // namespace tablegc::simulation
