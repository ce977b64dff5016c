#include "isa/ir/resources.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "isa/ir/values.hpp"

namespace gpusim::isa {
namespace {

std::set<std::uint32_t> indirect_targets(const Program& program) {
  std::set<std::uint32_t> targets;
  const auto note = [&](const Operand& operand) {
    if (operand.kind == OperandKind::Function) targets.insert(operand.index);
  };
  for (const Variable& variable : program.variables) {
    for (const Relocation& relocation : variable.relocations) note(relocation.target);
  }
  for (std::uint32_t index = 0; index < program.functions.size(); ++index) {
    if (program.allocated) targets.insert(index);
    for_each_instruction(program.functions[index], [&](const Instruction& instruction) {
      std::for_each(instruction.sources.begin() + (instruction.opcode == Opcode::Call ? 1 : 0),
                    instruction.sources.end(), note);
    });
  }
  std::erase_if(targets, [&](std::uint32_t index) { return program.functions[index].is_kernel; });
  return targets;
}

enum class Visit : std::uint8_t { New, Open, Done };

void add_callees(Program& program, const CallGraph& calls, std::vector<Visit>& visits, std::uint32_t index) {
  visits[index] = Visit::Open;
  Resources& own = program.functions[index].resources;
  own.stack_bytes = own.frame_bytes;
  own.recursive = false;
  for (const std::uint32_t callee : calls[index]) {
    if (visits[callee] == Visit::Open) {
      own.recursive = true;
      continue;
    }
    if (visits[callee] == Visit::New) add_callees(program, calls, visits, callee);
    const Resources& theirs = program.functions[callee].resources;
    own.stack_bytes = std::max(own.stack_bytes, own.frame_bytes + theirs.stack_bytes);
    own.recursive |= theirs.recursive;
    for (int bank = 0; bank < kBankCount; ++bank)
      own.registers[bank] = std::max(own.registers[bank], theirs.registers[bank]);
  }
  visits[index] = Visit::Done;
}

}  // namespace

CallGraph call_graph(const Program& program) {
  std::optional<std::set<std::uint32_t>> indirect;
  CallGraph graph;
  for (const Function& function : program.functions) {
    std::set<std::uint32_t> callees;
    for_each_instruction(function, [&](const Instruction& call) {
      if (call.opcode != Opcode::Call) return;
      if (is_direct_call(call)) return void(callees.insert(call.sources[0].index));
      if (!indirect) indirect = indirect_targets(program);
      callees.insert(indirect->begin(), indirect->end());
    });
    for (const std::uint32_t callee : callees) graph.add(callee);
    graph.close_list();
  }
  return graph;
}

void count_registers(Function& function) {
  Resources& resources = function.resources;
  resources.registers = {};
  const auto note = [&](const Operand& operand) {
    if (!operand.is_register()) return;
    std::uint32_t& count = resources.count(operand.bank);
    count = std::max(count, operand.index + operand.words());
  };
  for_each_instruction(function, [&](const Instruction& instruction) {
    std::ranges::for_each(instruction.results, note);
    std::ranges::for_each(instruction.sources, note);
    note(instruction.guard);
  });
}

void measure_resources(Program& program) {
  for (Function& function : program.functions) count_registers(function);
  const CallGraph calls = call_graph(program);
  std::vector<Visit> visits(program.functions.size());
  for (std::uint32_t index = 0; index < visits.size(); ++index) {
    if (visits[index] == Visit::New) add_callees(program, calls, visits, index);
  }
}

}  // namespace gpusim::isa
