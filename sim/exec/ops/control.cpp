#include "sim/exec/ops/control.hpp"

#include <fmt/format.h>

#include "sim/exec/convergence.hpp"
#include "sim/exec/execution.hpp"
#include "sim/exec/faults.hpp"
#include "sim/exec/lanes.hpp"
#include "sim/exec/stack.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

Step nothing(const Op&, Wave&, LaneMask) { return Step::Plain; }

LaneMask saved_mask(const Op& op, const Wave& wave) {
  return bits_of(op.operation.type) == 64 ? wave.pair(op.sources[0], 0) : wave.word(op.sources[0], 0);
}

Step park(const Op& op, Wave& wave, LaneMask) {
  const LaneMask leaving = lanes_where(wave, op.sources[1]);
  broadcast(op, wave, kWholeWarp, saved_mask(op, wave) | leaving);
  wave.exec &= ~leaving;
  return Step::Plain;
}

Step resume(const Op& op, Wave& wave, LaneMask) {
  wave.exec |= saved_mask(op, wave) & wave.alive;
  return Step::Plain;
}

Step get_exec(const Op& op, Wave& wave, LaneMask lanes) {
  broadcast(op, wave, lanes, wave.exec);
  return Step::Plain;
}

// Lanes past the end of the block may be switched on: code that saves whole registers does so.
Step set_exec(const Op& op, Wave& wave, LaneMask) {
  wave.exec = saved_mask(op, wave) & first_lanes(static_cast<int>(wave.warps) * kWarpLanes);
  return Step::Plain;
}

Step in_mask(const Op& op, Wave& wave, LaneMask lanes) {
  const LaneMask set = saved_mask(op, wave);
  for_each_half(lanes, [&](int half, std::uint32_t mask) {
    Row truths;
    for (int lane = 0; lane < kWarpLanes; ++lane) truths.lanes[lane] = lane_selector(half_of(set, half), lane) & 1;
    write_row(wave.row(op.results[0], half), truths, mask);
  });
  return Step::Plain;
}

Step end_some(Wave& wave, LaneMask leaving) {
  wave.block->end_lanes(wave, leaving);
  if (wave.state == WaveState::Ended) return Step::Ended;
  if (wave.exec == 0 && is_diverged(wave)) switch_group(wave);
  return wave.block->released() == 0 ? Step::Plain : Step::Barrier;
}

Step exit_lanes(const Op& op, Wave& wave, LaneMask lanes) {
  const LaneMask leaving = lanes & lanes_where(wave, op.sources[0]);
  return leaving == 0 ? Step::Plain : end_some(wave, leaving);
}

Step end(const Op&, Wave& wave, LaneMask) {
  if (const LaneMask parked = wave.alive & ~wave.exec & ~lanes_in_groups(wave); parked != 0) {
    fault(wave, first_lane(parked), "is still parked when its wave ends; resume it, or let it exit, first");
  }
  return end_some(wave, wave.exec);
}

Step call(const Op& op, Wave& wave, LaneMask lanes) {
  if (wave.exec == 0 || lanes == 0) return Step::Plain;
  const Execution& execution = wave.block->execution();
  const std::vector<isa::Function>& functions = execution.program().functions;
  const int lane = first_lane(wave.exec);
  const std::uint64_t address = wave.pair(op.sources[0], lane);
  const auto found = execution.code().callable.find(address);
  if (found == execution.code().callable.end())
    fault(wave, lane, fmt::format("calls {:#x}, which is not a function", address));
  const std::uint32_t callee = found->second;
  if (wave.calls.size() == kMaxCallDepth)
    fault(wave, lane, fmt::format("nests calls more than {} deep; recursion must end sooner", kMaxCallDepth));
  const std::uint64_t frame =
      std::uint64_t{wave.frame} + functions[execution.code().origins[wave.pc - 1].function].resources.frame_bytes;
  reserve_stack(wave, frame + functions[callee].resources.frame_bytes);
  wave.calls.push_back({wave.pc, wave.frame});
  wave.frame = frame;
  wave.stack_top = wave.frame + addressable_bytes(functions[callee]);
  // Recursion can run for ever without a loop.
  count_toward_check(wave, 1);
  wave.pc = execution.code().entries[callee];
  return Step::Plain;
}

