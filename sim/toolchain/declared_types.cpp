#include "sim/toolchain/declared_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "isa/ir/tensor_map.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

struct NumberName {
  std::string_view name;
  Type type;
  std::string_view vector;  // what its vectors are called, without their length
};

constexpr auto kNumberNames = std::to_array<NumberName>({{"float", Type::F32, "float"},
                                                         {"double", Type::F64, "double"},
                                                         {"bool", Type::U8, ""},
                                                         {"char", Type::I8, "char"},
                                                         {"signed char", Type::I8, ""},
                                                         {"unsigned char", Type::U8, "uchar"},
                                                         {"short", Type::I16, "short"},
                                                         {"unsigned short", Type::U16, "ushort"},
                                                         {"int", Type::I32, "int"},
                                                         {"unsigned int", Type::U32, "uint"},
                                                         {"long", Type::I64, "long"},
                                                         {"unsigned long", Type::U64, "ulong"},
                                                         {"long long", Type::I64, "longlong"},
                                                         {"unsigned long long", Type::U64, "ulonglong"},
                                                         {"__half", Type::F16, "__half"},
                                                         {"_Float16", Type::F16, ""},
                                                         {"half", Type::F16, ""},
                                                         {"half_t", Type::F16, ""},
                                                         {"Half", Type::F16, ""},
                                                         {"__nv_bfloat16", Type::BF16, "__nv_bfloat16"},
                                                         {"__hip_bfloat16", Type::BF16, "__hip_bfloat16"},
                                                         {"hip_bfloat16", Type::BF16, ""},
                                                         {"__bf16", Type::BF16, ""},
                                                         {"bfloat16_t", Type::BF16, ""},
                                                         {"BFloat16", Type::BF16, ""},
                                                         {"__nv_fp8_e4m3", Type::U8, ""},
                                                         {"__nv_fp8_e5m2", Type::U8, ""}});

// Says whether it was there.
bool drop_suffix(std::string_view& text, std::string_view suffix) {
  const bool is_there = text.ends_with(suffix);
  if (is_there) text.remove_suffix(suffix.size());
  return is_there;
}

// Says whether const was among them.
bool drop_qualifiers(std::string_view& name) {
  drop_suffix(name, " restrict");
  drop_suffix(name, " volatile");
  return drop_suffix(name, " const");
}

std::vector<Field> vector_of(Type type, std::initializer_list<std::string_view> names, std::size_t length) {
  std::vector<Field> fields;
  const auto size = static_cast<std::uint32_t>(bytes_of(type));
  for (std::uint32_t i = 0; i < length; ++i)
    fields.push_back({std::string(std::data(names)[i]), FieldKind::Numbers, i * size, size, type});
  return fields;
}

std::vector<Field> fields_of_value(std::string_view name) {
  if (name == "CUtensorMap_st") return {{.kind = FieldKind::TensorMap, .bytes = isa::kTensorMapBytes}};
  if (name == "dim3") name = "uint3";
  if (const std::size_t scope = name.substr(0, name.find('<')).rfind("::"); scope != std::string_view::npos)
    name.remove_prefix(scope + 2);
  // CUDA 13 names its widest vectors after their alignment.
  if (!drop_suffix(name, "_16a")) drop_suffix(name, "_32a");
  for (const auto& [own, type, vector] : kNumberNames) {
    if (name == own) return vector_of(type, {""}, 1);
    if (name == fmt::format("complex<{}>", own)) return vector_of(type, {".real", ".imag"}, 2);
    for (std::size_t length = 1; length <= 4 && !vector.empty(); ++length) {
      if (name == fmt::format("{}{}", vector, length) ||
          name.starts_with(fmt::format("HIP_vector_type<{}, {}", own, length)))
        return vector_of(type, {".x", ".y", ".z", ".w"}, length);
    }
  }
  return {};
}

}  // namespace

std::uint32_t Field::alignment() const {
  if (kind == FieldKind::TensorMap) return isa::kTensorMapAlignment;
  return kind == FieldKind::Pointer ? bytes : kind == FieldKind::Numbers ? bytes_of(type) : 1;
}

Type uniform_type(std::span<const Field> fields) {
  const auto is_alike = [&](const Field& field) {
    return field.kind == FieldKind::Numbers && field.type == fields[0].type;
  };
  return !fields.empty() && std::ranges::all_of(fields, is_alike) ? fields[0].type : Type::None;
}

Field pointer_to(std::span<const Field> pointee, bool is_const) {
  Field pointer{.kind = FieldKind::Pointer,
                .bytes = sizeof(std::uint64_t),
                .type = uniform_type(pointee),
                .points_to_const = is_const};
  if (pointer.type != Type::None) {
    pointer.pointee = FieldKind::Numbers;
  } else if (pointee.size() == 1) {
    pointer.pointee = pointee[0].kind;
    pointer.type = pointee[0].type;
  } else if (std::ranges::count(pointee, FieldKind::Pointer, &Field::kind) != 0) {
    pointer.pointee = FieldKind::Pointer;
  }
  return pointer;
}

std::vector<Field> fields_of_type(std::string_view name) {
  // The qualifiers of what each star points to, from the outermost pointer in.
  std::vector<bool> is_const;
  for (drop_qualifiers(name); drop_suffix(name, "*");) is_const.push_back(drop_qualifiers(name));
  // A pointer to an array, as "float (*) [4]".
  if (const std::size_t star = name.find(" (*) ["); star != std::string_view::npos && name.ends_with(']')) {
    name = name.substr(0, star);
    is_const.push_back(drop_qualifiers(name));
  }
  std::vector<Field> fields = fields_of_value(name);
  for (; !is_const.empty(); is_const.pop_back()) fields = {pointer_to(fields, is_const.back())};
  return fields;
}

}  // namespace gpusim::sim
