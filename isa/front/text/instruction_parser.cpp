#include "isa/front/text/instruction_parser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/text/expression.hpp"
#include "isa/front/text/operand_parser.hpp"
#include "isa/ir/idle_suffix.hpp"
#include "isa/ir/verify.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::text {
namespace {

std::optional<Opcode> find_opcode(std::string_view word) {
  const std::string name = lower_case(word.substr(0, word.find('.')));
  const auto* found = std::ranges::find(kOpcodes, name, &OpcodeInfo::mnemonic);
  return found == kOpcodes.end() ? std::nullopt : std::optional(static_cast<Opcode>(found - kOpcodes.begin()));
}

template <class Enum>
bool set_once(Enum& field, std::optional<Enum> found) {
  if (!found || field != Enum{}) return false;
  field = *found;
  return true;
}

bool apply_suffix(Operation& operation, std::string_view suffix) {
  if (const auto flag = find_name<Flag>(kFlagNames, suffix)) {
    operation.flags.set(*flag);
    return true;
  }
  return set_once(operation.type, find_type(suffix)) || set_once(operation.source_type, find_type(suffix)) ||
         set_once(operation.space, find_name<Space>(kSpaceNames, suffix)) ||
         set_once(operation.mode, find_name<Mode>(kModeNames, suffix)) ||
         set_once(operation.rounding, find_name<Rounding>(kRoundingNames, suffix));
}

// PTX's spelling is the likeliest mistake, and not the nearest by letters.
std::string suggest_spelling(std::string_view word, const std::vector<std::string>& known) {
  constexpr auto kFromPtx = std::to_array<std::pair<std::string_view, std::string_view>>({{"fma", "mad"},
                                                                                          {"ld", "load"},
                                                                                          {"st", "store"},
                                                                                          {"setp", "cmp"},
                                                                                          {"selp", "select"},
                                                                                          {"bra", "branch"},
                                                                                          {"bar", "barrier"},
                                                                                          {"atom", "atomic"},
                                                                                          {"shfl", "shuffle"},
                                                                                          {"ret", "return"},
                                                                                          {"ex2", "exp2"},
                                                                                          {"lg2", "log2"},
                                                                                          {"s8", "i8"},
                                                                                          {"s16", "i16"},
                                                                                          {"s32", "i32"},
                                                                                          {"s64", "i64"},
                                                                                          {"nc", "readonly"}});
  const auto* found = std::ranges::find_if(kFromPtx, [&](const auto& entry) { return entry.first == word; });
  return found == kFromPtx.end() ? suggest(word, known) : fmt::format("did you mean '{}'?", found->second);
}

[[noreturn]] void refuse_suffix(const Token& token, std::string_view suffix) {
  std::vector<std::string> known(kTypes.size());
  std::ranges::transform(kTypes, known.begin(), &TypeInfo::name);
  const auto add = [&](const auto& names) { known.insert(known.end(), names.begin(), names.end()); };
  add(kSpaceNames);
  add(kModeNames);
  add(kRoundingNames);
  add(kFlagNames);
  std::erase(known, "");
  if (std::ranges::find(known, suffix) != known.end())
    fail(token, fmt::format("'.{}' is one suffix of its kind too many", suffix));
  fail(token, fmt::format("there is no suffix '.{}'; {}", suffix, suggest_spelling(suffix, known)));
}

Operation parse_operation(Cursor& cursor) {
  const Token& token = cursor.expect(TokenKind::Word, "an opcode");
  const std::string text = lower_case(token.text);
  const std::optional<Opcode> opcode = find_opcode(text);
  if (!opcode) {
    const std::string name = text.substr(0, text.find('.'));
    std::vector<std::string> known(kOpcodes.size());
    std::ranges::transform(kOpcodes, known.begin(), &OpcodeInfo::mnemonic);
    const std::string_view what = cursor.peek().is("(") ? "macro" : "opcode";
    fail(token, fmt::format("there is no {} '{}'; {}", what, name, suggest_spelling(name, known)));
  }
  Operation operation{*opcode};
  for (std::size_t dot = text.find('.'); dot != std::string::npos;) {
    const std::size_t end = text.find('.', dot + 1);
    const std::string_view suffix = std::string_view(text).substr(dot + 1, end - dot - 1);
    if (!apply_suffix(operation, suffix)) refuse_suffix(token, suffix);
    dot = end;
  }
  if (const auto problem = check_operation(operation)) fail(token, *problem);
  return operation;
}

// Moves past `results =` if the line has them.
bool skip_results(Cursor& cursor) {
  int depth = 0;
  for (std::size_t ahead = 0; cursor.peek(ahead).kind != TokenKind::EndOfLine; ++ahead) {
    const Token& token = cursor.peek(ahead);
    depth += token.is("{") ? 1 : token.is("}") ? -1 : 0;
    if (token.kind == TokenKind::EndOfFile || depth < 0) break;
    if (!token.is("=")) continue;
    cursor.rewind(cursor.mark() + ahead + 1);
    return true;
  }
  return false;
}

// A name that is not a value names a function. Gives the callee's signature, if it is known.
const Signature* parse_callee(Cursor& cursor, FunctionBuilder& builder, Instruction& call) {
  const Token& token = cursor.peek();
  const bool by_name = !builder.is_allocated() && token.kind == TokenKind::Word && !cursor.peek(1).is("[") &&
                       !cursor.peek(1).is(":") && !builder.width_of_value(std::string(token.text));
  Symbols& symbols = builder.symbols();
  call.sources.push_back(by_name ? Operand::function(symbols.function_index(cursor.next().text))
                                 : parse_operand(cursor, builder, Type::U64));
  const auto found = symbols.signatures.find(call.sources[0].index);
  return call.sources[0].kind == OperandKind::Function && found != symbols.signatures.end() ? &found->second : nullptr;
}

void parse_slot(Cursor& cursor, Instruction& instruction) {
  cursor.expect("[");
  instruction.offset = static_cast<std::int32_t>(parse_count(cursor, "a spill slot's offset"));
  cursor.expect("]");
}

// The cursor is a copy, so the argument is still to be parsed afterwards.
void record_untyped_argument(Cursor cursor, Symbols& symbols, const Instruction& call) {
  const std::uint32_t callee = call.sources[0].index;
  if (symbols.signatures.contains(callee) || !starts_expression(cursor)) return;
  const Token& first = cursor.peek();
  const Number number = parse_expression(cursor);
  if (!cursor.peek().is(":")) symbols.untyped_arguments.push_back({callee, call.sources.size() - 1, &first, number});
}

void parse_sources(Cursor& cursor, FunctionBuilder& builder, Instruction& instruction, const std::vector<Type>& types,
                   bool first) {
  for (; first ? !cursor.at_line_end() : cursor.accept(","); first = false) {
    if (is_direct_call(instruction)) record_untyped_argument(cursor, builder.symbols(), instruction);
    parse_source(cursor, builder, instruction, types);
  }
}

// Gives the types of the results, where the opcode leaves them open.
std::vector<Type> parse_operands(Cursor& cursor, FunctionBuilder& builder, Instruction& instruction) {
  Signature types;
  bool first = false;
  if (instruction.opcode == Opcode::Call) {
    if (const Signature* known = parse_callee(cursor, builder, instruction)) types = *known;
    types.arguments.insert(types.arguments.begin(), Type::U64);
  } else if (is_spill_access(instruction.opcode)) {
    parse_slot(cursor, instruction);
  } else if (instruction.opcode == Opcode::Role) {
    const Token& name = cursor.expect(TokenKind::String, "the role's name in quotes");
    if (!builder.function().is_kernel) fail(name, "only a kernel's own body can give a wave a role");
    instruction.offset = static_cast<std::int32_t>(builder.function().roles.size());
    builder.function().roles.push_back(unquote(name));
  } else if (has_address(instruction.opcode)) {
    parse_address(cursor, builder, instruction);
  } else {
    if (instruction.opcode == Opcode::Return) types.arguments = builder.result_types();
    first = true;
  }
  parse_sources(cursor, builder, instruction, types.arguments, first);
  return types.results;
}

void emit_checked(FunctionBuilder& builder, Instruction instruction, const Token& at) {
  if (const auto problem = check_instruction(instruction, builder.is_allocated())) fail(at, *problem);
  if (const auto idle =
          builder.is_allocated() || builder.symbols().is_generated ? std::nullopt : find_idle_suffix(instruction))
    fail(at, fmt::format("'{}' would not do what '.{}' stands for; remove that suffix", at.text, *idle));
  builder.emit(std::move(instruction));
}

}  // namespace

