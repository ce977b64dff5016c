#include "sim/driver/capture_arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <optional>

#include "isa/front/data_fields.hpp"
#include "isa/support/words.hpp"
#include "sim/driver/capture_values.hpp"
#include "sim/input/launch_text.hpp"
#include "sim/input/tensor_map_plan.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;
using Bytes = std::span<const std::uint8_t>;
using KeyList = std::vector<std::pair<std::string, std::string>>;

// Past this many, what the description does not know stays in one piece.
constexpr std::size_t kMostSplitEntries = 2048;

template <class T>
T read_from(Bytes bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

// For bits of which only the size is known. Integers as large as an everyday float's bits are rare.
Type likely_type(Type bits, Bytes bytes) {
  const auto is_everyday = [](double value) { return std::abs(value) > 1e-20 && std::abs(value) < 1e20; };
  if (bits == Type::B32) return is_everyday(read_from<float>(bytes)) ? Type::F32 : Type::I32;
  if (bits == Type::B64) return is_everyday(read_from<double>(bytes)) ? Type::F64 : Type::I64;
  return bits;
}

// The keys under `tensor_map`. Lists run from the outermost axis.
KeyList keys_of_map(const TensorMap& map) {
  KeyList keys;
  const auto add_list = [&](const char* key, const auto& by_axis, int first, int end) {
    if (first < end)
      keys.emplace_back(key, fmt::format("{}", fmt::join(by_axis.rend() - end, by_axis.rend() - first, ",")));
  };
  TensorMap::ByAxis<std::uint64_t> strides = map.strides;
  for (std::uint64_t& stride : strides) stride /= bytes_of(map.element);
  add_list("shape", map.sizes, 0, map.rank);
  add_list("strides", strides, 1, map.rank);
  if (map.im2col) {
    keys.emplace_back("box", fmt::format("{},{}", map.im2col->pixels, map.box[0]));
    add_list("im2col.lower", map.im2col->lower, 0, map.rank - 2);
    add_list("im2col.upper", map.im2col->upper, 0, map.rank - 2);
  } else {
    add_list("box", map.box, 0, map.rank);
  }
  if (map.element_strides != TensorMap().element_strides) add_list("element_strides", map.element_strides, 0, map.rank);
  if (map.swizzle_bytes != 0) keys.emplace_back("swizzle", std::to_string(map.swizzle_bytes));
  if (map.interleave_bytes != 0) keys.emplace_back("interleave", std::to_string(map.interleave_bytes));
  if (map.fills_with_nan) keys.emplace_back("fill", "nan");
  return keys;
}

// Some maps have what a launch file cannot say, or reach past their buffer.
bool makes_same_map(const KeyList& keys, const TensorMap& map, const TensorMapWords& words, const Buffer& buffer) {
  const int size = bytes_of(map.element);
  if (map.element == Type::TF32 || buffer.bytes() % size != 0 || buffer.address() % 16 != 0) return false;
  try {
    isa::DataSpec spec;
    for (const auto& [key, text] : keys) read_field(spec, "tensor_map." + key, text);
    TensorMap again = plan_tensor_map(spec, map.element, (buffer.address() + buffer.bytes() - map.address) / size);
    again.address = map.address;
    return encode_tensor_map(again) == words;
  } catch (const InputError&) {
    return false;
  }
}

class ArgumentWriter {
 public:
  explicit ArgumentWriter(CapturedMemory& memory) : memory_(memory) {}

  std::string lines_of(const ParameterDescription& parameter, Bytes argument) {
    if (argument.size() != parameter.bytes)
      throw InternalError("a captured argument has not the size of its parameter");
    std::vector<FieldEntry> entries;
    for (const Field& field : parameter.fields) {
      const Bytes bytes = argument.subspan(field.offset, field.bytes);
      const bool is_whole = field.bytes == parameter.bytes;
      std::optional<FieldEntry> entry = as_reference(parameter.name_of(field), field, bytes);
      if (!entry && field.kind == FieldKind::Numbers)
        entry = as_numbers(parameter.name_of(field), field, bytes, is_whole);
      if (entry) entries.push_back(std::move(*entry));
      if (!entry) split(parameter.name_of(field), field, bytes, entries);
    }
    entries_ += entries.size();
    return parameter_lines(parameter.name, parameter.bytes, entries);
  }

 private:
  // As a pointer or a tensor map, if it is one.
  std::optional<FieldEntry> as_reference(const std::string& name, const Field& field, Bytes bytes) {
    if (field.bytes == isa::kTensorMapBytes && field.offset % isa::kTensorMapAlignment == 0)
      return as_map(name, field.offset, bytes);
    const bool is_pointer = field.kind == FieldKind::Pointer;
    const bool may_be_address =
        field.kind != FieldKind::Numbers || (isa::is_integer(field.type) && bits_of(field.type) == 64);
    if (field.bytes != sizeof(std::uint64_t) || field.offset % field.bytes != 0 || !may_be_address) return std::nullopt;
    const auto address = read_from<std::uint64_t>(bytes);
    FieldEntry entry{name, fmt::format("type: ptr, value: {:#x}", address), field.offset, field.bytes, field.bytes};
    if (memory_.allocation_at(address) == nullptr) return is_pointer ? std::optional(entry) : std::nullopt;
    const bool holds_pointers = field.pointee == FieldKind::Pointer;
    entry.keys = memory_.pointer_keys(name, address, holds_pointers ? Type::U64 : is_pointer ? field.type : Type::None);
    return entry;
  }

  std::optional<FieldEntry> as_map(const std::string& name, std::uint32_t offset, Bytes bytes) {
    const auto words = read_from<TensorMapWords>(bytes);
    const TensorMap map = decode_tensor_map(words);
    const Buffer* buffer = memory_.allocation_at(map.address);
    if (buffer == nullptr || check_tensor_map(map)) return std::nullopt;
    const KeyList keys = keys_of_map(map);
    if (!makes_same_map(keys, map, words, *buffer)) return std::nullopt;
    std::vector<std::string> written;
    for (const auto& [key, text] : keys)
      written.push_back(text.find(',') == std::string::npos
                            ? fmt::format("{}: {}", key, text)
                            : fmt::format("{}: [{}]", key, fmt::join(gpusim::split(text, ','), ", ")));
    return FieldEntry{name,
                      fmt::format("{},\n     tensor_map: {{{}}}", memory_.pointer_keys(name, map.address, map.element),
                                  fmt::join(written, ", ")),
                      offset, isa::kTensorMapBytes, isa::kTensorMapAlignment};
  }

  static FieldEntry as_numbers(const std::string& name, const Field& field, Bytes bytes, bool is_whole) {
    Type type = likely_type(field.type, bytes);
    // A float parameter takes no integer, but it takes bytes.
    if (is_whole && !has_exact_digits(type_to_write(type), bytes)) type = Type::U8;
    return {name, value_keys(type, bytes), field.offset, field.bytes, static_cast<std::uint32_t>(bytes_of(type))};
  }

  // Into the pointers and tensor maps that its bytes turn out to hold, and words for what lies between.
  void split(const std::string& name, const Field& whole, Bytes bytes, std::vector<FieldEntry>& entries) {
    // A gap between loads is named after its offset already.
    const std::string own_suffix = fmt::format(".at{}", whole.offset);
    const bool is_gap = name.ends_with(own_suffix);
    const auto name_at = [&](std::uint32_t at) {
      return is_gap ? fmt::format("{}.at{}", name.substr(0, name.size() - own_suffix.size()), whole.offset + at)
                    : fmt::format("{}.at{}", name, at);
    };
    std::uint32_t done = 0;
    const auto add_words_to = [&](std::uint32_t end) {
      const std::uint32_t offset = whole.offset + done, size = end - done;
      const Type type = offset % 4 == 0 && size % 4 == 0 ? Type::U32 : Type::U8;
      if (size == 0) return;
      entries.push_back({size == whole.bytes ? name : name_at(done), value_keys(type, bytes.subspan(done, size)),
                         offset, size, static_cast<std::uint32_t>(bytes_of(type))});
    };
    for (std::uint32_t at = 0; at < whole.bytes && entries_ + entries.size() < kMostSplitEntries;
         at = std::max(at + 1, done)) {
      for (const std::uint32_t size : {std::uint32_t{isa::kTensorMapBytes}, std::uint32_t{sizeof(std::uint64_t)}}) {
        if (at < done || size > whole.bytes - at) continue;
        std::optional<FieldEntry> entry =
            as_reference(name_at(at), {.offset = whole.offset + at, .bytes = size}, bytes.subspan(at, size));
        if (!entry) continue;
        add_words_to(at);
        entries.push_back(std::move(*entry));
        done = at + size;
      }
    }
    add_words_to(whole.bytes);
  }

  CapturedMemory& memory_;
  std::size_t entries_ = 0;
};

}  // namespace

std::string argument_lines(const LaunchRecord& record, const KernelDescription& description, CapturedMemory& memory) {
  ArgumentWriter writer(memory);
  std::string lines;
  for (std::size_t index = 0; index < description.parameters.size(); ++index)
    lines += writer.lines_of(description.parameters[index], record.arguments.at(index));
  return lines;
}

}  // namespace gpusim::sim
