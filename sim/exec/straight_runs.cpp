#include "sim/exec/straight_runs.hpp"

#include <algorithm>
#include <numeric>

#include "isa/ir/imported.hpp"

namespace gpusim::sim {
namespace {

// Without timing, the clock shows the instructions executed, which a run counts ahead.
bool only_computes(const isa::Instruction& instruction) {
  const auto is_pure = [](const isa::Instruction& one) {
    return info(one.opcode).effect == isa::Effect::Pure || one.opcode == isa::Opcode::ReadFirstLane;
  };
  return !reads_clock(instruction) &&
         (instruction.imported ? std::ranges::all_of(instruction.imported->steps, is_pure) : is_pure(instruction));
}

}  // namespace

std::vector<std::uint8_t> straight_runs(const Code& code, const std::function<bool(std::uint32_t)>& ends_run) {
  std::vector<std::uint8_t> lengths(code.size() + 1);
  for (std::uint32_t pc = code.size(); pc-- > 0;) {
    if (only_computes(code.instruction(pc)) && !(ends_run && ends_run(pc)))
      lengths[pc] = static_cast<std::uint8_t>(std::min(lengths[pc + 1] + 1, UINT8_MAX));
  }
  return lengths;
}

std::vector<std::uint64_t> RunCounts::by_pc() const {
  std::vector<std::uint64_t> counts(changes_.size() - 1);
  std::partial_sum(changes_.begin(), changes_.end() - 1, counts.begin());
  return counts;
}

}  // namespace gpusim::sim
