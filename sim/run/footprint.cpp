#include "sim/run/footprint.hpp"

#include <algorithm>
#include <utility>

namespace gpusim::sim {

void Footprint::record(const MemoryAccess& access) {
  last_line_ = 0;
  for_each_global_range(access, [&](std::uint64_t address, std::uint32_t bytes) { add(address, bytes); });
}

void Footprint::record_banks(const MemoryAccess& access, bool is_atomic) {
  std::array<std::uint64_t, kWarpLanes> last_word;
  std::array<std::uint8_t, kWarpLanes> words{};
  for_each_lane(access.lanes, [&](int lane) {
    const std::uint64_t word = access.address_of(lane) / kWordBytes, bank = word % words.size();
    if (is_atomic || words[bank] == 0 || last_word[bank] != word) ++words[bank];
    last_word[bank] = word;
  });
  bank_passes_ += std::ranges::max(words);
}

void Footprint::add(std::uint64_t address, std::uint32_t bytes) {
  constexpr int kShift = TouchedPage::kLineShift;
  for (std::uint64_t line = address >> kShift; line << kShift < address + bytes; ++line) {
    if (std::exchange(last_line_, line) == line) continue;
    ++requests_;
    region_at(line << kShift)[line / kPageLines % kRegionPages] |= 1U << line % kPageLines;
  }
}

Footprint::Region& Footprint::region_at(std::uint64_t address) {
  const std::uint64_t number = address >> kRegionShift;
  RecentRegion& recent = recent_[(number + std::uint64_t{buffer_of(address)} * 37) % recent_.size()];
  if (recent.number != number) recent = {number, &regions_[number]};
  return *recent.region;
}

void Footprint::append_pages(std::vector<TouchedPage>& pages) const {
  for (const auto& [number, region] : regions_) {
    for (std::size_t page = 0; page < kRegionPages; ++page) {
      if (const std::uint32_t lines = region[page]) pages.push_back({number * kRegionPages + page, lines});
    }
  }
}

}  // namespace gpusim::sim
