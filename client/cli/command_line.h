#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace grpc {
class Channel;
}  // namespace grpc

namespace tablegc::cli {

// Parses the arguments of `tablegc`, carries out the command, and returns the exit status.
int RunCommandLine(int argc, const char* const* argv);

// For a program that has the service inside it.
class Host {
 public:
  virtual ~Host() = default;

  // In place of those that reach a service.
  virtual void AddOptions(CLI::App& app) = 0;
  // These two are called once the arguments have been parsed.
  // With `only_looks`, the command changes nothing.
  virtual absl::StatusOr<std::shared_ptr<grpc::Channel>> Start(const std::string& database,
                                                               bool only_looks) = 0;
  // How to type the program again, with those options.
  virtual std::string Spelling() const = 0;
};

int RunCommandLine(int argc, const char* const* argv, Host& host);

}  // namespace tablegc::cli
