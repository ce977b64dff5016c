#include "sim/device/device_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "isa/support/error.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::sim {
namespace {

// As a driver aligns allocations, so that caches map them as they would real ones.
std::uint64_t allocation_alignment(std::uint64_t bytes) {
  constexpr std::uint64_t kSmall = 512;
  constexpr std::uint64_t kLarge = 2 << 20;
  return bytes >= kLarge ? kLarge : kSmall;
}

void require_allowed_size(const BufferInfo& info) {
  if (info.count <= kMaxBufferBytes / bytes_of(info.type)) return;
  throw InputError(fmt::format("cannot allocate {} x {}: a buffer holds at most {} GiB", info.count, name_of(info.type),
                               kMaxBufferBytes >> 30));
}

}  // namespace

DeviceMemory::DeviceMemory(const DeviceMemory& other)
    : buffers_(other.buffers_),
      slots_(other.slots_),
      textures_(other.textures_),
      packed_(other.packed_),
      arena_end_(other.arena_end_) {
  for (const Buffer*& slot : slots_) {
    if (slot != nullptr) slot = last_from(slot->address());
  }
}

Buffer& DeviceMemory::allocate(BufferKind kind, BufferInfo info, Generator generator, std::uint64_t least_alignment,
                               std::uint64_t skew) {
  require_allowed_size(info);
  const std::uint64_t alignment = std::max(allocation_alignment(info.bytes()), least_alignment);
  const std::uint64_t bytes = info.bytes() + skew % alignment;
  const std::size_t slot = first_free_slot(bytes);
  const std::uint64_t address = slot == kBufferSlots       ? address_in_arena(bytes, alignment)
                                : kind == BufferKind::Heap ? slot_address(slot)
                                                           : slot_address(slot) + offset_in_slot(bytes, alignment);
  return add(kind, std::move(info), address + skew % alignment, std::move(generator));
}

Buffer& DeviceMemory::allocate_at(BufferKind kind, BufferInfo info, std::uint64_t address, Generator generator) {
  require_allowed_size(info);
  const bool meets_windows = address + info.bytes() > kArenaEnd && address < kWindowsEnd;
  if (address < isa::kBufferBase || address >= kAddressesEnd || meets_windows) {
    throw InputError(fmt::format("no buffer can lie at {:#x}; they lie from {:#x} to {:#x}, and from {:#x} to {:#x}",
                                 address, isa::kBufferBase, kArenaEnd, kWindowsEnd, kAddressesEnd));
  }
  if (!is_free(address, info.bytes()))
    throw InputError(
        fmt::format("the {} bytes of '{}' at {:#x} overlap another buffer", info.bytes(), info.name, address));
  return add(kind, std::move(info), address, std::move(generator));
}

bool DeviceMemory::is_free(std::uint64_t address, std::uint64_t bytes) const {
  const Buffer* last = last_from(address + std::max<std::uint64_t>(bytes, 1) - 1);
  return last == nullptr || (last->address() < address && last->address() + last->bytes() <= address);
}

// A buffer whose address was chosen elsewhere may lie in a slot that it does not own.
std::size_t DeviceMemory::first_free_slot(std::uint64_t bytes) const {
  const std::uint64_t room = round_up(kSlotStartBytes + bytes, std::uint64_t{1} << kBufferSlotBits);
  for (std::size_t slot = 0; slot_address(slot) + room <= kArenaBase; ++slot) {
    if ((slot >= slots_.size() || slots_[slot] == nullptr) && is_free(slot_address(slot), room)) return slot;
  }
  return kBufferSlots;
}

Buffer& DeviceMemory::add(BufferKind kind, BufferInfo info, std::uint64_t address, Generator generator) {
  Buffer& buffer = place(kind, std::move(info), address, std::move(generator));
  if (const std::optional<isa::TextureShape>& shape = buffer.info().texture) {
    Texture texture{.texels = address, .channel = buffer.info().type, .shape = *shape};
    texture.pitch = std::uint64_t{shape->size.x} * texture.texel_bytes();
    add_texture(address, texture);
  }
  if (const std::size_t slot = buffer_of(address); slot < kBufferSlots) {
    slots_.resize(std::max(slots_.size(), slot + 1));
    if (slots_[slot] == nullptr) slots_[slot] = &buffer;
  }
  return buffer;
}

// The low 32 bits of the addresses follow one another, as if the allocations were packed.
std::uint64_t DeviceMemory::offset_in_slot(std::uint64_t bytes, std::uint64_t alignment) {
  const std::uint64_t offset = round_up(packed_, alignment) % kSlotStartBytes;
  packed_ = offset + bytes;
  return offset;
}

