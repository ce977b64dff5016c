#include "isa/analysis/occurrences.hpp"

namespace gpusim::isa {

Occurrences::Occurrences(const Function& function, const ValueFilter& tracked) {
  ValueMap<bool> is_tracked(function);
  for (const ValueId value : value_ids(function)) is_tracked[value] = tracked(value);
  constexpr std::size_t kUsualOperands = 4;
  std::size_t instructions = 0;
  for (const Block& block : function.blocks) instructions += block.instructions.size();
  all_.reserve(kUsualOperands * instructions);

  Point point = 0;
  const auto note = [&](ValueId value) {
    if (is_tracked[value]) all_.push_back({point, value});
  };
  for (const BlockId id : Prefetched(function.blocks)) {
    const Block& block = function.blocks[id];
    for (const Instruction& instruction : block.instructions) {
      if (instruction.opcode != Opcode::Phi) for_each_read(instruction, note);
      for (std::size_t side = 0; instruction.opcode == Opcode::Phi && side < instruction.sources.size(); ++side) {
        for_each_value(instruction.sources[side], [&](ValueId value) {
          if (is_tracked[value]) phi_sources_.emplace_back(block.predecessors[side], value);
        });
      }
      ++point;
      for_each_written(instruction, note);
      ++point;
    }
    firsts_.push_back(all_.size());
    starts_.push_back(point);
  }
}

}  // namespace gpusim::isa
