// What malloc and free in a kernel draw on.
#pragma once

#include <cstdint>
#include <map>

namespace gpusim::sim {

class Heap {
 public:
  static constexpr std::uint64_t kDefaultBytes = 8 << 20;  // CUDA's
  static constexpr std::uint64_t kLeastAlignment = 16;

  // Sizes by address.
  using Blocks = std::map<std::uint64_t, std::uint64_t>;

  Heap() = default;
  // The blocks that are `taken` lie apart, within the heap.
  explicit Heap(std::uint64_t address, std::uint64_t bytes = kDefaultBytes, Blocks taken = {});

  std::uint64_t address() const { return address_; }
  const Blocks& taken() const { return taken_; }
  bool was_asked() const { return was_asked_; }

  // 0 if there is no room.
  std::uint64_t allocate(std::uint64_t bytes, std::uint64_t alignment = kLeastAlignment);
  // False if the address is not one that allocate gave.
  bool release(std::uint64_t address);

 private:
  std::uint64_t address_ = 0;
  std::uint64_t bytes_ = 0;
  Blocks free_;
  Blocks taken_;
  bool was_asked_ = false;
};

}  // namespace gpusim::sim
