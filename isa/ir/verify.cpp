#include "isa/ir/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "isa/ir/async_operands.hpp"
#include "isa/ir/wgmma.hpp"

namespace gpusim::isa {
namespace {

using Problem = std::optional<std::string>;

Problem check_types(const Operation& operation) {
  const OpcodeInfo& entry = info(operation.opcode);
  const auto uses = [&](std::string_view letters) {
    return entry.signature.find_first_of(letters) != std::string_view::npos;
  };
  const bool needs_float = has_fact(operation.opcode, Fact::Floats);
  if (uses("TW") && operation.type == Type::None) {
    return fmt::format("'{0}' needs a type, as in {0}.{1}", entry.mnemonic, needs_float ? "f32" : "u32");
  }
  if (uses("S") && operation.source_type == Type::None) {
    return fmt::format("'{0}' needs the result's type and the source's, as in {0}.f32.i32", entry.mnemonic);
  }
  if (needs_float && !is_float(operation.type)) return fmt::format("'{}' works on floats", entry.mnemonic);
  if (has_fact(operation.opcode, Fact::Integers) && is_float(operation.type))
    return fmt::format("'{}' works on integers", entry.mnemonic);
  if (operation.type == Type::Pred && !has_fact(operation.opcode, Fact::Predicates) && uses("T")) {
    return fmt::format("'{}' does not work on predicates", entry.mnemonic);
  }
  return std::nullopt;
}

Problem check_mode(const Operation& operation) {
  const OpcodeInfo& entry = info(operation.opcode);
  if (entry.modes.empty() && operation.mode != Mode::None) {
    return fmt::format("'{}' takes no suffix '.{}'", entry.mnemonic, name_of(operation.mode));
  }
  if (operation.mode == Mode::None && (entry.modes.empty() || has_fact(operation.opcode, Fact::OptionalMode)))
    return std::nullopt;
  const bool listed =
      fmt::format(" {} ", entry.modes).find(fmt::format(" {} ", name_of(operation.mode))) != std::string::npos;
  if (!listed) return fmt::format("'{}' needs one of these suffixes: {}", entry.mnemonic, entry.modes);
  return std::nullopt;
}

Problem check_space(const Operation& operation) {
  const std::string_view name = name_of(operation.opcode);
  const Space space = operation.space;
  if (is_spill_access(operation.opcode) && space != Space::Local && space != Space::Shared) {
    return fmt::format("'{}' needs .local or .shared", name);
  }
  if (!has_spaced_address(operation.opcode)) {
    // Other spaces say nothing here, but these would free the instruction from the order of accesses.
    const Effect effect = info(operation.opcode).effect;
    if (is_read_only(space) && (effect == Effect::Orders || has_address(operation.opcode)))
      return fmt::format("'{}' takes no .{}; leave it out", name, name_of(space));
    return std::nullopt;
  }
  if (space == Space::None) return fmt::format("'{0}' needs a memory space, as in {0}.global or {0}.shared", name);
  if (has_fact(operation.opcode, Fact::Stores) && is_read_only(space)) {
    return fmt::format("{} memory cannot be written", name_of(space));
  }
  return std::nullopt;
}

Problem check_counts(const Instruction& instruction) {
  const OpcodeInfo& entry = info(instruction.opcode);
  const std::size_t results = instruction.results.size();
  const std::size_t sources = instruction.sources.size();
  if (!accepts_results(instruction.opcode, results)) {
    if (results == 0) return fmt::format("'{0}' gives a result; write `name = {0} ...`", entry.mnemonic);
    return fmt::format("'{}' does not give {} result{}", entry.mnemonic, results, results == 1 ? "" : "s");
  }
  if (!accepts_sources(instruction.opcode, sources)) {
    return fmt::format("'{}' does not take {} source{}; it is: {}", entry.mnemonic, sources, sources == 1 ? "" : "s",
                       entry.meaning);
  }
  if (instruction.opcode == Opcode::Atomic && (sources == 3) != (instruction.mode == Mode::CompareSwap)) {
    return "atomic.cas takes an address and two values, and other atomics an address and one";
  }
  if (is_wgmma(instruction.opcode)) return check_wgmma(instruction);
  if (has_spaced_address(instruction.opcode) && !is_atomic(instruction.opcode)) {
    if (!std::has_single_bit(results + sources - 1) || bytes_accessed(instruction) > 32)
      return "an access moves 1, 2, 4 or 8 elements, and at most 32 bytes";
  }
  return check_async_operands(instruction);
}

Problem check_operand(const Instruction& instruction, const Operand& operand, Type type, bool allocated) {
  const bool is_copy = is_one_of(instruction.opcode, {Opcode::Mov, Opcode::Branch}) && operand.is_register();
  if (type != Type::None && operand.width != width_of(type) && !is_copy && !operand.is_immediate()) {
    const bool scalar_truth = type == Type::Pred && operand.is_register() && operand.bank == Bank::Scalar;
    if (!scalar_truth) return fmt::format("an operand of type {} has the wrong width", name_of(type));
  }
  const bool has_sign = effect_of(instruction) == Effect::Pure && (type == Type::F32 || type == Type::F64) &&
                        !has_fact(instruction.opcode, Fact::Copies);
  if ((operand.absolute || (operand.negate && type != Type::Pred)) && !has_sign) {
    return "only f32 and f64 arithmetic takes -x and |x|; use neg or abs";
  }
  if (allocated && operand.kind == OperandKind::Special && instruction.opcode != Opcode::Mov) {
    return "in allocated code only mov reads a special register";
  }
  return std::nullopt;
}

Problem check_banks(const Instruction& instruction) {
  const bool crosses =
      is_one_of(instruction.opcode, {Opcode::ReadLane, Opcode::ReadFirstLane, Opcode::Park, Opcode::Call});
  const auto is_per_lane = [](const Operand& operand) { return operand.is_register() && !is_per_wave(operand.bank); };
  if (is_scalar(instruction) && !crosses && std::ranges::any_of(instruction.sources, is_per_lane)) {
    return "an instruction with a scalar result cannot read a register of each lane; use read_first_lane";
  }
  return std::nullopt;
}

}  // namespace

Problem check_operation(const Operation& operation) {
  for (const auto check : {check_mode, check_space, check_types}) {
    if (Problem problem = check(operation)) return problem;
  }
  return std::nullopt;
}

Problem check_instruction(const Instruction& instruction, bool allocated) {
  if (Problem problem = check_operation(instruction)) return problem;
  if (instruction.opcode == Opcode::Phi || (effect_of(instruction) == Effect::Machine && !allocated)) {
    return fmt::format("'{}' is the compiler's to write; it has no place in virtual code", name_of(instruction.opcode));
  }
  if (is_terminator(instruction) && !instruction.guard.is_none()) {
    return fmt::format("'{}' takes no guard; put it in an `if`", name_of(instruction.opcode));
  }
  if (instruction.opcode == Opcode::Role &&
      !(instruction.guard.is_none() && std::ranges::all_of(instruction.sources, &Operand::is_immediate))) {
    return "'role' takes no guard, and its count of registers is a constant";
  }
  if (Problem problem = check_counts(instruction)) return problem;
  for (std::size_t i = 0; i < instruction.results.size(); ++i) {
    if (Problem problem = check_operand(instruction, instruction.results[i], result_type(instruction, i), allocated))
      return problem;
  }
  for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
    if (Problem problem = check_operand(instruction, instruction.sources[i], source_type(instruction, i), allocated))
      return problem;
  }
  return allocated ? check_banks(instruction) : std::nullopt;
}

}  // namespace gpusim::isa