Step leave_function(const Op&, Wave& wave, LaneMask) {
  const Execution& execution = wave.block->execution();
  wave.frame = wave.calls.back().frame;
  wave.pc = wave.calls.back().return_pc;
  wave.stack_top =
      wave.frame + addressable_bytes(execution.program().functions[execution.code().origins[wave.pc].function]);
  wave.calls.pop_back();
  return Step::Plain;
}

Step trap(const Op&, Wave& wave, LaneMask lanes) {
  if (lanes != 0) fault(wave, first_lane(lanes), "executed a trap");
  return Step::Plain;
}

Step commit_thread_copies(const Op&, Wave& wave, LaneMask lanes) {
  if (lanes != 0) wave.block->thread_copies.commit(wave.index);
  return Step::Plain;
}

Step wait_for_thread_copies(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes != 0) wave.block->thread_copies.wait(wave.index, wave.word(op.sources[0], first_lane(lanes)));
  return Step::Plain;
}

Step take_role(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  if (lanes != wave.alive)
    fault(wave, first_lane(lanes), "took a role with a budget while other lanes of its wave did not");
  wave.block->set_registers(wave, wave.word(op.sources[0], 0));
  return Step::Barrier;
}

template <Opcode Kind>
Step barrier(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  if (is_diverged(wave)) {
    gather_for_barrier(wave);
    return Step::Plain;
  }
  constexpr std::size_t kFirst = isa::barrier_source(Kind);
  const int lane = first_lane(lanes);
  const std::uint32_t number = wave.word(op.sources[kFirst], lane);
  const std::uint32_t threads = wave.word(op.sources[kFirst + 1], lane);
  if (number >= isa::kBarriers)
    fault(wave, lane, fmt::format("names barrier {}; they go up to {}", number, isa::kBarriers - 1));
  if (threads % kWarpLanes != 0) {
    fault(wave, lane, fmt::format("waits for {} threads at a barrier, which is not a multiple of 32", threads));
  }
  part_after_barrier(wave);
  if (Kind == Opcode::BarrierReduce) {
    wave.block->vote(number, lanes & wave.exec, lanes & lanes_where(wave, op.sources[0]));
    for (const LaneGroup& group : wave.divergence.groups) {
      const LaneMask active = std::exchange(wave.exec, group.lanes);
      wave.block->vote(number, group.lanes, lanes_where(wave, wave.ops[group.pc - 1].sources[0]));
      wave.exec = active;
    }
  }
  wave.block->arrive(wave, number, threads, Kind != Opcode::BarrierArrive);
  return Step::Barrier;
}

}  // namespace

Handler control_handler(const isa::Instruction& instruction, HostSimd simd) {
  switch (instruction.opcode) {
    case Opcode::Park: return version_for<park>(simd);
    case Opcode::Resume: return resume;
    case Opcode::GetExec: return version_for<get_exec>(simd);
    case Opcode::SetExec: return set_exec;
    case Opcode::InMask: return version_for<in_mask>(simd);
    case Opcode::Exit: return exit_lanes;
    case Opcode::End: return end;
    case Opcode::Call: return call;
    case Opcode::Return: return leave_function;
    case Opcode::Trap: return trap;
    case Opcode::Role: return sets_budget(instruction) ? take_role : nothing;
    case Opcode::Barrier: return barrier<Opcode::Barrier>;
    case Opcode::BarrierArrive: return barrier<Opcode::BarrierArrive>;
    case Opcode::BarrierReduce: return barrier<Opcode::BarrierReduce>;
    case Opcode::CopyCommit: return commit_thread_copies;
    case Opcode::CopyWait: return wait_for_thread_copies;
    // Every access completes as it is executed, so these matter to the timing model only.
    case Opcode::Fence:
    case Opcode::Order:
    case Opcode::Touch:
    case Opcode::ProxyFence:
    case Opcode::WgmmaFence:
    case Opcode::WaitMemory:
    case Opcode::WaitShared: return nothing;
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
