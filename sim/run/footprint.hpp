// The lines of global memory that a run of blocks touches, for what it leaves in the caches.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "sim/device/address_map.hpp"
#include "sim/exec/memory_access.hpp"

namespace gpusim::sim {

struct TouchedPage {
  static constexpr int kShift = 12;
  static constexpr int kLineShift = 7;

  std::uint64_t number = 0;
  std::uint32_t lines = 0;  // a bit for each 128 bytes
};

class Footprint {
 public:
  void record(const MemoryAccess& access);
  void add(std::uint64_t address, std::uint32_t bytes);

  // Lines, counted for each access that has them.
  std::uint64_t requests() const { return requests_; }
  // Counts the passes over 32 banks of a word each; atomics on one word take turns. It serves only to compare launches.
  void record_banks(const MemoryAccess& access, bool is_atomic);
  std::uint64_t bank_passes() const { return bank_passes_; }

  // In no order.
  void append_pages(std::vector<TouchedPage>& pages) const;

 private:
  static constexpr int kRegionShift = 21;
  static constexpr std::size_t kRegionPages = 1 << (kRegionShift - TouchedPage::kShift);
  static constexpr std::size_t kPageLines = 1 << (TouchedPage::kShift - TouchedPage::kLineShift);

  using Region = std::array<std::uint32_t, kRegionPages>;  // by page, a bit for each line
  struct RecentRegion {
    std::uint64_t number = UINT64_MAX;
    Region* region = nullptr;
  };

  Region& region_at(std::uint64_t address);

  std::uint64_t requests_ = 0;
  std::uint64_t bank_passes_ = 0;
  std::uint64_t last_line_ = 0;
  std::unordered_map<std::uint64_t, Region> regions_;
  std::array<RecentRegion, 1024> recent_;
};

}  // namespace gpusim::sim
