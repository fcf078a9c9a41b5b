#pragma once

#include <filesystem>
#include <string>

#include "fmt/format.h"
#include "tests/support/process.h"
#include "tests/support/service.h"

namespace tablegc::testing {

// A folder of tokens and certificates. Each file is replaced in one step, as Kubernetes does it.
class Keys {
 public:
  static std::string Token(const std::string& name) { return name + "-secret-0123456789abcdef"; }

  std::string operator/(const std::string& name) const { return files_ / name; }

  std::string Write(const std::string& name, const std::string& content) const {
    std::filesystem::rename(files_.Write("new", content), files_ / name);
    return files_ / name;
  }

  // Returns an item for `callers`, and writes Token(name) to that caller's token file.
  std::string Caller(const std::string& name, const std::string& rest) const {
    return fmt::format("- {{name: {}, token_file: {}, role: {}}}\n", name,
                       Write(name, Token(name) + "\n"), rest);
  }

  // Returns `arguments` with the option that makes `tablegc` use this caller's token.
  Service::Arguments As(const std::string& name, Service::Arguments arguments) const {
    arguments.insert(arguments.end(), {"--token-file", files_ / name});
    return arguments;
  }

  // Writes FILE.crt and FILE.key for `name`, signed by AUTHORITY.crt, or else by itself.
  void Issue(const std::string& file, const std::string& name,
             const std::string& authority = "") const {
    Command openssl = {{"/usr/bin/openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-days", "2", "-subj", "/CN=" + name,
                        "-keyout", files_ / "new.key", "-out", files_ / "new.crt"}};
    if (!authority.empty()) {
      openssl.arguments.insert(
          openssl.arguments.end(),
          {"-addext", "subjectAltName=DNS:" + name, "-addext", "basicConstraints=CA:FALSE", "-CA",
           files_ / (authority + ".crt"), "-CAkey", files_ / (authority + ".key")});
    }
    MustExecute(openssl);
    std::filesystem::rename(files_ / "new.key", files_ / (file + ".key"));
    std::filesystem::rename(files_ / "new.crt", files_ / (file + ".crt"));
  }

 private:
  TempDir files_;
};

}  // namespace tablegc::testing
