#include "sim/exec/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "isa/ir/imported.hpp"
#include "sim/exec/execution.hpp"
#include "sim/exec/faults.hpp"

namespace gpusim::sim {

Step run_steps(const Op& op, Wave& wave, LaneMask lanes) {
  Step result = Step::Plain;
  const bool is_guarded = op.masking == Masking::Guarded;
  if (is_guarded && lanes == 0) return result;
  for (const Op& one : op.steps) {
    const LaneMask own = one.masking == Masking::Exec     ? lanes
                         : one.masking == Masking::Scalar ? kWholeWarp
                                                          : lanes & lanes_where(wave, one.guard);
    if (&one == &op.steps[op.principal]) {
      result = one.run(one, wave, own);
    } else if (is_guarded) {
      // A step that looks across the active lanes must see only those whose guard holds.
      const LaneMask active = std::exchange(wave.exec, lanes);
      one.run(one, wave, own);
      wave.exec = active;
    } else {
      one.run(one, wave, own);
    }
    if (one.operation.opcode == isa::Opcode::SetExec) lanes = wave.exec;
  }
  return result;
}

Step run_plain_steps(const Op& op, Wave& wave, LaneMask lanes) {
  const Op* const principal = &op.steps[op.principal];
  Step result = Step::Plain;
  for (const Op& one : op.steps) {
    const Step taken = one.run(one, wave, lanes);
    result = &one == principal ? taken : result;
  }
  return result;
}

bool has_plain_steps(const Op& op) {
  const auto is_plain = [](const Op& one) {
    return one.masking == Masking::Exec && one.operation.opcode != isa::Opcode::SetExec;
  };
  return op.masking == Masking::Exec && std::ranges::all_of(op.steps, is_plain);
}

Step refuse_unwaited_source(const Op&, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  const isa::Imported& imported = *wave.block->execution().code().instruction(wave.pc - 1).imported;
  throw KernelFault(blame_instruction(wave, fmt::format("'{}' at {:#x} reads {} before any wait for its result",
                                                        imported.text, imported.offset, imported.unwaited)));
}

}  // namespace gpusim::sim
