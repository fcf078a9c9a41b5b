#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "service/rpc/api.h"
#include "service/rpc/backing.h"
#include "service/rpc/local_peer.h"
#include "service/rpc/work_queue.h"

namespace tablegc::rpc {

// The way in for every call. It admits the call by its headers, queues the call in its method's
// lane, and counts the outcome. Thread-safe. Borrows the backing.
class Dispatcher {
 public:
  explicit Dispatcher(const Backing& backing);

  // Call this once, before the first call.
  void SetListeners(const std::vector<std::string>& addresses, const std::vector<int>& ports);

  // Begin() takes a call whose headers have arrived, and End() a call that has been answered or
  // cancelled. Neither blocks.
  void Begin(const std::shared_ptr<Exchange>& exchange);
  void End(const std::shared_ptr<Exchange>& exchange);

  // Waits for the calls that are running.
  void Join();

 private:
  const Method* MethodOf(Exchange& exchange) const;
  void Serve(const std::shared_ptr<Exchange>& exchange, const Method& method, const Call& call);
  // Counts and logs the outcome, and returns the status to send.
  grpc::Status Conclude(Exchange& exchange, const Method& method, const Call& call,
                        const absl::Status& status);
  enum class Refusal { kOneOfFew, kPartOfFlood };
  // Counts a call that is refused for its token or its role, or that names an unknown method.
  Refusal CountRefusal(const grpc::ServerContext& context);
  void KeepOpen(const std::shared_ptr<Exchange>& exchange);

  const Backing& backing_;
  Api api_;
  std::vector<Endpoint> listeners_;
  std::map<Lane, WorkQueue> lanes_;

  std::mutex mutex_;                                // Guards what follows.
  std::list<std::shared_ptr<Exchange>> left_open_;  // Streams without a thread, oldest first.
  absl::Time counting_since_;
  int refusals_ = 0;  // Since `counting_since_`.
};

}  // namespace tablegc::rpc
