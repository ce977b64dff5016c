#include "sim/input/data_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/input/contents.hpp"
#include "sim/input/npy.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;
using Field = isa::DataSpec::Field;
using Names = std::vector<std::string>;

const Names kKeys{"type",
                  "value",
                  "count",
                  "file",
                  "init",
                  "seed",
                  "min",
                  "max",
                  "start",
                  "step",
                  "modulo",
                  "texture.width",
                  "texture.height",
                  "texture.depth",
                  "texture.channels",
                  "texture.filter",
                  "texture.address",
                  "texture.coordinates",
                  "texture.read"};
const Names kTypeNames{"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64", "ptr"};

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

class DataReader {
 public:
  explicit DataReader(const isa::DataSpec& spec) : spec_(spec), used_(spec.fields.size()) {}

  BufferPlan read(Type assumed) {
    for (const Field& field : spec_.fields) {
      if (std::ranges::find(kKeys, field.key) == kKeys.end()) {
        Names keys = kKeys;
        keys.emplace_back("name");
        refuse(field, fmt::format("unknown key '{}'; {}", field.key, suggest(field.key, keys)));
      }
    }
    plan_.name = spec_.name;
    if (const Field* file = take("file")) {
      read_file(*file);
    } else {
      read_type(assumed);
      is_buffer(spec_) ? read_generated() : read_values();
    }
    if (is_buffer(spec_) &&
        std::ranges::any_of(spec_.fields, [](const Field& f) { return f.key.starts_with("texture."); })) {
      read_texture();
    }
    for (std::size_t i = 0; i < used_.size(); ++i) {
      if (!used_[i])
        refuse(spec_.fields[i], fmt::format("'{}' has no effect here; {}", spec_.fields[i].key, use_of(i)));
    }
    return std::move(plan_);
  }

 private:
  std::string_view use_of(std::size_t index) const {
    const std::string& key = spec_.fields[index].key;
    if (!is_buffer(spec_)) return "a buffer needs a 'count' or a 'file'";
    if (key == "seed" || key == "min" || key == "max") return "it goes with 'init: random'";
    if (key == "start" || key == "step" || key == "modulo") return "it goes with 'init: iota'";
    return "give one of 'file', 'value' and 'init'";
  }

  const Field* take(std::string_view key) {
    const auto found = std::ranges::find(spec_.fields, key, &Field::key);
    if (found == spec_.fields.end()) return nullptr;
    used_[found - spec_.fields.begin()] = true;
    return &*found;
  }

  [[noreturn]] void refuse(const Field& field, std::string_view message) const {
    refuse_data(spec_, field.position, message);
  }
  [[noreturn]] void refuse(std::string_view message) const { refuse_data(spec_, spec_.position, message); }

  WideInt integer(const Field& field, const std::string& text, Range range) const {
    const std::optional<bool> flag = parse_flag(text);
    const std::optional<WideInt> value = flag ? WideInt{*flag ? 1 : 0} : parse_integer(text);
    if (!value || *value < range.least || *value > range.most) {
      refuse(field, fmt::format("'{}' must be a whole number from {} to {}, not '{}'{}", field.key, range.least,
                                range.most, text, number_hint(text)));
    }
    return *value;
  }
  WideInt integer(std::string_view key, WideInt otherwise, Range range) {
    const Field* field = take(key);
    return field == nullptr ? otherwise : integer(*field, field->value, range);
  }

  double real(const Field& field, const std::string& text) const {
    // YAML writes .inf and .nan.
    const std::size_t dot = std::min(lower_case(text).find(".inf"), lower_case(text).find(".nan"));
    const auto value = parse_real(dot == std::string::npos ? text : std::string(text).erase(dot, 1));
    if (!value) refuse(field, fmt::format("'{}' must be a number, not '{}'{}", field.key, text, number_hint(text)));
    if (std::isfinite(*value) && real_bits(plan_.type, std::abs(*value)) == real_bits(plan_.type, INFINITY)) {
      refuse(field, fmt::format("{} is too large for {}", text, name_of(plan_.type)));
    }
    return *value;
  }
  double real(std::string_view key, double otherwise) {
    const Field* field = take(key);
    return field == nullptr ? otherwise : real(*field, field->value);
  }

  // The index of the chosen name; 0 if the key is absent.
  std::size_t choice(std::string_view key, const Names& names) {
    const Field* field = take(key);
    if (field == nullptr) return 0;
    const auto found = std::ranges::find(names, lower_case(field->value));
    if (found == names.end())
      refuse(*field, fmt::format("unknown {} '{}'; {}", key, field->value, suggest(field->value, names)));
    return found - names.begin();
  }

  void read_type(Type assumed) {
    if (take("type") == nullptr && assumed == Type::None) refuse("it needs a type, such as 'type: f32'");
    plan_.type =
        take("type") == nullptr ? assumed : isa::find_type(kTypeNames[choice("type", kTypeNames)]).value_or(Type::U64);
  }

  void read_count(std::uint64_t otherwise) {
    const Field* count = take("count");
    if (count != nullptr && parse_integer(count->value) > WideInt{kMaxBufferBytes / bytes_of(plan_.type)}) {
      refuse(*count, fmt::format("'count' is {}, but a buffer holds at most {} GiB, or {} of {}", count->value,
                                 kMaxBufferBytes >> 30, kMaxBufferBytes / bytes_of(plan_.type), name_of(plan_.type)));
    }
    plan_.count = integer("count", otherwise, {0, kMaxBufferBytes / bytes_of(plan_.type)});
  }

