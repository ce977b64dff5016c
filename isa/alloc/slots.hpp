// Addresses for spill slots, and the instructions that reach them.
#pragma once

#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Storage for spill slots, which take a word each.
struct SpillArea {
  SpillRoute route = SpillRoute::Scratch;
  int capacity = 0;
  int base = 0;    // its first register, or its offset in bytes
  int stride = 4;  // bytes from one word to the next
  int used = 0;    // set by place_slots
};

struct SlotRules {
  int wave_size = 32;
  int widest_access = 1;  // in words
  int max_alignment = 1;  // of the registers in one access
  bool reuse = true;
};

// Gives every slot value a word in the first area that has room, the hottest first, and rewrites the moves to and from
// it. The last area must have room for all.
void place_slots(Function& function, const SlotRules& rules, std::vector<SpillArea>& areas);

// Joins neighbouring scratch spills, or reloads, of adjacent registers and words.
void widen_spills(Function& function, const SlotRules& rules);

}  // namespace gpusim::isa
