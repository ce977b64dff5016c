#include "sim/api/runtime/core/launch.hpp"

#include <algorithm>
#include <span>
#include <thread>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/events.hpp"
#include "sim/api/runtime/core/functions.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/host_process.hpp"
#include "sim/api/runtime/core/modules.hpp"
#include "sim/api/runtime/core/registered.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {
namespace {

// Not thread_local, which would be destroyed before the program's static objects.
using Configurations = std::map<std::thread::id, std::vector<LaunchConfiguration>>;
Configurations& configurations() { return process_wide<Configurations>(); }

bool is_within(Dim3 size, Dim3 largest) {
  return size.count() != 0 && size.x <= largest.x && size.y <= largest.y && size.z <= largest.z;
}

template <class Member>
Member attribute_or_zero(const Attributes& attributes, AttributeId id) {
  return member_of<Member>(attributes.contains(id) ? attributes.at(id) : AttributeValue{});
}

void check_attributes(const Attributes& attributes) {
  for (const auto& entry : attributes) {
    require(entry.first <= AttributeId::SharedCarveout || entry.first == AttributeId::NvlinkScheduling);
  }
  if (attribute_or_zero<int>(attributes, AttributeId::DeviceUpdatable) != 0) refuse("a node that kernels update");
}

std::string text_of(Dim3 size) {
  return std::to_string(size.x) + " x " + std::to_string(size.y) + " x " + std::to_string(size.z);
}

[[noreturn]] void refuse_launch(const Function& function, Error error, const std::string& why) {
  ask(protocol::ExplainRefusal{function.info.kernel}, bytes_of(why));
  fail(error);
}

void check_block(const Function& function, const protocol::Shape& shape) {
  const protocol::DeviceInfo& device = device_info();
  const protocol::KernelInfo& kernel = function.info;
  const Error bad_shape = current_entry().library.bad_shape;
  const std::uint64_t threads = shape.block.count();
  if (!is_within(shape.grid, device.largest_grid))
    refuse_launch(function, bad_shape, "no grid can be " + text_of(shape.grid));
  if (!is_within(shape.block, device.largest_block) || threads > static_cast<std::uint64_t>(device.threads_per_block))
    refuse_launch(function, bad_shape, "no block can be " + text_of(shape.block));
  if (kernel.required_block.count() != 0 && kernel.required_block != shape.block)
    refuse_launch(function, Error::InvalidValue, "its block must be " + text_of(kernel.required_block));
  if (threads > static_cast<std::uint64_t>(kernel.most_threads)) {
    refuse_launch(function, kernel.has_thread_bound ? Error::InvalidValue : Error::OutOfResources,
                  std::string(kernel.has_thread_bound ? "its launch bounds" : "its registers") + " allow " +
                      std::to_string(kernel.most_threads) + " threads in a block, not " + std::to_string(threads));
  }
  if (const std::int64_t most = function.settings.most_dynamic_shared_bytes; shape.shared_bytes > most) {
    refuse_launch(function, Error::InvalidValue,
                  "it may have " + std::to_string(most) + " bytes of dynamic shared memory, not " +
                      std::to_string(shape.shared_bytes) + ", by its attribute MaxDynamicSharedMemorySize");
  }
}

KernelLaunch checked_launch(const LaunchConfiguration& configuration, const void* host_function, void** arguments) {
  const Function& function = find_function(host_function);
  require(configuration.shared_bytes <= UINT32_MAX && (arguments != nullptr || function.parameters.empty()));
  KernelLaunch launch{
      .function = &function,
      .shape = {configuration.grid, configuration.block, static_cast<std::uint32_t>(configuration.shared_bytes)},
      .attributes = attributes_of(configuration)};
  check_launch(launch);
  for (const auto [offset, bytes] : function.parameters) {
    const std::byte* value = &at(static_cast<const std::byte*>(*arguments++));
    launch.arguments.insert(launch.arguments.end(), value, value + bytes);
  }
  return launch;
}

}  // namespace

void check_launch(KernelLaunch& launch) {
  const Function& function = *launch.function;
  protocol::Shape& shape = launch.shape;
  check_attributes(launch.attributes);
  check_block(function, shape);

  const Dim3 cluster = shape.cluster = cluster_of(function, launch.attributes);
  if (cluster.count() == 0 && function.info.needs_cluster)
    refuse_launch(function, Error::InvalidClusterSize, "it needs the size of its clusters");
  if (cluster.count() != 0 &&
      (shape.grid.x % cluster.x != 0 || shape.grid.y % cluster.y != 0 || shape.grid.z % cluster.z != 0))
    refuse_launch(function, Error::InvalidClusterSize, "its grid does not divide into clusters of " + text_of(cluster));

  if (attribute_or_zero<int>(launch.attributes, AttributeId::Cooperative) == 0) return;
  const protocol::Residency residency = query_residency(function, shape);
  const std::uint64_t resident = cluster.count() != 0
                                     ? residency.clusters * cluster.count()
                                     : static_cast<std::uint64_t>(residency.blocks_per_sm) * device_info().sms;
  if (shape.grid.count() > resident) {
    refuse_launch(function, Error::CooperativeLaunchTooLarge,
                  "it is cooperative, and only " + std::to_string(resident) + " of its " +
                      std::to_string(shape.grid.count()) + " blocks can be resident");
  }
}

