// What malloc and free in a kernel draw on.
#pragma once

#include <cstdint>
#include <map>

namespace gpusim::sim {

class Heap {
 public:
  static constexpr std::uint64_t kBytes = 8 << 20;  // CUDA's default

  Heap() = default;
  explicit Heap(std::uint64_t address) : free_{{address, kBytes}} {}

  // 0 if there is no room.
  std::uint64_t allocate(std::uint64_t bytes);
  // False if the address is not one that allocate gave.
  bool release(std::uint64_t address);

 private:
  // Sizes by address.
  std::map<std::uint64_t, std::uint64_t> free_;
  std::map<std::uint64_t, std::uint64_t> taken_;
};

}  // namespace gpusim::sim
