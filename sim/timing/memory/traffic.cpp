#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

void MemoryCounters::add(const MemoryCounters& other, double weight) {
  for (std::size_t space = 0; space < spaces.size(); ++space) {
    SpaceCounters& ours = spaces[space];
    const SpaceCounters& theirs = other.spaces[space];
    for (std::size_t i = 0; i < ours.accesses.size(); ++i) ours.accesses[i] += weighted(theirs.accesses[i], weight);
    for (const auto field : {&SpaceCounters::bytes, &SpaceCounters::transactions, &SpaceCounters::ideal_transactions,
                             &SpaceCounters::lookups, &SpaceCounters::hits}) {
      ours.*field += weighted(theirs.*field, weight);
    }
  }
  for (const auto field :
       {&MemoryCounters::l2_read_sectors, &MemoryCounters::l2_read_hits, &MemoryCounters::l2_write_sectors,
        &MemoryCounters::dram_read_bytes, &MemoryCounters::dram_write_bytes}) {
    this->*field += weighted(other.*field, weight);
  }
}

}  // namespace gpusim::sim
