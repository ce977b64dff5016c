// Finds a block that reads a word of global memory which another writes. What such a block does depends on when it
// runs, so neither a sample nor several host threads can stand for the launch.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/device/address_map.hpp"
#include "sim/exec/memory_access.hpp"

namespace gpusim::sim {

// What a run of blocks touches. Only the `watched` slots are logged word by word.
class TouchLog {
 public:
  struct Range {
    std::uint64_t first;
    std::uint32_t bytes;
    bool writes;
  };

  void record(const MemoryAccess& access, bool writes, const SlotSet& watched);
  void add(std::uint64_t address, std::uint32_t bytes, bool writes, const SlotSet& watched);
  void end_block() { block_ends.push_back(ranges.size()); }

  SlotSet read;
  SlotSet written;
  std::vector<Range> ranges;
  std::vector<std::size_t> block_ends;
};

class SharingLog {
 public:
  // False if one of its blocks shares a word with an earlier one.
  bool add(const TouchLog& log);
  // The slots that must have been watched for that answer to hold.
  SlotSet read_and_written() const { return read_ & written_; }

 private:
  static constexpr int kPageWordBits = 14;
  // A bit for each word: of reads, and of writes.
  using Page = std::array<std::array<std::uint64_t, (1 << kPageWordBits) / 64>, 2>;

  // Calls `action(bits, mask)` for each 64 words of the range, in the map of reads or of writes.
  template <class Action>
  void for_each_part(const TouchLog::Range& range, bool of_writes, const Action& action);

  SlotSet read_;
  SlotSet written_;
  std::unordered_map<std::uint64_t, Page> pages_;
};

}  // namespace gpusim::sim
