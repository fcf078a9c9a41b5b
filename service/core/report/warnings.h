#pragma once

#include <string>
#include <vector>

#include "service/core/plan/plan.h"

namespace tablegc {

// What someone who is about to act should know, as sentences.

// Warns if the rules in force differ from the file, or if a standby stalls our writes.
std::vector<std::string> ServiceWarnings(const Policy& policy, const ServerLoad& server_load);

// Warns the user of a read-only command if the protections of the command's configuration are not
// stored in the database yet.
void AddUnstoredProtections(const Survey& survey, std::vector<std::string>& warnings);

// Warns of settings that are valid but are probably mistakes, in themselves or for this database.
std::vector<std::string> ConfigurationWarnings(const Survey& survey);

// Says how many tables cannot be proven idle because of busy sessions, and names the obstacle for
// one of them. The result is empty if there is no such table.
std::string DescribeBusySessions(const Survey& survey);

}  // namespace tablegc
