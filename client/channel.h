// The library's own part: opens channels, and gives calls their token.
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

// Fails only for the sake of the TLS files.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           const Credentials& credentials);

// Of this process's user, or its number.
std::string UserName();

// Adds the present token to a call, or else the user's name.
absl::Status Authorize(grpc::ClientContext& context, const Credentials& credentials);

}  // namespace tablegc::client
