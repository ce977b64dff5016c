// A choice of what to spill that a user of the library supplies, and what it is shown. The public header has the same
// in its own types, and says what each field means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "isa/ir/operand.hpp"

namespace gpusim::isa {

struct SpillCandidate {
  std::string_view name;
  std::uint32_t line = 0;
  std::uint32_t registers = 1;
  std::uint64_t next_use = 0;
  std::uint32_t loop_exits = 0;
  std::uint64_t range_left = 0;
  std::uint32_t reads = 0;
  std::uint32_t writes = 0;
  double weighted_reads = 0;
  double weighted_writes = 0;
  std::uint32_t loop_depth = 0;
  double degree = 0;
  bool can_rematerialize = false;
  bool is_stored = false;
  std::uint32_t reload_cycles = 0;
};

struct SpillChoice {
  std::string_view function;
  Bank bank = Bank::Vector;
  bool is_for_whole_range = false;
  std::uint32_t loop_depth = 0;
  std::uint32_t limit = 0;
  std::span<const SpillCandidate> candidates;
  std::size_t built_in = 0;
};

// Gives the index of a candidate. Several threads may call it at once.
using SpillPolicy = std::function<std::size_t(const SpillChoice&)>;

}  // namespace gpusim::isa
