// Memory that streams and graphs allocate. A pool only counts: each block is an allocation of its own.
#pragma once

#include <memory>

#include "sim/api/runtime/core/operation.hpp"

namespace gpusim::runtime {

enum class PoolAttribute : int {
  FollowsEvents = 1,
  ReusesOpportunistically,
  AddsDependencies,
  ReleaseThreshold,
  Reserved,
  MostReserved,
  Used,
  MostUsed
};
enum class GraphMemoryAttribute : int { Used, MostUsed, Reserved, MostReserved };

// Keeps its address while the program has it, or a node of a graph can give it out again.
struct PoolBlock {
  PoolBlock(std::shared_ptr<Pool> its_pool, size_t its_bytes);
  PoolBlock(const PoolBlock&) = delete;
  PoolBlock& operator=(const PoolBlock&) = delete;
  ~PoolBlock();

  std::shared_ptr<Pool> pool;
  size_t bytes = 0;
  Address address = 0;
};

bool is_pooled(Address address);
bool is_given_out(Address address);
void give_out(const std::shared_ptr<PoolBlock>& block);
void return_to_pool(Address address);
// To their release thresholds, as a synchronisation does.
void trim_pools();
void reset_pools();

// Sets the pointer of its parameters.
AllocateBlock graph_allocation(AllocationNodeParameters* parameters);
FreeBlock graph_free(void* pointer);

void allocate_async(void** pointer, size_t bytes, Stream* stream);
void allocate_from_pool(void** pointer, size_t bytes, Pool* pool, Stream* stream);
void free_async(void* pointer, Stream* stream);
void create_pool(Pool** pool, const PoolProperties* properties);
void destroy_pool(Pool* pool);
void get_default_pool(Pool** pool, int device);
void get_current_pool(Pool** pool, int device);
void set_current_pool(int device, Pool* pool);
void trim_pool(Pool* pool, size_t kept_bytes);
void get_pool_attribute(Pool* pool, PoolAttribute attribute, void* value);
void set_pool_attribute(Pool* pool, PoolAttribute attribute, void* value);
void get_pool_access(unsigned* flags, Pool* pool, const Location* location);
void set_pool_access(Pool* pool, const PoolAccess* access, size_t count);
void get_graph_memory_attribute(int device, GraphMemoryAttribute attribute, void* value);
void set_graph_memory_attribute(int device, GraphMemoryAttribute attribute, void* value);
void trim_graph_memory(int device);

// Fails unless pools of this kind and place exist.
void check_pool_location(const Location* location, int allocation_kind);

}  // namespace gpusim::runtime
