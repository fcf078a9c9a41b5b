#include "client/cli/terminal.h"

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <iostream>
#include <string>

#include "absl/strings/ascii.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

std::atomic<bool> interrupted;

// Turns the terminal's line wrapping off while drawing, since a wrapped line could not be erased.
void Redraw(std::string_view line) {
  std::cerr << fmt::format("\r\x1b[K\x1b[?7l{}\x1b[?7h", text::Printable(line));
}

}  // namespace

void Write(std::FILE* stream, const Lines& lines) {
  for (const std::string& line : lines) std::fputs((text::Printable(line) + '\n').c_str(), stream);
  std::fflush(stream);
}

void WritePart(std::string_view part) { std::fputs(text::Printable(part).c_str(), stdout); }

bool CanAsk() { return isatty(STDIN_FILENO) != 0 && isatty(STDERR_FILENO) != 0; }

bool Confirm(std::string_view question) {
  std::cerr << text::Printable(question) << " [y/N] ";
  std::string answer;
  if (!std::getline(std::cin, answer)) std::cerr << '\n';
  answer = absl::AsciiStrToLower(absl::StripAsciiWhitespace(answer));
  return answer == "y" || answer == "yes";
}

ProgressBar::ProgressBar(bool wanted) : visible_(wanted && isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (first_done_) Redraw("");
}

void ProgressBar::Update(int64_t done, int64_t total, std::string_view message) {
  if (!visible_) return;
  if (!first_done_) first_done_ = done;
  std::string outlook(message);
  if (const int64_t seen = done - *first_done_; outlook.empty() && seen > 0) {
    const absl::Duration each = stopwatch_.elapsed() / seen;
    outlook =
        fmt::format("{} a second, {} left",
                    text::FormatCount(std::llround(absl::FDivDuration(absl::Seconds(1), each))),
                    text::FormatDuration(each * (total - done)));
  }
  const double share = total > 0 ? static_cast<double>(done) / total : 0;
  Redraw(fmt::format("[{}] {} of {}  {}", Bar(share, 20, '.'), text::FormatCount(done),
                     text::Plural(total, "table"), outlook));
}

InterruptCatcher::InterruptCatcher() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, &previous_);
}

InterruptCatcher::~InterruptCatcher() { sigaction(SIGINT, &previous_, nullptr); }

bool Interrupted() { return interrupted; }

}  // namespace tablegc::cli
