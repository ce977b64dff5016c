// The part of ROCm's runtime that AMD's code needs during a launch: it answers the hostcalls of printf, assert and
// malloc, and tells a cooperative grid its size. The layouts are those of ROCclr and of the device library ockl.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/device/context.hpp"

namespace gpusim::sim {

struct Wave;

// Creates what the layout needs, unless an earlier launch has.
void prepare_hsa_buffers(const isa::ImportedLayout& layout, const Launch& launch, Context& context);

// The address of the allocator's tables. They are the heap's first block.
std::uint64_t hsa_heap_tables(Context& context);

class Hostcalls {
 public:
  // Answers every packet that is ready, whichever wave sent it. Throws KernelFault.
  void serve(Wave& wave);

  // Each as "'CONDITION' at FILE:LINE".
  const std::set<std::string>& failed_assertions() const { return failed_assertions_; }

 private:
  // A lane's part of a packet, which the answer overwrites.
  using Slots = std::array<std::uint64_t, 8>;

  void continue_message(Wave& wave, Slots& slots);
  std::uint64_t print_message(Wave& wave, std::span<const std::uint64_t> words);

  std::map<std::uint64_t, std::vector<std::uint64_t>> messages_;  // unfinished, by their number
  std::uint64_t next_message_ = 0;
  std::set<std::string> failed_assertions_;
};

}  // namespace gpusim::sim
