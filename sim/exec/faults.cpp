#include "sim/exec/faults.hpp"

#include <fmt/format.h>

#include <bit>

#include "sim/exec/addressing.hpp"
#include "sim/exec/mbarriers.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;
using isa::Space;

isa::SourceLocation location_of(const Execution& execution, std::uint32_t pc) {
  const Code& code = execution.code();
  // What the compiler added belongs to the line before it.
  const std::uint32_t function = code.origins[pc].function;
  while (pc > code.entries[function] && code.instruction(pc).location.line == 0) --pc;
  const isa::SourceLocation location = code.instruction(pc).location;
  return location.line != 0 ? location : execution.program().functions[function].location;
}

// The program counter has already passed an instruction that is executing, or a barrier that is being waited at.
isa::SourceLocation location_of(const Wave& wave, bool is_executing) {
  return location_of(wave.block->execution(), is_executing || !may_run(wave.state) ? wave.pc - 1 : wave.pc);
}

std::string caller_of(const isa::Program& program, isa::SourceLocation location) {
  return describe(program, {location.caller_file, location.caller_line});
}

std::string describe_with_caller(const isa::Program& program, isa::SourceLocation location) {
  return describe(program, location) + (location.caller_line == 0 ? "" : " from " + caller_of(program, location));
}

std::string blame(const Wave& wave, bool is_executing, std::string_view message) {
  const isa::Program& program = wave.block->execution().program();
  const isa::SourceLocation location = location_of(wave, is_executing);
  const std::string text = error_at(program, location, message).what();
  return location.caller_line == 0 ? text : text + "\n  called from " + caller_of(program, location);
}

std::string_view verb_of(Opcode opcode) {
  if (opcode == Opcode::CopyAsync || has_fact(opcode, isa::Fact::CopyEngine)) return "copies";
  if (is_atomic(opcode)) return "updates";
  return has_fact(opcode, isa::Fact::Stores) || opcode == Opcode::Spill ? "writes" : "reads";
}

std::string describe_wait(const Wave& wave, bool is_executing) {
  const std::string line = describe_with_caller(wave.block->execution().program(), location_of(wave, is_executing));
  if (wave.state == WaveState::AtBarrier && wave.barrier == kRegisterPool)
    return fmt::format("waits for other roles to give up registers ({})", line);
  if (wave.state == WaveState::AtBarrier && wave.barrier >= isa::kBarriers) {
    return fmt::format("waits for the rest of its {} ({})", wave.barrier == kClusterBarrier ? "cluster" : "warpgroup",
                       line);
  }
  if (wave.state != WaveState::AtBarrier && wave.sleep.is_polling)
    return fmt::format("waits for {} ({})", describe_mbarrier(*wave.block, wave.sleep.mbarrier), line);
  if (wave.state == WaveState::AtBarrier) {
    const BarrierState& barrier = wave.block->barrier(wave.barrier);
    const std::string expected =
        barrier.expected == 0 ? "the whole block" : fmt::format("{} threads", barrier.expected);
    return fmt::format("waits at barrier {} for {}; {} have arrived ({})", wave.barrier, expected, barrier.arrived,
                       line);
  }
  const LaneMask parked = wave.alive & ~wave.exec;
  if (parked == 0 || wave.exec == 0) return fmt::format("loops at {}", line);
  if (!wave.divergence.groups.empty())
    return fmt::format("loops in {} at {}, with {} elsewhere", describe_lanes(wave.exec), line, describe_lanes(parked));
  return fmt::format(
      "loops in {} at {}, with {} waiting for the loop to end. If one of those holds a lock that the loop wants, it "
      "can never release it: lanes share one program counter. Do the locked work and the release inside the loop",
      describe_lanes(wave.exec), line, describe_lanes(parked));
}

}  // namespace

