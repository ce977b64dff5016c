#include "sim/api/runtime/core/copies.hpp"

#include <algorithm>

#include "sim/api/runtime/core/arrays.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/device.hpp"
#include "sim/api/runtime/core/memory.hpp"
#include "sim/api/runtime/core/modules.hpp"
#include "sim/api/runtime/core/registered.hpp"
#include "sim/api/runtime/core/transfer.hpp"

namespace gpusim::runtime {
namespace {

bool is_empty(Extent extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }
bool fits(size_t first, size_t count, size_t length) { return first <= length && count <= length - first; }
bool is_on_gpu(const Box& box) { return box.kind >= MemoryKind::Managed; }

enum class Said { Host, Device, Nothing };

// What a direction says of one side.
Said said_of(Direction direction, Direction to_or_from_host) {
  require(direction <= Direction::Inferred, Error::InvalidDirection);
  if (direction == Direction::Inferred) return Said::Nothing;
  return direction == Direction::HostToHost || direction == to_or_from_host ? Said::Host : Said::Device;
}

// As with unified addressing, the pointer says where the memory is. The direction only rules out pageable memory.
Box checked_box(const PitchedPointer& pitched, Position position, Extent bytes, Said said) {
  const bool has_slices = bytes.depth > 1 || position.z > 0;
  const bool has_rows = has_slices || bytes.height > 1 || position.y > 0;
  require(pitched.pointer != nullptr);
  require(!has_rows || fits(position.x, bytes.width, pitched.pitch));
  require(!has_slices || fits(position.y, bytes.height, pitched.height));

  Box box{.pitch = has_rows ? pitched.pitch : bytes.width};
  box.slice_pitch = has_slices ? product(box.pitch, pitched.height) : 0;
  const auto offset_of = [&](size_t x, size_t y, size_t z) {
    return x + product(y, box.pitch) + product(z, box.slice_pitch);
  };
  box.address = host_address_of(address_of(pitched.pointer)) + offset_of(position.x, position.y, position.z);
  const size_t span = offset_of(bytes.width, bytes.height - 1, bytes.depth - 1);

  const Allocation allocation = said == Said::Host ? allocation_at(box.address) : locate(box.address);
  box.kind = allocation.kind;
  require(box.kind == MemoryKind::Pageable ? said != Said::Device && is_mapped_on_host(box.address, span)
                                           : allocation.holds(box.address, span));
  return box;
}

Box checked_side(const CopySide& side, Extent bytes, Said said) {
  require((side.array == nullptr) != (side.pitched.pointer == nullptr));
  if (side.array == nullptr) {
    require(bytes.width <= side.pitched.pitch || (bytes.height == 1 && bytes.depth == 1), Error::InvalidPitch);
    return checked_box(side.pitched, side.position, bytes, said);
  }
  require(said != Said::Host, Error::InvalidDirection);
  const Array& array = find_array(side.array);
  const Position position{product(side.position.x, array.texel_bytes()), side.position.y, side.position.z};
  require(fits(position.x, bytes.width, array.pitched().pitch) && fits(position.y, bytes.height, array.size().height));
  return checked_box(array.pitched(), position, bytes, Said::Device);
}

void* place_in_symbol(const void* symbol, size_t offset, size_t bytes, Said said) {
  const protocol::Range variable = find_variable(symbol);
  require(bytes == 0 || fits(offset, bytes, variable.bytes));
  require(said != Said::Host, Error::InvalidDirection);
  return pointer_to(variable.address + offset);
}

// The bytes of a rectangle of an array.
PitchedPointer place_in_array(const Array* handle, size_t x, size_t y, size_t width, size_t height, Said said) {
  const Array& array = find_array(handle);
  require(said != Said::Host, Error::InvalidDirection);
  PitchedPointer pitched = array.pitched();
  require(fits(x, width, pitched.pitch) && fits(y, height, pitched.height));
  pitched.pointer = pointer_to(array.address + y * pitched.pitch + x);
  return pitched;
}

Said said_of_target(Direction direction) { return said_of(direction, Direction::DeviceToHost); }
Said said_of_source(Direction direction) { return said_of(direction, Direction::HostToDevice); }

Fill checked_fill(const FillParameters& parameters, const PitchedPointer& to, Extent bytes) {
  if (is_empty(bytes)) return {parameters};
  return {parameters, checked_box(to, {}, bytes, Said::Device), bytes};
}

double microseconds_for(Extent bytes, double gb_per_s) {
  return static_cast<double>(bytes.width * bytes.height * bytes.depth) / (gb_per_s * 1e3);
}

// A kernel that moves the bytes through DRAM, `passes` times.
Time occupy_dram(Time earliest, Extent bytes, int passes) {
  const double moving = passes * microseconds_for(bytes, device_info().dram_gb_per_s);
  const double whole = device_info().launch_us + moving;
  return occupy(Engine::Sms, earliest, whole, moving / whole);
}

Time occupy_link(Engine engine, Time earliest, Extent bytes, MemoryKind on_host) {
  // The host first moves pageable memory through a pinned buffer. An H100's did that at 8 to 12 GB/s.
  constexpr double kPageableGbPerS = 10;
  const double link = device_info().host_gb_per_s;
  const double gb_per_s = on_host == MemoryKind::Pageable ? std::min(link, kPageableGbPerS) : link;
  return occupy(engine, earliest, device_info().host_latency_us + microseconds_for(bytes, gb_per_s));
}

}  // namespace

Copy copy_1d(void* to, const void* from, size_t bytes, Direction direction) {
  return copy_2d(to, bytes, from, bytes, bytes, 1, direction);
}

Copy copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
             Direction direction) {
  require(height == 0 || (width <= to_pitch && width <= from_pitch),
          height == 1 ? Error::InvalidValue : Error::InvalidPitch);
  const CopyParameters parameters{{.pitched = {const_cast<void*>(from), from_pitch, width, height}},
                                  {.pitched = {to, to_pitch, width, height}},
                                  {width, height, 1},
                                  direction};
  return copy_3d(&parameters);
}

