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
  std::string password;        // The program gets this as PGPASSWORD.
  // True for a program that a user has named. It keeps our locale. It also gets a process group of
  // its own, so that ending the program ends the programs that it has started.
  bool is_users = false;
  // If set, this function receives the program's output as it comes, and `output` is not used. An
  // error from the function ends the program.
  std::function<absl::Status(std::string_view)> consume;
};
inline constexpr char kMoreFile[] = "/dev/fd/3";

// Runs the program and waits until it exits. If the program fails, the error contains what it
// printed, and is NotFound if the exit status equals `absent`. The program does not outlive this
// process.
absl::Status Execute(const Program& program, Heartbeat heartbeat, int absent = -1);

// Like Execute(), but returns the program's output as text.
absl::StatusOr<std::string> Capture(Program program, Heartbeat heartbeat, int absent = -1);

}  // namespace tablegc::postgres
