#include "isa/opt/promote.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "isa/ir/address_space.hpp"
#include "isa/ir/values.hpp"
#include "isa/opt/enter_ssa.hpp"
#include "isa/opt/simplify.hpp"

namespace gpusim::isa {
namespace {

// A variable's address in local memory, plus a constant, which includes the window if the address is generic.
struct Pointer {
  std::uint32_t variable = 0;
  std::uint64_t offset = 0;
};

class Promoter {
 public:
  Promoter(const Program& program, Function& function) : program_(program), function_(function), pointers_(function) {}

  bool run() {
    for_each_instruction(function_, [&](const Instruction& instruction) {
      if (const std::optional<Pointer> pointer = derived(instruction))
        pointers_[instruction.results[0].value()] = pointer;
    });
    for_each_instruction(function_, [&](const Instruction& instruction) { classify(instruction); });
    std::erase_if(accessed_, [&](std::uint32_t variable) { return escaped_.contains(variable); });
    if (accessed_.empty()) return false;
    for (Block& block : function_.blocks) {
      for (Instruction& instruction : std::exchange(block.instructions, {})) {
        const std::optional<Pointer> place = accessed(instruction);
        if (place && accessed_.contains(place->variable)) {
          replace_access(instruction, *place, block.instructions);
        } else {
          block.instructions.push_back(std::move(instruction));
        }
      }
    }
    return true;
  }

 private:
  std::optional<Pointer> pointer_in(const Operand& operand) const {
    return operand.is_value() ? pointers_[operand.value()] : std::nullopt;
  }

  std::optional<Pointer> derived(const Instruction& instruction) const {
    if (effect_of(instruction) != Effect::Pure || instruction.flags.any()) return std::nullopt;
    const Operand& first = instruction.sources[0];
    if (first.kind == OperandKind::Variable) {
      return program_.variables[first.index].space == Space::Local ? std::optional(Pointer{first.index, first.bits})
                                                                   : std::nullopt;
    }
    std::optional<Pointer> pointer = pointer_in(first);
    const auto is_address_type = [](Type type) { return is_integer(type) && bits_of(type) >= 32; };
    const bool has_constant = instruction.sources.size() == 2 && instruction.sources[1].is_immediate();
    if (pointer && instruction.opcode == Opcode::Add && is_address_type(instruction.type) && has_constant) {
      pointer->offset += instruction.sources[1].bits;
    } else if (pointer && instruction.opcode == Opcode::Pack && has_constant) {
      pointer->offset += instruction.sources[1].bits << 32;
    } else if (instruction.opcode != Opcode::Convert || !is_address_type(instruction.type) ||
               !is_address_type(instruction.source_type)) {
      return std::nullopt;
    }
    if (pointer && instruction.results[0].width == Width::Word) pointer->offset &= 0xFFFF'FFFF;
    return pointer;
  }

  std::optional<Pointer> accessed(const Instruction& access) const {
    if (access.opcode != Opcode::Load && access.opcode != Opcode::Store) return std::nullopt;
    std::optional<Pointer> place = pointer_in(access.sources[0]);
    if (!place || (access.space != Space::Local && access.space != Space::Generic) || access.flags.has(Flag::Volatile))
      return std::nullopt;
    place->offset +=
        static_cast<std::uint64_t>(access.offset) - (access.space == Space::Generic ? window_base(Space::Local) : 0);
    if (access.space == Space::Local) place->offset &= 0xFFFF'FFFF;
    const std::uint64_t bytes = (access.results.size() + access.sources.size() - 1) * bytes_of(access.type);
    const std::uint64_t size = program_.variables[place->variable].bytes;
    return place->offset % bytes == 0 && place->offset < size && bytes <= size - place->offset ? place : std::nullopt;
  }

  void classify(const Instruction& instruction) {
    const std::optional<Pointer> place = accessed(instruction);
    if (place) accessed_.insert(place->variable);
    for (std::size_t i = place || derived(instruction) ? 1 : 0; i < instruction.sources.size(); ++i) {
      if (const std::optional<Pointer> pointer = pointer_in(instruction.sources[i])) escaped_.insert(pointer->variable);
    }
  }

  Operand word_at(std::uint32_t variable, std::uint64_t offset) {
    offset -= offset % 4;
    Operand& word = words_[{variable, offset}];
    if (word.is_none())
      word = function_.new_value(Width::Word, program_.variables[variable].name + "+" + std::to_string(offset));
    return word;
  }

  Instruction move_element(const Instruction& access, const Operand& element, std::uint32_t variable,
                           std::uint64_t offset) {
    const bool loads = access.opcode == Opcode::Load;
    const int bits = bits_of(access.type);
    std::vector<Operand> words{word_at(variable, offset)};
    if (bits < 32) {
      const Operand first = Operand::immediate(offset % 4 * 8);
      if (!loads)
        return make_instruction({Opcode::BitInsert, Type::B32}, words,
                                {element, words[0], first, Operand::immediate(bits)});
      return make_instruction({Opcode::BitExtract, is_signed(access.type) ? Type::I32 : Type::U32}, {element},
                              {words[0], first, Operand::immediate(bits)});
    }
    if (bits == 64) words.push_back(word_at(variable, offset + 4));
    const Operation move =
        bits == 32 ? Operation{Opcode::Mov, Type::B32} : Operation{loads ? Opcode::Pack : Opcode::Unpack};
    return loads ? make_instruction(move, {element}, words) : make_instruction(move, words, {element});
  }

  void replace_access(const Instruction& access, Pointer place, std::vector<Instruction>& out) {
    for (Operand element :
         access.opcode == Opcode::Load ? std::span(access.results) : std::span(access.sources).subspan(1)) {
      element.joined = false;
      out.emplace_back(move_element(access, element, place.variable, place.offset)).location = access.location;
      place.offset += bytes_of(access.type);
    }
  }

  const Program& program_;
  Function& function_;
  ValueMap<std::optional<Pointer>> pointers_;
  std::set<std::uint32_t> accessed_;
  std::set<std::uint32_t> escaped_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Operand> words_;
};

}  // namespace

// A pointer that was kept in a promoted variable may let another variable be promoted next.
void promote_locals(const Program& program, Function& function) {
  if (std::ranges::none_of(program.variables, [](const Variable& one) { return one.space == Space::Local; })) return;
  while (Promoter(program, function).run()) {
    enter_ssa(function);
    simplify(function);
  }
}

}  // namespace gpusim::isa
