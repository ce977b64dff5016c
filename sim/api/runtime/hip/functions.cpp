#include "sim/api/runtime/hip/functions.hpp"

#include <algorithm>
#include <utility>

#include "sim/api/runtime/core/modules.hpp"
#include "sim/api/runtime/hip/properties.hpp"

namespace gpusim::runtime::hip {

void get_function_attributes(FunctionAttributes* attributes, const void* function) {
  const Function& found = find_function(function);
  const int version = 10 * compute_capability().major + compute_capability().minor;
  at(attributes) = {.binary_version = version,
                    .constant_bytes = static_cast<size_t>(found.info.constant_bytes),
                    .local_bytes = static_cast<size_t>(found.info.local_bytes),
                    .most_dynamic_shared_bytes = found.settings.most_dynamic_shared_bytes,
                    .most_threads = found.info.most_threads,
                    .registers = found.info.registers,
                    .ptx_version = version,
                    .static_shared_bytes = static_cast<size_t>(found.info.static_shared_bytes)};
}

void get_function_attribute(int* value, int attribute, const void* function) {
  FunctionAttributes all;
  get_function_attributes(&all, function);
  // By hipFunction_attribute.
  const std::array values{all.most_threads,
                          static_cast<int>(all.static_shared_bytes),
                          static_cast<int>(all.constant_bytes),
                          static_cast<int>(all.local_bytes),
                          all.registers,
                          all.ptx_version,
                          all.binary_version,
                          all.caches_globals,
                          all.most_dynamic_shared_bytes,
                          all.shared_carveout};
  require(attribute >= 0 && std::cmp_less(attribute, values.size()));
  at(value) = values.at(attribute);
}

void get_function_by_symbol(const void** function, const void* host_function) {
  at(function) = find_function(host_function).host_function;
}

void get_best_block(int* blocks, int* threads, const void* function, size_t shared_bytes, int most_threads) {
  const int bound = find_function(function).info.most_threads;
  at(threads) = most_threads > 0 ? std::min(most_threads, bound) : bound;
  get_resident_blocks(blocks, function, *threads, shared_bytes);
  *blocks *= device_info().sms;
}

}  // namespace gpusim::runtime::hip
