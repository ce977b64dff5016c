#include "isa/check/instruction_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "isa/analysis/liveness.hpp"
#include "isa/ir/values.hpp"
#include "isa/ir/verify.hpp"
#include "isa/ir/wgmma.hpp"

namespace gpusim::isa {
namespace {

// The rule that is broken, in words.
using Complaint = std::optional<std::string>;

// Indexed by Bank.
constexpr std::array kAssignedRules{Rule::VectorsAssigned, Rule::AgprsAssigned, Rule::ScalarsAssigned,
                                    Rule::PredicatesAssigned, Rule::ConvergenceAssigned};

template <class Check>
Verdict first_in_instructions(const Function& function, const Check& check) {
  for (const BlockId block : function.blocks.ids()) {
    for (const Instruction& instruction : function.blocks[block].instructions) {
      if (Complaint complaint = check(instruction)) return Violation{std::move(*complaint), block, &instruction};
    }
  }
  return std::nullopt;
}

template <class Check>
Complaint first_in_operands(const Instruction& instruction, const Check& check) {
  for (const std::span<const Operand> operands :
       std::array<std::span<const Operand>, 3>{instruction.results, instruction.sources, instruction.kept}) {
    for (const Operand& operand : operands) {
      if (Complaint complaint = check(operand)) return complaint;
    }
  }
  return instruction.guard.is_none() ? std::nullopt : check(instruction.guard);
}

bool exists(const Program& program, const Function& function, const Operand& operand) {
  if (operand.kind == OperandKind::Function) return operand.index < program.functions.size();
  if (operand.kind == OperandKind::Variable) return operand.index < program.variables.size();
  bool found = !operand.is_none();
  for_each_value(operand, [&](ValueId value) { found &= index_of(value) < function.values.size(); });
  return found;
}

// The most registers of each bank that any part of the function may name. A role may raise the vector budget.
BankCounts allowed_registers(const Target& target, const Budget& budget, const Function& function) {
  int vectors = budget.vectors;
  for_each_instruction(function, [&](const Instruction& role) {
    if (sets_budget(role)) vectors = std::max(vectors, static_cast<int>(role.sources[0].bits));
  });
  BankCounts allowed{};
  allowed[index_of(Bank::Vector)] = usable_vectors(target, vectors);
  allowed[index_of(Bank::Accumulator)] = budget.agprs;
  allowed[index_of(Bank::Scalar)] = usable_scalars(target, budget, 0);
  allowed[index_of(Bank::Predicate)] = usable_predicates(target, budget);
  allowed[index_of(Bank::Convergence)] = static_cast<int>(target.traits.convergence_registers);
  return allowed;
}

class InstructionRules {
 public:
  InstructionRules(const Promise& promise, const Function& function)
      : function_(function), form_(promise.form), traits_(promise.target.traits) {
    if (form_.has(Rule::WithinBudget)) allowed_ = allowed_registers(promise.target, *promise.budget, function);
  }

  Complaint operator()(const Instruction& instruction) const {
    Complaint complaint = check_opcode(instruction);
    if (!complaint) complaint = check_guard(instruction);
    if (!complaint)
      complaint = first_in_operands(instruction, [&](const Operand& operand) { return check(instruction, operand); });
    if (!complaint && form_.has(Rule::Banks)) complaint = check_scalar(instruction);
    if (!complaint && form_.has(Rule::LegalOperands)) complaint = check_tuples(instruction);
    if (!complaint && form_.has(Rule::LegalOperands)) complaint = check_sources(instruction);
    if (!complaint && form_.has(Rule::Encodable)) complaint = check_instruction(instruction, true);
    return complaint;
  }

 private:
  // Nothing for an operand that is in no register.
  std::optional<Bank> bank_of(const Operand& operand) const {
    if (operand.is_value()) return value_of(function_, operand.value()).bank;
    return operand.is_register() ? std::optional(operand.bank) : std::nullopt;
  }

  bool is_per_wave_register(const Operand& operand) const {
    const std::optional<Bank> bank = bank_of(operand);
    return bank && is_per_wave(*bank);
  }

  bool is_per_lane_register(const Operand& operand) const { return bank_of(operand) && !is_per_wave_register(operand); }

  bool has_scalar_result(const Instruction& instruction) const {
    return !instruction.results.empty() && is_per_wave_register(instruction.results[0]);
  }

