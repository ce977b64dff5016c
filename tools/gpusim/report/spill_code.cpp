#include "tools/gpusim/report/spill_code.hpp"

#include <algorithm>
#include <array>

#include "isa/ir/imported.hpp"
#include "sim/analyse/rates.hpp"
#include "sim/exec/code.hpp"

namespace gpusim::report {
namespace {

// Indexed by SpillKind.
constexpr auto kSpillKindNames = std::to_array<std::string_view>({"memory", "registers", "recomputed"});

SpillKind kind_of(isa::SpillRoute route) {
  if (route == isa::SpillRoute::Recomputed) return SpillKind::Recomputed;
  return route == isa::SpillRoute::Scratch || route == isa::SpillRoute::Shared ? SpillKind::Memory
                                                                               : SpillKind::Registers;
}

struct SpillTally {
  std::uint64_t values = 0;
  std::uint64_t instructions = 0;
  std::uint64_t executed = 0;
};

}  // namespace

std::optional<SpillKind> spill_kind(const isa::Function& function, const isa::Instruction& instruction) {
  if (is_spill(instruction)) return SpillKind::Memory;
  if (instruction.spills.empty()) return std::nullopt;
  const bool recomputes = std::ranges::all_of(instruction.spills, [&](std::uint32_t entry) {
    return function.spills[entry].route == isa::SpillRoute::Recomputed;
  });
  return recomputes ? SpillKind::Recomputed : SpillKind::Registers;
}

sim::Record spill_code_record(const sim::Arch& arch, const sim::Result& result) {
  const isa::Program& program = result.build.compiled.program;
  std::array<SpillTally, kSpillKindNames.size()> tallies{};
  const auto tally = [&](SpillKind kind) -> SpillTally& { return tallies[static_cast<std::size_t>(kind)]; };
  bool only_agprs = arch.target.vector.agpr_file != isa::AgprFile::None;
  for (const isa::Function& function : program.functions) {
    for (const isa::SpilledValue& value : function.spills) {
      ++tally(kind_of(value.route)).values;
      if (value.route == isa::SpillRoute::Lane || value.route == isa::SpillRoute::Vector) only_agprs = false;
    }
  }

  const std::vector<sim::CodeOrigin> code = sim::code_origins(program);
  const std::vector<sim::InstructionCounters>& counters = result.timing.counters.instructions;
  std::uint64_t all_executed = 0;
  for (std::size_t pc = 0; pc < code.size(); ++pc) {
    const std::uint64_t executed = pc < counters.size() ? counters[pc].executions : 0;
    all_executed += executed;
    if (const auto kind = spill_kind(program.functions[code[pc].function], *code[pc].instruction)) {
      ++tally(*kind).instructions;
      tally(*kind).executed += executed;
    }
  }

  sim::Record kinds;
  for (std::size_t kind = 0; kind < tallies.size(); ++kind) {
    kinds.add(kSpillKindNames[kind], sim::Record()
                                         .add("values", tallies[kind].values)
                                         .add("instructions", tallies[kind].instructions)
                                         .add("executed_share", sim::share_of(tallies[kind].executed, all_executed)));
  }
  return sim::Record().add("spill_code", kinds).add("spill_registers", only_agprs ? "AGPRs" : "other registers");
}

}  // namespace gpusim::report
