#include "sim/api/runtime/core/pools.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/device.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/memory.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {

struct Pool {
  size_t most_bytes = 0;  // 0 for no limit
  std::array<int, 3> reuse_policies{1, 1, 1};
  std::uint64_t release_threshold = 0, reserved = 0, most_reserved = 0, used = 0, most_used = 0;
};

namespace {

// An H100's pools grow and shrink by this much.
constexpr size_t kPoolStep = 32 << 20;
constexpr unsigned kReadWrite = 3;

struct Pools {
  Handles<Pool, Error::InvalidValue> handles;
  Pool* default_pool = handles.add(std::make_shared<Pool>());
  Pool* current = default_pool;
  std::shared_ptr<Pool> of_graphs = std::make_shared<Pool>();
  std::map<Address, const Pool*> owners;  // of every block
  std::map<Address, std::shared_ptr<PoolBlock>> given_out;
};

Pools& pools() { return process_wide<Pools>(); }

void trim(Pool& pool, size_t kept_bytes) {
  if (kept_bytes < pool.reserved) pool.reserved = round_up(std::max<size_t>(pool.used, kept_bytes), kPoolStep);
}

std::uint64_t& counter_of(Pool& pool, PoolAttribute attribute) {
  switch (attribute) {
    case PoolAttribute::ReleaseThreshold: return pool.release_threshold;
    case PoolAttribute::Reserved: return pool.reserved;
    case PoolAttribute::MostReserved: return pool.most_reserved;
    case PoolAttribute::Used: return pool.used;
    case PoolAttribute::MostUsed: return pool.most_used;
    default: fail(Error::InvalidValue);
  }
}

int* policy_of(Pool& pool, PoolAttribute attribute) {
  const size_t index = static_cast<size_t>(attribute) - 1;
  return index < pool.reuse_policies.size() ? &pool.reuse_policies[index] : nullptr;
}

void get_attribute_of(Pool& pool, PoolAttribute attribute, void* value) {
  if (const int* policy = policy_of(pool, attribute)) {
    at(static_cast<int*>(value)) = *policy;
  } else {
    at(static_cast<std::uint64_t*>(value)) = counter_of(pool, attribute);
  }
}

void set_attribute_of(Pool& pool, PoolAttribute attribute, void* value) {
  if (int* policy = policy_of(pool, attribute)) {
    *policy = at(static_cast<int*>(value));
    return;
  }
  const std::uint64_t number = at(static_cast<std::uint64_t*>(value));
  if (attribute == PoolAttribute::ReleaseThreshold) {
    pool.release_threshold = number;
    return;
  }
  require(number == 0 && (attribute == PoolAttribute::MostReserved || attribute == PoolAttribute::MostUsed));
  counter_of(pool, attribute) = attribute == PoolAttribute::MostUsed ? pool.used : pool.reserved;
}

PoolAttribute as_pool_attribute(GraphMemoryAttribute attribute) {
  constexpr std::array kSame{PoolAttribute::Used, PoolAttribute::MostUsed, PoolAttribute::Reserved,
                             PoolAttribute::MostReserved};
  require(static_cast<size_t>(attribute) < kSame.size());
  return kSame[static_cast<size_t>(attribute)];
}

void check_pool_properties(const PoolProperties& properties) {
  check_pool_location(&properties.location, properties.allocation_kind);
  if (properties.shareable_handles != 0) refuse("a pool that other processes can share");
}

AllocationNodeParameters parameters_for(size_t bytes) {
  return {.pool = {.allocation_kind = 1, .location = {LocationKind::Device}}, .bytes = bytes};
}

}  // namespace

PoolBlock::PoolBlock(std::shared_ptr<Pool> its_pool, size_t its_bytes)
    : pool(std::move(its_pool)), bytes(its_bytes), address(allocate(bytes, MemoryKind::Device)) {
  pools().owners[address] = pool.get();
}

PoolBlock::~PoolBlock() {
  pools().owners.erase(address);
  release(address);
}

bool is_pooled(Address address) { return pools().owners.contains(address); }

bool is_given_out(Address address) { return pools().given_out.contains(address); }

void give_out(const std::shared_ptr<PoolBlock>& block) {
  require(pools().given_out.emplace(block->address, block).second);
  Pool& pool = *block->pool;
  pool.used += block->bytes;
  pool.reserved = std::max<size_t>(pool.reserved, round_up(pool.used, kPoolStep));
  pool.most_used = std::max(pool.most_used, pool.used);
  pool.most_reserved = std::max(pool.most_reserved, pool.reserved);
}

void return_to_pool(Address address) {
  const auto entry = pools().given_out.extract(address);
  require(!entry.empty());
  entry.mapped()->pool->used -= entry.mapped()->bytes;
}

void trim_pools() {
  pools().handles.for_each([](Pool& pool) { trim(pool, pool.release_threshold); });
}

