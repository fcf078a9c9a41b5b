#include "tests/support/process.h"

#include <fcntl.h>
#include <grp.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "absl/time/clock.h"

namespace tablegc::testing {
namespace {

constexpr uid_t kNobody = 65534;

void Redirect(int descriptor, const char* path, int flags) {
  dup2(open(path, flags | O_CLOEXEC, 0600), descriptor);
}

}  // namespace

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "tablegc-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::Write(const std::string& name, const std::string& content) const {
  std::ofstream(*this / name) << content;
  return *this / name;
}

Process::Process(const Command& command) {
  const std::string in = files_.Write("in", command.input);
  const std::string out = files_ / "out";
  const std::string err = files_ / "err";
  std::vector<char*> arguments;
  arguments.reserve(command.arguments.size() + 1);
  for (const std::string& word : command.arguments)
    arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ > 0) return;
  Redirect(STDIN_FILENO, in.c_str(), O_RDONLY);
  Redirect(STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT);
  Redirect(STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT);
  if (command.unprivileged && getuid() == 0 &&
      (chdir("/") != 0 || setgroups(0, nullptr) != 0 || setgid(kNobody) != 0 ||
       setuid(kNobody) != 0)) {
    _exit(126);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  execvp(arguments.front(), arguments.data());
  perror(arguments.front());
  _exit(127);
}

Process::~Process() {
  if (!Running()) return;
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Signal(int signal) const {
  if (!status_) kill(pid_, signal);
}

bool Process::Running() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

Ended Process::Wait(absl::Duration patience) {
  if (!Eventually([this] { return !Running(); }, patience)) {
    throw std::runtime_error("a process has not ended in time:\n" + err());
  }
  return {*status_, ReadFile(files_ / "out"), err()};
}

std::string Process::err() const { return ReadFile(files_ / "err"); }

std::string MustExecute(const Command& command) {
  const Ended ended = Execute(command);
  if (ended.status == 0) return ended.out;
  throw std::runtime_error(command.arguments.front() + " exited with " +
                           std::to_string(ended.status) + ":\n" + ended.out + ended.err);
}

void GiveToUnprivileged(const std::string& path) {
  if (getuid() == 0 && chown(path.c_str(), kNobody, kNobody) != 0) {
    throw std::runtime_error("cannot give away " + path);
  }
}

bool Eventually(const std::function<bool()>& condition, absl::Duration patience) {
  const absl::Time deadline = absl::Now() + patience;
  while (!condition()) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(5));
  }
  return true;
}

int FreePort() {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int caller = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  // Connect to the port and close the accepting side first. That leaves the port in TIME_WAIT, so
  // the kernel does not assign it again.
  const bool reserved = setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
                        bind(listener, generic, size) == 0 && listen(listener, 1) == 0 &&
                        getsockname(listener, generic, &size) == 0 &&
                        connect(caller, generic, size) == 0 &&
                        close(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)) == 0;
  close(caller);
  close(listener);
  if (!reserved) throw std::runtime_error("there is no free port");
  return ntohs(address.sin_port);
}

std::string ReadFile(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

}  // namespace tablegc::testing
