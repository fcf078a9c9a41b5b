#include "service/postgres/archive/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

#include "common/status.h"
#include "fmt/ranges.h"

namespace tablegc::postgres {

absl::Status SystemError(std::string_view doing, const std::string& path) {
  return absl::UnknownError(
      fmt::format("cannot {} {}: {}", doing, path, std::generic_category().message(errno)));
}

absl::StatusOr<File> File::Wrap(int descriptor, const std::string& name) {
  if (descriptor < 0) return SystemError("open", name);
  return File(descriptor, name);
}

absl::StatusOr<File> File::Create(const std::string& path) {
  return Wrap(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600), path);
}

absl::StatusOr<File> File::Open(const std::string& path) {
  return Wrap(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
}

absl::StatusOr<File> File::Temporary() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "tablegc-XXXXXX";
  if (error)
    return absl::UnknownError("there is no folder for temporary files: " + error.message());
  ASSIGN_OR_RETURN(File file, Wrap(mkostemp(path.data(), O_CLOEXEC), "a file in $TMPDIR or /tmp"));
  unlink(path.c_str());
  return file;
}

absl::StatusOr<std::pair<File, File>> File::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("open", "a pipe");
  return std::pair(File(ends[0], "a pipe"), File(ends[1], "a pipe"));
}

absl::StatusOr<File> File::InMemory(std::string_view content) {
  ASSIGN_OR_RETURN(File file, Wrap(memfd_create("tablegc", MFD_CLOEXEC), "a file in memory"));
  if (write(file.descriptor_, content.data(), content.size()) != std::ssize(content))
    return SystemError("write", file.name_);
  return file;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

int File::Rewound() const {
  lseek(descriptor_, 0, SEEK_SET);
  return descriptor_;
}

absl::Status File::Sync() const {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : SystemError("flush", name_);
}

absl::Status File::ForEachPiece(absl::FunctionRef<absl::Status(std::string_view)> read) const {
  std::vector<char> piece(1 << 20);
  for (off_t done = 0;;) {
    const ssize_t count = pread(descriptor_, piece.data(), piece.size(), done);
    if (count <= 0) return count == 0 ? absl::OkStatus() : SystemError("read", name_);
    RETURN_IF_ERROR(read({piece.data(), static_cast<size_t>(count)}));
    done += count;
  }
}

absl::StatusOr<std::string> File::Text() const {
  std::string text;
  RETURN_IF_ERROR(ForEachPiece([&](std::string_view piece) {
    text += piece;
    return absl::OkStatus();
  }));
  return text;
}

absl::StatusOr<File::Digest> File::Measure(absl::FunctionRef<absl::Status()> between) const {
  Sha256 hash;
  Digest digest;
  RETURN_IF_ERROR(ForEachPiece([&](std::string_view piece) {
    hash.Add(piece);
    digest.bytes += std::ssize(piece);
    return between();
  }));
  digest.sha256 = hash.Finish();
  return digest;
}

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  EVP_DigestInit(context_.get(), EVP_sha256());
}

void Sha256::Add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Sha256::Finish() {
  std::array<unsigned char, 32> sum{};
  EVP_DigestFinal(context_.get(), sum.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(sum, ""));
}

}  // namespace tablegc::postgres
