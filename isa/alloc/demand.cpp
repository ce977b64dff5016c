#include "isa/alloc/demand.hpp"

#include <utility>

#include "isa/analysis/liveness.hpp"
#include "isa/analysis/roles.hpp"
#include "isa/ir/tuples.hpp"
#include "isa/ir/wgmma.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::isa {
namespace {

bool is_in(const Function& function, const Operand& operand, Bank bank) {
  return operand.is_value() && is_in_bank(function, operand.value(), bank);
}

// The sums are the results. These are padded to where a fragment of a can follow them.
int registers_for_wgmma(const Function& function, const Instruction& product) {
  int words = round_up(static_cast<int>(product.results.size()), kWgmmaRegistersOfA);
  for (const Operand& source : std::span(product.sources).first(wgmma_c_source(product)))
    words += is_in(function, source, Bank::Vector) ? source.words() : 0;
  return round_up(words, 2);
}

int registers_for(const Function& function, const Instruction& instruction, Bank bank) {
  if (is_wgmma(instruction.opcode) && bank == Bank::Vector) return registers_for_wgmma(function, instruction);
  int read = 0;
  int written = 0;
  bool has_tuple = false;
  const auto count = [&](const Operand& operand, int& words) {
    if (!is_in(function, operand, bank)) return;
    words += operand.words();
    has_tuple |= operand.joined || operand.words() > 1;
  };
  for (const Operand& source : instruction.sources) count(source, read);
  count(instruction.guard, read);
  for (const Operand& result : instruction.results) count(result, written);
  // Part of a source tuple may stay live, so a result cannot count on reusing its registers.
  const bool shares = instruction.kept.empty() && (!has_tuple || instruction.opcode == Opcode::Call);
  const int words = shares ? std::max(read, written) : read + written;
  return has_tuple ? round_up(words, 2) : words;
}

const Tuple& append_tuple(Tuples& tuples, std::span<const Operand> operands, bool is_fixed) {
  Tuple& tuple = tuples.emplace_back();
  for (const Operand& operand : operands)
    for_each_value(operand, [&](ValueId value) { tuple.values.push_back(value); });
  tuple.is_fixed = is_fixed;
  return tuple;
}

void allow_for(const Function& function, const Instruction& instruction, Bank bank, LeastRegisters& least) {
  const int count = registers_for(function, instruction, bank);
  if (count > least.count)
    least = {count, instruction.location.line != 0 ? instruction.location : function.location, instruction};
}

}  // namespace

Demand demand_of(const Function& function, const Instruction& instruction, Bank bank) {
  Demand demand;
  for_each_tuple(instruction.results, [&](std::span<const Operand> operands) {
    if (!is_in(function, operands[0], bank)) return;
    const Tuple& tuple =
        append_tuple(instruction.kept.empty() ? demand.written : demand.read, operands, has_fixed_results(instruction));
    if (!instruction.kept.empty()) demand.kept.insert(demand.kept.end(), tuple.values.begin(), tuple.values.end());
  });
  // A lone operand is read wherever its tuple lies, so tuples come first.
  for (const bool lone : {false, true}) {
    const auto add = [&](std::span<const Operand> operands) {
      if ((operands.size() == 1 && !operands[0].is_split_pair()) != lone) return;
      if (!is_in(function, operands[0], bank) || contains(demand.read, operands[0].value())) return;
      const bool is_callee = instruction.opcode == Opcode::Call && operands.data() == instruction.sources.data();
      append_tuple(demand.read, operands, has_fixed_sources(instruction) && !is_callee);
    };
    for_each_tuple(instruction.sources, add);
    add({&instruction.guard, 1});
  }
  return demand;
}

LeastRegisters least_registers(const Function& function, BankAnalyses& analyses) {
  LeastRegisters least{0, function.location};
  const Occurrences& occurrences = analyses.occurrences();
  for_each_sighting(occurrences, [&](const Sighting& seen) {
    const bool surely_fits = seen.outline.has_lone_operands && !is_wgmma(seen.outline.opcode) &&
                             std::cmp_less_equal(std::max(seen.read.size(), seen.written.size()), least.count);
    if (!surely_fits) allow_for(function, instruction_of(function, seen), analyses.bank(), least);
  });
  return least;
}

LeastRegisters least_vectors_under(const Function& function, const Instruction* role) {
  LeastRegisters least{0, role != nullptr ? role->location : function.location};
  for_each_under_budget(function, role,
                        [&](const Instruction& instruction) { allow_for(function, instruction, Bank::Vector, least); });
  return least;
}

}  // namespace gpusim::isa