void parse_instruction(Cursor& cursor, FunctionBuilder& builder) {
  Instruction instruction;
  if (cursor.accept("@")) instruction.guard = parse_operand(cursor, builder, Type::Pred);
  const std::size_t results_start = cursor.mark();
  const bool has_results = skip_results(cursor);
  const Token& opcode = cursor.peek();
  static_cast<Operation&>(instruction) = parse_operation(cursor);
  if (instruction.opcode == Opcode::Jump || instruction.opcode == Opcode::Branch) {
    fail(opcode, "a jump or branch has no guard and no results; write `branch condition, label`");
  }
  const std::vector<Type> result_types = parse_operands(cursor, builder, instruction);
  if (has_results) {
    const std::size_t end = cursor.mark();
    cursor.rewind(results_start);
    do {
      parse_result(cursor, builder, instruction, result_types);
    } while (cursor.accept(","));
    cursor.expect("=");
    cursor.rewind(end);
  }
  if (instruction.opcode == Opcode::Return && builder.function().is_kernel) {
    instruction.opcode = Opcode::End;
    instruction.sources.clear();
  }
  emit_checked(builder, std::move(instruction), opcode);
}

Operand parse_condition(Cursor& cursor, FunctionBuilder& builder) {
  const Token& first = cursor.peek();
  for (const char* comparison : {"<", "<=", ">", ">=", "==", "!="}) {
    if (cursor.peek(1).is(comparison))
      fail(cursor.peek(1), "values are compared by an instruction, as in `if cmp.lt.i32 a, b {`");
  }
  const bool is_instruction = first.kind == TokenKind::Word && first.text.find('.') != std::string_view::npos &&
                              find_opcode(lower_case(first.text)) && !builder.width_of_value(std::string(first.text));
  if (!is_instruction || builder.is_allocated()) return parse_operand(cursor, builder, Type::Pred);
  Instruction test = make_instruction(parse_operation(cursor), {builder.function().new_value(Width::Predicate)}, {});
  do {
    test.sources.push_back(parse_operand(cursor, builder, source_type(test, test.sources.size())));
  } while (cursor.accept(","));
  const Operand holds = test.results[0];
  emit_checked(builder, std::move(test), first);
  return holds;
}

}  // namespace gpusim::isa::text
