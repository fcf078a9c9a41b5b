#pragma once

#include <string>

namespace tablegc {

// Paths of PEM files.
struct TlsFiles {
  // This side's certificate, followed by any intermediate certificates, and its private key.
  std::string certificate;
  std::string key;
  // The certificate authorities by which the other side's certificate is verified.
  std::string ca;

  bool empty() const { return certificate.empty() && key.empty() && ca.empty(); }
  friend bool operator==(const TlsFiles&, const TlsFiles&) = default;
};

}  // namespace tablegc
