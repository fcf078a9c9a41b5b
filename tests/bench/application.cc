#include "tests/bench/application.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "fmt/format.h"

namespace tablegc::bench {

Application::Application(const std::string& conninfo, const std::string& script, int rate) {
  testing::Command pgbench = {{testing::PostgresProgram("pgbench"), "-n", "-c4", "-T1", "-l", "-f",
                               files_.Write("script", script), "--log-prefix", files_ / "log"}};
  if (rate > 0) pgbench.arguments.push_back(fmt::format("-R{}", rate));
  pgbench.arguments.push_back(conninfo);
  thread_ = std::jthread([this, pgbench](const std::stop_token& stop) {
    while (!stop.stop_requested()) errors_ += testing::Execute(pgbench).status != 0;
  });
}

Application::Experience Application::Stop(absl::Time from, absl::Time to) {
  thread_ = {};
  Experience experience = {.errors = errors_};
  for (const auto& file : std::filesystem::directory_iterator(files_.path())) {
    std::istringstream log(testing::ReadFile(file.path()));
    for (std::string line; std::getline(log, line);) {
      double micros = 0;  // The latency, measured from the transaction's scheduled start.
      double end_seconds = 0;
      double end_micros = 0;
      if (std::sscanf(line.c_str(), "%*d %*d %lf %*d %lf %lf", &micros, &end_seconds,
                      &end_micros) != 3) {
        continue;
      }
      const absl::Time end =
          absl::UnixEpoch() + absl::Seconds(end_seconds) + absl::Microseconds(end_micros);
      if (end < from || end >= to) continue;
      ++experience.transactions;
      experience.worst_ms = std::max(experience.worst_ms, micros / 1000);
    }
  }
  return experience;
}

}  // namespace tablegc::bench
