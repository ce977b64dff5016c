// The one GPU: choosing it, its limits and flags, and resetting it.
#pragma once

#include "sim/api/runtime/core/abi.hpp"

namespace gpusim::runtime {

inline constexpr unsigned kLastCachePreference = 3;

enum class Limit : unsigned {
  StackBytes,
  PrintfBytes,
  HeapBytes,
  SyncDepth,
  PendingLaunches,
  L2FetchBytes,
  PersistingL2Bytes
};

void check_device(int device);
void set_device(int device);
void get_device(int* device);
void get_device_count(int* count);
void get_device_by_index(int* device, int index);
void get_device_name(char* name, int room, int device);
void get_uuid(Uuid* uuid, int device);
void get_total_memory(size_t* bytes, int device);
void choose_device(int* device, const void* properties);
void set_valid_devices(const int* devices, int count);
void reset_device();

void get_device_flags(unsigned* flags);
void set_device_flags(unsigned flags);
void get_limit(size_t* value, Limit limit);
void set_limit(Limit limit, size_t value);
void get_cache_preference(unsigned* preference);
void set_cache_preference(unsigned preference);
void get_bank_size(unsigned* size);
void set_bank_size(unsigned size);

void get_pci_bus_id(char* text, int room, int device);
void get_device_by_pci_bus_id(int* device, const char* text);
void can_access_peer(int* can, int device, int peer);
void enable_peer_access(int peer, unsigned flags);
void disable_peer_access(int peer);

// For calls that only steer a profiler or a cache.
void accept_hint();

}  // namespace gpusim::runtime
