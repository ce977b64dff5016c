#include "sim/exec/footprint.hpp"

#include <algorithm>

#include "isa/ir/address_space.hpp"

namespace gpusim::sim {
namespace {

constexpr std::uint32_t kFootprintLineBytes = 1 << TouchedPage::kLineShift;

}  // namespace

void Footprint::record(const MemoryAccess& access, bool writes) {
  if (access.space != isa::Space::Global && access.space != isa::Space::Generic) return;
  last_line_ = 0;
  if (access.space == isa::Space::Global) {
    for_each_range(access, [&](std::uint64_t address, std::uint32_t bytes) { add(address, bytes, writes); });
    return;
  }
  for_each_lane(access.lanes, [&](int lane) {
    if (isa::space_of_generic(access.address_of(lane)) == isa::Space::Global)
      add(access.address_of(lane), access.bytes, writes);
  });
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

void Footprint::add(std::uint64_t address, std::uint32_t bytes, bool writes) {
  while (bytes > 0) {
    const std::uint32_t part = std::min<std::uint32_t>(bytes, kFootprintLineBytes - address % kFootprintLineBytes);
    add_within_line(address, part, writes);
    address += part;
    bytes -= part;
  }
}

Footprint::Region& Footprint::region_at(std::uint64_t address) {
  const std::uint64_t number = address >> kRegionShift;
  RecentRegion& recent = recent_[(number + std::uint64_t{buffer_of(address)} * 37) % recent_.size()];
  if (recent.number != number) recent = {number, &regions_[number]};
  return *recent.region;
}

void Footprint::add_within_line(std::uint64_t address, std::uint32_t bytes, bool writes) {
  const std::uint64_t line_number = address >> TouchedPage::kLineShift;
  requests_ += std::exchange(last_line_, line_number) != line_number ? 1 : 0;
  Region& region = region_at(address);
  const std::size_t page = (address >> TouchedPage::kShift) % kRegionPages, line = line_number % kPageLines;
  if (keeps_words_ && writes) written_slots_[bit_of_slot(address)] = true;
  if (!written_slots_[bit_of_slot(address)]) {
    region.without_words[page] |= 1U << line;
    return;
  }
  region.with_words[page] |= 1U << line;
  if (!region.words[page]) region.words[page] = std::make_unique<PageWords>();
  const auto first = static_cast<int>(address % kFootprintLineBytes / kWordBytes);
  const auto last = static_cast<int>((address + bytes - 1) % kFootprintLineBytes / kWordBytes);
  const auto words = static_cast<std::uint32_t>(first_lanes(last - first + 1) << first);
  region.words[page]->touched[line] |= words;
  if (writes) region.words[page]->written[line] |= words;
}

bool Footprint::touches_writes_of(const Footprint& other) const {
  for (const auto& [number, theirs] : other.regions_) {
    const auto found = regions_.find(number);
    if (found == regions_.end()) continue;
    const Region& own = found->second;
    for (std::size_t page = 0; page < kRegionPages; ++page) {
      std::uint32_t shared = theirs.with_words[page] & (own.with_words[page] | own.without_words[page]);
      for (; shared != 0; shared &= shared - 1) {
        const int line = std::countr_zero(shared);
        const std::uint32_t touched = (own.without_words[page] >> line & 1) != 0 ? ~0U : own.words[page]->touched[line];
        if ((touched & theirs.words[page]->written[line]) != 0) return true;
      }
    }
  }
  return false;
}

void Footprint::append_pages(std::vector<TouchedPage>& pages) const {
  for (const auto& [number, region] : regions_) {
    for (std::size_t page = 0; page < kRegionPages; ++page) {
      if (const std::uint32_t lines = region.with_words[page] | region.without_words[page])
        pages.push_back({number * kRegionPages + page, lines});
    }
  }
}

}  // namespace gpusim::sim
