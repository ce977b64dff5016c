#include "isa/front/text/operand_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "isa/front/text/expression.hpp"
#include "isa/ir/constant_nans.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::text {
namespace {

constexpr std::int64_t kLastRegister = 1023;

enum class OperandRole : std::uint8_t { Result, Source };

struct RegisterRange {
  Bank bank;
  std::uint32_t first;
  std::uint32_t count;
};

// `v7` or `v[4:7]`.
RegisterRange parse_registers(Cursor& cursor) {
  const Token& token = cursor.expect(TokenKind::Word, "a register");
  for (int index = 0; index < kBankCount; ++index) {
    const auto bank = static_cast<Bank>(index);
    if (!lower_case(token.text).starts_with(letter_of(bank))) continue;
    if (token.text.size() == 1 && cursor.accept("[")) {
      const std::int64_t first = parse_whole(cursor, "a register's number", 0, kLastRegister);
      const std::int64_t last =
          cursor.accept(":") ? parse_whole(cursor, "the last register", first, kLastRegister) : first;
      cursor.expect("]");
      return {bank, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last - first + 1)};
    }
    const auto number = parse_integer(token.text.substr(1));
    if (number && *number <= kLastRegister) return {bank, static_cast<std::uint32_t>(*number), 1};
  }
  fail(token, fmt::format("'{}' is not a register; allocated code names v0, a0, s0, p0, b0 or a range such as v[4:7], "
                          "and a function as &name",
                          token.text));
}

void append_registers(Cursor& cursor, Type type, auto& operands) {
  const Token& token = cursor.peek();
  const RegisterRange range = parse_registers(cursor);
  const Width width = width_of(type) == Width::Pair ? Width::Pair : Width::Word;
  const std::uint32_t words = width == Width::Pair ? 2 : 1;
  if (range.count % words != 0) fail(token, "a 64-bit operand is a pair of registers, such as v[2:3]");
  for (std::uint32_t at = 0; at < range.count; at += words) {
    operands.push_back(Operand::physical(range.bank, range.first + at, width));
    operands.back().joined = at != 0;
  }
}

Operand parse_special(Cursor& cursor) {
  const Token& name = cursor.expect(TokenKind::Word, "the name of a special register");
  if (const auto special = find_name<Special>(kSpecialNames, lower_case(name.text))) return Operand::of(*special);
  fail(name, fmt::format("there is no special register %{}; {}", name.text, suggest(name.text, kSpecialNames)));
}

// Where the opcode leaves the type open, `:type` after the operand gives it.
Type parse_type_annotation(Cursor& cursor, Type type) { return cursor.accept(":") ? parse_type(cursor) : type; }

Operand parse_immediate(Cursor& cursor, Type type) {
  const Token& first = cursor.peek();
  const Number number = parse_expression(cursor);
  type = parse_type_annotation(cursor, type);
  if (type == Type::None) type = number.is_real() ? Type::F32 : Type::B32;
  return Operand::immediate(encode(number, type, first), width_of(type));
}

Operand parse_named(Cursor& cursor, FunctionBuilder& builder, Type type, OperandRole role) {
  const Name name = parse_name(cursor, role == OperandRole::Result ? "a name for the result" : "an operand");
  type = parse_type_annotation(cursor, type);
  const Width width = type == Type::None ? builder.width_of_value(name.text).value_or(Width::Word) : width_of(type);
  if (role == OperandRole::Result) return builder.write(name, width);
  const auto variable = builder.symbols().variables.find(name.text);
  if (variable == builder.symbols().variables.end()) return builder.read(name, width);
  const bool has_offset = cursor.peek().is("+") && cursor.peek(1).kind == TokenKind::Number;
  const std::int64_t offset = has_offset ? parse_whole(cursor, "an offset", INT64_MIN, INT64_MAX) : 0;
  return Operand::variable(variable->second, width, static_cast<std::uint64_t>(offset));
}

Operand parse_constant_operand(Cursor& cursor, Type type) {
  const Space space = cursor.next().is("param") ? Space::Param : Space::Constant;
  cursor.expect("[");
  const std::uint32_t address = parse_count(cursor, "an address");
  cursor.expect("]");
  return Operand::constant(space, address, width_of(type));
}

void append_plain(Cursor& cursor, FunctionBuilder& builder, Type type, OperandRole role, auto& operands) {
  if (!builder.is_allocated()) {
    operands.push_back(parse_named(cursor, builder, type, role));
  } else if (role == OperandRole::Source && cursor.accept("exec")) {
    operands.push_back(Operand::exec());
  } else if (role == OperandRole::Source && (cursor.peek().is("param") || cursor.peek().is("const"))) {
    operands.push_back(parse_constant_operand(cursor, type));
  } else {
    append_registers(cursor, type, operands);
  }
}

