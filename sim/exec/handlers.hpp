// Chooses the function that executes an instruction, from the families in ops/.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Fills in all of an Op that does not depend on where its operands lie. False if the operation has no meaning.
bool prepare_operation(Op& op, const isa::Instruction& instruction, HostSimd simd);

// What a source that is left out stands for.
std::uint32_t omitted_source(const isa::Instruction& instruction, std::size_t index);

// Applies the `negate` and `absolute` of an operand that is read at this type.
SourceRef as_source(RowRef ref, const isa::Operand& operand, isa::Type type);

}  // namespace gpusim::sim
