// What it costs to plan and list 100,000 due tables.
//
//   bench_plans [--tables 100000] [--rounds 5]

#include <algorithm>
#include <stdexcept>

#include "fmt/format.h"
#include "tests/bench/measure.h"
#include "tests/bench/usage.h"
#include "tests/bench/workbench.h"

namespace tablegc::bench {
namespace {

struct Question {
  std::string name;

  testing::Service::Arguments arguments;  // Empty for `tablegcd report`.
  std::vector<double> seconds;
  double peak_mebibytes = 0;  // The peak memory of the command's process.
};

void Ask(Workbench& bench, Question& question) {
  question.seconds.push_back(Seconds([&] {
    testing::Process command(
        question.arguments.empty()
            ? testing::Command{{testing::Tablegcd(), "report", "--postgres",
                                bench.server().Conninfo()}}
            : bench.service(Contender::kDefault).CliCommand(question.arguments));
    for (absl::SleepFor(absl::Milliseconds(50)); command.Running();
         absl::SleepFor(absl::Milliseconds(10))) {
      question.peak_mebibytes =
          std::max(question.peak_mebibytes, Mebibytes(command.pid(), "VmHWM"));
    }
    if (command.Wait().status != 0) throw std::runtime_error(command.err());
  }));
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    Workbench bench("4GB", {Contender::kDefault});
    bench.Fill(Shapes().front(), std::stoi(Option(argc, argv, "tables", "100000")));
    bench.Survey(Contender::kDefault);
    std::vector<Question> questions = {
        {"plan", {"plan"}},
        {"plan --json", {"--json", "plan"}},
        {"list --json", {"--json", "list"}},
        {"report", {}},
    };
    for (int round = std::stoi(Option(argc, argv, "rounds", "5")); round > 0; --round) {
      for (Question& question : questions) Ask(bench, question);
    }
    fmt::print("\n| command | seconds | over `plan` | its peak, MiB |\n|---|--:|--:|--:|\n");
    const double plain = tablegc::Median(questions.front().seconds);
    for (const Question& question : questions) {
      const double seconds = tablegc::Median(question.seconds);
      fmt::print("| {} | {:.2f} | {:.2f} | {:.0f} |\n", question.name, seconds, seconds / plain,
                 question.peak_mebibytes);
    }
    fmt::print("\nThe service's peak is {:.0f} MiB.\n",
               Mebibytes(bench.service(Contender::kDefault).process().pid(), "VmHWM"));
  });
}
