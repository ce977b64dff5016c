#include "sim/timing/timed_code.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "isa/ir/imported.hpp"
#include "sim/timing/control_fields.hpp"
#include "sim/timing/fractional_stall.hpp"
#include "sim/timing/matrix_unit.hpp"

namespace gpusim::sim {
namespace {

using isa::CostClass;
using isa::Instruction;
using isa::Opcode;
using isa::Operand;

// Numbers the registers that the code uses, so that scoreboards hold nothing else.
class ScoreboardLayout {
 public:
  explicit ScoreboardLayout(ScoreboardIndex first) : first_(first) {}

  void append(const Operand& operand, std::vector<ScoreboardIndex>& indices) {
    if (!operand.is_register()) return;
    for (int word = 0; word < operand.words(); ++word) {
      const auto next = static_cast<ScoreboardIndex>(size());
      const ScoreboardIndex index = indices_.try_emplace({operand.bank, operand.index + word}, next).first->second;
      if (std::ranges::find(indices, index) == indices.end()) indices.push_back(index);
    }
  }
  std::uint32_t size() const { return static_cast<std::uint32_t>(indices_.size()) + first_; }

 private:
  ScoreboardIndex first_;
  std::map<std::pair<isa::Bank, std::uint32_t>, ScoreboardIndex> indices_;
};

OpKind kind_of(const Instruction& instruction, CostClass cost_class, isa::Pipe pipe) {
  switch (instruction.opcode) {
    case Opcode::WaitMemory:
    case Opcode::WaitShared:
    case Opcode::BulkWait:
    case Opcode::WgmmaWait:
    case Opcode::CopyWait: return OpKind::Wait;
    case Opcode::BulkCommit:
    case Opcode::CopyCommit: return OpKind::Commit;
    case Opcode::Wgmma:
    case Opcode::WgmmaRs: return instruction.flags.has(isa::Flag::Commit) ? OpKind::ProductCommit : OpKind::Product;
    case Opcode::WgmmaCommit: return OpKind::ProductCommit;
    case Opcode::MbarrierArrive:
    case Opcode::CopyArrive:
    case Opcode::StoreAsync: return OpKind::MbarrierUpdate;
    case Opcode::MbarrierTest:
    case Opcode::MbarrierWait: return OpKind::MbarrierWait;
    case Opcode::ClusterArrive:
    case Opcode::ClusterWait: return OpKind::ClusterBarrier;
    default: break;
  }
  if (has_fact(instruction.opcode, isa::Fact::CopyEngine)) return OpKind::BulkCopy;
  if (sets_budget(instruction)) return OpKind::Barrier;
  // A machine's load of a constant that is known when the code is decoded has no address left, but takes its time.
  if (instruction.imported && cost_class == CostClass::Constant && !has_address(instruction.opcode))
    return OpKind::SharedPipe;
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
    case CostClass::Shuffle: return OpKind::SharedPipe;
    default: return isa::is_per_sm(pipe) ? OpKind::SharedPipe : OpKind::Plain;
  }
}

void set_reasons(TimedOp& op, CostClass cost_class) {
  const auto set = [&](Activity result, Activity pipe) {
    op.result_reason = op.is_spill ? Activity::Spill : result;
    op.pipe_reason = op.is_spill ? Activity::Spill : pipe;
  };
  if (op.kind == OpKind::Product || op.kind == OpKind::ProductCommit) return set(Activity::Wgmma, Activity::Wgmma);
  if (op.kind == OpKind::BulkCopy) return set(Activity::Memory, Activity::MemoryQueue);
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
    op.queue_keeps = static_cast<std::uint8_t>(std::min<std::uint64_t>(keeps, kMostKept));
    op.enqueues = enqueues;
  };
  switch (instruction.opcode) {
    case Opcode::WaitMemory: return set(Queue::Memory, instruction.sources[0].bits, false);
    case Opcode::WaitShared: return set(Queue::Shared, instruction.sources[0].bits, false);
    case Opcode::CopyWait: return set(Queue::Copies, instruction.sources[0].bits, false);
    case Opcode::CopyAsync:
    case Opcode::CopyCommit: return set(Queue::Copies, kQueueCapacity, false);
    case Opcode::BulkWait: return set(Queue::BulkStores, instruction.sources[0].bits, false);
    case Opcode::BulkCommit: return set(Queue::BulkStores, kQueueCapacity, false);
    case Opcode::WgmmaWait: return set(Queue::Products, instruction.sources[0].bits, false);
    default: break;
  }
  if (op.kind == OpKind::ProductCommit) return set(Queue::Products, kQueueCapacity, false);
  if (traits.dependencies != isa::Dependencies::WaitCounters) return;
  // A full counter holds up the next access.
  switch (isa::wait_counter(instruction, traits)) {
    case isa::WaitCounter::Memory: return set(Queue::Memory, traits.memory_counter_limit, true);
    case isa::WaitCounter::Shared: return set(Queue::Shared, traits.shared_counter_limit, true);
    case isa::WaitCounter::None: return;
  }
}

