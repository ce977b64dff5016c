#include "isa/front/ptx/constants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>

#include "isa/ir/constant_nans.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::ptx {
namespace {

using Kind = Constant::Kind;

constexpr std::uint64_t kWarpSize = 32;

Constant from_real(double value) { return {Kind::Double, std::bit_cast<std::uint64_t>(value)}; }
Constant from_truth(bool holds) { return {Kind::Signed, holds ? 1U : 0U}; }

std::optional<Constant> from_digits(std::string_view digits, int base, Kind kind) {
  std::uint64_t bits = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bits, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return Constant{kind == Kind::Signed && bits > INT64_MAX ? Kind::Unsigned : kind, bits};
}

std::optional<Constant> from_decimal_float(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || std::fpclassify(value) == FP_SUBNORMAL)
    return std::nullopt;
  return from_real(value);
}

// A prefix and an exponent may have either case, but the suffix U may not.
std::optional<Constant> from_literal(std::string_view text) {
  const std::string prefix = lower_case(text.substr(0, 2));
  if (prefix == "0f") return text.size() == 10 ? from_digits(text.substr(2), 16, Kind::Single) : std::nullopt;
  if (prefix == "0d") return text.size() == 18 ? from_digits(text.substr(2), 16, Kind::Double) : std::nullopt;
  if (prefix != "0x" && text.find_first_of(".eE") != std::string_view::npos) return from_decimal_float(text);
  const Kind kind = text.ends_with('U') ? Kind::Unsigned : Kind::Signed;
  if (kind == Kind::Unsigned) text.remove_suffix(1);
  if (prefix == "0x" || prefix == "0b") return from_digits(text.substr(2), prefix == "0x" ? 16 : 2, kind);
  return from_digits(text, text[0] == '0' ? 8 : 10, kind);
}