void reset_pools() {
  pools().given_out.clear();
  pools() = {};
}

AllocateBlock graph_allocation(AllocationNodeParameters* parameters) {
  check_pool_properties(at(parameters).pool);
  require(parameters->bytes != 0);
  auto block = std::make_shared<PoolBlock>(pools().of_graphs, parameters->bytes);
  parameters->pointer = pointer_to(block->address);
  return {std::move(block), parameters->pool};
}

FreeBlock graph_free(void* pointer) {
  const auto owner = pools().owners.find(address_of(pointer));
  require(owner != pools().owners.end() && owner->second == pools().of_graphs.get());
  return {address_of(pointer)};
}

void allocate_async(void** pointer, size_t bytes, Stream* stream) {
  allocate_from_pool(pointer, bytes, pools().current, stream);
}

void allocate_from_pool(void** pointer, size_t bytes, Pool* pool, Stream* stream) {
  const std::shared_ptr<Pool>& source = pools().handles.find(pool);
  const bool is_captured = find_stream(stream).capture != nullptr;
  at(pointer) = nullptr;
  if (bytes == 0) return;
  if (is_captured) {
    AllocationNodeParameters parameters = parameters_for(bytes);
    submit(stream, graph_allocation(&parameters));
    *pointer = parameters.pointer;
    return;
  }
  forbid_during_capture();
  require(pool->most_bytes == 0 || bytes <= round_up(pool->most_bytes, kPoolStep) - pool->used, Error::OutOfMemory);
  const auto block = std::make_shared<PoolBlock>(source, bytes);
  give_out(block);
  *pointer = pointer_to(block->address);
}

void free_async(void* pointer, Stream* stream) {
  const bool is_captured = find_stream(stream).capture != nullptr;
  const Address address = address_of(pointer);
  if (address == 0) return;
  if (is_captured) return submit(stream, graph_free(pointer));
  if (is_pooled(address)) return return_to_pool(address);
  const Allocation allocation = allocation_at(address);
  require(allocation.kind != MemoryKind::Managed, Error::NotSupported);
  require(allocation.address == address && allocation.kind == MemoryKind::Device);
  release(address);
}

void create_pool(Pool** pool, const PoolProperties* properties) {
  check_pool_properties(at(properties));
  at(pool) = pools().handles.add(std::make_shared<Pool>(Pool{properties->most_bytes}));
}

void destroy_pool(Pool* pool) {
  require(pool != pools().default_pool);
  pools().handles.remove(pool);
  if (pools().current == pool) pools().current = pools().default_pool;
}

void get_default_pool(Pool** pool, int device) {
  check_device(device);
  at(pool) = pools().default_pool;
}

void get_current_pool(Pool** pool, int device) {
  check_device(device);
  at(pool) = pools().current;
}

void set_current_pool(int device, Pool* pool) {
  check_device(device);
  pools().current = pools().handles.find(pool).get();
}

void trim_pool(Pool* pool, size_t kept_bytes) { trim(*pools().handles.find(pool), kept_bytes); }

void get_pool_attribute(Pool* pool, PoolAttribute attribute, void* value) {
  get_attribute_of(*pools().handles.find(pool), attribute, value);
}

void set_pool_attribute(Pool* pool, PoolAttribute attribute, void* value) {
  set_attribute_of(*pools().handles.find(pool), attribute, value);
}

void get_pool_access(unsigned* flags, Pool* pool, const Location* location) {
  pools().handles.find(pool);
  at(flags) = at(location) == Location{LocationKind::Device} ? kReadWrite : 0;
}

void set_pool_access(Pool* pool, const PoolAccess* access, size_t count) {
  pools().handles.find(pool);
  for (const PoolAccess& entry : std::span(&at(access), count)) {
    require(entry.location == Location{LocationKind::Device} && entry.flags == kReadWrite, Error::InvalidDevice);
  }
}

void get_graph_memory_attribute(int device, GraphMemoryAttribute attribute, void* value) {
  check_device(device);
  get_attribute_of(*pools().of_graphs, as_pool_attribute(attribute), value);
}

void set_graph_memory_attribute(int device, GraphMemoryAttribute attribute, void* value) {
  check_device(device);
  set_attribute_of(*pools().of_graphs, as_pool_attribute(attribute), value);
}

void trim_graph_memory(int device) {
  check_device(device);
  trim(*pools().of_graphs, 0);
}

void check_pool_location(const Location* location, int allocation_kind) {
  constexpr int kPinned = 1, kManaged = 2;
  if (allocation_kind == kManaged) refuse("a pool of managed memory");
  require(allocation_kind == kPinned && at(location).kind != LocationKind::None);
  if (location->kind != LocationKind::Device) refuse("a pool of host memory");
  require(location->id == 0);
}

}  // namespace gpusim::runtime
