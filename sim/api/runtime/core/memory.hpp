// Allocations, and what kind of memory a pointer leads to.
#pragma once

#include "sim/api/runtime/core/abi.hpp"
#include "sim/api/runtime/core/entry.hpp"

namespace gpusim::runtime {

// Of rows, and of textures, as NVIDIA's GPUs report it.
inline constexpr size_t kPitchAlignment = 512;

// The host and the GPU share pinned and managed memory at one address. Registered memory is the program's own.
enum class MemoryKind { Pageable, Registered, Pinned, Managed, Device };

struct Allocation {
  Address address = 0;
  size_t bytes = 0;
  MemoryKind kind{};
  unsigned flags = 0;
  bool is_variable = false;

  bool holds(Address first, size_t count) const {
    return first >= address && count <= bytes && first - address <= bytes - count;
  }
};

constexpr size_t round_up(size_t value, size_t step) { return (value + step - 1) / step * step; }
size_t page_bytes();
// Fails if it overflows.
size_t product(size_t a, size_t b, Error otherwise = Error::InvalidValue);
bool is_mapped_on_host(Address first, size_t bytes);

Address allocate(size_t bytes, MemoryKind kind, unsigned flags = 0);
void release(Address address);
void share_variable(protocol::Range range);
void reset_memory();

// Pageable and empty if the runtime did not allocate or register it.
Allocation allocation_at(Address address);
// Also knows the variables of modules, for which it asks the driver.
Allocation locate(Address address);

struct PointerInfo {
  MemoryKind kind{};
  void* on_device = nullptr;
  void* on_host = nullptr;
  unsigned flags = 0;
};
PointerInfo describe_pointer(const void* pointer);

void allocate_device(void** pointer, size_t bytes);
void allocate_pitched(void** pointer, size_t* pitch, size_t width, size_t height);
void allocate_3d(PitchedPointer* pitched, Extent extent);
void allocate_managed(void** pointer, size_t bytes, unsigned flags);
void allocate_pinned(void** pointer, size_t bytes);
void allocate_pinned_with_flags(void** pointer, size_t bytes, unsigned flags);
void free_device(void* pointer);
void free_pinned(void* pointer);
void get_device_pointer(void** on_device, void* on_host, unsigned flags);
void get_host_flags(unsigned* flags, void* pointer);
void get_memory_info(size_t* free_bytes, size_t* total_bytes);

}  // namespace gpusim::runtime
