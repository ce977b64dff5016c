// Gives a LaneGraph's nodes the host's 16 vector registers. A value that must leave one is that whose next use is
// furthest off (Belady, 1966), and it is stored only if memory does not have it yet.
#pragma once

#include <vector>

#include "sim/exec/jit/lane_graph.hpp"

namespace gpusim::sim {

struct HostPlace {
  enum class Kind : std::uint8_t { None, Register, Row, Constant, Spill };

  Kind kind = Kind::None;
  std::uint32_t number = 0;  // a RowKey for a row, and the NodeId of a constant

  bool operator==(const HostPlace&) const = default;
};

// LaneOp::Load moves the first input to a register, and LaneOp::Store from one. Only the last input may be in memory.
// A MadReals has its result where its first input is.
struct HostInstruction {
  LaneOp op;
  HostPlace result;
  std::array<HostPlace, 3> inputs{};
  std::uint32_t immediate = 0;
};

struct HostListing {
  std::vector<HostInstruction> instructions;
  std::uint32_t spill_slots = 0;
};

// Of the nodes that the rows' last stores need.
HostListing assign_host_registers(const LaneGraph& graph);

}  // namespace gpusim::sim
