#include "sim/api/runtime/core/device.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>
#include <string_view>

#include "sim/api/runtime/core/arrays.hpp"
#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/events.hpp"
#include "sim/api/runtime/core/executable.hpp"
#include "sim/api/runtime/core/graph.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/modules.hpp"
#include "sim/api/runtime/core/pools.hpp"
#include "sim/api/runtime/core/registered.hpp"
#include "sim/api/runtime/core/streams.hpp"
#include "sim/api/runtime/core/textures.hpp"

namespace gpusim::runtime {
namespace {

constexpr std::string_view kPciBusId = "0000:00:00.0";
constexpr unsigned kMapsHostMemory = 8, kDeviceFlags = 0xff;

constexpr size_t kLeastHeapBytes = 4 << 20, kHeapStep = 64 << 10;
constexpr size_t kMostStackBytes = 512 << 10, kStackStep = 16;

struct DeviceSettings {
  unsigned flags = 0, cache_preference = 0;
  // By Limit, as on an H100.
  std::array<size_t, 7> limits{1024, 8650752, 8 << 20, 2, 2048, 64, 0};
};

DeviceSettings& device_settings() { return process_wide<DeviceSettings>(); }

size_t& value_of(Limit limit) {
  require(limit <= Limit::PersistingL2Bytes);
  require(limit != Limit::SyncDepth, Error::UnsupportedLimit);
  return device_settings().limits.at(static_cast<size_t>(limit));
}

}  // namespace

void check_device(int device) { require(device == 0, Error::InvalidDevice); }

void set_device(int device) {
  check_device(device);
  if (held_fault() == Error::DeviceUnavailable) raise_fault();
}

void get_device(int* device) { at(device) = 0; }

void get_device_count(int* count) { at(count) = 1; }

void get_device_by_index(int* device, int index) {
  check_device(index);
  at(device) = index;
}

void get_device_name(char* name, int room, int device) {
  check_device(device);
  require(name != nullptr && room > 0);
  std::snprintf(name, room, "%s", device_info().name.data());
}

void get_uuid(Uuid* uuid, int device) {
  check_device(device);
  std::copy_n(device_info().name.begin(), at(uuid).size(), uuid->begin());
}

void get_total_memory(size_t* bytes, int device) {
  check_device(device);
  at(bytes) = device_info().memory_bytes;
}

void choose_device(int* device, const void* properties) {
  require(properties != nullptr);
  get_device(device);
}

void set_valid_devices(const int* devices, int count) {
  require(count == 0 || (count > 0 && devices != nullptr));
  for (const int device : std::span(devices, count)) check_device(device);
}

void reset_device() {
  const bool has_faulted = held_fault() != Error::Success;
  clear_fault();
  wait_for_all_streams();
  // Graphs hold blocks of pools, which hold memory.
  for (const auto reset : {reset_captures, reset_executables, reset_graphs, reset_events, reset_streams, reset_pools,
                           reset_textures, reset_arrays, reset_registrations, reset_memory, reset_functions}) {
    reset();
  }
  device_settings() = {};
  ask(protocol::Reset{});
  // NVIDIA's driver gives a process no second context after a fault.
  if (has_faulted && current_entry().library.vendor == protocol::Vendor::Nvidia) lose_device();
}

void get_device_flags(unsigned* flags) { at(flags) = device_settings().flags | kMapsHostMemory; }

void set_device_flags(unsigned flags) {
  constexpr unsigned kScheduling = 7;
  require((flags & ~kDeviceFlags) == 0 && std::popcount(flags & kScheduling) <= 1);
  device_settings().flags = flags;
}

void get_limit(size_t* value, Limit limit) { at(value) = value_of(limit); }

void set_limit(Limit limit, size_t value) {
  size_t& kept = value_of(limit);
  if (limit == Limit::StackBytes) {
    require(value <= kMostStackBytes);
    value = round_up(value, kStackStep);
  } else if (limit == Limit::HeapBytes) {
    require(value <= device_info().memory_bytes, Error::OutOfMemory);
    value = round_up(std::max(value, kLeastHeapBytes), kHeapStep);
    ask(protocol::SetHeap{value});
  }
  kept = value;
}

void get_cache_preference(unsigned* preference) { at(preference) = device_settings().cache_preference; }

void set_cache_preference(unsigned preference) {
  require(preference <= kLastCachePreference);
  device_settings().cache_preference = preference;
}

void get_bank_size(unsigned* size) {
  constexpr unsigned kFourBytes = 1;
  at(size) = kFourBytes;
}

void set_bank_size(unsigned size) {
  constexpr unsigned kEightBytes = 2;
  require(size <= kEightBytes);
}

void get_pci_bus_id(char* text, int room, int device) {
  check_device(device);
  require(text != nullptr && room > 0);
  std::snprintf(text, room, "%s", kPciBusId.data());
}

void get_device_by_pci_bus_id(int* device, const char* text) {
  require(&at(text) == kPciBusId, Error::InvalidDevice);
  get_device(device);
}

void can_access_peer(int* can, int device, int peer) {
  check_device(device);
  check_device(peer);
  at(can) = 0;
}

// A GPU is not its own peer.
void enable_peer_access(int peer, unsigned) {
  check_device(peer);
  fail(Error::PeerAccessUnsupported);
}

void disable_peer_access(int peer) {
  check_device(peer);
  fail(Error::PeerAccessNotEnabled);
}

void accept_hint() {}

}  // namespace gpusim::runtime
