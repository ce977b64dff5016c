#include "sim/api/runtime/hip/launch.hpp"

#include <algorithm>
#include <span>

#include "sim/api/runtime/core/events.hpp"
#include "sim/api/runtime/core/modules.hpp"
#include "sim/api/runtime/hip/version.hpp"

namespace gpusim::runtime::hip {
namespace {

// As ihipLaunchKernel_validate has it. The dispatch packet counts threads in 32 bits.
void check_shape(const Function& function, Dim3 grid, Dim3 block) {
  const auto fits = [](std::uint64_t blocks, std::uint64_t threads) { return blocks * threads <= UINT32_MAX; };
  require(fits(grid.x, block.x) && fits(grid.y, block.y) && fits(grid.z, block.z), Error::InvalidConfiguration);
  require(grid.count() != 0 && block.count() != 0);
  require(std::cmp_less_equal(block.count(), device_info().threads_per_block),
          major_version() >= 7 ? Error::InvalidConfiguration : Error::InvalidValue);
  require(std::cmp_less_equal(block.count(), function.info.most_threads), Error::LaunchFailure);
}

// The list is of keys and values, in a fixed order.
std::span<std::byte> buffer_in(void** extra) {
  constexpr Address kBuffer = 1, kSize = 2, kEnd = 3;
  require(address_of(extra[0]) == kBuffer && address_of(extra[2]) == kSize && address_of(extra[4]) == kEnd);
  return {&at(static_cast<std::byte*>(extra[1])), at(static_cast<const size_t*>(extra[3]))};
}

void launch_with_events(const void* function, const LaunchConfiguration& configuration, void** arguments, void** extra,
                        Event* start, Event* stop) {
  std::vector<void*> values = checked_arguments(function, configuration.grid, configuration.block, arguments, extra);
  if (start != nullptr) record_event(start, configuration.stream);
  launch_configured_kernel(&configuration, function, values.data());
  if (stop != nullptr) record_event(stop, configuration.stream);
}

}  // namespace

std::vector<void*> checked_arguments(const void* function, Dim3 grid, Dim3 block, void** arguments, void** extra) {
  const Function& found = find_function(function);
  check_shape(found, grid, block);
  require(arguments == nullptr || extra == nullptr);
  if (found.parameters.empty()) return {};
  std::vector<void*> values;
  if (extra == nullptr) {
    values.assign(&at(arguments), arguments + found.parameters.size());
    return values;
  }
  const std::span<std::byte> buffer = buffer_in(extra);
  for (const protocol::Parameter& parameter : found.parameters) {
    require(parameter.offset + parameter.bytes <= buffer.size());
    values.push_back(buffer.data() + parameter.offset);
  }
  return values;
}

void launch_kernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes, Stream* stream) {
  launch_between_events(function, grid, block, arguments, shared_bytes, stream, nullptr, nullptr, 0);
}

void launch_cooperative_kernel(const void* function, Dim3 grid, Dim3 block, void** arguments, unsigned shared_bytes,
                               Stream* stream) {
  check_shape(find_function(function), grid, block);
  runtime::launch_cooperative_kernel(function, grid, block, arguments, shared_bytes, stream);
}

// The one flag allows a kernel to start before the one in front of it has ended.
void launch_between_events(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                           Stream* stream, Event* start, Event* stop, unsigned) {
  launch_with_events(function, {grid, block, shared_bytes, stream}, arguments, nullptr, start, stop);
}

void launch_module_kernel(const void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared_bytes, Stream* stream, void** arguments,
                          void** extra) {
  require(function != nullptr, Error::InvalidHandle);
  launch_with_events(function, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream}, arguments,
                     extra, nullptr, nullptr);
}

void launch_cooperative_module_kernel(const void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                      Stream* stream, void** arguments) {
  hip::launch_cooperative_kernel(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, arguments,
                                 shared_bytes, stream);
}

void launch_threads(const void* function, unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned block_x,
                    unsigned block_y, unsigned block_z, size_t shared_bytes, Stream* stream, void** arguments,
                    void** extra, Event* start, Event* stop) {
  const Dim3 block{std::min(block_x, threads_x), std::min(block_y, threads_y), std::min(block_z, threads_z)};
  require(block.count() != 0);
  if (threads_x % block.x != 0 || threads_y % block.y != 0 || threads_z % block.z != 0)
    refuse("a grid that ends in part of a block");
  const Dim3 grid{threads_x / block.x, threads_y / block.y, threads_z / block.z};
  launch_with_events(function, {grid, block, shared_bytes, stream}, arguments, extra, start, stop);
}

}  // namespace gpusim::runtime::hip
