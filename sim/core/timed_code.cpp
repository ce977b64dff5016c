#include "sim/core/timed_code.hpp"

#include <algorithm>
#include <map>

namespace gpusim::sim {
namespace {

using isa::CostClass;
using isa::Instruction;
using isa::Opcode;
using isa::Operand;

// Numbers the registers that the code uses, so that scoreboards hold nothing else.
class SlotNumbers {
 public:
  void append(const Operand& operand, std::vector<RegisterSlot>& slots) {
    if (!operand.is_register()) return;
    for (int word = 0; word < operand.words(); ++word) {
      const auto next = static_cast<RegisterSlot>(size());
      const RegisterSlot slot = numbers_.try_emplace({operand.bank, operand.index + word}, next).first->second;
      if (std::ranges::find(slots, slot) == slots.end()) slots.push_back(slot);
    }
  }
  std::uint32_t size() const { return static_cast<std::uint32_t>(numbers_.size()) + kDiscarded + 1; }

 private:
  std::map<std::pair<isa::Bank, std::uint32_t>, RegisterSlot> numbers_;
};

OpKind kind_of(const Instruction& instruction, CostClass cost_class, isa::Pipe pipe) {
  switch (instruction.opcode) {
    case Opcode::WaitMemory:
    case Opcode::WaitShared:
    case Opcode::CopyWait: return OpKind::Wait;
    case Opcode::CopyCommit: return OpKind::Commit;
    default: break;
  }
  switch (cost_class) {
    case CostClass::Global:
    case CostClass::Shared:
    case CostClass::Constant:
    case CostClass::ScalarLoad:
    case CostClass::Texture: return OpKind::Access;
    case CostClass::Branch:
    case CostClass::Call: return OpKind::Control;
    case CostClass::Barrier: return OpKind::Barrier;
    case CostClass::Exit: return OpKind::Exit;
    case CostClass::Shuffle: return OpKind::Shuffle;
    default: return isa::is_per_sm(pipe) ? OpKind::Shuffle : OpKind::Plain;
  }
}

void set_reasons(TimedOp& op, CostClass cost_class) {
  const auto set = [&](Activity result, Activity pipe) {
    op.result_reason = op.is_spill ? Activity::Spill : result;
    op.pipe_reason = op.is_spill ? Activity::Spill : pipe;
  };
  switch (cost_class) {
    case CostClass::Global: return set(Activity::Memory, Activity::MemoryQueue);
    case CostClass::Shared:
    case CostClass::Shuffle: return set(Activity::Shared, Activity::Shared);
    case CostClass::Constant:
    case CostClass::ScalarLoad: return set(Activity::Constant, Activity::Constant);
    case CostClass::Texture: return set(Activity::Texture, Activity::Texture);
    case CostClass::Barrier: return set(Activity::Barrier, Activity::Barrier);
    default: return;
  }
}

void set_queue(TimedOp& op, const Instruction& instruction, const isa::Traits& traits) {
  const auto set = [&](Queue queue, std::uint64_t keeps, bool enqueues) {
    op.queue = queue;
    op.queue_keeps = static_cast<std::uint8_t>(std::min<std::uint64_t>(keeps, kQueueCapacity - 2));
    op.enqueues = enqueues;
  };
  switch (instruction.opcode) {
    case Opcode::WaitMemory: return set(Queue::Memory, instruction.sources[0].bits, false);
    case Opcode::WaitShared: return set(Queue::Shared, instruction.sources[0].bits, false);
    case Opcode::CopyWait: return set(Queue::Copies, instruction.sources[0].bits, false);
    case Opcode::CopyAsync:
    case Opcode::CopyCommit: return set(Queue::Copies, kQueueCapacity, false);
    default: break;
  }
  if (traits.dependencies != isa::Dependencies::WaitCounters) return;
  // A full counter holds up the next access.
  switch (isa::wait_counter(instruction, traits)) {
    case isa::WaitCounter::Memory: return set(Queue::Memory, traits.memory_counter_limit, true);
    case isa::WaitCounter::Shared: return set(Queue::Shared, traits.shared_counter_limit, true);
    case isa::WaitCounter::None: return;
  }
}

// Extra cycles to read the vector operands. With a reuse cache, one that the instruction before read in the same
// position needs no port.
std::uint32_t bank_conflict_cycles(const Instruction& instruction, const Instruction* before,
                                   const IssueTiming& issue) {
  if (issue.register_banks == 0) return 0;
  std::map<std::uint32_t, std::vector<std::uint32_t>> reads;
  std::size_t most = 1;
  for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
    const Operand& source = instruction.sources[i];
    if (!source.is_register() || source.bank != isa::Bank::Vector) continue;
    if (issue.operand_reuse && before != nullptr && i < before->sources.size() && before->sources[i] == source)
      continue;
    std::vector<std::uint32_t>& bank = reads[source.index % issue.register_banks];
    if (std::ranges::find(bank, source.index) == bank.end()) bank.push_back(source.index);
    most = std::max(most, bank.size());
  }
  return static_cast<std::uint32_t>((most - 1) / issue.bank_ports);
}

void set_times(TimedOp& op, const Instruction& instruction, const Instruction* before, const Arch& arch) {
  const isa::Cost cost = arch.target.cost(instruction);
  const bool reads_banks = op.kind == OpKind::Plain && cost.instructions == 1 && cost.pipe != isa::Pipe::Matrix;
  const std::uint32_t conflict = reads_banks ? bank_conflict_cycles(instruction, before, arch.issue) : 0;
  op.simd_cycles = cost.instructions * arch.issue.simd_interval + conflict;
  op.wave_cycles = cost.instructions * arch.issue.wave_interval;
  op.hold = std::max<std::uint32_t>(op.wave_cycles, cost.hold) + conflict;
  op.interval = cost.interval;
  op.latency = cost.latency + conflict;
  if (conflict > 0) op.hold_reason = Activity::RegisterBank;
  if (op.kind != OpKind::Control && op.kind != OpKind::Exit) return;
  op.hold = std::max<std::uint32_t>(op.hold, arch.issue.branch_not_taken);
  op.hold_reason = Activity::Branch;
  const bool by_predicate = !instruction.sources.empty() && instruction.sources[0].is_register() &&
                            instruction.sources[0].bank == isa::Bank::Predicate;
  if (by_predicate) op.source_delay = static_cast<std::uint16_t>(arch.issue.predicate_to_branch);
}

void set_registers(TimedOp& op, const Instruction& instruction, bool scoreboard, SlotNumbers& numbers,
                   std::vector<RegisterSlot>& more) {
  // But for the callee, the operands of calls and returns are only a record.
  const bool is_call = instruction.opcode == Opcode::Call;
  const bool only_records = is_call || instruction.opcode == Opcode::Return;
  std::vector<RegisterSlot> needs;
  std::vector<RegisterSlot> results;
  numbers.append(instruction.guard, needs);
  if (is_call) numbers.append(instruction.sources[0], needs);
  if (!only_records) {
    for (const Operand& source : instruction.sources) numbers.append(source, needs);
    for (const Operand& result : instruction.results) {
      numbers.append(result, results);
      // A scoreboard also keeps a write from overtaking an earlier one.
      if (scoreboard) numbers.append(result, needs);
    }
  }
  op.more = static_cast<std::uint32_t>(more.size());
  const auto place = [&](const std::vector<RegisterSlot>& slots, std::span<RegisterSlot> fixed) {
    const auto rest = slots.begin() + static_cast<std::ptrdiff_t>(std::min(slots.size(), fixed.size()));
    std::copy(slots.begin(), rest, fixed.begin());
    more.insert(more.end(), rest, slots.end());
    return static_cast<std::uint16_t>(slots.end() - rest);
  };
  op.more_needs = place(needs, op.needs);
  op.more_results = place(results, op.results);
}

bool reads_clock(const Instruction& instruction) {
  return std::ranges::count(instruction.sources, Operand::of(isa::Special::Clock)) > 0;
}

Direction direction_of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::Atomic) return Direction::Atomic;
  return instruction.results.empty() && instruction.opcode != Opcode::CopyAsync ? Direction::Write : Direction::Read;
}

