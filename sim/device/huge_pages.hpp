// Gives a mapping the host's huge pages, which spare it most page faults and misses of its TLB, as far as that wastes
// little memory. It affects speed and memory, never a result.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace gpusim::sim {

// A region is the part of the mapping that one huge page would hold. In the whole process, the bytes of huge pages that
// nothing has touched stay under kSpareBytes plus a quarter of those touched. Threads may share one.
class HugePages {
 public:
  static constexpr std::int64_t kRegionBytes = 2 << 20;
  static constexpr std::int64_t kSpareBytes = 32 << 20;

  // The mapping is anonymous, and is touched in pages of `page_bytes`.
  HugePages(std::span<std::uint8_t> mapping, std::int64_t page_bytes);
  HugePages(const HugePages&) = delete;
  HugePages& operator=(const HugePages&) = delete;
  ~HugePages();

  // Until this, it only counts.
  void enable();
  void before_first_touch(const std::uint8_t* page);

 private:
  struct Region {
    std::atomic<std::uint16_t> touched = 0;  // pages
    std::atomic<bool> is_huge = false;
  };

  void add_credit(std::int64_t bytes);
  bool take_credit(std::int64_t bytes);
  void try_to_promote(Region& region, std::span<std::uint8_t> bytes, std::int64_t touched_bytes);

  std::span<std::uint8_t> whole_regions_;
  std::int64_t page_bytes_;
  std::vector<Region> regions_;
  std::atomic<bool> is_enabled_ = false;
  // The host makes each new region huge unasked. Advice for each would make the threads wait for each other's faults.
  std::atomic<bool> is_advised_whole_ = false;
  std::atomic<std::int64_t> own_credit_ = 0;
};

}  // namespace gpusim::sim
