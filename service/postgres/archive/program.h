#pragma once

#include <functional>
#include <string>
#include <vector>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/file.h"

namespace tablegc::postgres {

struct Program {
  std::vector<std::string> arguments;  // The first is looked for in $PATH. No shell reads them.
  const File* input = nullptr;
  const File* output = nullptr;
  const File* more = nullptr;  // A further file, which the program can open as kMoreFile.
  std::string password;        // For libpq, by way of the environment.
  // In place of `output`: gets what the program prints, as it comes. An error ends the program.
  std::function<absl::Status(std::string_view)> consume;
};
inline constexpr char kMoreFile[] = "/dev/fd/3";

// Waits for its end. The error has what it printed, and is NotFound if it exits with `absent`. It
// does not outlive this process.
absl::Status Execute(const Program& program, Heartbeat heartbeat, int absent = -1);

// The same for one whose output is wanted as text.
absl::StatusOr<std::string> Capture(Program program, Heartbeat heartbeat, int absent = -1);

}  // namespace tablegc::postgres
