#include "isa/opt/many_exits.hpp"

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "isa/analysis/loops.hpp"
#include "isa/opt/control_flow.hpp"

namespace gpusim::isa {
namespace {

constexpr std::size_t kMostExits = 48;

struct ExitEdge {
  BlockId from;
  std::size_t side;
};

// An exit that only ends its threads needs no mask.
std::vector<ExitEdge> exits_of(const Function& function, const Loop& loop) {
  std::vector<ExitEdge> exits;
  for (const BlockId id : loop.blocks()) {
    const EdgeList& successors = function.blocks[id].successors;
    for (std::size_t side = 0; side < successors.size(); ++side) {
      if (!loop.contains(successors[side]) && !only_ends(function.blocks[successors[side]]))
        exits.push_back({id, side});
    }
  }
  return exits;
}

class ExitJoiner {
 public:
  ExitJoiner(Function& function, const Loop& loop)
      : function_(function),
        loop_(loop),
        location_(function.blocks[loop.latch].instructions.back().location),
        taken_(function.new_value(Width::Word, "exit")),
        gate_(function.new_block()) {}

  void join(std::span<const ExitEdge> exits) {
    std::map<BlockId, std::uint32_t> numbers;
    for (const auto [from, side] : exits) {
      BlockId target = function_.blocks[from].successors[side];
      if (function_.blocks[target].instructions.front().opcode == Opcode::Jump)
        target = function_.blocks[target].successors[0];
      const auto [entry, is_new] = numbers.try_emplace(target, targets_.size());
      if (is_new) targets_.push_back(target);
      const BlockId noting = note(entry->second);
      function_.blocks[from].successors[side] = noting;
    }
    const auto stays = static_cast<std::uint32_t>(targets_.size());
    const BlockId staying = note(stays);
    function_.blocks[loop_.latch].successors = {staying};
    branch_if_below(gate_, stays, dispatch(0, stays), loop_.header);
  }

 private:
  BlockId note(std::uint32_t number) {
    const BlockId block = new_jump_block(function_, gate_, location_);
    std::vector<Instruction>& code = function_.blocks[block].instructions;
    code.insert(code.begin(),
                make_instruction({Opcode::Mov, Type::B32}, {taken_}, {Operand::immediate(number)}, location_));
    return block;
  }

  void branch_if_below(BlockId block, std::uint32_t number, BlockId below, BlockId otherwise) {
    const Operand is_below = function_.new_value(Width::Predicate);
    function_.blocks[block].instructions = {
        make_instruction({.opcode = Opcode::Compare, .type = Type::U32, .mode = Mode::Lt}, {is_below},
                         {taken_, Operand::immediate(number)}, location_),
        make_instruction({Opcode::Branch}, {}, {is_below}, location_)};
    function_.blocks[block].successors = {below, otherwise};
  }

  BlockId dispatch(std::uint32_t first, std::uint32_t end) {
    if (end - first == 1) return targets_[first];
    const std::uint32_t middle = (first + end) / 2;
    const BlockId block = function_.new_block(), below = dispatch(first, middle);
    branch_if_below(block, middle, below, dispatch(middle, end));
    return block;
  }

  Function& function_;
  const Loop& loop_;
  SourceLocation location_;
  Operand taken_;
  BlockId gate_;
  std::vector<BlockId> targets_;
};

// Inner loops come first, since joining their exits also joins some of the loops around them, which wait
// for the next round.
bool join_exits_of_innermost(Function& function) {
  const Loops loops(function);
  BlockId last_joined = kNoBlock;
  for (auto loop = loops.all().rbegin(); loop != loops.all().rend(); ++loop) {
    if (loop->contains(last_joined)) continue;
    const std::vector<ExitEdge> exits = exits_of(function, *loop);
    if (exits.size() <= kMostExits) continue;
    ExitJoiner(function, *loop).join(exits);
    last_joined = loop->header;
  }
  return last_joined != kNoBlock;
}

}  // namespace

void join_many_exits(Function& function) {
  while (function.blocks.size() > kMostExits && join_exits_of_innermost(function)) {
    for (Block& block : function.blocks) block.predecessors.clear();
    canonicalise(function);
  }
}

}  // namespace gpusim::isa
