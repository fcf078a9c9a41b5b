#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"

// The harness throws when it cannot do its job, which fails a test and ends a benchmark.

namespace tablegc::testing {

// A temporary directory. The destructor removes the directory and its contents.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  std::string path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }
  // Returns the file's path.
  std::string Write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

struct Command {
  std::vector<std::string> arguments;
  std::string input;
  bool unprivileged = false;  // If we are root, run it as nobody.
};

struct Ended {
  int status = 0;  // If a signal ended the process, this is 128 plus the signal's number.
  std::string out;
  std::string err;
};

// A child process, which is killed at the end of the scope or of the thread that started it.
class Process {
 public:
  explicit Process(const Command& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  void Signal(int signal) const;
  bool Running();
  Ended Wait(absl::Duration patience = absl::Minutes(9));
  std::string err() const;  // Returns what the process has written to stderr so far.

 private:
  TempDir files_;
  pid_t pid_;
  std::optional<int> status_;
};

inline Ended Execute(const Command& command) { return Process(command).Wait(); }
// Runs the command and returns its output. Throws unless the command exits with 0.
std::string MustExecute(const Command& command);

// Lets `unprivileged` commands write to `path`.
void GiveToUnprivileged(const std::string& path);

// Polls until `condition` holds, and returns whether it did in time.
bool Eventually(const std::function<bool()>& condition,
                absl::Duration patience = absl::Seconds(60));

// Returns a free loopback port. For a minute the kernel assigns the port to no other socket. A
// server can still bind the port with SO_REUSEADDR, which all servers in these tests use.
int FreePort();

std::string ReadFile(const std::string& path);

}  // namespace tablegc::testing
