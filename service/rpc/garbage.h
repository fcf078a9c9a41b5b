#pragma once

#include "service/core/report/families.h"
#include "tablegc/v1/table_service.pb.h"

namespace tablegc::rpc {

v1::SuggestRulesResponse ToProto(const Garbage& garbage, bool members);

}  // namespace tablegc::rpc
