#include "tests/faults/proxy.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <list>
#include <stdexcept>
#include <utility>

#include "absl/time/clock.h"
#include "fmt/core.h"

namespace tablegc::testing {
namespace {

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int NewSocket() { return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

std::string SimpleQuery(const std::string& sql) {
  const uint32_t length = htonl(sizeof(uint32_t) + sql.size() + 1);
  return 'Q' + std::string(reinterpret_cast<const char*>(&length), sizeof(length)) + sql + '\0';
}

}  // namespace

// A socket, and the bytes from it that have not been passed on.
class Peer {
 public:
  explicit Peer(int socket) : socket_(socket) {
    const int on = 1;
    setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  }
  ~Peer() {
    Hangup();
    close(socket_);
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  int socket() const { return socket_; }
  void Hangup() const { shutdown(socket_, SHUT_RDWR); }
  void Send(const std::string& bytes) const {
    send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  // Returns false once the other side has closed the connection.
  bool Receive() {
    std::array<char, 1 << 16> chunk;
    const ssize_t size = recv(socket_, chunk.data(), chunk.size(), 0);
    if (size > 0) bytes_.append(chunk.data(), size);
    return size > 0;
  }

  // The next whole message: a byte for its type, a length that counts itself, and its body.
  std::optional<std::pair<char, std::string>> Next() {
    uint32_t length = 0;
    if (bytes_.size() < parsed_ + 1 + sizeof(length)) return std::nullopt;
    std::memcpy(&length, &bytes_[parsed_ + 1], sizeof(length));
    length = ntohl(length);
    if (bytes_.size() < parsed_ + 1 + length) return std::nullopt;
    const size_t start = std::exchange(parsed_, parsed_ + 1 + length);
    return {{bytes_[start], bytes_.substr(start + 1 + sizeof(length), length - sizeof(length))}};
  }

  // Client and server take turns, so the returned bytes never include a part of the next call.
  std::string TakeBytes() {
    parsed_ = 0;
    return std::exchange(bytes_, "");
  }

 private:
  const int socket_;
  std::string bytes_;
  size_t parsed_ = 0;
};

// One connection, on a thread of its own.
class Proxy::Relay {
 public:
  Relay(Proxy& proxy, int client)
      : proxy_(proxy), client_(client), server_(NewSocket()), thread_([this] { Run(); }) {}
  ~Relay() { Hangup(); }

  bool ended() const { return ended_; }

 private:
  void Hangup() const {
    client_.Hangup();
    server_.Hangup();
  }

  void Run() {
    const sockaddr_in address = Loopback(proxy_.server_port_);
    bool open = connect(server_.socket(), reinterpret_cast<const sockaddr*>(&address),
                        sizeof(address)) == 0;
    std::array<pollfd, 2> ends = {{{client_.socket(), POLLIN}, {server_.socket(), POLLIN}}};
    while (open && poll(ends.data(), ends.size(), -1) > 0) {
      open = ends[0].revents != 0 ? FromClient() : FromServer();
    }
    // Pass on any remaining bytes, such as the server's reason for ending the session.
    server_.Send(client_.TakeBytes());
    client_.Send(server_.TakeBytes());
    Hangup();
    EndTransaction();
    ended_ = true;
  }

  bool FromClient() {
    if (!client_.Receive()) return false;
    if (!started_) server_.Send(client_.TakeBytes());  // The startup message has no type.
    while (const auto message = client_.Next()) {
      const auto& [type, body] = *message;
      if (type == 'Q') sql_ = body.substr(0, body.size() - 1);
      if (type == 'P') sql_ = body.substr(1, body.find('\0', 1) - 1);  // The statement has no name.
      if (type != 'Q' && type != 'S') continue;

      if (transaction_.empty()) ++proxy_.open_transactions_;
      transaction_ += sql_ + ";";
      const std::string bytes = client_.TakeBytes();
      const Fate fate = proxy_.Offer(sql_, transaction_, Stage::kUnsent);
      if (fate.kind == Fate::kCut) return false;
      server_.Send(fate.kind == Fate::kReplace ? SimpleQuery(fate.sql) : bytes);
      return proxy_.Offer(sql_, transaction_, Stage::kSent).kind == Fate::kPass;
    }
    return true;
  }

  bool FromServer() {
    if (!server_.Receive()) return false;
    while (const auto message = server_.Next()) {
      const auto& [type, body] = *message;
      if (type != 'Z') continue;  // ReadyForQuery ends each answer.
      const std::string bytes = server_.TakeBytes();
      if (std::exchange(started_, true) &&
          proxy_.Offer(sql_, transaction_, Stage::kAnswered).kind != Fate::kPass) {
        return false;
      }
      if (body == "I") EndTransaction();
      client_.Send(bytes);
    }
    return true;
  }

  void EndTransaction() {
    if (!std::exchange(transaction_, "").empty()) --proxy_.open_transactions_;
  }

  Proxy& proxy_;
  Peer client_;
  Peer server_;
  bool started_ = false;
  std::string sql_;
  std::string transaction_;  // All the SQL that the current transaction has sent.
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

Proxy::Proxy(int server_port) : server_port_(server_port), listener_(NewSocket()) {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof(address);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::runtime_error("the proxy cannot listen");
  }
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this] { Accept(); });
}

Proxy::~Proxy() {
  Cut();
  CutSilentConnections();
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
}

std::string Proxy::Conninfo() const {
  return fmt::format("host=127.0.0.1 port={} user=gc dbname=app sslmode=disable gssencmode=disable",
                     port_);
}

void Proxy::Accept() {
  std::list<Relay> relays;
  for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    relays.remove_if([](const Relay& relay) { return relay.ended(); });
    relays.emplace_back(*this, client);
  }
}

bool Proxy::QuietFor(absl::Duration duration) const {
  const std::lock_guard lock(mutex_);
  return open_transactions_ == 0 && absl::Now() - last_call_ >= duration;
}

void Proxy::Arm(Aim aim) {
  const std::lock_guard lock(mutex_);
  aim_ = std::move(aim);
}

std::optional<std::string> Proxy::Await(absl::Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, absl::ToChronoMilliseconds(patience),
                    [this] { return caught_.has_value(); });
  return caught_;
}

void Proxy::Decide(Fate fate) {
  std::unique_lock lock(mutex_);
  aim_.reset();
  if (!caught_) return;
  fate_ = std::move(fate);
  changed_.notify_all();
  changed_.wait(lock, [this] { return !caught_; });
}

void Proxy::CutSilentConnections() {
  const std::lock_guard lock(mutex_);
  ++silences_ended_;
  changed_.notify_all();
}

Proxy::Fate Proxy::Offer(const std::string& sql, const std::string& transaction, Stage stage) {
  std::unique_lock lock(mutex_);
  last_call_ = absl::Now();
  const bool commits = sql.ends_with("COMMIT") || sql.find("\nCOMMIT;") != std::string::npos;
  const bool counts = aim_ && aim_->stage == stage && (!aim_->commits || commits) &&
                      transaction.find(aim_->within) != std::string::npos;
  if (!counts || aim_->skip-- > 0) return {Fate::kPass};

  aim_.reset();
  caught_ = sql;
  changed_.notify_all();
  changed_.wait(lock, [this] { return fate_.has_value(); });
  Fate fate = *std::exchange(fate_, std::nullopt);
  caught_.reset();
  changed_.notify_all();
  if (fate.kind != Fate::kSilence) return fate;
  changed_.wait(lock, [this, seen = silences_ended_] { return silences_ended_ != seen; });
  return {Fate::kCut};
}

}  // namespace tablegc::testing
