#include "isa/ir/prefetch.hpp"

#include <algorithm>
#include <span>

namespace gpusim::isa {
namespace {

// In blocks.
constexpr std::int64_t kLead = 4;
// In instructions. The processor follows a longer block by itself.
constexpr std::size_t kMostFetched = 3;

}  // namespace

void Prefetched::Iterator::fetch_ahead() const {
  const std::int64_t later = at.index + at.step * kLead;
  if (later < 0 || later >= std::ssize(*blocks)) return;
  const std::span<const Instruction> code = (*blocks)[static_cast<BlockId>(later)].instructions;
  const std::size_t count = std::min(code.size(), kMostFetched);
  for (const Instruction& instruction : at.step > 0 ? code.first(count) : code.last(count)) {
    __builtin_prefetch(&instruction.opcode);
    __builtin_prefetch(&instruction.sources);
    __builtin_prefetch(&instruction.kept);
  }
}

}  // namespace gpusim::isa
