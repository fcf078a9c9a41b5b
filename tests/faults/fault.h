#pragma once

#include <cstdint>
#include <random>
#include <string_view>

#include "tests/faults/proxy.h"
#include "tests/faults/site.h"

namespace tablegc::testing {

enum class Fault : uint8_t {
  kKillService,
  kKillServer,
  kCutBeforeCommit,
  kCutAfterCommit,
  kCut,      // The connection is cut at any call.
  kError,    // The server answers a call with an I/O error.
  kSilence,  // The connection is silent for a while, and is then cut.
  // The connection is silent until the service gives up. This fault is for the calls of a batch.
  kLastingSilence,
  kFailover,
  kFullDisk,
  kClockJump,
};

std::string_view Name(Fault fault);

// Narrows `aim` to the calls and stages at which the fault makes sense.
Aim AimFor(Fault fault, Aim aim);

// Injects the fault while the instance's proxy holds a call, and then lets the site recover.
// Returns false if the fault did not affect the service.
bool Strike(Fault fault, Site& site, Instance& instance, std::mt19937& random);

}  // namespace tablegc::testing
