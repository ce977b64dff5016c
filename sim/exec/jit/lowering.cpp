#include "sim/exec/jit/lowering.hpp"

#include <algorithm>

#include "isa/ir/imported.hpp"
#include "sim/exec/jit/lower_floats.hpp"
#include "sim/exec/jit/lower_integers.hpp"
#include "sim/exec/ops/move.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

std::optional<Lanes> truth_result(Opcode opcode, Lanes a, Lanes b, Lanes c) {
  switch (opcode) {
    case Opcode::Mov: return a;
    case Opcode::Select: return a.select(b, c);
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::Not: return ~a;
    default: return std::nullopt;
  }
}

bool lower_truths(RowValues& rows, const Op& op) {
  const std::optional<Lanes> result = truth_result(op.operation.opcode, rows.truth(op.sources[0]),
                                                   rows.truth(op.sources[1]), rows.truth(op.sources[2]));
  if (result) rows.set_truth(op.results[0], *result);
  return result.has_value();
}

void lower_move(RowValues& rows, const Op& op) {
  const LanePairs a = rows.pairs(op.sources[0]), b = rows.pairs(op.sources[1]), c = rows.pairs(op.sources[2]);
  const Opcode opcode = op.operation.opcode;
  if (opcode == Opcode::Pack) return rows.set_pairs(op.results[0], {a.low, b.low});
  if (opcode == Opcode::Unpack) {
    rows.set_word(op.results[0], a.low);
    return rows.set_word(op.results[1], a.high);
  }
  const Lanes condition = rows.truth(op.sources[0]);
  const LanePairs result =
      opcode == Opcode::Mov ? a : LanePairs{condition.select(b.low, c.low), condition.select(b.high, c.high)};
  bits_of(op.operation.type) == 64 ? rows.set_pairs(op.results[0], result) : rows.set_word(op.results[0], result.low);
}

bool lower_operation(RowValues& rows, const Op& op, const isa::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::Mov && instruction.sources[0].kind == isa::OperandKind::Special) return false;
  if (instruction.type == isa::Type::Pred || (opcode == Opcode::Mov && moves_predicate(instruction)))
    return lower_truths(rows, op);
  if (opcode == Opcode::Convert) return lower_conversion(rows, op);
  if (!is_one_of(opcode, {Opcode::Mov, Opcode::Select, Opcode::Pack, Opcode::Unpack}))
    return lower_integers(rows, op) || lower_floats(rows, op);
  lower_move(rows, op);
  return true;
}

// Idle lanes hold anything while a graph runs, so nothing may pass from the lanes to the wave. And a second warp would
// see what the first has written for the wave.
bool keeps_to_its_lanes(const Op& op, const Code& code, std::uint32_t warps) {
  const auto writes = [&](Area area) {
    return std::ranges::any_of(op.results, [&](RowRef ref) { return ref.area == area && ref != code.discarded; });
  };
  if (op.masking == Masking::Exec || op.masking == Masking::Guarded) return !writes(Area::PerWave);
  return op.masking == Masking::Scalar && warps == 1 && !writes(Area::PerLane) &&
         std::ranges::count(op.sources, Area::PerLane, &RowRef::area) == 0;
}

}  // namespace

bool lower_instruction(RowValues& rows, const Code& code, std::uint32_t pc, std::uint32_t warps) {
  const Op& op = code.ops[pc];
  const isa::Instruction& instruction = code.instruction(pc);
  const bool is_checked = (!code.flight_checks.empty() && code.flight_checks[pc].run != nullptr) ||
                          (instruction.imported && !instruction.imported->unwaited.empty());
  if (is_checked) return false;
  const auto lower_step = [&](const Op& step, const isa::Instruction& own, std::optional<Lanes> guard) {
    if (step.inner != nullptr || !keeps_to_its_lanes(step, code, warps)) return false;
    if (guard && step.masking == Masking::Scalar) return false;
    if (step.masking == Masking::Guarded) guard = guard ? *guard & rows.truth(step.guard) : rows.truth(step.guard);
    rows.set_guard(guard);
    return lower_operation(rows, step, own);
  };
  if (op.steps.empty()) return lower_step(op, instruction, std::nullopt);
  const std::optional<Lanes> guard =
      op.masking == Masking::Guarded ? std::optional(rows.truth(op.guard)) : std::nullopt;
  for (std::size_t i = 0; i < op.steps.size(); ++i) {
    if (!lower_step(op.steps[i], instruction.imported->steps[i], guard)) return false;
  }
  return true;
}

}  // namespace gpusim::sim
