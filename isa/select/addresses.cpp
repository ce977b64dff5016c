#include "isa/select/addresses.hpp"

#include <algorithm>

#include "isa/ir/address_space.hpp"
#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {
namespace {

// An access encodes a signed offset of 24 bits.
constexpr std::int64_t kLargestOffset = (1 << 23) - 1;
constexpr int kAddressSearchDepth = 6;

bool is_plain_add(const Instruction* instruction) {
  return instruction != nullptr && instruction->opcode == Opcode::Add && is_plain_integer(*instruction) &&
         bits_of(instruction->type) >= 32;
}

// The sum of the constants that were added to make a generic address. Its high bits tell which space's window it is in.
std::uint64_t constant_part(const Rewriter& rewriter, const Operand& address, int depth) {
  if (address.is_immediate()) return address.bits;
  const Instruction* from = rewriter.definition(address);
  if (from == nullptr || depth == 0) return 0;
  if (from->opcode == Opcode::MadWide || from->opcode == Opcode::Mad)
    return constant_part(rewriter, from->sources[2], depth - 1);
  if (!is_plain_add(from)) return 0;
  return constant_part(rewriter, from->sources[0], depth - 1) + constant_part(rewriter, from->sources[1], depth - 1);
}

void infer_space(Rewriter& rewriter, Instruction& access) {
  const Space space = space_of_generic(constant_part(rewriter, access.sources[0], kAddressSearchDepth));
  const bool allowed =
      space == Space::Shared || (space == Space::Local && !is_atomic(access.opcode)) || access.opcode == Opcode::Load;
  if (space == Space::Global || !allowed) return;
  access.space = space;
  access.sources[0] = rewriter.low_word(access.sources[0]);
}

struct Displaced {
  Operand base;
  std::int64_t offset = 0;
};

// Splits off a constant term. In 32 bits, where arithmetic wraps as addresses do, it is also taken out of products.
Displaced split_constant(Rewriter& rewriter, const Operand& address, int depth) {
  const Instruction* from = rewriter.definition(address);
  if (from == nullptr || depth == 0 || !is_plain_integer(*from) || bits_of(from->type) < 32) return {address};
  const SourceList sources = from->sources;
  const Operation operation = *from;
  const bool is_word = address.width == Width::Word;
  const auto constant = [&](const Operand& term) {
    return is_word ? static_cast<std::int32_t>(term.bits) : static_cast<std::int64_t>(term.bits);
  };
  if (is_plain_add(from) && sources[1].is_immediate()) return {sources[0], constant(sources[1])};
  if (!is_word || operation.opcode != Opcode::Mad || !sources[1].is_immediate()) return {address};
  const Displaced index = split_constant(rewriter, sources[0], depth - 1);
  const Displaced base = sources[2].is_immediate() ? Displaced{Operand::immediate(0), constant(sources[2])}
                                                   : split_constant(rewriter, sources[2], depth - 1);
  const auto offset = static_cast<std::int32_t>(index.offset * constant(sources[1]) + base.offset);
  return offset == 0 ? Displaced{address}
                     : Displaced{rewriter.build(operation, {index.base, sources[1], base.base}), offset};
}

void fold_offset(Rewriter& rewriter, Instruction& access) {
  const Displaced split = split_constant(rewriter, access.sources[0], kAddressSearchDepth);
  const auto fits = [](std::int64_t offset) { return offset >= -kLargestOffset && offset <= kLargestOffset; };
  if (split.offset == 0 || !fits(split.offset) || !fits(split.offset + access.offset)) return;
  access.sources[0] = split.base;
  access.offset += static_cast<std::int32_t>(split.offset);
}

bool is_past_parameters(const Function& function, std::uint64_t address) {
  return function.is_kernel && std::ranges::all_of(function.parameters, [&](const Parameter& parameter) {
           return address >= parameter.offset + parameter.bytes;
         });
}

bool make_operands(Rewriter& rewriter, const Function& function, const Instruction& load) {
  const bool fixed = is_read_only(load.space) && load.sources[0].is_immediate();
  if (load.opcode != Opcode::Load || !fixed || bits_of(load.type) < 32 || !load.kept.empty()) return false;
  std::uint64_t address = static_cast<std::uint32_t>(load.sources[0].bits + load.offset);
  // A bad address stays a load, and faults as one.
  if (address % bytes_of(load.type) != 0 || address + load.results.size() * bytes_of(load.type) > kConstantBytes)
    return false;
  if (load.space == Space::Param && is_past_parameters(function, address)) return false;
  for (const Operand& result : load.results) {
    rewriter.replace(result, Operand::constant(load.space, address, result.width));
    address += bytes_of(load.type);
  }
  return true;
}

}  // namespace

void select_addresses(Function& function, const Traits& traits) {
  const auto select = [&](Rewriter& rewriter, Instruction& instruction) {
    if (!has_address(instruction.opcode)) return false;
    if (instruction.space == Space::Generic) infer_space(rewriter, instruction);
    fold_offset(rewriter, instruction);
    return traits.constant_operands && make_operands(rewriter, function, instruction);
  };
  Rewriter::run(function, select, Rewriter::Uses::Uncounted);
}

}  // namespace gpusim::isa
