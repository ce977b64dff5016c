#include "isa/target/costs.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpusim::isa {
namespace {

bool is_wide(Type type) { return bits_of(type) == 64; }
bool is_narrow_float(Type type) { return is_float(type) && type != Type::F32 && type != Type::F64; }

CostClass float_class(Type type) {
  if (type == Type::F64) return CostClass::F64;
  return type == Type::F32 ? CostClass::F32 : CostClass::F16;
}

CostClass convert_class(const Instruction& convert) {
  const Type to = convert.type;
  const Type from = convert.source_type;
  if (!is_float(to) && !is_float(from)) return CostClass::Logic;
  if (to == from) return float_class(to);
  const bool simple = (to == Type::F32 && !is_wide(from)) || (from == Type::F32 && is_narrow_float(to));
  return simple ? CostClass::SimpleConvert : CostClass::Convert;
}

CostClass function_class(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const bool approximate = instruction.flags.has(Flag::Approximate);
  const bool flushes = instruction.flags.has(Flag::FlushToZero) || is_narrow_float(instruction.type);
  if (instruction.type == Type::F64) return approximate && flushes ? CostClass::Transcendental : CostClass::F64Div;
  if (opcode == Opcode::Sin || opcode == Opcode::Cos) return CostClass::TwoStepTranscendental;
  if (opcode == Opcode::Tanh) return CostClass::Transcendental;
  if (opcode == Opcode::Div) {
    if (!approximate) return CostClass::F32Div;
    return flushes ? CostClass::TwoStepTranscendental : CostClass::ScaledTranscendental;
  }
  if (!approximate && (opcode == Opcode::Sqrt || opcode == Opcode::Reciprocal)) return CostClass::F32Root;
  return flushes ? CostClass::Transcendental : CostClass::ScaledTranscendental;
}

CostClass access_class(const Instruction& access) {
  if (access.space == Space::Shared) return CostClass::Shared;
  if (access.opcode == Opcode::Load && is_scalar(access)) return CostClass::ScalarLoad;
  return is_read_only(access.space) ? CostClass::Constant : CostClass::Global;
}

CostClass arithmetic_class(const Instruction& instruction) {
  const Type type = instruction.type;
  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Pack:
    case Opcode::Unpack: return CostClass::Move;
    case Opcode::Convert: return convert_class(instruction);
    case Opcode::Round: return CostClass::Convert;
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Neg:
    case Opcode::Abs:
    case Opcode::Add3:
    case Opcode::AddCarry:
    case Opcode::SubBorrow: return is_float(type) ? float_class(type) : CostClass::IntAdd;
    case Opcode::Mul:
    case Opcode::Mad:
      if (is_float(type)) return float_class(type);
      // Scaling by a power of two is a shift and an add, which issue as one.
      if (instruction.sources[1].is_immediate() && std::has_single_bit(instruction.sources[1].bits))
        return CostClass::IntAdd;
      return is_wide(type) ? CostClass::Int64Mul : CostClass::IntMul;
    case Opcode::Dot4: return CostClass::IntMul;
    case Opcode::MulHigh:
    case Opcode::MadWide: return is_wide(type) ? CostClass::Int64Mul : CostClass::WideMul;
    case Opcode::Div:
    case Opcode::Rem:
      if (is_float(type)) return function_class(instruction);
      return is_wide(type) ? CostClass::Int64Div : CostClass::IntDiv;
    case Opcode::Min:
    case Opcode::Max: return type == Type::F64 ? CostClass::F64 : CostClass::Logic;
    case Opcode::Compare:
    case Opcode::Classify: return type == Type::F64 ? CostClass::F64 : CostClass::Compare;
    case Opcode::BitExtract:
    case Opcode::BitInsert: return CostClass::BitField;
    case Opcode::BitReverse:
    case Opcode::PopCount:
    case Opcode::LeadingZeros: return CostClass::BitCount;
    case Opcode::Reciprocal:
    case Opcode::Sqrt:
    case Opcode::Rsqrt:
    case Opcode::Exp2:
    case Opcode::Log2:
    case Opcode::Sin:
    case Opcode::Cos:
    case Opcode::Tanh: return function_class(instruction);
    default: return CostClass::Logic;
  }
}

