#include "sim/exec/stack.hpp"

#include <fmt/format.h>

#include <bit>

#include "isa/ir/address_space.hpp"
#include "sim/exec/faults.hpp"

namespace gpusim::sim {

[[gnu::noinline]] void grow_stack(Wave& wave, std::uint64_t bytes) {
  if (bytes > isa::kMaxStackBytes) {
    fault(wave, std::countr_zero(wave.alive),
          fmt::format("overflows its stack of {} bytes; nest fewer calls, or use smaller local arrays",
                      isa::kMaxStackBytes));
  }
  wave.stack.resize(stack_rows(wave, bytes));
}

}  // namespace gpusim::sim
