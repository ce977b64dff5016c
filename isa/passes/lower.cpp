#include "isa/passes/lower.hpp"

#include <fmt/core.h>

#include "isa/ir/values.hpp"
#include "isa/passes/predicate.hpp"
#include "isa/passes/select.hpp"
#include "isa/passes/sink.hpp"
#include "isa/passes/unroll.hpp"
#include "isa/support/error.hpp"

namespace gpusim::isa {
namespace {

bool names_a_barrier(const Instruction& instruction) {
  if (instruction.opcode == Opcode::BarrierArrive) return true;
  if (instruction.opcode != Opcode::Barrier && instruction.opcode != Opcode::BarrierReduce) return false;
  const std::size_t id = instruction.opcode == Opcode::Barrier ? 0 : 1;
  return instruction.sources.size() > id + 1 ||
         (instruction.sources.size() > id && !instruction.sources[id].is_immediate());
}

std::string_view missing_hardware(const Instruction& instruction, const Traits& traits) {
  if (!traits.named_barriers && names_a_barrier(instruction)) return "named barriers";
  if (!traits.samplers && instruction.opcode == Opcode::Texture) return "texture samplers";
  return !traits.matrix_unit && instruction.opcode == Opcode::MatrixMad ? "a matrix unit" : "";
}

}  // namespace

void require_hardware(const Program& program, const Function& function, const Target& target) {
  for_each_instruction(function, [&](const Instruction& instruction) {
    const std::string_view missing = missing_hardware(instruction, target.traits);
    if (missing.empty()) return;
    throw InputError(fmt::format("{}: '{}' needs {}, which {} does not have", describe(program, instruction.location),
                                 name_of(instruction.opcode), missing, target.name));
  });
}

void lower(Function& function, const Target& target, const Mechanisms& mechanisms, const BankRules& banks,
           const AfterPass& after_pass) {
  const Traits& traits = target.traits;
  select_addresses(function, traits);
  after_pass("simplify", function);
  if (mechanisms.fusion) fuse_arithmetic(function);
  expand_division(function);
  if (mechanisms.predication) predicate_branches(function, traits, mechanisms.habits);
  after_pass("predicate", function);
  unroll_loops(function, mechanisms);
  after_pass("unroll", function);
  narrow_pairs(function);
  // Narrowing brings 32-bit offsets to light.
  select_addresses(function, traits);
  if (mechanisms.fusion) fuse_words(function, traits);
  split_pairs(function);
  after_pass("select", function);
  choose_banks(function, target, banks);
  legalise(function, traits);
  after_pass("banks", function);
  if (mechanisms.sinking) sink_values(function);
  after_pass("sink", function);
}

}  // namespace gpusim::isa
