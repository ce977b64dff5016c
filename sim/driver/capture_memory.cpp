#include "sim/driver/capture_memory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "isa/front/data_fields.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/driver/capture_values.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/launch_plan.hpp"
#include "sim/input/launch_text.hpp"
#include "sim/input/npy.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

// The largest of the buffers that are no argument's have an entry each, and the rest share one.
constexpr std::size_t kMostListedBuffers = 16;
constexpr std::size_t kMostOwners = kMaxBuffers / 2;
// A variable with no more elements has them in the launch file.
constexpr std::size_t kMostListedValues = 16;
constexpr std::size_t kLongestFileName = 100;

bool is_zero(std::span<const std::uint8_t> bytes) {
  return std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; });
}

// Such as a string. Compilers number these, so another build may give the name to another.
bool is_literal(const isa::Variable& variable) {
  const std::string& name = variable.name;
  return name.starts_with('$') || name.starts_with('.') || name.starts_with("_$_") || name.starts_with("__unnamed");
}

std::string shape_keys(const Texture& texture) {
  const isa::TextureShape& shape = texture.shape;
  std::string keys = fmt::format("width: {}", shape.size.x);
  const auto add = [&](bool differs, const std::string& key) { keys += differs ? ", " + key : ""; };
  std::array<std::string_view, 3> modes;
  std::ranges::transform(shape.addressing, modes.begin(),
                         [](isa::TextureAddressing mode) { return isa::name_of(mode); });
  add(shape.size.y != 1, fmt::format("height: {}", shape.size.y));
  add(shape.size.z != 1, fmt::format("depth: {}", shape.size.z));
  add(shape.channels != 1, fmt::format("channels: {}", shape.channels));
  add(texture.pitch > std::uint64_t{shape.size.x} * texture.texel_bytes(), fmt::format("pitch: {}", texture.pitch));
  add(!shape.is_tiled, "layout: linear");
  add(shape.linear_filter, "filter: linear");
  add(shape.addressing != isa::TextureShape().addressing, fmt::format("address: [{}]", fmt::join(modes, ", ")));
  add(shape.border != isa::TextureShape().border, fmt::format("border: [{:#x}]", fmt::join(shape.border, ", ")));
  add(shape.normalized_coordinates, "coordinates: normalized");
  add(shape.integers_as_floats, "read: normalized");
  return keys;
}

}  // namespace

CapturedMemory::CapturedMemory(const LaunchRecord& record, const KernelDescription& description,
                               std::filesystem::path folder)
    : record_(record), description_(description), folder_(std::move(folder)), reach_(find_reach(record)) {
  for (const ParameterDescription& parameter : description.parameters) names_.insert(parameter.name);
}

const Buffer* CapturedMemory::allocation_at(std::uint64_t address) const {
  const Buffer* buffer = buffer_pointed_to(record_.memory.memory(), address);
  if (buffer == nullptr || buffer->kind() != BufferKind::Allocation) return nullptr;
  if (std::ranges::count(record_.variables, buffer->address(), &PlacedVariable::address) != 0) return nullptr;
  return owners_.size() < kMostOwners || owners_.contains(buffer->address()) ? buffer : nullptr;
}

std::string CapturedMemory::pointer_keys(const std::string& name, std::uint64_t address, Type element) {
  const Buffer& buffer = *allocation_at(address);
  const std::uint64_t start = address - buffer.address();
  Type type = type_to_write(element);
  if (start % bytes_of(type) != 0 || buffer.bytes() % bytes_of(type) != 0) type = Type::U8;
  const std::string offset = start == 0 ? "" : fmt::format(", offset: {}", start / bytes_of(type));
  const auto [owner, is_first] = owners_.emplace(buffer.address(), Owner{name, type});
  if (is_first) return buffer_keys(name, type, buffer) + offset;
  return fmt::format("{}buffer: {}{}", owner->second.type == type ? "" : fmt::format("type: {}, ", name_of(type)),
                     yaml_text(owner->second.name), offset);
}

std::string CapturedMemory::variable_lines() {
  std::string lines;
  for (const auto& [variable, address] : record_.variables) {
    const bool is_pointed_to = reach_.pointed_to.contains(address);
    if (is_literal(variable) && is_pointed_to) continue;
    owners_.emplace(address, Owner{variable.name});
    const std::string name = shortest_name(record_.input.program, variable);
    const std::span<const std::uint8_t> bytes = record_.memory.bytes_to_read(address, variable.bytes);
    const Type type = type_to_write(description_.type_of(variable));
    const std::size_t count = bytes.size() / bytes_of(type);
    std::vector<std::string> keys;
    if (!is_literal(variable) && !is_as_at_first(variable, bytes)) {
      keys.push_back(count <= kMostListedValues ? fmt::format("count: {}, {}", count, value_keys(type, bytes))
                                                : contents_keys(name, type, bytes));
    }
    if (is_pointed_to) keys.push_back(fmt::format("address: {:#x}", address));
    if (!keys.empty()) lines += entry_line(name, fmt::format("{}", fmt::join(keys, ", ")));
  }
  return lines;
}

