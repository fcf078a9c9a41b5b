#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "absl/time/time.h"

namespace tablegc::testing {

// How far a call has progressed. A call is one round trip to the server.
enum class Stage : uint8_t {
  kUnsent,    // The server has not received the call.
  kSent,      // The server is executing the call.
  kAnswered,  // The server has answered, but the client has not received the answer.
};

// Describes the call that the proxy is to catch.
struct Aim {
  std::string within;    // Count only the calls of transactions that have sent this text.
  bool commits = false;  // Count only the calls that contain a COMMIT.
  int skip = 0;
  Stage stage = Stage::kUnsent;
};

// Relays PostgreSQL's protocol on loopback, without TLS or passwords, and can catch one call at a
// time. Other connections go on while it holds that call.
class Proxy {
 public:
  explicit Proxy(int server_port);
  ~Proxy();

  std::string Conninfo() const;
  // Sends new connections to this port. Existing connections are not affected.
  void Retarget(int server_port) { server_port_ = server_port; }
  // Whether no transaction is open, and no call has passed for this long.
  bool QuietFor(absl::Duration duration) const;

  void Arm(Aim aim);
  // Waits until the proxy has caught a call, and returns the call's SQL. Returns nothing on a
  // timeout.
  std::optional<std::string> Await(absl::Duration patience);

  // Each of these methods disarms the proxy, and decides the fate of the caught call, if any.
  void Pass() { Decide({Fate::kPass}); }
  void Cut() { Decide({Fate::kCut}); }
  // Both ends stay connected, and neither hears anything more, not even that the other has left.
  void Silence() { Decide({Fate::kSilence}); }
  // Sends `sql` to the server in place of the caught call, which must be at Stage::kUnsent.
  void Replace(std::string sql) { Decide({Fate::kReplace, std::move(sql)}); }

  void CutSilentConnections();

 private:
  class Relay;
  struct Fate {
    enum Kind : uint8_t { kPass, kCut, kSilence, kReplace } kind;
    std::string sql;
  };

  void Accept();
  void Decide(Fate fate);
  // The relays call this. It blocks while the call is caught, or while the call's connection is
  // silenced.
  Fate Offer(const std::string& sql, const std::string& transaction, Stage stage);

  std::atomic<int> server_port_;
  int listener_;
  int port_;
  std::atomic<int> open_transactions_ = 0;

  mutable std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  std::optional<Aim> aim_;
  std::optional<std::string> caught_;
  std::optional<Fate> fate_;
  int silences_ended_ = 0;
  absl::Time last_call_;

  std::thread acceptor_;
};

}  // namespace tablegc::testing
