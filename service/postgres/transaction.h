#pragma once

#include <atomic>
#include <memory>

#include "service/core/database/database.h"
#include "service/postgres/headroom.h"
#include "service/postgres/mentions.h"
#include "service/postgres/registry.h"
#include "service/postgres/session.h"
#include "service/postgres/standbys.h"

namespace tablegc::postgres {

// The transaction borrows `standbys`, `gauge`, `mentions`, `others` and `version` from the
// database.
std::unique_ptr<Transaction> MakeTransaction(std::unique_ptr<Session> session, Standbys& standbys,
                                             HeadroomGauge& gauge, MentionReader& mentions,
                                             OtherDatabases others, std::atomic<int64_t>& version);

}  // namespace tablegc::postgres
