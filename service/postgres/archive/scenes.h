#pragma once

#include <cstdint>
#include <vector>

#include "service/postgres/archive/script.h"

namespace tablegc::postgres {

// What one transaction of a rehearsal makes. Since it is rolled back, it has to make all that its
// objects need, even if an earlier scene has made that too.
struct Scene {
  std::vector<size_t>
      subjects;  // The steps that create the objects that it makes with all their parts.
  std::vector<size_t> steps;  // In the script's order.
  int64_t locks = 0;
};

// Every object of the units whose status is OK is the subject of a scene. A scene takes more than
// `locks` only if one object alone needs that.
std::vector<Scene> CutIntoScenes(const Script& script, int64_t locks);

}  // namespace tablegc::postgres
