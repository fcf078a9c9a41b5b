#pragma once

#include <string>
#include <vector>

#include "service/core/plan/plan.h"

namespace tablegc {

// What someone who is about to act should know, as sentences.

// Rules in force that differ from the file, and a standby that stalls our writes.
std::vector<std::string> ServiceWarnings(const Policy& policy, const ServerLoad& server_load);

// Warns a command that only looks if the database lacks its configuration's protections.
void AddUnstoredProtections(const Survey& survey, std::vector<std::string>& warnings);

// What is valid in the configuration but can hardly be meant, also in view of this database.
std::vector<std::string> ConfigurationWarnings(const Survey& survey);

// How many tables busy sessions keep, and who keeps the first. Empty if they keep none.
std::string DescribeBusySessions(const Survey& survey);

}  // namespace tablegc
