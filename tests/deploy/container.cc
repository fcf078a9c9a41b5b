#include "tests/deploy/container.h"

#include <cstdlib>
#include <stdexcept>

#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "fmt/format.h"
#include "tests/support/postgres_server.h"
#include "tests/support/service.h"

namespace tablegc::testing {
namespace {

namespace fs = std::filesystem;

YAML::Node FindContainer(const YAML::Node& pod, const std::string& name) {
  for (const YAML::Node& container : pod["initContainers"]) {
    if (container["name"].Scalar() == name) return container;
  }
  return Named(pod["containers"], name);
}

Files Select(const std::string& kind, const YAML::Node& source, const Objects& objects) {
  const std::string name = kind + "/" + source[source["name"] ? "name" : "secretName"].Scalar();
  const auto object = objects.find(name);
  if (object == objects.end()) {
    if (source["optional"].as<bool>(false)) return {};
    throw std::runtime_error("the pod cannot start without " + name);
  }
  if (!source["items"]) return object->second;
  Files files;
  for (const YAML::Node& item : source["items"]) {
    files[item["path"].Scalar()] = object->second.at(item["key"].Scalar());
  }
  return files;
}

}  // namespace

std::string Source(const std::string& path) { return TABLEGC_SOURCE "/" + path; }

Files MakeTlsSecret() {
  const TempDir files;
  MustExecute(
      {{"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-addext",
        "subjectAltName=IP:127.0.0.1", "-keyout", files / "key", "-out", files / "certificate"}});
  const std::string certificate = ReadFile(files / "certificate");
  return {{"tls.crt", certificate}, {"tls.key", ReadFile(files / "key")}, {"ca.crt", certificate}};
}

YAML::Node Named(const YAML::Node& list, const std::string& name) {
  for (const YAML::Node& element : list) {
    if (element["name"].Scalar() == name) return element;
  }
  throw std::runtime_error("nothing is named " + name);
}

Container::Container(const YAML::Node& pod, const std::string& name, const Objects& objects,
                     Replacements elsewhere)
    : pod_(pod), spec_(FindContainer(pod, name)), replacements_(std::move(elsewhere)) {
  replacements_.emplace("0.0.0.0", "127.0.0.1");
  for (const YAML::Node& port : spec_["ports"]) {
    replacements_.emplace(port["containerPort"].Scalar(), std::to_string(FreePort()));
  }
  for (const YAML::Node& mount : spec_["volumeMounts"]) {
    replacements_.emplace(mount["mountPath"].Scalar(), root_ / mount["name"].Scalar());
  }
  Mount(objects);
}

Files Container::Project(const YAML::Node& volume, const Objects& objects) const {
  if (volume["secret"]) return Select("Secret", volume["secret"], objects);
  Files files;
  if (volume["configMap"]) {
    files = Select("ConfigMap", volume["configMap"], objects);
    for (auto& [name, content] : files) content = Local(content);
  } else if (volume["projected"]) {
    for (const YAML::Node& source : volume["projected"]["sources"]) {
      files.merge(Project(source, objects));
    }
  }
  return files;
}

void Container::Mount(const Objects& objects) {
  for (const YAML::Node& volume : pod_["volumes"]) {
    const std::string folder = std::to_string(++mounts_);
    fs::create_directory(root_ / folder);
    for (const auto& [name, content] : Project(volume, objects)) {
      root_.Write(fs::path(folder) / name, content);
    }
    fs::create_directory_symlink(folder, root_ / "..next");
    fs::rename(root_ / "..next", root_ / volume["name"].Scalar());
  }
}

std::string Container::Local(const std::string& text) const {
  return absl::StrReplaceAll(text, replacements_);
}

Command Container::Main() const {
  std::vector<std::string> arguments;
  for (const char* key : {"command", "args"}) {
    for (const YAML::Node& word : spec_[key]) arguments.push_back(Local(word.Scalar()));
  }
  return Exec(arguments);
}

Command Container::Exec(const std::vector<std::string>& arguments) const {
  Command command = {
      {"env", "-i",
       fmt::format("PATH={}:{}:{}:/usr/bin:/bin", fs::path(Tablegcd()).parent_path().string(),
                   Source("deploy/image"), PostgresProgram(""))}};
  if (const char* options = std::getenv("TSAN_OPTIONS")) {
    command.arguments.push_back(fmt::format("TSAN_OPTIONS={}", options));
  }
  for (const YAML::Node& variable : spec_["env"]) {
    command.arguments.push_back(variable["name"].Scalar() + "=" +
                                Local(variable["value"].as<std::string>("")));
  }
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

std::optional<std::string> Container::Fetch(int port, const std::string& path) const {
  try {
    return HttpGet(fmt::format("http://127.0.0.1:{}{}", Local(std::to_string(port)), path));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

bool Container::Passes(const YAML::Node& probe) const {
  const absl::Time deadline = absl::Now() + absl::Seconds(probe["timeoutSeconds"].as<int>(1));
  const YAML::Node get = probe["httpGet"];
  return Fetch(get["port"].as<int>(), get["path"].Scalar()) && absl::Now() < deadline;
}

}  // namespace tablegc::testing
