// DPP: the lane that each lane takes an instruction's first source from.
#pragma once

#include <optional>

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

struct LanePattern {
  Operand from;                    // the lane's number
  std::uint64_t in_range = ~0ULL;  // the lanes that have one
  std::uint64_t enabled = ~0ULL;   // by row_mask and bank_mask
  bool reads_inactive = false;
  bool reads_zero = false;  // where there is no such lane; else the result stays as it is
};

// Nothing if the instruction has no DPP control.
std::optional<LanePattern> take_lane_pattern(Translation& in);

// Within each group of 2^bits lanes, lane l takes field l of `table`; its fields have that many bits.
Operand lane_by_table(Translation& in, Operand table, std::uint32_t bits);

}  // namespace gpusim::isa::amdgcn