// Imported code says itself which counter it raises, and which it waits for.
void set_counters(TimedOp& op, const isa::CounterFields& fields, const Arch& arch) {
  const isa::Traits& traits = arch.target.traits;
  const bool is_memory = fields.raised == isa::WaitCounter::Memory;
  op.enqueues = fields.raised != isa::WaitCounter::None;
  op.queue = is_memory || fields.memory_keeps     ? Queue::Memory
             : op.enqueues || fields.shared_keeps ? Queue::Shared
                                                  : Queue::None;
  const std::uint32_t limit = is_memory ? traits.memory_counter_limit : traits.shared_counter_limit;
  op.queue_keeps =
      std::min<std::uint32_t>(fields.memory_keeps.value_or(fields.shared_keeps.value_or(limit)), kMostKept);
  if (fields.memory_keeps && fields.shared_keeps) op.shared_keeps = *fields.shared_keeps;
  op.hold = op.hold + arch.issue.wave_interval * fields.idle_turns + Cycles(fields.idle_cycles);
  op.accesses_twice = fields.accesses_twice;
}

// Extra cycles to read an instruction's vector operands.
class BankConflicts {
 public:
  explicit BankConflicts(const IssueTiming& issue) : issue_(issue) {}

  // Instructions come in the order of the code.
  Cycles cycles_for(const Instruction& instruction) {
    const std::vector<std::uint32_t> reads = uncached_reads(instruction);
    previous_ = &instruction;
    const Cycles stall = stall_.add(reads.size() < 2    ? 0
                                    : reads.size() == 2 ? issue_.two_operand_stall
                                                        : issue_.three_operand_stall);
    if (issue_.register_banks == 0 || reads.empty()) return stall;
    std::vector<std::uint32_t> in_bank(issue_.register_banks);
    for (const std::uint32_t index : reads) ++in_bank[index % in_bank.size()];
    return stall + Cycles((std::ranges::max(in_bank) - 1) / issue_.bank_ports);
  }

 private:
  // With a reuse cache, a register that the previous instruction read needs no bank port.
  std::vector<std::uint32_t> uncached_reads(const Instruction& instruction) const {
    std::vector<std::uint32_t> reads;
    for (const Operand& source : instruction.sources) {
      const auto is_same = [&](const Operand& other) {
        return other.is_register() && other.bank == isa::Bank::Vector && other.index == source.index;
      };
      if (!is_same(source) || std::ranges::count(reads, source.index) > 0) continue;
      if (issue_.operand_reuse && previous_ != nullptr && std::ranges::any_of(previous_->sources, is_same)) continue;
      reads.push_back(source.index);
    }
    return reads;
  }

  const IssueTiming& issue_;
  const Instruction* previous_ = nullptr;
  FractionalStall stall_;
};

