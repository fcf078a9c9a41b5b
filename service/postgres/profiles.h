#pragma once

#include "service/core/database/profile.h"
#include "service/postgres/session.h"
#include "service/postgres/standbys.h"

namespace tablegc::postgres {

absl::StatusOr<Profiles> ReadProfilesOf(Session& session, Standbys& standbys, Oids objects);

}  // namespace tablegc::postgres
