#pragma once

#include "absl/status/statusor.h"
#include "service/core/managed/managed_database.h"
#include "tablegc/v1/table_service.pb.h"

namespace tablegc::rpc {

// Answers a request with `archived`: one page of the dropped units that can be restored.
absl::StatusOr<v1::ListTablesResponse> ListArchived(ManagedDatabase& database,
                                                    const v1::ListTablesRequest& request);

}  // namespace tablegc::rpc
