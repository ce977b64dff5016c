// How many instructions lie between a block's entry and the next read of a value: for each value that is live there,
// and behind each operand.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"

namespace gpusim::isa {

using Distance = std::int64_t;
inline constexpr Distance kNever = Distance{1} << 50;
inline constexpr Distance kLoopExit = Distance{1} << 24;

// One value of an instruction's Demand.
struct Use {
  enum class Kind : std::uint8_t { Read, Kept, Written };

  Distance next = kNever;  // of the first read behind it
  ValueId value{};
  std::uint32_t position = 0;  // of the instruction
  Kind kind = Kind::Read;
  bool joined = false;  // it continues the tuple of the use before it
};

// The distances at one block's entry, which may be those of a later block, each that much further.
struct EntryDistances {
  const Distance* shared = nullptr;
  Distance further = 0;

  Distance operator[](std::size_t index) const { return std::min(kNever, shared[index] + further); }
};

class NextUses {
 public:
  // With `loop_weights`, leaving a loop counts as kLoopExit instructions.
  NextUses(const Function& function, Bank bank, const Loops& loops, const Liveness& liveness, bool loop_weights);
  NextUses(const NextUses&) = delete;
  NextUses& operator=(const NextUses&) = delete;

  // Parallel to liveness.in.
  EntryDistances at_entry(BlockId block) const { return at_entry_[block]; }
  // In order, with an instruction's results behind what it reads and keeps.
  std::span<const Use> in(BlockId block) const { return uses_[block]; }

 private:
  BlockLists<Use> uses_;
  BlockLists<Distance> distances_;  // none for a block that shares another's
  BlockMap<EntryDistances> at_entry_;
};

}  // namespace gpusim::isa
