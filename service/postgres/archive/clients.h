#pragma once

#include <string>
#include <vector>

#include "service/core/database/dumper.h"

// Finds PostgreSQL's client programs. A machine often has several versions of them.
namespace tablegc::postgres {

// The folders of $PATH, and then those where packages install each version.
std::vector<std::string> ClientFolders();

// The paths of all the programs with this name, in the order of their folders.
std::vector<std::string> FindPrograms(const std::string& name,
                                      const std::vector<std::string>& folders);

// Chooses a pg_dump of the server's own version, or else the oldest newer version whose output the
// server accepts. Returns FailedPrecondition if there is no such pg_dump.
absl::StatusOr<std::string> ChoosePgDump(int server_major, const std::vector<std::string>& folders,
                                         Heartbeat heartbeat);

}  // namespace tablegc::postgres
