#include "sim/exec/handlers.hpp"

#include <utility>

#include "sim/exec/meeting.hpp"
#include "sim/exec/ops/atomic.hpp"
#include "sim/exec/ops/branch.hpp"
#include "sim/exec/ops/bulk_copy.hpp"
#include "sim/exec/ops/cluster.hpp"
#include "sim/exec/ops/control.hpp"
#include "sim/exec/ops/convert.hpp"
#include "sim/exec/ops/cross_lane.hpp"
#include "sim/exec/ops/directed_float.hpp"
#include "sim/exec/ops/float.hpp"
#include "sim/exec/ops/float_steps.hpp"
#include "sim/exec/ops/integer.hpp"
#include "sim/exec/ops/load_store.hpp"
#include "sim/exec/ops/matrix.hpp"
#include "sim/exec/ops/mbarrier.hpp"
#include "sim/exec/ops/move.hpp"
#include "sim/exec/ops/runtime.hpp"
#include "sim/exec/ops/spill.hpp"
#include "sim/exec/ops/texture.hpp"
#include "sim/exec/ops/wave_matrix.hpp"
#include "sim/exec/ops/wgmma.hpp"
#include "sim/exec/x86/forms.hpp"

namespace gpusim::sim {
namespace {

using isa::Flag;
using isa::Mode;
using isa::Opcode;
using isa::Rounding;

constexpr std::uint32_t mask_if(bool holds) { return holds ? ~0U : 0; }

// The outcomes for which a comparison holds: less, equal, greater, unordered.
std::string_view outcomes_of(Mode mode) {
  switch (mode) {
    case Mode::Eq: return "=";
    case Mode::Ne: return "<>";
    case Mode::Lt: return "<";
    case Mode::Le: return "<=";
    case Mode::Gt: return ">";
    case Mode::Ge: return ">=";
    case Mode::Equ: return "=?";
    case Mode::Neu: return "<>?";
    case Mode::Ltu: return "<?";
    case Mode::Leu: return "<=?";
    case Mode::Gtu: return ">?";
    case Mode::Geu: return ">=?";
    case Mode::Ordered: return "<=>";
    case Mode::Unordered: return "?";
    default: return "";
  }
}

std::uint32_t spare_bits(isa::Type type) {
  return isa::is_integer(type) && bits_of(type) < 32 ? 32 - bits_of(type) : 0;
}

Modifiers modifiers_of(const isa::Operation& operation) {
  const auto holds_for = [&](char outcome) {
    return mask_if(outcomes_of(operation.mode).find(outcome) != std::string_view::npos);
  };
  return {.flush = mask_if(operation.flags.has(Flag::FlushToZero)),
          .saturate = mask_if(operation.flags.has(Flag::Saturate)),
          .relu = mask_if(operation.flags.has(Flag::Relu)),
          .propagate_nan = mask_if(operation.flags.has(Flag::PropagateNan)),
          .finite = mask_if(operation.flags.has(Flag::Finite)),
          .toward_zero = mask_if(operation.rounding == Rounding::Zero),
          .down = mask_if(operation.rounding == Rounding::Down),
          .up = mask_if(operation.rounding == Rounding::Up),
          .if_less = holds_for('<'),
          .if_equal = holds_for('='),
          .if_greater = holds_for('>'),
          .if_unordered = holds_for('?'),
          .spare_source_bits = spare_bits(operation.source_type),
          .spare_result_bits = spare_bits(operation.type)};
}

}  // namespace

bool prepare_operation(Op& op, const isa::Instruction& instruction, HostSimd simd) {
  op.operation = instruction;
  op.offset = instruction.offset;
  op.modifiers = modifiers_of(instruction);
  for (const auto family :
       {move_handler,       integer_handler,    directed_float_handler, float_handler,   float_step_handler,
        convert_handler,    load_store_handler, spill_handler,          atomic_handler,  texture_handler,
        cross_lane_handler, matrix_handler,     wave_matrix_handler,    wgmma_handler,   mbarrier_handler,
        bulk_copy_handler,  cluster_handler,    branch_handler,         control_handler, runtime_handler}) {
    op.run = family(instruction, simd);
    if (op.run == nullptr) continue;
    if (const Handler form = host_form(instruction, simd)) op.run = form;
    if (const Handler wrapper = volatile_handler(instruction)) op.inner = std::exchange(op.run, wrapper);
    if (meets_lanes(instruction)) op.inner = std::exchange(op.run, meet);
    return true;
  }
  return false;
}

std::uint32_t omitted_source(const isa::Instruction& instruction, std::size_t index) {
  switch (instruction.opcode) {
    case Opcode::Compare: return 1;
    case Opcode::MbarrierArrive:
    case Opcode::CopyArrive: return index == 1 ? 1 : 0;
    case Opcode::Shuffle: return index == 2 && instruction.mode != Mode::Up ? kWarpLanes - 1 : 0;
    case Opcode::Order:
    case Opcode::Vote:
    case Opcode::Ballot:
    case Opcode::Match:
    case Opcode::Reduce: return ~0U;
    default: return 0;
  }
}

SourceRef as_source(RowRef ref, const isa::Operand& operand, isa::Type type) {
  constexpr std::uint32_t kSignBit = 0x8000'0000;
  const bool is_predicate = type == isa::Type::Pred || operand.width == isa::Width::Predicate;
  return {ref, operand.absolute ? ~kSignBit : ~0U, !operand.negate ? 0 : is_predicate ? 1 : kSignBit};
}

}  // namespace gpusim::sim
