// Asks the kernel which system user is at the other end of a TCP connection within this machine.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tablegc::rpc {

struct Endpoint {
  uint8_t family = 0;
  std::array<uint32_t, 4> address = {};  // In network byte order, as is the port.
  uint16_t port = 0;
};

// Where a listener on "HOST:PORT" accepts connections, given the port that it really got. A Unix
// socket has no endpoints.
std::vector<Endpoint> EndpointsOf(const std::string& address, int port);

// The owner of each open connection from `peer`, which is "HOST:PORT", to one of the listeners.
absl::StatusOr<std::vector<uid_t>> UsersAt(const std::string& peer,
                                           std::span<const Endpoint> listeners);

}  // namespace tablegc::rpc
