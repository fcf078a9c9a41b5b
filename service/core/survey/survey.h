#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "service/core/database/database.h"
#include "service/core/units/survey_result.h"

namespace tablegc {

// Reads the time and the stored configurations into the survey, and judges nothing.
absl::Status ReadControl(Store& store, Survey& survey);

// Reads and judges the given tables. It reads the evidence that the policy needs, and `extra`.
absl::StatusOr<Survey> SurveyTables(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                    Oids tables, Wanted extra = {});

// Adds tables to a survey, and judges all anew.
absl::Status SurveyMore(Transaction& transaction, Survey& survey, Oids tables, Wanted extra = {});

// Like SurveyTables(), with the tables' descendants, the contents of those schemas that may be
// units, and the whole of any unit in quarantine.
absl::StatusOr<Survey> SurveyUnits(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                   Oids tables, Wanted extra = {});

// The same for every table in the schemas whose name `wanted` accepts.
absl::StatusOr<Survey> SurveySchemas(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                     absl::FunctionRef<bool(std::string_view)> wanted,
                                     Wanted extra = {});

// The same for the managed schemas and the quarantine.
absl::StatusOr<Survey> SurveyManaged(Transaction& transaction,
                                     const std::shared_ptr<const Policy>& policy,
                                     Wanted extra = {});

// Adds the tables that need the surveyed ones, since their verdicts matter too. No verdict
// changes, and none of the added tables is due.
absl::Status SurveyDependents(Transaction& transaction, Survey& survey, std::span<const Tie> ties);

// The objects in those of `objects` that are schemas.
absl::StatusOr<std::vector<Oid>> ListContents(Catalog& catalog, Oids objects);

// Reads the marks and the time again, and judges anew on the catalog facts that it already has.
absl::Status Rejudge(Store& store, Survey& survey);

// Stores the sightings that are new or have changed.
absl::Status RecordSightings(Store& store, const Survey& survey);

}  // namespace tablegc
