// Graph algorithms, behind plain vectors so that Boost.Graph is compiled once.
#pragma once

#include <cstdint>
#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

using Adjacency = std::vector<std::vector<std::uint32_t>>;

// The strongly connected components in topological order, each sorted. A node's first edge leads to the latest place.
Adjacency strong_components(const Adjacency& edges);

class Dominators {
 public:
  // The blocks must be in canonical order (see passes/control_flow.hpp).
  explicit Dominators(const Function& function);

  BlockId parent(BlockId block) const { return parents_[block]; }
  BlockId common(BlockId a, BlockId b) const;

 private:
  BlockMap<BlockId> parents_;
};

}  // namespace gpusim::isa
