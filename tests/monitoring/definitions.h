#pragma once

#include <string>
#include <vector>

#include "yaml-cpp/yaml.h"

// What dashboards/ and the docs define, as the tests read it.

namespace tablegc::testing {

std::string SourcePath(const std::string& path_from_root);

// What the regular expression's one group captures, in each match.
std::vector<std::string> Captures(const std::string& text, const std::string& regex);

// Returns an empty string if the node has no such key.
std::string TextOf(const YAML::Node& node, const std::string& key);

struct Alert {
  std::string name;
  std::string expression;
  std::string severity;
  std::string summary;
  std::string runbook_url;
};
std::vector<Alert> Alerts();

// `name` is "instance" or "fleet".
YAML::Node Dashboard(const std::string& name);
// Returns the dashboard's panels, except those that are only the headings of rows.
std::vector<YAML::Node> Panels(const YAML::Node& dashboard);

}  // namespace tablegc::testing
