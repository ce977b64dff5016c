#include "isa/analysis/in_flight.hpp"

#include <algorithm>

#include "isa/ir/wgmma.hpp"

namespace gpusim::isa {
namespace {

// A lane that gets past a `touch` of an accumulator has shown its wgmma to be complete.
bool proves_complete(const Instruction& instruction, const Instruction& product) {
  return instruction.opcode == Opcode::Touch && std::ranges::any_of(product.results, [&](const Operand& result) {
           return with_modifiers_of(result, instruction.sources[0]) == instruction.sources[0];
         });
}

}  // namespace

bool has_wgmma(const Function& function) {
  return std::ranges::any_of(function.blocks, [](const Block& block) {
    return std::ranges::any_of(block.instructions, is_wgmma, &Instruction::opcode);
  });
}

bool has_wgmma(const Occurrences& occurrences) {
  return std::ranges::any_of(occurrences.outlines(), [](const Outline& outline) { return is_wgmma(outline.opcode); });
}

std::vector<Operand> late_sources(const Instruction& product) {
  std::vector<Operand> sources;
  if (product.opcode == Opcode::WgmmaRs)
    sources.assign(product.sources.begin(), product.sources.begin() + kWgmmaRegistersOfA);
  if (product.flags.has(Flag::Sparse)) sources.push_back(product.sources[wgmma_accumulates_source(product.opcode) + 1]);
  return sources;
}

ValueMap<bool> find_wgmma_operands(const Function& function) {
  ValueMap<bool> found(function);
  for_each_instruction(function, [&](const Instruction& product) {
    if (!is_wgmma(product.opcode)) return;
    for_each_written(product, [&](ValueId value) { found[value] = true; });
    for (const Operand& source : late_sources(product))
      for_each_value(source, [&](ValueId value) { found[value] = true; });
  });
  return found;
}

ValueMap<bool> find_wgmma_results(const Function& function) {
  ValueMap<bool> found(function);
  for_each_instruction(function, [&](const Instruction& product) {
    if (is_wgmma(product.opcode)) for_each_written(product, [&](ValueId value) { found[value] = true; });
  });
  return found;
}

ValueMap<bool> follow_accumulators(const Function& function, bool (*passes_on)(const Instruction&)) {
  ValueMap<bool> found(function);
  for (bool changed = has_wgmma(function); std::exchange(changed, false);) {
    for_each_instruction(function, [&](const Instruction& instruction) {
      bool follows = is_wgmma(instruction.opcode);
      if (!follows && passes_on(instruction))
        for_each_read(instruction, [&](ValueId value) { follows |= found[value]; });
      if (follows) for_each_written(instruction, [&](ValueId value) { changed |= !std::exchange(found[value], true); });
    });
  }
  return found;
}

bool closes_group(const Instruction& instruction) {
  return instruction.opcode == Opcode::WgmmaCommit ||
         (is_wgmma(instruction.opcode) && instruction.flags.has(Flag::Commit));
}

bool completes(const Instruction& instruction, int age) {
  if (instruction.opcode != Opcode::WgmmaWait) return instruction.opcode == Opcode::Call;
  return instruction.sources[0].is_immediate() && std::cmp_greater(age, instruction.sources[0].bits);
}

std::vector<InFlight::Product> InFlight::step(const Instruction& instruction, BlockId block) {
  if (is_wgmma(instruction.opcode)) add({&instruction, block, 0});
  std::vector<Product> completed;
  if (effect_of(instruction) != Effect::Orders) return completed;
  for (Product& product : std::exchange(products_, {})) {
    product.age += closes_group(instruction) ? 1 : 0;
    const bool is_complete = completes(instruction, product.age) || proves_complete(instruction, *product.instruction);
    (is_complete ? completed : products_).push_back(product);
  }
  return completed;
}

bool InFlight::merge(const InFlight& other) {
  bool changed = false;
  for (const Product& product : other.products_) changed |= add(product);
  return changed;
}

bool InFlight::add(const Product& product) {
  const auto known = std::ranges::find(products_, product.instruction, &Product::instruction);
  if (known != products_.end()) return product.age < std::exchange(known->age, std::min(known->age, product.age));
  products_.push_back(product);
  return true;
}

}  // namespace gpusim::isa
