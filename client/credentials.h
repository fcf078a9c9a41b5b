// How a client and a service prove who they are.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "common/tls_files.h"

namespace tablegc::client {

inline constexpr size_t kMaxPemBytes = size_t{16} << 20;

// Checks the files that are named, since gRPC would only fail each handshake.
absl::Status CheckTlsFiles(const TlsFiles& files);

struct Credentials {
  // The file is read for each call, so it can be replaced at any time. Its first token is used.
  std::string token_file;
  // Used if `token_file` is empty.
  std::string token;

  // Setting `files` or `server_name` also turns TLS on. Without `files.ca`, the system's
  // certificate authorities are trusted.
  bool tls = false;
  TlsFiles files;
  // The name in the service's certificate, if that is not the host in its address.
  std::string server_name;
};

}  // namespace tablegc::client
