#include "client/credentials.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <memory>

#include "common/text/file.h"

namespace tablegc::client {
namespace {

absl::Status Unusable(const std::string& path, const char* problem) {
  ERR_clear_error();
  if (path.find("-----BEGIN") != std::string::npos) {
    return absl::InvalidArgumentError("give the path of each PEM file, not its content");
  }
  const absl::Status readable = text::ReadFile(path, kMaxPemBytes).status();
  return text::InFile(path, readable.ok() ? absl::InvalidArgumentError(problem) : readable);
}

}  // namespace

absl::Status CheckTlsFiles(const TlsFiles& files) {
  const auto& [certificate, key, ca] = files;
  if (certificate.empty() != key.empty()) {
    return absl::InvalidArgumentError("a certificate and its key go together: give both");
  }
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_method()),
                                                                  SSL_CTX_free);
  // Without this callback, OpenSSL would ask on the terminal for an encrypted key's passphrase.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  constexpr const char* kNoCertificate = "it holds no usable certificate in PEM form";
  if (!ca.empty() && SSL_CTX_load_verify_locations(context.get(), ca.c_str(), nullptr) != 1) {
    return Unusable(ca, kNoCertificate);
  }
  if (certificate.empty()) return absl::OkStatus();
  if (SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM) != 1) {
    return Unusable(key, "it holds no private key in PEM form, or one with a passphrase");
  }
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate.c_str()) != 1) {
    return Unusable(certificate, kNoCertificate);
  }
  if (SSL_CTX_check_private_key(context.get()) != 1) {
    return Unusable(key, "it is not the key of that certificate");
  }
  return absl::OkStatus();
}

}  // namespace tablegc::client