void divide_into_chunks(TimedCode& timed, const Code& code, const Arch& arch) {
  // Code beyond the range of TimedOp::chunk counts as its last chunk.
  constexpr std::uint64_t kLastChunk = std::numeric_limits<decltype(TimedOp::chunk)>::max();
  std::uint64_t bytes = 0;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    TimedOp& op = timed.ops[pc];
    op.chunk = static_cast<std::uint16_t>(std::min(bytes / arch.instruction_cache.chunk_bytes, kLastChunk));
    op.enters_chunk =
        pc > 0 && (op.chunk != timed.ops[pc - 1].chunk || code.origins[pc].function != code.origins[pc - 1].function);
    bytes += arch.target.cost(code.instruction(pc)).instructions * arch.target.instruction_bytes;
    timed.chunks = op.chunk + 1;
  }
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    const Opcode opcode = code.instruction(pc).opcode;
    // A callee's entry is marked already, and its return enters the next instruction.
    if (opcode == Opcode::Call && pc + 1 < code.size()) timed.ops[pc + 1].enters_chunk = true;
    // Where lanes part, a wave may come from anywhere to a block's start, or to where a group of them has waited.
    if (code.instruction(pc).imported && pc + 1 < code.size() &&
        (timed.ops[pc].kind == OpKind::Control || code.origins[pc].block != code.origins[pc + 1].block))
      timed.ops[pc + 1].enters_chunk = true;
    if (opcode != Opcode::Jump && opcode != Opcode::Branch) continue;
    TimedOp& destination = timed.ops[code.ops[pc].target];
    if (destination.chunk != timed.ops[pc].chunk) destination.enters_chunk = true;
  }
}

void set_times(TimedOp& op, const Instruction& instruction, BankConflicts& banks, const Arch& arch) {
  const isa::Cost cost = arch.target.cost(instruction);
  // Where the register file has ports, conflicts are found as instructions issue.
  const bool reads_banks = op.kind == OpKind::Plain && cost.instructions == 1 && cost.pipe != isa::Pipe::Matrix &&
                           arch.register_file.read_ports == 0;
  const Cycles conflict = reads_banks ? banks.cycles_for(instruction) : Cycles(0);
  op.simd_cycles = arch.issue.simd_interval * cost.instructions + conflict;
  op.wave_cycles = arch.issue.wave_interval * cost.instructions;
  op.hold = std::max<Cycles>(op.wave_cycles, Cycles(cost.hold)) + conflict;
  op.interval = Cycles(cost.interval);
  op.latency = Cycles(cost.latency) + conflict;
  if (conflict > Cycles(0)) op.hold_reason = Activity::RegisterBank;
  if (op.kind != OpKind::Control && op.kind != OpKind::Exit) return;
  op.hold = std::max<Cycles>(op.hold, arch.issue.branch_not_taken);
  op.hold_reason = Activity::Branch;
  const bool by_predicate = !instruction.sources.empty() && instruction.sources[0].is_register() &&
                            instruction.sources[0].bank == isa::Bank::Predicate;
  if (by_predicate) op.source_delay = arch.issue.predicate_to_branch;
}

void set_registers(TimedOp& op, const Instruction& instruction, bool scoreboard, ScoreboardLayout& layout,
                   TimedCode& timed) {
  // The operands of calls and returns only say what is live; the hardware reads none but the callee's address.
  const bool is_call = instruction.opcode == Opcode::Call;
  const bool lists_live_values = is_call || instruction.opcode == Opcode::Return;
  std::vector<ScoreboardIndex> needs;
  std::vector<ScoreboardIndex> results;
  layout.append(instruction.guard, needs);
  if (is_call) layout.append(instruction.sources[0], needs);
  if (instruction.imported) {
    for (const Operand& read : instruction.imported->reads) {
      // A chain of matrix products passes its sums on within the unit.
      const bool is_chained =
          is_matrix_product(instruction.opcode) && std::ranges::count(instruction.imported->writes, read) != 0;
      if (!is_chained) layout.append(read, needs);
    }
    for (const Operand& written : instruction.imported->writes) layout.append(written, results);
  } else if (!lists_live_values) {
    for (const Operand& source : instruction.sources) layout.append(source, needs);
    for (const Operand& result : instruction.results) {
      layout.append(result, results);
      // A scoreboard also stalls on a write-after-write hazard.
      if (scoreboard) layout.append(result, needs);
    }
  }
  timed.set_entries(op, needs, results);
}

