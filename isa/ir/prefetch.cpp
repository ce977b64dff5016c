#include "isa/ir/prefetch.hpp"

#include <algorithm>
#include <span>

namespace gpusim::isa {
namespace {

// In blocks.
constexpr std::int64_t kLead = 4;
// The rest of a longer block would leave the cache before its turn.
constexpr std::size_t kMostFetched = 128;

std::span<const Instruction> head_of(const Block& block) {
  return std::span(block.instructions).first(std::min(block.instructions.size(), kMostFetched));
}

}  // namespace

void Prefetched::Iterator::fetch_ahead() const {
  const std::int64_t far = at.index + at.step * kLead;
  if (far < 0 || far >= std::ssize(*blocks)) return;
  for (const Instruction& instruction : head_of((*blocks)[static_cast<BlockId>(far)])) {
    __builtin_prefetch(&instruction.opcode);
    __builtin_prefetch(reinterpret_cast<const char*>(&instruction) + 64);
    __builtin_prefetch(&instruction.kept);
  }
}

}  // namespace gpusim::isa
