#include "service/driver/driver.h"

namespace tablegc {

Driver::Driver(Fleet::Source source, const Context& context)
    : clock_(context.clock),
      plans_(clock_),
      timers_(fleet_, plans_, clock_),
      fleet_(std::move(source), context, [this](ManagedDatabase& database, const Run& run) {
        timers_.AfterRun(database, run);
      }) {}

Driver::~Driver() {
  fleet_.Close();
  timers_.Join();
}

void Driver::Close() {
  const Members members = fleet_.Close();
  timers_.Stop(absl::Seconds(2));
  const absl::Time deadline = clock_.Now() + absl::Seconds(5);
  for (const auto& member : members) member->runner.AwaitIdle(deadline - clock_.Now());
}

}  // namespace tablegc
