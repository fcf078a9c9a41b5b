#pragma once

#include <string>

#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/grpcpp.h"
#include "tablegc/v1/collector_service.grpc.pb.h"

namespace tablegc::testing {

// Sends an empty message to `method`, which is named as "/package.Service/Method", and returns the
// status of the call.
inline grpc::StatusCode CallEmpty(const std::string& address, const std::string& method,
                                  const std::string& authorization = "") {
  const auto channel = grpc::CreateChannel(address, grpc::InsecureChannelCredentials());
  grpc::ClientContext context;
  if (!authorization.empty()) context.AddMetadata("authorization", authorization);
  v1::ResumeRequest request;
  v1::ResumeResponse response;
  // No callback is used, since ThreadSanitizer cannot see how gRPC passes one to its own thread.
  grpc::CompletionQueue queue;
  grpc::Status status;
  const auto call =
      grpc::TemplatedGenericStub<v1::ResumeRequest, v1::ResumeResponse>(channel).PrepareUnaryCall(
          &context, method, request, &queue);
  call->StartCall();
  call->Finish(&response, &status, &status);
  queue.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) continue;
  return status.error_code();
}

}  // namespace tablegc::testing
