// What a stream runs, or a node of a graph holds. Whatever makes one has checked it.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "sim/api/runtime/core/abi.hpp"
#include "sim/api/runtime/core/entry.hpp"
#include "sim/api/runtime/core/timeline.hpp"

namespace gpusim::runtime {

struct Function;
struct PoolBlock;
enum class MemoryKind;

using Attributes = std::map<AttributeId, AttributeValue>;

template <class Member>
Member member_of(const AttributeValue& value) {
  std::array<std::byte, sizeof(Member)> bytes{};
  std::memcpy(bytes.data(), value.bytes.data(), bytes.size());
  return std::bit_cast<Member>(bytes);
}

struct KernelLaunch {
  static constexpr NodeType kType = NodeType::Kernel;
  const Function* function = nullptr;
  protocol::Shape shape;
  std::vector<std::byte> arguments;  // with no padding
  Attributes attributes;
};

// The first byte of a copy or a fill, and the distances between its rows and its slices.
struct Box {
  Address address = 0;
  size_t pitch = 0, slice_pitch = 0;
  MemoryKind kind{};

  protocol::Rows slice(size_t z) const { return {address + z * slice_pitch, pitch}; }
};

struct Copy {
  static constexpr NodeType kType = NodeType::Copy;
  CopyParameters parameters;
  Box to, from;
  Extent bytes;
};

struct Fill {
  static constexpr NodeType kType = NodeType::Fill;
  FillParameters parameters;
  Box to;
  Extent bytes;
};

struct HostCall {
  static constexpr NodeType kType = NodeType::Host;
  HostNodeParameters parameters;
};

struct ChildGraph {
  static constexpr NodeType kType = NodeType::Child;
  std::shared_ptr<Graph> graph;
};

struct Empty {
  static constexpr NodeType kType = NodeType::Empty;
};

struct WaitEvent {
  static constexpr NodeType kType = NodeType::WaitEvent;
  std::shared_ptr<Event> event;
};

struct RecordEvent {
  static constexpr NodeType kType = NodeType::RecordEvent;
  std::shared_ptr<Event> event;
};

struct AllocateBlock {
  static constexpr NodeType kType = NodeType::Allocation;
  std::shared_ptr<PoolBlock> block;
  PoolProperties pool;
};

struct FreeBlock {
  static constexpr NodeType kType = NodeType::Free;
  Address address = 0;
};

using Operation = std::variant<KernelLaunch, Copy, Fill, HostCall, ChildGraph, Empty, WaitEvent, RecordEvent,
                               AllocateBlock, FreeBlock>;

NodeType type_of(const Operation& operation);

// Does it now, unless a kernel has faulted. Returns the simulated time of its end.
Time execute(const Operation& operation, Time earliest);

}  // namespace gpusim::runtime
