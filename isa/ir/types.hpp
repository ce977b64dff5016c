// The types that instructions compute in.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpusim::isa {

// A value narrower than 32 bits sits in the low bits of a register. Readers ignore the bits above it; writers extend
// it by its sign if the type is signed, else with zeros. Packed types hold their first element in the low bits.
// clang-format off
enum class Type : std::uint8_t {
  None, Pred, B8, B16, B32, B64, U8, U16, U32, U64, I8, I16, I32, I64, U16x2, I16x2,
  F16, F16x2, BF16, BF16x2, TF32, F32, F64, E4M3, E5M2, E4M3x2, E5M2x2,
  E4M3Z, E5M2Z  // AMD's FNUZ: half as large, with no infinity, and NaN in the place of -0
};
// clang-format on

enum class TypeKind : std::uint8_t { None, Predicate, Bits, Unsigned, Signed, Float };

struct TypeInfo {
  std::string_view name;
  TypeKind kind;
  std::uint8_t bits;
};

// Indexed by Type.
inline constexpr auto kTypes = std::to_array<TypeInfo>({
    {"", TypeKind::None, 0},         {"pred", TypeKind::Predicate, 1}, {"b8", TypeKind::Bits, 8},
    {"b16", TypeKind::Bits, 16},     {"b32", TypeKind::Bits, 32},      {"b64", TypeKind::Bits, 64},
    {"u8", TypeKind::Unsigned, 8},   {"u16", TypeKind::Unsigned, 16},  {"u32", TypeKind::Unsigned, 32},
    {"u64", TypeKind::Unsigned, 64}, {"i8", TypeKind::Signed, 8},      {"i16", TypeKind::Signed, 16},
    {"i32", TypeKind::Signed, 32},   {"i64", TypeKind::Signed, 64},    {"u16x2", TypeKind::Unsigned, 32},
    {"i16x2", TypeKind::Signed, 32}, {"f16", TypeKind::Float, 16},     {"f16x2", TypeKind::Float, 32},
    {"bf16", TypeKind::Float, 16},   {"bf16x2", TypeKind::Float, 32},  {"tf32", TypeKind::Float, 32},
    {"f32", TypeKind::Float, 32},    {"f64", TypeKind::Float, 64},     {"e4m3", TypeKind::Float, 8},
    {"e5m2", TypeKind::Float, 8},    {"e4m3x2", TypeKind::Float, 16},  {"e5m2x2", TypeKind::Float, 16},
    {"e4m3z", TypeKind::Float, 8},   {"e5m2z", TypeKind::Float, 8},
});

constexpr const TypeInfo& info(Type type) { return kTypes[static_cast<std::size_t>(type)]; }
constexpr std::string_view name_of(Type type) { return info(type).name; }
constexpr int bits_of(Type type) { return info(type).bits; }
constexpr int bytes_of(Type type) { return (bits_of(type) + 7) / 8; }
constexpr bool is_float(Type type) { return info(type).kind == TypeKind::Float; }
constexpr bool is_signed(Type type) { return info(type).kind == TypeKind::Signed; }
// Plain integers and untyped bits; not the packed pairs.
constexpr bool is_integer(Type type) { return type >= Type::B8 && type <= Type::I64; }

// The integer type of twice the width.
constexpr Type widened(Type type) {
  return is_integer(type) && bits_of(type) < 64 ? static_cast<Type>(static_cast<int>(type) + 1) : type;
}

constexpr std::optional<Type> find_type(std::string_view name) {
  for (std::size_t i = 1; i < kTypes.size(); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

// What a value needs to be held: one register, two, or one bit a lane.
enum class Width : std::uint8_t { Word, Pair, Predicate };

constexpr Width width_of(Type type) {
  if (type == Type::Pred) return Width::Predicate;
  return bits_of(type) == 64 ? Width::Pair : Width::Word;
}

}  // namespace gpusim::isa
