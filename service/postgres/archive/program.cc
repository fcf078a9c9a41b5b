#include "service/postgres/archive/program.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <optional>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "common/name.h"
#include "common/status.h"
#include "common/text/printable.h"

namespace tablegc::postgres {
namespace {

constexpr int kNotStarted = 127;  // The status that a shell gives for a missing command.

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// This uses fork() because posix_spawn cannot make the child die with this process. The scans of a
// dump that outlived us would count as use.
pid_t Start(const Program& program, const std::array<int, 4>& files) {
  std::vector<std::string> arguments = program.arguments;
  std::vector<std::string> variables;
  if (!program.password.empty()) variables.push_back("PGPASSWORD=" + program.password);
  // We parse some of the messages of PostgreSQL's programs and of rclone.
  if (!program.is_users) variables.emplace_back("LC_ALL=C");
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  const std::vector<char*> argv = Pointers(arguments);
  const std::vector<char*> envp = Pointers(variables);

  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (program.is_users) setpgid(0, 0);
  umask(0077);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // Any of the descriptors may be below 4, so they are first copied to where dup2() cannot
  // overwrite them.
  std::array<int, 4> moved{};
  for (size_t i = 0; i < files.size(); ++i) moved[i] = fcntl(files[i], F_DUPFD_CLOEXEC, 4);
  for (size_t i = 0; i < files.size(); ++i) dup2(moved[i], static_cast<int>(i));
  execvpe(argv.front(), argv.data(), envp.data());
  _exit(kNotStarted);
}

// Hands all that comes through the pipe to the program's consumer.
absl::Status Drain(const File& pipe, const Program& program, Heartbeat heartbeat) {
  std::vector<char> piece(1 << 16);
  pollfd source = {pipe.Rewound(), POLLIN};
  while (true) {
    RETURN_IF_ERROR(heartbeat());
    if (poll(&source, 1, /*timeout=*/100) <= 0) continue;
    const ssize_t count = read(source.fd, piece.data(), piece.size());
    if (count <= 0) return count == 0 ? absl::OkStatus() : SystemError("read", "a pipe");
    RETURN_IF_ERROR(program.consume({piece.data(), static_cast<size_t>(count)}));
  }
}

absl::Status Kill(pid_t child, absl::Status cause) {
  // A user's program has a process group of its own, so this also ends what it has started. Other
  // programs have no such group, and only the second call ends them.
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  return cause;
}

absl::StatusOr<int> Await(pid_t child, Heartbeat heartbeat) {
  int status = 0;
  for (absl::Duration pause = absl::Milliseconds(1);;
       pause = std::min(pause * 1.1, absl::Milliseconds(50))) {
    const pid_t ended = waitpid(child, &status, WNOHANG);
    if (ended < 0) return SystemError("wait for", "a program");
    if (ended > 0) break;
    if (absl::Status going_on = heartbeat(); !going_on.ok()) return Kill(child, going_on);
    absl::SleepFor(pause);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

absl::Status Execute(const Program& program, Heartbeat heartbeat, int absent) {
  const std::string name = std::filesystem::path(program.arguments.front()).filename();
  ASSIGN_OR_RETURN(const File errors, File::InMemory());
  ASSIGN_OR_RETURN(const File nothing, File::InMemory());
  ASSIGN_OR_RETURN(auto pipe, File::Pipe());
  std::optional<File> pipe_in(std::move(pipe.second));
  const auto descriptor = [&](const File* file) { return (file ? *file : nothing).Rewound(); };
  const pid_t child = Start(
      program, {descriptor(program.input), descriptor(program.consume ? &*pipe_in : program.output),
                errors.Rewound(), descriptor(program.more)});
  if (child < 0) return SystemError("start", name);
  pipe_in.reset();
  if (absl::Status drained =
          program.consume ? Drain(pipe.first, program, heartbeat) : absl::OkStatus();
      !drained.ok())
    return Kill(child, drained);
  ASSIGN_OR_RETURN(const int status, Await(child, heartbeat));
  if (status == 0) return absl::OkStatus();
  if (status == kNotStarted)
    return absl::UnknownError(fmt::format(
        fmt::runtime(program.is_users
                         ? "{} could not be started. Check its path, and that it is executable"
                         : "{} is not installed, or not in tablegcd's PATH"),
        name));
  ASSIGN_OR_RETURN(const std::string printed, errors.Text());
  // With --verbose, PostgreSQL's programs report their progress before any error.
  const size_t error = printed.find(name + ": error: ");
  const std::string words =
      absl::StrJoin(absl::StrSplit(printed.substr(error == std::string::npos ? 0 : error), '\n',
                                   absl::SkipWhitespace()),
                    " ");
  return {
      status == absent ? absl::StatusCode::kNotFound : absl::StatusCode::kUnknown,
      fmt::format("{} ended with status {}: {}", name, status, text::Printable(Clip(words, 600)))};
}

absl::StatusOr<std::string> Capture(Program program, Heartbeat heartbeat, int absent) {
  std::string output;
  program.consume = [&](std::string_view piece) {
    output += piece;
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Execute(program, heartbeat, absent));
  return output;
}

}  // namespace tablegc::postgres