Copy copy_3d(const CopyParameters* parameters) {
  Copy copy{.parameters = at(parameters), .bytes = parameters->extent};
  const Said target = said_of_target(parameters->direction), source = said_of_source(parameters->direction);
  if (is_empty(copy.bytes)) return copy;

  const Array *to = parameters->to.array, *from = parameters->from.array;
  if (to != nullptr || from != nullptr) {
    const size_t texel_bytes = find_array(to != nullptr ? to : from).texel_bytes();
    require(from == nullptr || find_array(from).texel_bytes() == texel_bytes);
    copy.bytes.width = product(copy.bytes.width, texel_bytes);
  }
  copy.to = checked_side(parameters->to, copy.bytes, target);
  copy.from = checked_side(parameters->from, copy.bytes, source);
  return copy;
}

Copy copy_peer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  check_device(to_device);
  check_device(from_device);
  return copy_1d(to, from, bytes, Direction::DeviceToDevice);
}

Copy copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset, Direction direction) {
  return copy_1d(place_in_symbol(symbol, offset, bytes, said_of_target(direction)), from, bytes, direction);
}

Copy copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset, Direction direction) {
  return copy_1d(to, place_in_symbol(symbol, offset, bytes, said_of_source(direction)), bytes, direction);
}

Copy copy_2d_to_array(const Array* to, size_t x, size_t y, const void* from, size_t from_pitch, size_t width,
                      size_t height, Direction direction) {
  const PitchedPointer target = place_in_array(to, x, y, width, height, said_of_target(direction));
  return copy_2d(target.pointer, target.pitch, from, from_pitch, width, height, direction);
}

Copy copy_2d_from_array(void* to, size_t to_pitch, const Array* from, size_t x, size_t y, size_t width, size_t height,
                        Direction direction) {
  const PitchedPointer source = place_in_array(from, x, y, width, height, said_of_source(direction));
  return copy_2d(to, to_pitch, source.pointer, source.pitch, width, height, direction);
}

Copy copy_2d_between_arrays(const Array* to, size_t to_x, size_t to_y, const Array* from, size_t from_x, size_t from_y,
                            size_t width, size_t height, Direction direction) {
  const PitchedPointer target = place_in_array(to, to_x, to_y, width, height, said_of_target(direction));
  return copy_2d_from_array(target.pointer, target.pitch, from, from_x, from_y, width, height, direction);
}

Copy copy_to_array(const Array* to, size_t x, size_t y, const void* from, size_t bytes, Direction direction) {
  return copy_1d(place_in_array(to, x, y, 1, 1, said_of_target(direction)).pointer, from, bytes, direction);
}

Copy copy_from_array(void* to, const Array* from, size_t x, size_t y, size_t bytes, Direction direction) {
  return copy_1d(to, place_in_array(from, x, y, 1, 1, said_of_source(direction)).pointer, bytes, direction);
}

