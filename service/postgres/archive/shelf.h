#pragma once

#include <string>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/file.h"

// Stores and fetches the files of archives. A place is an absolute path, or else a path for rclone.
// Until a file is complete and has been checked, its name ends in .partial.
namespace tablegc::postgres {

// Returns a file for the caller to fill and then to pass to Shelve().
absl::StatusOr<File> Draft(const std::string& place);

// Stores the draft at `place`. Returns once the stored file is durable and matches `digest`.
absl::Status Shelve(const File& draft, const File::Digest& digest, const std::string& place,
                    Heartbeat heartbeat);

// Opens the file, or a temporary copy of a remote one. DataLoss if it is missing, or if it is not
// the file that was written.
absl::StatusOr<File> Fetch(const ArchiveFile& file, Heartbeat heartbeat);

// Removes any draft of the file, and unless `only_draft` the file too. OK if there is neither.
absl::Status Discard(const std::string& place, bool only_draft, Heartbeat heartbeat);

}  // namespace tablegc::postgres
