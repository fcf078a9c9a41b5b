#include "service/embedded/buffer/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <string>
#include <system_error>

namespace tablegc::buffer {
namespace {

// Sizes up to this are not checked, since the check would take longer than the allocation.
constexpr double kAlwaysFits = 4 * kMiB;

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

double MachineAvailableBytes() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (double kib = 0; word == "MemAvailable:" && meminfo >> kib) return kib * 1024;
  }
  return kUnlimited;
}

double ContainerLimitBytes() {
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double bytes = 0; std::ifstream(path) >> bytes) return bytes;
  }
  return kUnlimited;
}

}  // namespace

void Unmap::operator()(std::byte* start) const { munmap(start, bytes); }

absl::StatusOr<LazyMemory> ReserveAddressSpace(int64_t bytes) {
  const auto length = static_cast<size_t>(bytes);
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    const std::string cause = std::generic_category().message(errno);
    return absl::ResourceExhaustedError(
        fmt::format("Cannot reserve {} MB of address space: {}. Choose a smaller pool, or check "
                    "ulimit -v and vm.overcommit_memory.",
                    bytes / kMiB, cause));
  }
  return LazyMemory(static_cast<std::byte*>(start), Unmap{length});
}

absl::Status CheckMemoryFor(std::string_view purpose, double bytes) {
  if (bytes <= kAlwaysFits) return absl::OkStatus();
  const double available = std::min(MachineAvailableBytes(), ContainerLimitBytes());
  if (bytes <= available) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("Not enough memory for {}: {:.0f} MB needed, {:.0f} MB available. Choose a "
                  "smaller size, or a larger machine.",
                  purpose, bytes / kMiB, available / kMiB));
}

}  // namespace tablegc::buffer