Dim3 cluster_of(const Function& function, const Attributes& attributes) {
  const Dim3 fixed = function.settings.cluster, asked = attribute_or_zero<Dim3>(attributes, AttributeId::Cluster);
  require(fixed.count() == 0 || asked.count() == 0 || fixed == asked, Error::InvalidClusterSize);
  const Dim3 cluster = asked.count() != 0 ? asked : fixed;
  if (cluster.count() == 0 || (cluster.count() == 1 && device_info().cluster_blocks == 0)) return {0, 0, 0};
  require(cluster.count() <= static_cast<std::uint64_t>(most_cluster_blocks(function)), Error::InvalidClusterSize);
  return cluster;
}

int most_cluster_blocks(const Function& function) {
  const protocol::DeviceInfo& device = device_info();
  const int most = function.settings.allows_large_clusters ? device.cluster_blocks : device.portable_cluster_blocks;
  return function.info.most_cluster_blocks != 0 ? std::min(most, function.info.most_cluster_blocks) : most;
}

Attributes attributes_of(const LaunchConfiguration& configuration) {
  require(configuration.attributes != nullptr || configuration.attribute_count == 0);
  Attributes attributes;
  for (const Attribute& attribute : std::span(configuration.attributes, configuration.attribute_count)) {
    attributes[attribute.id] = attribute.value;
  }
  return attributes;
}

KernelLaunch kernel_launch(const KernelNodeParameters* parameters) {
  if (at(parameters).extra != nullptr) refuse("arguments packed in `extra`");
  return checked_launch({parameters->grid, parameters->block, parameters->shared_bytes}, parameters->function,
                        parameters->arguments);
}

Time run_kernel(const KernelLaunch& launch, Time earliest) {
  std::vector<std::byte> arguments = launch.arguments;
  std::span<std::byte> rest = arguments;
  for (const auto [offset, bytes] : launch.function->parameters) {
    expose_pointers_in(rest.first(bytes));
    rest = rest.subspan(bytes);
  }

  copy_mirrors_in();
  protocol::Duration duration;
  const protocol::Status status = try_asking(
      protocol::Launch{launch.function->info.kernel, launch.shape, has_other_threads()}, duration, arguments);
  if (status >= protocol::Status::IllegalAddress) {
    hold_fault(error_of(status));
    return earliest;
  }
  require(status == protocol::Status::Ok, error_of(status));
  copy_mirrors_out();
  return occupy(Engine::Sms, earliest, duration.microseconds, duration.share_of_gpu);
}

void launch_kernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes, Stream* stream) {
  const LaunchConfiguration configuration{grid, block, shared_bytes, stream};
  launch_configured_kernel(&configuration, function, arguments);
}

void launch_cooperative_kernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                               Stream* stream) {
  const Attribute cooperative{AttributeId::Cooperative, {{std::byte{1}}}};
  const LaunchConfiguration configuration{grid, block, shared_bytes, stream, &cooperative, 1};
  launch_configured_kernel(&configuration, function, arguments);
}

void launch_configured_kernel(const LaunchConfiguration* configuration, const void* function, void** arguments) {
  Stream* const stream = at(configuration).stream;
  KernelLaunch launch;
  try {
    launch = checked_launch(*configuration, function, arguments);
  } catch (const Failure&) {
    invalidate_capture_of(stream);
    throw;
  }
  submit(stream, launch);
  // These may fire while the kernel runs, and at the latest when it ends.
  for (const AttributeId id : {AttributeId::ProgrammaticEvent, AttributeId::CompletionEvent}) {
    const Address event = attribute_or_zero<Address>(launch.attributes, id);
    if (event != 0) record_event(std::bit_cast<Event*>(event), stream);
  }
}

void push_configuration(Dim3 grid, Dim3 block, size_t shared_bytes, Stream* stream) {
  configurations()[std::this_thread::get_id()].push_back({grid, block, shared_bytes, stream});
}

void pop_configuration(Dim3* grid, Dim3* block, size_t* shared_bytes, Stream** stream) {
  std::vector<LaunchConfiguration>& pushed = configurations()[std::this_thread::get_id()];
  require(!pushed.empty(), Error::MissingConfiguration);
  at(grid) = pushed.back().grid;
  at(block) = pushed.back().block;
  at(shared_bytes) = pushed.back().shared_bytes;
  at(stream) = pushed.back().stream;
  pushed.pop_back();
}

}  // namespace gpusim::runtime
