#include "isa/analysis/graph.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace gpusim::isa {

// Tarjan's algorithm, with a stack of its own, since a path may be as long as the function.
NodeLists strong_components(const NodeLists& edges) {
  constexpr std::uint32_t kUnseen = 0;
  constexpr std::uint32_t kFinished = std::numeric_limits<std::uint32_t>::max();
  struct Visit {
    std::uint32_t node;
    std::uint32_t next_edge;
    std::uint32_t lowest;  // the least depth in `open` that it reaches
  };
  std::vector<std::uint32_t> depths(edges.size(), kUnseen);  // in `open`, from 1
  std::vector<std::uint32_t> open;
  std::vector<Visit> path;
  NodeLists finished;
  finished.reserve(edges.size());
  const auto enter = [&](std::uint32_t node) {
    open.push_back(node);
    depths[node] = static_cast<std::uint32_t>(open.size());
    path.push_back({node, edges.start_of(node), depths[node]});
  };
  for (std::uint32_t root = 0; root < edges.size(); ++root) {
    if (depths[root] == kUnseen) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next_edge != edges.end_of(visit.node)) {
        const std::uint32_t to = edges.all()[visit.next_edge++];
        if (depths[to] == kUnseen) {
          enter(to);
        } else {
          visit.lowest = std::min(visit.lowest, depths[to]);
        }
        continue;
      }
      const Visit done = visit;
      path.pop_back();
      if (done.lowest < depths[done.node]) {
        path.back().lowest = std::min(path.back().lowest, done.lowest);
        continue;
      }
      for (; open.size() >= done.lowest; open.pop_back()) {
        finished.add(open.back());
        depths[open.back()] = kFinished;
      }
      finished.close_list();
    }
  }
  // A component is finished after all that it leads to.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> members(edges.size());
  const auto count = static_cast<std::uint32_t>(finished.size());
  for (std::uint32_t index = 0; index < count; ++index) {
    for (const std::uint32_t node : finished[index]) members[node] = {count - 1 - index, node};
  }
  return {count, members};
}

// In canonical order a block's dominators are settled by its earlier predecessors, since a loop has only one entry.
Dominators::Dominators(const Function& function) : nodes_{Node{}} {
  for (const BlockId block : IdRange(next_block(kEntryBlock), function.blocks.end_id())) {
    BlockId above = kNoBlock;
    for (const BlockId from : function.blocks[block].predecessors) {
      if (from < block) above = above == kNoBlock ? from : common(above, from);
    }
    const Node& near = nodes_[above];
    const Node& far = nodes_[near.jump];
    const bool doubles = near.depth - far.depth == far.depth - nodes_[far.jump].depth;
    nodes_.push_back({above, doubles ? far.jump : above, near.depth + 1});
  }
}

BlockId Dominators::common(BlockId a, BlockId b) const {
  while (a != b) {
    if (a < b) std::swap(a, b);
    a = nodes_[a].jump >= b ? nodes_[a].jump : nodes_[a].parent;
  }
  return a;
}

}  // namespace gpusim::isa
