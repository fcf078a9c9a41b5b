#include "service/core/managed/configurations.h"

#include <algorithm>
#include <vector>

#include "common/status.h"
#include "service/core/policy/stored.h"

namespace tablegc {

absl::Status StoreConfiguration(Transaction& transaction, const Policy& policy, bool starting) {
  Store& store = transaction.store();
  const StoredConfiguration own = ToStored(policy);
  ASSIGN_OR_RETURN(const std::vector<StoredConfiguration> stored, store.ReadConfigurations());
  const auto found = std::ranges::find(stored, own.name, &StoredConfiguration::name);
  if (found != stored.end() && found->protections == own.protections) {
    RETURN_IF_ERROR(store.Write(record::TouchConfiguration{own.name}));
  } else {
    // We enter the gate as a hold does, so every batch that commits after this transaction has seen
    // the new protections.
    RETURN_IF_ERROR(transaction.EnterGate(GateSide::kCaller));
    RETURN_IF_ERROR(store.Write(record::SaveConfiguration{own}));
  }
  for (const StoredConfiguration& other : stored) {
    if (starting && other.name != own.name && Supersedes(policy, other))
      RETURN_IF_ERROR(store.Write(record::ForgetConfiguration{other.name}));
  }
  return absl::OkStatus();
}

absl::Status ForgetConfiguration(Transaction& transaction, const Policy& policy,
                                 const std::string& name, const std::string& caller) {
  Store& store = transaction.store();
  if (policy.from_file && name == policy.identity.name) {
    return Refused(
        "{} is the configuration that this command is using, so it would be stored again at once. "
        "Stop its service, and run this command without that configuration file",
        name);
  }
  ASSIGN_OR_RETURN(const std::vector<StoredConfiguration> stored, store.ReadConfigurations());
  if (std::ranges::count(stored, name, &StoredConfiguration::name) == 0)
    return NotFound("no configuration {} is stored here; `tablegc doctor` lists those that are",
                    name);
  RETURN_IF_ERROR(store.Write(record::ForgetConfiguration{name}));
  const LedgerEntry entry = {.event = Event::kConfigurationForgotten,
                             .name = {std::string(kOwnSchema), "configurations"},
                             .caller = caller,
                             .reason = Reason::kExcluded,
                             .note = name};
  return store.Write(record::Append{{&entry, 1}});
}

}  // namespace tablegc