// The first gap after the last allocation, so that a freed address stays invalid for as long as it can.
std::uint64_t DeviceMemory::address_in_arena(std::uint64_t bytes, std::uint64_t alignment) {
  // A byte stays free after each allocation, so that running off its end is a fault.
  for (const std::uint64_t from : {arena_end_, kArenaBase}) {
    std::uint64_t address = round_up(from, alignment);
    for (auto next = buffers_.lower_bound(from); next != buffers_.end() && next->first <= address + bytes; ++next)
      address = round_up(next->first + next->second.bytes() + 1, alignment);
    if (address + bytes >= kArenaEnd) continue;
    arena_end_ = address + bytes + 1;
    return address;
  }
  throw InputError(fmt::format("cannot allocate {} bytes: the address space is full", bytes));
}

Buffer& DeviceMemory::place(BufferKind kind, BufferInfo info, std::uint64_t address, Generator generator) {
  Generator own = std::move(generator);
  try {
    return buffers_
        .emplace(std::piecewise_construct, std::tuple(address),
                 std::forward_as_tuple(kind, info, address, std::move(own)))
        ->second;
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("this computer has no room for the {} bytes of '{}'", info.bytes(), info.name));
  }
}

bool DeviceMemory::free(std::uint64_t address) {
  const auto found = buffers_.find(address);
  if (found == buffers_.end() || found->second.kind() != BufferKind::Allocation) return false;
  constexpr std::size_t kRememberedFrees = 256;
  if (freed_.size() == kRememberedFrees) freed_.erase(freed_.begin());
  freed_.emplace_back(address, found->second.bytes());
  erase(found->second);
  return true;
}

void DeviceMemory::erase(const Buffer& buffer) {
  const std::size_t slot = buffer_of(buffer.address());
  if (slot < slots_.size() && slots_[slot] == &buffer) slots_[slot] = nullptr;
  buffers_.erase(std::find_if(buffers_.lower_bound(buffer.address()), buffers_.end(),
                              [&](const auto& entry) { return &entry.second == &buffer; }));
}

const Buffer* DeviceMemory::last_from(std::uint64_t address) const {
  const auto after = buffers_.upper_bound(address);
  return after == buffers_.begin() ? nullptr : &std::prev(after)->second;
}

std::vector<const Buffer*> DeviceMemory::named_buffers() const {
  std::vector<const Buffer*> named;
  for (const auto& [address, buffer] : buffers_) {
    if (buffer.kind() != BufferKind::ConstantBank && buffer.kind() != BufferKind::Runtime) named.push_back(&buffer);
  }
  std::stable_partition(named.begin(), named.end(),
                        [](const Buffer* buffer) { return buffer->kind() != BufferKind::Variable; });
  return named;
}

void DeviceMemory::add_texture(std::uint64_t handle, const Texture& texture) {
  textures_[static_cast<std::uint32_t>(handle)] = texture;
}

const Texture* DeviceMemory::find_texture(std::uint64_t handle) const {
  const auto found = textures_.find(static_cast<std::uint32_t>(handle));
  return found == textures_.end() ? nullptr : &found->second;
}

std::string DeviceMemory::describe_nearest(std::uint64_t address) const {
  const std::vector<const Buffer*> all = named_buffers();
  if (address < Pages::kPageBytes) return "through a null pointer";
  const bool is_in_use = find(address) != nullptr;
  for (auto freed = freed_.rbegin(); freed != freed_.rend() && !is_in_use; ++freed) {
    if (address - freed->first < freed->second)
      return fmt::format("at byte {} of an allocation of {} bytes that was freed", address - freed->first,
                         freed->second);
  }
  if (all.empty()) return "but the launch has no buffers";
  const auto distance = [&](const Buffer* buffer) {
    if (address < buffer->address()) return buffer->address() - address;
    return std::max(address - buffer->address(), buffer->bytes()) - buffer->bytes();
  };
  const Buffer& nearest = **std::ranges::min_element(all, {}, distance);
  // Linux gives a process its heap, stacks and mappings from here up.
  constexpr std::uint64_t kHostMemory = 0x5500'0000'0000;
  if (address >= kHostMemory && address < kAddressesEnd && distance(&nearest) >> kBufferSlotBits != 0)
    return "which is far from any device memory, and looks like a pointer to the host's";
  const BufferInfo& info = nearest.info();
  const std::string buffer =
      fmt::format("{} ({} x {}, {} bytes at {:#x})",
                  info.name.empty() ? "an allocation" : fmt::format("'{}'", plain_name(info.name)), info.count,
                  name_of(info.type), nearest.bytes(), nearest.address());
  if (address < nearest.address()) return fmt::format("{} bytes before the start of {}", distance(&nearest), buffer);
  if (nearest.holds(address, 1)) return fmt::format("at byte {} of {}", address - nearest.address(), buffer);
  if (distance(&nearest) == 0) return "just past the end of " + buffer;
  return fmt::format("{} bytes past the end of {}", distance(&nearest), buffer);
}

void DeviceMemory::write_host_in_place() {
  for (auto& [address, buffer] : buffers_) buffer.write_host_in_place();
}

void DeviceMemory::use_huge_pages() {
  for (auto& [address, buffer] : buffers_) {
    if (buffer.kind() == BufferKind::Allocation) buffer.use_huge_pages();
  }
}

}  // namespace gpusim::sim
