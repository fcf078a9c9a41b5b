#include "service/core/plan/components.h"

#include <algorithm>
#include <limits>

namespace tablegc {

// Tarjan's algorithm, with an explicit stack.
void ForEachStrongComponent(int nodes, absl::FunctionRef<std::span<const int>(int)> edges_of,
                            absl::FunctionRef<void(std::span<const int>)> emit) {
  constexpr int kUnseen = -1;
  constexpr int kEmitted = std::numeric_limits<int>::max();
  struct Visit {
    int node;
    int position;  // In `open`.
    size_t next_edge;
  };
  // For each node, the lowest position in `open` that can be reached from the node.
  std::vector<int> low(nodes, kUnseen);
  std::vector<int> open;
  std::vector<Visit> path;

  const auto enter = [&](int node) {
    low[node] = static_cast<int>(open.size());
    path.push_back({node, low[node], 0});
    open.push_back(node);
  };
  for (int root = 0; root < nodes; ++root) {
    if (low[root] == kUnseen) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (const std::span<const int> edges = edges_of(visit.node); visit.next_edge < edges.size()) {
        const int target = edges[visit.next_edge];
        if (low[target] == kUnseen) {
          enter(target);
        } else {
          low[visit.node] = std::min(low[visit.node], low[target]);
          ++visit.next_edge;
        }
        continue;
      }
      if (low[visit.node] == visit.position) {
        const auto component = std::span(open).subspan(visit.position);
        for (int member : component) low[member] = kEmitted;
        emit(component);
        open.resize(visit.position);
      }
      path.pop_back();
    }
  }
}

}  // namespace tablegc
