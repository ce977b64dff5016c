#include "sim/input/buffer_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "isa/front/data_fields.hpp"
#include "sim/device/address_map.hpp"
#include "sim/input/npz.hpp"

namespace gpusim::sim {
namespace {

using isa::DataField;
using isa::Literal;
using isa::Type;

constexpr WideInt kWordRange = WideInt{1} << 32;
constexpr WideInt kPairRange = WideInt{1} << 64;

struct Range {
  WideInt least, most;
};

// Untyped bits take either sign.
Range range_of(Type type) {
  const WideInt half = WideInt{1} << (bits_of(type) - 1);
  return {info(type).kind == isa::TypeKind::Unsigned ? 0 : -half, is_signed(type) ? half - 1 : 2 * half - 1};
}

// Each step takes the fields that it uses out of the spec, so those that remain had no effect.
class BufferPlanner {
 public:
  explicit BufferPlanner(const isa::DataSpec& spec) : spec_(spec), is_buffer_(spec.is_buffer()) {}

  BufferPlan plan(Type assumed) && {
    require_readable(spec_);
    plan_.name = spec_.name;
    if (const auto file = take(spec_.file)) {
      plan_file(*file, file.at);
    } else if (spec_.array) {
      plan_array(*spec_.array);
    } else {
      choose_type(assumed);
      is_buffer_ ? plan_generated() : plan_values();
    }
    const auto is_texture = [](const isa::WrittenField& field) { return field.key.starts_with("texture."); };
    if (is_buffer_ && std::ranges::any_of(written_fields(spec_), is_texture)) plan_texture();
    if (is_buffer_) plan_.address = take_address();
    refuse_idle_keys();
    return std::move(plan_);
  }

  TexturePlan plan_texture_object() && {
    require_readable(spec_);
    const auto handle = static_cast<std::uint64_t>(take_integer("handle", spec_.handle, 0, {0, kPairRange - 1}));
    if (!spec_.address || !spec_.texture.width)
      refuse("a texture with a 'handle' needs the 'address' of its texels, and a 'texture' with its 'width'");
    choose_type(Type::None);
    Texture texture{.texels = take_address().value_or(0), .channel = plan_.type, .shape = take_texture_shape()};
    const WideInt row = WideInt{texture.shape.size.x} * texture.texel_bytes();
    texture.pitch = take_integer("texture.pitch", spec_.texture.pitch, row, {row, kMaxBufferBytes});
    if (WideInt{texture.pitch} * texture.shape.size.y * texture.shape.size.z > kMaxBufferBytes)
      refuse(fmt::format("a texture holds at most {} GiB", kMaxBufferBytes >> 30));
    for (const isa::WrittenField& idle : written_fields(spec_))
      refuse(idle.at,
             fmt::format("'{}' has no effect here; a texture with a 'handle' has no contents of its own", idle.key));
    return {handle, texture};
  }

  std::optional<std::uint64_t> take_address() {
    const auto given = take(spec_.address);
    if (!given) return std::nullopt;
    const WideInt address = given->whole.value_or(0);
    if (address >= isa::kGlobalVariableBase && address < kAddressesEnd) return static_cast<std::uint64_t>(address);
    refuse(given.at, fmt::format("'address' must be a whole number from {:#x} to {:#x}, not '{}'",
                                 isa::kGlobalVariableBase, kAddressesEnd - 1, given->spelling));
  }

 private:
  void refuse_idle_keys() const {
    for (const isa::WrittenField& idle : written_fields(spec_))
      refuse(idle.at, fmt::format("'{}' has no effect here; {}", idle.key, use_of(idle.key)));
  }

  template <class T>
  static DataField<T> take(DataField<T>& field) {
    return std::exchange(field, {});
  }

  std::string_view use_of(std::string_view key) const {
    if (key == "buffer") return "an argument that names another's buffer has no contents of its own";
    if (key == "handle" || key == "heap" || key == "pieces") return "it is for an entry of 'memory'";
    if (key == "texture.pitch") return "it goes with 'handle'";
    if (key == "offset") return "it goes with 'buffer', or with an argument's 'address'";
    if (is_buffer_ && key.starts_with("tensor_map.")) return "only an argument is passed as a tensor map";
    if (!is_buffer_) return "a buffer needs a 'count' or a 'file'";
    if (key == "seed" || key == "min" || key == "max") return "it goes with 'init: random'";
    if (key == "start" || key == "step" || key == "modulo") return "it goes with 'init: iota'";
    return "give one of 'file', 'value' and 'init'";
  }

  [[noreturn]] void refuse(Position at, std::string_view message) const { refuse_data(spec_, at, message); }
  [[noreturn]] void refuse(std::string_view message) const { refuse(spec_.position, message); }

