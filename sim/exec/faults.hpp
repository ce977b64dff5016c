// What users are told when their kernel goes wrong.
#pragma once

#include <string>
#include <string_view>

#include "isa/support/error.hpp"
#include "sim/exec/wave.hpp"

namespace gpusim::sim {

class Execution;

// The message, with the place and the text of the instruction that the wave has just begun.
std::string blame_instruction(const Wave& wave, std::string_view message);
// The same for a wave that is between instructions: the one that it runs next, or the barrier that holds it.
std::string blame_next_instruction(const Wave& wave, std::string_view message);

// Throws a KernelFault that blames the begun instruction: "thread n (x, y, z) of block (x, y, z) ", then `what`.
[[noreturn]] void fault(const Wave& wave, int lane, std::string_view what, FaultKind kind = FaultKind::Other);

// Says why the access is outside its space, or misaligned.
[[noreturn]] void memory_fault(const Op& op, const Wave& wave, int lane, isa::Space space, std::uint64_t address,
                               std::uint32_t bytes);

// A clause such as "outside the block's 1024 bytes of shared memory".
std::string why_outside(const Wave& wave, isa::Space space, std::uint64_t address);

// Its file and line.
std::string describe_instruction(const Execution& execution, std::uint32_t pc);

// A line for each live wave: what it waits for, or where it loops.
std::string describe_waves(const ThreadBlock& block, const Wave* executing = nullptr);

// "lane 3", or "lanes 1-4, 7".
std::string describe_lanes(LaneMask lanes);
std::string describe_block(const ThreadBlock& block);

}  // namespace gpusim::sim
