#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "service/core/database/archives.h"
#include "service/core/database/run.h"
#include "service/core/managed/pace.h"
#include "service/core/plan/cost_model.h"
#include "service/core/survey/tally.h"

namespace tablegc {

enum class Availability : uint8_t { kReady, kStandby, kUnavailable, kRefused };
constexpr auto NamesOf(Availability) { return Names("ready", "standby", "unavailable", "refused"); }

// Is told what happens in one database, for the metrics. Calls come from any thread, and must not
// block. This base class ignores all calls.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void Reached(Availability /*availability*/) {}
  virtual void Surveyed(const Tally& /*tally*/, absl::Duration /*took*/) {}
  virtual void KeptUpUntil(absl::Time /*time*/) {}
  virtual void CheckedBreaker(bool /*would_trip*/) {}
  virtual void Paused(bool /*paused*/) {}
  virtual void CheckedHealth(const Health& /*health*/) {}
  virtual void Failed(const absl::Status& /*status*/) {}

  virtual void RunStarted(const Tally& /*of_its_plan*/) {}
  virtual void RunEnded(const Run& /*run*/) {}
  virtual void Paced(const Pace& /*pace*/, int64_t /*lock_budget*/) {}
  virtual void Committed(const Load& /*load*/, Timing /*predicted*/, Timing /*actual*/) {}
  virtual void Collected(Action /*action*/, const Footprint& /*footprint*/,
                         const KindCounts& /*others*/) {}
  virtual void SetAside(Reason /*reason*/) {}

  virtual void Archived(const ArchiveFile& /*file*/) {}
  virtual void ArchivingEnded(bool /*with_failures*/) {}
};

// Hears of the calls to the API, from any thread.
class ApiObserver {
 public:
  virtual ~ApiObserver() = default;

  // Called once for each API method, before any request is served.
  virtual void Offered(const std::string& method, bool streams) = 0;
  virtual void Answered(const std::string& method, absl::StatusCode code, absl::Duration took) = 0;
};

}  // namespace tablegc
