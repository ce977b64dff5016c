#include "sim/input/parameter_uses.hpp"

#include <algorithm>
#include <set>
#include <vector>

namespace gpusim::sim {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;
using isa::Type;

bool carries_pointer(const Instruction& instruction, std::size_t source) {
  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Add:
    case Opcode::Select:
    case Opcode::Unpack: return true;
    case Opcode::Sub: return source == 0;
    case Opcode::Mad:
    case Opcode::MadWide: return source == 2;
    default: return false;
  }
}

void note_access(ParameterUse& use, const Instruction& instruction, std::size_t source) {
  const bool addresses =
      source == 0 && has_address(instruction.opcode) && instruction.sources[0].width == isa::Width::Pair;
  const bool fetches = source == 0 && instruction.opcode == Opcode::Texture;
  const bool hands_on = instruction.opcode == Opcode::Call || (instruction.opcode == Opcode::CopyAsync && source == 1);
  if (!addresses && !fetches && !hands_on) return;
  use.is_pointer = true;
  use.is_read = use.is_read || instruction.opcode == Opcode::Load || !addresses;
  if (use.element == Type::None && !hands_on) use.element = instruction.type;
  if (fetches) use.texture_dimensions = 1 + static_cast<int>(instruction.mode) - static_cast<int>(isa::Mode::Dim1);
}

class Tracer {
 public:
  explicit Tracer(const isa::Function& kernel) : readers_(kernel.values.size()) {
    for (const isa::Block& block : kernel.blocks) {
      for (const Instruction& instruction : block.instructions) {
        for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
          if (instruction.sources[i].is_value()) readers_[instruction.sources[i].index].emplace_back(&instruction, i);
        }
      }
    }
  }

  // Follows a value through the copies and sums that an address survives.
  void trace(const Operand& loaded, ParameterUse& use) const {
    std::set<std::uint32_t> seen{loaded.index};
    for (std::vector<std::uint32_t> pending{loaded.index}; !pending.empty();) {
      const std::uint32_t value = pending.back();
      pending.pop_back();
      for (const auto& [instruction, source] : readers_[value]) {
        note_access(use, *instruction, source);
        for (const Operand& result : instruction->results) {
          if (carries_pointer(*instruction, source) && seen.insert(result.index).second)
            pending.push_back(result.index);
        }
      }
    }
  }

 private:
  std::vector<std::vector<std::pair<const Instruction*, std::size_t>>> readers_;  // by value
};

}  // namespace

std::map<std::uint32_t, ParameterUse> parameter_uses(const isa::Function& kernel) {
  const Tracer tracer(kernel);
  std::map<std::uint32_t, ParameterUse> uses;
  for (const isa::Block& block : kernel.blocks) {
    for (const Instruction& load : block.instructions) {
      if (load.opcode != Opcode::Load || load.space != isa::Space::Param || !load.sources[0].is_immediate()) continue;
      for (std::size_t i = 0; i < load.results.size(); ++i) {
        ParameterUse& use = uses[load.sources[0].bits + load.offset + i * bytes_of(load.type)];
        use.loaded_as = load.type;
        if (load.results[i].is_value() && isa::is_integer(load.type) && bits_of(load.type) == 64)
          tracer.trace(load.results[i], use);
      }
    }
  }
  return uses;
}

}  // namespace gpusim::sim