TimedOp classify(const Instruction& instruction, const isa::Target& target) {
  const CostClass cost_class = isa::cost_class(instruction);
  const bool is_volatile = instruction.flags.has(isa::Flag::Volatile);
  TimedOp op;
  op.pipe = target.cost(cost_class).pipe;
  op.kind = kind_of(instruction, cost_class, op.pipe);
  op.direction = direction_of(instruction);
  op.is_spill = instruction.opcode == Opcode::Spill || instruction.opcode == Opcode::Reload;
  op.is_scalar = cost_class == CostClass::ScalarLoad;
  op.bypasses_l1 = is_volatile || instruction.flags.has(isa::Flag::BypassL1) || op.direction == Direction::Atomic;
  op.synchronises = op.kind == OpKind::Barrier || op.kind == OpKind::Exit || is_volatile ||
                    op.direction == Direction::Atomic || communicates_across_blocks(instruction) ||
                    reads_clock(instruction);
  op.is_ordered = op.synchronises || isa::is_per_sm(op.pipe) || op.kind == OpKind::Access;
  set_reasons(op, cost_class);
  set_queue(op, instruction, target.traits);
  return op;
}

}  // namespace

bool communicates_across_blocks(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Print:
    case Opcode::Allocate:
    case Opcode::Free:
    case Opcode::Fence: return true;
    default:
      return (instruction.opcode == Opcode::Atomic || instruction.flags.has(isa::Flag::Volatile)) &&
             (instruction.space == isa::Space::Global || instruction.space == isa::Space::Generic);
  }
}

TimedCode decode_for_timing(const Code& code, const Arch& arch) {
  const bool scoreboard = arch.target.traits.dependencies == isa::Dependencies::Scoreboard;
  TimedCode timed;
  SlotNumbers numbers;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    const Instruction& instruction = code.instruction(pc);
    TimedOp& op = timed.ops.emplace_back(classify(instruction, arch.target));
    set_times(op, instruction, pc > 0 ? &code.instruction(pc - 1) : nullptr, arch);
    set_registers(op, instruction, scoreboard, numbers, timed.more_slots);
    op.is_simple = op.kind == OpKind::Plain && !op.is_ordered && op.more_results == 0 && op.queue == Queue::None;
    timed.uses_queues |= op.queue != Queue::None;
    timed.uses_barriers |= op.kind == OpKind::Barrier;
  }
  timed.scoreboard_size = numbers.size();
  return timed;
}

}  // namespace gpusim::sim
