#include "tests/support/random/evaluate.hpp"

#include "isa/support/error.hpp"
#include "sim/exec/handlers.hpp"
#include "sim/exec/wave.hpp"

namespace gpusim::sim {

std::array<std::uint64_t, 2> evaluate(const isa::Instruction& instruction, std::span<const std::uint64_t> sources) {
  static const HostSimd simd = best_host_simd();
  if (instruction.opcode == isa::Opcode::Mov && instruction.sources[0].kind == isa::OperandKind::Special) {
    return {sources[0], 0};
  }
  Op op;
  if (effect_of(instruction) != isa::Effect::Pure || !prepare_operation(op, instruction, simd)) {
    throw InternalError("cannot evaluate " + mnemonic(instruction));
  }

  // A wave with a pair of rows for each operand, of which one lane matters.
  std::array<Row, 2 * (op.sources.size() + op.results.size())> rows{};
  Wave wave;
  wave.areas[0][0] = rows[0].lanes.data();
  const auto pair = [](std::size_t index) {
    return RowRef{static_cast<std::uint32_t>(2 * index * kWarpLanes), Area::PerLane};
  };
  for (std::size_t i = 0; i < op.sources.size(); ++i) {
    const bool given = i < sources.size();
    const std::uint64_t value = given ? sources[i] : omitted_source(instruction, i);
    op.sources[i] = as_source(pair(i), given ? instruction.sources[i] : isa::Operand{}, source_type(instruction, i));
    wave.word(pair(i), 0) = static_cast<std::uint32_t>(value);
    wave.word(pair(i).next(), 0) = static_cast<std::uint32_t>(value >> 32);
  }
  op.results = {pair(op.sources.size()), pair(op.sources.size() + 1)};
  op.run(op, wave, 1);
  return {wave.pair(op.results[0], 0), wave.pair(op.results[1], 0)};
}

}  // namespace gpusim::sim
