#include "isa/front/text/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "isa/ir/constant_nans.hpp"
#include "isa/support/numbers.hpp"

namespace gpusim::isa::text {
namespace {

// Precedences, as in the table below.
constexpr int kLogicalAnd = 2, kEquality = 6, kRelation = 7, kProduct = 10;
constexpr int kDeepestExpression = 200;

int precedence(const Token& token) {
  constexpr auto kLevels = std::to_array<std::pair<std::string_view, int>>({{"||", 1},
                                                                            {"&&", kLogicalAnd},
                                                                            {"|", 3},
                                                                            {"^", 4},
                                                                            {"&", 5},
                                                                            {"==", kEquality},
                                                                            {"!=", kEquality},
                                                                            {"<", kRelation},
                                                                            {"<=", kRelation},
                                                                            {">", kRelation},
                                                                            {">=", kRelation},
                                                                            {"<<", 8},
                                                                            {">>", 8},
                                                                            {"+", 9},
                                                                            {"-", 9},
                                                                            {"*", kProduct},
                                                                            {"/", kProduct},
                                                                            {"%", kProduct}});
  const auto* found = std::ranges::find_if(kLevels, [&](const auto& level) { return token.is(level.first); });
  return found == kLevels.end() ? 0 : found->second;
}

Number whole(WideInt value, const Token& at) {
  if (value < std::numeric_limits<std::int64_t>::min() || value > std::numeric_limits<std::int64_t>::max()) {
    fail(at, "the result does not fit in 64 bits");
  }
  return {Number::Kind::Integer, static_cast<std::int64_t>(value)};
}

Number real(double value) { return {Number::Kind::Real, 0, value}; }

template <class T>
bool holds(const Token& op, T a, T b) {
  if (op.is("||")) return a != 0 || b != 0;
  if (op.is("&&")) return a != 0 && b != 0;
  if (op.is("==")) return a == b;
  if (op.is("!=")) return a != b;
  if (op.is("<")) return a < b;
  if (op.is("<=")) return a <= b;
  return op.is(">") ? a > b : a >= b;
}

Number apply_real(const Token& op, double a, double b) {
  if (op.is("+")) return real(with_fixed_nan(a + b, a, b));
  if (op.is("-")) return real(with_fixed_nan(a - b, a, b));
  if (op.is("*")) return real(with_fixed_nan(a * b, a, b));
  if (op.is("/")) return real(with_fixed_nan(a / b, a, b));
  fail(op, fmt::format("'{}' needs whole numbers", op.text));
}

Number apply_whole(const Token& op, WideInt a, WideInt b) {
  if (op.is("+")) return whole(a + b, op);
  if (op.is("-")) return whole(a - b, op);
  if (op.is("*")) return whole(a * b, op);
  if (op.is("&")) return whole(a & b, op);
  if (op.is("|")) return whole(a | b, op);
  if (op.is("^")) return whole(a ^ b, op);
  if (op.is("/") || op.is("%")) {
    if (b == 0) fail(op, "division by zero");
    return whole(op.is("/") ? a / b : a % b, op);
  }
  if (b < 0 || b > 63) fail(op, "a shift goes by 0 to 63 bits");
  return whole(op.is("<<") ? a * (WideInt{1} << b) : a >> b, op);
}

Number apply(const Token& op, Number a, Number b) {
  const bool is_real = a.is_real() || b.is_real();
  const int level = precedence(op);
  if (level <= kLogicalAnd || level == kEquality || level == kRelation) {
    return whole(is_real ? holds(op, a.as_real(), b.as_real()) : holds(op, a.integer, b.integer), op);
  }
  if (!is_real && op.is("/") && b.has_exponent && a.integer != 0 && std::abs(a.as_real()) < b.as_real())
    fail(op, "between whole numbers this gives 0; for a fraction write a point, as in 1.0e3");
  return is_real ? apply_real(op, a.as_real(), b.as_real()) : apply_whole(op, a.integer, b.integer);
}

Number parse_binary(Cursor& cursor, int least_precedence, int depth);

Number parse_unary(Cursor& cursor, int depth) {
  if (depth > kDeepestExpression)
    fail(cursor.peek(), fmt::format("expressions nest at most {} deep", kDeepestExpression));
  const Token& first = cursor.peek();
  if (first.kind == TokenKind::Number) return cursor.next().number;
  if (cursor.accept("(")) {
    const Number inner = parse_binary(cursor, 1, depth + 1);
    cursor.expect(")");
    return inner;
  }
  if (!first.is("-") && !first.is("+") && !first.is("~") && !first.is("!")) {
    if (first.kind == TokenKind::Word)
      fail(first, fmt::format("'{}' is not a constant; declare it with `const`", first.text));
    cursor.unexpected("a number");
  }
  cursor.next();
  const Number value = parse_unary(cursor, depth + 1);
  if (first.is("+")) return value;
  if (first.is("!")) return whole(value.as_real() == 0, first);
  if (value.is_real() && first.is("~")) fail(first, "'~' needs a whole number");
  if (value.is_real()) return real(-value.real);
  const auto bits = static_cast<std::uint64_t>(value.integer);
  return whole(static_cast<std::int64_t>(first.is("~") ? ~bits : 0 - bits), first);
}

Number parse_binary(Cursor& cursor, int least_precedence, int depth) {
  Number left = parse_unary(cursor, depth);
  while (precedence(cursor.peek()) >= least_precedence) {
    const Token& op = cursor.next();
    left = apply(op, left, parse_binary(cursor, precedence(op) + 1, depth + 1));
  }
  return left;
}

}  // namespace

bool starts_expression(const Cursor& cursor) {
  for (std::size_t ahead = 0;; ++ahead) {
    const Token& token = cursor.peek(ahead);
    if (!token.is("(") && !token.is("-") && !token.is("+") && !token.is("~") && !token.is("!")) {
      return token.kind == TokenKind::Number;
    }
  }
}

Number parse_expression(Cursor& cursor) { return parse_binary(cursor, 1, 0); }
Number parse_product(Cursor& cursor) { return parse_binary(cursor, kProduct, 0); }

std::int64_t parse_whole(Cursor& cursor, std::string_view what, std::int64_t least, std::int64_t most) {
  const Token& first = cursor.peek();
  const Number number = parse_expression(cursor);
  if (number.is_real()) fail(first, fmt::format("{} must be a whole number, not {:#}", what, number.real));
  if (number.integer < least || number.integer > most) {
    fail(first, fmt::format("{} must be from {} to {}, not {}", what, least, most, number.integer));
  }
  return number.integer;
}

std::uint32_t parse_count(Cursor& cursor, std::string_view what, std::uint32_t least) {
  return static_cast<std::uint32_t>(parse_whole(cursor, what, least, std::numeric_limits<std::int32_t>::max()));
}

}  // namespace gpusim::isa::text
