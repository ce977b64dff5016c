#include "isa/analysis/uniformity.hpp"

#include <algorithm>
#include <optional>

#include "isa/ir/prefetch.hpp"

namespace gpusim::isa {
namespace {

enum class Variance : std::uint8_t { Uniform, Varies, LikeSources };

Variance variance_of_special(Special special, int wave_size) {
  if (special <= Special::ThreadZ || special == Special::Lane || special == Special::WaveLane) return Variance::Varies;
  return special == Special::Warp && wave_size > kWarpLanes ? Variance::Varies : Variance::Uniform;
}

Variance variance_of(const Instruction& instruction, int wave_size) {
  switch (instruction.opcode) {
    case Opcode::Phi:
    case Opcode::MbarrierTest:
    case Opcode::MbarrierWait: return Variance::LikeSources;
    case Opcode::ReadFirstLane:
    case Opcode::WaveBallot:
    case Opcode::BarrierReduce: return Variance::Uniform;
    case Opcode::Load:
      return instruction.space == Space::Local || instruction.space == Space::Generic ? Variance::Varies
                                                                                      : Variance::LikeSources;
    case Opcode::Vote:
    case Opcode::Ballot:
    case Opcode::Reduce: {
      const bool one_mask = instruction.sources.size() == 1 || instruction.sources[1].is_immediate();
      return one_mask && wave_size <= kWarpLanes ? Variance::Uniform : Variance::Varies;
    }
    default: break;
  }
  if (effect_of(instruction) != Effect::Pure) return Variance::Varies;
  const Operand& first = instruction.sources[0];
  return first.kind == OperandKind::Special ? variance_of_special(first.special(), wave_size) : Variance::LikeSources;
}

class UniformityAnalysis {
 public:
  UniformityAnalysis(const Function& function, const Loops& loops, int wave_size, Uniformity& result)
      : function_(function), loops_(loops), wave_size_(wave_size), result_(result) {}

  // Varying values make branches diverge, and divergent branches make phis vary, so both are iterated to a fixed point.
  void run() {
    BlockMap<bool> diverges(function_.blocks.size());
    do {
      result_.flow = analyse_lane_flow(function_, diverges);
      const auto parks = [&](const Loop& loop) { return !result_.flow.waiting[loop.header].empty(); };
      if (!definitions_ && std::ranges::any_of(loops_.all(), parks)) definitions_ = find_definitions(function_);
      while (propagate(diverges)) {
      }
    } while (diverges != result_.flow.diverges);
  }

 private:
  bool propagate(BlockMap<bool>& diverges) {
    bool changed = false;
    for (const BlockId block : Prefetched(function_.blocks)) {
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        if (instruction.opcode == Opcode::Branch && reads_varying(instruction, block)) diverges[block] = true;
        if (instruction.results.empty() || result_.varies[instruction.results[0].value()]) continue;
        if (!varies(instruction, block)) continue;
        for_each_written(instruction, [&](ValueId value) { result_.varies[value] = true; });
        changed = true;
      }
    }
    return changed;
  }

  bool varies(const Instruction& instruction, BlockId block) const {
    if (instruction.opcode == Opcode::Phi && result_.flow.resumes[block]) return true;
    const Variance variance = variance_of(instruction, wave_size_);
    return variance == Variance::Varies || (variance == Variance::LikeSources && reads_varying(instruction, block));
  }

  bool reads_varying(const Instruction& instruction, BlockId block) const {
    bool found = false;
    for_each_input_in(function_, block, instruction, [&](const Operand& operand, BlockId where) {
      for_each_value(operand, [&](ValueId value) {
        found = found || result_.varies[value] ||
                (definitions_ &&
                 leaves_divergent_loop(function_, loops_, result_.flow, (*definitions_)[value].block, where));
      });
    });
    return found;
  }

  const Function& function_;
  const Loops& loops_;
  int wave_size_;
  Uniformity& result_;
  std::optional<ValueMap<Definition>> definitions_;  // needed only once lanes are parked at some loop
};

}  // namespace

Uniformity analyse_uniformity(const Function& function, const Loops& loops, int wave_size, bool enabled) {
  Uniformity result{ValueMap<bool>(function, !enabled), {}};
  if (enabled) {
    UniformityAnalysis(function, loops, wave_size, result).run();
  } else {
    result.flow = analyse_lane_flow(function, BlockMap<bool>(function.blocks.size(), true));
  }
  return result;
}

bool leaves_divergent_loop(const Function& function, const Loops& loops, const LaneFlow& flow, BlockId definition,
                           BlockId use) {
  for (const Loop* loop = loops.innermost(definition); loop != nullptr && !loop->contains(use); loop = loop->parent) {
    const auto left_from_inside = [&](BlockId exit) {
      return std::ranges::any_of(function.blocks[exit].predecessors,
                                 [&](BlockId from) { return loop->contains(from); });
    };
    if (std::ranges::any_of(flow.waiting[loop->header], left_from_inside)) return true;
  }
  return false;
}

}  // namespace gpusim::isa
