#pragma once

#include <string>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/file.h"

// Where archives lie. A place is an absolute path, or else one for rclone. Until a file is whole
// and has been checked, its name there ends in .partial.
namespace tablegc::postgres {

// A file to fill, which Shelve() then takes.
absl::StatusOr<File> Draft(const std::string& place);

// Returns once the place durably has exactly what `digest` describes.
absl::Status Shelve(const File& draft, const File::Digest& digest, const std::string& place,
                    Heartbeat heartbeat);

// Opens the file, or a temporary copy of a remote one. DataLoss if it is missing, or if it is not
// the file that was written.
absl::StatusOr<File> Fetch(const ArchiveFile& file, Heartbeat heartbeat);

// Removes any draft of the file, and unless `only_draft` the file too. OK if there is neither.
absl::Status Discard(const std::string& place, bool only_draft, Heartbeat heartbeat);

}  // namespace tablegc::postgres
