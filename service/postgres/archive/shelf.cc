#include "service/postgres/archive/shelf.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "common/status.h"
#include "service/postgres/archive/program.h"

namespace tablegc::postgres {
namespace {

// What rclone exits with when the folder or the file is missing.
constexpr int kNoFolder = 3;

bool IsLocal(const std::string& place) { return place.starts_with('/'); }
std::string Partial(const std::string& place) { return place + ".partial"; }

// With its defaults, rclone would retry an unreachable store for many minutes. We let it fail
// early, and try again after the next survey.
Program Rclone(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"rclone", "--retries=1", "--low-level-retries=2",
                                       "--contimeout=15s", "--log-level=ERROR"});
  return {std::move(arguments)};
}

absl::Status SyncFolder(const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(const File opened, File::Open(folder));
  return opened.Sync();
}

absl::Status MakeFolder(const std::filesystem::path& folder) {
  if (access(folder.c_str(), F_OK) == 0) return absl::OkStatus();
  RETURN_IF_ERROR(MakeFolder(folder.parent_path()));
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) return SystemError("create", folder);
  return SyncFolder(folder.parent_path());
}

absl::StatusOr<File> Download(const std::string& place, Heartbeat heartbeat) {
  ASSIGN_OR_RETURN(File copy, File::Temporary());
  Program download = Rclone({"cat", place});
  download.output = &copy;
  RETURN_IF_ERROR(Execute(download, heartbeat, kNoFolder));
  return copy;
}

}  // namespace

absl::StatusOr<File> Draft(const std::string& place) {
  if (!IsLocal(place)) return File::Temporary();
  RETURN_IF_ERROR(MakeFolder(std::filesystem::path(place).parent_path()));
  return File::Create(Partial(place));
}

absl::Status Shelve(const File& draft, const File::Digest& digest, const std::string& place,
                    Heartbeat heartbeat) {
  if (IsLocal(place)) {
    RETURN_IF_ERROR(draft.Sync());
    if (std::rename(Partial(place).c_str(), place.c_str()) != 0)
      return SystemError("rename", Partial(place));
    return SyncFolder(std::filesystem::path(place).parent_path());
  }
  Program upload = Rclone({"rcat", fmt::format("--size={}", digest.bytes), Partial(place)});
  upload.input = &draft;
  RETURN_IF_ERROR(Execute(upload, heartbeat));
  ASSIGN_OR_RETURN(const File stored, Download(Partial(place), heartbeat));
  ASSIGN_OR_RETURN(const File::Digest read_back, stored.Measure(heartbeat));
  if (read_back != digest)
    return absl::DataLossError(Partial(place) + " differs from what was sent");
  return Execute(Rclone({"moveto", Partial(place), place}), heartbeat);
}

absl::StatusOr<File> Fetch(const ArchiveFile& file, Heartbeat heartbeat) {
  const std::string& place = file.place;
  const bool gone = IsLocal(place) && access(place.c_str(), F_OK) != 0 && errno == ENOENT;
  absl::StatusOr<File> found = IsLocal(place) ? File::Open(place) : Download(place, heartbeat);
  if (gone || absl::IsNotFound(found.status())) return absl::DataLossError(place + " is missing");
  RETURN_IF_ERROR(found.status());
  ASSIGN_OR_RETURN(const File::Digest digest, found->Measure(heartbeat));
  if (digest == File::Digest{file.bytes, file.sha256}) return found;
  return absl::DataLossError(place + " is not the file that was written: its checksum differs");
}

absl::Status Discard(const std::string& place, bool only_draft, Heartbeat heartbeat) {
  for (const std::string& name : {Partial(place), place}) {
    if (only_draft && name == place) break;
    if (IsLocal(place)) {
      if (unlink(name.c_str()) != 0 && errno != ENOENT && errno != ENOTDIR)
        return SystemError("remove", name);
      continue;
    }
    const absl::Status removed = Execute(Rclone({"delete", name}), heartbeat, kNoFolder);
    if (!absl::IsNotFound(removed)) RETURN_IF_ERROR(removed);
  }
  return absl::OkStatus();
}

}  // namespace tablegc::postgres
