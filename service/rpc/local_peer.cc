#include "service/rpc/local_peer.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/status.h"

namespace tablegc::rpc {
namespace {

std::optional<Endpoint> Parse(std::string host, int port) {
  const bool v6 = host.starts_with('[');
  if (v6) host = host.substr(1, host.size() - 2);
  Endpoint endpoint = {.family = static_cast<uint8_t>(v6 ? AF_INET6 : AF_INET),
                       .port = htons(port)};
  if (inet_pton(endpoint.family, host.c_str(), endpoint.address.data()) != 1) return std::nullopt;
  return endpoint;
}

absl::Status KernelRefuses() {
  return absl::UnavailableError("a netlink socket failed: " +
                                std::generic_category().message(errno));
}

// See sock_diag(7). The result is empty unless that connection is established.
absl::StatusOr<std::optional<uid_t>> OwnerOf(const Endpoint& from, const Endpoint& to) {
  const int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (kernel < 0) return KernelRefuses();
  const absl::Cleanup closing = [kernel] { close(kernel); };
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request = {{.nlmsg_len = sizeof(request),
                .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                .nlmsg_flags = NLM_F_REQUEST},
               {.sdiag_family = from.family,
                .sdiag_protocol = IPPROTO_TCP,
                .id = {.idiag_sport = from.port,
                       .idiag_dport = to.port,
                       .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  std::ranges::copy(from.address, request.body.id.idiag_src);
  std::ranges::copy(to.address, request.body.id.idiag_dst);
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply = {};
  if (send(kernel, &request, sizeof(request), 0) < 0 || recv(kernel, &reply, sizeof(reply), 0) < 0)
    return KernelRefuses();
  // The kernel reports root as the owner of a socket that its process has closed.
  const bool open = reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
                    reply.body.idiag_state == TCP_ESTABLISHED && reply.body.idiag_inode != 0;
  return open ? std::optional(reply.body.idiag_uid) : std::nullopt;
}

}  // namespace

std::vector<Endpoint> EndpointsOf(const std::string& address, int port) {
  const std::string host = address.substr(0, address.rfind(':'));
  if (absl::EqualsIgnoreCase(host, "localhost"))
    return {*Parse("127.0.0.1", port), *Parse("[::1]", port)};
  const std::optional<Endpoint> endpoint = Parse(host, port);
  return endpoint ? std::vector{*endpoint} : std::vector<Endpoint>();
}

absl::StatusOr<std::vector<uid_t>> UsersAt(const std::string& peer,
                                           std::span<const Endpoint> listeners) {
  std::vector<uid_t> users;
  int port = 0;
  if (!absl::SimpleAtoi(peer.substr(peer.rfind(':') + 1), &port)) return users;
  for (const Endpoint& from : EndpointsOf(peer, port)) {
    for (const Endpoint& listener : listeners) {
      if (listener.family != from.family) continue;
      ASSIGN_OR_RETURN(const std::optional<uid_t> user, OwnerOf(from, listener));
      if (user) users.push_back(*user);
    }
  }
  return users;
}

}  // namespace tablegc::rpc
