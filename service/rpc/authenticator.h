#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/core/policy/access.h"

namespace tablegc::rpc {

// The credentials that a call presents.
struct Proof {
  std::optional<std::string> authorization;  // The value of the authorization header.
  // The names in a client certificate that the TLS handshake has verified.
  std::vector<std::string> certificate_names;
};

// Tells which of the configured callers is calling. It reads the token files for each call, so that
// a change to them is in force at once; a missing or bad file locks its caller out. Thread-safe.
class Authenticator {
 public:
  // Changes nothing unless each token file is good, and no token is in two of them.
  absl::Status Set(std::vector<Caller> callers);

  // Whether any callers are configured.
  bool required() { return !callers()->empty(); }

  // Returns nothing if no callers are configured, and Unauthenticated if `proof` fits no caller.
  absl::StatusOr<std::optional<Caller>> Identify(const Proof& proof);

 private:
  std::shared_ptr<const std::vector<Caller>> callers();
  bool HasToken(const Caller& caller, const std::string& token);

  std::mutex mutex_;  // Guards what follows.
  std::shared_ptr<const std::vector<Caller>> callers_ =
      std::make_shared<const std::vector<Caller>>();
  std::map<std::string, absl::Status> last_reads_;  // By caller, so that trouble is logged once.
};

}  // namespace tablegc::rpc
