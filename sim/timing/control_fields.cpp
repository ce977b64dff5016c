#include "sim/timing/control_fields.hpp"

#include <algorithm>
#include <set>
#include <vector>

namespace gpusim::sim {

ControlDecoder::ControlDecoder(const Code& code, const Arch& arch) : arch_(arch), kept_(arch.register_file.banks) {
  queues_.fill(Queue::None);
  for (const CodeOrigin& origin : code.origins) {
    const isa::Instruction& commit = *origin.instruction;
    if (!commit.imported || !is_one_of(commit.opcode, {isa::Opcode::CopyCommit, isa::Opcode::BulkCommit})) continue;
    const bool is_bulk = commit.opcode == isa::Opcode::BulkCommit;
    const isa::ControlFields& control = commit.imported->control;
    if (const std::optional<std::uint8_t> counter = is_bulk ? control.read_counter : control.write_counter)
      queues_[*counter] = is_bulk ? Queue::BulkStores : Queue::Copies;
  }
  std::vector<Queue> spare{Queue::Memory, Queue::Shared};
  for (const CodeOrigin& origin : code.origins) {
    if (!origin.instruction->imported) continue;
    const isa::ControlFields& control = origin.instruction->imported->control;
    if (!control.partial_counter || control.partial_keeps == 0) continue;
    if (queues_[*control.partial_counter] != Queue::None || spare.empty()) continue;
    queues_[*control.partial_counter] = spare.back();
    spare.pop_back();
  }
}

std::vector<ScoreboardIndex> ControlDecoder::apply(TimedOp& op, const isa::Instruction& instruction,
                                                   OperandTraffic& use) {
  const isa::Imported& imported = *instruction.imported;
  const isa::ControlFields& control = imported.control;
  const isa::Cost cost = arch_.target.cost(instruction);
  op.simd_cycles = arch_.issue.simd_interval;
  op.wave_cycles = arch_.issue.wave_interval;
  op.hold = std::max(Cycles(control.stall), arch_.issue.wave_interval * (control.yields ? 2 : 1));
  op.interval = Cycles(cost.interval);
  op.latency = Cycles(cost.latency);
  if (imported.cost == isa::CostClass::F16 && arch_.issue.splits_halves) {
    op.pipe = arch_.target.cost(imported.asks_for_matrix_pipe ? isa::CostClass::Matrix : isa::CostClass::IntMul).pipe;
    op.interval = Cycles(2 * cost.interval);
  }
  if (instruction.opcode == isa::Opcode::Rejoin) {
    // It takes the branch unit twice: to wait, and to go on.
    op.interval = op.interval * 2;
    op.hold = op.hold + arch_.issue.rejoin_latency;
    op.latency = op.latency + arch_.issue.rejoin_latency;
  }
  if (op.kind == OpKind::Access) op.simd_cycles = op.simd_cycles + port_stall(imported);
  if (op.kind == OpKind::Control || op.kind == OpKind::Exit) op.hold_reason = Activity::Branch;
  if (op.kind != OpKind::Commit) op.write_counter = control.write_counter.value_or(kNoCounter);
  op.read_counter = control.read_counter.value_or(kNoCounter);
  std::vector<ScoreboardIndex> needs = set_waits(op, control);
  count_bank_reads(op, imported, use);
  return needs;
}

std::vector<ScoreboardIndex> ControlDecoder::set_waits(TimedOp& op, const isa::ControlFields& control) const {
  unsigned waited = control.wait_mask;
  if (control.partial_counter) {
    op.kind = OpKind::Wait;
    op.queue = queues_[*control.partial_counter];
    op.queue_keeps = std::min(control.partial_keeps, kMostKept);
    if (op.queue == Queue::None || op.queue_keeps == 0) waited |= 1U << *control.partial_counter;
  } else if (op.write_counter != kNoCounter && queues_[op.write_counter] < Queue::Copies && op.queue == Queue::None) {
    op.queue = queues_[op.write_counter];
    op.queue_keeps = kMostKept;
    op.enqueues = true;
  }
  // A wait for every group of copies may ride on another instruction.
  for_each_lane(control.wait_mask, [&](int counter) {
    if ((queues_[counter] != Queue::Copies && queues_[counter] != Queue::BulkStores) || op.queue != Queue::None ||
        (op.kind != OpKind::Plain && op.kind != OpKind::Barrier))
      return;
    op.kind = op.kind == OpKind::Plain ? OpKind::Wait : op.kind;
    op.queue = queues_[counter];
  });
  std::vector<ScoreboardIndex> needs;
  for_each_lane(waited, [&](int counter) { needs.push_back(entry_of_counter(counter)); });
  return needs;
}

// An access moves its registers through the ports that arithmetic uses.
Cycles ControlDecoder::port_stall(const isa::Imported& imported) {
  const auto is_vector = [](const isa::Operand& operand) { return operand.bank == isa::Bank::Vector; };
  const auto moved =
      std::ranges::count_if(imported.reads, is_vector) + std::ranges::count_if(imported.writes, is_vector);
  return port_stall_.add(moved > 1 ? arch_.issue.access_register_stall * static_cast<double>(moved - 1) : 0);
}

// Only arithmetic reads its operands within a fixed window; the other units take theirs when the banks are idle.
// A register that two operands name is read once, as the ffma_chains and half_alone probes show.
void ControlDecoder::count_bank_reads(TimedOp& op, const isa::Imported& imported, OperandTraffic& use) {
  if (op.kind == OpKind::Control) std::ranges::fill(kept_, Kept());
  if (op.kind != OpKind::Plain || op.write_counter != kNoCounter) return;
  std::vector<std::uint32_t> cold, warm;
  for (int port = 0; port < isa::kOperandPorts; ++port) {
    const isa::PortRead& read = imported.ports[port];
    for (std::uint32_t index = read.first; index < read.first + read.words; ++index) {
      if (std::ranges::count(cold, index) == 0) cold.push_back(index);
      // The cache holds a wide operand whole.
      const bool is_cached = arch_.issue.operand_reuse && kept_[index % kept_.size()][port] == read.first;
      if (std::ranges::count(warm, index) == 0 && !is_cached) warm.push_back(index);
    }
    for (std::uint32_t index = read.first; index < read.first + read.words; ++index)
      kept_[index % kept_.size()][port] = read.is_kept ? std::optional(read.first) : std::nullopt;
  }
  op.reads_banks = !cold.empty();
  for (const std::uint32_t index : cold) {
    const bool is_odd = index % 2 == 1, is_reused = std::ranges::count(warm, index) == 0;
    (is_reused ? use.reusable : use.port_reads).push_back(static_cast<std::uint8_t>(index % kept_.size()));
    ++(is_odd ? op.cold_reads.odd : op.cold_reads.even);
    if (is_reused) {
      op.warm_reads.reused += is_odd ? BankReads::kOddReused : 1;
    } else {
      ++(is_odd ? op.warm_reads.odd : op.warm_reads.even);
    }
  }
}

Cycles scheduled_latency(const Code& code, std::uint32_t pc, Cycles most) {
  const Registers written = registers_written(code.instruction(pc));
  Cycles distance;
  while (distance < most && code.instruction(pc).imported && pc + 1 < code.size()) {
    distance += Cycles(std::max<std::uint8_t>(code.instruction(pc).imported->control.stall, 1));
    const Registers read = registers_read(code.instruction(++pc));
    if (std::ranges::find_first_of(read, written) != read.end()) return std::min(distance, most);
  }
  return most;
}

void mark_uniform_constants(TimedCode& timed, const Code& code, const ConstantCacheConfig& cache) {
  constexpr LineId kNone = ~LineId{0};
  timed.constant_lines.assign(code.size(), kNone);
  std::set<LineId> lines;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    const isa::Instruction& instruction = code.instruction(pc);
    if (!instruction.imported || timed.ops[pc].kind != OpKind::Plain) continue;
    if (instruction.opcode == isa::Opcode::Load && instruction.space == isa::Space::Constant) {
      timed.ops[pc].kind = OpKind::UniformLoad;
      timed.ops[pc].is_simple = false;
    }
    for (const isa::Instruction& step : instruction.imported->steps) {
      for (const isa::Operand& source : step.sources) {
        if (source.kind == isa::OperandKind::Constant && source.space == isa::Space::Constant)
          lines.insert(timed.constant_lines[pc] = static_cast<LineId>(source.bits / cache.line_bytes));
      }
    }
  }
  if (std::ssize(lines) <= cache.bytes / cache.line_bytes) return;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    timed.ops[pc].may_miss_constant = timed.constant_lines[pc] != kNone;
    timed.ops[pc].is_simple &= timed.constant_lines[pc] == kNone;
  }
}

}  // namespace gpusim::sim
