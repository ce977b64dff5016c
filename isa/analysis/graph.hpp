// Strong components and dominators.
#pragma once

#include <cstdint>
#include <vector>

#include "isa/ir/program.hpp"
#include "isa/support/flat_lists.hpp"

namespace gpusim::isa {

using NodeLists = FlatLists<std::uint32_t, std::uint32_t>;

// The strongly connected components in topological order, each sorted. Where the order is free, the target of a node's
// first edge comes last.
NodeLists strong_components(const NodeLists& edges);

class Dominators {
 public:
  // The blocks must be in canonical order (see isa/opt/control_flow.hpp).
  explicit Dominators(const Function& function);

  // The immediate dominator; the entry is its own.
  BlockId parent(BlockId block) const { return nodes_[block].parent; }
  // The nearest block that dominates both.
  BlockId common(BlockId a, BlockId b) const;

 private:
  struct Node {
    BlockId parent = kEntryBlock;
    BlockId jump = kEntryBlock;  // an ancestor at a skew-binary distance, so that a long climb takes few steps
    int depth = 0;
  };

  BlockMap<Node> nodes_;
};

}  // namespace gpusim::isa
