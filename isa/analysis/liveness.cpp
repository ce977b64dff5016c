// Each value is followed backward from its uses, so the cost is the size of the answer, not blocks times values.
#include "isa/analysis/liveness.hpp"

#include <algorithm>

namespace gpusim::isa {
namespace {

struct Event {
  enum class Kind : std::uint8_t { Written, ReadAtEntry, ReadAtExit };
  ValueId value;
  Kind kind;
  BlockId block;
  auto operator<=>(const Event&) const = default;
};

std::vector<Event> find_events(const Function& function, const ValueFilter& tracked) {
  std::vector<Event> events;
  ValueMap<BlockId> written_in(function, kNoBlock);
  ValueMap<BlockId> read_in(function, kNoBlock);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const Instruction& instruction : function.blocks[block].instructions) {
      for_each_input_in(function, block, instruction, [&](const Operand& operand, BlockId where) {
        for_each_value(operand, [&](ValueId value) {
          if (instruction.opcode == Opcode::Phi) {
            if (tracked(value)) events.push_back({value, Event::Kind::ReadAtExit, where});
          } else if (written_in[value] != block && std::exchange(read_in[value], block) != block && tracked(value)) {
            events.push_back({value, Event::Kind::ReadAtEntry, block});
          }
        });
      });
      for_each_written(instruction, [&](ValueId value) {
        if (std::exchange(written_in[value], block) != block) events.push_back({value, Event::Kind::Written, block});
      });
    }
  }
  // Most values never leave their block.
  ValueMap<bool> crosses(function);
  for (const Event& event : events) crosses[event.value] |= event.kind != Event::Kind::Written;
  std::erase_if(events, [&](const Event& event) { return !crosses[event.value]; });
  std::sort(events.begin(), events.end());
  return events;
}

bool add_last(std::vector<ValueId>& list, ValueId value) {
  if (!list.empty() && list.back() == value) return false;
  list.push_back(value);
  return true;
}

}  // namespace

Liveness compute_liveness(const Function& function, const ValueFilter& tracked) {
  Liveness liveness;
  liveness.in.resize(function.blocks.size());
  liveness.out.resize(function.blocks.size());
  std::vector<ValueId> writes(function.blocks.size(), kNoValue);
  std::vector<BlockId> entered;
  for (const Event& event : find_events(function, tracked)) {
    const auto leave = [&](BlockId block) {
      if (add_last(liveness.out[block], event.value) && writes[block] != event.value) entered.push_back(block);
    };
    if (event.kind == Event::Kind::Written) writes[event.block] = event.value;
    if (event.kind == Event::Kind::ReadAtEntry) entered.push_back(event.block);
    if (event.kind == Event::Kind::ReadAtExit) leave(event.block);
    while (!entered.empty()) {
      const BlockId block = entered.back();
      entered.pop_back();
      if (add_last(liveness.in[block], event.value)) std::ranges::for_each(function.blocks[block].predecessors, leave);
    }
  }
  return liveness;
}

std::vector<std::vector<int>> compute_pressure(const Function& function, const Liveness& liveness, const ValueFilter& tracked) {
  std::vector<std::vector<int>> pressure(function.blocks.size());
  ValueMap<BlockId> live_in(function, kNoBlock);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    const std::vector<Instruction>& instructions = function.blocks[block].instructions;
    int live = 0;
    const auto revive = [&](ValueId value) {
      if (tracked(value) && std::exchange(live_in[value], block) != block) ++live;
    };
    std::ranges::for_each(liveness.out[block], revive);
    pressure[block].resize(instructions.size() + 1);
    for (std::size_t at = instructions.size(); at-- > 0;) {
      for_each_written(instructions[at], revive);
      pressure[block][at + 1] = live;
      for_each_written(instructions[at], [&](ValueId value) {
        if (std::exchange(live_in[value], kNoBlock) == block) --live;
      });
      if (instructions[at].opcode != Opcode::Phi) for_each_read(instructions[at], revive);
    }
    pressure[block][0] = live;
  }
  return pressure;
}

int peak_of(const std::vector<std::vector<int>>& pressure) {
  int peak = 0;
  for (const std::vector<int>& block : pressure) peak = std::max(peak, std::ranges::max(block));
  return peak;
}

int peak_pressure(const Function& function, const ValueFilter& tracked) {
  return peak_of(compute_pressure(function, compute_liveness(function, tracked), tracked));
}

}  // namespace gpusim::isa
