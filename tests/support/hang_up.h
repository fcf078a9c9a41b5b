#pragma once

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <string>

#include "tests/support/service.h"

namespace tablegc::testing {

// Listens on the loopback port of a service that has exited, accepts one connection, and closes it.
// Returns true if a client connected within a minute, so that client has had a failed attempt.
inline bool HangUpOnOneClient(const Service& ended) {
  const int port = std::stoi(ended.address().substr(ended.address().rfind(':') + 1));
  const sockaddr_in address = {.sin_family = AF_INET,
                               .sin_port = htons(static_cast<uint16_t>(port)),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int on = 1;
  pollfd listener = {.fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), .events = POLLIN};
  const bool came =
      setsockopt(listener.fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
      bind(listener.fd, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 &&
      listen(listener.fd, 1) == 0 && poll(&listener, 1, 60'000) == 1 &&
      close(accept4(listener.fd, nullptr, nullptr, SOCK_CLOEXEC)) == 0;
  close(listener.fd);
  return came;
}

}  // namespace tablegc::testing
