#include "isa/opt/predicate.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "isa/ir/values.hpp"
#include "isa/opt/control_flow.hpp"

namespace gpusim::isa {
namespace {

// One round converts the innermost branches.
constexpr int kMostRounds = 3;

bool is_access(const Instruction& instruction) {
  const Effect effect = effect_of(instruction);
  return effect == Effect::Reads || effect == Effect::Writes || effect == Effect::Updates;
}

// Whether it may run speculatively. One that stands for a long sequence of machine instructions is worth a branch.
bool is_cheap(const Instruction& instruction) {
  const bool sequence = has_fact(instruction.opcode, Fact::Sequence);
  return effect_of(instruction) == Effect::Pure && (!sequence || instruction.flags.has(Flag::Approximate));
}

class Predicator {
 public:
  Predicator(Function& function, const Traits& traits, const CompilerHabits& habits)
      : function_(function), traits_(traits), habits_(habits), uses_(function) {}

  bool run() {
    bool converted = false;
    for (const BlockId fork : function_.blocks.ids()) {
      if (!is_short_branch(function_.blocks[fork])) continue;
      if (!std::exchange(converted, true)) uses_ = count_uses(function_);
      convert(fork);
    }
    return converted;
  }

 private:
  bool is_short_branch(const Block& fork) const {
    if (fork.successors.size() != 2) return false;
    const Block& yes = function_.blocks[fork.successors[0]];
    const Block& no = function_.blocks[fork.successors[1]];
    return yes.successors.size() == 1 && yes.successors == no.successors && is_short(yes) && is_short(no);
  }

  bool is_short(const Block& side) const {
    const auto can_be_converted = [&](const Instruction& instruction) {
      return is_cheap(instruction) || (traits_.predication && is_access(instruction));
    };
    return side.instructions.size() <= habits_.predicated_size + 1 &&
           std::all_of(side.instructions.begin(), side.instructions.end() - 1, can_be_converted);
  }

  void convert(BlockId fork_id) {
    Block& fork = function_.blocks[fork_id];
    const EdgeList sides = fork.successors;
    const BlockId join_id = function_.blocks[sides[0]].successors[0];
    Block& join = function_.blocks[join_id];
    const Instruction branch = fork.instructions.back();
    const Operand condition = branch.sources[0];
    fork.instructions.pop_back();
    const auto position = [&](BlockId side) {
      return std::ranges::find(join.predecessors, side) - join.predecessors.begin();
    };
    // The longer side goes last, where its results can overwrite the other's in place.
    const int last =
        function_.blocks[sides[0]].instructions.size() >= function_.blocks[sides[1]].instructions.size() ? 0 : 1;
    const Operand last_runs = last == 0 ? condition : inverted(condition);
    const auto early = position(sides[1 - last]);
    const auto late = position(sides[last]);
    append_side(fork, sides[1 - last], inverted(last_runs));
    append_side(fork, sides[last], last_runs);

    for (std::size_t i = 0, phis = count_phis(join); i < phis; ++i) {
      SourceList& sources = join.instructions[i].sources;
      sources[late] = merge(fork, last_runs, sources[late], sources[early], branch.location);
      sources.erase(sources.begin() + early);
    }
    join.predecessors[late] = fork_id;
    join.predecessors.erase(join.predecessors.begin() + early);
    fork.instructions.push_back(make_jump(branch.location));
    fork.successors = {join_id};
    for (const BlockId side : sides) function_.blocks[side].successors.clear();
  }

  void append_side(Block& fork, BlockId side, const Operand& runs) {
    const std::vector<Instruction>& instructions = function_.blocks[side].instructions;
    writers_.clear();
    for (std::size_t i = 0; i + 1 < instructions.size(); ++i) {
      Instruction instruction = instructions[i];
      if (is_access(instruction) && !instruction.guard.is_none()) {
        const Operand both = function_.new_value(Width::Predicate);
        fork.instructions.push_back(
            make_instruction({Opcode::And, Type::Pred}, {both}, {runs, instruction.guard}, instruction.location));
        instruction.guard = both;
      } else if (is_access(instruction)) {
        instruction.guard = runs;
      }
      for_each_written(instruction, [&](ValueId value) { writers_[value] = fork.instructions.size(); });
      fork.instructions.push_back(std::move(instruction));
    }
  }

  // Merges a phi's two sources: by a guard on the definition of `taken`, which keeps `other` in the remaining lanes, or
  // failing that by a select.
  Operand merge(Block& fork, const Operand& runs, const Operand& taken, const Operand& other, SourceLocation location) {
    if (taken == other) return taken;
    if (traits_.predication && taken.is_value() && writers_.contains(taken.value()) && !taken.negate) {
      Instruction& writer = fork.instructions[writers_[taken.value()]];
      const auto index = static_cast<std::size_t>(std::ranges::find(writer.results, taken.index, &Operand::index) -
                                                  writer.results.begin());
      if (can_keep(writer, index, runs)) {
        writer.guard = runs;
        for (std::size_t i = writer.kept.size(); i < writer.results.size(); ++i)
          writer.kept.push_back(Operand::immediate(0, writer.results[i].width));
        writer.kept[index] = other;
        writers_.erase(taken.value());
        return taken;
      }
    }
    const Operand chosen = function_.new_value(taken.width);
    fork.instructions.push_back(
        make_instruction({Opcode::Select, bits_type(taken.width)}, {chosen}, {runs, taken, other}, location));
    return chosen;
  }

  bool can_keep(const Instruction& writer, std::size_t index, const Operand& runs) const {
    if (is_access(writer)) return writer.guard == runs;
    const bool is_folded_later = writer.opcode == Opcode::Pack || writer.opcode == Opcode::Unpack ||
                                 writer.opcode == Opcode::Mov || writer.opcode == Opcode::Convert ||
                                 writer.opcode == Opcode::Select;
    const Operand& result = writer.results[index];
    return writer.guard.is_none() && writer.results.size() == 1 && !is_folded_later && uses_[result.value()] == 1 &&
           (result.width == Width::Word || writer.type == Type::F64);
  }

  Function& function_;
  const Traits& traits_;
  const CompilerHabits& habits_;
  ValueMap<std::uint32_t> uses_;
  std::unordered_map<ValueId, std::size_t> writers_;  // in the side that runs last
};

}  // namespace

void predicate_branches(Function& function, const Traits& traits, const CompilerHabits& habits) {
  for (int round = 0; round < kMostRounds && Predicator(function, traits, habits).run(); ++round)
    tidy_control_flow(function);
}

}  // namespace gpusim::isa
