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
  static absl::StatusOr<File> Create(const std::string& path);  // It must not exist.
  static absl::StatusOr<File> Open(const std::string& path);
  // In $TMPDIR. It has no name, so nothing is left of it whatever ends the process.
  static absl::StatusOr<File> Temporary();
  // The same for small things, without any need for a disk.
  static absl::StatusOr<File> InMemory(std::string_view content = "");
  // The two ends of a pipe: first the one to read from.
  static absl::StatusOr<std::pair<File, File>> Pipe();

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&&) = delete;
  ~File();

  // At the file's start, for a program to read or write.
  int Rewound() const;
  absl::Status Sync() const;
  absl::StatusOr<std::string> Text() const;

  struct Digest {
    int64_t bytes = 0;
    std::string sha256;
    friend bool operator==(const Digest&, const Digest&) = default;
  };
  // `between` is called after each piece, and can stop it.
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

// With the words for errno.
absl::Status SystemError(std::string_view doing, const std::string& path);

}  // namespace tablegc::postgres