// Stall counts are too short for a register file that is slower than the compiler took it to be. So with one, an
// instruction also waits for its registers, which come that much later than the stall counts allowed for.
void set_interlocks(TimedOp& op, std::uint32_t pc, const Code& code, std::vector<ScoreboardIndex> needs,
                    ScoreboardLayout& layout, TimedCode& timed) {
  std::vector<ScoreboardIndex> results;
  for (const Operand& read : registers_read(code.instruction(pc))) layout.append(read, needs);
  if (op.kind == OpKind::Plain && op.write_counter == kNoCounter && timed.registers[pc].reads_vector_file()) {
    for (const Operand& written : registers_written(code.instruction(pc))) layout.append(written, results);
    op.latency = scheduled_latency(code, pc, op.latency);
  }
  timed.set_entries(op, needs, results);
}

void add_read_latency(TimedOp& op, const OperandTraffic& use, Cycles latency) {
  if (!use.reads_vector_file()) return;
  if (op.kind == OpKind::Access) {
    op.waits_for_registers = true;
  } else {
    op.latency = op.latency + latency;
  }
}

// The instructions whose times are not those of a cost class.
void set_asynchronous_times(TimedOp& op, const Instruction& instruction, const Arch& arch) {
  if (is_wgmma(instruction.opcode))
    op.interval = product_work(arch, instruction, instruction.results.size()).pipe.cycles();
  if (instruction.opcode == Opcode::ProxyFence) op.hold = std::max<Cycles>(op.hold, arch.copy_engine.fence_latency);
  if (instruction.opcode == Opcode::Fence && arch.l2.fence_latency > Cycles(0)) {
    op.hold = arch.l2.fence_latency;
    op.hold_reason = Activity::Memory;
  }
  if (op.kind != OpKind::MbarrierUpdate && op.kind != OpKind::MbarrierWait) return;
  // Mbarriers are kept in a unit of their own, so they do not queue behind the accesses to shared memory.
  op.pipe = arch.target.cost(CostClass::Barrier).pipe;
  op.interval = Cycles(arch.target.cost(CostClass::Barrier).interval);
  op.latency = std::max<Cycles>(op.latency, arch.mbarrier.latency);
}

Direction direction_of(const Instruction& instruction) {
  if (is_atomic(instruction.opcode)) return Direction::Atomic;
  if (is_one_of(instruction.opcode, {Opcode::BulkStore, Opcode::TensorStore}))
    return instruction.mode == isa::Mode::None ? Direction::Write : Direction::Atomic;
  if (has_fact(instruction.opcode, isa::Fact::CopyEngine)) return Direction::Read;
  return instruction.results.empty() && instruction.opcode != Opcode::CopyAsync ? Direction::Write : Direction::Read;
}

TimedOp classify(const Instruction& instruction, const isa::Target& target) {
  const CostClass cost_class = isa::cost_class(instruction);
  const bool is_volatile = instruction.flags.has(isa::Flag::Volatile);
  TimedOp op;
  op.pipe = target.cost(cost_class).pipe;
  op.kind = kind_of(instruction, cost_class, op.pipe);
  op.direction = direction_of(instruction);
  op.is_spill = is_spill(instruction);
  op.is_scalar = cost_class == CostClass::ScalarLoad;
  op.bypasses_l1 = is_volatile || instruction.flags.has(isa::Flag::BypassL1) || op.direction == Direction::Atomic ||
                   op.kind == OpKind::BulkCopy;
  op.synchronises = may_run_alone(op.kind) || is_volatile || op.direction == Direction::Atomic ||
                    communicates_across_blocks(instruction) || reads_clock(instruction);
  op.sees_other_blocks = polls(instruction) && communicates_across_blocks(instruction);
  op.is_ordered = op.synchronises || isa::is_per_sm(op.pipe) || op.kind == OpKind::Access || op.kind == OpKind::Product;
  set_reasons(op, cost_class);
  set_queue(op, instruction, target.traits);
  return op;
}

