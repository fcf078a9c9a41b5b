#pragma once

#include <string>

#include "service/core/report/families.h"
#include "tablegc/v1/table_service.pb.h"

namespace tablegc::rpc {

// With `members`, the response has every family and its members.
v1::SuggestRulesResponse ToProto(const Garbage& garbage, const std::string& database, bool members);

}  // namespace tablegc::rpc
