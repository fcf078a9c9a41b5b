#include "service/core/policy/access.h"

#include "absl/strings/cord.h"
#include "common/status.h"
#include "fmt/format.h"

namespace tablegc {
namespace {

constexpr const char* kForbiddenPayload = "tablegc/forbidden";

}  // namespace

absl::Status CheckSchemaAccess(const Call& call, const TableName& name) {
  if (!call.scope || AnyMatches(call.scope->schemas, name.schema)) return absl::OkStatus();
  return Forbidden(fmt::format("{} may not lease {}: the schemas that this caller may use are {}",
                               call.caller, Display(name), Join(call.scope->schemas)));
}

absl::Status CheckLeaseAccess(const Call& call, const Table& table) {
  if (!call.scope) return absl::OkStatus();
  RETURN_IF_ERROR(CheckSchemaAccess(call, table.known_as()));
  const std::string name = Display(table.known_as());
  if (!AnyMatches(call.scope->owners, std::string(table.owner))) {
    return Forbidden(
        fmt::format("{} may not lease {}: a caller may lease only the tables of its configured "
                    "owners, and its owners are {}",
                    call.caller, name, Join(call.scope->owners)));
  }
  if (table.quarantine()) {
    return Forbidden(fmt::format("{} is in quarantine, so only an operator may act on it", name));
  }
  const std::optional<Lease>& lease = table.marks().lease;
  if (lease && !lease->caller.empty() && lease->caller != call.caller) {
    return Forbidden(
        fmt::format("{} is leased by {}, not by {}", name, lease->caller, call.caller));
  }
  return absl::OkStatus();
}

absl::Status Forbidden(const std::string& message) {
  absl::Status status = absl::PermissionDeniedError(message);
  status.SetPayload(kForbiddenPayload, absl::Cord());
  return status;
}

bool IsForbidden(const absl::Status& status) {
  return status.GetPayload(kForbiddenPayload).has_value();
}

}  // namespace tablegc
