#include "isa/opt/rewriter.hpp"

#include "isa/opt/dead_code.hpp"
#include "isa/opt/fold.hpp"

namespace gpusim::isa {
namespace {

std::size_t hash_of(const Instruction& instruction) {
  auto hash = static_cast<std::size_t>(instruction.opcode) + static_cast<std::size_t>(instruction.offset);
  for (const Operand& source : instruction.sources) hash = (hash * 31 + source.index) * 0x9E37'79B9 + source.bits;
  return hash;
}

}  // namespace

Rewriter::Rewriter(Function& function, const Rule& rule)
    : function_(function), rule_(rule), uses_(count_uses(function)), replacements_(function), definitions_(function) {}

void Rewriter::run(Function& function, const Rule& rule) {
  Rewriter(function, rule).rewrite();
  remove_dead_code(function);
}

void Rewriter::rewrite() {
  BlockMap<std::size_t> sizes;
  for (const BlockId block : function_.blocks.ids()) {
    block_ = block;
    const std::size_t start = output_.size();
    if (!available_.empty()) available_ = {};
    for (Instruction& instruction : std::exchange(function_.blocks[block_].instructions, {})) {
      location_ = instruction.location;
      process(std::move(instruction));
    }
    sizes.push_back(output_.size() - start);
  }
  for (const BlockId block : function_.blocks.ids()) {
    block_ = block;
    std::vector<Instruction>& instructions = function_.blocks[block].instructions;
    instructions.reserve(sizes[block]);
    for (; instructions.size() < sizes[block]; output_.pop_front()) {
      // A phi's source on a back edge had not been rewritten yet when the phi was.
      if (output_.front().opcode == Opcode::Phi) resolve(output_.front());
      instructions.push_back(std::move(output_.front()));
    }
  }
}

void Rewriter::process(Instruction instruction) {
  resolve(instruction);
  if (instruction.kept.empty() && fold(*this, instruction)) return;
  if (rule_ && rule_(*this, instruction)) return;
  if (is_repeatable(instruction) && reuse_equal(instruction)) return;
  const Instruction& placed = output_.emplace_back(std::move(instruction));
  for_each_written(placed, [&](ValueId value) { definitions_[value] = {&placed, block_}; });
  if (is_repeatable(placed)) available_.emplace(hash_of(placed), &placed);
}

Operand Rewriter::resolved(Operand operand) const {
  while (operand.is_value() && !replacements_[operand.value()].is_none()) {
    Operand with = replacements_[operand.value()];
    with.joined = operand.joined;
    if (operand.width == Width::Predicate) {
      operand = operand.negate ? inverted(with) : with;
    } else if (with.is_immediate()) {
      const std::uint64_t sign = operand.sign_bit();
      with.bits = (operand.absolute ? with.bits & ~sign : with.bits) ^ (operand.negate ? sign : 0);
      operand = with;
    } else {
      with.negate = operand.negate;
      with.absolute = operand.absolute;
      operand = with;
    }
  }
  return operand;
}

void Rewriter::resolve(Instruction& instruction) {
  for_each_input(instruction, [&](Operand& operand) {
    const bool is_callee = instruction.opcode == Opcode::Call && &operand == instruction.sources.data();
    if ((operand.kind == OperandKind::Special || (operand.is_symbol() && !is_callee)) &&
        (instruction.opcode != Opcode::Mov || !instruction.guard.is_none())) {
      const bool joined = std::exchange(operand.joined, false);
      operand = build({Opcode::Mov, bits_type(operand.width)}, {operand});
      operand.joined = joined;
    }
    operand = resolved(operand);
  });
}

bool Rewriter::reuse_equal(const Instruction& instruction) {
  const auto [first, last] = available_.equal_range(hash_of(instruction));
  for (auto candidate = first; candidate != last; ++candidate) {
    const Instruction& other = *candidate->second;
    const bool equal = static_cast<const Operation&>(other) == instruction && other.sources == instruction.sources &&
                       other.offset == instruction.offset && other.results.size() == instruction.results.size();
    if (!equal) continue;
    for (std::size_t i = 0; i < other.results.size(); ++i) replace(instruction.results[i], other.results[i]);
    return true;
  }
  return false;
}

const Instruction* Rewriter::definition(const Operand& operand) const {
  if (!operand.is_value() || operand.negate || operand.absolute) return nullptr;
  const Instruction* found = definitions_[operand.value()].instruction;
  return found != nullptr && found->guard.is_none() ? found : nullptr;
}

const Instruction* Rewriter::defined_by(const Operand& operand, Opcode opcode) const {
  const Instruction* found = definition(operand);
  return found != nullptr && found->opcode == opcode ? found : nullptr;
}

bool Rewriter::is_absorbable(const Operand& operand) const {
  return operand.is_value() && uses_[operand.value()] <= 1 && definitions_[operand.value()].block == block_;
}

Operand Rewriter::build(Operation operation, std::vector<Operand> sources) {
  for (Operand& source : sources) source.joined = false;
  Instruction instruction = make_instruction(operation, {}, std::move(sources), location_);
  const Operand result = function_.new_value(width_of(result_type(instruction, 0)));
  instruction.results = {result};
  process(std::move(instruction));
  return resolved(result);
}

Operand Rewriter::word(const Operand& pair, int index) {
  const Operand low = function_.new_value(Width::Word);
  const Operand high = function_.new_value(Width::Word);
  Instruction unpack = make_instruction({Opcode::Unpack}, {low, high}, {pair}, location_);
  unpack.sources[0].joined = false;
  process(std::move(unpack));
  // Others may read the same word through an unpack of their own.
  const Operand result = resolved(index == 0 ? low : high);
  if (result.is_value() && !is_absorbable(pair)) uses_[result.value()] += 2;
  return result;
}

bool Rewriter::replace(const Operand& result, Operand with) {
  with.joined = false;
  replacements_[result.value()] = with;
  if (!with.is_value()) return true;
  const std::uint32_t inherited = uses_[result.value()];
  uses_[with.value()] += inherited;
  std::string& name = value_of(function_, with.value()).name;
  if (name.empty()) name = value_of(function_, result.value()).name;
  return true;
}

bool is_repeatable(const Instruction& instruction) {
  if (!instruction.guard.is_none()) return false;
  if (instruction.opcode == Opcode::Load) return is_read_only(instruction.space);
  return effect_of(instruction) == Effect::Pure && !reads_clock(instruction);
}

}  // namespace gpusim::isa
