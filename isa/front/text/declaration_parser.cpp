#include "isa/front/text/declaration_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "isa/front/data_fields.hpp"
#include "isa/front/text/expression.hpp"
#include "isa/front/text/operand_parser.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::text {
namespace {

constexpr std::int64_t kLargestVariable = std::int64_t{1} << 36;

std::optional<Space> space_of_keyword(const Token& token) {
  if (token.is("global")) return Space::Global;
  if (token.is("constant")) return Space::Constant;
  if (token.is("shared")) return Space::Shared;
  return token.is("local") ? std::optional(Space::Local) : std::nullopt;
}

// `&name` is the generic address of a variable declared above, or else of a function.
Operand parse_pointer(Cursor& cursor, Symbols& symbols) {
  const Token& name = cursor.expect(TokenKind::Word, "a variable or function");
  const auto variable = symbols.variables.find(name.text);
  if (variable == symbols.variables.end()) return Operand::function(symbols.function_index(name.text));
  const std::int64_t offset = cursor.accept("+") ? parse_whole(cursor, "an offset", 0, kLargestVariable) : 0;
  return Operand::variable(variable->second, Width::Pair, static_cast<std::uint64_t>(offset));
}

void parse_initial(Cursor& cursor, Symbols& symbols, Type type, Variable& variable) {
  if (variable.space == Space::Shared || variable.space == Space::Local) {
    fail(cursor.peek(), "only global and constant variables have initial values");
  }
  do {
    const Token& first = cursor.peek();
    const bool is_pointer = cursor.accept("&");
    if (is_pointer) variable.relocations.push_back({variable.initial.size(), parse_pointer(cursor, symbols)});
    const std::uint64_t bits = is_pointer ? 0 : encode(parse_expression(cursor), type, first);
    for (int byte = 0; byte < (is_pointer ? 8 : bytes_of(type)); ++byte) {
      variable.initial.push_back(static_cast<std::uint8_t>(bits >> 8 * byte));
    }
    if (variable.initial.size() > variable.bytes)
      fail(first, fmt::format("'{}' has no room for this value", variable.name));
  } while (cursor.accept(","));
}

std::string parse_field_item(Cursor& cursor) {
  if (cursor.peek().kind == TokenKind::String) return unquote(cursor.next());
  if (cursor.peek().kind == TokenKind::Word) return std::string(cursor.next().text);
  const Number number = parse_expression(cursor);
  if (number.kind == Number::Kind::Bits || (number.integer < 0 && number.as_real() > 0))
    return fmt::format("{}", static_cast<std::uint64_t>(number.integer));
  return number.is_real() ? fmt::format("{}", number.real) : fmt::format("{}", number.integer);
}

// Whether the parentheses that open here hold a comma, as a list's do and an expression's do not.
bool starts_list(const Cursor& cursor) {
  if (!cursor.peek().is("(")) return false;
  for (std::size_t ahead = 1, depth = 1; depth > 0 && cursor.peek(ahead).kind != TokenKind::EndOfFile; ++ahead) {
    const Token& token = cursor.peek(ahead);
    if (token.is(",") && depth == 1) return true;
    if (token.is("(")) ++depth;
    if (token.is(")")) --depth;
  }
  return false;
}

std::string parse_field_value(Cursor& cursor) {
  if (!starts_list(cursor)) return parse_field_item(cursor);
  cursor.next();
  std::string list = parse_field_item(cursor);
  while (cursor.accept(",")) list += "," + parse_field_item(cursor);
  cursor.expect(")");
  return list;
}

// `name: type = value` or `name: type[count]`, then `, key = value` for the other keys of a launch file.
DataSpec parse_data(Cursor& cursor) {
  const Token& name =
      cursor.expect(TokenKind::Word, "grid, block, cluster, shared_bytes, global or an argument's name");
  DataSpec data{.name = std::string(name.text), .origin = name.source->name, .position = name.position};
  const auto add = [&](const std::string& key, const Token& at) {
    const Token& written = cursor.peek();
    const std::filesystem::path folder = std::filesystem::path(name.source->name).parent_path();
    std::string value = parse_field_value(cursor);
    if (names_file(key))
      value = written.kind == TokenKind::String ? path_in(folder, written) : resolve_path(folder, value);
    // A macro may bring a line from another file.
    read_field(data, key, value, at.source == name.source ? at.position : name.position);
  };
  if (cursor.accept(":")) add("type", cursor.peek());
  if (cursor.accept("[")) {
    add("count", cursor.peek());
    cursor.expect("]");
  }
  if (cursor.accept("=")) add("value", cursor.peek());
  while (cursor.accept(",")) {
    const Token& key = cursor.expect(TokenKind::Word, "a key");
    cursor.expect("=");
    add(lower_case(key.text), key);
  }
  if (written_fields(data).empty()) {
    const std::vector<std::string> keywords{"grid", "block", "cluster", "shared_bytes", "global", "memory"};
    fail(name, fmt::format("'{}' needs a type, as in `n: u32 = 4`, unless it is a keyword: {}", name.text,
                           suggest(name.text, keywords)));
  }
  return data;
}

}  // namespace

