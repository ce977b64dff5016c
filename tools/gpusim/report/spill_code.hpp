// Spill code by where it puts its values. Only memory counts as a spill in reports; a move to an AGPR is not one.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/analyse/record.hpp"
#include "sim/run/simulate.hpp"

namespace gpusim::report {

enum class SpillKind : std::uint8_t { Memory, Registers, Recomputed };

// None for an instruction that is not spill code.
std::optional<SpillKind> spill_kind(const isa::Function& function, const isa::Instruction& instruction);

// `spill_code` and `spill_registers` of `Point` in page/types.d.ts.
sim::Record spill_code_record(const sim::Arch& arch, const sim::Result& result);

}  // namespace gpusim::report
