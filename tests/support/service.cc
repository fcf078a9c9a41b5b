#include "tests/support/service.h"

#include <curl/curl.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include "absl/strings/str_split.h"
#include "fmt/format.h"
#include "yaml-cpp/yaml.h"

namespace tablegc::testing {

std::string Programs() {
  const char* chosen = std::getenv("TABLEGC_BIN");
  return chosen ? chosen : TABLEGC_BIN;
}
std::string Tablegcd() { return Programs() + "/tablegcd"; }
std::string Tablegc() { return Programs() + "/tablegc"; }

std::string HttpGet(const std::string& url) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  std::string body;
  const curl_write_callback append = [](char* data, size_t, size_t size, void* target) {
    static_cast<std::string*>(target)->append(data, size);
    return size;
  };
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_NOPROXY, "*");
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, 30L);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  if (const CURLcode code = curl_easy_perform(curl.get()); code != CURLE_OK) {
    throw std::runtime_error(fmt::format("GET {}: {}", url, curl_easy_strerror(code)));
  }
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status != 200) throw std::runtime_error(fmt::format("GET {}: {} {}", url, status, body));
  return body;
}

// JSON is a subset of YAML, so the YAML parser can read it.
struct Json::Tree {
  YAML::Node root;

  static YAML::Node Walk(YAML::Node node, const std::string& path) {
    for (const std::string& step : std::vector<std::string>(absl::StrSplit(path, '.'))) {
      const YAML::Node& parent = node;
      const YAML::Node child = parent.IsSequence() ? parent[std::stoul(step)] : parent[step];
      if (!child) return {};
      node.reset(child);
    }
    return node;
  }
};

Json::Json(const std::string& text) : tree_(std::make_shared<const Tree>(Tree{YAML::Load(text)})) {}

std::string Json::Text(const std::string& path) const {
  return Tree::Walk(tree_->root, path).Scalar();
}

std::vector<std::string> Json::Each(const std::string& list, const std::string& field) const {
  std::vector<std::string> values;
  for (const YAML::Node& element : Tree::Walk(tree_->root, list)) {
    values.push_back((field.empty() ? element : Tree::Walk(element, field)).Scalar());
  }
  return values;
}

Service::Service(const std::string& config, const Arguments& flags, Arguments launcher)
    : address_(fmt::format("127.0.0.1:{}", FreePort())),
      metrics_address_(fmt::format("127.0.0.1:{}", FreePort())),
      command_(std::move(launcher)) {
  command_.insert(command_.end(), {Tablegcd(), "--config", WriteConfig(config)});
  command_.insert(command_.end(), flags.begin(), flags.end());
  Start();
}

std::string Service::WriteConfig(const std::string& config) const {
  return files_.Write("tablegc.yaml", fmt::format("{}\nlisten: {}\nmetrics_listen: {}\n", config,
                                                  address_, metrics_address_));
}

void Service::Start() {
  process_.emplace(Command{command_});
  const auto listens = [this] { return process_->err().find("listening on") != std::string::npos; };
  if (!Eventually([&] { return listens() || !process_->Running(); }) || !listens()) {
    throw std::runtime_error("tablegcd has not started:\n" + process_->err());
  }
}

void Service::Reload(const std::string& config) {
  WriteConfig(config);
  const size_t seen = process_->err().size();
  process_->Signal(SIGHUP);
  if (!Eventually(
          [&] { return process_->err().find(" configuration", seen) != std::string::npos; })) {
    throw std::runtime_error("tablegcd has not reloaded:\n" + process_->err());
  }
}

Command Service::CliCommand(Arguments arguments) const {
  arguments.insert(arguments.begin(), {Tablegc(), "--server", address_});
  return {std::move(arguments)};
}

Json Service::Ask(Arguments arguments, int status) const {
  arguments.insert(arguments.begin(), "--json");
  const Ended ended = Cli(arguments);
  if (ended.status == status) return Json(ended.out);
  throw std::runtime_error(
      fmt::format("tablegc {} exited with {}, not {}:\n{}{}\nThe service's log:\n{}", arguments[1],
                  ended.status, status, ended.out.substr(0, 3000), ended.err, process_->err()));
}

double Service::Metric(const std::string& name) const {
  const std::string body = Scrape();
  const size_t line = body.find("\n" + name);
  if (line == std::string::npos) throw std::runtime_error("there is no series " + name);
  return std::stod(body.substr(body.find(' ', line)));
}

void Service::AwaitCalibration() const {
  if (!Eventually(
          [this] { return process_->err().find("calibrated the cost") != std::string::npos; })) {
    throw std::runtime_error("tablegcd has not calibrated:\n" + process_->err());
  }
}

}  // namespace tablegc::testing
