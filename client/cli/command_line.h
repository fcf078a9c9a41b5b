#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace grpc {
class Channel;
}  // namespace grpc

namespace tablegc::cli {

// The headings of --help.
inline constexpr char kOnceGroup[] = "Find garbage, and remove it once";
inline constexpr char kTestingGroup[] = "Test";

// The options that go with any command.
struct GlobalOptions {
  std::string database;
  bool json = false;
  bool after_do = false;
};

// The part of the program that has the service's code. It adds the commands that call no API, and
// it serves the API inside this process for a command that works on the database itself.
class Host {
 public:
  virtual ~Host() = default;

  // --help lists the first commands before all others, and the last commands after them.
  virtual void AddOptionsAndFirstCommands(CLI::App& app) = 0;
  virtual void AddLastCommands(CLI::App& app) = 0;

  // The other methods are called once the arguments have been parsed.

  // Whether the arguments ask for anything but a call to a service.
  virtual bool IsAskedFor() const = 0;
  // Runs the service, or one of the host's own commands, and returns the exit status. Returns
  // nothing if the arguments ask for neither.
  virtual std::optional<int> RunOwnCommand(const GlobalOptions& options) = 0;
  // With `only_looks`, the command that will use the channel changes nothing.
  virtual absl::StatusOr<std::shared_ptr<grpc::Channel>> Start(bool only_looks) = 0;
  // The program's name and options, as a user would type them to reach the same database again.
  virtual std::string CommandPrefix() const = 0;
  // The options with which `sweep` reaches the same server and standbys, each after a space.
  virtual std::string ServerOptions() const = 0;
};

// Parses the arguments, carries out the command, and returns the exit status.
int RunCommandLine(int argc, const char* const* argv, Host& host);

}  // namespace tablegc::cli
