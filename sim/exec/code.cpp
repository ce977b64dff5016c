#include "sim/exec/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "isa/ir/imported.hpp"
#include "isa/ir/verify.hpp"
#include "isa/ir/wgmma.hpp"
#include "isa/support/error.hpp"
#include "sim/exec/flight_checks.hpp"
#include "sim/exec/handlers.hpp"
#include "sim/exec/steps.hpp"

namespace gpusim::sim {
namespace {

using isa::Bank;
using isa::Instruction;
using isa::Opcode;
using isa::Operand;
using isa::OperandKind;

Masking masking_of(const Instruction& instruction) {
  const bool saves_scalar = instruction.opcode == Opcode::Spill && instruction.sources[0].is_register() &&
                            is_per_wave(instruction.sources[0].bank);
  const bool guarded = !instruction.guard.is_none();
  if (is_scalar(instruction) || saves_scalar) return guarded ? Masking::GuardedScalar : Masking::Scalar;
  return guarded ? Masking::Guarded : Masking::Exec;
}

// To end a message: the types at which the instruction would run, if there are any.
std::string other_types(Instruction instruction, HostSimd simd) {
  std::string list;
  for (std::size_t type = 0; type < isa::kTypes.size(); ++type) {
    instruction.type = static_cast<isa::Type>(type);
    if (Op op; instruction.type != isa::Type::None && !check_operation(instruction) &&
               prepare_operation(op, instruction, simd))
      (list += list.empty() ? "; its type may be " : ", ") += name_of(instruction.type);
  }
  return list;
}

class Decoder {
 public:
  Decoder(const isa::Program& program, const ReadOnlyMemory& memory, HostSimd simd)
      : program_(program), memory_(memory), simd_(simd) {}

  Code run() {
    lay_out_instructions();
    lay_out_registers();
    code_.ops.resize(code_.origins.size());
    for (std::uint32_t pc = 0; pc < code_.size(); ++pc) {
      decode_one(code_.ops[pc], code_.instruction(pc), pc);
      if (code_.instruction(pc).imported) decode_steps(code_.ops[pc], *code_.instruction(pc).imported, pc);
    }
    add_flight_checks(code_);
    return std::move(code_);
  }

 private:
  void lay_out_instructions() {
    code_.origins = code_origins(program_);
    std::uint32_t pc = 0;
    for (const isa::Function& function : program_.functions) {
      const auto index = static_cast<std::uint32_t>(code_.entries.size());
      if (!function.is_kernel && !function.blocks.empty()) code_.callable[address_of_function(program_, index)] = index;
      code_.entries.push_back(pc);
      block_starts_.emplace_back();
      for (const isa::BlockId block : function.blocks.ids()) {
        block_starts_.back().push_back(pc);
        pc += function.blocks[block].instructions.size() - (is_fall_through(function, block) ? 1 : 0);
      }
    }
    std::size_t words = 0, instructions = 0;
    for_each_with_steps([&](const Instruction& instruction) {
      words += 2 * (instruction.results.size() + instruction.sources.size());
      ++instructions;
    });
    // Ops point into these, so they must never move.
    code_.refs.reserve(words);
    code_.steps.reserve(instructions - code_.origins.size());
  }

  template <class Action>
  void for_each_with_steps(const Action& action) const {
    for (const CodeOrigin& origin : code_.origins) {
      action(*origin.instruction);
      if (origin.instruction->imported) std::ranges::for_each(origin.instruction->imported->steps, action);
    }
  }

  void lay_out_registers() {
    // Only the registers that the code names get rows, in their order, so a pair's stay adjacent.
    const auto note = [&](const Operand& operand) {
      if (!operand.is_register()) return;
      std::vector<std::uint32_t>& rows = rows_[index_of(operand.bank)];
      rows.resize(std::max<std::size_t>(rows.size(), operand.index + operand.words()));
      std::fill_n(&rows[operand.index], operand.words(), 1);
    };
    for_each_with_steps([&](const Instruction& instruction) {
      std::ranges::for_each(instruction.results, note);
      std::ranges::for_each(instruction.sources, note);
      note(instruction.guard);
    });
    for (int bank = 0; bank < isa::kBankCount; ++bank) {
      std::uint32_t& taken = is_per_wave(static_cast<Bank>(bank)) ? code_.rows_per_wave : code_.rows_per_warp;
      for (std::uint32_t& row : rows_[bank]) row = std::exchange(taken, taken + row);
    }
    code_.discarded = {code_.rows_per_warp * kWarpLanes, Area::PerLane};
    code_.rows_per_warp += 2;
  }

  void decode_steps(Op& op, const isa::Imported& imported, std::uint32_t pc) {
    code_.pc_at[imported.address] = pc;
    if (!imported.unwaited.empty()) op.run = refuse_unwaited_source;
    if (!imported.unwaited.empty() || imported.steps.size() == 1) return;
    const std::size_t first = code_.steps.size();
    for (const Instruction& one : imported.steps) decode_one(code_.steps.emplace_back(), one, pc);
    op.steps = std::span(code_.steps).subspan(first);
    op.principal = static_cast<std::uint16_t>(imported.principal);
    op.masking = code_.instruction(pc).guard.is_none() ? Masking::Exec : Masking::Guarded;
    op.run = has_plain_steps(op) ? run_plain_steps : run_steps;
  }

