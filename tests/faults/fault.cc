#include "tests/faults/fault.h"

#include <array>
#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"

namespace tablegc::testing {
namespace {

void SleepUpTo(int milliseconds, std::mt19937& random) {
  absl::SleepFor(absl::Milliseconds(random() % milliseconds));
}

bool ServiceMetAFullDisk(const std::string& log) {
  for (absl::string_view line : absl::StrSplit(log, '\n')) {
    if (absl::StrContains(line, " gc ") && absl::StrContains(line, "No space left")) return true;
  }
  return false;
}

bool FillDisk(Site& site, Proxy& proxy, std::mt19937& random) {
  PostgresServer& server = site.server();
  const size_t seen = server.log().size();
  const auto met = [&] { return ServiceMetAFullDisk(server.log().substr(seen)); };
  site.disk().Fill();
  proxy.Pass();
  // Each drop frees some space, so fill the disk again and again.
  Eventually([&] { return site.disk().Fill(), met() || !server.Running(); }, absl::Seconds(3));
  SleepUpTo(300, random);
  site.disk().Free();
  const bool touched = met() || !server.Running();
  // A server that has no room for its WAL panics, and its crash recovery may fail too.
  const auto answers = [&] { return postgres::Connection::Open(server.Conninfo("postgres")).ok(); };
  Eventually([&] { return !server.Running() || answers(); });
  if (!server.Running()) server.Start();
  return touched;
}

void OutlastPatience(Instance& instance) {
  const size_t seen = instance.service().log().size();
  instance.proxy().Silence();
  const auto gave_up = [&] {
    absl::SleepFor(absl::Seconds(1));
    return instance.service().log().find(" waits: ", seen) != std::string::npos;
  };
  if (!Eventually(gave_up, absl::Minutes(3))) throw std::runtime_error("a run hangs on a silence");
}

// From an hour to nine years, either way.
absl::Duration RandomOffset(std::mt19937& random) {
  const absl::Duration offset = absl::Hours(1 + random() % (random() % 2 == 0 ? 48 : 80'000));
  return random() % 2 == 0 ? offset : -offset;
}

}  // namespace

std::string_view Name(Fault fault) {
  constexpr std::array kNames = {
      "service killed", "server killed", "cut before COMMIT", "cut after COMMIT", "cut",
      "error",          "silence",       "lasting silence",   "failover",         "full disk",
      "clock jump"};
  return kNames.at(static_cast<size_t>(fault));
}

Aim AimFor(Fault fault, Aim aim) {
  if (fault == Fault::kError) aim.stage = Stage::kUnsent;
  if (fault != Fault::kCutBeforeCommit && fault != Fault::kCutAfterCommit) return aim;
  if (fault == Fault::kCutBeforeCommit) {
    aim.stage = Stage::kUnsent;
  } else if (aim.stage == Stage::kUnsent) {
    aim.stage = Stage::kAnswered;
  }
  return {.within = aim.within, .commits = true, .stage = aim.stage};
}

bool Strike(Fault fault, Site& site, Instance& instance, std::mt19937& random) {
  Proxy& proxy = instance.proxy();
  switch (fault) {
    case Fault::kKillService:
      instance.Kill();
      proxy.Pass();
      instance.service().Start();
      break;
    case Fault::kKillServer:
      site.server().Kill();
      proxy.Cut();
      site.server().Start();
      break;
    case Fault::kCutBeforeCommit:
    case Fault::kCutAfterCommit:
    case Fault::kCut:
      proxy.Cut();
      break;
    case Fault::kError:
      proxy.Replace("DO $$ BEGIN RAISE io_error; END $$");
      break;
    case Fault::kSilence:
      proxy.Silence();
      SleepUpTo(1500, random);
      proxy.CutSilentConnections();
      break;
    case Fault::kLastingSilence:
      OutlastPatience(instance);
      break;
    case Fault::kFailover:
      if (random() % 2 == 0) site.StallStandby();
      proxy.Pass();
      SleepUpTo(50, random);
      site.FailOver();
      break;
    case Fault::kFullDisk:
      return FillDisk(site, proxy, random);
    case Fault::kClockJump:
      proxy.Pass();
      instance.SetClock(RandomOffset(random));
      break;
  }
  return true;
}

}  // namespace tablegc::testing
