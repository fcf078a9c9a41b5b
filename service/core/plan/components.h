#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"

namespace tablegc {

// Visits the strongly connected components of a graph whose nodes are 0 to `nodes` - 1. A component
// is emitted after all the components to which it has an edge. The function does not recurse, so
// paths may be of any length.
void ForEachStrongComponent(int nodes, absl::FunctionRef<std::span<const int>(int)> edges_of,
                            absl::FunctionRef<void(std::span<const int>)> emit);

inline void ForEachStrongComponent(const std::vector<std::vector<int>>& edges,
                                   absl::FunctionRef<void(std::span<const int>)> emit) {
  ForEachStrongComponent(
      static_cast<int>(edges.size()), [&](int node) { return std::span(edges[node]); }, emit);
}

}  // namespace tablegc
