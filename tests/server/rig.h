#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "service/config/config.h"
#include "service/core/collect/collector.h"
#include "service/core/managed/planning.h"
#include "service/core/marks/marks.h"
#include "tests/support/intercepted_database.h"

namespace tablegc::testing {

inline const absl::Status kOk;
inline const std::string kDrop =
    "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: drop}]\n";

// Matches a SetAside by its cause and its remedies.
inline auto ExplainedAs(const ::testing::Matcher<const std::string&>& words) {
  return ::testing::ResultOf([](const SetAside& table) { return InWords(table.advice); }, words);
}

inline TableName N(const std::string& name) { return ParseTableName(name, "scratch").value(); }

// Runs tablegc's core on one database in this process, and lets a test act between any two calls to
// the database.
class Rig {
 public:
  Rig(std::unique_ptr<Database> database, const std::string& config)
      : policy_(PolicyOf(config)),
        database_(
            "app",
            std::make_unique<InterceptedDatabase>(
                std::move(database), [this](std::string_view call) { return Intercept(call); }),
            context_, observer_) {}

  ~Rig() {
    for (const auto& [call, action] : actions_) NeverFired(call);
  }

  ManagedDatabase& database() { return database_; }
  void Configure(const std::string& config) { policy_.Set(PolicyOf(config)); }
  void Configure(Policy policy) { policy_.Set(std::move(policy)); }

  // Runs `action` once, just before the next call of this name. If the action returns an error, the
  // call is not made and fails with that error. The test fails if no such call comes before the rig
  // is destroyed, or before another action is set for the same call.
  void Before(std::string_view call, std::function<absl::Status()> action) {
    // Storing a new configuration also calls EnterGate. Begin a transaction to store it now, so
    // that the action fires for a batch or a caller instead.
    if (call == "EnterGate") database_.Begin(TransactionMode::kRead).IgnoreError();
    if (actions_.contains(std::string(call))) NeverFired(call);
    actions_[std::string(call)] = std::move(action);
  }

  std::shared_ptr<const Plan> MakePlan() {
    return std::make_shared<Plan>(tablegc::MakePlan(database_).value());
  }

  Run Collect(const std::shared_ptr<const Plan>& plan = nullptr,
              const std::function<void(const Run&)>& after_step = nullptr) {
    const auto collector = Collector::Start(database_, plan ? plan : MakePlan(), {}).value();
    while (const auto next = collector->Step(0)) {
      if (after_step) after_step(collector->Snapshot());
      absl::SleepFor(*next - clock_.Now());
    }
    collector->Finish().IgnoreError();
    return collector->Snapshot();
  }

  // Returns the state of each managed or quarantined table, by the name that the table has outside
  // quarantine.
  std::map<std::string, std::string> States() {
    std::map<std::string, std::string> states;
    const std::shared_ptr<const Plan> plan = MakePlan();
    for (const auto& [table, verdict, root] : plan->survey.entries) {
      if (table.kind == Kind::kTable) states[table.known_as().table] = Name(verdict.state);
    }
    return states;
  }

  std::vector<LedgerEntry> Ledger() {
    const auto read = [](Transaction& transaction) {
      return transaction.store().History({.limit = 100'000});
    };
    return database_.Transact(TransactionMode::kRead, read).value();
  }

 private:
  static void NeverFired(std::string_view call) {
    ADD_FAILURE() << "the action before " << call << " never ran";
  }

  static Policy PolicyOf(const std::string& config) {
    return ParseConfig("managed_schemas: scratch\n" + config, "test", BackEnd::kPostgres)
        .value()
        .policy;
  }

  absl::Status Intercept(std::string_view call) {
    // Several threads may be in this function at once only while no action is pending.
    if (actions_.empty()) return absl::OkStatus();
    const auto due = actions_.extract(std::string(call));
    return due ? due.mapped()() : absl::OkStatus();
  }

  const SteadyClock clock_;
  CurrentPolicy policy_;
  const Context context_ = {clock_, policy_, "test"};
  Observer observer_;
  std::map<std::string, std::function<absl::Status()>> actions_;
  ManagedDatabase database_;
};

}  // namespace tablegc::testing
