#pragma once

#include <openssl/evp.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace tablegc::postgres {

// An open file that only its owner can read. Errors name it.
class File {
 public:
  static absl::StatusOr<File> Create(const std::string& path);  // The file must not exist yet.
  static absl::StatusOr<File> Open(const std::string& path);
  // Creates a file in $TMPDIR. The file has no name, so it disappears however the process ends.
  static absl::StatusOr<File> Temporary();
  // Creates a nameless file in memory. This is for small contents, and needs no disk.
  static absl::StatusOr<File> InMemory(std::string_view content = "");
  // Returns the two ends of a pipe, the reading end first.
  static absl::StatusOr<std::pair<File, File>> Pipe();

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&&) = delete;
  ~File();

  // Seeks to the start of the file, and returns the descriptor for a program to read or write.
  int Rewound() const;
  absl::Status Sync() const;
  absl::StatusOr<std::string> Text() const;

  struct Digest {
    int64_t bytes = 0;
    std::string sha256;
    friend bool operator==(const Digest&, const Digest&) = default;
  };
  // `between` is called after each piece of the file. An error from it ends the reading.
  absl::StatusOr<Digest> Measure(absl::FunctionRef<absl::Status()> between) const;

 private:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  static absl::StatusOr<File> Wrap(int descriptor, const std::string& name);
  absl::Status ForEachPiece(absl::FunctionRef<absl::Status(std::string_view)> read) const;

  int descriptor_;
  std::string name_;
};

// Computes the SHA-256 of all that is added to it.
class Sha256 {
 public:
  Sha256();
  void Add(std::string_view bytes);
  std::string Finish();  // In hexadecimal.

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_;
};

// Returns an error whose message includes the text for errno.
absl::Status SystemError(std::string_view doing, const std::string& path);

}  // namespace tablegc::postgres
