#include "isa/front/ptx/warpgroup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/ptx/declarations.hpp"
#include "isa/ir/wgmma.hpp"

namespace gpusim::isa::ptx {
namespace {

Type take_factor(Lowering& in) {
  const std::string_view name = in.require_any({"f16", "bf16", "tf32", "e4m3", "e5m2", "s8", "u8", "b1"});
  return find_ptx_type(name).value_or(Type::B32);
}

Operation take_product(Lowering& in) {
  Operation product{Opcode::Wgmma, in.take_type(), take_factor(in)};
  if (const Type b = take_factor(in); b != product.source_type) {
    product.flags.set(Flag::Mixed);
    if (bits_of(product.source_type) != 8 || type_of_b(product) != b)
      throw Unsupported("multiplies types that do not go together");
  }
  if (in.take("sp")) product.flags.set(Flag::Sparse);
  if (product.type == Type::I32 && in.take("satfinite")) product.flags.set(Flag::Finite);
  if (product.source_type == Type::B32) {
    in.require_any({"and"});
    in.require_any({"popc"});
  }
  return product;
}

// The types and the number of accumulators imply the shape.
void take_shape(Lowering& in, const Operation& product, std::size_t accumulators) {
  const MatrixShape shape = wgmma_shape(product, accumulators);
  const std::string name = fmt::format("m{}n{}k{}", shape.rows, shape.columns, shape.depth);
  if (!in.take(name))
    throw Unsupported(fmt::format("has {} accumulators, which with its types make the shape .{}", accumulators, name));
}

// Whether the operand is `on`, where it may be only that or `off`.
bool is_switched(Lowering& in, std::size_t index, std::int32_t off, std::int32_t on) {
  const auto given = static_cast<std::int32_t>(in.immediate(index));
  if (given != off && given != on) in.refuse(in.term(index), fmt::format("expected {} or {}", off, on));
  return given == on;
}

void take_scales_and_transposes(Lowering& in, std::size_t next, Operation& product) {
  if (!is_float(product.source_type)) return;
  if (is_switched(in, next, 1, -1) != is_switched(in, next + 1, 1, -1)) product.flags.set(Flag::Negate);
  if (bits_of(product.source_type) != 16) return;
  next += 2;
  if (product.opcode == Opcode::Wgmma && is_switched(in, next++, 0, 1)) product.flags.set(Flag::Transpose);
  if (is_switched(in, next, 0, 1)) product.flags.set(Flag::TransposeB);
}

Operands tuple_of(Lowering& in, const std::vector<Term>& terms) {
  Operands words;
  for (const Term& term : terms) words.push_back(in.source(term, Type::B32));
  return joined(words);
}

void lower_mma_async(Lowering& in) {
  Operation product = take_product(in);
  if (product.type != Type::F32 && product.type != Type::F16 && product.type != Type::I32)
    throw Unsupported("needs .f32, .f16 or .s32 for its sums");
  const std::vector<Term> sums = in.elements(in.term(0));
  take_shape(in, product, sums.size());
  // A guarded write would need copies of accumulators that may be in flight.
  in.branch_around();

  if (in.elements(in.term(1)).size() > 1) product.opcode = Opcode::WgmmaRs;
  Operands sources = product.opcode == Opcode::WgmmaRs ? tuple_of(in, in.elements(in.term(1), kWgmmaRegistersOfA))
                                                       : Operands{in.source(1, Type::U64)};
  sources.push_back(in.source(2, Type::U64));
  const bool is_sparse = product.flags.has(Flag::Sparse);
  const std::size_t scale_d = is_sparse ? 5 : 3;
  const Operand accumulates = in.term(scale_d).kind == Term::Kind::Constant
                                  ? Operand::boolean(is_switched(in, scale_d, 0, 1))
                                  : in.source(scale_d, Type::Pred);
  sources.push_back(accumulates);
  if (is_sparse) sources.insert(sources.end(), {in.source(3, Type::U32), word(is_switched(in, 4, 0, 1) ? 1 : 0)});
  take_scales_and_transposes(in, scale_d + 1, product);

  const bool starts_afresh = accumulates == Operand::boolean(false);
  std::ranges::copy(starts_afresh ? joined(Operands(sums.size(), word(0))) : tuple_of(in, sums),
                    std::back_inserter(sources));
  Operands results;
  for (const Term& sum : sums) results.push_back(in.result(sum, Type::B32));
  in.emit(product, joined(results), sources);
}

void lower_wgmma(Lowering& in) {
  const std::string_view kind = in.require_any({"mma_async", "fence", "commit_group", "wait_group"});
  in.require_any({"sync"});
  in.take("aligned");
  if (kind == "mma_async") return lower_mma_async(in);
  if (kind == "wait_group") return in.emit({Opcode::WgmmaWait}, {}, {word(in.immediate(0))});
  in.emit({kind == "fence" ? Opcode::WgmmaFence : Opcode::WgmmaCommit}, {}, {});
}

}  // namespace

Rules warpgroup_rules() { return {{"wgmma", lower_wgmma}}; }

}  // namespace gpusim::isa::ptx
