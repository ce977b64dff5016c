// The calls about memory that only HIP has, or that differ from CUDA's.
#pragma once

#include "sim/api/runtime/core/copies.hpp"
#include "sim/api/runtime/core/managed.hpp"

namespace gpusim::runtime::hip {

struct PointerAttributes {
  int type = 0, device = 0;
  void *on_device = nullptr, *on_host = nullptr;
  int is_managed = 0;
  unsigned flags = 0;
};

// Those of hipPointer_attribute that are answered.
enum class PointerAttribute : int {
  MemoryType = 2,
  DevicePointer,
  HostPointer,
  IsManaged = 8,
  Device,
  RangeStart = 11,
  RangeBytes
};

void allocate_host(void** pointer, size_t bytes, unsigned flags);
void allocate_with_flags(void** pointer, size_t bytes, unsigned flags);
void allocate_managed(void** pointer, size_t bytes, unsigned flags);
void allocate_pitched_elements(void** pointer, size_t* pitch, size_t width, size_t height, unsigned element_bytes);
// Each of the two frees either kind.
void free_device(void* pointer);
void free_pinned(void* pointer);

void get_host_flags(unsigned* flags, void* pointer);
void get_pointer_attributes(PointerAttributes* attributes, const void* pointer);
void get_pointer_attribute(void* value, PointerAttribute attribute, const void* pointer);
void get_address_range(void** first, size_t* bytes, const void* pointer);
void get_allocation_bytes(const void* pointer, size_t* bytes);
void advise_for_device(const void* pointer, size_t bytes, Advice advice, int device);

// HIP goes by the pointers, whatever direction is given.
Copy copy_1d(void* to, const void* from, size_t bytes, Direction direction);
Copy copy_any_way(void* to, const void* from, size_t bytes);
void copy_and_wait(void* to, const void* from, size_t bytes, Direction direction, Stream* stream);

template <class Element>
Fill fill_with(void* to, Element value, size_t count) {
  const FillParameters parameters{to, product(count, sizeof value), value, sizeof value, count, 1};
  return fill_elements(&parameters);
}

}  // namespace gpusim::runtime::hip
