#include "isa/front/ptx/constants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::ptx {
namespace {

using Kind = Constant::Kind;

Constant from_real(double value) { return {Kind::Double, std::bit_cast<std::uint64_t>(value)}; }
Constant from_truth(bool holds) { return {Kind::Signed, holds ? 1U : 0U}; }

std::optional<Constant> from_digits(std::string_view digits, int base, Kind kind) {
  std::uint64_t bits = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bits, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return Constant{kind == Kind::Signed && bits > INT64_MAX ? Kind::Unsigned : kind, bits};
}

// PTX itself has neither 1_024 nor 64 KiB.
std::optional<Constant> from_friendly_literal(std::string_view text) {
  const std::optional<WideInt> whole = parse_integer(text);
  if (whole && *whole <= UINT64_MAX)
    return Constant{*whole > INT64_MAX ? Kind::Unsigned : Kind::Signed, static_cast<std::uint64_t>(*whole)};
  return std::nullopt;
}

std::optional<Constant> from_literal(std::string_view written) {
  const std::string lower = lower_case(written);
  std::string_view text = lower;
  const bool is_grouped = text.find('_') != std::string_view::npos && text.find('.') == std::string_view::npos;
  if (is_grouped || text.ends_with("ib")) return from_friendly_literal(text);
  const std::string_view prefix = text.substr(0, 2);
  if (prefix == "0f") return text.size() == 10 ? from_digits(text.substr(2), 16, Kind::Single) : std::nullopt;
  if (prefix == "0d") return text.size() == 18 ? from_digits(text.substr(2), 16, Kind::Double) : std::nullopt;
  const Kind kind = text.ends_with('u') ? Kind::Unsigned : Kind::Signed;
  if (kind == Kind::Unsigned) text.remove_suffix(1);
  if (prefix == "0x" || prefix == "0b") return from_digits(text.substr(2), prefix == "0x" ? 16 : 2, kind);
  if (text.find_first_of(".e") == std::string_view::npos) return from_digits(text, text[0] == '0' ? 8 : 10, kind);
  const std::optional<double> real = parse_real(text);
  if (!real) return std::nullopt;
  constexpr double kExactUpTo = 0x1p53;
  Constant constant = from_real(*real);
  constant.may_be_whole = text.find('e') != std::string_view::npos && *real <= kExactUpTo && parse_integer(text);
  return constant;
}

Constant whole_if_meant(Constant constant) {
  if (!constant.may_be_whole) return constant;
  return {Kind::Signed, static_cast<std::uint64_t>(static_cast<std::int64_t>(constant.real()))};
}

// As in C; 0 for what is not a binary operator.
int precedence_of(std::string_view symbol) {
  constexpr auto kLevels = std::to_array<std::array<std::string_view, 4>>({{"||"},
                                                                           {"&&"},
                                                                           {"|"},
                                                                           {"^"},
                                                                           {"&"},
                                                                           {"==", "!="},
                                                                           {"<", ">", "<=", ">="},
                                                                           {"<<", ">>"},
                                                                           {"+", "-"},
                                                                           {"*", "/", "%"}});
  for (std::size_t level = 0; level < kLevels.size() && !symbol.empty(); ++level) {
    if (std::ranges::count(kLevels[level], symbol) != 0) return static_cast<int>(level) + 1;
  }
  return 0;
}

template <class Number>
std::optional<Constant> compared(std::string_view symbol, Number a, Number b) {
  if (symbol == "==" || symbol == "!=") return from_truth((a == b) == (symbol == "=="));
  if (symbol == "<" || symbol == ">") return from_truth(symbol == "<" ? a < b : a > b);
  if (symbol == "<=" || symbol == ">=") return from_truth(symbol == "<=" ? a <= b : a >= b);
  return std::nullopt;
}

std::optional<Constant> on_reals(std::string_view symbol, double a, double b) {
  if (symbol == "+" || symbol == "-") return from_real(symbol == "+" ? a + b : a - b);
  if (symbol == "*" || symbol == "/") return from_real(symbol == "*" ? a * b : a / b);
  return compared(symbol, a, b);
}

std::optional<Constant> on_integers(std::string_view symbol, Constant left, Constant right) {
  const Kind kind = std::max(left.kind, right.kind);
  const auto value = [&](Constant constant) {
    return kind == Kind::Signed ? WideInt{static_cast<std::int64_t>(constant.bits)} : WideInt{constant.bits};
  };
  const std::uint64_t a = left.bits, b = right.bits;
  if (symbol == "&&" || symbol == "||") return from_truth(symbol == "&&" ? a != 0 && b != 0 : a != 0 || b != 0);
  if (symbol == "<<") return Constant{left.kind, a << b % 64};
  if (symbol == ">>") return Constant{left.kind, static_cast<std::uint64_t>(value(left) >> b % 64)};
  switch (symbol[0]) {
    case '+': return Constant{kind, a + b};
    case '-': return Constant{kind, a - b};
    case '*': return Constant{kind, a * b};
    case '&': return Constant{kind, a & b};
    case '|': return Constant{kind, a | b};
    case '^': return Constant{kind, a ^ b};
    case '/':
      if (b == 0) return std::nullopt;
      return Constant{kind, static_cast<std::uint64_t>(value(left) / value(right))};
    case '%': return b == 0 ? std::nullopt : std::optional(Constant{Kind::Signed, a % b});
    default: return compared(symbol, value(left), value(right));
  }
}

Constant parse_unary(Lexer& lexer) {
  const Lexer::Nesting nesting(lexer);
  if (lexer.accept("+")) return parse_unary(lexer);
  if (lexer.accept("!")) return from_truth(parse_unary(lexer).bits == 0);
  if (lexer.accept("~")) return {Kind::Unsigned, ~parse_unary(lexer).bits};
  if (lexer.accept("WARP_SZ")) return {Kind::Signed, 32};
  if (lexer.accept("-")) {
    const Constant value = parse_unary(lexer);
    const std::uint64_t sign = std::uint64_t{1} << (value.kind == Kind::Single ? 31 : 63);
    return {value.kind, value.is_real() ? value.bits ^ sign : -value.bits, value.may_be_whole};
  }
  if (lexer.accept("(")) {
    const bool casts = lexer.at(".s64") || lexer.at(".u64");
    const Constant value =
        casts ? Constant{lexer.next().text == ".s64" ? Kind::Signed : Kind::Unsigned} : parse_constant(lexer);
    lexer.expect(")");
    return casts ? Constant{value.kind, parse_unary(lexer).bits} : value;
  }
  const Token token = lexer.expect(TokenKind::Number, "a number");
  const std::optional<Constant> literal = from_literal(token.text);
  if (!literal)
    lexer.refuse(token.position,
                 "expected a number of at most 64 bits, such as 12, 0xFF, 1.5 or 0f3F800000" + number_hint(token.text));
  return *literal;
}

Constant parse_binary(Lexer& lexer, int above) {
  Constant left = parse_unary(lexer);
  while (precedence_of(lexer.peek().text) > above) {
    const Token symbol = lexer.next();
    const Constant right = parse_binary(lexer, precedence_of(symbol.text));
    const auto result = left.is_real() || right.is_real() ? on_reals(symbol.text, left.real(), right.real())
                                                          : on_integers(symbol.text, left, right);
    if (!result) lexer.refuse(symbol.position, "this divides by zero, or applies an integer operator to a float");
    left = *result;
  }
  return left;
}

}  // namespace

