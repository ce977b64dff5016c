// The shared memory of one block that the copy engine still fills or reads, as far as the block's waves can know.
// A buffer is filled once any wave has seen the phase of its mbarrier complete, and read once its own wave has waited.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/exec/swizzle.hpp"

namespace gpusim::sim {

class CopiesInFlight {
 public:
  struct Copy {
    std::uint32_t first = 0;  // offsets in shared memory
    std::uint32_t end = 0;
    std::uint32_t pc = 0;
    bool fills = false;
    std::uint32_t owner = 0;  // the offset of the mbarrier of one that fills, else the wave
    // How many phases of that mbarrier have completed since, or how many groups that wave has closed.
    std::uint32_t age = 0;
  };

  void clear();
  bool empty() const { return copies_.empty(); }
  void add(const Copy& copy);

  void complete_phase(std::uint32_t mbarrier);
  void observe(std::uint32_t mbarrier);
  void commit(std::uint32_t wave);
  void wait(std::uint32_t wave, std::uint32_t keeps);

  // Whether a copy may clash with an access within one chunk.
  bool may_clash(std::uint32_t offset, bool writes) const {
    const std::size_t chunk = offset / kChunkBytes;
    return chunk < filling_.size() && (filling_[chunk] != 0 || (writes && reading_[chunk] != 0));
  }
  // A copy that fills the bytes, or for a write one that reads them. Those onto the open phase of `mbarrier` do not
  // count.
  const Copy* find_clash(std::uint32_t first, std::uint32_t end, bool writes, std::uint32_t mbarrier = ~0U) const;

 private:
  void count(const Copy& copy, std::uint16_t change);
  void grow_older(bool fills, std::uint32_t owner);
  void finish(bool fills, std::uint32_t owner, std::uint32_t keeps);

  std::vector<Copy> copies_;
  // By chunk: the copies that cover it.
  std::vector<std::uint16_t> filling_;
  std::vector<std::uint16_t> reading_;
};

}  // namespace gpusim::sim
