// Turns the API's remedies into sentences that use the terms of the command line.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/remedy.h"
#include "tablegc/v1/table.pb.h"

namespace tablegc::cli {

// A sentence for each remedy. A kind that is newer than this program gets none.
std::vector<std::string> InWords(const google::protobuf::RepeatedPtrField<v1::Remedy>& remedies,
                                 Reader reader);

std::string InWords(const v1::Advice& advice, Reader reader);
std::string InWords(const absl::Status& error, Reader reader);

// For a Table or a SetAside.
std::string ExplanationOf(const auto& table, Reader reader) {
  return table.has_advice() ? InWords(table.advice(), reader) : table.explanation();
}

}  // namespace tablegc::cli
