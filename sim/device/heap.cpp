#include "sim/device/heap.hpp"

#include <algorithm>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {

Heap::Heap(std::uint64_t address, std::uint64_t bytes, Blocks taken)
    : address_(address), bytes_(bytes), taken_(std::move(taken)) {
  std::uint64_t gap = address;
  for (const auto& [first, size] : taken_) {
    if (first > gap) free_[gap] = first - gap;
    gap = first + size;
  }
  if (address + bytes > gap) free_[gap] = address + bytes - gap;
}

std::uint64_t Heap::allocate(std::uint64_t bytes, std::uint64_t alignment) {
  was_asked_ = true;
  if (bytes > bytes_) return 0;
  bytes = round_up(std::max<std::uint64_t>(bytes, 1), kLeastAlignment);
  const auto fit = std::ranges::find_if(
      free_, [&](const auto& gap) { return round_up(gap.first, alignment) + bytes <= gap.first + gap.second; });
  if (fit == free_.end()) return 0;
  const std::uint64_t start = fit->first, end = start + fit->second, address = round_up(start, alignment);
  free_.erase(fit);
  if (address > start) free_[start] = address - start;
  if (end > address + bytes) free_[address + bytes] = end - address - bytes;
  taken_[address] = bytes;
  return address;
}

bool Heap::release(std::uint64_t address) {
  auto piece = taken_.extract(address);
  if (piece.empty()) return false;
  if (const auto after = free_.extract(address + piece.mapped())) piece.mapped() += after.mapped();
  const auto gap = free_.insert(std::move(piece)).position;
  if (gap != free_.begin() && std::prev(gap)->first + std::prev(gap)->second == address) {
    std::prev(gap)->second += gap->second;
    free_.erase(gap);
  }
  return true;
}

}  // namespace gpusim::sim
