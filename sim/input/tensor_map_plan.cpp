#include "sim/input/tensor_map_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "isa/front/data_fields.hpp"

namespace gpusim::sim {
namespace {

using isa::DataField;
using isa::Literal;
using List = DataField<std::vector<Literal>>;

// Bounds that only keep the arithmetic here in range; check_tensor_map has the driver's.
constexpr std::int64_t kLargestSize = std::int64_t{1} << 48;
constexpr std::int64_t kLargestWord = INT32_MAX;

class TensorMapPlanner {
 public:
  TensorMapPlanner(const isa::DataSpec& spec, isa::Type element)
      : spec_(spec), given_(spec.tensor_map), map_{.element = element} {}

  TensorMap plan(std::uint64_t room) && {
    if (!given_.shape || !given_.box)
      refuse(spec_.position, "a tensor map needs a 'shape' and a 'box', such as {shape: [256, 512], box: [64, 64]}");
    plan_shape();
    given_.lower || given_.upper ? plan_im2col() : copy(numbers("box", given_.box, map_.rank), map_.box);
    if (given_.element_strides)
      copy(numbers("element_strides", given_.element_strides, map_.rank), map_.element_strides);
    map_.swizzle_bytes = bytes("swizzle", given_.swizzle);
    map_.interleave_bytes = bytes("interleave", given_.interleave);
    map_.fills_with_nan = given_.fill.value_or(isa::TensorFill::Zero) == isa::TensorFill::Nan;
    if (const auto problem = check_tensor_map(map_))
      refuse(given_.shape.at, "the driver would refuse this tensor map: " + *problem);
    if (const WideInt span = elements_spanned(); span > room)
      refuse(given_.shape.at, fmt::format("the tensor spans {} elements, but the buffer holds {}", span, room));
    return map_;
  }

 private:
  [[noreturn]] void refuse(Position at, std::string_view message) const { refuse_data(spec_, at, message); }

  std::int64_t whole(std::string_view key, Position at, const Literal& number, std::int64_t least,
                     std::int64_t most) const {
    if (number.whole && *number.whole >= least && *number.whole <= most)
      return static_cast<std::int64_t>(*number.whole);
    refuse(at, fmt::format("'{}' takes whole numbers from {} to {}, not '{}'", key, least, most, number.spelling));
  }

  std::uint32_t bytes(std::string_view key, const DataField<Literal>& field) const {
    return field ? whole(key, field.at, *field, 0, kLargestWord) : 0;
  }

  // Innermost first. A list that is not given is zeros.
  std::vector<std::int64_t> numbers(std::string_view key, const List& list, std::size_t count, std::int64_t least = 0,
                                    std::int64_t most = kLargestWord) const {
    if (!list) return std::vector<std::int64_t>(count);
    if (list->size() != count) {
      refuse(list.at, fmt::format("'{}' needs {} number{} for this tensor, not {}", key, count, count == 1 ? "" : "s",
                                  list->size()));
    }
    std::vector<std::int64_t> values;
    for (const Literal& number : *list) values.insert(values.begin(), whole(key, list.at, number, least, most));
    return values;
  }

  template <class Array>
  static void copy(const std::vector<std::int64_t>& values, Array& to) {
    std::ranges::copy(values, to.begin());
  }

  void plan_shape() {
    const std::size_t rank = given_.shape->size();
    if (rank > isa::kMostTensorAxes)
      refuse(given_.shape.at, fmt::format("a tensor has 1 to {} axes, not {}", isa::kMostTensorAxes, rank));
    map_.rank = static_cast<int>(rank);
    copy(numbers("shape", given_.shape, rank, 1, kLargestSize), map_.sizes);
    const std::vector<std::int64_t> strides = numbers("strides", given_.strides, rank - 1, 0, kLargestSize);
    WideInt stride = 1;
    for (std::size_t axis = 1; axis < rank; ++axis) {
      stride = given_.strides ? strides[axis - 1] : std::min<WideInt>(stride * map_.sizes[axis - 1], kLargestSize);
      map_.strides[axis] = static_cast<std::uint64_t>(stride) * bytes_of(map_.element);
    }
  }

  void plan_im2col() {
    if (map_.rank < 3) refuse(given_.shape.at, "an im2col map has 3 to 5 axes, such as [N, H, W, C]");
    if (given_.box->size() != 2) refuse(given_.box.at, "an im2col map's box is [pixels, channels]");
    const std::vector<std::int64_t> box = numbers("box", given_.box, 2);
    map_.box[0] = box[0];
    TensorMap::Im2col& im2col = map_.im2col.emplace(TensorMap::Im2col{static_cast<std::uint32_t>(box[1])});
    copy(numbers("lower", given_.lower, map_.rank - 2, -kLargestWord), im2col.lower);
    copy(numbers("upper", given_.upper, map_.rank - 2, -kLargestWord), im2col.upper);
  }

  WideInt elements_spanned() const {
    WideInt span = map_.sizes[0];
    for (int axis = 1; axis < map_.rank; ++axis)
      span += WideInt{map_.sizes[axis] - 1} * (map_.strides[axis] / bytes_of(map_.element));
    return span;
  }

  const isa::DataSpec& spec_;
  const isa::DataSpec::TensorMap& given_;
  TensorMap map_;
};

}  // namespace

bool has_tensor_map(const isa::DataSpec& spec) {
  return std::ranges::any_of(written_fields(spec),
                             [](const isa::WrittenField& field) { return field.key.starts_with("tensor_map."); });
}

TensorMap plan_tensor_map(const isa::DataSpec& spec, isa::Type element, std::uint64_t room) {
  return TensorMapPlanner(spec, element).plan(room);
}

}  // namespace gpusim::sim
