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
#include "sim/device/texture.hpp"

namespace gpusim::sim {

// A copy shares each buffer's pages until one of the two writes them.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  DeviceMemory(const DeviceMemory& other);
  DeviceMemory(DeviceMemory&&) = default;
  DeviceMemory& operator=(DeviceMemory&&) = default;

  // Chooses an address, `skew` bytes past an aligned one. Throws InputError if there is none, or the host has no room.
  Buffer& allocate(BufferKind kind, BufferInfo info, Generator generator = {}, std::uint64_t least_alignment = 1,
                   std::uint64_t skew = 0);
  // For an address that was chosen elsewhere. Throws InputError if the range is in use, or is not global memory's.
  Buffer& allocate_at(BufferKind kind, BufferInfo info, std::uint64_t address, Generator generator = {});
  // For an address that the compiler chose.
  Buffer& place(BufferKind kind, BufferInfo info, std::uint64_t address, Generator generator = {});
  // False unless an allocation starts at the address.
  bool free(std::uint64_t address);
  // Of a buffer of any kind.
  void erase(const Buffer& buffer);

  bool is_free(std::uint64_t address, std::uint64_t bytes) const;
  // The buffer that holds this byte, if any.
  const Buffer* find(std::uint64_t address) const {
    const std::uint64_t slot = (address - isa::kBufferBase) >> kBufferSlotBits;
    const Buffer* buffer = slot < slots_.size() ? slots_[slot] : nullptr;
    if (buffer != nullptr && buffer->holds(address, 1)) [[likely]]
      return buffer;
    buffer = last_from(address);
    return buffer != nullptr && buffer->holds(address, 1) ? buffer : nullptr;
  }
  Buffer* find(std::uint64_t address) { return const_cast<Buffer*>(std::as_const(*this).find(address)); }

  // NVIDIA's machine code keeps only the low word of a handle, so no more of it counts. A buffer with a texture's shape
  // is one, whose handle is its address.
  void add_texture(std::uint64_t handle, const Texture& texture);
  bool remove_texture(std::uint64_t handle) { return textures_.erase(static_cast<std::uint32_t>(handle)) != 0; }
  const Texture* find_texture(std::uint64_t handle) const;
  const std::map<std::uint32_t, Texture>& textures() const { return textures_; }

  // By buffer_of their addresses; null where a slot is free.
  std::span<const Buffer* const> slots() const { return slots_; }
  // What users know by name: allocations and the heap, and then variables.
  std::vector<const Buffer*> named_buffers() const;
  // Such as "4 bytes past the end of 'out' (32 x f32, 128 bytes at 0x...)".
  std::string describe_nearest(std::uint64_t address) const;

  // Before a run of every block, which is likely to touch most pages.
  void use_huge_pages();
  // Before a run that is the last to use this memory and its snapshots, and never starts again.
  void write_host_in_place();

 private:
  const Buffer* last_from(std::uint64_t address) const;
  std::size_t first_free_slot(std::uint64_t bytes) const;
  Buffer& add(BufferKind kind, BufferInfo info, std::uint64_t address, Generator generator);
  std::uint64_t offset_in_slot(std::uint64_t bytes, std::uint64_t alignment);
  std::uint64_t address_in_arena(std::uint64_t bytes, std::uint64_t alignment);

  std::multimap<std::uint64_t, Buffer> buffers_;  // by address, which an empty one may share with the next
  std::vector<const Buffer*> slots_;
  std::map<std::uint32_t, Texture> textures_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> freed_;  // the latest addresses and sizes, for messages
  std::uint64_t packed_ = 0;                                    // the end of the last allocation within its slot
  std::uint64_t arena_end_ = kArenaBase;
};

}  // namespace gpusim::sim
