// A scheduling region: the instructions of one block that may be reordered, and their dependence graph.
#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "isa/analysis/liveness.hpp"
#include "isa/options/budget.hpp"
#include "isa/support/small_vector.hpp"
#include "isa/target/target.hpp"

namespace gpusim::isa {

// An index into Region::nodes, which are in source order.
using NodeId = int;
inline constexpr NodeId kNoNode = -1;
using Order = std::vector<NodeId>;

struct Dependence {
  NodeId node;
  int latency;
};

struct Node {
  SmallVector<Dependence, 3> successors;
  SmallVector<NodeId, 4> predecessors;
  SmallVector<int, 4> reads;  // indices into Region::values, each once
  SmallVector<int, 2> writes;
  int issue_cycles = 1;
  int temporaries = 0;        // vector registers that it takes beside its results
  int latency = 1;            // for a load, the lead that the compiler tries to give it
  bool is_side_work = false;  // arithmetic beside wgmmas that does not come of their results: addresses and masks
};

struct RegionValue {
  Bank bank = Bank::Vector;
  bool is_live_in = false;
  bool is_live_out = false;
  bool in_tuple = false;
  SmallVector<NodeId, 4> readers;
};

struct Region {
  std::size_t first = 0;  // the position of node 0 in its block
  std::vector<Node> nodes;
  std::vector<RegionValue> values;  // without those that only pass through
  BankCounts live_in{};             // with the values that only pass through
  int constants = 0;  // the live-in vector values that it does not read, and that the spiller can rematerialize
  // Predicates past this many count as the vector registers that they are spilled to. Set only beside wgmmas, whose
  // operands leave few.
  int predicates = std::numeric_limits<int>::max();
};

// Builds regions when they are asked for, in any order but each only once. The function must be in SSA form.
class RegionBuilder {
 public:
  // `liveness` must be that of all values.
  RegionBuilder(const Function& function, const Liveness& liveness, const Target& target, const CompilerHabits& habits);
  ~RegionBuilder();

  Region build(BlockId block);

 private:
  class State;
  std::unique_ptr<State> state_;
};

// For each position in the order, the registers live after it. Its temporaries and unread results count there too.
std::vector<BankCounts> pressure_along(const Region& region, const Order& order);

// Cycles that one wave would take to issue the nodes in this order, and to have what later blocks read.
long estimate_cycles(const Region& region, const Order& order);

}  // namespace gpusim::isa
