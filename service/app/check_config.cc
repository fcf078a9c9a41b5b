#include "service/app/check_config.h"

#include "client/cli/json.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "service/app/assembly.h"

namespace tablegc {
namespace {

absl::StatusOr<Policy> ReadPolicy(const DaemonOptions& daemon) {
  ASSIGN_OR_RETURN(const Config config, ReadConfig(daemon));
  RETURN_IF_ERROR(Assembly::Create(config, daemon.back_end).status());
  return config.policy;
}

void PrintCheckAsText(const Policy& policy) {
  fmt::print("The configuration is valid. Managed schemas: {}\n",
             text::Printable(Join(policy.managed_schemas)));
  for (const Rule& rule : policy.rules)
    fmt::print("  {}\n", text::Printable(rule.name + ": " + Describe(rule)));
  for (const std::string& doubt : policy.doubts)
    fmt::print("Warning: {}\n", text::Printable(doubt));
}

void PrintCheckAsJson(const absl::StatusOr<Policy>& read) {
  const Policy policy = read.value_or(Policy());
  cli::JsonWriter json;
  json.BeginObject().Key("valid").Bool(read.ok()).Key("managed_schemas").BeginArray();
  for (const std::string& glob : policy.ManagedGlobs()) json.String(glob);
  json.EndArray().Key("rules").BeginArray();
  for (const Rule& rule : policy.rules) {
    json.BeginObject().Key("name").String(rule.name).Key("action").String(Name(rule.action));
    json.Key("description").String(Describe(rule)).EndObject();
  }
  json.EndArray().Key("warnings").BeginArray();
  for (const std::string& doubt : policy.doubts) json.String(doubt);
  json.EndArray().Key("errors").BeginArray();
  if (!read.ok())
    json.BeginObject().Key("message").String(text::Printable(Message(read.status()))).EndObject();
  json.EndArray().EndObject().Flush();
  fmt::print("\n");
}

}  // namespace

absl::Status CheckConfig(const DaemonOptions& daemon, const CheckOptions& options) {
  const absl::StatusOr<Policy> policy = ReadPolicy(daemon);
  if (options.json) PrintCheckAsJson(policy);
  RETURN_IF_ERROR(policy.status());
  if (!options.json) PrintCheckAsText(*policy);
  if (!options.strict || policy->doubts.empty()) return absl::OkStatus();
  return Refused("the configuration has {}, and --strict allows none",
                 text::Plural(policy->doubts.size(), "warning"));
}

}  // namespace tablegc
