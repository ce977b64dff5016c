// The global address space: which buffer lies where.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/device/address_map.hpp"
#include "sim/device/buffer.hpp"

namespace gpusim::sim {

// A copy shares each buffer's pages until one of the two writes them.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  DeviceMemory(const DeviceMemory& other);
  DeviceMemory(DeviceMemory&&) = default;
  DeviceMemory& operator=(DeviceMemory&&) = default;

  // Chooses an address. Throws InputError if there is none, or the host has no room.
  Buffer& allocate(BufferKind kind, BufferInfo info, Generator generator = {});
  // For an address that the compiler chose.
  Buffer& place(BufferKind kind, BufferInfo info, std::uint64_t address, Generator generator = {});
  // False unless an allocation starts at the address.
  bool free(std::uint64_t address);

  // The buffer that holds this byte, if any.
  const Buffer* find(std::uint64_t address) const {
    const std::uint64_t slot = (address - isa::kBufferBase) >> kBufferSlotBits;
    const Buffer* buffer = slot < slots_.size() ? slots_[slot] : last_from(address);
    return buffer != nullptr && buffer->holds(address, 1) ? buffer : nullptr;
  }
  Buffer* find(std::uint64_t address) { return const_cast<Buffer*>(std::as_const(*this).find(address)); }
  // A texture's handle is its address, of which NVIDIA's machine code keeps only the low word.
  const Buffer* find_texture(std::uint64_t handle) const;

  // By buffer_of their addresses; null where a slot is free.
  std::span<const Buffer* const> slots() const { return slots_; }
  // What users know by name: allocations and the heap, and then variables.
  std::vector<const Buffer*> named_buffers() const;
  // Such as "4 bytes past the end of 'out' (32 x f32, 128 bytes at 0x...)".
  std::string describe_nearest(std::uint64_t address) const;

  // Before a run that may touch every page.
  void expect_dense_access();

 private:
  const Buffer* last_from(std::uint64_t address) const;
  std::uint64_t offset_in_slot(std::uint64_t bytes);
  std::uint64_t address_in_arena(std::uint64_t bytes);

  std::multimap<std::uint64_t, Buffer> buffers_;  // by address, which an empty one may share with the next
  std::vector<const Buffer*> slots_;
  std::uint64_t packed_ = 0;  // the end of the last allocation within its slot
  std::uint64_t arena_end_ = kArenaBase;
};

}  // namespace gpusim::sim
