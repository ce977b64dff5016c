#include "isa/opt/rewriter.hpp"

#include <algorithm>
#include <bit>

#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/opt/dead_code.hpp"
#include "isa/opt/fold.hpp"

namespace gpusim::isa {
namespace {

std::size_t hash_of(const Instruction& instruction) {
  auto hash = static_cast<std::size_t>(instruction.opcode) + static_cast<std::size_t>(instruction.offset);
  for (const Operand& source : instruction.sources) hash = (hash * 31 + source.index) * 0x9E37'79B9 + source.bits;
  return hash * 0x9E37'79B9'7F4A'7C15 >> 32;
}

}  // namespace

Rewriter::Rewriter(Function& function, const Rule& rule, Uses uses)
    : function_(function),
      rule_(rule),
      uses_(uses == Uses::Counted ? count_uses(function) : ValueMap<std::uint32_t>(function)),
      replaced_by_(function),
      definitions_(function) {}

void Rewriter::run(Function& function, const Rule& rule, Uses uses) {
  Rewriter(function, rule, uses).rewrite();
  remove_dead_code(function);
}

void Rewriter::rewrite() {
  std::vector<Instruction*> header_phis;
  for (const BlockId block : Prefetched(function_.blocks)) {
    block_ = block;
    std::vector<Instruction>& code = function_.blocks[block].instructions;
    const bool is_header =
        std::ranges::any_of(function_.blocks[block].predecessors, [&](BlockId from) { return from >= block; });
    available_.resize(1);
    buckets_.assign(std::bit_ceil(2 * code.size()), 0);
    for (position_ = 0; position_ < code.size(); ++position_) {
      Instruction& instruction = code[position_];
      current_ = &instruction;
      if (!process(instruction)) {
        edits_.push_back({block, position_, nullptr});
      } else if (is_header && instruction.opcode == Opcode::Phi) {
        header_phis.push_back(&instruction);
      }
    }
  }
  // A phi's source on a back edge had not been rewritten yet when the phi was.
  if (replacements_.size() > 1) {
    for (Instruction* phi : header_phis) resolve(*phi);
  }
  apply_edits();
}

void Rewriter::apply_edits() {
  for (auto edit = edits_.begin(); edit != edits_.end();) {
    const BlockId block = edit->block;
    std::size_t position = 0;
    edit_code(function_.blocks[block].instructions, [&](Instruction&, std::vector<Instruction>& ahead) {
      bool stays = true;
      for (; edit != edits_.end() && edit->block == block && edit->position == position; ++edit) {
        if (edit->added != nullptr) ahead.push_back(std::move(*edit->added));
        stays = edit->added != nullptr;
      }
      ++position;
      return stays;
    });
  }
}

// Gives whether the instruction stays.
bool Rewriter::process(Instruction& instruction) {
  resolve(instruction);
  if (instruction.kept.empty() && fold(*this, instruction)) return false;
  if (rule_ && rule_(*this, instruction)) return false;
  if (is_repeatable(instruction) && reuse_equal(instruction)) return false;
  for_each_written(instruction, [&](ValueId value) { definitions_[value] = {&instruction, block_}; });
  return true;
}

void Rewriter::emit(Instruction instruction) {
  Instruction& added = added_.emplace_back(std::move(instruction));
  if (process(added)) {
    edits_.push_back({block_, position_, &added});
  } else if (&added == &added_.back()) {
    added_.pop_back();
  }
}

Operand Rewriter::resolved(Operand operand) const {
  while (is_replaced(operand)) {
    Operand with = replacements_[replaced_by_[operand.value()]];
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

void Rewriter::read_through_move(Operand& operand) {
  const bool joined = operand.joined;
  operand = build({Opcode::Mov, bits_type(operand.width)}, {operand});
  operand.joined = joined;
}

void Rewriter::resolve(Instruction& instruction) {
  const auto resolve_one = [&](Operand& operand) {
    const auto is_callee = [&] { return instruction.opcode == Opcode::Call && &operand == instruction.sources.data(); };
    if ((operand.kind == OperandKind::Special || (operand.is_symbol() && !is_callee())) &&
        (instruction.opcode != Opcode::Mov || !instruction.guard.is_none()))
      read_through_move(operand);
    if (is_replaced(operand)) operand = resolved(operand);
  };
  for_each_input(instruction, [&](Operand& operand) {
    if (!operand.is_value() || is_replaced(operand)) resolve_one(operand);
  });
}

// If there is no equal instruction yet, later ones may reuse this.
bool Rewriter::reuse_equal(const Instruction& instruction) {
  const std::size_t hash = hash_of(instruction);
  std::uint32_t& bucket = buckets_[hash & (buckets_.size() - 1)];
  for (std::uint32_t entry = bucket; entry != 0; entry = available_[entry].next) {
    if (available_[entry].hash != hash) continue;
    const Instruction& other = *available_[entry].instruction;
    const bool equal = static_cast<const Operation&>(other) == instruction && other.sources == instruction.sources &&
                       other.offset == instruction.offset && other.results.size() == instruction.results.size();
    if (!equal) continue;
    for (std::size_t i = 0; i < other.results.size(); ++i) replace(instruction.results[i], other.results[i]);
    return true;
  }
  available_.push_back({hash, &instruction, std::exchange(bucket, available_.size())});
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

Operand Rewriter::build(Operation operation, SourceList sources) {
  for (Operand& source : sources) source.joined = false;
  Instruction instruction = make_instruction(operation, {}, std::move(sources), location());
  const Operand result = function_.new_value(width_of(result_type(instruction, 0)));
  instruction.results = {result};
  emit(std::move(instruction));
  return resolved(result);
}

Operand Rewriter::word(const Operand& pair, int index) {
  const Operand low = function_.new_value(Width::Word);
  const Operand high = function_.new_value(Width::Word);
  Instruction unpack = make_instruction({Opcode::Unpack}, {low, high}, {pair}, location());
  unpack.sources[0].joined = false;
  emit(std::move(unpack));
  // Others may read the same word through an unpack of their own.
  const Operand result = resolved(index == 0 ? low : high);
  if (result.is_value() && !is_absorbable(pair)) uses_[result.value()] += 2;
  return result;
}

bool Rewriter::replace(const Operand& result, Operand with) {
  with.joined = false;
  replaced_by_[result.value()] = static_cast<std::uint32_t>(replacements_.size());
  replacements_.push_back(with);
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