  Complaint check_opcode(const Instruction& instruction) const {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Phi && !form_.has(Rule::Ssa)) return "there must be no phi outside SSA form";
    if (form_.has(Rule::SplitPairs) && is_one_of(opcode, {Opcode::Pack, Opcode::Unpack}))
      return "pack and unpack must be gone once pairs are split";
    const bool touches_exec = is_one_of(opcode, {Opcode::Park, Opcode::Resume, Opcode::Exit}) ||
                              (opcode == Opcode::Branch && instruction.sources[0].kind == OperandKind::Exec);
    if (touches_exec && !form_.has(Rule::Masks)) return "nothing may touch EXEC before masks are lowered";
    if ((opcode == Opcode::Park && !has_scalar_result(instruction)) ||
        (opcode == Opcode::Resume && !is_per_wave_register(instruction.sources[0])))
      return "a mask must be in a scalar or convergence register";
    return std::nullopt;
  }

  Complaint check_guard(const Instruction& instruction) const {
    if (!instruction.guard.is_none() && form_.has(Rule::NoGuards)) return "there must be no guard before if-conversion";
    if (instruction.kept.empty()) return std::nullopt;
    if ((instruction.guard.is_none() && !is_wgmma(instruction.opcode)) ||
        instruction.kept.size() != instruction.results.size())
      return "only a guarded instruction may keep old values, one for each result";
    const auto is_same = [](const Operand& a, const Operand& b) {
      return a.kind == b.kind && a.index == b.index && (!a.is_value() || a.high() == b.high());
    };
    if (!form_.has(Rule::Ssa) && !std::ranges::equal(instruction.kept, instruction.results, is_same))
      return "outside SSA form a guarded result must keep its own old value";
    return std::nullopt;
  }

  Complaint check(const Instruction& instruction, const Operand& operand) const {
    const bool is_callee = instruction.opcode == Opcode::Call && &operand == instruction.sources.data();
    if (operand.is_symbol() && !is_callee && form_.has(Rule::NoSymbols))
      return "symbols must have been replaced by addresses";
    if (operand.is_register() && !form_.has(Rule::PredicatesAssigned))
      return "there must be no physical register before allocation";
    if (operand.is_register() && form_.has(Rule::WithinBudget)) {
      const int allowed = allowed_[index_of(operand.bank)];
      if (std::cmp_greater(operand.index + operand.words(), allowed))
        return fmt::format("the budget allows only {} registers of bank {}", allowed, letter_of(operand.bank));
    }
    if (!operand.is_value()) return std::nullopt;
    const bool is_split = operand.width == Width::Pair && form_.has(Rule::SplitPairs);
    if (is_split != operand.is_split_pair())
      return is_split ? "a 64-bit operand must have been split into two words"
                      : "only a split pair may name two values";
    Complaint complaint;
    for_each_value(operand, [&](ValueId value) {
      if (!complaint) complaint = check_value(value_of(function_, value), is_split ? Width::Word : operand.width);
    });
    return complaint;
  }

  Complaint check_value(const Value& value, Width width) const {
    if (value.width != width) return "an operand must have the width of its value";
    if (value.is_spill_slot) {
      const bool is_placed = form_.has(Rule::NoSlots) || (value.bank == Bank::Vector && form_.has(Rule::NoVectorSlots));
      return is_placed ? Complaint("each spill slot must have been given its place") : std::nullopt;
    }
    if (form_.has(kAssignedRules[index_of(value.bank)]))
      return fmt::format("each value of bank {} must have been given a register", letter_of(value.bank));
    const bool suits_bank =
        value.bank == Bank::Scalar || (value.bank == Bank::Predicate) == (width == Width::Predicate);
    if (form_.has(Rule::Banks) && !suits_bank) return "a predicate must be in bank p or s, and a word in any but p";
    return std::nullopt;
  }

  Complaint check_scalar(const Instruction& instruction) const {
    if (!has_scalar_result(instruction)) return std::nullopt;
    if (!instruction.guard.is_none()) return "a scalar instruction must have no guard";
    if (is_one_of(instruction.opcode, {Opcode::ReadFirstLane, Opcode::ReadLane, Opcode::Park})) return std::nullopt;
    if (std::ranges::any_of(instruction.sources, [&](const Operand& source) { return is_per_lane_register(source); }))
      return "a scalar instruction must read only scalars";
    return std::nullopt;
  }