  void decode_one(Op& op, const Instruction& instruction, std::uint32_t pc) {
    if (!prepare_operation(op, instruction, simd_))
      refuse(instruction, "is not an operation that a GPU has" + other_types(instruction, simd_));
    op.masking = masking_of(instruction);
    if (!instruction.guard.is_none()) op.guard = source_of(instruction, instruction.guard, isa::Type::Pred);
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      const bool kept = i < instruction.results.size() && instruction.results[i].is_register();
      op.results[i] = kept ? ref_of(instruction, instruction.results[i]) : code_.discarded;
    }
    for (std::size_t i = 0; i < op.sources.size(); ++i) {
      op.sources[i] = i < instruction.sources.size()
                          ? source_of(instruction, instruction.sources[i], source_type(instruction, i))
                          : SourceRef{constant(omitted_source(instruction, i))};
    }
    op.outputs = words_of(instruction, instruction.results, true);
    op.inputs = words_of(instruction, std::span(instruction.sources).subspan(has_address(instruction.opcode)), false);
    op.bytes = bytes_accessed(instruction);
    op.target = target_of(instruction, pc);
  }

  std::uint32_t target_of(const Instruction& instruction, std::uint32_t pc) const {
    const CodeOrigin& origin = code_.origins[pc];
    if (instruction.opcode == Opcode::BeginCollective) {
      while (pc < code_.size() && code_.instruction(pc).opcode != Opcode::EndCollective) ++pc;
      if (pc + 1 >= code_.size()) refuse(instruction, "has no end_collective");
      return pc + 1;
    }
    if (instruction.opcode == Opcode::Jump || instruction.opcode == Opcode::Branch) {
      return block_starts_[origin.function][program_.functions[origin.function].blocks[origin.block].successors[0]];
    }
    if (is_wgmma(instruction.opcode))
      return instruction.sources[isa::wgmma_accumulates_source(instruction.opcode)].negate ? 1 : 0;
    return instruction.opcode == Opcode::Mov ? instruction.sources[0].index : 0;
  }

  std::span<const RowRef> words_of(const Instruction& instruction, std::span<const Operand> operands, bool written) {
    const std::size_t first = code_.refs.size();
    for (const Operand& operand : operands) {
      const RowRef ref = written && !operand.is_register() ? code_.discarded : ref_of(instruction, operand);
      code_.refs.push_back(ref);
      if (operand.words() == 2) code_.refs.push_back(ref.next());
    }
    return std::span(code_.refs).subspan(first);
  }

  SourceRef source_of(const Instruction& instruction, const Operand& operand, isa::Type type) {
    return as_source(ref_of(instruction, operand), operand, type);
  }

  RowRef ref_of(const Instruction& instruction, const Operand& operand) {
    switch (operand.kind) {
      case OperandKind::Register:
        return {rows_[index_of(operand.bank)][operand.index] * kWarpLanes,
                is_per_wave(operand.bank) ? Area::PerWave : Area::PerLane};
      case OperandKind::Immediate: return constant(operand.bits);
      case OperandKind::Constant: return constant(read_constant(instruction, operand));
      case OperandKind::Function: return constant(address_of_function(program_, operand.index));
      case OperandKind::Variable: return constant(program_.variables[operand.index].address + operand.bits);
      case OperandKind::Value: refuse(instruction, "has an operand without a register");
      default: return constant(1);  // EXEC holds in every active lane
    }
  }

  std::uint64_t read_constant(const Instruction& instruction, const Operand& operand) {
    const auto bytes = operand.space == isa::Space::Param ? memory_.parameters : memory_.constants;
    if (operand.bits >= bytes.size()) {
      refuse(instruction, fmt::format("reads byte {} of {} memory, which has {}", operand.bits, name_of(operand.space),
                                      bytes.size()));
    }
    std::uint64_t value = 0;
    std::memcpy(&value, &bytes[operand.bits], std::min<std::size_t>(4 * operand.words(), bytes.size() - operand.bits));
    return value;
  }

  RowRef constant(std::uint64_t value) {
    const auto [entry, added] = constants_.try_emplace(value, code_.constants.size() * kWarpLanes);
    if (added) {
      code_.constants.emplace_back().lanes.fill(static_cast<std::uint32_t>(value));
      code_.constants.emplace_back().lanes.fill(static_cast<std::uint32_t>(value >> 32));
    }
    return {entry->second, Area::Constants};
  }

  [[noreturn]] void refuse(const Instruction& instruction, std::string_view why) const {
    throw error_at(program_, instruction.location, fmt::format("'{}' {}", mnemonic(instruction), why));
  }

  const isa::Program& program_;
  const ReadOnlyMemory& memory_;
  HostSimd simd_;
  Code code_;
  std::vector<isa::BlockMap<std::uint32_t>> block_starts_;        // by function, then by block
  std::array<std::vector<std::uint32_t>, isa::kBankCount> rows_;  // by bank, then by register
  std::map<std::uint64_t, std::uint32_t> constants_;
};

}  // namespace

std::vector<CodeOrigin> code_origins(const isa::Program& program) {
  std::vector<CodeOrigin> origins;
  for (std::uint32_t index = 0; index < program.functions.size(); ++index) {
    const isa::Function& function = program.functions[index];
    for (const isa::BlockId block : function.blocks.ids()) {
      for (const Instruction& instruction : function.blocks[block].instructions)
        origins.push_back({&instruction, index, block});
      if (is_fall_through(function, block)) origins.pop_back();
    }
  }
  return origins;
}

Code decode(const isa::Program& program, const ReadOnlyMemory& memory, HostSimd simd) {
  return Decoder(program, memory, simd).run();
}

}  // namespace gpusim::sim
