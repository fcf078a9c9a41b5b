#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "tablegc/v1/collector_service.grpc.pb.h"
#include "tablegc/v1/table_service.grpc.pb.h"

namespace tablegc::client {

// One method of the fake service: it records requests, and fails as it is told. Thread-safe.
template <typename Request>
class FakeMethod {
 public:
  // Makes the next calls return these statuses in order. The last status repeats for all later
  // calls.
  void Answer(std::deque<grpc::Status> statuses) {
    const std::lock_guard lock(mutex_);
    statuses_ = std::move(statuses);
  }

  grpc::Status Call(const Request& request) {
    const std::lock_guard lock(mutex_);
    requests_.push_back(request);
    grpc::Status status = statuses_.front();
    if (statuses_.size() > 1) statuses_.pop_front();
    return status;
  }

  std::vector<Request> requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<Request> requests_;
  std::deque<grpc::Status> statuses_ = {grpc::Status::OK};
};

// An answer that makes a method hang until its caller gives up.
inline grpc::Status Frozen() { return {grpc::DATA_LOSS, "frozen"}; }

inline grpc::Status Deliver(grpc::ServerContext& context, grpc::Status status) {
  while (status.error_code() == Frozen().error_code() && !context.IsCancelled()) {
    absl::SleepFor(absl::Milliseconds(5));
  }
  return status;
}

// A fake table service, which lists the tables "0" to "6".
struct FakeTables : v1::TableService::Service {
  grpc::Status ListTables(grpc::ServerContext*, const v1::ListTablesRequest* request,
                          v1::ListTablesResponse* response) override {
    int next = request->page_token().empty() ? 0 : std::stoi(request->page_token());
    while (next < 7 && response->tables_size() < request->page_size()) {
      response->add_tables()->set_name(std::to_string(next++));
    }
    if (next < 7) response->set_next_page_token(std::to_string(next));
    return grpc::Status::OK;
  }
  grpc::Status RegisterTables(grpc::ServerContext*, const v1::RegisterTablesRequest* request,
                              v1::RegisterTablesResponse*) override {
    return registration.Call(*request);
  }
  grpc::Status RenewLeases(grpc::ServerContext* context, const v1::RenewLeasesRequest* request,
                           v1::RenewLeasesResponse*) override {
    return Deliver(*context, renewal.Call(*request));
  }
  grpc::Status ReleaseLeases(grpc::ServerContext*, const v1::ReleaseLeasesRequest* request,
                             v1::ReleaseLeasesResponse*) override {
    return release.Call(*request);
  }

  FakeMethod<v1::RegisterTablesRequest> registration;
  FakeMethod<v1::RenewLeasesRequest> renewal;
  FakeMethod<v1::ReleaseLeasesRequest> release;
};

// A fake collector service, which starts run 7 of database "app". WatchRun reports that the run has
// succeeded or, if told to fail, reports the run as running and then returns the error.
struct FakeCollector : v1::CollectorService::Service {
  static v1::Run RunIn(v1::RunState state) {
    v1::Run run;
    run.set_id(7);
    run.set_database("app");
    run.set_state(state);
    return run;
  }
  grpc::Status StartRun(grpc::ServerContext*, const v1::StartRunRequest* request,
                        v1::StartRunResponse* response) override {
    *response->mutable_run() = RunIn(v1::RUN_STATE_RUNNING);
    return start.Call(*request);
  }
  grpc::Status WatchRun(grpc::ServerContext* context, const v1::WatchRunRequest* request,
                        grpc::ServerWriter<v1::WatchRunResponse>* writer) override {
    const grpc::Status status = watch.Call(*request);
    v1::WatchRunResponse response;
    *response.mutable_run() = RunIn(status.ok() ? v1::RUN_STATE_SUCCEEDED : v1::RUN_STATE_RUNNING);
    writer->Write(response);
    return Deliver(*context, status);
  }

  FakeMethod<v1::StartRunRequest> start;
  FakeMethod<v1::WatchRunRequest> watch;
};

// Serves on a loopback port, and uses the same port after a restart.
class FakeService {
 public:
  FakeService() { Start(); }
  ~FakeService() { Stop(); }

  void Start() {
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address(), grpc::InsecureServerCredentials(), &port_);
    builder.RegisterService(&tables).RegisterService(&collector);
    server_ = builder.BuildAndStart();
  }

  void Stop() {
    if (server_) server_->Shutdown(std::chrono::system_clock::now());
    server_.reset();
  }

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  std::shared_ptr<grpc::Channel> channel() const { return server_->InProcessChannel({}); }

  FakeTables tables;
  FakeCollector collector;

 private:
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace tablegc::client
