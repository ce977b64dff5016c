// The top level of a .isa file.
#include "isa/front/text/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "isa/front/text/declaration_parser.hpp"
#include "isa/front/text/expander.hpp"
#include "isa/front/text/expression.hpp"
#include "isa/front/text/operand_parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/front/text/statement_parser.hpp"
#include "isa/ir/address_space.hpp"
#include "isa/ir/resources.hpp"
#include "isa/ir/tensor_map.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa {
namespace {

using namespace text;

struct Formal {
  Name name;
  Type type;
  bool is_tensor_map = false;
};

// `name: type`, and for a kernel also `name: type[count]`, `name: tensor_map` and `@ offset`.
std::vector<Formal> parse_formals(Cursor& cursor, Function& function) {
  std::vector<Formal> formals;
  if (!cursor.accept("(")) return formals;
  std::set<std::string> names;
  for (std::uint32_t end = 0; !cursor.accept(")");) {
    if (!formals.empty()) cursor.expect(",");
    const Name name = parse_name(cursor, "a parameter's name");
    if (!names.insert(name.text).second) {
      fail(*name.token, fmt::format("there are two parameters named '{}'", name.text));
    }
    cursor.expect(":");
    const bool is_map = function.is_kernel && cursor.accept("tensor_map");
    Formal& formal = formals.emplace_back(Formal{name, is_map ? Type::U64 : parse_type(cursor), is_map});
    if (!function.is_kernel) continue;
    if (formal.type == Type::Pred) fail(*name.token, "a kernel's parameter cannot be a predicate");
    const auto element = static_cast<std::uint32_t>(bytes_of(formal.type));
    Parameter parameter{name.text, formal.type, round_up(end, element), element};
    if (is_map) {
      parameter = {name.text, Type::None, round_up(end, kTensorMapAlignment), kTensorMapBytes};
    } else if (cursor.accept("[")) {
      parameter.bytes *= parse_whole(cursor, "the number of elements", 1, kConstantBytes);
      parameter.type = formal.type = Type::None;
      cursor.expect("]");
    }
    if (cursor.accept("@")) parameter.offset = parse_whole(cursor, "the offset", end, kConstantBytes);
    end = parameter.offset + parameter.bytes;
    if (end > kConstantBytes)
      fail(*name.token, fmt::format("a kernel's parameters take at most {} bytes", kConstantBytes));
    function.parameters.push_back(parameter);
  }
  return formals;
}

void parse_function_attributes(Cursor& cursor, Function& function, bool allocated) {
  Directives& directives = function.directives;
  Resources& resources = function.resources;
  const auto count = [&](const char* key, auto& field, std::uint32_t least) {
    return Attribute{key, [&cursor, key, &field, least] { field = parse_count(cursor, key, least); }};
  };
  const auto size = [&](const char* key, std::optional<Dim3>& field) {
    return Attribute{key, [&cursor, &field] {
                       cursor.expect("(");
                       field = parse_dimensions(cursor);
                       cursor.expect(")");
                     }};
  };
  std::vector<Attribute> attributes{count("max_regs", directives.max_regs, 1),
                                    count("max_threads", directives.max_threads, 1),
                                    count("min_blocks", directives.min_blocks, 1),
                                    count("min_waves", directives.min_waves, 1),
                                    count("max_waves", directives.max_waves, 1),
                                    count("wave_size", directives.wave_size, 1),
                                    count("max_sgprs", directives.max_sgprs, 1),
                                    size("required_block", directives.required_block),
                                    size("required_cluster", directives.required_cluster),
                                    count("max_cluster_blocks", directives.max_cluster_blocks, 1),
                                    {"needs_cluster", [&] { directives.needs_cluster = true; }, true},
                                    {"spill_to_shared", [&] { directives.spill_to_shared = true; }, true},
                                    {"private", [&] { function.is_local = true; }, true},
                                    {"weak", [&] { function.is_weak = true; }, true},
                                    {"noinline", [&] { function.linkage.no_inline = true; }, true},
                                    {"optimised", [&] { function.linkage.is_optimised = true; }, true}};
  if (allocated) {
    attributes.insert(attributes.end(),
                      {count("frame_bytes", resources.frame_bytes, 0),
                       count("array_bytes", resources.array_bytes, 0),
                       count("shared_bytes", resources.shared_bytes, 0),
                       count("shared_spill_bytes", resources.shared_spill_bytes, 0),
                       {"address", [&] { function.address = parse_whole(cursor, "an address", 0, INT64_MAX); }}});
  }
  parse_attributes(cursor, attributes);
}

// Makes each parameter a value of its name; for a struct, its address in parameter space, and for a tensor map, its
// generic address.
void bind_formals(FunctionBuilder& builder, const std::vector<Formal>& formals) {
  Instruction arguments = make_instruction({Opcode::Arguments}, {}, {});
  for (std::size_t i = 0; i < formals.size(); ++i) {
    const Operand value = builder.write(formals[i].name, width_of(formals[i].type));
    if (!builder.function().is_kernel) {
      arguments.results.push_back(value);
      continue;
    }
    const std::uint32_t offset = builder.function().parameters[i].offset;
    if (formals[i].is_tensor_map) {
      builder.emit(make_instruction({Opcode::Mov, Type::U64}, {value},
                                    {Operand::immediate(window_base(Space::Param) + offset, Width::Pair)}));
      continue;
    }
    const Operation read = formals[i].type == Type::None
                               ? Operation{Opcode::Mov, Type::U32}
                               : Operation{.opcode = Opcode::Load, .type = formals[i].type, .space = Space::Param};
    builder.emit(make_instruction(read, {value}, {Operand::immediate(offset)}));
  }
  if (!arguments.results.empty()) builder.emit(arguments);
}

void parse_function(Cursor& cursor, Symbols& symbols) {
  const bool is_kernel = cursor.next().is("kernel");
  const Token& name = cursor.expect(TokenKind::Word, "a name");
  const std::uint32_t index = symbols.function_index(name.text);
  Function function{.name = std::string(name.text), .is_kernel = is_kernel};
  function.location = symbols.location_of(name);
  const std::vector<Formal> formals = parse_formals(cursor, function);
  Signature signature;
  for (const Formal& formal : formals) signature.arguments.push_back(formal.type);
  if (!is_kernel && cursor.accept("->")) {
    do {
      signature.results.push_back(parse_type(cursor));
    } while (cursor.accept(","));
  }
  symbols.signatures[index] = signature;
  parse_function_attributes(cursor, function, symbols.program.allocated.has_value());
  if (!is_kernel && cursor.at_line_end()) return;
  if (!symbols.program.functions[index].blocks.empty()) fail(name, fmt::format("'{}' is already defined", name.text));

  // The variables that a body declares are its own.
  const std::size_t outer_variables = symbols.program.variables.size();
  FunctionBuilder builder(symbols, function, signature.results);
  if (!builder.is_allocated()) bind_formals(builder, formals);
  parse_body(cursor, builder);
  for (const Variable& own : std::span(symbols.program.variables).subspan(outer_variables))
    symbols.variables.erase(own.name);
  symbols.program.functions[index] = std::move(function);
}

void parse_stamp(Cursor& cursor, Program& program) {
  const Token& keyword = cursor.next();
  if (!program.functions.empty() || program.allocated) fail(keyword, "'allocated' stands once, before any function");
  AllocationStamp stamp{unquote(cursor.expect(TokenKind::String, "an architecture's name in quotes"))};
  parse_attributes(cursor, {{"wave_size", [&] { stamp.wave_size = parse_count(cursor, "wave_size", 1); }},
                            {"max_regs", [&] { stamp.max_regs = parse_count(cursor, "max_regs"); }}});
  program.allocated = stamp;
}

void parse_format(Cursor& cursor) {
  const Token& token = cursor.peek();
  const std::uint32_t version = parse_count(cursor, "the format's version", 1);
  if (version > kIsaFormat) {
    fail(token, fmt::format("this file is in format {}, but this gpusim reads up to {}; install a newer one", version,
                            kIsaFormat));
  }
}

std::optional<LaunchSpec> parse_declarations(Cursor cursor, Symbols& symbols) {
  std::optional<LaunchSpec> launch;
  for (cursor.skip_blank_lines(); !cursor.at_end(); cursor.end_line()) {
    const Token& first = cursor.peek();
    if (first.is("kernel") || first.is("function")) {
      parse_function(cursor, symbols);
    } else if (starts_variable(cursor)) {
      parse_variable(cursor, symbols, false);
    } else if (first.is("allocated")) {
      parse_stamp(cursor, symbols.program);
    } else if (cursor.accept("format")) {
      parse_format(cursor);
    } else if (cursor.accept("launch")) {
      if (launch) fail(first, "a file has one launch");
      launch = parse_launch(cursor, first);
    } else {
      const std::vector<std::string> keywords{"kernel", "function", "launch", "const",  "shared", "constant",
                                              "global", "include",  "macro",  "repeat", "format", "allocated"};
      fail(first, fmt::format("'{}' cannot start a declaration; {}", first.text, suggest(first.text, keywords)));
    }
  }
  return launch;
}

bool may_be_misread(const UntypedArgument& argument, const Symbols& symbols) {
  const auto declared = symbols.signatures.find(argument.callee);
  if (declared == symbols.signatures.end() || argument.index >= declared->second.arguments.size()) return false;
  const Type type = declared->second.arguments[argument.index];
  return is_float(type) || width_of(type) != Width::Word;
}

void list_arguments(const Symbols& symbols, ParsedIsa& parsed) {
  for (const auto& [function, signature] : symbols.signatures)
    parsed.arguments[symbols.program.functions[function].name] = signature.arguments;
  for (const UntypedArgument& argument : symbols.untyped_arguments) {
    const bool differs_as_float = argument.number.kind == Number::Kind::Integer && argument.number.integer != 0;
    if (symbols.signatures.contains(argument.callee) || !differs_as_float) continue;
    parsed.undeclared.push_back({symbols.program.functions[argument.callee].name, argument.index,
                                 argument.token->source->name, argument.token->position});
  }
}

}  // namespace

ParsedIsa parse_isa(std::string_view text, const std::filesystem::path& file, const ParseOptions& options) {
  Expansion expansion;
  expand({file.string(), std::string(text)}, options, expansion);
  const Cursor start(expansion.tokens);
  Symbols symbols{.program = {.files = {file.string()}}, .is_generated = options.is_generated};
  std::optional<LaunchSpec> launch = parse_declarations(start, symbols);
  // Only now are the signatures of later functions known, so a call that needed one is read again.
  if (std::ranges::any_of(symbols.untyped_arguments,
                          [&](const UntypedArgument& argument) { return may_be_misread(argument, symbols); })) {
    symbols = Symbols{.program = {.files = {file.string()}},
                      .signatures = std::move(symbols.signatures),
                      .is_generated = options.is_generated};
    launch = parse_declarations(start, symbols);
  }
  if (symbols.program.allocated) measure_resources(symbols.program);
  ParsedIsa parsed{.launch = std::move(launch), .constants = std::move(expansion.constants)};
  list_arguments(symbols, parsed);
  parsed.program = std::move(symbols.program);
  return parsed;
}

}  // namespace gpusim::isa
