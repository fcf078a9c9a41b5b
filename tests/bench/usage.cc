#include "tests/bench/usage.h"

#include <unistd.h>

#include <filesystem>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "fmt/format.h"
#include "tests/support/process.h"

namespace tablegc::bench {
namespace {

// One of the numbered fields that proc(5) describes.
double Stat(pid_t pid, size_t field) {
  const std::string stat = testing::ReadFile(fmt::format("/proc/{}/stat", pid));
  if (stat.empty()) return 0;
  const std::vector<std::string> from_second = absl::StrSplit(stat.substr(stat.rfind(')')), ' ');
  return std::stod(from_second.at(field - 2));
}

}  // namespace

double ProcessorSeconds(pid_t pid) {
  return (Stat(pid, 14) + Stat(pid, 15) + Stat(pid, 16) + Stat(pid, 17)) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

double FamilyProcessorSeconds(pid_t pid) {
  double seconds = ProcessorSeconds(pid);
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    if (pid_t other = 0;
        absl::SimpleAtoi(entry.path().filename().string(), &other) && Stat(other, 4) == pid) {
      seconds += ProcessorSeconds(other);
    }
  }
  return seconds;
}

double Mebibytes(pid_t pid, const std::string& field) {
  const std::string status = testing::ReadFile(fmt::format("/proc/{}/status", pid));
  const size_t at = status.find(field + ":");  // A process that is exiting has no such field.
  return at == std::string::npos ? 0 : std::stod(status.substr(at + field.size() + 1)) / 1024;
}

}  // namespace tablegc::bench