  WideInt as_integer(std::string_view key, Position at, const Literal& number, Range range) const {
    if (number.whole && *number.whole >= range.least && *number.whole <= range.most) return *number.whole;
    refuse(at, fmt::format("'{}' must be a whole number from {} to {}, not '{}'{}", key, range.least, range.most,
                           number.spelling, number_hint(number.spelling)));
  }

  double as_real(std::string_view key, Position at, const Literal& number) const {
    if (!number.real) refuse(at, fmt::format("'{}' must be a number, not '{}'", key, number.spelling));
    const double value = *number.real;
    if (std::isfinite(value) && real_bits(plan_.type, std::abs(value)) == real_bits(plan_.type, INFINITY))
      refuse(at, fmt::format("{} is too large for {}", number.spelling, name_of(plan_.type)));
    return value;
  }

  WideInt take_integer(std::string_view key, DataField<Literal>& field, WideInt otherwise, Range range) const {
    const auto given = take(field);
    return given ? as_integer(key, given.at, *given, range) : otherwise;
  }

  double take_real(std::string_view key, DataField<Literal>& field, double otherwise) const {
    const auto given = take(field);
    return given ? as_real(key, given.at, *given) : otherwise;
  }

  void choose_type(Type assumed) {
    plan_.type = take(spec_.type).value_or(assumed);
    if (plan_.type == Type::None) refuse("it needs a type, such as 'type: f32'");
  }

  void choose_count(std::uint64_t otherwise) {
    const std::uint64_t most = kMaxBufferBytes / bytes_of(plan_.type);
    if (spec_.count && spec_.count->whole > WideInt{most}) {
      refuse(spec_.count.at, fmt::format("'count' is {}, but a buffer holds at most {} GiB, or {} of {}",
                                         spec_.count->spelling, kMaxBufferBytes >> 30, most, name_of(plan_.type)));
    }
    plan_.count = take_integer("count", spec_.count, otherwise, {0, most});
  }

  void plan_file(const std::filesystem::path& file, Position at) {
    NpyArray array;
    try {
      array = read_array(file, spec_.name);
    } catch (const InputError& error) {
      refuse(at, error.what());
    }
    choose_type(array.type);
    const bool holds_its_bits = is_unknown_to_numpy(plan_.type) && info(array.type).kind == isa::TypeKind::Unsigned &&
                                bits_of(array.type) == bits_of(plan_.type);
    if (plan_.type != array.type && !holds_its_bits)
      refuse(at, fmt::format("the file holds {}, not {}", name_of(array.type), name_of(plan_.type)));
    const std::uint64_t count = array.bytes.size() / bytes_of(plan_.type);
    choose_count(count);
    if (plan_.count != count) refuse(at, fmt::format("the file holds {} elements, not {}", count, plan_.count));
    plan_.contents = std::make_shared<const std::string>(std::move(array.bytes));
  }

  // Views of other types may share the memory, so it need not hold whole elements.
  void plan_array(const isa::HostArray& array) {
    choose_type(Type::U8);
    if (array.bytes % bytes_of(plan_.type) != 0) plan_.type = Type::U8;
    plan_.count = array.bytes / bytes_of(plan_.type);
    plan_.contents = array;
  }

  void plan_values() {
    const auto values = take(spec_.value);
    if (!values) refuse("it needs a 'value', or, to be a buffer, a 'count' or a 'file'");
    std::string bytes;
    for (const Literal& number : *values) {
      const std::uint64_t bits = isa::is_float(plan_.type)
                                     ? real_bits(plan_.type, as_real("value", values.at, number))
                                     : as_integer("value", values.at, number, range_of(plan_.type));
      bytes.append(reinterpret_cast<const char*>(&bits), bytes_of(plan_.type));
    }
    choose_count(values->size());
    if (plan_.count != values->size())
      refuse(values.at, fmt::format("there are {} values, not {}", values->size(), plan_.count));
    plan_.contents = std::make_shared<const std::string>(std::move(bytes));
  }

  void plan_generated() {
    if (spec_.value && spec_.value->size() != 1) return plan_values();
    choose_count(0);
    const bool reals = isa::is_float(plan_.type);
    if (const auto value = take(spec_.value)) {
      plan_.contents = reals ? Contents(RealSteps{as_real("value", value.at, value->front()), 0})
                             : IntegerSteps{as_integer("value", value.at, value->front(), range_of(plan_.type)), 0};
      return;
    }
    switch (take(spec_.init).value_or(isa::Init::Zero)) {
      case isa::Init::Zero: break;
      case isa::Init::Random: plan_.contents = random_contents(); break;
      case isa::Init::Iota: plan_.contents = reals ? Contents(real_steps()) : integer_steps(); break;
    }
  }

  RealSteps real_steps() {
    return {take_real("start", spec_.start, 0), take_real("step", spec_.step, 1), take_real("modulo", spec_.modulo, 0)};
  }

