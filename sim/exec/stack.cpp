#include "sim/exec/stack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "isa/ir/address_space.hpp"
#include "sim/exec/execution.hpp"
#include "sim/exec/faults.hpp"
#include "sim/exec/thread_block.hpp"

namespace gpusim::sim {

[[gnu::noinline]] void grow_stack(Wave& wave, std::uint64_t bytes) {
  if (bytes > isa::kMaxStackBytes) {
    fault(wave, std::countr_zero(wave.alive),
          fmt::format("overflows its stack of {} bytes; nest fewer calls, or use smaller local arrays",
                      isa::kMaxStackBytes));
  }
  wave.stack.resize(stack_rows(wave, bytes));
}

void raise_stack_top(Wave& wave, std::uint64_t end) {
  const std::optional<isa::ImportedLayout>& layout = wave.block->execution().program().imported;
  if (!layout || !layout->stack_grows_up) return;
  wave.stack_top = std::min<std::uint64_t>(std::bit_ceil(end), isa::kMaxStackBytes);
  reserve_stack(wave, wave.stack_top);
}

void lower_stack_floor(Wave& wave, std::uint64_t address) {
  // Doubling keeps deep recursion linear.
  const std::uint64_t bytes = std::min<std::uint64_t>(std::bit_ceil(wave.stack_top - address), wave.stack_top);
  wave.stack.insert(wave.stack.begin(), stack_rows(wave, bytes) - wave.stack.size(), Row{});
  wave.stack_floor = wave.stack_top - bytes;
}

}  // namespace gpusim::sim