Copy copy_between_arrays(const Array* to, size_t to_x, size_t to_y, const Array* from, size_t from_x, size_t from_y,
                         size_t bytes, Direction direction) {
  void* target = place_in_array(to, to_x, to_y, 1, 1, said_of_target(direction)).pointer;
  return copy_from_array(target, from, from_x, from_y, bytes, direction);
}

Fill fill_1d(void* to, int value, size_t bytes) { return fill_2d(to, bytes, value, bytes, 1); }

Fill fill_2d(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill_3d({to, pitch, width, height}, value, {width, height, 1});
}

Fill fill_3d(PitchedPointer to, int value, Extent extent) {
  return checked_fill({to.pointer, to.pitch, static_cast<std::uint8_t>(value), 1, extent.width, extent.height}, to,
                      extent);
}

Fill fill_elements(const FillParameters* parameters) {
  const unsigned element_bytes = at(parameters).element_bytes;
  require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4);
  require(address_of(parameters->to) % element_bytes == 0);
  return checked_fill(*parameters, {parameters->to, parameters->pitch},
                      {product(parameters->width, element_bytes), parameters->height, 1});
}

Time run_copy(const Copy& copy, Time earliest) {
  if (is_empty(copy.bytes)) return earliest;
  const bool to_device = copy.to.kind == MemoryKind::Device, from_device = copy.from.kind == MemoryKind::Device;
  const MemoryKind nearest = std::min(copy.to.kind, copy.from.kind);
  const protocol::Extent rows{copy.bytes.width, copy.bytes.height};
  for (size_t z = 0; z < copy.bytes.depth; ++z) {
    const protocol::Rows to = copy.to.slice(z), from = copy.from.slice(z);
    if (nearest >= MemoryKind::Pinned) {
      ask(protocol::Copy{to, from, rows});
    } else {
      (to_device ? write_rows : from_device ? read_rows : move_host_rows)(to, from, rows);
    }
  }

  if (is_on_gpu(copy.to) && is_on_gpu(copy.from)) return occupy_dram(earliest, copy.bytes, 2);
  if (!is_on_gpu(copy.to) && !is_on_gpu(copy.from)) return earliest;
  return occupy_link(is_on_gpu(copy.to) ? Engine::ToDevice : Engine::ToHost, earliest, copy.bytes, nearest);
}

Time run_fill(const Fill& fill, Time earliest) {
  if (is_empty(fill.bytes)) return earliest;
  const FillParameters& given = fill.parameters;
  for (size_t z = 0; z < fill.bytes.depth; ++z) {
    const protocol::Rows to = fill.to.slice(z);
    if (fill.to.kind != MemoryKind::Registered) {
      ask(protocol::Fill{to, {fill.bytes.width, fill.bytes.height}, given.value, given.element_bytes});
      continue;
    }
    for (size_t y = 0; y < fill.bytes.height; ++y) {
      // Each element is a row, and all come from the one value.
      move_host_rows({to.address + y * to.pitch, given.element_bytes}, {address_of(&given.value), 0},
                     {given.element_bytes, given.width});
    }
  }
  return is_on_gpu(fill.to) ? occupy_dram(earliest, fill.bytes, 1)
                            : occupy_link(Engine::ToHost, earliest, fill.bytes, fill.to.kind);
}

bool moves_nothing(const Operation& operation) {
  if (const auto* copy = std::get_if<Copy>(&operation)) return is_empty(copy->bytes);
  const auto* fill = std::get_if<Fill>(&operation);
  return fill != nullptr && is_empty(fill->bytes);
}

bool changes_memory_kinds(const Operation& old, const Operation& wanted) {
  const Copy *before = std::get_if<Copy>(&old), *after = std::get_if<Copy>(&wanted);
  return before != nullptr && after != nullptr &&
         (is_on_gpu(before->to) != is_on_gpu(after->to) || is_on_gpu(before->from) != is_on_gpu(after->from));
}

bool holds_up_host(const Copy& copy, bool is_async) {
  if (is_empty(copy.bytes)) return false;
  const MemoryKind nearest = std::min(copy.to.kind, copy.from.kind);
  return is_async ? nearest == MemoryKind::Pageable && copy.to.kind != MemoryKind::Device
                  : nearest != MemoryKind::Device;
}

bool holds_up_host(const Fill& fill, bool is_async) {
  return !is_async && !is_empty(fill.bytes) && fill.to.kind != MemoryKind::Device;
}

}  // namespace gpusim::runtime
