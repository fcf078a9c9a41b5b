#pragma once

#include "service/postgres/session.h"

namespace tablegc::postgres {

// The name of a CHECK constraint that only repeats a partition's bound, and that tablegc drops
// again.
inline constexpr std::string_view kBoundProof = "tablegc_bound";

// These functions implement ddl::AddBoundProof, ddl::CheckBoundProof and ddl::DropBoundProofs.
absl::Status AddBoundProof(Session& session, const Table& child, const Attachment& to);
absl::Status CheckBoundProof(Session& session, Oid child);
absl::Status DropBoundProofs(Session& session, Oids tables);

}  // namespace tablegc::postgres