std::string CapturedMemory::other_lines() {
  const std::optional<Heap>& heap = record_.memory.heap_if_used();
  std::vector<const Buffer*> others;
  for (const auto& [address, buffer] : reach_.buffers) {
    if (!owners_.contains(address) && (!heap || heap->address() != address)) others.push_back(buffer);
  }
  std::ranges::stable_sort(others, std::greater(), &Buffer::bytes);
  std::map<std::uint64_t, Type> texel_types;
  for (const auto& [handle, texture] : record_.memory.memory().textures())
    texel_types[texture.texels] = texture.channel;
  std::string lines;
  Heap::Blocks small;
  for (std::size_t index = 0; index < others.size(); ++index) {
    const Buffer& buffer = *others[index];
    if (index >= kMostListedBuffers) {
      small.emplace(buffer.address(), buffer.bytes());
      continue;
    }
    const Type texel = type_to_write(texel_types[buffer.address()]);
    const std::string name = unused_name(fmt::format("memory{}", index), names_);
    lines += entry_line(name, buffer_keys(name, buffer.bytes() % bytes_of(texel) == 0 ? texel : Type::U8, buffer));
  }
  if (!small.empty()) {
    const std::string name = unused_name("smaller", names_);
    lines += entry_line(name, pieces_keys(name, small), fmt::format("allocations: {}", small.size()));
  }
  return lines + heap_line() + texture_lines();
}

std::string CapturedMemory::write_array(const std::string& name, Type type, const Chunks& chunks) {
  std::uint64_t bytes = 0;
  for (const std::span<const std::uint8_t> chunk : chunks) bytes += chunk.size();
  const std::string header = format_npy_header(type, bytes);
  if (header.size() + bytes > kMaxArrayBytes) {
    throw InputError(fmt::format("cannot capture '{}': it has {} bytes, and a launch file's array may have {} GiB",
                                 name, bytes, kMaxArrayBytes >> 30));
  }
  // In lower case, so that the capture can be copied to any file system.
  std::string stem = lower_case(name.substr(0, kLongestFileName));
  std::ranges::replace_if(
      stem, [](char c) { return !is_word_character(c) && c != '.'; }, '_');
  std::string file = fmt::format("{}/{}.npy", kCaptureData, unused_name(stem, files_));
  stream_to_file(folder_ / file, [&](std::ostream& out) {
    out << header;
    for (const std::span<const std::uint8_t> chunk : chunks)
      out.write(reinterpret_cast<const char*>(chunk.data()), std::ssize(chunk));
  });
  return file;
}

std::string CapturedMemory::contents_keys(const std::string& name, Type type, std::span<const std::uint8_t> bytes) {
  const std::string keys = fmt::format("type: {}, count: {}", name_of(type), bytes.size() / bytes_of(type));
  return is_zero(bytes) ? keys : fmt::format("{}, file: {}", keys, write_array(name, type, {bytes}));
}

std::string CapturedMemory::buffer_keys(const std::string& name, Type type, const Buffer& buffer) {
  return fmt::format("{}, address: {:#x}",
                     contents_keys(name, type, record_.memory.bytes_to_read(buffer.address(), buffer.bytes())),
                     buffer.address());
}

std::string CapturedMemory::pieces_keys(const std::string& name, const Heap::Blocks& pieces) {
  std::vector<std::uint64_t> table;
  Chunks contents;
  for (const auto& [address, bytes] : pieces) {
    table.insert(table.end(), {address, bytes});
    contents.push_back(record_.memory.bytes_to_read(address, bytes));
  }
  const std::span rows(reinterpret_cast<const std::uint8_t*>(table.data()), table.size() * sizeof(std::uint64_t));
  const std::string file = write_array(name, Type::U8, contents);
  return fmt::format("file: {}, pieces: {}", file, write_array(name + ".pieces", Type::U64, {rows}));
}

std::string CapturedMemory::heap_line() {
  const std::optional<Heap>& heap = record_.memory.heap_if_used();
  const bool is_reached = heap && reach_.buffers.contains(heap->address());
  const std::uint64_t bytes = record_.memory.heap_bytes();
  if (!is_reached && bytes == Heap::kDefaultBytes) return "";
  const std::string name = unused_name("heap", names_);
  std::string keys = fmt::format("heap: {}", bytes);
  if (is_reached) keys += fmt::format(", address: {:#x}", heap->address());
  if (is_reached && !heap->taken().empty()) keys += ", " + pieces_keys(name, heap->taken());
  return entry_line(name, keys);
}

std::string CapturedMemory::texture_lines() {
  std::string lines;
  for (const auto& [handle, texture] : record_.memory.memory().textures()) {
    lines += entry_line(unused_name(fmt::format("texture{}", handle), names_),
                        fmt::format("handle: {}, type: {}, address: {:#x}, texture: {{{}}}", handle,
                                    name_of(texture.channel), texture.texels, shape_keys(texture)));
  }
  return lines;
}

}  // namespace gpusim::sim
