// The global memory that a run of blocks touches: by lines, for what it leaves in the caches, and by words, to tell
// whether blocks on two host threads met.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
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
  explicit Footprint(bool keeps_words) : keeps_words_(keeps_words) {}

  void record(const MemoryAccess& access, bool writes);
  void add(std::uint64_t address, std::uint32_t bytes, bool writes);

  // Reads are kept by the word only in buffers that are known to be written, which spares the look-ups in tables.
  void learn_written_buffers(const Footprint& other) { written_slots_ |= other.written_slots_; }
  // Errs toward yes.
  bool touches_writes_of(const Footprint& other) const;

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

  // By line, a bit for each word.
  struct PageWords {
    std::array<std::uint32_t, kPageLines> touched{}, written{};
  };
  struct Region {
    // By page, a bit for each line.
    std::array<std::uint32_t, kRegionPages> without_words{}, with_words{};
    std::array<std::unique_ptr<PageWords>, kRegionPages> words;
  };
  struct RecentRegion {
    std::uint64_t number = UINT64_MAX;
    Region* region = nullptr;
  };

  Region& region_at(std::uint64_t address);
  void add_within_line(std::uint64_t address, std::uint32_t bytes, bool writes);

  bool keeps_words_;
  SlotSet written_slots_;
  std::uint64_t requests_ = 0;
  std::uint64_t bank_passes_ = 0;
  std::uint64_t last_line_ = 0;
  std::unordered_map<std::uint64_t, Region> regions_;
  std::array<RecentRegion, 1024> recent_;
};

}  // namespace gpusim::sim