std::string why_outside(const Wave& wave, Space space, std::uint64_t address) {
  Execution& execution = wave.block->execution();
  const std::uint32_t start = wave.block->shared_start();
  if (space == Space::Shared && execution.launch().cluster && !wave.block->owns(address)) {
    const std::span<ThreadBlock* const> blocks = wave.block->cluster().blocks();
    const std::uint32_t rank = wave.block->rank_at(static_cast<std::uint32_t>(address));
    if (rank >= blocks.size())
      return fmt::format("in the block of rank {}, but its cluster has {}", rank, blocks.size());
    if (blocks[rank] == nullptr)
      return fmt::format("in the block of rank {}, which has ended; wait at the cluster's barrier before the end",
                         rank);
  }
  switch (space) {
    case Space::Shared:
      return fmt::format("outside the block's {} bytes of shared memory{}, of which {} are dynamic (shared_bytes)",
                         wave.block->shared().size(), start == 0 ? "" : fmt::format(" from {:#x}", start),
                         execution.launch().shared_bytes);
    case Space::Local:
      return fmt::format(
          "outside the thread's {} bytes of local memory{}", wave.stack_top,
          wave.stack_top == isa::kMaxStackBytes ? "; if its stack overflowed, nest fewer calls or alloca less" : "");
    case Space::Constant:
      return fmt::format("outside the program's {} bytes of constant memory", execution.constants().size());
    case Space::Param: return fmt::format("outside the {} bytes of parameters", execution.parameters().size());
    default: return execution.memory().describe_nearest(address);
  }
}

std::string describe_instruction(const Execution& execution, std::uint32_t pc) {
  return describe_with_caller(execution.program(), location_of(execution, pc));
}

std::string describe_lanes(LaneMask lanes) {
  std::string text = std::has_single_bit(lanes) ? "lane " : "lanes ";
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    const int end = first + std::countr_one(lanes >> first);
    text += end == first + 1 ? fmt::format("{}", first) : fmt::format("{}-{}", first, end - 1);
    lanes = end == kMaxLanes ? 0 : lanes >> end << end;
    if (lanes != 0) text += ", ";
  }
  return text;
}

std::string describe_block(const ThreadBlock& block) {
  return fmt::format("block ({}, {}, {})", block.index().x, block.index().y, block.index().z);
}

std::string blame_instruction(const Wave& wave, std::string_view message) { return blame(wave, true, message); }

std::string blame_next_instruction(const Wave& wave, std::string_view message) { return blame(wave, false, message); }

void fault(const Wave& wave, int lane, std::string_view what, FaultKind kind) {
  const auto coordinate = [&](int axis) {
    const std::uint32_t thread = wave.first_thread + lane;
    return wave.block->execution().thread_indices(axis, thread / kWarpLanes).lanes[thread % kWarpLanes];
  };
  throw KernelFault(
      blame_instruction(wave, fmt::format("thread {} ({}, {}, {}) of {} {}", wave.first_thread + lane, coordinate(0),
                                          coordinate(1), coordinate(2), describe_block(*wave.block), what)),
      kind);
}

void memory_fault(const Op& op, const Wave& wave, int lane, Space space, std::uint64_t address, std::uint32_t bytes) {
  std::string why = why_outside(wave, space, address);
  const std::uint32_t alignment = alignment_of(op, space, bytes);
  if (address % alignment != 0) {
    why = fmt::format("which is misaligned (not a multiple of {}){}", alignment,
                      space == Space::Global ? ", " + why : "");
  } else if (is_read_only(space) && writes_memory(op)) {
    why = "which is read-only";
  }
  fault(wave, lane,
        fmt::format("{} {} byte{} at {} address {:#x}, {}", verb_of(op.operation.opcode), bytes, bytes == 1 ? "" : "s",
                    name_of(space), address, why),
        address % alignment != 0 ? FaultKind::Alignment : FaultKind::Address);
}

std::string describe_waves(const ThreadBlock& block, const Wave* executing) {
  const std::string_view noun = block.execution().wave_size() == kWarpLanes ? "warp" : "wave";
  std::string text;
  const std::span<const Wave> waves = block.waves();
  const auto wait_of = [&](std::size_t index) {
    const Wave& wave = waves[index];
    return wave.state == WaveState::Ended || wave.executed == 0 ? "" : describe_wait(wave, &wave == executing);
  };
  // Neighbours that wait alike share a line.
  for (std::size_t first = 0, end = 0; first < waves.size(); first = end) {
    const std::string wait = wait_of(first);
    for (end = first + 1; end < waves.size() && wait_of(end) == wait;) ++end;
    if (wait.empty()) continue;
    const std::string who =
        end == first + 1 ? fmt::format("{} {}", noun, first) : fmt::format("each of {}s {}-{}", noun, first, end - 1);
    text += fmt::format("\n  {} of {} {}", who, describe_block(block), wait);
  }
  return text;
}

}  // namespace gpusim::sim
