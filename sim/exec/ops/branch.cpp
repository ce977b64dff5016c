#include "sim/exec/ops/branch.hpp"

#include <fmt/format.h>

#include "sim/exec/convergence.hpp"
#include "sim/exec/execution.hpp"
#include "sim/exec/faults.hpp"
#include "sim/exec/lanes.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

Step jump(const Op& op, Wave& wave, LaneMask) {
  if (op.target < wave.pc) count_toward_check(wave, static_cast<std::int32_t>(wave.pc - op.target));
  wave.pc = op.target;
  return Step::Plain;
}

Step branch_on_exec(const Op& op, Wave& wave, LaneMask lanes) {
  return (wave.exec != 0) != (op.sources[0].flip != 0) ? jump(op, wave, lanes) : Step::Plain;
}

Step branch_on_scalar(const Op& op, Wave& wave, LaneMask lanes) {
  return (wave.word(op.sources[0], 0) != 0) != (op.sources[0].flip != 0) ? jump(op, wave, lanes) : Step::Plain;
}

// The side that lies first in the code runs first, so a loop goes on and the lanes that leave it wait.
[[gnu::noinline]] Step diverge(const Op& op, Wave& wave, LaneMask taken) {
  if (!wave.block->execution().options().threads_apart) {
    fault(wave, first_lane(taken),
          fmt::format("takes a branch that {} do not, but this GPU's lanes share one program counter; park them first",
                      describe_lanes(wave.exec & ~taken)));
  }
  if (op.target >= wave.pc) {
    split_off(wave, taken, op.target);
    return Step::Plain;
  }
  split_off(wave, wave.exec & ~taken, wave.pc);
  return jump(op, wave, taken);
}

Step branch_on_predicate(const Op& op, Wave& wave, LaneMask lanes) {
  const LaneMask taken = lanes_where(wave, op.sources[0]);
  if (taken == 0) return Step::Plain;
  return taken == wave.exec ? jump(op, wave, lanes) : diverge(op, wave, taken);
}

std::uint32_t pc_at(const Wave& wave, int lane, std::uint64_t address) {
  const Code& code = wave.block->execution().code();
  const auto found = code.pc_at.find(address);
  if (found == code.pc_at.end())
    fault(wave, lane, fmt::format("goes to {:#x}, where there is no instruction", address));
  return found->second;
}

// Recursion can run for ever without a loop, so both kinds of jump count toward the watchdog's check.
Step jump_wave_to(const Op& op, Wave& wave, LaneMask) {
  count_toward_check(wave, 1);
  wave.pc = pc_at(wave, first_lane(wave.exec), wave.pair(op.sources[0], 0));
  return Step::Plain;
}

Step jump_lanes_to(const Op& op, Wave& wave, LaneMask lanes) {
  count_toward_check(wave, 1);
  lanes &= lanes_where(wave, op.sources[1]);
  while (lanes != 0) {
    const std::uint64_t address = wave.pair(op.sources[0], first_lane(lanes));
    const std::uint32_t target = pc_at(wave, first_lane(lanes), address);
    LaneMask same = 0;
    for_each_lane(lanes,
                  [&](int lane) { same |= wave.pair(op.sources[0], lane) == address ? LaneMask{1} << lane : 0; });
    lanes &= ~same;
    if (same == wave.exec) {
      wave.pc = target;
    } else {
      split_off(wave, same, target);
    }
  }
  return Step::Plain;
}

// Lanes whose guard is false go on without waiting.
template <class Wait>
Step wait_in(Wave& wave, LaneMask lanes, const Wait& wait) {
  if (lanes == 0) return Step::Plain;
  if (lanes != wave.exec) split_off(wave, wave.exec & ~lanes, wave.pc);
  wait();
  return Step::Plain;
}

Step wait_to_rejoin(const Op& op, Wave& wave, LaneMask lanes) {
  return wait_in(wave, lanes, [&] { rejoin(wave, op.results[0]); });
}

template <LaneGroup::State State>
Step wait_for_members(const Op& op, Wave& wave, LaneMask lanes) {
  return wait_in(wave, lanes, [&] { sync_lanes(wave, op.sources[0], State); });
}

Step leave(const Op& op, Wave& wave, LaneMask lanes) {
  lanes &= lanes_where(wave, op.sources[1]);
  if (lanes != 0) leave_convergence(wave, lanes, op.results[0]);
  return Step::Plain;
}

template <void (*Action)(Wave&)>
Step for_the_wave(const Op&, Wave& wave, LaneMask lanes) {
  if (lanes != 0) Action(wave);
  return Step::Plain;
}

Step converged(const Op& op, Wave& wave, LaneMask lanes) {
  const LaneMask members = wave.word(op.sources[0], first_lane(wave.exec)) & wave.alive;
  broadcast(op, wave, lanes, lanes_where(wave, op.sources[1]) == members ? 1 : 0);
  return Step::Plain;
}

Handler conditional_handler(const isa::Operand& condition) {
  if (condition.kind == isa::OperandKind::Exec) return branch_on_exec;
  return condition.is_register() && !is_per_wave(condition.bank) ? branch_on_predicate : branch_on_scalar;
}

bool updates_a_vector_in_place(const isa::Instruction& instruction) {
  const isa::Operand& mask = instruction.results[0];
  return mask.is_register() && mask.bank == isa::Bank::Vector && mask == instruction.sources[0];
}

}  // namespace

Handler branch_handler(const isa::Instruction& instruction, HostSimd) {
  switch (instruction.opcode) {
    case Opcode::Jump: return jump;
    case Opcode::Branch: return conditional_handler(instruction.sources[0]);
    case Opcode::JumpTo: return instruction.sources.size() == 1 ? jump_wave_to : jump_lanes_to;
    case Opcode::Rejoin: return updates_a_vector_in_place(instruction) ? wait_to_rejoin : nullptr;
    case Opcode::Leave: return updates_a_vector_in_place(instruction) ? leave : nullptr;
    case Opcode::Converge: return for_the_wave<converge>;
    case Opcode::Yield: return for_the_wave<yield_lanes>;
    case Opcode::SyncLanes: return wait_for_members<LaneGroup::State::Syncing>;
    case Opcode::SyncGroups: return wait_for_members<LaneGroup::State::SyncingApart>;
    case Opcode::BeginCollective: return wait_for_members<LaneGroup::State::Collective>;
    case Opcode::EndCollective: return for_the_wave<end_collective>;
    case Opcode::Converged: return converged;
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
