#include "sim/exec/tensor_box.hpp"

#include <algorithm>
#include <utility>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {
namespace {

using Position = TensorMap::ByAxis<std::int64_t>;

// With an interleave the innermost axis counts packets of channels, each of which is a row.
std::uint32_t unit_bytes(const TensorMap& map) {
  return map.interleave_bytes != 0 ? map.interleave_bytes : bytes_of(map.element);
}
int first_outer_axis(const TensorMap& map) { return map.interleave_bytes != 0 ? 0 : 1; }

// An interleaved box has one group of channels.
std::uint32_t extent_along(const TensorMap& map, int axis) {
  return map.interleave_bytes != 0 && axis == map.rank - 2 ? 1 : map.box[axis];
}
std::uint32_t steps_along(const TensorMap& map, int axis) {
  return divide_up(extent_along(map, axis), map.element_strides[axis]);
}

BoxRow row_at(const TensorMap& map, const Position& at) {
  std::uint64_t address = map.address;
  for (int axis = 1; axis < map.rank; ++axis) {
    if (at[axis] < 0 || std::cmp_greater_equal(at[axis], map.sizes[axis])) return {};
    address += at[axis] * map.strides[axis];
  }
  const std::int64_t width = first_outer_axis(map) == 0 ? 1 : map.box[0], unit = unit_bytes(map);
  const std::int64_t first = std::max<std::int64_t>(at[0], 0),
                     end = std::min(at[0] + width, static_cast<std::int64_t>(map.sizes[0]));
  if (first >= end) return {};
  return {address + first * unit, static_cast<std::uint32_t>((first - at[0]) * unit),
          static_cast<std::uint32_t>((end - first) * unit)};
}

void list_tile_rows(const TensorMap& map, const BoxPlace& place, std::vector<BoxRow>& rows) {
  Position at;
  std::ranges::copy(place.coordinates, at.begin());
  for (BoxRow& row : rows) {
    row = row_at(map, at);
    for (int axis = first_outer_axis(map); axis < map.rank; ++axis) {
      at[axis] += map.element_strides[axis];
      if (at[axis] - place.coordinates[axis] < extent_along(map, axis)) break;
      at[axis] = place.coordinates[axis];
    }
  }
}

// The filter's base walks through the corners' box, and on into the next image.
void list_pixel_rows(const TensorMap& map, const TensorMap::Im2col& im2col, const BoxPlace& place,
                     std::vector<BoxRow>& rows) {
  const int image_axis = map.rank - 1;
  Position base;
  std::ranges::copy(place.coordinates, base.begin());
  for (BoxRow& row : rows) {
    Position at = base;
    for (int axis = 1; axis < image_axis; ++axis) at[axis] += place.offsets[axis - 1];
    row = row_at(map, at);
    for (int axis = 1; axis <= image_axis; ++axis) {
      base[axis] += map.element_strides[axis];
      if (axis == image_axis || base[axis] < static_cast<std::int64_t>(map.sizes[axis]) + im2col.upper[axis - 1]) break;
      base[axis] = im2col.lower[axis - 1];
    }
  }
}

}  // namespace

BoxShape box_shape(const TensorMap& map) {
  BoxShape shape{.row_bytes = unit_bytes(map) * (first_outer_axis(map) == 0 ? 1 : map.box[0]), .rows = 1};
  shape.pitch = map.interleave_bytes != 0 ? shape.row_bytes : std::max(shape.row_bytes, map.swizzle_bytes);
  for (int axis = first_outer_axis(map); axis < map.rank; ++axis) shape.rows *= steps_along(map, axis);
  if (map.im2col) shape.rows = map.im2col->pixels;
  return shape;
}

void list_box_rows(const TensorMap& map, const BoxPlace& place, std::vector<BoxRow>& rows) {
  rows.resize(box_shape(map).rows);
  if (map.im2col) return list_pixel_rows(map, *map.im2col, place, rows);
  list_tile_rows(map, place, rows);
}

}  // namespace gpusim::sim
