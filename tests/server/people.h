#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/server/fixture.h"

namespace tablegc::testing {

// A fixture for tests of the messages that people read, and of the commands that they paste from
// those messages.
class PeopleTest : public ServerTest {
 protected:
  using Arguments = std::vector<std::string>;

  Ended Daemonless(const std::string& command, Arguments arguments,
                   const std::string& input = "") const {
    arguments.insert(arguments.begin(), {"env", "PATH=" + PostgresProgram("") + ":/usr/bin:/bin",
                                         Tablegcd(), command, "--postgres", server_.Conninfo()});
    return Execute({arguments, input});
  }

  // Runs the command at the end of `output`, which starts at the last occurrence of `program`.
  static Ended PasteLast(const std::string& output, const std::string& program) {
    return Execute({{"bash", "-c",
                     fmt::format("PATH={}:$PATH; {}", Programs(),
                                 output.substr(output.rfind(program + " ")))}});
  }

  static std::vector<std::string> LinesOf(const std::string& text) {
    return absl::StrSplit(text, '\n');
  }

  static int64_t Times(const std::string& text, const std::string& part) {
    const std::vector<std::string> between = absl::StrSplit(text, part);
    return std::ssize(between) - 1;
  }

  static void ExpectFits(const std::string& text) {
    EXPECT_THAT(LinesOf(text), Each(SizeIs(::testing::Le(100))));
  }
};

}  // namespace tablegc::testing
