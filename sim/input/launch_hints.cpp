#include "sim/input/launch_hints.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>

#include "isa/ir/values.hpp"

namespace gpusim::sim {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;

// Larger numbers are no offset or rank on any GPU.
constexpr std::int64_t kSharedLimit = 1 << 20, kRankLimit = 16;

// A constant, or the constant part of an address in dynamic shared memory.
struct Known {
  std::int64_t number = 0;
  bool is_address = false;
};

// One pass in the order of the code, so a value in a loop counts as in its first turn.
class HintFinder {
 public:
  explicit HintFinder(const isa::Program& program) : program_(program) {}

  void see(const Instruction& instruction) {
    if (effect_of(instruction) != isa::Effect::Pure) note_addresses(instruction);
    note_ranks(instruction);
    const std::optional<Known> result = result_of(instruction);
    for_each_written(instruction, [&](isa::ValueId value) { values_[value] = result; });
  }

  LaunchHints hints;

 private:
  // The low word of a generic address is the shared one.
  std::optional<Known> known(const Operand& operand) const {
    const auto low = static_cast<std::int32_t>(operand.bits);
    if (operand.is_immediate()) return Known{low};
    if (operand.kind == isa::OperandKind::Variable && is_dynamic_shared(program_.variables[operand.index]))
      return Known{low, true};
    const auto found = operand.is_value() ? values_.find(operand.value()) : values_.end();
    return found == values_.end() ? std::nullopt : found->second;
  }

  std::optional<Known> result_of(const Instruction& instruction) const {
    if (is_one_of(instruction.opcode, {Opcode::Mov, Opcode::Convert, Opcode::Pack}))
      return known(instruction.sources[0]);
    if (!is_one_of(instruction.opcode, {Opcode::Add, Opcode::And, Opcode::Mad, Opcode::MadWide})) return std::nullopt;
    const Known a = known(instruction.sources.front()).value_or(Known());
    const Known b = known(instruction.sources.back()).value_or(Known());
    if (a.is_address == b.is_address) return std::nullopt;
    // A mask aligns an address, and a product is an index.
    return instruction.opcode == Opcode::Add ? Known{a.number + b.number, true} : a.is_address ? a : b;
  }

  void note_addresses(const Instruction& instruction) {
    for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
      const Known source = known(instruction.sources[i]).value_or(Known());
      const std::int64_t offset = source.number + (i == 0 && has_address(instruction.opcode) ? instruction.offset : 0);
      if (source.is_address && offset > hints.highest_shared_offset && offset < kSharedLimit)
        hints.highest_shared_offset = static_cast<std::uint32_t>(offset);
    }
  }

  void note_ranks(const Instruction& instruction) {
    const auto constant_at = [&](std::size_t index) -> std::uint32_t {
      const std::optional<Known> source =
          index < instruction.sources.size() ? known(instruction.sources[index]) : std::nullopt;
      return source && !source->is_address ? static_cast<std::uint16_t>(source->number) : 0;
    };
    std::uint32_t blocks = 0;
    if (instruction.opcode == Opcode::TensorLoad) blocks = std::bit_width(constant_at(3));
    if (instruction.opcode == Opcode::BulkLoad) blocks = std::bit_width(constant_at(4));
    if (instruction.opcode == Opcode::MapShared) blocks = constant_at(1) + 1;
    if (blocks <= kRankLimit) hints.cluster_blocks = std::max(hints.cluster_blocks, blocks);
  }

  const isa::Program& program_;
  std::map<isa::ValueId, std::optional<Known>> values_;
};

}  // namespace

LaunchHints launch_hints(const isa::Program& program, const isa::Function& kernel) {
  HintFinder finder(program);
  for_each_instruction(kernel, [&](const Instruction& instruction) { finder.see(instruction); });
  return finder.hints;
}

}  // namespace gpusim::sim
