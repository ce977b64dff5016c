#include "sim/input/staging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/npy.hpp"

namespace gpusim::sim {
namespace {

template <class T>
void pass(Launch& launch, std::size_t offset, const T& argument) {
  std::memcpy(&launch.parameters[offset], &argument, sizeof argument);
}

void stage_view(const BufferView& view, std::uint64_t address, StagedBuffers& staged) {
  if (!view.map) return pass(staged.launch, view.offset, address);
  TensorMap map = *view.map;
  map.address = address;
  const TensorMapWords words = encode_tensor_map(map);
  if (!view.is_map_in_memory) return pass(staged.launch, view.offset, words);
  const std::uint64_t place = staged.context.allocate({view.name + ".tensor_map", isa::Type::U32, words.size()});
  std::memcpy(staged.context.bytes_to_write(place, sizeof words).data(), words.data(), sizeof words);
  pass(staged.launch, view.offset, place);
}

}  // namespace

StagedBuffers stage_buffers(const LaunchPlan& plan) {
  StagedBuffers staged{{}, {plan.grid, plan.block, plan.shared_bytes, plan.parameters, {}, plan.cluster}};
  std::vector<std::uint64_t> addresses;
  for (const auto& [buffer, offset] : plan.buffers) {
    addresses.push_back(staged.context.allocate(buffer, generator_of(buffer.contents, buffer.type)));
    pass(staged.launch, offset, addresses.back());
  }
  for (const BufferView& view : plan.views) stage_view(view, addresses[view.buffer] + view.start, staged);
  return staged;
}

ModuleId stage_module(const LaunchPlan& plan, const isa::Program& allocated, Context& context) {
  const ModuleId module = context.load(allocated);
  for (const isa::Variable& variable : allocated.variables) {
    const auto given = std::ranges::find(plan.globals, variable.name, &BufferPlan::name);
    const bool is_global = variable.space == isa::Space::Global;
    if (given == plan.globals.end() || (!is_global && variable.space != isa::Space::Constant)) continue;
    const std::uint64_t address = Context::address_of(module, variable);
    const std::span<std::uint8_t> bytes = context.bytes_to_write(address, given->bytes());
    std::ranges::fill(bytes, 0);
    if (const Generator generate = generator_of(given->contents, given->type)) generate(0, bytes);
    if (is_global && variable.bytes != 0) context.memory().find(address)->view_as(given->type);
  }
  return module;
}

const Buffer& buffer_named(const Context& context, std::string_view name) {
  const std::vector<const Buffer*> buffers = context.memory().named_buffers();
  std::vector<std::string> names;
  names.reserve(buffers.size());
  for (const Buffer* buffer : buffers) names.push_back(buffer->info().name);
  if (const auto found = match_symbol(name, names)) return *buffers[*found];
  std::ranges::transform(names, names.begin(), plain_name);
  throw InputError(
      fmt::format("the launch has no buffer named '{}'{}", name, names.empty() ? "" : "; " + suggest(name, names)));
}

void dump_buffer(const Context& context, std::string_view name, const std::filesystem::path& file) {
  const Buffer& buffer = buffer_named(context, name);
  write_file(file, format_npy(buffer.info().type, context.bytes_to_read(buffer.address(), buffer.bytes())));
}

}  // namespace gpusim::sim
