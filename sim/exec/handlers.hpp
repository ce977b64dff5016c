// Chooses the function that executes an instruction. Each family gives nullptr for what is not its own.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

Handler move_handler(const isa::Instruction& instruction, HostSimd simd);
Handler integer_handler(const isa::Instruction& instruction, HostSimd simd);
Handler float_handler(const isa::Instruction& instruction, HostSimd simd);
Handler convert_handler(const isa::Instruction& instruction, HostSimd simd);
Handler load_store_handler(const isa::Instruction& instruction, HostSimd simd);
Handler spill_handler(const isa::Instruction& instruction, HostSimd simd);
Handler atomic_handler(const isa::Instruction& instruction, HostSimd simd);
Handler texture_handler(const isa::Instruction& instruction, HostSimd simd);
Handler cross_lane_handler(const isa::Instruction& instruction, HostSimd simd);
Handler matrix_handler(const isa::Instruction& instruction, HostSimd simd);
Handler control_handler(const isa::Instruction& instruction, HostSimd simd);
Handler runtime_handler(const isa::Instruction& instruction, HostSimd simd);

// Fills in all of an Op that does not depend on where its operands lie. False if the operation has no meaning.
bool prepare_operation(Op& op, const isa::Instruction& instruction, HostSimd simd);

// What a source that is left out stands for.
std::uint32_t omitted_source(const isa::Instruction& instruction, std::size_t index);

// Applies the `negate` and `absolute` of an operand that is read at this type.
Source as_source(Slot slot, const isa::Operand& operand, isa::Type type);

}  // namespace gpusim::sim
