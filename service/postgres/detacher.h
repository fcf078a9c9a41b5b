#pragma once

#include <memory>

#include "service/core/database/detacher.h"
#include "service/postgres/archive/watched_connection.h"

namespace tablegc::postgres {

// Implements Database::OpenDetacher(). The result borrows `access`.
absl::StatusOr<std::unique_ptr<Detacher>> MakeDetacher(const DirectAccess& access,
                                                       DetachLimits limits);

}  // namespace tablegc::postgres
