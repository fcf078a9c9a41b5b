// What is too large is refused with its cause, and the service goes on.

#include <csignal>

#include "client/client.h"
#include "gmock/gmock.h"
#include "grpcpp/grpcpp.h"
#include "gtest/gtest.h"
#include "tablegc/v1/collector_service.grpc.pb.h"
#include "tests/support/service.h"

namespace tablegc::testing {
namespace {

using ::testing::HasSubstr;

class LimitsTest : public ::testing::Test {
 protected:
  // Starts run 1, which waits for `lock_`, and a command that watches the run.
  void StartStuckRun() {
    service_.Ask({"sandbox", "create", "scratch.tmp_1"});
    lock_ = service_.Ask({"sandbox", "lock", "scratch.tmp_1"}).Text("lock_id");
    command_.emplace(service_.CliCommand({"run", "--yes"}));
    ASSERT_TRUE(Eventually([&] { return service_.Ask({"status"}).Text("active_run.id") == "1"; }));
  }

  struct Watch {
    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientReader<v1::WatchRunResponse>> reader;
  };
  // Opens a watch and reads only its first message. Returns null if the service refuses the watch,
  // and puts the cause in `refusal_`.
  std::unique_ptr<Watch> OpenWatch() {
    auto watch = std::make_unique<Watch>();
    v1::WatchRunRequest request;
    request.set_run_id(1);
    watch->reader = stub_->WatchRun(&watch->context, request);
    if (v1::WatchRunResponse news; watch->reader->Read(&news)) return watch;
    refusal_ = watch->reader->Finish();
    return nullptr;
  }

  Service service_{
      "rules: [{name: tmp, tables: 'tmp_*', older_than: 0s, action: drop}]\n"
      "limits: {retry_for: 9m}",
      {"--embedded"}};
  client::Client client_{service_.address()};
  std::unique_ptr<v1::CollectorService::Stub> stub_ = v1::CollectorService::NewStub(
      grpc::CreateChannel(service_.address(), grpc::InsecureChannelCredentials()));
  std::string lock_;
  std::optional<Process> command_;
  grpc::Status refusal_;
};

TEST_F(LimitsTest, RequestsOverALimitAreRefused) {
  const auto hold = [&](int names, size_t note_bytes) {
    v1::HoldTablesRequest request;
    for (int i = 0; i < names; ++i) request.add_tables("scratch.t");
    request.set_note(std::string(note_bytes, 'x'));
    return client_.HoldTables(request).status().ToString();
  };
  service_.Ask({"sandbox", "create", "scratch.t"});
  EXPECT_THAT(hold(10'001, 0), HasSubstr("at most 10000 tables"));
  EXPECT_THAT(hold(1, 1001), HasSubstr("longer than 1000 bytes"));
  EXPECT_THAT(hold(1, 4 << 20), HasSubstr("larger than max"));
  EXPECT_THAT(service_.Cli({"list", "--match", std::string(1025, '?')}).err,
              HasSubstr("longer than 1024 bytes"));
  EXPECT_EQ(hold(10'000, 1000), "OK");
}

TEST_F(LimitsTest, WatchesOverTheLimitAreRefusedAndVanishedOnesMakeRoom) {
  StartStuckRun();
  std::vector<std::unique_ptr<Watch>> watches;
  while (watches.size() < 300 && watches.emplace_back(OpenWatch())) {
  }
  // The command may have opened a watch of its own.
  EXPECT_THAT(watches.size(), ::testing::AnyOf(256, 257));
  EXPECT_EQ(refusal_.error_code(), grpc::RESOURCE_EXHAUSTED);
  EXPECT_THAT(refusal_.error_message(), HasSubstr("GetRun"));
  service_.Ask({"status"});

  watches.clear();
  EXPECT_TRUE(Eventually([&] { return OpenWatch() != nullptr; }));
}

TEST_F(LimitsTest, AWatcherThatIsFrozenOrDoesNotReadDelaysNeitherTheRunNorTheShutdown) {
  StartStuckRun();
  const std::unique_ptr<Watch> idle = OpenWatch();
  command_->Signal(SIGSTOP);

  service_.Ask({"sandbox", "unlock", lock_});

  EXPECT_EQ(service_.Ask({"runs", "watch", "1"}).Int("dropped_count"), 1);
  service_.process().Signal(SIGTERM);
  EXPECT_EQ(service_.process().Wait().status, 0);
}

}  // namespace
}  // namespace tablegc::testing
