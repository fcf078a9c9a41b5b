// The process's standard streams and Ctrl-C. For one thread at a time. All that is written here
// goes through text::Printable.
#pragma once

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string_view>

#include "client/cli/layout.h"
#include "common/stopwatch.h"

namespace tablegc::cli {

// Writes and flushes.
void Write(std::FILE* stream, const Lines& lines);
// Writes a part of a line to standard output.
void WritePart(std::string_view part);

// True if a person can see a question and answer it.
bool CanAsk();

// Asks on standard error. Only "y" or "yes" agrees.
bool Confirm(std::string_view question);

// A line on standard error that is redrawn in place, and erased at the end of its scope. Nothing is
// drawn unless standard error is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted = true);
  ~ProgressBar();

  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // A `message` takes the place of the rate and the time left.
  void Update(int64_t done, int64_t total, std::string_view message);

 private:
  const bool visible_;
  const Stopwatch stopwatch_;
  // What was done before the bar appeared does not count towards the rate.
  std::optional<int64_t> first_done_;
};

// Within its scope, the first Ctrl-C is only noted, and a second one ends the process.
class InterruptCatcher {
 public:
  InterruptCatcher();
  ~InterruptCatcher();

  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;

 private:
  struct sigaction previous_ = {};
};

// True once an InterruptCatcher has noted a Ctrl-C.
bool Interrupted();

}  // namespace tablegc::cli