bool is_plain_barrier(const Op& op, const Code& code) {
  const Opcode opcode = op.operation.opcode;
  if (opcode == Opcode::BarrierArrive || opcode == Opcode::Role) return false;
  if (!is_barrier(opcode)) return true;
  const RowRef threads = op.sources[isa::barrier_source(opcode) + 1];
  return threads.area == Area::Constants && code.constants[threads.offset / kWarpLanes].lanes[0] == 0;
}

// Some instructions synchronise only if the code has others that could tell when they run. Beside global atomics and
// volatile accesses, even a plain load can: a compare-and-swap loop starts with one, and retries if its value is old.
void let_run_ahead(TimedCode& timed, const Code& code) {
  bool polls_shared = false, has_plain_barriers = true;
  timed.runs_blocks_ahead = true;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    const Instruction& instruction = code.instruction(pc);
    const OpKind kind = timed.ops[pc].kind;
    polls_shared |= polls(instruction);
    timed.runs_blocks_ahead &= !has_address(instruction.opcode) || !communicates_across_blocks(instruction);
    has_plain_barriers &=
        !is_for_async_units(kind) && (kind != OpKind::Barrier || is_plain_barrier(code.ops[pc], code));
  }
  if (!timed.runs_blocks_ahead) return;
  timed.passes_barriers_ahead = has_plain_barriers;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    TimedOp& op = timed.ops[pc];
    if (op.kind == OpKind::Barrier || op.kind == OpKind::Exit) op.synchronises = !has_plain_barriers;
    if (op.kind == OpKind::Access || code.instruction(pc).opcode == Opcode::Fence) op.synchronises &= polls_shared;
  }
}

}  // namespace

void TimedCode::set_entries(TimedOp& op, std::span<const ScoreboardIndex> needs,
                            std::span<const ScoreboardIndex> results) {
  op.more = static_cast<std::uint32_t>(more_indices.size());
  const auto store = [&](std::span<const ScoreboardIndex> indices, std::span<ScoreboardIndex> fixed) {
    const auto rest = indices.begin() + static_cast<std::ptrdiff_t>(std::min(indices.size(), fixed.size()));
    std::copy(indices.begin(), rest, fixed.begin());
    more_indices.insert(more_indices.end(), rest, indices.end());
    return static_cast<std::uint8_t>(indices.end() - rest);
  };
  op.more_needs = store(needs, op.needs);
  op.more_results = store(results, op.results);
}

bool communicates_across_blocks(const Instruction& instruction) {
  if (has_fact(instruction.opcode, isa::Fact::AcrossBlocks)) return true;
  if (has_fact(instruction.opcode, isa::Fact::CopyEngine)) return direction_of(instruction) == Direction::Atomic;
  return (is_atomic(instruction.opcode) || instruction.flags.has(isa::Flag::Volatile)) &&
         (instruction.space == isa::Space::Global || instruction.space == isa::Space::Generic);
}

bool copies_atomically(const Code& code) {
  return std::ranges::any_of(code.origins, [](const CodeOrigin& origin) {
    return has_fact(origin.instruction->opcode, isa::Fact::CopyEngine) &&
           communicates_across_blocks(*origin.instruction);
  });
}

bool polls(const Instruction& instruction) {
  if (!is_atomic(instruction.opcode) && !instruction.flags.has(isa::Flag::Volatile)) return false;
  if (instruction.imported) return !instruction.imported->writes.empty();
  return !std::ranges::all_of(instruction.results, &Operand::is_none);
}

