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

// Reads and judges the given tables. Reads the evidence that the policy requires, and also the
// evidence that `extra` asks for.
absl::StatusOr<Survey> SurveyTables(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                    Oids tables, Wanted extra = {});

// Adds tables to a survey, and judges all anew.
absl::Status SurveyMore(Transaction& transaction, Survey& survey, Oids tables, Wanted extra = {});

// Like SurveyTables(), but also reads the tables' descendants, the contents of each schema that may
// be a unit, and all members of any unit in quarantine. If anything is due, it also reads the
// partitions that are being detached from the surveyed tables.
absl::StatusOr<Survey> SurveyUnits(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                   Oids tables, Wanted extra = {});

// Like SurveyUnits(), for every table in the schemas whose names `wanted` accepts.
absl::StatusOr<Survey> SurveySchemas(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                     absl::FunctionRef<bool(std::string_view)> wanted,
                                     Wanted extra = {});

// Like SurveySchemas(), for the managed schemas and the quarantine schemas.
absl::StatusOr<Survey> SurveyManaged(Transaction& transaction,
                                     const std::shared_ptr<const Policy>& policy,
                                     Wanted extra = {});

// Adds the objects that depend on the surveyed tables, since their verdicts matter too. No existing
// verdict changes, and no added object is due.
absl::Status SurveyDependents(Transaction& transaction, Survey& survey, std::span<const Tie> ties);

// Returns the partitions that a run is detaching concurrently, or that are to be attached again.
absl::StatusOr<std::vector<MarkedTable>> FindDetaching(Store& store);

// Returns the contents of each schema among `objects`.
absl::StatusOr<std::vector<Oid>> ListContents(Catalog& catalog, Oids objects);

// Reads the marks and the time again, and judges the survey anew without reading the catalog.
absl::Status Rejudge(Store& store, Survey& survey);

// Stores the sightings that are new or have changed.
absl::Status RecordSightings(Store& store, const Survey& survey);

}  // namespace tablegc