// A matrix unit works through a fixed number of input bits a cycle; f64 runs at a sixteenth of the 16-bit rate.
Cost scaled_for_matrix(Cost cost, const Instruction& product) {
  constexpr int kReferenceWork = 16 * 8 * 16 * 16;
  const int weight = product.source_type == Type::F64 ? 256 : std::min(bits_of(product.source_type), 32);
  const int interval = std::max(1, cost.interval * shape_of(product.mode).volume() * weight / kReferenceWork);
  cost.latency += interval - cost.interval;
  cost.interval = interval;
  return cost;
}

// These work on one word at a time.
bool takes_two_passes(CostClass kind, const Instruction& instruction) {
  const bool by_word = kind <= CostClass::BitCount && kind != CostClass::Special;
  const bool pair =
      is_wide(instruction.type) || instruction.opcode == Opcode::Pack || instruction.opcode == Opcode::Unpack;
  // Widening writes one new word, since the allocator gives the low one the source's register where it can.
  return by_word && pair && instruction.opcode != Opcode::Convert;
}

}  // namespace

CostClass cost_class(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Load:
    case Opcode::Store:
    case Opcode::Atomic:
    case Opcode::Spill:
    case Opcode::Reload: return access_class(instruction);
    case Opcode::CopyAsync: return CostClass::Global;
    case Opcode::StoreMatrix:
    case Opcode::LoadMatrix: return CostClass::Shared;
    case Opcode::Texture: return CostClass::Texture;
    case Opcode::MatrixMad: return CostClass::Matrix;
    case Opcode::Shuffle: return CostClass::Shuffle;
    case Opcode::Vote:
    case Opcode::Ballot: return CostClass::Vote;
    case Opcode::Match: return CostClass::Match;
    case Opcode::Reduce: return CostClass::Reduce;
    case Opcode::ReadFirstLane:
    case Opcode::ReadLane:
    case Opcode::WriteLane: return CostClass::Lane;
    case Opcode::Barrier:
    case Opcode::BarrierArrive:
    case Opcode::BarrierReduce: return CostClass::Barrier;
    case Opcode::Jump:
    case Opcode::Branch: return CostClass::Branch;
    case Opcode::Call:
    case Opcode::Return: return CostClass::Call;
    case Opcode::Park:
    case Opcode::Resume: return CostClass::Mask;
    case Opcode::End:
    case Opcode::Exit: return CostClass::Exit;
    case Opcode::WaitMemory:
    case Opcode::WaitShared: return CostClass::Wait;
    default: break;
  }
  if (effect_of(instruction) == Effect::Orders) return CostClass::Wait;
  if (!instruction.sources.empty() && instruction.sources[0].kind == OperandKind::Special) return CostClass::Special;
  const CostClass kind = arithmetic_class(instruction);
  const bool sequence = kind == CostClass::IntDiv || kind == CostClass::Int64Div || kind == CostClass::Int64Mul;
  return is_scalar(instruction) && !sequence ? CostClass::Scalar : kind;
}

Cost cost_of(const CostTable& table, const Instruction& instruction) {
  const CostClass kind = cost_class(instruction);
  Cost cost = table[static_cast<std::size_t>(kind)];
  if (kind == CostClass::Matrix) return scaled_for_matrix(cost, instruction);
  if (takes_two_passes(kind, instruction)) {
    cost.latency += cost.interval;
    cost.instructions *= 2;
    cost.interval *= 2;
  }
  return cost;
}

int flops_per_lane(const Instruction& instruction) {
  if (!is_float(instruction.type)) return 0;
  const int elements = name_of(instruction.type).ends_with("x2") ? 2 : 1;
  switch (instruction.opcode) {
    case Opcode::MatrixMad: return 2 * shape_of(instruction.mode).volume() / 32;
    case Opcode::Mad: return 2 * elements;
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Div: return elements;
    default: return 0;
  }
}

}  // namespace gpusim::isa
