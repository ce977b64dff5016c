#include "isa/ir/idle_suffix.hpp"

namespace gpusim::isa {
namespace {

bool computes_float(const Operation& operation) {
  const OpcodeInfo& entry = info(operation.opcode);
  return is_float(operation.type) && entry.effect == Effect::Pure && entry.signature.starts_with('T') &&
         !is_one_of(operation.opcode, {Opcode::Mov, Opcode::Select});
}

bool heeds(const Operation& operation, Flag flag) {
  using enum Opcode;
  const Opcode opcode = operation.opcode;
  switch (flag) {
    case Flag::FlushToZero:
    case Flag::Approximate: return is_float(operation.type) || is_float(operation.source_type);
    case Flag::Saturate: return computes_float(operation) || is_one_of(opcode, {Convert, Add, Sub});
    case Flag::PropagateNan: return is_one_of(opcode, {Min, Max});
    case Flag::Relu: return computes_float(operation) || is_one_of(opcode, {Min, Max});
    case Flag::Clamp: return is_one_of(opcode, {FunnelLeft, FunnelRight});
    case Flag::ReadOnly: return is_one_of(opcode, {Load, LoadMatrix, Texture});
    case Flag::Volatile:
    case Flag::BypassL1: return has_address(opcode);
    case Flag::Unaligned: return is_one_of(opcode, {Load, Store});
    case Flag::Transpose: return is_one_of(opcode, {LoadMatrix, StoreMatrix, Wgmma});
    case Flag::Finite:
      return opcode == MatrixMad || is_wgmma(opcode) || (opcode == Convert && operation.type != Type::F32);
    case Flag::Mixed: return is_matrix_product(opcode);
    case Flag::Sync:
      return is_barrier(opcode) || is_one_of(opcode, {Order, Vote, Ballot, Match, Reduce, ClusterArrive, ClusterWait});
    case Flag::TransposeB:
    case Flag::Negate:
    case Flag::Sparse:
    case Flag::Commit: return is_wgmma(opcode);
    case Flag::Drop: return opcode == MbarrierArrive;
    case Flag::Read: return opcode == BulkWait;
    case Flag::Once: return has_fact(opcode, Fact::CopyEngine) && has_fact(opcode, Fact::Asynchronous);
    case Flag::Im2col: return is_one_of(opcode, {TensorLoad, TensorStore, TensorPrefetch});
  }
  return false;
}

bool heeds_rounding(const Operation& operation) {
  if (operation.rounding == Rounding::NearestAway) return operation.type == Type::TF32;
  return computes_float(operation) || operation.opcode == Opcode::Convert;
}

}  // namespace

std::optional<std::string_view> find_idle_suffix(const Operation& operation) {
  const Opcode opcode = operation.opcode;
  for (std::size_t index = 0; index < kFlagNames.size(); ++index) {
    const auto flag = static_cast<Flag>(index);
    if (operation.flags.has(flag) && !heeds(operation, flag)) return name_of(flag);
  }
  if (operation.rounding != Rounding::Default && !heeds_rounding(operation)) return name_of(operation.rounding);
  if (operation.space != Space::None && !has_address(opcode) && !is_spill_access(opcode))
    return name_of(operation.space);
  const bool has_two_types =
      info(opcode).signature.find('S') != std::string_view::npos || opcode == Opcode::Dot4 || is_matrix_product(opcode);
  if (operation.source_type != Type::None && !has_two_types) return name_of(operation.source_type);
  return std::nullopt;
}

}  // namespace gpusim::isa
