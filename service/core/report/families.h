// Finds what looks like garbage, with no rule to go by.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "service/core/report/confidence.h"

namespace tablegc {

struct Case {
  Suspect suspect;
  Assessment assessment;
  int64_t bytes = 0;
};

// Suspects that look like garbage in the same way, and with the same confidence.
struct Family {
  const Suspect& first() const { return cases.front().suspect; }
  Confidence confidence() const { return cases.front().assessment.confidence; }

  std::string schema;      // The schema's name, or a glob if there are several. For display.
  std::deque<Case> cases;  // The largest first.
  int64_t bytes = 0;
};

struct Garbage {
  Inventory inventory;
  Activities activities;
  std::vector<Family> families;  // The largest first.
};

// A plain function of the inventory.
Garbage FindGarbage(Inventory inventory);

}  // namespace tablegc
