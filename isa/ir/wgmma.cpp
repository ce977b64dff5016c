#include "isa/ir/wgmma.hpp"

#include <fmt/format.h>

namespace gpusim::isa {
namespace {

bool accumulates_in(Type factor, Type sum) {
  switch (factor) {
    case Type::F16:
    case Type::E4M3:
    case Type::E5M2: return sum == Type::F32 || sum == Type::F16;
    case Type::BF16:
    case Type::TF32: return sum == Type::F32;
    case Type::I8:
    case Type::U8:
    case Type::B32: return sum == Type::I32;
    default: return false;
  }
}

}  // namespace

MatrixShape wgmma_shape(const Operation& product, std::size_t results) {
  const int bits = product.source_type == Type::B32 ? 1 : bits_of(product.source_type);
  const int elements = static_cast<int>(results) * kWarpgroupWarps * kWarpLanes * 32 / bits_of(product.type);
  return {kWgmmaRows, elements / kWgmmaRows, kWgmmaDepthBytes * 8 / bits * (product.flags.has(Flag::Sparse) ? 2 : 1)};
}

std::optional<std::string> check_wgmma(const Instruction& product) {
  const std::string_view name = name_of(product.opcode);
  const Type factor = product.source_type;
  if (!accumulates_in(factor, product.type)) {
    return fmt::format(
        "'{0}' needs the types of its sums and of its factors, as in {0}.f32.f16: "
        "f32 for f16, bf16, tf32, e4m3 or e5m2; f16 for f16, e4m3 or e5m2; i32 for i8, u8 or b32",
        name);
  }
  const int columns = wgmma_shape(product, product.results.size()).columns;
  if (columns % 8 != 0 || columns > kMostWgmmaColumns) {
    return fmt::format("'{}' gives 8 to {} columns in steps of 8, which take {} registers each", name,
                       kMostWgmmaColumns, bits_of(product.type) / 8);
  }
  if (product.sources.size() != wgmma_c_source(product) + product.results.size())
    return fmt::format("'{}' takes {} sources and then one for each result", name, wgmma_c_source(product));
  if ((product.flags.has(Flag::Transpose) || product.flags.has(Flag::TransposeB)) && bits_of(factor) != 16)
    return fmt::format("'{}' transposes only f16 and bf16", name);
  if (product.flags.has(Flag::Mixed) && bits_of(factor) != 8) return fmt::format("'{}' mixes only 8-bit types", name);
  if (product.flags.has(Flag::Negate) && !is_float(factor)) return fmt::format("'{}' negates only floats", name);
  if (product.flags.has(Flag::Sparse) && factor == Type::B32) return fmt::format("'{}' has no sparse bits", name);
  return std::nullopt;
}

}  // namespace gpusim::isa
