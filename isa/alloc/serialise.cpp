#include "isa/alloc/serialise.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "isa/analysis/in_flight.hpp"
#include "isa/ir/wgmma.hpp"

namespace gpusim::isa {
namespace {

// Whether any of the operands lies in that many registers from `first`.
bool overlaps(std::span<const Operand> operands, const Operand& first, std::size_t count) {
  return std::ranges::any_of(operands, [&](const Operand& operand) {
    return operand.is_register() && operand.bank == Bank::Vector && operand.index < first.index + count &&
           first.index < operand.index + operand.words();
  });
}

bool conflicts(const Instruction& instruction, const Instruction& product) {
  if (instruction.opcode == Opcode::Touch) return false;
  if (is_one_of(instruction.opcode, {Opcode::Call, Opcode::Return})) return true;
  const auto in_accumulators = [&](std::span<const Operand> operands) {
    return overlaps(operands, product.results[0], product.results.size());
  };
  // A wgmma may go on with the very same accumulators.
  if (is_wgmma(instruction.opcode) && instruction.results == product.results && instruction.type == product.type)
    return in_accumulators(std::span(instruction.sources).first(wgmma_c_source(instruction)));
  return in_accumulators(instruction.sources) || in_accumulators(instruction.results) ||
         std::ranges::any_of(late_sources(product),
                             [&](const Operand& source) { return overlaps(instruction.results, source, 1); });
}

// A commit and a wait can only stand where the whole warpgroup comes.
bool is_for_whole_warpgroup(const Block& block) {
  return std::ranges::any_of(block.instructions, [](const Instruction& instruction) {
    return has_fact(instruction.opcode, Fact::Warpgroups) && instruction.opcode != Opcode::Touch;
  });
}

struct Conflict {
  BlockId block;  // of the wait
  std::size_t position;
  Serialisation cause;
};

// One within an iteration comes before one round a loop, which the wait for the former may well settle.
std::optional<Conflict> find_conflict(const Function& function, const BlockMap<InFlight>& at_entry) {
  std::optional<Conflict> round_loop;
  for (const BlockId id : function.blocks.ids()) {
    const std::vector<Instruction>& code = function.blocks[id].instructions;
    InFlight state = at_entry[id];
    for (std::size_t at = 0; at < code.size(); state.step(code[at++], id)) {
      for (const InFlight::Product& product : state.products()) {
        const bool is_earlier = product.block == id ? product.instruction < &code[at] : product.block < id;
        if ((round_loop && !is_earlier) || !conflicts(code[at], *product.instruction)) continue;
        Conflict found{id, at, {code[at].location, code[at].opcode}};
        if (!is_for_whole_warpgroup(function.blocks[id]))
          found = {product.block, function.blocks[product.block].instructions.size() - 1, found.cause};
        if (is_earlier) return found;
        round_loop = found;
      }
    }
  }
  return round_loop;
}

void wait_for_all(Function& function, const Conflict& conflict, InFlight state) {
  std::vector<Instruction>& code = function.blocks[conflict.block].instructions;
  for (std::size_t at = 0; at < conflict.position; ++at) state.step(code[at], conflict.block);
  const bool has_open_group = std::ranges::count(state.products(), 0, &InFlight::Product::age) != 0;
  const SourceLocation location = code[conflict.position].location;
  const auto wait = code.insert(code.begin() + static_cast<std::ptrdiff_t>(conflict.position),
                                make_instruction({Opcode::WgmmaWait}, {}, {Operand::immediate(0)}, location));
  if (has_open_group) code.insert(wait, make_instruction({Opcode::WgmmaCommit}, {}, {}, location));
}

}  // namespace

std::vector<Serialisation> serialise_wgmmas(Function& function) {
  std::vector<Serialisation> causes;
  while (true) {
    const BlockMap<InFlight> at_entry = flow_forward<InFlight>(function);
    const std::optional<Conflict> conflict = find_conflict(function, at_entry);
    if (!conflict) return causes;
    wait_for_all(function, *conflict, at_entry[conflict->block]);
    causes.push_back(conflict->cause);
  }
}

}  // namespace gpusim::isa
