#include "service/metrics/process.h"

#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>

#include "absl/time/clock.h"

namespace tablegc {
namespace {

// The fraction of a second matters, or the alert on restarts would miss those within one second.
const double kStarted = absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch());

prometheus::MetricFamily Single(const std::string& name, const std::string& help, double value) {
  using prometheus::MetricType;
  prometheus::ClientMetric metric;
  metric.counter.value = metric.gauge.value = value;
  return {"process_" + name,
          help,
          name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge,
          {metric}};
}

}  // namespace

std::vector<prometheus::MetricFamily> ProcessMetrics() {
  double virtual_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages;
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  std::error_code unreadable;
  const std::filesystem::directory_iterator open("/proc/self/fd", unreadable);
  return {
      Single("cpu_seconds_total", "User and system time.",
             static_cast<double>(std::clock()) / CLOCKS_PER_SEC),
      Single("resident_memory_bytes", "Resident memory.", resident_pages * getpagesize()),
      Single("virtual_memory_bytes", "Virtual memory.", virtual_pages * getpagesize()),
      Single("open_fds", "Open file descriptors.", std::distance(begin(open), end(open))),
      Single("max_fds", "The limit on file descriptors.", files.rlim_cur),
      Single("start_time_seconds", "When the process started.", kStarted),
  };
}

}  // namespace tablegc
