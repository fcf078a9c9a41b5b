#pragma once

#include <vector>

#include "google/protobuf/descriptor.h"
#include "tablegc/v1/collector_service.pb.h"
#include "tablegc/v1/sandbox_service.pb.h"
#include "tablegc/v1/table_service.pb.h"

namespace tablegc::testing {

// Returns the descriptors of the API's .proto files, as compiled into this program.
inline std::vector<const google::protobuf::FileDescriptor*> ApiFiles() {
  return {v1::Table::descriptor()->file(), v1::Run::descriptor()->file(),
          v1::GetStatusRequest::descriptor()->file(), v1::ListTablesRequest::descriptor()->file(),
          v1::CreateTablesRequest::descriptor()->file()};
}

}  // namespace tablegc::testing