void parse_attributes(Cursor& cursor, const std::vector<Attribute>& attributes) {
  if (!cursor.accept("[")) return;
  std::set<std::string_view> seen;
  do {
    const Token& key = cursor.expect(TokenKind::Word, "a key");
    const auto found = std::ranges::find(attributes, lower_case(key.text), &Attribute::key);
    if (found == attributes.end()) {
      std::vector<std::string> keys(attributes.size());
      std::ranges::transform(attributes, keys.begin(), &Attribute::key);
      fail(key, fmt::format("there is no key '{}' here; {}", key.text, suggest(key.text, keys)));
    }
    if (!seen.insert(found->key).second) fail(key, fmt::format("'{}' is given twice", key.text));
    if (!found->is_flag) cursor.expect("=");
    found->read();
  } while (cursor.accept(","));
  cursor.expect("]");
}

Dim3 parse_dimensions(Cursor& cursor) {
  const std::string written = fmt::format("{}{}{}", cursor.peek().text, cursor.peek(1).text, cursor.peek(2).text);
  if (const auto doubt = find_grouped_thousands(written)) fail(cursor.peek(), *doubt);
  Dim3 size{parse_count(cursor, "a size", 1)};
  if (cursor.accept(",")) size.y = parse_count(cursor, "a size", 1);
  if (cursor.accept(",")) size.z = parse_count(cursor, "a size", 1);
  return size;
}

bool starts_variable(const Cursor& cursor) {
  return space_of_keyword(cursor.peek()) && cursor.peek(1).kind == TokenKind::Word;
}

void parse_variable(Cursor& cursor, Symbols& symbols, bool in_function) {
  const Space space = space_of_keyword(cursor.next()).value_or(Space::Global);
  const Name name = parse_name(cursor, "a name");
  cursor.expect(":");
  const Type type = parse_type(cursor);
  Variable variable{
      .name = name.text, .space = space, .is_local = in_function, .location = symbols.location_of(*name.token)};
  std::int64_t count = 1;
  if (cursor.peek().is("[") && cursor.peek(1).kind != TokenKind::Word) {
    cursor.next();
    variable.is_extern = space == Space::Shared && cursor.peek().is("]");
    count = variable.is_extern ? 0 : parse_whole(cursor, "the number of elements", 0, kLargestVariable);
    cursor.expect("]");
  }
  variable.bytes = static_cast<std::uint64_t>(count * bytes_of(type));
  // Arrays are aligned for the widest access.
  variable.alignment = count == 1 ? bytes_of(type) : 16;
  parse_attributes(cursor, {{"align", [&] { variable.alignment = parse_count(cursor, "an alignment", 1); }},
                            {"address", [&] { variable.address = parse_whole(cursor, "an address", 0, INT64_MAX); }},
                            {"extern", [&] { variable.is_extern = true; }, true},
                            {"private", [&] { variable.is_local = true; }, true},
                            {"weak", [&] { variable.is_weak = true; }, true}});
  if (!std::has_single_bit(variable.alignment)) fail(*name.token, "an alignment is a power of two");
  if (cursor.accept("=")) parse_initial(cursor, symbols, type, variable);
  if (!symbols.variables.emplace(name.text, symbols.program.variables.size()).second) {
    fail(*name.token, fmt::format("'{}' is already declared", name.text));
  }
  symbols.program.variables.push_back(std::move(variable));
}

LaunchSpec parse_launch(Cursor& cursor, const Token& head) {
  LaunchSpec launch{.origin = head.source->name, .position = head.position, .arguments_at = head.position};
  // A macro may bring a line from another file.
  const auto here = [&] { return cursor.peek().source == head.source ? cursor.peek().position : head.position; };
  if (cursor.peek().kind == TokenKind::Word) {
    launch.kernel_at = here();
    launch.kernel = cursor.next().text;
  }
  cursor.expect("{");
  std::set<std::string_view> seen;
  const auto keyword = [&](std::string_view word) {
    const Token& token = cursor.peek();
    if (!cursor.accept_keyword(word)) return false;
    if (word != "global" && word != "memory" && !seen.insert(word).second)
      fail(token, fmt::format("'{}' is given twice", word));
    return true;
  };
  // `cluster` and `memory` are also free to be arguments' names.
  const auto names_argument = [](const Token& next) {
    return next.is(":") || next.is("[") || next.is("=") || next.is(",");
  };
  for (cursor.skip_blank_lines(); !cursor.accept("}"); cursor.end_line()) {
    if (keyword("grid")) {
      launch.grid_at = here();
      launch.grid = parse_dimensions(cursor);
    } else if (keyword("block")) {
      launch.block_at = here();
      launch.block = parse_dimensions(cursor);
    } else if (!names_argument(cursor.peek(1)) && keyword("cluster")) {
      launch.cluster_at = here();
      launch.cluster = parse_dimensions(cursor);
    } else if (keyword("shared_bytes")) {
      launch.shared_bytes = parse_count(cursor, "shared_bytes");
    } else if (keyword("global")) {
      launch.globals.push_back(parse_data(cursor));
    } else if (!names_argument(cursor.peek(1)) && keyword("memory")) {
      launch.memory.push_back(parse_data(cursor));
    } else {
      launch.arguments.push_back(parse_data(cursor));
    }
  }
  return launch;
}

}  // namespace gpusim::isa::text
