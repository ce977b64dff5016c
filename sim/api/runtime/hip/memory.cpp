#include "sim/api/runtime/hip/memory.hpp"

#include <string>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/streams.hpp"
#include "sim/api/runtime/hip/version.hpp"

namespace gpusim::runtime::hip {
namespace {

// hipMemoryType, which HIP 6 numbered anew.
int memory_type_of(MemoryKind kind) {
  const bool is_old = major_version() < 6;
  switch (kind) {
    case MemoryKind::Pageable: return 0;
    case MemoryKind::Device: return is_old ? 1 : 2;
    case MemoryKind::Managed: return is_old ? 4 : 3;
    default: return is_old ? 0 : 1;
  }
}

Allocation known_allocation(const void* pointer, Error otherwise = Error::InvalidValue) {
  const Allocation allocation = locate(address_of(pointer));
  require(allocation.kind != MemoryKind::Pageable, otherwise);
  return allocation;
}

}  // namespace

void allocate_host(void** pointer, size_t bytes, unsigned flags) {
  constexpr unsigned kCoherentAndNot = 0xC000'0000;
  forbid_during_capture();
  require((flags & kCoherentAndNot) != kCoherentAndNot);
  at(pointer) = nullptr;
  if (bytes != 0) *pointer = pointer_to(allocate(bytes, MemoryKind::Pinned, flags));
}

// The flags choose how caches treat the memory, and the model's hold no stale data.
void allocate_with_flags(void** pointer, size_t bytes, unsigned flags) {
  constexpr unsigned kForSignals = 2, kLastFlag = 4;
  require(flags <= kLastFlag);
  if (flags == kForSignals) refuse("memory for signals");
  allocate_device(pointer, bytes);
}

void allocate_managed(void** pointer, size_t bytes, unsigned flags) {
  require(bytes != 0);
  runtime::allocate_managed(pointer, bytes, flags);
}

void allocate_pitched_elements(void** pointer, size_t* pitch, size_t width, size_t height, unsigned element_bytes) {
  require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
  allocate_pitched(pointer, pitch, width, height);
}

void free_device(void* pointer) {
  allocation_at(address_of(pointer)).kind == MemoryKind::Pinned ? runtime::free_pinned(pointer)
                                                                : runtime::free_device(pointer);
}

void free_pinned(void* pointer) { free_device(pointer); }

void get_host_flags(unsigned* flags, void* pointer) { at(flags) = known_allocation(pointer).flags; }

void get_pointer_attributes(PointerAttributes* attributes, const void* pointer) {
  constexpr int kNoDevice = -2;
  const PointerInfo info = describe_pointer(pointer);
  const bool is_known = info.kind != MemoryKind::Pageable;
  require(is_known || major_version() >= (pointer == nullptr ? 7 : 6));
  at(attributes) = {.type = memory_type_of(info.kind),
                    .device = is_known ? 0 : kNoDevice,
                    .on_device = info.on_device,
                    .on_host = is_known ? info.on_host : nullptr,
                    .is_managed = static_cast<int>(info.kind == MemoryKind::Managed),
                    .flags = info.flags};
}

void get_pointer_attribute(void* value, PointerAttribute attribute, const void* pointer) {
  const Allocation allocation = known_allocation(pointer);
  const PointerInfo info = describe_pointer(pointer);
  const auto give = [&]<class T>(T answer) { at(static_cast<T*>(value)) = answer; };
  switch (attribute) {
    case PointerAttribute::MemoryType: return give(memory_type_of(info.kind));
    case PointerAttribute::DevicePointer: return give(info.on_device);
    case PointerAttribute::HostPointer: require(info.on_host != nullptr); return give(info.on_host);
    case PointerAttribute::IsManaged: return give(info.kind == MemoryKind::Managed);
    case PointerAttribute::Device: return give(0);
    case PointerAttribute::RangeStart: return give(allocation.address);
    case PointerAttribute::RangeBytes: return give(allocation.bytes);
  }
  refuse("the attribute " + std::to_string(static_cast<int>(attribute)));
}

void get_address_range(void** first, size_t* bytes, const void* pointer) {
  const Allocation allocation = known_allocation(pointer, Error::NotFound);
  set_if_wanted(first, pointer_to(allocation.address));
  set_if_wanted(bytes, allocation.bytes);
}

void get_allocation_bytes(const void* pointer, size_t* bytes) { at(bytes) = known_allocation(pointer).bytes; }

void advise_for_device(const void* pointer, size_t bytes, Advice advice, int device) {
  constexpr Advice kSetCoarseGrain{100}, kUnsetCoarseGrain{101};
  if (advice != kSetCoarseGrain && advice != kUnsetCoarseGrain)
    return runtime::advise_for_device(pointer, bytes, advice, device);
  require(known_allocation(pointer).holds(address_of(pointer), bytes));
}

Copy copy_1d(void* to, const void* from, size_t bytes, Direction direction) {
  constexpr Direction kWithoutCus{1024};
  require(direction <= Direction::Inferred || direction == kWithoutCus, Error::InvalidDirection);
  Copy copy = copy_any_way(to, from, bytes);
  if (direction != kWithoutCus) copy.parameters.direction = direction;
  return copy;
}

Copy copy_any_way(void* to, const void* from, size_t bytes) {
  return runtime::copy_1d(to, from, bytes, Direction::Inferred);
}

void copy_and_wait(void* to, const void* from, size_t bytes, Direction direction, Stream* stream) {
  submit_outside_capture(stream, hip::copy_1d(to, from, bytes, direction), true);
}

}  // namespace gpusim::runtime::hip
