#pragma once

#include <span>
#include <string>

#include "service/core/units/survey_result.h"

namespace tablegc {

// Returns the JSON document that the `notify` program reads. All of the tables have one owner.
// docs/telling-owners.md has the format.
std::string WriteLetter(const std::string& database, News news, const Survey& survey,
                        std::span<const Entry* const> tables);

}  // namespace tablegc
