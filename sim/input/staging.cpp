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

// A copy of another module's variable lies below all allocations.
void allocate_where_given(Context& context, std::uint64_t address, const BufferInfo& info, Generator generator) {
  if (address >= isa::kBufferBase) return context.allocate_at(address, info, std::move(generator));
  context.memory().place(BufferKind::Allocation, info, address, std::move(generator));
}

std::uint64_t allocate_planned(Context& context, const BufferPlan& plan) {
  const auto* array = std::get_if<isa::HostArray>(&plan.contents);
  Generator generator = array != nullptr ? Generator() : generator_of(plan.contents, plan.type);
  if (plan.address) allocate_where_given(context, *plan.address, plan, generator);
  const std::uint64_t address = plan.address ? *plan.address
                                             : context.memory()
                                                   .allocate(BufferKind::Allocation, plan, std::move(generator), 1,
                                                             array != nullptr ? array->skew : 0)
                                                   .address();
  if (array != nullptr && array->bytes != 0) context.memory().find(address)->borrow(array->data);
  return address;
}

void stage_pieces(const PiecesPlan& plan, Context& context) {
  if (plan.heap_bytes) context.set_heap_bytes(*plan.heap_bytes);
  if (plan.heap_address) {
    context.memory().allocate_at(BufferKind::Heap, {.name = plan.name, .count = plan.heap_bytes.value()},
                                 *plan.heap_address);
    context.restore_heap(*plan.heap_address, plan.pieces);
  }
  std::size_t index = 0, start = 0;
  for (const auto& [address, bytes] : plan.pieces) {
    Generator fill = [all = generator_of(plan.contents, isa::Type::U8), start](
                         std::uint64_t offset, std::span<std::uint8_t> to) { all(start + offset, to); };
    if (plan.heap_address) {
      fill(0, context.bytes_to_write(address, bytes));
    } else {
      allocate_where_given(context, address, {.name = fmt::format("{}.{}", plan.name, index++), .count = bytes},
                           std::move(fill));
    }
    start += bytes;
  }
}

void fill_variable(const LaunchPlan& plan, const std::string& name, std::uint64_t address, Context& context) {
  const auto given = std::ranges::find(plan.globals, name, &BufferPlan::name);
  if (given == plan.globals.end() || given->bytes() == 0) return;
  const std::span<std::uint8_t> bytes = context.bytes_to_write(address, given->bytes());
  std::ranges::fill(bytes, 0);
  if (const Generator generate = generator_of(given->contents, given->type)) generate(0, bytes);
  if (Buffer* holder = context.memory().find(address); holder->kind() == BufferKind::Variable)
    holder->view_as(given->type);
}

}  // namespace

StagedBuffers stage_buffers(const LaunchPlan& plan) {
  StagedBuffers staged{{}, {plan.grid, plan.block, plan.shared_bytes, plan.parameters, {}, plan.cluster}};
  // What has an address of its own comes first, so that nothing else takes it.
  for (const auto& [buffer, offset] : plan.buffers) {
    if (buffer.address) allocate_planned(staged.context, buffer);
  }
  for (const PiecesPlan& pieces : plan.pieces) stage_pieces(pieces, staged.context);
  for (const auto& [handle, texture] : plan.textures) staged.context.memory().add_texture(handle, texture);
  std::vector<std::uint64_t>& addresses = staged.addresses;
  for (const auto& [buffer, offset] : plan.buffers) {
    addresses.push_back(buffer.address ? *buffer.address : allocate_planned(staged.context, buffer));
    if (offset) pass(staged.launch, *offset, addresses.back());
  }
  for (const BufferView& view : plan.views) stage_view(view, addresses[view.buffer] + view.start, staged);
  return staged;
}

ModuleId stage_module(const LaunchPlan& plan, const isa::Program& allocated, Context& context) {
  const ModuleId module = context.load(allocated);
  for (const isa::Variable& variable : allocated.variables) {
    if (variable.space == isa::Space::Global || variable.space == isa::Space::Constant)
      fill_variable(plan, variable.name, Context::address_of(module, variable), context);
  }
  for (const PinnedVariable& variable : plan.pinned) {
    const Buffer* there = context.memory().find(variable.address);
    if (there != nullptr && there->address() == variable.address && there->info().name == variable.name) continue;
    const auto is_elsewhere = [&](const isa::Variable& built) {
      return built.name == variable.name && built.space == isa::Space::Global;
    };
    if (!context.memory().is_free(variable.address, variable.bytes) ||
        std::ranges::any_of(allocated.variables, is_elsewhere))
      throw InputError(
          fmt::format("'{}' cannot lie at {:#x} in this build", plain_name(variable.name), variable.address));
    context.memory().place(BufferKind::Variable, {.name = variable.name, .count = variable.bytes}, variable.address,
                           generator_of(variable.initial, isa::Type::U8));
    fill_variable(plan, variable.name, variable.address, context);
  }
  return module;
}

std::string owner_of(const LaunchPlan& plan, const std::string& name) {
  const auto view = std::ranges::find(plan.views, name, &BufferView::name);
  return view == plan.views.end() ? name : plan.buffers[view->buffer].plan.name;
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