void append_source(Cursor& cursor, FunctionBuilder& builder, Type type, SourceList& operands) {
  if (starts_expression(cursor)) {
    operands.push_back(parse_immediate(cursor, type));
    return;
  }
  if (cursor.accept("%")) {
    operands.push_back(parse_special(cursor));
    return;
  }
  if (cursor.accept("&")) {
    const bool is_variable = builder.symbols().variables.contains(cursor.peek().text);
    operands.push_back(is_variable ? parse_named(cursor, builder, type, OperandRole::Source)
                                   : Operand::function(builder.symbols().function_index(
                                         cursor.expect(TokenKind::Word, "a function's name").text)));
    return;
  }
  const bool negate = cursor.accept(type == Type::Pred ? "!" : "-");
  const bool absolute = cursor.accept("|");
  append_plain(cursor, builder, type, OperandRole::Source, operands);
  if (absolute) cursor.expect("|");
  operands.back().negate = negate;
  operands.back().absolute = absolute;
}

// Whether `name[first..end]` follows.
bool starts_value_range(const Cursor& cursor) {
  if (cursor.peek().kind != TokenKind::Word || !cursor.peek(1).is("[")) return false;
  for (std::size_t ahead = 2; !cursor.peek(ahead).is("]"); ++ahead) {
    const Token& token = cursor.peek(ahead);
    if (token.is("..")) return true;
    if (token.kind == TokenKind::EndOfLine || token.kind == TokenKind::EndOfFile) break;
  }
  return false;
}

// `name[first..end]` is the tuple of name[first] up to name[end - 1].
void append_value_range(Cursor& cursor, FunctionBuilder& builder, Type type, OperandRole role, auto& operands) {
  const Name stem = name_of_token(cursor.next());
  cursor.expect("[");
  const std::int64_t first = parse_whole(cursor, "an index", INT32_MIN, INT32_MAX);
  cursor.expect("..");
  const std::int64_t end = parse_whole(cursor, "the end of the range", first + 1, first + kLastRegister + 1);
  cursor.expect("]");
  for (std::int64_t index = first; index < end; ++index) {
    const Name name{fmt::format("{}[{}]", stem.text, index), stem.token};
    const Width width = width_of(type);
    operands.push_back(role == OperandRole::Result ? builder.write(name, width) : builder.read(name, width));
    operands.back().joined = index != first;
  }
}

template <class Append>
void parse_tuple(Cursor& cursor, auto& operands, const Append& append) {
  if (!cursor.accept("{")) return append();
  const std::size_t first = operands.size();
  do {
    append();
  } while (cursor.accept(","));
  cursor.expect("}");
  for (std::size_t i = first + 1; i < operands.size(); ++i) operands[i].joined = true;
}

Type type_or(Type fixed, const std::vector<Type>& types, std::size_t index) {
  return fixed == Type::None && index < types.size() ? types[index] : fixed;
}

// An operand times a constant, within an address.
struct AddressTerm {
  Operand operand;
  std::int64_t scale = 1;
};

AddressTerm parse_term(Cursor& cursor, FunctionBuilder& builder, Type type) {
  SourceList operands;
  if (builder.is_allocated() || cursor.peek().kind != TokenKind::Word) {
    append_source(cursor, builder, type, operands);
  } else {
    const Name name = parse_name(cursor, "an address");
    const auto variable = builder.symbols().variables.find(name.text);
    operands.push_back(variable != builder.symbols().variables.end()
                           ? Operand::variable(variable->second, width_of(type))
                           : builder.read(name, builder.width_of_value(name.text).value_or(width_of(type))));
  }
  if (operands.size() != 1) fail(cursor.peek(), "an address is one register or one pair");
  if (!cursor.accept("*")) return {operands[0]};
  const Token& first = cursor.peek();
  const Number scale = parse_product(cursor);
  if (scale.is_real() || scale.integer != static_cast<std::int32_t>(scale.integer))
    fail(first, "a scale is a 32-bit whole number");
  return {operands[0], scale.integer};
}

Operand add_term(FunctionBuilder& builder, Operand sum, const AddressTerm& term, Type type) {
  const Width width = width_of(type);
  const Operand scale = Operand::immediate(static_cast<std::uint64_t>(term.scale), term.operand.width);
  if (width == Width::Pair && term.operand.width == Width::Word) {
    return builder.emit_value({Opcode::MadWide, Type::I32}, width, {term.operand, scale, sum});
  }
  return builder.emit_value({Opcode::Mad, type}, width, {term.operand, scale, sum});
}

}  // namespace

Type parse_type(Cursor& cursor) {
  const Token& token = cursor.expect(TokenKind::Word, "a type");
  if (token.is("ptr")) return Type::U64;
  if (const auto type = find_type(lower_case(token.text))) return *type;
  std::vector<std::string> names{"ptr"};
  for (std::size_t i = 1; i < kTypes.size(); ++i) names.emplace_back(kTypes[i].name);
  fail(token, fmt::format("there is no type '{}'; {}", token.text, suggest(token.text, names)));
}

