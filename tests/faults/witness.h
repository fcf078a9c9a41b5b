#pragma once

#include "tests/faults/history.h"
#include "tests/support/postgres_server.h"

namespace tablegc::testing {

// Installs triggers that record each action of role `gc` in the transaction that performs the
// action. Requires a superuser, the `tablegc` schema, and track_commit_timestamp.
void InstallWitness(Sql& admin);

// The evidence counts as garbage tablegc's probe tables, and any table named tmp_* or old_* in
// `scratch` or in quarantine.
Evidence ReadEvidence(Sql& admin);

}  // namespace tablegc::testing
