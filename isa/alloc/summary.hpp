// What an allocated program uses, read off its code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isa/target/target.hpp"

namespace gpusim::isa {

// Counted as the vendor's compiler counts: reserved registers are included.
struct AllocationSummary {
  std::uint32_t vgprs = 0;
  std::uint32_t agprs = 0;
  std::uint32_t sgprs = 0;
  std::uint32_t predicates = 0;
  std::uint32_t scratch_bytes = 0;
  std::uint32_t array_bytes = 0;  // the part of scratch_bytes that is local arrays, not spills
  std::uint32_t spill_store_bytes = 0;
  std::uint32_t spill_load_bytes = 0;
  std::uint32_t shared_bytes = 0;  // static, spills included
  std::uint32_t shared_spill_bytes = 0;
  std::uint32_t barriers = 0;  // the highest barrier named, plus one
};

// The smallest budget that the launch, or one role, can have.
struct LeastBudget {
  std::optional<std::uint32_t> role;  // an index into the kernel's Function::roles
  std::uint32_t registers = 0;
  std::string instruction;  // the mnemonic of the one that needs them; empty if the compiler accepts no fewer anyway
  SourceLocation location;
  std::string place;  // the location as text, for a report, which does not know whose files it refers to
};

AllocationSummary summarise(const Program& program, const Target& target);

}  // namespace gpusim::isa
