// Plans and runs as text.
#pragma once

#include <string>

#include "client/cli/layout.h"
#include "common/remedy.h"
#include "tablegc/v1/collector_service.pb.h"
#include "tablegc/v1/table_service.pb.h"

namespace tablegc::cli {

// `due` and `blocked` are samples of the plan's tables.
Lines PlanView(const v1::Plan& plan, const v1::ListTablesResponse& due,
               const v1::ListTablesResponse& blocked, Reader reader);

// What to ask before running `plan`.
std::string Question(const v1::Plan& plan);

Lines RunView(const v1::Run& run, Reader reader);
Lines RunListView(const v1::ListRunsResponse& list);

// Whether a run of `plan` would do anything.
bool Acts(const v1::Plan& plan);

}  // namespace tablegc::cli
