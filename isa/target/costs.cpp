#include "isa/target/costs.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <variant>

#include "isa/ir/imported.hpp"
#include "isa/ir/wgmma.hpp"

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

CostClass sum_class(const Instruction& sum) { return is_float(sum.type) ? float_class(sum.type) : CostClass::IntAdd; }

CostClass product_class(const Instruction& product) {
  if (is_float(product.type)) return float_class(product.type);
  // Scaling by a power of two is a shift and an add, which issue as one.
  if (product.sources[1].is_immediate() && std::has_single_bit(product.sources[1].bits)) return CostClass::IntAdd;
  return is_wide(product.type) ? CostClass::Int64Mul : CostClass::IntMul;
}

CostClass wide_product_class(const Instruction& product) {
  return is_wide(product.type) ? CostClass::Int64Mul : CostClass::WideMul;
}

CostClass extreme_class(const Instruction& extreme) {
  return extreme.type == Type::F64 ? CostClass::F64 : CostClass::Logic;
}
CostClass test_class(const Instruction& test) { return test.type == Type::F64 ? CostClass::F64 : CostClass::Compare; }

bool is_approximate(const Instruction& function) { return function.flags.has(Flag::Approximate); }
bool flushes(const Instruction& function) {
  return function.flags.has(Flag::FlushToZero) || is_narrow_float(function.type);
}

// Every function of an f64 is a long sequence, but for its roughest form.
CostClass unless_f64(const Instruction& function, CostClass narrower) {
  if (function.type != Type::F64) return narrower;
  return is_approximate(function) && flushes(function) ? CostClass::Transcendental : CostClass::F64Div;
}

CostClass function_class(const Instruction& function) {
  return unless_f64(function, flushes(function) ? CostClass::Transcendental : CostClass::ScaledTranscendental);
}

CostClass root_class(const Instruction& root) {
  return is_approximate(root) ? function_class(root) : unless_f64(root, CostClass::F32Root);
}

CostClass sine_class(const Instruction& sine) { return unless_f64(sine, CostClass::TwoStepTranscendental); }
CostClass tanh_class(const Instruction& tanh) { return unless_f64(tanh, CostClass::Transcendental); }

CostClass quotient_class(const Instruction& quotient) {
  if (!is_float(quotient.type)) return is_wide(quotient.type) ? CostClass::Int64Div : CostClass::IntDiv;
  if (!is_approximate(quotient)) return unless_f64(quotient, CostClass::F32Div);
  return unless_f64(quotient, flushes(quotient) ? CostClass::TwoStepTranscendental : CostClass::ScaledTranscendental);
}

CostClass access_class(const Instruction& access) {
  if (access.space == Space::Shared) return CostClass::Shared;
  if (access.opcode == Opcode::Load && is_scalar(access)) return CostClass::ScalarLoad;
  return is_read_only(access.space) ? CostClass::Constant : CostClass::Global;
}

using CostRule = CostClass (*)(const Instruction&);

CostClass listed_class(const Instruction& instruction) {
  using enum CostClass;
  static constexpr auto kListed = std::to_array<std::variant<CostClass, CostRule>>({
#define GPUSIM_OPCODE(name, mnemonic, signature, effect, cost, ...) cost,
#include "isa/ir/opcodes.def"
#undef GPUSIM_OPCODE
  });
  const auto& listed = kListed[static_cast<std::size_t>(instruction.opcode)];
  const CostRule* rule = std::get_if<CostRule>(&listed);
  return rule != nullptr ? (*rule)(instruction) : std::get<CostClass>(listed);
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

// A form's passes follow from its rows. The class's figures are those of one 16 x 16 x 16 product on 64 lanes.
Cost scaled_for_wave_matrix(Cost cost, const Instruction& product) {
  constexpr int kReferenceRows = 16, kLanes = 2 * kWarpLanes;
  const MatrixShape shape = shape_of(product.mode);
  const Type input = product.source_type;
  const int rows = product.mode == Mode::W16N16K16 ? 2 * shape.rows : std::max(shape.rows, input == Type::F64 ? 8 : 4);
  const bool is_one_product = std::ssize(product.results) * kLanes == std::ptrdiff_t{shape.rows} * shape.columns;
  const bool is_slow = !is_one_product || input == Type::F32 || input == Type::F64;
  const int interval = std::max(1, cost.interval * rows * (is_slow ? cost.slow_forms : 1) / kReferenceRows);
  cost.latency += interval - cost.interval;
  cost.interval = interval;
  return cost;
}

// These work on one word at a time.
bool takes_two_passes(CostClass kind, const Instruction& instruction) {
  const bool by_word =
      kind <= CostClass::BitCount && kind != CostClass::Special && instruction.opcode != Opcode::WaveBallot;
  const bool pair =
      is_wide(instruction.type) || instruction.opcode == Opcode::Pack || instruction.opcode == Opcode::Unpack;
  // Widening writes one new word, since the allocator gives the low one the source's register where it can.
  return by_word && pair && instruction.opcode != Opcode::Convert;
}

}  // namespace

CostClass cost_class(const Instruction& instruction) {
  if (instruction.imported) return instruction.imported->cost;
  const CostClass kind = listed_class(instruction);
  if (kind >= CostClass::Matrix) return kind;
  if (!instruction.sources.empty() && instruction.sources[0].kind == OperandKind::Special) return CostClass::Special;
  const bool sequence = kind == CostClass::IntDiv || kind == CostClass::Int64Div || kind == CostClass::Int64Mul;
  return is_scalar(instruction) && !sequence ? CostClass::Scalar : kind;
}

Cost cost_of(const CostTable& table, const Instruction& instruction) {
  const CostClass kind = cost_class(instruction);
  Cost cost = table[static_cast<std::size_t>(kind)];
  if (kind == CostClass::Matrix && instruction.opcode == Opcode::MatrixMad) cost = scaled_for_matrix(cost, instruction);
  if (instruction.opcode == Opcode::WaveMatrixMad) cost = scaled_for_wave_matrix(cost, instruction);
  if (instruction.imported) {
    cost.instructions = std::min(cost.instructions, 1);
  } else if (takes_two_passes(kind, instruction)) {
    cost.latency += cost.interval;
    cost.instructions *= 2;
    cost.interval *= 2;
  }
  return cost;
}

int flops_per_lane(const Instruction& instruction) {
  if (instruction.imported) {
    const std::vector<Instruction>& steps = instruction.imported->steps;
    return std::transform_reduce(steps.begin(), steps.end(), 0, std::plus(), flops_per_lane);
  }
  if (!is_float(instruction.type)) return 0;
  if (instruction.opcode == Opcode::WaveMatrixMad)
    return 2 * shape_of(instruction.mode).depth * words_in(instruction.results) / (is_wide(instruction.type) ? 2 : 1);
  const int elements = name_of(instruction.type).ends_with("x2") ? 2 : 1;
  if (instruction.opcode == Opcode::MatrixMad) return 2 * shape_of(instruction.mode).volume() / kWarpLanes;
  if (is_wgmma(instruction.opcode))
    return 2 * wgmma_shape(instruction, instruction.results.size()).volume() / (kWarpgroupWarps * kWarpLanes);
  if (has_fact(instruction.opcode, Fact::TwoFlops)) return 2 * elements;
  return has_fact(instruction.opcode, Fact::OneFlop) ? elements : 0;
}

}  // namespace gpusim::isa
