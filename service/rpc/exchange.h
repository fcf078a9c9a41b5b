#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "google/protobuf/message.h"
#include "grpcpp/generic/async_generic_service.h"

namespace tablegc::rpc {

// The tag of an asynchronous gRPC operation. When the operation ends, the polling thread calls this
// function once, and then deletes it.
//
// gRPC orders the tag's creation before that call, but by locks that ThreadSanitizer cannot see. So
// the tag also publishes itself through an atomic pointer.
class Completion {
 public:
  explicit Completion(std::function<void(bool ok)> function) : function_(std::move(function)) {
    published_.store(&function_, std::memory_order_release);
  }
  void operator()(bool ok) const { (*published_.load(std::memory_order_acquire))(ok); }

 private:
  const std::function<void(bool ok)> function_;
  std::atomic<const std::function<void(bool ok)>*> published_;
};

// One gRPC call. When it is accepted, only its headers have been read, so it can be refused before
// its message takes any memory or it gets a thread.
//
// Read(), Write() and Finish() block, so the thread that polls the completion queue must not call
// them. They are for one thread at a time. The other methods are thread-safe.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  using Listener = std::function<void(const std::shared_ptr<Exchange>&)>;

  // Asks for the next call. `on_start` gets that call, or null if the server has shut down.
  // `on_end` gets the call once it has been answered or cancelled.
  static void Accept(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue,
                     Listener on_start, Listener on_end);

  grpc::GenericServerContext& context() { return context_; }
  // True once the call has ended. Before it has been answered, that means that the caller has gone.
  const std::atomic<bool>& ended() const { return ended_; }

  // Returns nothing if the client sends no further message. Cancels the call if `patience` runs
  // out.
  std::optional<std::string> Read(absl::Duration patience);
  // Write() and Finish() cancel the call if the client does not take the message in time.
  bool Write(const google::protobuf::Message& message);
  void Finish(const grpc::Status& status, const google::protobuf::Message* response);

  // Says that the call is not to be finished, although its thread is done with it.
  void LeaveOpen() { left_open_ = true; }
  bool left_open() const { return left_open_; }

  // Ends the call with an error, and does not block.
  void Refuse(const grpc::Status& status);
  void Cancel() { context_.TryCancel(); }

 private:
  // Passes a tag to `start`, which must begin one operation, and waits for that operation.
  bool Await(absl::Duration patience, const std::function<void(void* tag)>& start);

  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter stream_{&context_};
  std::atomic<bool> ended_ = false;
  std::atomic<bool> left_open_ = false;

  std::mutex mutex_;  // Guards `completed_`.
  std::condition_variable changed_;
  std::optional<bool> completed_;  // The result of the operation under way.
};

}  // namespace tablegc::rpc
