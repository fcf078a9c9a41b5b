#pragma once

#include "absl/status/statusor.h"
#include "service/postgres/session.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {

inline constexpr int64_t kVersion = sql::kMigrations.size();

// Returns the version of the `tablegc` schema, or 0 if the schema does not exist. Returns an error
// if this program may not use the schema.
// With `to_read`, a role that can only read need not own the schema.
absl::StatusOr<int64_t> StoredVersion(Session& session, bool to_read);

// Creates the schema, or applies the migrations that it lacks. Instances take turns.
absl::Status Migrate(Session& session, bool acknowledge_publications);

}  // namespace tablegc::postgres
