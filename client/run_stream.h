// Internal to the client library. Reads the stream of a run's states.
#pragma once

#include <memory>
#include <optional>

#include "client/waiting.h"
#include "tablegc/v1/collector_service.grpc.pb.h"

namespace tablegc::client {

// One WatchRun stream. It is asynchronous underneath only because a blocking read cannot time out,
// and a frozen service keeps its connection open. Borrows the context.
class RunStream {
 public:
  RunStream(v1::CollectorService::Stub& stub, grpc::ClientContext& context,
            const v1::WatchRunRequest& request, absl::Duration timeout)
      : context_(context),
        reader_(stub.AsyncWatchRun(&context_, request, &queue_, this)),
        open_(Await(timeout)) {}

  // Returns the run's next state, or nothing once the stream has ended or timed out.
  std::optional<v1::Run> Next(absl::Duration timeout) {
    if (!open_) return std::nullopt;
    v1::WatchRunResponse response;
    reader_->Read(&response, this);
    open_ = Await(timeout);
    if (!open_) return std::nullopt;
    return std::move(*response.mutable_run());
  }

  // Must be called once, and last. Cancels the stream if it is still open.
  grpc::Status Finish() {
    if (open_) context_.TryCancel();
    grpc::Status status;
    reader_->Finish(&status, this);
    Await(absl::Seconds(1));
    queue_.Shutdown();
    return timed_out_ ? Silence() : status;
  }

 private:
  bool Await(absl::Duration timeout) {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, After(timeout)) == grpc::CompletionQueue::GOT_EVENT) return ok;
    timed_out_ = true;
    context_.TryCancel();
    queue_.Next(&tag, &ok);
    return false;
  }

  grpc::CompletionQueue queue_;
  grpc::ClientContext& context_;
  std::unique_ptr<grpc::ClientAsyncReader<v1::WatchRunResponse>> reader_;
  bool timed_out_ = false;
  bool open_;
};

}  // namespace tablegc::client