// PTX's spelling of a number that is written as in a .isa file or in C.
std::optional<std::string> respell_literal(std::string_view text) {
  std::string plain(text);
  std::erase(plain, '_');
  if (from_literal(plain)) return plain;
  const bool has_prefix = plain.size() > 1 && plain[0] == '0' && is_letter(plain[1]);
  const std::size_t suffix = plain.find_last_not_of(has_prefix ? "uUlL" : "uUlLfF") + 1;
  if (const std::optional<Constant> bare = from_literal(plain.substr(0, suffix))) {
    const bool is_unsigned = !bare->is_real() && plain.find_first_of("uU", suffix) != std::string::npos;
    return plain.substr(0, suffix) + (is_unsigned ? "U" : "");
  }
  if (const std::optional<WideInt> whole = parse_integer(text); whole && *whole <= UINT64_MAX)
    return fmt::to_string(static_cast<std::uint64_t>(*whole));
  const std::optional<double> real = parse_real(text);
  if (real && std::fpclassify(*real) == FP_SUBNORMAL)
    return fmt::format("0d{:016X}", std::bit_cast<std::uint64_t>(*real));
  return std::nullopt;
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
  if (symbol == "+" || symbol == "-") return from_real(with_fixed_nan(symbol == "+" ? a + b : a - b, a, b));
  if (symbol == "/" && b == 0) return std::nullopt;
  if (symbol == "*" || symbol == "/") return from_real(with_fixed_nan(symbol == "*" ? a * b : a / b, a, b));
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

std::uint64_t require_integer(const Lexer& lexer, Position at, Constant value) {
  if (value.is_real()) lexer.refuse(at, "expected a whole number" + integer_hint(value));
  return value.bits;
}

bool at_single_literal(const Lexer& lexer) {
  return lexer.at(TokenKind::Number) && same_letters(lexer.peek().text.substr(0, 2), "0f");
}

[[noreturn]] void refuse_single_in_expression(const Lexer& lexer, const Token& literal) {
  lexer.refuse(literal.position,
               fmt::format("beside an operator, PTX needs this in parentheses; write ({})", literal.text));
}

Constant parse_unary(Lexer& lexer) {
  const Lexer::Nesting nesting(lexer);
  const auto integer_operand = [&] {
    const Position at = lexer.peek().position;
    return require_integer(lexer, at, parse_unary(lexer));
  };
  if (lexer.accept("+")) return parse_unary(lexer);
  if (lexer.accept("!")) return from_truth(integer_operand() == 0);
  if (lexer.accept("~")) return {Kind::Unsigned, ~integer_operand()};
  if (lexer.accept("WARP_SZ")) return {Kind::Signed, kWarpSize};
  if (lexer.accept("-")) {
    const Constant value = parse_unary(lexer);
    const std::uint64_t sign = std::uint64_t{1} << (value.kind == Kind::Single ? 31 : 63);
    return {value.kind, value.is_real() ? value.bits ^ sign : -value.bits};
  }
  if (lexer.accept("(")) {
    const bool casts = lexer.at(".s64") || lexer.at(".u64");
    const Constant value =
        casts ? Constant{lexer.next().text == ".s64" ? Kind::Signed : Kind::Unsigned} : parse_constant(lexer);
    lexer.expect(")");
    return casts ? Constant{value.kind, integer_operand()} : value;
  }
  if (at_single_literal(lexer)) refuse_single_in_expression(lexer, lexer.peek());
  return parse_literal(lexer);
}

// Applies to `left` the operators that follow it and bind more tightly than `above`.
Constant parse_operators(Lexer& lexer, Constant left, int above) {
  while (precedence_of(lexer.peek().text) > above) {
    const Token symbol = lexer.next();
    const Constant right = parse_operators(lexer, parse_unary(lexer), precedence_of(symbol.text));
    if (left.is_real() != right.is_real())
      lexer.refuse(symbol.position, "PTX does not mix integers and floats in an expression; write 2.0 for 2");
    const auto result =
        left.is_real() ? on_reals(symbol.text, left.real(), right.real()) : on_integers(symbol.text, left, right);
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
    case Kind::Single: return widened(static_cast<std::uint32_t>(bits));
    default: return std::bit_cast<double>(bits);
  }
}

std::uint64_t Constant::as(Type type) const {
  if (type == Type::Pred) return bits != 0 ? 1 : 0;
  if (type == Type::F64 && kind != Kind::Double) return std::bit_cast<std::uint64_t>(real());
  const bool narrows = type == Type::F32 ? kind != Kind::Single : kind == Kind::Double && bits_of(type) == 32;
  return narrows ? narrowed_bits(real()) : bits;
}

Constant parse_literal(Lexer& lexer) {
  const Token token = lexer.expect(TokenKind::Number, "a number");
  if (const std::optional<Constant> literal = from_literal(token.text)) return *literal;
  if (const std::optional<std::string> wanted = respell_literal(token.text))
    lexer.refuse(token.position, fmt::format("'{}' is not a number in PTX; write {}", token.text, *wanted));
  lexer.refuse(token.position,
               "expected a number of at most 64 bits and with no unit, such as 12, 0xFF, 1.5 or 0f3F800000");
}

Constant parse_constant(Lexer& lexer) {
  const Lexer::Nesting nesting(lexer);
  const Token first = lexer.peek();
  if (at_single_literal(lexer)) {
    const Constant single = parse_literal(lexer);
    if (precedence_of(lexer.peek().text) > 0) refuse_single_in_expression(lexer, first);
    return single;
  }
  const Constant condition = parse_operators(lexer, parse_unary(lexer), 0);
  if (!lexer.accept("?")) return condition;
  const auto choice = [&] {
    const Position at = lexer.peek().position;
    const Constant value = parse_constant(lexer);
    require_integer(lexer, at, value);
    return value;
  };
  const Constant chosen = choice();
  lexer.expect(":");
  const Constant otherwise = choice();
  return require_integer(lexer, first.position, condition) != 0 ? chosen : otherwise;
}

std::uint64_t parse_integer_constant(Lexer& lexer) {
  const Position at = lexer.peek().position;
  return require_integer(lexer, at, parse_constant(lexer));
}

std::string integer_hint(Constant value) {
  constexpr double kLargestExactInteger = 0x1p53;
  const double real = value.real();
  if (real != std::trunc(real) || std::abs(real) > kLargestExactInteger) return "";
  return fmt::format("; write {}", static_cast<std::int64_t>(real));
}

std::uint64_t parse_count(Lexer& lexer, std::uint64_t most, std::string_view what) {
  const Position at = lexer.peek().position;
  if (lexer.at(TokenKind::Word) && !lexer.at("WARP_SZ")) lexer.unexpected(what);
  const bool starts_with_operator = lexer.at(TokenKind::Symbol);
  const Constant first = parse_unary(lexer);
  // The '>' of %r<4> is no operator.
  const int comparisons = precedence_of(">");
  const bool is_expression = starts_with_operator || precedence_of(lexer.peek().text) > comparisons;
  const Constant value = parse_operators(lexer, first, comparisons);
  if (value.is_real() || value.bits > most) {
    lexer.refuse(at, fmt::format("expected {}, a whole number up to {}{}", what, most,
                                 value.is_real() ? integer_hint(value) : ""));
  }
  if (is_expression) lexer.refuse(at, fmt::format("PTX takes no expression as {}; write {}", what, value.bits));
  return value.bits;
}

}  // namespace gpusim::isa::ptx
