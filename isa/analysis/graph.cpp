#include "isa/analysis/graph.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dominator_tree.hpp>
#include <boost/graph/strong_components.hpp>

namespace gpusim::isa {
namespace {

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;

}  // namespace

Adjacency strong_components(const Adjacency& edges) {
  Graph graph(edges.size());
  for (std::size_t from = 0; from < edges.size(); ++from) {
    for (const std::uint32_t to : edges[from]) boost::add_edge(from, to, graph);
  }
  std::vector<std::size_t> component(edges.size());
  const std::size_t count = boost::strong_components(graph, component.data());
  Adjacency components(count);
  for (std::uint32_t node = 0; node < edges.size(); ++node) components[count - 1 - component[node]].push_back(node);
  return components;
}

Dominators::Dominators(const Function& function) {
  Graph graph(function.blocks.size());
  for (const BlockId block : function.blocks.ids()) {
    for (const BlockId successor : function.blocks[block].successors)
      boost::add_edge(index_of(block), index_of(successor), graph);
  }
  BlockMap<Graph::vertex_descriptor> parents(function.blocks.size(), Graph::null_vertex());
  boost::lengauer_tarjan_dominator_tree(
      graph, 0, boost::make_iterator_property_map(parents.begin(), boost::get(boost::vertex_index, graph)));
  for (const auto parent : parents)
    parents_.push_back(parent == Graph::null_vertex() ? kEntryBlock : static_cast<BlockId>(parent));
}

BlockId Dominators::common(BlockId a, BlockId b) const {
  while (a != b) {
    BlockId& later = a > b ? a : b;
    later = parents_[later];
  }
  return a;
}

}  // namespace gpusim::isa