std::uint64_t encode(const Number& number, Type type, const Token& at) {
  if (is_float(type) && number.kind != Number::Kind::Bits) {
    if (type == Type::F64) return std::bit_cast<std::uint64_t>(number.as_real());
    if (type == Type::F32) {
      const std::uint32_t narrowed = narrowed_bits(number.as_real());
      if (std::isinf(std::bit_cast<float>(narrowed)) && std::isfinite(number.as_real()))
        fail(at, fmt::format("{} is too large for f32; infinity is 0x7F800000", number.as_real()));
      return narrowed;
    }
    if (number.as_real() == 0) return 0;
    fail(at,
         fmt::format("give a constant of type {} as its bits in hexadecimal, or convert it from f32", name_of(type)));
  }
  if (number.is_real()) fail(at, fmt::format("an operand of type {} must be a whole number", name_of(type)));
  const int bits = bits_of(type);
  if (bits == 64) return static_cast<std::uint64_t>(number.integer);
  const std::int64_t limit = std::int64_t{1} << bits;
  if (number.integer < -limit / 2 || number.integer >= limit) {
    fail(at, fmt::format("{} does not fit in type {}", number.integer, name_of(type)));
  }
  return static_cast<std::uint64_t>(number.integer & (limit - 1));
}

void parse_result(Cursor& cursor, FunctionBuilder& builder, Instruction& instruction, const std::vector<Type>& types) {
  ResultList& results = instruction.results;
  parse_tuple(cursor, results, [&] {
    const Type type = type_or(result_type(instruction, results.size()), types, results.size());
    if (!builder.is_allocated() && starts_value_range(cursor))
      return append_value_range(cursor, builder, type, OperandRole::Result, results);
    append_plain(cursor, builder, type, OperandRole::Result, results);
  });
}

void parse_source(Cursor& cursor, FunctionBuilder& builder, Instruction& instruction, const std::vector<Type>& types) {
  SourceList& sources = instruction.sources;
  parse_tuple(cursor, sources, [&] {
    const Type type = type_or(source_type(instruction, sources.size()), types, sources.size());
    if (!builder.is_allocated() && starts_value_range(cursor))
      return append_value_range(cursor, builder, type, OperandRole::Source, sources);
    append_source(cursor, builder, type, sources);
  });
}

Operand parse_operand(Cursor& cursor, FunctionBuilder& builder, Type type) {
  const Token& first = cursor.peek();
  SourceList operands;
  append_source(cursor, builder, type, operands);
  if (operands.size() != 1) fail(first, "expected one operand, not a tuple");
  return operands[0];
}

void parse_address(Cursor& cursor, FunctionBuilder& builder, Instruction& instruction) {
  const Token& open = cursor.peek();
  cursor.expect("[");
  const Type type = source_type(instruction, 0);
  const Width width = width_of(type);
  std::vector<AddressTerm> terms;
  WideInt offset = 0;
  for (int sign = 1; sign != 0; sign = cursor.accept("+") ? 1 : cursor.accept("-") ? -1 : 0) {
    const Token& first = cursor.peek();
    if (starts_expression(cursor)) {
      offset += WideInt{sign} * static_cast<std::int64_t>(encode(parse_product(cursor), Type::I64, first));
      continue;
    }
    AddressTerm& term = terms.emplace_back(parse_term(cursor, builder, type));
    term.scale *= sign;
    if (term.operand.width != width && term.operand.width != Width::Word) {
      fail(first, fmt::format("an address in {} memory has 32 bits", name_of(instruction.space)));
    }
    if (term.operand.kind == OperandKind::Variable) {
      const Variable& variable = builder.symbols().program.variables[term.operand.index];
      if (instruction.space != Space::None && variable.space != instruction.space && has_address(instruction.opcode)) {
        fail(first, fmt::format("'{}' is in {} memory, not {}", variable.name, name_of(variable.space),
                                name_of(instruction.space)));
      }
    }
  }
  cursor.expect("]");
  const auto is_base = [&](const AddressTerm& term) { return term.scale == 1 && term.operand.width == width; };
  const auto base = std::ranges::find_if(terms, is_base);
  if (base == terms.end() && !terms.empty() && width == Width::Pair)
    fail(open, "a global address starts from a 64-bit pointer");
  Operand sum = base == terms.end() ? Operand::immediate(0, width) : base->operand;
  if (base != terms.end()) terms.erase(base);
  if (builder.is_allocated() && !terms.empty())
    fail(open, "in allocated code an address is one operand plus a constant");
  for (const AddressTerm& term : terms) sum = add_term(builder, sum, term, type);
  if (offset != static_cast<std::int32_t>(offset)) {
    if (!sum.is_immediate()) fail(open, "the constant part of an address must fit in 32 bits");
    sum = Operand::immediate(static_cast<std::uint64_t>(std::exchange(offset, 0)), width);
  }
  instruction.sources.push_back(sum);
  instruction.offset = static_cast<std::int32_t>(offset);
}

}  // namespace gpusim::isa::text
