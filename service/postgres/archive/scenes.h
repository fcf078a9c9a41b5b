#pragma once

#include <cstdint>
#include <vector>

#include "service/postgres/archive/script.h"

namespace tablegc::postgres {

// The objects that one transaction of a rehearsal creates. Each scene is rolled back, so it has to
// create everything that its objects depend on, even if an earlier scene has created that too.
struct Scene {
  // The steps that create the scene's subjects. A subject is an object that is created with all its
  // parts, and not only as a dependency.
  std::vector<size_t> subjects;
  std::vector<size_t> steps;  // In the script's order.
  int64_t locks = 0;
};

// Every object of the units whose status is OK is the subject of a scene. A scene takes more than
// `locks` only if one object alone needs that.
std::vector<Scene> CutIntoScenes(const Script& script, int64_t locks);

}  // namespace tablegc::postgres
