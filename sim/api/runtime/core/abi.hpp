// The types of arguments, laid out as in CUDA's headers and mostly in HIP's. tests/programs/layouts.cu checks them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "isa/ir/dim3.hpp"

namespace gpusim::runtime {

using isa::Dim3;
using std::size_t;

using Address = std::uint64_t;
inline Address address_of(const void* pointer) { return std::bit_cast<Address>(pointer); }
inline std::byte* pointer_to(Address address) { return std::bit_cast<std::byte*>(address); }

using Uuid = std::array<char, 16>;

// Handles are pointers to these.
struct Array;
struct Event;
struct Executable;
struct Graph;
struct Node;
struct Pool;
struct Stream;

enum class Direction : unsigned { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Inferred };

struct Position {
  size_t x = 0, y = 0, z = 0;
};

struct Extent {
  size_t width = 0, height = 0, depth = 0;
};

struct PitchedPointer {
  void* pointer = nullptr;
  size_t pitch = 0, width = 0, height = 0;
};

// An array or a pointer. Along x, an array counts texels and a pointer bytes.
struct CopySide {
  Array* array = nullptr;
  Position position;
  PitchedPointer pitched;
};

struct CopyParameters {
  CopySide from, to;
  Extent extent;  // its width is in texels if either side is an array
  Direction direction{};
};

struct FillParameters {
  void* to = nullptr;
  size_t pitch = 0;
  unsigned value = 0, element_bytes = 1;
  size_t width = 0, height = 0;  // in elements
};

enum class ChannelKind : int { Signed, Unsigned, Float, None };

struct ChannelFormat {
  std::array<int, 4> bits{};
  ChannelKind kind{};
};

// The same as a result, since C++ does not count ChannelFormat as a C type.
struct PlainChannelFormat {
  int x, y, z, w, kind;
};

enum class ResourceKind : int { Array, MipmappedArray, Linear, Pitched };

struct TextureResource {
  ResourceKind kind{};
  void* memory = nullptr;  // or the Array
  ChannelFormat format;
  size_t width = 0;  // bytes of linear memory, or texels of a pitched row
  size_t height = 0, pitch = 0;
};

enum class AddressMode : unsigned { Wrap, Clamp, Mirror, Border };

struct TextureSampling {
  std::array<AddressMode, 3> addressing{};
  int filters = 0, normalizes_values = 0, is_srgb = 0;
  std::array<std::uint32_t, 4> border{};
  int normalizes_coordinates = 0;
  std::array<std::uint32_t, 5> mipmapping{};
};

enum class LocationKind : int { None, Device, Host, HostNuma, NearestHostNuma };

struct Location {
  LocationKind kind{};
  int id = 0;

  bool operator==(const Location&) const = default;
};

struct PoolAccess {
  Location location;
  unsigned flags = 0;
};

struct PoolProperties {
  int allocation_kind = 0;
  unsigned shareable_handles = 0;
  Location location;
  void* security = nullptr;
  size_t most_bytes = 0;
  std::array<std::byte, 56> reserved{};
};

struct AllocationNodeParameters {
  PoolProperties pool;
  const PoolAccess* access = nullptr;
  size_t access_count = 0, bytes = 0;
  void* pointer = nullptr;
};

using HostFunction = void (*)(void*);

struct HostNodeParameters {
  HostFunction function = nullptr;
  void* data = nullptr;
};

struct KernelNodeParameters {
  const void* function = nullptr;
  Dim3 grid, block;
  unsigned shared_bytes = 0;
  void** arguments = nullptr;
  void** extra = nullptr;
};

enum class AttributeId : unsigned {
  Ignored,
  AccessPolicyWindow,
  Cooperative,
  SynchronizationPolicy,
  Cluster,
  ClusterScheduling,
  ProgrammaticSerialization,
  ProgrammaticEvent,
  Priority,
  SyncDomainMap,
  SyncDomain,
  PreferredCluster,
  CompletionEvent,
  DeviceUpdatable,
  SharedCarveout,
  NvlinkScheduling = 16
};

// A union, whose member follows from the AttributeId.
struct alignas(8) AttributeValue {
  std::array<std::byte, 64> bytes{};
};

struct Attribute {
  AttributeId id{};
  AttributeValue value;
};

struct LaunchConfiguration {
  Dim3 grid, block;
  size_t shared_bytes = 0;
  Stream* stream = nullptr;
  const Attribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

// Ports and a type, which let a kernel start before the one that it depends on has ended.
struct EdgeData {
  std::array<std::uint8_t, 8> bytes{};

  bool operator==(const EdgeData&) const = default;
};

enum class CaptureMode : unsigned { Global, ThreadLocal, Relaxed };
enum class CaptureStatus : int { None, Active, Invalidated };

enum class NodeType : int { Kernel, Copy, Fill, Host, Child, Empty, WaitEvent, RecordEvent, Allocation = 10, Free };

enum class UpdateResult : int { Success, TopologyChanged = 2, NodeTypeChanged, ParametersChanged = 5, NotSupported };

struct UpdateReport {
  UpdateResult result{};
  Node* node = nullptr;
  Node* dependency = nullptr;
};

struct InstantiateParameters {
  std::uint64_t flags = 0;
  Stream* upload_stream = nullptr;
  Node* failed_node = nullptr;
  int result = 0;
};

}  // namespace gpusim::runtime
