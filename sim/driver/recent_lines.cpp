#include "sim/driver/recent_lines.hpp"

#include <algorithm>
#include <bit>

#include "sim/timing/memory/coalescer.hpp"

namespace gpusim::sim {

RecentLines::RecentLines(const Arch& arch)
    : line_shift_(std::countr_zero(static_cast<unsigned>(arch.line_bytes))),
      capacity_(std::max(arch.l2.bytes, arch.l3.bytes) >> TouchedPage::kLineShift) {}

void RecentLines::add(TouchedPage page) {
  const auto [entry, is_new] = by_number_.try_emplace(page.number);
  if (is_new) entry->second = pages_.insert(pages_.end(), {page.number});
  pages_.splice(pages_.end(), pages_, entry->second);
  held_ += std::popcount(page.lines & ~entry->second->lines);
  entry->second->lines |= page.lines;
  for (; held_ > capacity_; pages_.pop_front()) {
    held_ -= std::popcount(pages_.front().lines);
    by_number_.erase(pages_.front().number);
  }
}

// Blocks mostly go through all their buffers side by side, from low addresses to high. So a launch that overflows the
// cache leaves the end of each.
void RecentLines::add(std::span<const TouchedPage> pages) {
  const auto slot_of = [](const TouchedPage& page) { return page.number >> (kBufferSlotBits - TouchedPage::kShift); };
  std::vector<std::pair<double, TouchedPage>> by_time;
  by_time.reserve(pages.size());
  while (!pages.empty()) {
    const auto count = std::ranges::upper_bound(pages, slot_of(pages.front()), {}, slot_of) - pages.begin();
    for (std::ptrdiff_t index = 0; index < count; ++index)
      by_time.emplace_back(static_cast<double>(index + 1) / static_cast<double>(count), pages[index]);
    pages = pages.subspan(count);
  }
  std::ranges::stable_sort(by_time, {}, [](const auto& entry) { return entry.first; });
  for (const auto& entry : by_time) add(entry.second);
}

void RecentLines::add(std::uint64_t address, std::uint64_t bytes) {
  constexpr int kPageLines = 1 << (TouchedPage::kShift - TouchedPage::kLineShift);
  if (bytes == 0) return;
  const std::uint64_t end = ((address + bytes - 1) >> TouchedPage::kLineShift) + 1;
  for (std::uint64_t line = std::max(address >> TouchedPage::kLineShift, end - std::min(end, capacity_)); line < end;) {
    const auto first = static_cast<int>(line % kPageLines);
    const auto count = static_cast<int>(std::min<std::uint64_t>(end - line, kPageLines - first));
    add({line / kPageLines, static_cast<std::uint32_t>(first_lanes(count) << first)});
    line += count;
  }
}

double RecentLines::share_held(std::span<const TouchedPage> pages) const {
  double all = 0, held = 0;
  for (const TouchedPage& page : pages) {
    all += std::popcount(page.lines);
    if (const auto found = by_number_.find(page.number); found != by_number_.end())
      held += std::popcount(page.lines & found->second->lines);
  }
  return all == 0 ? 1 : held / all;
}

std::vector<LineId> RecentLines::lines() const {
  std::vector<LineId> lines;
  for (const TouchedPage& page : pages_) {
    for_each_lane(page.lines, [&](int line) {
      const std::uint64_t first =
          (page.number << TouchedPage::kShift) + (std::uint64_t(line) << TouchedPage::kLineShift);
      for (std::uint64_t at = 0; at < 1U << TouchedPage::kLineShift; at += 1U << line_shift_)
        lines.push_back(line_id(first + at, line_shift_));
    });
  }
  return lines;
}

}  // namespace gpusim::sim
