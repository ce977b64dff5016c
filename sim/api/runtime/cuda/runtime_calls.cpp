#include "sim/api/runtime/cuda/runtime_calls.hpp"

#include <algorithm>
#include <vector>

#include "sim/api/runtime/core/calls.hpp"

namespace gpusim::runtime::cuda {
namespace {

constexpr unsigned kLastSourceOrder = 3;

// Entry i of a batch's side table holds from item firsts[i] on.
void check_side_table(const void* table, const size_t* firsts, size_t entries, size_t items) {
  require(table != nullptr && firsts != nullptr && entries != 0 && firsts[0] == 0 && firsts[entries - 1] < items);
  require(std::is_sorted(firsts, firsts + entries));
}

// Checks every copy before it submits any.
template <class Make>
void submit_batch(size_t count, size_t* refused, Stream* stream, const Make& make) {
  require(count != 0 && !find_stream(stream).is_legacy);
  std::vector<Copy> copies;
  for (size_t i = 0; i < count; ++i) {
    set_if_wanted(refused, i);
    copies.push_back(make(i));
  }
  set_if_wanted(refused, SIZE_MAX);
  for (const Copy& copy : copies) submit_outside_capture(stream, copy, holds_up_host(copy, true));
}

size_t element_bytes_of(const BatchCopy& copy) {
  for (const BatchOperand* operand : {&copy.from, &copy.to}) {
    if (operand->kind == BatchOperand::Kind::Array)
      return find_array(static_cast<Array*>(operand->memory)).texel_bytes();
  }
  return 1;
}

CopySide side_of(const BatchOperand& operand, const BatchCopy& copy) {
  if (operand.kind == BatchOperand::Kind::Array) return {static_cast<Array*>(operand.memory), operand.place};
  require(operand.kind == BatchOperand::Kind::Pointer);
  const size_t width = operand.place.x != 0 ? operand.place.x : copy.extent.width;
  const size_t height = operand.place.y != 0 ? operand.place.y : copy.extent.height;
  return {.pitched = {operand.memory, product(width, element_bytes_of(copy)), width, height}};
}

template <class Parameters>
Parameters* member_after(NodeParameters* parameters) {
  return reinterpret_cast<Parameters*>(parameters + 1);
}

}  // namespace

void initialize_device(int device, unsigned device_flags, unsigned flags) {
  constexpr unsigned kSetsFlags = 1;
  check_device(device);
  require(flags <= kSetsFlags);
  if (flags == kSetsFlags) set_device_flags(device_flags);
}

// A GPU is not its own peer.
void get_peer_attribute(int*, int, int, int) { fail(Error::InvalidDevice); }

void get_pointer_attributes(PointerAttributes* attributes, const void* pointer) {
  constexpr int kNoDevice = -2;
  // By MemoryKind.
  constexpr std::array kMemoryTypes{0, 1, 1, 3, 2};
  const PointerInfo info = describe_pointer(pointer);
  at(attributes) = {kMemoryTypes.at(static_cast<size_t>(info.kind)), info.kind == MemoryKind::Pageable ? kNoDevice : 0,
                    info.on_device, info.on_host};
}

void get_kernel(const void** kernel, const void* function) { at(kernel) = find_function(function).host_function; }

void get_kernel_unchecked(const void** kernel, const void* function) { at(kernel) = function; }

void get_function_attributes(FunctionAttributes* attributes, const void* function) {
  const Function& found = find_function(function);
  const protocol::KernelInfo& info = found.info;
  at(attributes) = {.shared_bytes = static_cast<size_t>(info.static_shared_bytes),
                    .constant_bytes = static_cast<size_t>(info.constant_bytes),
                    .local_bytes = static_cast<size_t>(info.local_bytes),
                    .most_threads = info.most_threads,
                    .registers = info.registers,
                    .ptx_target = info.ptx_target,
                    .binary_target = info.binary_target,
                    .most_dynamic_shared_bytes = found.settings.most_dynamic_shared_bytes,
                    .shared_carveout = found.settings.shared_carveout,
                    .needs_cluster = info.needs_cluster || info.required_cluster.count() != 0,
                    .cluster = found.settings.cluster,
                    .cluster_scheduling = found.settings.cluster_scheduling,
                    .allows_large_clusters = found.settings.allows_large_clusters};
}

void set_kernel_attribute(const void* kernel, int attribute, int value, int device) {
  check_device(device);
  set_function_attribute(kernel, static_cast<FunctionAttribute>(attribute), value);
}

void get_default_pool_at(Pool** pool, const Location* location, int allocation_kind) {
  check_pool_location(location, allocation_kind);
  get_default_pool(pool, location->id);
}

void get_current_pool_at(Pool** pool, const Location* location, int allocation_kind) {
  check_pool_location(location, allocation_kind);
  get_current_pool(pool, location->id);
}

void set_current_pool_at(const Location* location, int allocation_kind, Pool* pool) {
  check_pool_location(location, allocation_kind);
  set_current_pool(location->id, pool);
}

Copy copy_3d_peer(const PeerCopyParameters* parameters) {
  check_device(at(parameters).from_device);
  check_device(parameters->to_device);
  const CopyParameters local{parameters->from, parameters->to, parameters->extent, Direction::DeviceToDevice};
  return copy_3d(&local);
}

void copy_batch(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                const BatchAttributes* attributes, const size_t* first_copies, size_t attribute_count, Stream* stream) {
  copy_batch_12(to, from, bytes, count, attributes, first_copies, attribute_count, nullptr, stream);
}

void copy_3d_batch(size_t count, const BatchCopy* copies, std::uint64_t flags, Stream* stream) {
  copy_3d_batch_12(count, copies, nullptr, flags, stream);
}

void prefetch_batch(void* const* pointers, const size_t* bytes, size_t count, const Location* locations,
                    const size_t* first_ranges, size_t location_count, std::uint64_t flags, Stream* stream) {
  require(pointers != nullptr && bytes != nullptr && flags == 0 && !find_stream(stream).is_legacy);
  check_side_table(locations, first_ranges, location_count, count);
  for (size_t i = 0; i < count; ++i) {
    const size_t* after = std::upper_bound(first_ranges, first_ranges + location_count, i);
    prefetch(pointers[i], bytes[i], locations[after - first_ranges - 1], 0, stream);
  }
}

void copy_batch_12(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                   const BatchAttributes* attributes, const size_t* first_copies, size_t attribute_count,
                   size_t* refused, Stream* stream) {
  set_if_wanted(refused, SIZE_MAX);
  require(to != nullptr && from != nullptr && bytes != nullptr);
  check_side_table(attributes, first_copies, attribute_count, count);
  for (size_t i = 0; i < attribute_count; ++i) {
    require(attributes[i].source_order != 0 && attributes[i].source_order <= kLastSourceOrder);
  }
  submit_batch(count, refused, stream,
               [&](size_t i) { return copy_1d(to[i], from[i], bytes[i], Direction::Inferred); });
}

void copy_3d_batch_12(size_t count, const BatchCopy* copies, size_t* refused, std::uint64_t flags, Stream* stream) {
  set_if_wanted(refused, SIZE_MAX);
  require(copies != nullptr && flags == 0);
  submit_batch(count, refused, stream, [&](size_t i) {
    const BatchCopy& copy = copies[i];
    require(copy.source_order != 0 && copy.source_order <= kLastSourceOrder);
    const CopyParameters parameters{side_of(copy.from, copy), side_of(copy.to, copy), copy.extent, Direction::Inferred};
    return copy_3d(&parameters);
  });
}

Operation any_operation(NodeParameters* parameters) {
  switch (at(parameters).type) {
    case NodeType::Kernel: return kernel_launch(member_after<KernelNodeParameters>(parameters));
    case NodeType::Copy: return copy_3d(&member_after<CopyNodeParameters>(parameters)->copy);
    case NodeType::Fill: return fill_elements(member_after<FillParameters>(parameters));
    case NodeType::Host: return host_call(member_after<HostNodeParameters>(parameters));
    case NodeType::Child:
      if (member_after<ChildNodeParameters>(parameters)->is_moved != 0) refuse("a child graph that is moved");
      return child_graph(member_after<ChildNodeParameters>(parameters)->graph);
    case NodeType::Empty: return Empty{};
    case NodeType::WaitEvent: return event_wait(*member_after<Event*>(parameters));
    case NodeType::RecordEvent: return event_record(*member_after<Event*>(parameters));
    case NodeType::Allocation: return graph_allocation(member_after<AllocationNodeParameters>(parameters));
    case NodeType::Free: return graph_free(*member_after<void*>(parameters));
  }
  refuse("a conditional node or an external semaphore");
}

void add_any_node(Node** node, Graph* graph, Node* const* dependencies, const EdgeData* edges, size_t count,
                  NodeParameters* parameters) {
  add_node(node, graph, dependencies, edges, count, any_operation(parameters));
}

void add_any_plain_node(Node** node, Graph* graph, Node* const* dependencies, size_t count,
                        NodeParameters* parameters) {
  add_any_node(node, graph, dependencies, nullptr, count, parameters);
}

}  // namespace gpusim::runtime::cuda
