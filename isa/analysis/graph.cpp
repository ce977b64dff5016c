#include "isa/analysis/graph.hpp"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <utility>

namespace gpusim::isa {

NodeLists strong_components(const NodeLists& edges) {
  using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
  const auto nodes = static_cast<std::uint32_t>(edges.size());
  Pairs pairs;
  pairs.reserve(edges.all().size());
  for (std::uint32_t from = 0; from < nodes; ++from) {
    for (const std::uint32_t to : edges[from]) pairs.emplace_back(from, to);
  }
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_sorted, pairs.begin(), pairs.end(), nodes);
  std::vector<std::uint32_t> component(nodes);
  const std::uint32_t count = boost::strong_components(
      graph, boost::make_iterator_property_map(component.begin(), boost::get(boost::vertex_index, graph)));
  // Boost numbers a component after all that it leads to.
  Pairs members(nodes);
  for (std::uint32_t node = 0; node < nodes; ++node) members[node] = {count - 1 - component[node], node};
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