  void read_file(const Field& file) {
    NpyArray array;
    try {
      array = read_npy(file.value);
    } catch (const InputError& error) {
      refuse(file, error.what());
    }
    read_type(array.type);
    if (plan_.type != array.type && !(plan_.type == Type::BF16 && array.type == Type::U16)) {
      refuse(file, fmt::format("the file holds {}, not {}", name_of(array.type), name_of(plan_.type)));
    }
    const std::uint64_t count = array.bytes.size() / bytes_of(plan_.type);
    read_count(count);
    if (plan_.count != count) refuse(file, fmt::format("the file holds {} elements, not {}", count, plan_.count));
    plan_.contents = std::make_shared<const std::string>(std::move(array.bytes));
  }

  void read_values() {
    const Field* field = take("value");
    if (field == nullptr) refuse("it needs a 'value', or, to be a buffer, a 'count' or a 'file'");
    if (const auto doubt = find_grouped_thousands(field->value)) refuse(*field, *doubt);
    const Names items = split(field->value, ',');
    std::string bytes;
    for (const std::string& item : items) {
      const std::uint64_t bits = isa::is_float(plan_.type) ? real_bits(plan_.type, real(*field, item))
                                                           : integer(*field, item, range_of(plan_.type));
      bytes.append(reinterpret_cast<const char*>(&bits), bytes_of(plan_.type));
    }
    read_count(items.size());
    if (plan_.count != items.size())
      refuse(*field, fmt::format("there are {} values, not {}", items.size(), plan_.count));
    plan_.contents = std::make_shared<const std::string>(std::move(bytes));
  }

  void read_generated() {
    read_count(0);
    const bool reals = isa::is_float(plan_.type);
    if (const Field* value = take("value")) {
      if (value->value.find(',') != std::string::npos) return read_values();
      plan_.contents =
          reals ? Contents(RealSteps{real("value", 0), 0}) : IntegerSteps{integer("value", 0, range_of(plan_.type)), 0};
      return;
    }
    const std::size_t init = choice("init", {"zero", "random", "iota"});
    if (init == 1) read_random();
    if (init != 2) return;
    plan_.contents =
        reals ? Contents(RealSteps{real("start", 0), real("step", 1), real("modulo", 0)}) : integer_steps();
  }

  IntegerSteps integer_steps() {
    const Range any{-kPairRange / 2, kPairRange - 1};
    const WideInt modulo = integer("modulo", 0, {1, kPairRange});
    // Elements wrap, so a start of either sign will do.
    const WideInt half = WideInt{1} << (bits_of(plan_.type) - 1);
    return {integer("start", 0, modulo == 0 ? Range{-half, 2 * half - 1} : any), integer("step", 1, any), modulo};
  }

  void read_random() {
    const auto seed = static_cast<std::uint64_t>(integer("seed", 0, {0, kWordRange - 1}));
    if (isa::is_float(plan_.type)) {
      const RandomReals rule{seed, real("min", 0), real("max", 1)};
      if (!(rule.min <= rule.max)) refuse(fmt::format("'min' is {}, above 'max', {}", rule.min, rule.max));
      plan_.contents = rule;
      return;
    }
    const Range range = range_of(plan_.type);
    const WideInt least = integer("min", 0, range);
    const WideInt most = integer("max", range.most, {least, range.most});
    plan_.contents =
        RandomIntegers{seed, static_cast<std::uint64_t>(least), static_cast<std::uint64_t>(most - least + 1)};
  }

  void read_texture() {
    constexpr Range kLength{1, 1 << 28};
    TextureShape shape;
    shape.channels = 1U << choice("texture.channels", {"1", "2", "4"});
    shape.size.y = integer("texture.height", 1, kLength);
    shape.size.z = integer("texture.depth", 1, kLength);
    const WideInt per_column = WideInt{shape.channels} * shape.size.y * shape.size.z;
    shape.size.x = integer("texture.width", std::clamp<WideInt>(plan_.count / per_column, 1, kLength.most), kLength);
    shape.linear_filter = choice("texture.filter", {"point", "linear"}) == 1;
    shape.addressing = static_cast<TextureAddressing>(choice("texture.address", {"clamp", "border", "wrap", "mirror"}));
    shape.normalized_coordinates = choice("texture.coordinates", {"texels", "normalized"}) == 1;
    shape.integers_as_floats = choice("texture.read", {"element", "normalized"}) == 1;

    if (per_column * shape.size.x != plan_.count) {
      refuse(fmt::format("a texture of {} x {} x {} texels of {} channels needs {} elements, not {}", shape.size.x,
                         shape.size.y, shape.size.z, shape.channels, per_column * shape.size.x, plan_.count));
    }
    if (bits_of(plan_.type) == 64 || plan_.type == Type::BF16)
      refuse("a texture holds f32, f16, or integers of up to 32 bits");
    if (shape.integers_as_floats && (isa::is_float(plan_.type) || bits_of(plan_.type) > 16)) {
      refuse("'read: normalized' is for 8- and 16-bit integers");
    }
    if (shape.linear_filter && !isa::is_float(plan_.type) && !shape.integers_as_floats) {
      refuse("a linear filter needs floats, or 'read: normalized'");
    }
    plan_.texture = shape;
  }

  const isa::DataSpec& spec_;
  std::vector<bool> used_;
  BufferPlan plan_;
};

}  // namespace

bool is_buffer(const isa::DataSpec& spec) {
  return std::ranges::any_of(spec.fields,
                             [](const Field& field) { return field.key == "count" || field.key == "file"; });
}

BufferPlan read_data(const isa::DataSpec& spec, Type assumed) { return DataReader(spec).read(assumed); }

void refuse_data(const isa::DataSpec& spec, Position at, std::string_view message) {
  throw error_in_file(spec.origin, at,
                      spec.name.empty() ? std::string(message) : fmt::format("{}: {}", spec.name, message));
}

}  // namespace gpusim::sim
