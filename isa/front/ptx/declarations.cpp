#include "isa/front/ptx/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::ptx {
namespace {

constexpr std::uint64_t kMostVariableBytes = std::uint64_t{16} << 30;
constexpr std::uint64_t kMostInitialBytes = std::uint64_t{256} << 20;
constexpr std::uint64_t kMostParameterBytes = 32 << 10;
constexpr std::uint64_t kMostAlignment = 1 << 20;

std::optional<Space> space_named(std::string_view directive) {
  if (directive == ".reg") return Space::None;
  if (directive == ".tex") return Space::Global;
  if (!directive.starts_with('.') || directive == ".generic") return std::nullopt;
  return find_name<Space>(kSpaceNames, directive.substr(1));
}

bool at_name(const Lexer& lexer) { return lexer.at(TokenKind::Word) && !lexer.at("WARP_SZ"); }

void parse_offset(Lexer& lexer, Term& term) {
  if (lexer.at("-")) lexer.refuse(lexer.peek().position, "PTX only adds an offset; write '+-' in place of '-'");
  if (lexer.at("+")) term.constant.bits += parse_integer_constant(lexer);
}

// A vector's component, or a video instruction's .b0 or .h10.
bool at_selector(const Lexer& lexer) {
  const std::string_view text = lexer.peek().text;
  return lexer.at(TokenKind::Directive) && text.find_first_not_of("01234567", 2) == std::string_view::npos;
}

void parse_items(Lexer& lexer, Term& term, Term::Kind kind, std::string_view close) {
  term.kind = kind;
  if (kind == Term::Kind::List && lexer.accept(close)) return;
  do {
    term.items.push_back(parse_term(lexer));
  } while (lexer.accept(","));
  lexer.expect(close);
}

// Whether a name, or the end of an empty list, follows the next token. The lexer is a copy.
bool precedes_name(Lexer lexer) {
  lexer.next();
  return at_name(lexer) || lexer.at(")");
}

Term parse_single_term(Lexer& lexer) {
  const Lexer::Nesting nesting(lexer);
  Term term{.position = lexer.peek().position};
  if ((lexer.at("!") || lexer.at("-")) && precedes_name(lexer))
    (lexer.next().text == "!" ? term.inverted : term.negated) = true;
  if (at_name(lexer)) {
    term.name = lexer.next().text;
    if (at_selector(lexer)) term.name = lexer.join_suffix(term.name);
    if (lexer.accept("[")) {
      term.kind = Term::Kind::Element;
      term.constant.bits = parse_integer_constant(lexer);
      lexer.expect("]");
    } else {
      parse_offset(lexer, term);
    }
  } else if (lexer.accept("{")) {
    parse_items(lexer, term, Term::Kind::Vector, "}");
  } else if (lexer.accept("[")) {
    parse_items(lexer, term, Term::Kind::Address, "]");
    if (const Term& base = term.items.front(); base.constant.is_real())
      lexer.refuse(base.position, "an address is a whole number" + integer_hint(base.constant));
    lexer.accept(".unified");
  } else if (lexer.at("(") && precedes_name(lexer)) {
    lexer.next();
    parse_items(lexer, term, Term::Kind::List, ")");
  } else {
    if (lexer.at(";") || lexer.at(",") || lexer.at(TokenKind::Directive)) lexer.unexpected("an operand");
    term.kind = Term::Kind::Constant;
    term.constant = parse_constant(lexer);
  }
  return term;
}

class Initialiser {
 public:
  Initialiser(Lexer& lexer, Declaration& variable) : lexer_(lexer), variable_(variable) {}

  // Fills the array of those dimensions that starts at `offset`, and gives its length. A length of 0 is open.
  std::uint64_t fill(std::span<const std::uint64_t> lengths, std::uint64_t offset, std::uint64_t stride) {
    const Lexer::Nesting nesting(lexer_);
    if (lengths.empty()) {
      fill_element(offset);
      return 1;
    }
    lexer_.expect("{");
    std::uint64_t count = 0;
    for (; !lexer_.at("}") && (count == 0 || lexer_.accept(",")); ++count) {
      if (count == lengths[0] && count != 0) {
        lexer_.refuse(lexer_.peek().position,
                      fmt::format("'{}' has room for only {} values here", variable_.name, count));
      }
      fill(lengths.subspan(1), offset + count * stride, lengths.size() > 1 ? stride / lengths[1] : 0);
    }
    lexer_.expect("}");
    return count;
  }