double Constant::real() const {
  switch (kind) {
    case Kind::Signed: return static_cast<double>(static_cast<std::int64_t>(bits));
    case Kind::Unsigned: return static_cast<double>(bits);
    case Kind::Single: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    default: return std::bit_cast<double>(bits);
  }
}

std::uint64_t Constant::as(Type type) const {
  if (type == Type::Pred) return bits != 0 ? 1 : 0;
  if (may_be_whole && is_integer(type) && info(type).kind != TypeKind::Bits) return whole_if_meant(*this).bits;
  if (type == Type::F64 && kind != Kind::Double) return std::bit_cast<std::uint64_t>(real());
  const bool narrows = type == Type::F32 ? kind != Kind::Single : kind == Kind::Double && bits_of(type) == 32;
  return narrows ? std::bit_cast<std::uint32_t>(static_cast<float>(real())) : bits;
}

Constant parse_constant(Lexer& lexer) {
  const Lexer::Nesting nesting(lexer);
  const Constant condition = parse_binary(lexer, 0);
  if (!lexer.accept("?")) return condition;
  const Constant chosen = parse_constant(lexer);
  lexer.expect(":");
  const Constant otherwise = parse_constant(lexer);
  return condition.bits != 0 ? chosen : otherwise;
}

std::uint64_t parse_count(Lexer& lexer, std::uint64_t most, std::string_view what) {
  const Position at = lexer.peek().position;
  if (lexer.at(TokenKind::Word) && !lexer.at("WARP_SZ")) lexer.unexpected(what);
  const Constant value = whole_if_meant(parse_unary(lexer));
  if (value.is_real() || value.bits > most)
    lexer.refuse(at, fmt::format("expected {}, a whole number up to {}", what, most));
  return value.bits;
}

}  // namespace gpusim::isa::ptx