  IntegerSteps integer_steps() {
    const Range any{-kPairRange / 2, kPairRange - 1};
    const WideInt modulo = take_integer("modulo", spec_.modulo, 0, {1, kPairRange});
    // Elements wrap, so a start of either sign will do.
    const WideInt half = WideInt{1} << (bits_of(plan_.type) - 1);
    return {take_integer("start", spec_.start, 0, modulo == 0 ? Range{-half, 2 * half - 1} : any),
            take_integer("step", spec_.step, 1, any), modulo};
  }

  Contents random_contents() {
    const auto seed = static_cast<std::uint64_t>(take_integer("seed", spec_.seed, 0, {0, kWordRange - 1}));
    if (isa::is_float(plan_.type)) {
      const RandomReals rule{seed, take_real("min", spec_.min, 0), take_real("max", spec_.max, 1)};
      if (!(rule.min <= rule.max)) refuse(fmt::format("'min' is {}, above 'max', {}", rule.min, rule.max));
      return rule;
    }
    const Range range = range_of(plan_.type);
    const WideInt least = take_integer("min", spec_.min, 0, range);
    const WideInt most = take_integer("max", spec_.max, range.most, {least, range.most});
    return RandomIntegers{seed, static_cast<std::uint64_t>(least), static_cast<std::uint64_t>(most - least + 1)};
  }

  void plan_texture() {
    const isa::TextureShape& shape = plan_.texture.emplace(take_texture_shape());
    if (const WideInt needed = WideInt{shape.channels} * shape.size.x * shape.size.y * shape.size.z;
        needed != plan_.count) {
      refuse(fmt::format("a texture of {} x {} x {} texels of {} channels needs {} elements, not {}", shape.size.x,
                         shape.size.y, shape.size.z, shape.channels, needed, plan_.count));
    }
  }

  void plan_edges(const isa::DataSpec::Texture& given, isa::TextureShape& shape) const {
    if (const auto& axes = given.address) {
      if (axes->empty() || axes->size() > shape.addressing.size())
        refuse(axes.at, "'address' takes one mode, or one for each of up to 3 axes");
      shape.addressing.fill(axes->back());
      std::ranges::copy(*axes, shape.addressing.begin());
    }
    if (const auto& border = given.border) {
      if (border->size() > shape.border.size()) refuse(border.at, "'border' takes the bits of up to 4 channels");
      for (std::size_t i = 0; i < border->size(); ++i)
        shape.border[i] = as_integer("texture.border", border.at, (*border)[i], {0, kWordRange - 1});
    }
  }

  // Leaves the pitch in the spec.
  isa::TextureShape take_texture_shape() {
    constexpr Range kLength{1, 1 << 28};
    isa::DataSpec::Texture given = std::exchange(spec_.texture, {.pitch = spec_.texture.pitch});
    isa::TextureShape shape{
        .channels = 1U << static_cast<int>(given.channels.value_or(isa::TextureChannels::One)),
        .linear_filter = given.filter.value_or(isa::TextureFilter::Nearest) == isa::TextureFilter::Linear,
        .normalized_coordinates =
            given.coordinates.value_or(isa::TextureCoordinates::Texels) == isa::TextureCoordinates::Normalized,
        .integers_as_floats = given.read.value_or(isa::TextureRead::Element) == isa::TextureRead::Normalized,
        .is_tiled = given.layout.value_or(isa::TextureLayout::Tiled) == isa::TextureLayout::Tiled};
    plan_edges(given, shape);
    shape.size.y = take_integer("texture.height", given.height, 1, kLength);
    shape.size.z = take_integer("texture.depth", given.depth, 1, kLength);
    const WideInt per_column = WideInt{shape.channels} * shape.size.y * shape.size.z;
    shape.size.x = take_integer("texture.width", given.width,
                                std::clamp<WideInt>(plan_.count / per_column, 1, kLength.most), kLength);
    if (bits_of(plan_.type) == 64 || is_unknown_to_numpy(plan_.type))
      refuse("a texture holds f32, f16, or integers of up to 32 bits");
    if (shape.integers_as_floats && (isa::is_float(plan_.type) || bits_of(plan_.type) > 16))
      refuse("'read: normalized' is for 8- and 16-bit integers");
    if (shape.linear_filter && !isa::is_float(plan_.type) && !shape.integers_as_floats)
      refuse("a linear filter needs floats, or 'read: normalized'");
    return shape;
  }

  isa::DataSpec spec_;
  bool is_buffer_;
  BufferPlan plan_;
};

}  // namespace

BufferPlan plan_buffer(const isa::DataSpec& spec, Type assumed) { return BufferPlanner(spec).plan(assumed); }

std::optional<std::uint64_t> plan_address(const isa::DataSpec& spec) {
  require_readable(spec);
  return BufferPlanner(spec).take_address();
}

TexturePlan plan_texture_object(const isa::DataSpec& spec) { return BufferPlanner(spec).plan_texture_object(); }

}  // namespace gpusim::sim