  Complaint check_tuples(const Instruction& instruction) const {
    const Opcode opcode = instruction.opcode;
    const auto is_one_tuple = [](std::span<const Operand> operands) {
      return operands.empty() ||
             std::ranges::all_of(operands.subspan(1), [](const Operand& operand) { return operand.joined; });
    };
    const std::span<const Operand> sources(instruction.sources);
    if (((has_fact(opcode, Fact::JoinsResults) || is_wgmma(opcode)) && !is_one_tuple(instruction.results)) ||
        (opcode == Opcode::WgmmaRs && !is_one_tuple(sources.first(kWgmmaRegistersOfA))) ||
        (has_fact(opcode, Fact::JoinsSources) &&
         !is_one_tuple(sources.subspan(has_address(opcode) || opcode == Opcode::Call ? 1 : 0))))
      return "operands that need adjacent registers must be marked as a tuple";
    for (std::size_t i = 1; i < sources.size(); ++i) {
      if (sources[i].joined && (!is_per_lane_register(sources[i]) || bank_of(sources[i]) != bank_of(sources[i - 1])))
        return "a tuple of sources must be all in vector registers or all in AGPRs";
    }
    return std::nullopt;
  }

  // A move, and so a phi, may read any bank.
  Complaint check_sources(const Instruction& instruction) const {
    const Opcode opcode = instruction.opcode;
    if (is_one_of(opcode, {Opcode::Mov, Opcode::Phi, Opcode::Swap}) || has_scalar_result(instruction))
      return std::nullopt;
    const auto is_same = [](const Operand& a, const Operand& b) {
      return a.kind == b.kind && a.index == b.index && a.space == b.space && a.bits == b.bits;
    };
    const std::span<const Operand> sources(instruction.sources);
    std::uint32_t scalars = 0;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const Operand& source = sources[i];
      if (bank_of(source) == Bank::Accumulator && !is_matrix_product(opcode))
        return "only moves and matrix instructions may read an AGPR";
      const bool is_zero = source.is_immediate() && source.bits == 0;
      if (has_fact(opcode, Fact::Stores) && i != 0 && bank_of(source) != Bank::Vector && !is_zero)
        return "what is stored must be in vector registers";
      const bool is_scalar_source = source.kind == OperandKind::Constant || is_per_wave_register(source);
      if (is_scalar_source && source_type(instruction, i) != Type::Pred &&
          std::ranges::none_of(sources.first(i), [&](const Operand& other) { return is_same(source, other); }))
        ++scalars;
    }
    if (effect_of(instruction) == Effect::Pure && scalars > traits_.scalar_sources)
      return fmt::format("a vector instruction may read only {} scalars or constants", traits_.scalar_sources);
    return std::nullopt;
  }

  const Function& function_;
  Form form_;
  const Traits& traits_;
  BankCounts allowed_{};
};

}  // namespace

Verdict verify_operands_exist(const Program& program, const Function& function) {
  Verdict verdict = first_in_instructions(function, [&](const Instruction& instruction) -> Complaint {
    const Opcode opcode = instruction.opcode;
    if (!accepts_results(opcode, instruction.results.size()) || !accepts_sources(opcode, instruction.sources.size()))
      return fmt::format("'{}' must have the operands {}", name_of(opcode), info(opcode).signature);
    return first_in_operands(instruction, [&](const Operand& operand) -> Complaint {
      if (exists(program, function, operand)) return std::nullopt;
      return fmt::format("each operand of '{}' must name something that exists", name_of(opcode));
    });
  });
  // The printer would trip over such an instruction.
  if (verdict) verdict->instruction = nullptr;
  return verdict;
}

Verdict verify_instructions(const Promise& promise, const Function& function) {
  for (const BlockId id : function.blocks.ids()) {
    const Block& block = function.blocks[id];
    if (promise.form.has(Rule::Masks) && block.diverges)
      return Violation{"a divergent branch must have been lowered to masks", id, &block.instructions.back()};
  }
  return first_in_instructions(function, InstructionRules(promise, function));
}

Verdict verify_pressure(const Promise& promise, const Function& function) {
  const int allowed = allowed_registers(promise.target, *promise.budget, function)[index_of(Bank::Vector)];

  const Pressure pressure = compute_pressure(function, compute_liveness(function, in_bank(function, Bank::Vector)));
  for (const BlockId id : function.blocks.ids()) {
    const std::vector<Instruction>& code = function.blocks[id].instructions;
    for (std::size_t at = 0; at < code.size(); ++at) {
      const int live = pressure[id][at + 1];
      if (live > allowed)
        return Violation{fmt::format("at most {} vector values may be live, not {}", allowed, live), id, &code[at]};
    }
  }
  return std::nullopt;
}

}  // namespace gpusim::isa
