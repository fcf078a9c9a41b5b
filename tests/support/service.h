#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace tablegc::testing {

// The folder of the programs under test: $TABLEGC_BIN, or else the built ones.
std::string Programs();
std::string Tablegcd();
std::string Tablegc();

// Returns the body of the response. Throws unless the server responds with status 200.
std::string HttpGet(const std::string& url);

// A JSON document, read by paths such as "runs.0.state".
class Json {
 public:
  explicit Json(const std::string& text);

  // Returns an empty string if there is no value at `path`.
  std::string Text(const std::string& path) const;
  int64_t Int(const std::string& path) const { return std::stoll(Text(path)); }
  double Seconds(const std::string& path) const { return std::stod(Text(path)); }
  // One field of each element of a list.
  std::vector<std::string> Each(const std::string& list, const std::string& field) const;

 private:
  struct Tree;
  std::shared_ptr<const Tree> tree_;
};

// A running tablegcd on free loopback ports, and the `tablegc` command to go with it.
class Service {
 public:
  using Arguments = std::vector<std::string>;

  // Starts the service, and returns once it listens. `config` is YAML without the addresses for
  // gRPC and metrics. `launcher` is a command, such as env, that goes on to execute tablegcd.
  explicit Service(const std::string& config, const Arguments& flags = {}, Arguments launcher = {});

  // Starts the service again on the same ports. The previous process must have exited.
  void Start();
  // Rewrites the configuration file, sends SIGHUP, and waits until the service logs the result.
  void Reload(const std::string& config);

  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }
  Process& process() { return *process_; }
  std::string log() const { return process_->err(); }

  Command CliCommand(Arguments arguments) const;
  Ended Cli(const Arguments& arguments) const { return Execute(CliCommand(arguments)); }
  // Throws unless the command exits with `status`.
  Json Ask(Arguments arguments, int status = 0) const;

  std::string Scrape() const { return HttpGet("http://" + metrics_address_ + "/metrics"); }
  // The value of the series that starts with `name`, labels included.
  double Metric(const std::string& name) const;

  void AwaitCalibration() const;

 private:
  std::string WriteConfig(const std::string& config) const;

  TempDir files_;
  std::string address_;
  std::string metrics_address_;
  Arguments command_;
  std::optional<Process> process_;
};

}  // namespace tablegc::testing
