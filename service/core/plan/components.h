#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"

namespace tablegc {

// Visits the strongly connected components of a graph whose nodes are 0 to edges.size() - 1. A
// component is emitted after all the components to which it has an edge. The function does not
// recurse, so paths may be of any length.
void ForEachStrongComponent(const std::vector<std::vector<int>>& edges,
                            absl::FunctionRef<void(std::span<const int>)> emit);

}  // namespace tablegc