TimedCode decode_for_timing(const Code& code, const Arch& arch) {
  const bool scoreboard = arch.target.traits.dependencies == isa::Dependencies::Scoreboard;
  const bool has_control_fields = scoreboard && !code.pc_at.empty();
  const RegisterFileConfig& file = arch.register_file;
  const bool reads_slowly = file.read_latency > Cycles(0);
  TimedCode timed;
  timed.fits_even_odd_banks =
      file.read_ports == 0 && file.write_ports == 0 && (!has_control_fields || (file.banks == 2 && !reads_slowly));
  timed.registers.reserve(code.size());
  ScoreboardLayout layout(entry_of_counter(has_control_fields ? isa::kDependenceCounters : 0));
  OperandReuse reuse(file.banks, arch.issue.operand_reuse);
  BankConflicts banks(arch.issue);
  ControlDecoder control(code, arch);
  FractionalStall wide_mul_stall;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    const Instruction& instruction = code.instruction(pc);
    TimedOp& op = timed.ops.emplace_back(classify(instruction, arch.target));
    // What the hardware does on the side moves no register.
    const bool is_issued = instruction.imported || arch.target.cost(instruction).instructions > 0;
    OperandTraffic& use =
        timed.registers.emplace_back(is_issued ? operand_traffic(instruction, file.banks) : OperandTraffic());
    if (instruction.imported && scoreboard) {
      const std::vector<ScoreboardIndex> counters = control.apply(op, instruction, use);
      reads_slowly ? set_interlocks(op, pc, code, counters, layout, timed) : timed.set_entries(op, counters, {});
    } else {
      if (pc > 0 && (timed.ops[pc - 1].kind == OpKind::Control || code.origins[pc].block != code.origins[pc - 1].block))
        reuse.empty();
      reuse.apply(instruction, op.kind == OpKind::Plain, use);
      op.reads_banks = file.read_ports > 0 && op.kind == OpKind::Plain && !use.reads.empty();
      set_times(op, instruction, banks, arch);
      set_registers(op, instruction, scoreboard, layout, timed);
      if (instruction.imported) set_counters(op, instruction.imported->counters, arch);
    }
    if (isa::cost_class(instruction) == CostClass::WideMul)
      op.simd_cycles = op.simd_cycles + wide_mul_stall.add(arch.issue.wide_mul_stall);
    set_asynchronous_times(op, instruction, arch);
    if (reads_slowly) add_read_latency(op, use, file.read_latency);
    op.is_simple = op.kind == OpKind::Plain && !op.is_ordered && op.more_results == 0 && op.queue == Queue::None &&
                   op.write_counter == kNoCounter && op.read_counter == kNoCounter;
    timed.uses_queues |= op.queue != Queue::None || has_fact(instruction.opcode, isa::Fact::Asynchronous);
    timed.uses_barriers |= may_run_alone(op.kind) && op.kind != OpKind::Exit;
    timed.uses_copy_engine |= op.kind == OpKind::BulkCopy;
  }
  let_run_ahead(timed, code);
  if (arch.constant_cache.uniform_miss_interval > Cycles(0)) mark_uniform_constants(timed, code, arch.constant_cache);
  if (arch.instruction_cache.bytes > 0) divide_into_chunks(timed, code, arch);
  for (TimedOp& op : timed.ops) {
    op.has_other_needs = op.more_needs > 0 || op.queue != Queue::None || Cycles(0) < op.source_delay || op.enters_chunk;
    op.has_needs = op.has_other_needs || op.needs[0] != kAlwaysReady;
  }
  const auto is_brief = [](const TimedOp& op) {
    return op.is_simple && Cycles(1) == op.simd_cycles && Cycles(1) == op.wave_cycles;
  };
  for (std::uint32_t pc = 0; pc + 1 < code.size(); ++pc) {
    TimedOp &op = timed.ops[pc], &next = timed.ops[pc + 1];
    const bool holds_pipe = op.pipe == next.pipe && Cycles(1) < op.interval;
    op.leads_on = is_brief(op) && Cycles(1) == op.hold && is_brief(next) && !holds_pipe;
  }
  timed.scoreboard_size = layout.size();
  return timed;
}

}  // namespace gpusim::sim
