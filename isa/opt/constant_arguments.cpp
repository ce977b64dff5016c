#include "isa/opt/constant_arguments.hpp"

#include <map>

#include "isa/analysis/call_order.hpp"
#include "isa/analysis/liveness.hpp"

namespace gpusim::isa {

void propagate_constant_arguments(Program& program) {
  const std::vector<bool> internal = find_internal_functions(program);
  // By callee and argument. An operand of no kind stands for one that varies.
  std::map<std::pair<std::uint32_t, std::size_t>, Operand> constants;
  for (const Function& caller : program.functions) {
    ValueMap<int> writes(caller);
    ValueMap<Operand> known(caller);
    for_each_instruction(caller, [&](const Instruction& instruction) {
      for_each_written(instruction, [&](ValueId value) {
        const Operand source = is_plain_move(instruction) ? instruction.sources[0] : Operand{};
        known[value] = ++writes[value] == 1 && source.is_immediate() ? source : Operand{};
      });
    });
    const Liveness liveness = compute_liveness(caller, [&](ValueId value) { return !known[value].is_none(); });
    for (const ValueId value : liveness.in[kEntryBlock]) known[value] = {};
    for_each_instruction(caller, [&](const Instruction& call) {
      for (std::size_t i = 1; is_direct_call(call) && i < call.sources.size(); ++i) {
        const Operand& given = call.sources[i];
        const Operand argument = given.is_immediate()                ? given
                                 : given.is_value() && !given.negate ? known[given.value()]
                                                                     : Operand{};
        Operand& constant = constants.try_emplace({call.sources[0].index, i - 1}, argument).first->second;
        if (constant != argument) constant = {};
      }
    });
  }
  for (const auto& [place, constant] : constants) {
    if (!internal[place.first] || constant.is_none()) continue;
    std::vector<Instruction>& entry = program.functions[place.first].blocks[kEntryBlock].instructions;
    entry.insert(entry.begin() + 1, make_copy(entry[0].results[place.second], constant, entry[0].location));
  }
}

}  // namespace gpusim::isa
