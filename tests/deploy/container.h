// Imitates what a kubelet does with a manifest, using plain processes on loopback.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/process.h"
#include "yaml-cpp/yaml.h"

namespace tablegc::testing {

// The path of a file of the repository.
std::string Source(const std::string& path);

using Files = std::map<std::string, std::string>;
// The data of each "ConfigMap/NAME" and "Secret/NAME".
using Objects = std::map<std::string, Files>;
using Replacements = std::map<std::string, std::string>;

// Returns tls.crt, tls.key and ca.crt for a self-signed certificate for 127.0.0.1.
Files MakeTlsSecret();

// The element of a list that has this name. Throws if there is none.
YAML::Node Named(const YAML::Node& list, const std::string& name);

// Runs a pod's container as a plain process. Temporary folders replace the volumes, and free ports
// replace the declared ports. The command, the environment and the ConfigMaps are rewritten to
// match.
class Container {
 public:
  // `pod` is a pod's spec. `elsewhere` has further replacements, for addresses outside the
  // container.
  Container(const YAML::Node& pod, const std::string& name, const Objects& objects,
            Replacements elsewhere = {});

  // Replaces each volume in one step. Throws where a pod would not start.
  void Mount(const Objects& objects);

  std::string Local(const std::string& text) const;

  Command Main() const;
  Command Exec(const std::vector<std::string>& arguments) const;

  // Requests `path` from the port that the manifest declares as `port`. Returns the body if the
  // status is 200.
  std::optional<std::string> Fetch(int port, const std::string& path) const;
  bool Passes(const YAML::Node& probe) const;

 private:
  Files Project(const YAML::Node& volume, const Objects& objects) const;

  YAML::Node pod_;
  YAML::Node spec_;
  Replacements replacements_;
  TempDir root_;
  int mounts_ = 0;
};

}  // namespace tablegc::testing
