#pragma once

#include <string>

#include "service/core/database/expectation.h"
#include "service/postgres/registry.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// These implement Transaction::Expect() and Transaction::TakeSeals().
absl::Status CheckExpectation(Session& session, PostgresRegistry& registry,
                              const Expectation& condition, const std::string& otherwise);
absl::StatusOr<Seals> ReadSeals(Session& session, const SealScope& scope);

}  // namespace tablegc::postgres
