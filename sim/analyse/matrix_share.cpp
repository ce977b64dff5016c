#include "sim/analyse/matrix_share.hpp"

#include "sim/exec/code.hpp"
#include "sim/timing/matrix_unit.hpp"

namespace gpusim::sim {

double matrix_share(const Arch& arch, const Build& build, const Timing& timing) {
  const std::vector<CodeOrigin> origins = code_origins(build.compiled.program);
  double busy = 0;
  for (std::size_t pc = 0; pc < timing.counters.instructions.size(); ++pc) {
    const isa::Instruction& instruction = *origins[pc].instruction;
    if (!is_matrix_product(instruction.opcode)) continue;
    const double cycles = is_wgmma(instruction.opcode)
                              ? product_work(arch, instruction, instruction.results.size()).pipe.cycles().real()
                              : arch.target.cost(instruction).interval;
    busy += cycles * static_cast<double>(timing.counters.instructions[pc].executions);
  }
  return busy / (timing.cycles.real() * arch.sms * arch.target.simds);
}

}  // namespace gpusim::sim
