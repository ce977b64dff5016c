#include "isa/ir/prefetch.hpp"

#include <algorithm>
#include <span>

namespace gpusim::isa {
namespace {

// In blocks. Operands are found through their instruction, so that is fetched twice as far ahead.
constexpr std::int64_t kOperandLead = 4;
// The rest of a longer block would leave the cache before its turn.
constexpr std::size_t kMostFetched = 128;

std::span<const Instruction> head_of(const Block& block) {
  return std::span(block.instructions).first(std::min(block.instructions.size(), kMostFetched));
}

}  // namespace

void Prefetched::Iterator::fetch_ahead() const {
  const std::int64_t near = at.index + at.step * kOperandLead;
  const std::int64_t far = near + at.step * kOperandLead;
  if (far < 0 || far >= std::ssize(*blocks)) return;
  const Block& later = (*blocks)[static_cast<BlockId>(far)];
  __builtin_prefetch(later.successors.data());
  __builtin_prefetch(later.predecessors.data());
  if (parts == Parts::Edges) return;
  for (const Instruction& instruction : head_of(later)) {
    __builtin_prefetch(&instruction.opcode);
    __builtin_prefetch(&instruction.guard);
    __builtin_prefetch(&instruction.offset);
  }
  for (const Instruction& instruction : head_of((*blocks)[static_cast<BlockId>(near)])) {
    __builtin_prefetch(instruction.results.data());
    __builtin_prefetch(instruction.sources.data());
  }
}

}  // namespace gpusim::isa
