// Which of the machine's registers are live in imported code, and what its spills hold; for explanations.
#pragma once

#include <vector>

#include "isa/front/sass/listing.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa::sass {

// The vector registers that are live where there are most, each with the line that wrote it.
struct LivePeak {
  SourceLocation location;
  std::vector<Value> values;
};

// Sets Instruction::live. Within a function that is called, only its own registers count.
LivePeak count_live_registers(Listing& listing);

// A value for each slot of the stack that spills use. Sets Instruction::spills.
std::vector<SpilledValue> describe_spills(Listing& listing);

}  // namespace gpusim::isa::sass
