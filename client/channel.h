// Internal to the client library. Opens channels, and adds the token to calls.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/credentials.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

namespace tablegc::client {

// Fails only if a TLS file is missing or unusable.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           const Credentials& credentials);

// The name of the system user that runs this process, or the uid if the user has no name.
std::string UserName();

// Adds the current token to a call. If there is no token, adds the user's name instead.
absl::Status Authorize(grpc::ClientContext& context, const Credentials& credentials);

}  // namespace tablegc::client
