// The commands that plan, run and look after runs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/cli/invocation.h"
#include "client/cli/paging.h"

namespace tablegc::v1 {
class QuarantineByHand;
class Run;
}  // namespace tablegc::v1

namespace tablegc::cli {

struct RunOptions {
  // The rules, and the globs of the schemas, to which the run is limited. Empty means all.
  std::vector<std::string> rules;
  std::vector<std::string> schemas;
  // Do not ask for confirmation.
  bool yes = false;
  // Go ahead even if the breaker trips. Confirming on a terminal implies this, but `yes` does not.
  bool approve = false;
  // 0 for no limit.
  int64_t max_tables = 0;
  int64_t stop_after_bytes = 0;
  std::optional<absl::Duration> max_time;
  std::string request_id;
  bool quiet = false;                    // Print no text for a run that had nothing to do.
  std::optional<absl::Duration> within;  // A plan also lists what falls due within this time.
  std::function<void(const v1::Run&)> on_end;
  // If this is set, it is called after a run that has not failed, and a second run follows.
  std::function<void()> before_second_run;
};

// Uses only `rules`, `schemas` and `within` of the options.
Result Plan(const Invocation& invocation, const RunOptions& options);
// Whether the run has succeeded, and found nothing due.
bool HadNothingToDo(const v1::Run& run);
// Handles SIGINT while its run is active, so some thread must have that signal unblocked.
Result Run(const Invocation& invocation, const RunOptions& options);

// Quarantines the tables now, without asking. The exit status is 3 if any of them stays where it
// is.
Result Quarantine(const Invocation& invocation, const v1::QuarantineByHand& request, bool approve);

Result ListRuns(const Invocation& invocation, const Paging& paging);
Result GetRun(const Invocation& invocation, int64_t id);
Result WatchRun(const Invocation& invocation, int64_t id);
// Waits for the run to end.
Result CancelRun(const Invocation& invocation, int64_t id);

}  // namespace tablegc::cli
