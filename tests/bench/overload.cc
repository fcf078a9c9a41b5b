// How a job's renewals fare, and how much memory the service takes, among greedy clients.
//
//   bench_overload [--tables 100000] [--seconds 30]

#include <algorithm>
#include <thread>

#include "client/client.h"
#include "fmt/format.h"
#include "tests/bench/measure.h"
#include "tests/bench/usage.h"
#include "tests/bench/workbench.h"
#include "tests/support/crowd.h"

namespace tablegc::bench {
namespace {

using testing::Service;

// Renews a lease ten times a second until the end of the scope. It never retries a call.
class Job {
 public:
  explicit Job(const std::string& address)
      : client_(testing::OwnChannel(address), {.patience = absl::ZeroDuration()}),
        thread_([this](const std::stop_token& stop) {
          v1::RenewLeasesRequest request;
          request.set_owner("job");
          for (; !stop.stop_requested(); absl::SleepFor(absl::Milliseconds(100)))
            seconds_.push_back(Seconds([&] { failures_ += !client_.RenewLeases(request).ok(); }));
        }) {}

  // Stops the renewals, and returns their figures as cells of a table.
  std::string End() {
    thread_.request_stop();
    thread_.join();
    return fmt::format("{} | {} | {:.0f} | {:.0f}", seconds_.size(), failures_,
                       1000 * Median(seconds_), 1000 * std::ranges::max(seconds_));
  }

 private:
  const client::Client client_;
  std::vector<double> seconds_;
  int failures_ = 0;
  std::jthread thread_;
};

// Sixteen clients send messages of almost 4 MiB where no token is needed.
void SendLargeMessages(const Service& service, absl::Duration duration) {
  const std::string bytes(4'000'000, '\x08');
  std::vector<std::jthread> senders;
  senders.reserve(16);
  for (int i = 0; i < 16; ++i) {
    senders.emplace_back(
        [&, channel = testing::OwnChannel(service.address())](const std::stop_token& stop) {
          while (!stop.stop_requested())
            testing::CallWithBytes(channel, "/grpc.health.v1.Health/Check", bytes);
        });
  }
  absl::SleepFor(duration);
}

void Crowd(int tables, absl::Duration duration) {
  Workbench bench("1GB", {Contender::kDefault});
  bench.Fill(Shapes().front(), tables);
  bench.Survey(Contender::kDefault);
  Service& service = bench.service(Contender::kDefault);
  service.Ask({"register", "scratch.t_1", "--ttl", "12s", "--owner", "job"});
  fmt::print(
      "\n| meanwhile | renewals | failed | median, ms | slowest, ms | service's peak so far, MiB "
      "|\n|---|--:|--:|--:|--:|--:|\n");
  const auto measure = [&](const std::string& name, const std::function<void()>& load) {
    Job job(service.address());
    load();
    fmt::print("| {} | {} | {:.0f} |\n", name, job.End(),
               Mebibytes(service.process().pid(), "VmHWM"));
  };

  measure("nothing", [] { absl::SleepFor(absl::Seconds(5)); });
  measure("16 clients send 4 MB messages", [&] { SendLargeMessages(service, duration / 3); });
  const testing::IdleStreams streams(service.address(), testing::kReflection, 1000);
  const testing::GreedyReaders readers(service.address(), 200, "");
  measure("200 readers and 1,000 idle streams", [&] { absl::SleepFor(duration); });
  measure("the same, with two plans, a list, `suggest` and a run", [&] {
    for (const Service::Arguments& command :
         std::vector<Service::Arguments>{{"plan"}, {"plan"}, {"list", "--limit", "1"}, {"suggest"}})
      testing::MustExecute(service.CliCommand(command));
    const std::jthread suggesting([&] {
      absl::SleepFor(absl::Seconds(4));
      service.Cli({"suggest"});
    });
    testing::MustExecute(service.CliCommand({"run", "--yes"}));
  });
  fmt::print("\nThe readers got {} answers, and gave up {} times.\n", readers.answered(),
             readers.unanswered());
}

}  // namespace
}  // namespace tablegc::bench

int main(int argc, char** argv) {
  using namespace tablegc::bench;  // NOLINT(google-build-using-namespace)
  return Main([&] {
    Crowd(std::stoi(Option(argc, argv, "tables", "100000")),
          absl::Seconds(std::stoi(Option(argc, argv, "seconds", "30"))));
  });
}
