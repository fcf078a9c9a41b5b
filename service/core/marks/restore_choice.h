// Finds the tables that a restore request means.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/remedy.h"
#include "service/core/marks/restore.h"

namespace tablegc {

// The tables that a restore request resolves to, and what to tell the caller about them.
struct RestoreChoice {
  Survey survey;
  // The table in quarantine that is to get the request's new name, if there is a new name.
  Oid named = 0;
  std::vector<Oid> tables;  // All tables that are to return.
  // If no table is to return: the tables that an earlier restore has already brought back.
  std::vector<Oid> back;
  std::vector<std::string> notes;
  std::vector<std::string> failures;
  std::vector<Remedy> remedies;
};

// `loaded` has the roots of the units that have just been loaded from their archives. If there are
// any, only those units are chosen, unless the request is for a whole run.
absl::StatusOr<RestoreChoice> ChooseForRestore(ManagedDatabase& database, Transaction& transaction,
                                               const RestoreRequest& request, Oids loaded);

// Returns the tables among `tables` that are in quarantine, in order of OID.
std::vector<Oid> InQuarantine(const Survey& survey, std::vector<Oid> tables);

}  // namespace tablegc
