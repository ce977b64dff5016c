// What a new row of the opcode table must be joined by.
#include <gtest/gtest.h>

#include "sim/exec/handlers.hpp"

namespace gpusim::sim::testing {
namespace {

constexpr std::size_t kMostOperands = 8;

bool runs_at_some_types(isa::Instruction instruction) {
  for (std::size_t type = 0; type < isa::kTypes.size(); ++type) {
    instruction.type = instruction.source_type = static_cast<isa::Type>(type);
    if (Op op; prepare_operation(op, instruction, best_host_simd())) return true;
  }
  return false;
}

bool has_handler(isa::Opcode opcode) {
  const std::string_view modes = info(opcode).modes;
  const isa::Mode mode =
      isa::find_name<isa::Mode>(isa::kModeNames, modes.substr(0, modes.find(' '))).value_or(isa::Mode::None);
  for (std::size_t results = 0; results <= kMostOperands; ++results) {
    for (std::size_t sources = 0; sources <= kMostOperands; ++sources) {
      if (!accepts_results(opcode, results) || !accepts_sources(opcode, sources)) continue;
      const std::vector registers(results, isa::Operand::physical(isa::Bank::Vector, 0));
      const std::vector constants(sources, isa::Operand::immediate(4));
      std::vector in_place = constants;
      if (sources > 0 && results > 0) in_place[0] = registers[0];
      const isa::Operation operation{.opcode = opcode, .mode = mode};
      if (runs_at_some_types(make_instruction(operation, registers, constants)) ||
          runs_at_some_types(make_instruction(operation, registers, in_place)))
        return true;
    }
  }
  return false;
}

TEST(Opcodes, EachHasAHandlerUnlessOnlyTheCompilerSeesIt) {
  for (std::size_t index = 0; index < isa::kOpcodes.size(); ++index) {
    const auto opcode = static_cast<isa::Opcode>(index);
    EXPECT_EQ(has_handler(opcode), info(opcode).effect != isa::Effect::Internal)
        << "'" << name_of(opcode) << "' needs a case in one of the files of sim/exec/ops";
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
