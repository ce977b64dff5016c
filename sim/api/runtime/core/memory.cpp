#include "sim/api/runtime/core/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <set>
#include <vector>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/managed.hpp"
#include "sim/api/runtime/core/pools.hpp"
#include "sim/api/runtime/core/registered.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {
namespace {

constexpr unsigned kAttachGlobal = 1, kAttachHost = 2;
// Portable, mapped and write-combined.
constexpr unsigned kPinnedFlags = 7, kMappedFlag = 2;

struct Memory {
  std::map<Address, Allocation> allocations;
  std::set<Address> variable_pages;  // which neighbouring variables may share
};

Memory& memory() { return process_wide<Memory>(); }

// False if the program has something else there.
bool map_shared(Address first, size_t bytes) {
  const void* mapped = mmap(pointer_to(first), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE,
                            shared_file(), static_cast<off_t>(first));
  require(address_of(mapped) == first || errno == EEXIST, Error::OutOfMemory);
  return address_of(mapped) == first;
}

Address allocate_shared(size_t bytes) {
  const protocol::Allocate request{.bytes = bytes, .is_shared_with_host = true, .counts_as_used = false};
  // An address that the host has taken stays allocated, so that the driver does not offer it again.
  for (;;) {
    const Address address = ask(request);
    if (map_shared(address, bytes)) return address;
  }
}

void unmap_if_shared(const Allocation& allocation) {
  if (allocation.kind != MemoryKind::Device) munmap(pointer_to(allocation.address), allocation.bytes);
}

void allocate_for_program(void** pointer, size_t bytes, MemoryKind kind, unsigned flags = 0) {
  forbid_during_capture();
  at(pointer) = nullptr;
  if (bytes != 0) *pointer = pointer_to(allocate(bytes, kind, flags));
}

}  // namespace

size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

size_t product(size_t a, size_t b, Error otherwise) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result), otherwise);
  return result;
}

bool is_mapped_on_host(Address first, size_t bytes) {
  const size_t offset = first % page_bytes();
  return first + bytes >= first && msync(pointer_to(first - offset), offset + bytes, MS_ASYNC) == 0;
}

Address allocate(size_t bytes, MemoryKind kind, unsigned flags) {
  const Address address = kind == MemoryKind::Device ? ask(protocol::Allocate{bytes}) : allocate_shared(bytes);
  memory().allocations[address] = {address, bytes, kind, flags};
  return address;
}

void release(Address address) {
  const auto entry = memory().allocations.extract(address);
  if (entry.empty()) return;
  if (entry.mapped().kind == MemoryKind::Managed) forget_advice(entry.mapped());
  unmap_if_shared(entry.mapped());
  protocol::Nothing nothing;
  try_asking(protocol::Free{address}, nothing);
}

void share_variable(protocol::Range range) {
  std::set<Address>& pages = memory().variable_pages;
  Address first = range.address - range.address % page_bytes();
  Address end = round_up(range.address + range.bytes, page_bytes());
  if (pages.contains(first)) first += page_bytes();
  if (pages.contains(end - page_bytes())) end -= page_bytes();
  if (first < end) {
    if (!map_shared(first, end - first)) refuse("a managed variable whose address the program has mapped itself");
    pages.insert({first, end - page_bytes()});
  }
  memory().allocations[range.address] = {range.address, range.bytes, MemoryKind::Managed, kAttachGlobal, true};
}

void reset_memory() {
  std::erase_if(memory().allocations, [](const auto& entry) {
    if (!entry.second.is_variable) unmap_if_shared(entry.second);
    return !entry.second.is_variable;
  });
}

Allocation allocation_at(Address address) {
  const auto after = memory().allocations.upper_bound(address);
  if (after != memory().allocations.begin() && std::prev(after)->second.holds(address, 1)) {
    return std::prev(after)->second;
  }
  return registration_at(address);
}

Allocation locate(Address address) {
  const Allocation known = allocation_at(address);
  if (known.kind != MemoryKind::Pageable) return known;
  const protocol::Range around = ask(protocol::QueryMemory{address}).around;
  if (around.bytes == 0) return known;
  return {.address = around.address, .bytes = around.bytes, .kind = MemoryKind::Device, .is_variable = true};
}

PointerInfo describe_pointer(const void* pointer) {
  const Address address = host_address_of(address_of(pointer));
  const Allocation allocation = locate(address);
  return {allocation.kind, allocation.kind == MemoryKind::Pageable ? nullptr : pointer_to(expose_to_kernels(address)),
          allocation.kind == MemoryKind::Device ? nullptr : pointer_to(address), allocation.flags};
}

void allocate_device(void** pointer, size_t bytes) { allocate_for_program(pointer, bytes, MemoryKind::Device); }

void allocate_pitched(void** pointer, size_t* pitch, size_t width, size_t height) {
  if (height == 0) width = 0;
  at(pitch) = round_up(width, kPitchAlignment);
  require(*pitch >= width, Error::OutOfMemory);
  allocate_device(pointer, product(*pitch, height, Error::OutOfMemory));
}

void allocate_3d(PitchedPointer* pitched, Extent extent) {
  at(pitched) = {.width = extent.width, .height = extent.height};
  allocate_pitched(&pitched->pointer, &pitched->pitch, extent.width,
                   product(extent.height, extent.depth, Error::OutOfMemory));
}

void allocate_managed(void** pointer, size_t bytes, unsigned flags) {
  require(flags == kAttachGlobal || flags == kAttachHost);
  allocate_for_program(pointer, bytes, MemoryKind::Managed, flags);
}

void allocate_pinned(void** pointer, size_t bytes) { allocate_pinned_with_flags(pointer, bytes, 0); }

void allocate_pinned_with_flags(void** pointer, size_t bytes, unsigned flags) {
  require((flags & ~kPinnedFlags) == 0);
  allocate_for_program(pointer, bytes, MemoryKind::Pinned, flags | kMappedFlag);
}

void free_device(void* pointer) {
  forbid_during_capture();
  const Address address = address_of(pointer);
  if (address == 0) return;
  if (is_pooled(address)) return return_to_pool(address);
  const Allocation allocation = allocation_at(address);
  require(allocation.address == address && allocation.kind >= MemoryKind::Managed && !allocation.is_variable);
  wait_for_all_streams();
  release(address);
}

void free_pinned(void* pointer) {
  forbid_during_capture();
  if (pointer == nullptr) return;
  const Allocation allocation = allocation_at(address_of(pointer));
  require(allocation.address == address_of(pointer) && allocation.kind == MemoryKind::Pinned);
  wait_for_all_streams();
  release(allocation.address);
}

void get_device_pointer(void** on_device, void* on_host, unsigned flags) {
  const PointerInfo info = describe_pointer(on_host);
  require(flags == 0 && (info.kind == MemoryKind::Pinned || info.kind == MemoryKind::Registered));
  at(on_device) = info.on_device;
}

void get_host_flags(unsigned* flags, void* pointer) {
  const Allocation allocation = allocation_at(address_of(pointer));
  require(allocation.kind == MemoryKind::Pinned || allocation.kind == MemoryKind::Registered);
  at(flags) = allocation.flags | kMappedFlag;
}

void get_memory_info(size_t* free_bytes, size_t* total_bytes) {
  set_if_wanted(free_bytes, ask(protocol::QueryMemory{}).free_bytes);
  set_if_wanted(total_bytes, device_info().memory_bytes);
}

}  // namespace gpusim::runtime
