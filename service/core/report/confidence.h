// Weighs the evidence for and against a suspect.
#pragma once

#include <string>
#include <vector>

#include "service/core/report/suspects.h"

namespace tablegc {

enum class Confidence : uint8_t { kLow, kMedium, kHigh };
constexpr auto NamesOf(Confidence) { return Names("low", "medium", "high"); }

struct Assessment {
  Confidence confidence = Confidence::kLow;
  // Why the confidence is not high, as clauses. The weightiest comes first.
  std::vector<std::string> doubts;
  std::string blocker;  // What would stop a sweep from taking the suspect, if anything.
  // Something shows that the suspect is wanted, so no rule is suggested for it.
  bool contradicted = false;
  bool watching_helps = false;  // Comparing the counters over time could remove a doubt.
};

// How long the suspect has to be idle for high confidence.
absl::Duration IdlenessNeededBy(const Suspect& suspect);

Assessment Assess(const Suspect& suspect, const Inventory& inventory, const Activities& activities);

}  // namespace tablegc
