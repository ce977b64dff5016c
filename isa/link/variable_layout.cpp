#include "isa/link/variable_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "isa/ir/address_space.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa {
namespace {

constexpr std::uint64_t kGlobalAlignment = 256;
constexpr std::uint64_t kDynamicSharedAlignment = 16;
constexpr std::uint64_t kMostSharedBytes = std::uint64_t{1} << 30;

void append(Variable& variable, std::uint64_t& end, std::uint64_t alignment = 1) {
  variable.address = round_up(end, std::max<std::uint64_t>(variable.alignment, alignment));
  end = variable.address + variable.bytes;
}

// Blames the variable that no longer fits. `user` is the function whose variables they are, if they are one function's.
void require_room(const Program& program, const Function* user, const Variable& last, std::uint64_t bytes,
                  std::uint64_t limit) {
  if (bytes <= limit) return;
  throw error_at(
      program, last.location.line != 0 || user == nullptr ? last.location : user->location,
      fmt::format("with '{}', the {} variables{} take {} bytes; the limit is {}", plain_name(last.name),
                  name_of(last.space), user == nullptr ? "" : " of '" + plain_name(user->name) + "'", bytes, limit));
}

void place_module_variables(Program& program, const Function* user, const SymbolBases& bases) {
  std::uint64_t global = bases.variables, constant = 0;
  for (Variable& variable : program.variables) {
    if (variable.is_extern) continue;
    const auto pinned = bases.pinned.find(variable.name);
    if (variable.space == Space::Global && pinned != bases.pinned.end()) variable.address = pinned->second;
    if (variable.space == Space::Global && pinned == bases.pinned.end()) append(variable, global, kGlobalAlignment);
    if (variable.space == Space::Constant) append(variable, constant);
    require_room(program, user, variable, global - kGlobalVariableBase, kBufferBase - kGlobalVariableBase);
    require_room(program, user, variable, constant, kConstantBytes);
  }
}

void place_shared_variables(Program& program, Function& kernel) {
  std::uint64_t shared = 0;
  std::uint64_t dynamic_alignment = 1;
  for (Variable& variable : program.variables) {
    if (variable.space == Space::Shared && !variable.is_extern) append(variable, shared);
    if (variable.is_extern)
      dynamic_alignment = std::max<std::uint64_t>({dynamic_alignment, variable.alignment, kDynamicSharedAlignment});
    require_room(program, &kernel, variable, round_up(shared, dynamic_alignment), kMostSharedBytes);
  }
  shared = round_up(shared, dynamic_alignment);
  for (Variable& variable : program.variables) variable.address = variable.is_extern ? shared : variable.address;
  kernel.resources.shared_bytes = shared;
}

std::uint64_t address_of(const Program& program, const Operand& symbol) {
  return symbol.kind == OperandKind::Function ? address_of_function(program, symbol.index)
                                              : program.variables[symbol.index].address + symbol.bits;
}

void relocate(const Program& program, Variable& variable) {
  for (const Relocation& relocation : variable.relocations) {
    const Operand& target = relocation.target;
    const std::uint64_t address =
        address_of(program, target) +
        (target.kind == OperandKind::Variable ? window_base(program.variables[target.index].space) : 0);
    variable.initial.resize(std::max<std::size_t>(variable.initial.size(), relocation.offset + 8));
    for (int byte = 0; byte < 8; ++byte) variable.initial[relocation.offset + byte] = address >> 8 * byte & 0xFF;
  }
}

Operand local_address(Function& function, std::uint64_t offset, Width width, SourceLocation location,
                      std::vector<Instruction>& out) {
  const Operand word = function.new_value(Width::Word);
  out.push_back(make_instruction(
      {Opcode::Add, Type::U32}, {word},
      {function.is_kernel ? Operand::immediate(0) : Operand::of(Special::Frame), Operand::immediate(offset)},
      location));
  if (width == Width::Word) return word;
  return out
      .emplace_back(
          make_instruction({Opcode::Pack}, {function.new_value(Width::Pair)}, {word, Operand::immediate(0)}, location))
      .results[0];
}

}  // namespace

void lay_out_module_variables(Program& program, const SymbolBases& bases) {
  place_module_variables(program, nullptr, bases);
  for (Variable& variable : program.variables) relocate(program, variable);
}

void lay_out_variables(Program& program) {
  Function& kernel = program.functions[0];
  if (!program.is_placed) place_module_variables(program, &kernel, {});
  place_shared_variables(program, kernel);
  for (Variable& variable : program.variables) {
    relocate(program, variable);
    variable.relocations.clear();
  }
}

void lay_out_frame(const Program& program, Function& function) {
  std::uint64_t frame = 0;
  std::map<std::uint32_t, Variable> placed;
  for (Block& block : function.blocks) {
    edit_code(block.instructions, [&](Instruction& instruction, std::vector<Instruction>& ahead) {
      for (Operand& source : instruction.sources) {
        if (source.kind != OperandKind::Variable || program.variables[source.index].space != Space::Local) continue;
        const auto [entry, is_new] = placed.try_emplace(source.index, program.variables[source.index]);
        if (is_new) append(entry->second, frame);
        require_room(program, &function, entry->second, frame, kMaxStackBytes);
        source =
            local_address(function, entry->second.address + source.bits, source.width, instruction.location, ahead);
      }
      return true;
    });
  }
  function.resources.frame_bytes = function.resources.array_bytes = round_up(frame, 4);
}

void resolve_symbols(const Program& program, Function& function) {
  for_each_instruction(function, [&](Instruction& instruction) {
    for (Operand& source : std::span(instruction.sources).subspan(instruction.opcode == Opcode::Call ? 1 : 0)) {
      if (source.is_symbol()) source = Operand::immediate(address_of(program, source), source.width);
    }
  });
}

}  // namespace gpusim::isa
