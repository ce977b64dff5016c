#include "isa/select/descriptors.hpp"

#include <map>
#include <span>

#include "isa/analysis/in_flight.hpp"
#include "isa/ir/wgmma.hpp"

namespace gpusim::isa {
namespace {

std::span<Operand> descriptors_of(Instruction& product) {
  const std::size_t first = product.opcode == Opcode::WgmmaRs ? kWgmmaRegistersOfA : 0;
  return std::span(product.sources).subspan(first, wgmma_accumulates_source(product.opcode) - first);
}

// The sources that need only the first lane's value, by block and position. Their readers' results become scalar.
BlockMap<std::vector<std::span<Operand>>> choose_sources(Function& function, const MayBeScalar& may_be_scalar) {
  const ValueMap<std::uint32_t> uses = count_uses(function);
  ValueMap<std::uint32_t> scalar_uses(function);
  BlockMap<std::vector<std::span<Operand>>> chosen(function.blocks.size());
  for (const BlockId id : function.blocks.ids().reversed()) {
    std::vector<Instruction>& code = function.blocks[id].instructions;
    chosen[id].resize(code.size());
    for (std::size_t at = code.size(); at-- > 0 && code[at].opcode != Opcode::Phi;) {
      Instruction& instruction = code[at];
      if (instruction.results.empty() || !may_be_scalar(instruction, id)) continue;
      bool serves_only_descriptors = !is_wgmma(instruction.opcode);
      for_each_written(instruction,
                       [&](ValueId value) { serves_only_descriptors &= scalar_uses[value] == uses[value]; });
      if (serves_only_descriptors && instruction.sources[0].kind != OperandKind::Special) {
        for_each_written(instruction, [&](ValueId value) { value_of(function, value).bank = Bank::Scalar; });
        chosen[id][at] = instruction.sources;
      } else if (is_wgmma(instruction.opcode)) {
        chosen[id][at] = descriptors_of(instruction);
      }
      for (const Operand& source : chosen[id][at]) for_each_value(source, [&](ValueId value) { ++scalar_uses[value]; });
    }
  }
  return chosen;
}

}  // namespace

void make_descriptors_scalar(Function& function, const MayBeScalar& may_be_scalar) {
  if (!has_wgmma(function)) return;
  const auto chosen = choose_sources(function, may_be_scalar);
  for (const BlockId id : function.blocks.ids()) {
    std::vector<Instruction>& out = function.blocks[id].instructions;
    std::map<ValueId, ValueId> first_lanes;
    std::size_t at = 0;
    for (Instruction& instruction : std::exchange(out, {})) {
      const auto from_first_lane = [&](ValueId value) {
        if (value_of(function, value).bank != Bank::Vector) return value;
        if (!first_lanes.contains(value)) {
          const ValueId scalar = first_lanes[value] = clone_value(function, value);
          value_of(function, scalar).bank = Bank::Scalar;
          out.push_back(make_instruction({Opcode::ReadFirstLane, Type::B32}, {operand_of(function, scalar)},
                                         {operand_of(function, value)}, instruction.location));
        }
        return first_lanes[value];
      };
      for (Operand& source : chosen[id][at++]) rename_values(source, from_first_lane);
      out.push_back(std::move(instruction));
    }
  }
}

}  // namespace gpusim::isa
