#pragma once

#include "service/core/managed/managed_database.h"

namespace tablegc {

// Restores the tables in managed schemas that their owners have asked for with tablegc.restore(). A
// request that cannot be granted is answered in the note of the table's hold, which tablegc.why()
// shows. After any other failure the request stays, and the next call tries again.
void RestoreForOwners(ManagedDatabase& database);

}  // namespace tablegc
