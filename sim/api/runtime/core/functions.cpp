#include "sim/api/runtime/core/functions.hpp"

#include <algorithm>

#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/device.hpp"
#include "sim/api/runtime/core/launch.hpp"
#include "sim/api/runtime/core/modules.hpp"

namespace gpusim::runtime {
namespace {

protocol::Residency residency_of(const Function& function, Dim3 block, size_t shared_bytes, Dim3 cluster = {0, 0, 0}) {
  require(block.count() != 0);
  if (block.count() > static_cast<std::uint64_t>(device_info().threads_per_block)) return {};
  if (shared_bytes > static_cast<size_t>(function.settings.most_dynamic_shared_bytes)) return {};
  const Dim3 grid = cluster.count() != 0 ? cluster : Dim3{};
  return query_residency(function, {grid, block, static_cast<std::uint32_t>(shared_bytes), cluster});
}

int blocks_per_sm(const Function& function, int threads, size_t shared_bytes) {
  require(threads > 0);
  return residency_of(function, {static_cast<std::uint32_t>(threads)}, shared_bytes).blocks_per_sm;
}

}  // namespace

protocol::Residency query_residency(const Function& function, const protocol::Shape& shape) {
  // For none, shared memory, L1 and equal parts, as the toolkit's cuda_occupancy.h has it.
  constexpr std::array<int, kLastCachePreference + 1> kPercents{100, 100, 0, 50};
  const FunctionSettings& settings = function.settings;
  unsigned preference = settings.cache_preference;
  if (preference == 0) get_cache_preference(&preference);
  return ask(protocol::QueryOccupancy{
      function.info.kernel, shape, settings.shared_carveout >= 0 ? settings.shared_carveout : kPercents[preference]});
}

void set_function_attribute(const void* function, FunctionAttribute attribute, int value) {
  Function& found = find_function(function);
  FunctionSettings& settings = found.settings;
  const auto within = [&](int least, int most) {
    require(value >= least && value <= most);
    return value;
  };
  const auto set_cluster = [&](std::uint32_t& length) {
    require(found.info.required_cluster.count() == 0);
    length = within(0, device_info().cluster_blocks);
  };
  switch (attribute) {
    case FunctionAttribute::MostDynamicSharedBytes:
      settings.most_dynamic_shared_bytes =
          within(0, device_info().shared_per_block_opt_in - found.info.static_shared_bytes);
      return;
    case FunctionAttribute::SharedCarveout: settings.shared_carveout = within(-1, 100); return;
    case FunctionAttribute::ClusterWidth: return set_cluster(settings.cluster.x);
    case FunctionAttribute::ClusterHeight: return set_cluster(settings.cluster.y);
    case FunctionAttribute::ClusterDepth: return set_cluster(settings.cluster.z);
    case FunctionAttribute::AllowsLargeClusters: settings.allows_large_clusters = value != 0; return;
    case FunctionAttribute::ClusterScheduling: settings.cluster_scheduling = within(0, 2); return;
  }
  fail(Error::InvalidValue);
}

void set_function_cache_preference(const void* function, unsigned preference) {
  require(preference <= kLastCachePreference);
  find_function(function).settings.cache_preference = preference;
}

void set_function_bank_size(const void* function, unsigned size) {
  find_function(function);
  set_bank_size(size);
}

void get_function_name(const char** name, const void* function) { at(name) = find_function(function).symbol.c_str(); }

void get_parameter_place(const void* function, size_t index, size_t* offset, size_t* bytes) {
  const std::vector<protocol::Parameter>& parameters = find_function(function).parameters;
  require(index < parameters.size());
  at(offset) = parameters[index].offset;
  set_if_wanted(bytes, parameters[index].bytes);
}

void get_resident_blocks(int* blocks, const void* function, int threads, size_t shared_bytes) {
  at(blocks) = blocks_per_sm(find_function(function), threads, shared_bytes);
}

void get_resident_blocks_with_flags(int* blocks, const void* function, int threads, size_t shared_bytes,
                                    unsigned flags) {
  constexpr unsigned kKeepsCaching = 1;
  require(flags <= kKeepsCaching);
  get_resident_blocks(blocks, function, threads, shared_bytes);
}

void get_available_shared_bytes(size_t* bytes, const void* function, int blocks, int threads) {
  const Function& found = find_function(function);
  require(blocks > 0 && blocks_per_sm(found, threads, 0) >= blocks);
  size_t fitting = 0, too_many = found.settings.most_dynamic_shared_bytes + 1;
  while (too_many - fitting > 1) {
    const size_t middle = (fitting + too_many) / 2;
    (blocks_per_sm(found, threads, middle) >= blocks ? fitting : too_many) = middle;
  }
  // CUDA's answer leaves out what is reserved for each block.
  at(bytes) =
      std::min<size_t>(fitting + device_info().reserved_shared_per_block, found.settings.most_dynamic_shared_bytes);
}

void get_resident_clusters(int* clusters, const void* function, const LaunchConfiguration* configuration) {
  const Function& found = find_function(function);
  const Dim3 cluster = cluster_of(found, attributes_of(at(configuration)));
  at(clusters) = cluster.count() == 0
                     ? 0
                     : residency_of(found, configuration->block, configuration->shared_bytes, cluster).clusters;
}

void get_largest_cluster(int* blocks, const void* function, const LaunchConfiguration* configuration) {
  const Function& found = find_function(function);
  const auto fits_gpu = [&](Dim3 cluster) {
    return residency_of(found, at(configuration).block, configuration->shared_bytes, cluster).clusters > 0;
  };
  const Dim3 fixed = found.settings.cluster;
  if (fixed.count() != 0) {
    at(blocks) = fits_gpu(fixed) ? static_cast<int>(fixed.count()) : 0;
    return;
  }
  at(blocks) = most_cluster_blocks(found);
  while (*blocks > 0 && !fits_gpu({static_cast<std::uint32_t>(*blocks)})) --*blocks;
}

}  // namespace gpusim::runtime
