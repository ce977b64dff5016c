// Advice about managed memory, and prefetching it. Pages do not migrate, so these are only checked and remembered.
#pragma once

#include "sim/api/runtime/core/memory.hpp"

namespace gpusim::runtime {

enum class Advice : int {
  SetReadMostly = 1,
  UnsetReadMostly,
  SetPreferredLocation,
  UnsetPreferredLocation,
  SetAccessedBy,
  UnsetAccessedBy
};

enum class RangeAttribute : int {
  ReadMostly = 1,
  PreferredDevice,
  AccessedBy,
  LastPrefetchDevice,
  PreferredLocationKind,
  PreferredLocationId,
  LastPrefetchLocationKind,
  LastPrefetchLocationId
};

void forget_advice(const Allocation& allocation);

void advise(const void* pointer, size_t bytes, Advice advice, Location location);
void prefetch(const void* pointer, size_t bytes, Location location, unsigned flags, Stream* stream);
// The host is device -1.
void advise_for_device(const void* pointer, size_t bytes, Advice advice, int device);
void prefetch_to_device(const void* pointer, size_t bytes, int device, Stream* stream);
void attach_to_stream(Stream* stream, void* pointer, size_t bytes, unsigned flags);
void get_range_attribute(int* values, size_t value_bytes, RangeAttribute attribute, const void* pointer, size_t bytes);
void get_range_attributes(int** values, const size_t* value_bytes, const RangeAttribute* attributes, size_t count,
                          const void* pointer, size_t bytes);

}  // namespace gpusim::runtime
