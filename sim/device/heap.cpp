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

std::uint64_t Heap::allocate(std::uint64_t bytes) {
  constexpr std::uint64_t kAlignment = 16;
  if (bytes > bytes_) return 0;
  bytes = round_up(std::max<std::uint64_t>(bytes, 1), kAlignment);
  const auto fit = std::ranges::find_if(free_, [&](const auto& gap) { return gap.second >= bytes; });
  if (fit == free_.end()) return 0;
  const auto [address, size] = *fit;
  free_.erase(fit);
  if (size > bytes) free_[address + bytes] = size - bytes;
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