 private:
  void fill_element(std::uint64_t offset) {
    const std::uint64_t bytes = bytes_of(variable_.type);
    if (offset + 8 > kMostInitialBytes) lexer_.refuse(lexer_.peek().position, "initial contents have at most 256 MiB");
    variable_.initial.resize(offset + bytes);
    if (at_name(lexer_)) return variable_.addresses.push_back({offset, parse_address()});
    const Position at = lexer_.peek().position;
    const Constant value = parse_constant(lexer_);
    if (value.is_real() && is_arithmetic_integer(variable_.type))
      lexer_.refuse(at, fmt::format("'{}' holds whole numbers{}", variable_.name, integer_hint(value)));
    std::uint64_t bits = value.as(variable_.type);
    // 0xFF00(x) is byte 1 of x. Compilers write an address into a byte array as eight of these.
    if (lexer_.accept("(")) {
      const bool is_address = at_name(lexer_);
      if (is_address) {
        const Term target = parse_address();
        if (bits == 0xFF) variable_.addresses.push_back({offset, target});
      }
      bits = is_address || bits == 0 ? 0 : (parse_integer_constant(lexer_) & bits) >> std::countr_zero(bits);
      lexer_.expect(")");
    }
    for (std::uint64_t i = 0; i < bytes; ++i) variable_.initial[offset + i] = static_cast<std::uint8_t>(bits >> 8 * i);
  }

  Term parse_address() {
    const bool is_generic = lexer_.accept("generic");
    if (is_generic) lexer_.expect("(");
    const Token name = lexer_.expect(TokenKind::Word, "a variable or a function");
    Term target{.name = name.text, .position = name.position};
    if (is_generic) lexer_.expect(")");
    parse_offset(lexer_, target);
    return target;
  }

  Lexer& lexer_;
  Declaration& variable_;
};

// .align and .attribute, which may stand before the state space or after it.
void parse_qualifiers(Lexer& lexer, Declaration& storage) {
  while (lexer.at(".align") || lexer.at(".attribute")) {
    const Token token = lexer.next();
    if (token.text == ".attribute") {
      skip_group(lexer, "(", ")");
      continue;
    }
    storage.alignment = parse_count(lexer, kMostAlignment, "an alignment");
    if (!std::has_single_bit(storage.alignment)) lexer.refuse(token.position, "an alignment is a power of two");
  }
}

void parse_declared_type(Lexer& lexer, Declaration& storage) {
  if (lexer.at(".v2") || lexer.at(".v4") || lexer.at(".v8")) storage.components = lexer.next().text[2] - '0';
  const std::optional<Type> type =
      lexer.at(TokenKind::Directive) ? find_ptx_type(lexer.peek().text.substr(1)) : std::nullopt;
  if (type) {
    storage.type = *type;
  } else if (lexer.at(".b128")) {
    storage.type = Type::B64;
    storage.components = 2;
  } else if (!lexer.at(".texref") && !lexer.at(".samplerref") && !lexer.at(".surfref")) {
    lexer.unexpected("a type such as .b32, .u64, .f32 or .pred");
  }
  lexer.next();
}

void parse_parameter_attributes(Lexer& lexer, Declaration& storage) {
  if (!lexer.accept(".ptr")) return parse_qualifiers(lexer, storage);
  // The space and the alignment that follow are those of what is pointed to.
  if (space_named(lexer.peek().text)) lexer.next();
  if (lexer.accept(".align")) parse_count(lexer, kMostAlignment, "an alignment");
}

}  // namespace

std::optional<Type> find_ptx_type(std::string_view name) {
  if (name.starts_with('i')) return std::nullopt;
  return name.starts_with('s') ? find_type("i" + std::string(name.substr(1))) : find_type(name);
}

std::optional<std::size_t> find_component(std::string_view suffix) {
  constexpr std::string_view kComponents = "xyzwrgba";
  const std::size_t index = suffix.size() == 2 ? kComponents.find(suffix[1]) : std::string_view::npos;
  return index == std::string_view::npos ? std::nullopt : std::optional(index % 4);
}

