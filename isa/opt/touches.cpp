#include "isa/opt/touches.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "isa/analysis/in_flight.hpp"
#include "isa/ir/wgmma.hpp"

namespace gpusim::isa {
namespace {

// What front ends write to hand an accumulator on, or to take a pair of halves apart, is no use of its contents.
bool only_moves(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Pack:
    case Opcode::Return:
    case Opcode::Call: return true;
    case Opcode::BitExtract: return instruction.sources[2] == Operand::immediate(16);
    case Opcode::Convert:
      return is_integer(instruction.source_type) && is_integer(instruction.type) && bits_of(instruction.type) == 16;
    case Opcode::Store: return instruction.space == Space::Local;
    default: return false;
  }
}

// The variables that may name an accumulator in flight.
class AccumulatorNames {
 public:
  // The variable that the instruction may touch, if any.
  std::optional<Operand> touched_by(const Instruction& instruction) const {
    if (names_.empty()) return std::nullopt;
    const bool is_product = is_wgmma(instruction.opcode);
    const std::size_t read = is_product                ? wgmma_c_source(instruction)
                             : only_moves(instruction) ? 0
                                                       : instruction.sources.size();
    for (const Operand& source : std::span(instruction.sources).first(read)) {
      if (find(source) != nullptr) return Operand::of(source.value(), Width::Word);
    }
    if (is_product || instruction.opcode == Opcode::Call || copied_by(instruction) != nullptr) return std::nullopt;
    for (const Operand& result : instruction.results) {
      const Name* name = find(result);
      if (name != nullptr && !name->is_shared) return Operand::of(result.value(), Width::Word);
    }
    return std::nullopt;
  }

  void step(const Instruction& instruction, BlockId) {
    if (const std::optional<Operand> touched = touched_by(instruction)) {
      const Instruction* product = names_.at(touched->value()).product;
      std::erase_if(names_, [&](const auto& entry) { return entry.second.product == product; });
    }
    if (copied_by(instruction) != nullptr) {
      Name& name = names_.at(instruction.sources[0].value());
      name.is_shared = true;
      names_[instruction.results[0].value()] = name;
      return;
    }
    for_each_written(instruction, [&](ValueId value) {
      names_.erase(value);
      if (is_wgmma(instruction.opcode)) names_[value] = {&instruction};
    });
    if (effect_of(instruction) != Effect::Orders) return;
    for (auto& [value, name] : names_) name.age += closes_group(instruction) ? 1 : 0;
    std::erase_if(names_, [&](const auto& entry) { return completes(instruction, entry.second.age); });
  }

  bool merge(const AccumulatorNames& other) {
    bool changed = false;
    for (const auto& [value, name] : other.names_) {
      const auto [entry, is_new] = names_.emplace(value, name);
      Name& own = entry->second;
      changed |= is_new || name.age < own.age || (name.is_shared && !own.is_shared);
      own.age = std::min(own.age, name.age);
      own.is_shared |= name.is_shared;
    }
    return changed;
  }

 private:
  struct Name {
    const Instruction* product = nullptr;
    int age = 0;
    bool is_shared = false;  // a move has given the accumulator a second name, so this one may be used again
  };

  const Name* find(const Operand& operand) const {
    const auto found = operand.is_value() ? names_.find(operand.value()) : names_.end();
    return found == names_.end() ? nullptr : &found->second;
  }

  const Name* copied_by(const Instruction& instruction) const {
    return is_plain_move(instruction) ? find(instruction.sources[0]) : nullptr;
  }

  std::map<ValueId, Name> names_;
};

}  // namespace

void mark_touches(Function& function) {
  if (!has_wgmma(function)) return;
  BlockMap<AccumulatorNames> names = flow_forward<AccumulatorNames>(function);
  BlockMap<std::vector<Instruction>> marked(function.blocks.size());
  for (const BlockId id : function.blocks.ids()) {
    for (const Instruction& instruction : function.blocks[id].instructions) {
      if (const std::optional<Operand> touched = names[id].touched_by(instruction))
        marked[id].push_back(make_instruction({Opcode::Touch}, {}, {*touched}, instruction.location));
      names[id].step(instruction, id);
      marked[id].push_back(instruction);
    }
  }
  for (const BlockId id : function.blocks.ids()) function.blocks[id].instructions = std::move(marked[id]);
}

}  // namespace gpusim::isa
