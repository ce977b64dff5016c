#include "sim/run/block_dependence.hpp"

#include <algorithm>

#include "isa/ir/imported.hpp"
#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {
namespace {

// Whether a loop, or a function that one may call, holds a read for which `is_of_kind` holds.
template <class Kind>
bool repeats_a_read(const Code& code, const Kind& is_of_kind) {
  std::uint32_t loop_start = code.size();
  for (std::uint32_t pc = code.size(); pc-- > 0;) {
    const isa::Instruction& instruction = code.instruction(pc);
    if (isa::reports_failure(instruction)) continue;
    const bool branches = instruction.opcode == isa::Opcode::Branch || instruction.opcode == isa::Opcode::Jump;
    if (branches) loop_start = std::min(loop_start, code.ops[pc].target);
    const bool may_repeat = loop_start <= pc || code.origins[pc].function != 0;
    const bool reads = has_spaced_address(instruction.opcode);
    if (may_repeat && reads && !instruction.results.empty() && is_of_kind(instruction)) return true;
  }
  return false;
}

}  // namespace

bool communicates_across_blocks(const Code& code) {
  return std::ranges::any_of(code.origins,
                             [](const CodeOrigin& origin) { return communicates_across_blocks(*origin.instruction); });
}

bool blocks_may_wait_for_each_other(const Code& code) {
  return repeats_a_read(code,
                        [](const isa::Instruction& read) { return communicates_across_blocks(read) && polls(read); });
}

bool loops_may_see_other_blocks(const Code& code) {
  return repeats_a_read(code, [](const isa::Instruction& read) {
    return read.space == isa::Space::Global || read.space == isa::Space::Generic;
  });
}

bool depends_on_placement(const Code& code) {
  return std::ranges::any_of(code.origins, [](const CodeOrigin& origin) {
    const auto shows_it = [](const isa::Instruction& one) {
      return one.opcode == isa::Opcode::Allocate ||
             std::ranges::count(one.sources, isa::Operand::of(isa::Special::Sm)) != 0;
    };
    const isa::Instruction& instruction = *origin.instruction;
    return instruction.imported ? std::ranges::any_of(instruction.imported->steps, shows_it) : shows_it(instruction);
  });
}

}  // namespace gpusim::sim
