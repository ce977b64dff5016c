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

}  // namespace

DeviceMemory::DeviceMemory(const DeviceMemory& other)
    : buffers_(other.buffers_), slots_(other.slots_), packed_(other.packed_), arena_end_(other.arena_end_) {
  for (const Buffer*& slot : slots_) {
    if (slot != nullptr) slot = last_from(slot->address());
  }
}

Buffer& DeviceMemory::allocate(BufferKind kind, BufferInfo info, Generator generator) {
  if (info.count > kMaxBufferBytes / bytes_of(info.type)) {
    throw InputError(fmt::format("cannot allocate {} x {}: a buffer holds at most {} GiB", info.count,
                                 name_of(info.type), kMaxBufferBytes >> 30));
  }
  const std::size_t slot = std::ranges::find(slots_, nullptr) - slots_.begin();
  const std::uint64_t address = slot == kBufferSlots       ? address_in_arena(info.bytes())
                                : kind == BufferKind::Heap ? slot_address(slot)
                                                           : slot_address(slot) + offset_in_slot(info.bytes());
  Buffer& buffer = place(kind, std::move(info), address, std::move(generator));
  if (slot == kBufferSlots) return buffer;
  slots_.resize(std::max(slots_.size(), slot + 1));
  slots_[slot] = &buffer;
  return buffer;
}

// The low 32 bits of the addresses follow one another, as if the allocations were packed.
std::uint64_t DeviceMemory::offset_in_slot(std::uint64_t bytes) {
  const std::uint64_t offset = round_up(packed_, allocation_alignment(bytes)) % (std::uint64_t{1} << 32);
  packed_ = offset + bytes;
  return offset;
}

// The first gap after the last allocation, so that a freed address stays invalid for as long as it can.
std::uint64_t DeviceMemory::address_in_arena(std::uint64_t bytes) {
  // A byte stays free after each allocation, so that running off its end is a fault.
  const std::uint64_t alignment = allocation_alignment(bytes);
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
  if (buffer_of(address) < slots_.size()) slots_[buffer_of(address)] = nullptr;
  buffers_.erase(found);
  return true;
}

const Buffer* DeviceMemory::last_from(std::uint64_t address) const {
  const auto after = buffers_.upper_bound(address);
  return after == buffers_.begin() ? nullptr : &std::prev(after)->second;
}

std::vector<const Buffer*> DeviceMemory::named_buffers() const {
  std::vector<const Buffer*> named;
  for (const auto& [address, buffer] : buffers_) {
    if (buffer.kind() != BufferKind::ConstantBank) named.push_back(&buffer);
  }
  std::stable_partition(named.begin(), named.end(),
                        [](const Buffer* buffer) { return buffer->kind() != BufferKind::Variable; });
  return named;
}

const Buffer* DeviceMemory::find_texture(std::uint64_t handle) const {
  if (handle >> 32 != 0) return find(handle);
  const auto found = std::ranges::find_if(slots_, [&](const Buffer* buffer) {
    return buffer != nullptr && buffer->info().texture && static_cast<std::uint32_t>(buffer->address()) == handle;
  });
  return found == slots_.end() ? nullptr : *found;
}

std::string DeviceMemory::describe_nearest(std::uint64_t address) const {
  const std::vector<const Buffer*> all = named_buffers();
  if (address < Pages::kPageBytes) return "through a null pointer";
  if (all.empty()) return "but the launch has no buffers";
  const auto distance = [&](const Buffer* buffer) {
    if (address < buffer->address()) return buffer->address() - address;
    return std::max(address - buffer->address(), buffer->bytes()) - buffer->bytes();
  };
  const Buffer& nearest = **std::ranges::min_element(all, {}, distance);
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

void DeviceMemory::expect_dense_access() {
  // Past this, a kernel that touches only a part of its buffers could take far more host memory than it needs.
  constexpr std::uint64_t kMostBytesInHugePages = std::uint64_t{768} << 20;
  std::vector<Buffer*> allocations;
  std::uint64_t total = 0;
  for (auto& [address, buffer] : buffers_) {
    if (buffer.kind() == BufferKind::Allocation) total += allocations.emplace_back(&buffer)->bytes();
  }
  if (total <= kMostBytesInHugePages) std::ranges::for_each(allocations, &Buffer::use_huge_pages);
}

}  // namespace gpusim::sim