Term parse_term(Lexer& lexer) {
  Term first = parse_single_term(lexer);
  if (!lexer.accept("|")) return first;
  const Position position = first.position;
  return {.kind = Term::Kind::Pair, .items = {std::move(first), parse_single_term(lexer)}, .position = position};
}

void skip_token(Lexer& lexer) {
  if (lexer.at(TokenKind::Number)) {
    parse_literal(lexer);
    return;
  }
  // A section's name looks like a directive but may have any case, so only keywords are checked.
  constexpr auto kKeywords =
      std::to_array<std::string_view>({".param", ".reg", ".align", ".noreturn", ".managed", ".unified"});
  if (lexer.at(TokenKind::Directive)) {
    const std::string lower = lower_case(lexer.peek().text);
    if (find_ptx_type(lower.substr(1)) || std::ranges::count(kKeywords, lower) != 0) lexer.check_case();
  }
  lexer.next();
}

void skip_group(Lexer& lexer, std::string_view open, std::string_view close) {
  if (!lexer.accept(open)) return;
  for (std::size_t depth = 1; depth > 0; skip_token(lexer)) {
    if (lexer.at(TokenKind::End)) lexer.expect(close);
    if (lexer.at(open)) ++depth;
    if (lexer.at(close)) --depth;
  }
}

bool at_declaration(const Lexer& lexer) { return space_named(lexer.peek().text) || lexer.at(".align"); }

Declaration parse_storage(Lexer& lexer, bool is_kernel_parameter) {
  Declaration storage;
  parse_qualifiers(lexer, storage);
  const std::optional<Space> space = space_named(lexer.peek().text);
  if (!space) lexer.unexpected("a declaration such as .param .u64 name");
  lexer.next();
  storage.space = *space;
  parse_qualifiers(lexer, storage);
  parse_declared_type(lexer, storage);
  if (is_kernel_parameter) parse_parameter_attributes(lexer, storage);
  if (lexer.at(TokenKind::Directive))
    lexer.unexpected("a name, since the type comes last, as in .shared .align 8 .v2 .b32 name");
  if (storage.alignment == 0) storage.alignment = std::max(1U, bytes_of(storage.type) * storage.components);
  return storage;
}

Declaration parse_declarator(Lexer& lexer, Declaration storage) {
  const Token name = lexer.expect_name("a name");
  storage.name = name.text;
  storage.position = name.position;
  if (storage.space == Space::None && lexer.accept("<")) {
    storage.range = parse_count(lexer, UINT32_MAX, "a number of registers");
    lexer.expect(">");
  }
  std::vector<std::uint64_t> lengths;
  while (storage.space != Space::None && lexer.accept("[")) {
    const std::uint64_t length = lexer.at("]") ? 0 : parse_count(lexer, INT64_MAX, "a length");
    if (length == 0 && !lengths.empty()) lexer.unexpected("a length above 0");
    lengths.push_back(length);
    lexer.expect("]");
  }
  storage.is_array = !lengths.empty();
  if (storage.components > 1) lengths.push_back(storage.components);

  const std::uint64_t most = storage.space == Space::Param ? kMostParameterBytes : kMostVariableBytes;
  const auto times = [&](std::uint64_t bytes, std::uint64_t length) {
    if (length > most || WideInt{bytes} * length > most) {
      lexer.refuse(name.position, fmt::format("'{}' is larger than {} bytes", name.text, most));
    }
    return bytes * length;
  };
  std::uint64_t stride = bytes_of(storage.type);
  for (std::size_t i = 1; i < lengths.size(); ++i) stride = times(stride, lengths[i]);
  std::uint64_t length = lengths.empty() ? 1 : lengths[0];
  storage.bytes = times(stride, length);
  if (!lexer.at("=")) return storage;
  if (storage.space != Space::Global && storage.space != Space::Constant) {
    lexer.refuse(lexer.peek().position, "only .global and .const variables take initial values");
  }
  lexer.next();
  if (storage.type == Type::None) {
    skip_group(lexer, "{", "}");
    return storage;
  }
  length = std::max(length, Initialiser(lexer, storage).fill(lengths, 0, stride));
  storage.bytes = times(stride, length);
  return storage;
}

}  // namespace gpusim::isa::ptx
