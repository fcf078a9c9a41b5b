#pragma once

#include <future>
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
  std::promise<grpc::StatusCode> code;
  grpc::TemplatedGenericStub<v1::ResumeRequest, v1::ResumeResponse>(channel).UnaryCall(
      &context, method, {}, &request, &response,
      [&](const grpc::Status& status) { code.set_value(status.error_code()); });
  return code.get_future().get();
}

}  // namespace tablegc::testing
