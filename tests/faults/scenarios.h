#pragma once

#include <cstdint>
#include <vector>

#include "tests/faults/fault.h"

// Each scenario injects faults, prints how many of each kind, and fails the current test on any
// violation. $TABLEGC_SEED, or else `seed`, determines the random choices, but not the timing of
// the threads.

namespace tablegc::testing {

struct Storm {
  std::vector<Fault> faults;  // The storm injects these faults in rotation.
  int count = 0;
  int instances = 1;
};

// Faults strike at random calls of runs, drops, quarantines, restores and changes of marks, while
// jobs work.
void Weather(const Storm& storm, uint32_t seed);

// Makes the first call of each request fail, then the second call, and so on to the request's last
// call. With a `stride` over 1, only one in every `stride` calls fails.
void FailEachCall(Fault fault, int stride, uint32_t seed);

// Starts two instances on a new database. Each kind of fault strikes the first instance at one call
// of its migration or, with `each_call`, at each call in turn. Then `in_calibration` more faults
// strike while the probe tables of the calibration exist.
void FailStarts(const std::vector<Fault>& kinds, bool each_call, int in_calibration, uint32_t seed);

}  // namespace tablegc::testing
