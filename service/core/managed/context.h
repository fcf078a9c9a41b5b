#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/clock.h"
#include "service/core/managed/hindrances.h"
#include "service/core/managed/lock_gate.h"
#include "service/core/policy/policy.h"

namespace tablegc {

// Runs a program with `input` on its standard input, and returns an error unless the program exits
// with 0. `go_on` is called often meanwhile, and an error from it ends the program.
using ProgramRunner =
    std::function<absl::Status(const std::vector<std::string>& command, const std::string& input,
                               absl::FunctionRef<absl::Status()> go_on)>;

// What all the databases of one process share.
struct Context {
  const Clock& clock;
  const CurrentPolicy& policy;
  // Identifies this process by its host and address, which no two processes have at once.
  std::string instance;
  bool start_paused = false;
  ProgramRunner run_program;  // Needed only if the policy has `notify`.
  mutable LockGate lock_gate;
  mutable Hindrances hindrances{clock};  // Overload that concerns the jobs of every database.
};

}  // namespace tablegc
