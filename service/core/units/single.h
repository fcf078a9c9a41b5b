// The unit that is one table or one view. Every entry that no other shape claims is such a unit.
#pragma once

#include "service/core/units/unit.h"

namespace tablegc {

inline Handling HandlingOfSingle(const Table& table) {
  return {
      .transport = table.parents.empty() ? Transport::kMoved : Transport::kDetachedAndMoved,
      .drop_turn = table.kind == Kind::kTable ? DropTurn::kAsPlanned : DropTurn::kByDependencies};
}

}  // namespace tablegc
