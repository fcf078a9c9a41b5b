#pragma once

#include <string>

#include "service/core/database/archives.h"
#include "service/postgres/archive/file.h"

// Where archives lie. A place is an absolute path, or else one for rclone. Until a file is whole
// and has been checked, its name there ends in .partial.
namespace tablegc::postgres {

// A file to fill, which Shelve() then takes.
absl::StatusOr<File> Draft(const std::string& place);

// Returns once the place durably has exactly what `digest` describes.
absl::Status Shelve(const File& draft, const File::Digest& digest, const std::string& place,
                    Heartbeat heartbeat);

absl::StatusOr<File> Fetch(const std::string& place, Heartbeat heartbeat);

// In bytes; 0 if there is no such file.
absl::StatusOr<int64_t> SizeAt(const std::string& place, Heartbeat heartbeat);

// Removes the file and any draft of it. OK if there is neither.
absl::Status Discard(const std::string& place, Heartbeat heartbeat);

}  // namespace tablegc::postgres
