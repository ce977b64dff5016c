#include "sim/analyse/formula.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "isa/support/error.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/analyse/formula_parser.hpp"

namespace gpusim::sim {
namespace formula {
namespace {

constexpr auto kFunctions = std::to_array<std::string_view>({"min", "max", "abs", "int"});

double real_of(const Value& value, const Node& at) {
  if (const auto* text = std::get_if<std::string>(&value))
    throw Mistake(at.at, fmt::format("'{}' is not a number", *text));
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

bool is_true(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? !text->empty() : real_of(value, {}) != 0;
}

std::int64_t narrowed(WideInt value, const Node& at) {
  if (value < INT64_MIN || value > INT64_MAX) throw Mistake(at.at, "the result does not fit in 64 bits");
  return static_cast<std::int64_t>(value);
}

std::int64_t truncated(const Value& value, const Node& at) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  const double real = real_of(value, at);
  return narrowed(std::abs(real) < 0x1p64 ? static_cast<WideInt>(real) : WideInt{1} << 64, at);
}

std::int64_t power(WideInt base, WideInt exponent, const Node& at) {
  // Past 64, only its parity matters to a result that fits.
  std::int64_t result = 1;
  for (WideInt left = std::min<WideInt>(exponent, 64 + exponent % 2); left > 0; --left)
    result = narrowed(result * base, at);
  return result;
}

Value apply_whole(const Node& node, WideInt a, WideInt b) {
  const std::string& op = node.text;
  if (op == "**") return power(a, b, node);
  if (op == "//" || op == "%") {
    const WideInt floor = a / b - static_cast<int>(a % b != 0 && (a < 0) != (b < 0));
    return narrowed(op == "%" ? a - floor * b : floor, node);
  }
  if (op == "<<" || op == ">>") {
    if (b < 0 || b > 63) throw Mistake(node.at, "a shift goes by 0 to 63 bits");
    return narrowed(op == "<<" ? a * (WideInt{1} << b) : a >> b, node);
  }
  if (op == "&" || op == "|" || op == "^") return narrowed(op == "&" ? a & b : op == "|" ? a | b : a ^ b, node);
  return narrowed(op == "+" ? a + b : op == "-" ? a - b : a * b, node);
}

Value apply(const Node& node, const Value& left, const Value& right) {
  const std::string& op = node.text;
  const double a = real_of(left, node), b = real_of(right, node);
  const bool divides = op == "/" || op == "//" || op == "%", inverts = op == "**" && b < 0;
  if ((divides && b == 0) || (inverts && a == 0)) throw Mistake(node.at, "division by zero");
  if (std::holds_alternative<std::int64_t>(left) && std::holds_alternative<std::int64_t>(right) && op != "/" &&
      !inverts)
    return apply_whole(node, std::get<std::int64_t>(left), std::get<std::int64_t>(right));
  if (op == "+" || op == "-" || op == "*") return op == "+" ? a + b : op == "-" ? a - b : a * b;
  if (op == "**") return std::pow(a, b);
  if (op == "/") return a / b;
  if (!divides) throw Mistake(node.at, fmt::format("'{}' needs whole numbers", op));
  const double rest = std::fmod(a, b), remainder = rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  return op == "%" ? remainder : std::round((a - remainder) / b);
}

std::partial_ordering order_of(const Value& a, const Value& b, const Node& at) {
  return a.index() == b.index() ? a <=> b : real_of(a, at) <=> real_of(b, at);
}

bool are_equal(const Value& a, const Value& b) {
  return std::holds_alternative<std::string>(a) == std::holds_alternative<std::string>(b) &&
         std::is_eq(order_of(a, b, {}));
}

bool compare(const Node& link, const Value& a, const Value& b) {
  const std::string& op = link.text;
  if (op == "==" || op == "!=") return are_equal(a, b) == (op == "==");
  const std::partial_ordering order = order_of(a, b, link);
  return (op[0] == '<' ? std::is_lt(order) : std::is_gt(order)) || (op.size() == 2 && std::is_eq(order));
}

class Evaluator {
 public:
  explicit Evaluator(const Bindings& bindings) : bindings_(bindings) {}

  Value value(const Node& node) const {
    switch (node.kind) {
      case Kind::Literal: return node.value;
      case Kind::Name: return value_of(bindings_.at(node.text));
      case Kind::Call: return call(node);
      case Kind::Unary: return unary(node, value(node.operands[0]));
      case Kind::Binary: return binary(node);
      case Kind::Comparisons: return std::int64_t{all_hold(node)};
      case Kind::Choice: return value(node.operands[is_true(value(node.operands[1])) ? 0 : 2]);
      default: throw Mistake(node.at, "a list goes only after 'in', or in min or max");
    }
  }

 private:
  std::vector<Value> items(const Node& list) const {
    std::vector<Value> values;
    values.reserve(list.operands.size());
    for (const Node& item : list.operands) values.push_back(value(item));
    return values;
  }

  Value call(const Node& node) const {
    if (std::ranges::count(kFunctions, node.text) == 0)
      throw Mistake(node.at, fmt::format("there is no function '{}'; {}", node.text, suggest(node.text, kFunctions)));
    const bool chooses = node.text == "min" || node.text == "max";
    const bool has_list = chooses && node.operands.size() == 1 && node.operands[0].kind == Kind::List;
    const std::vector<Value> values = items(has_list ? node.operands[0] : node);
    if (values.empty() || (!chooses && values.size() > 1))
      throw Mistake(node.at, fmt::format("{} takes {}", node.text, chooses ? "some numbers" : "one number"));
    if (node.text == "int") return truncated(values[0], node);
    if (node.text == "abs")
      return real_of(values[0], node) < 0 ? unary({Kind::Unary, "-", node.at}, values[0]) : values[0];
    const Node better{Kind::Unary, node.text == "min" ? "<" : ">", node.at};
    return std::ranges::min(values, [&](const Value& a, const Value& b) { return compare(better, a, b); });
  }

  static Value unary(const Node& node, const Value& operand) {
    if (node.text == "not") return std::int64_t{!is_true(operand)};
    if (node.text != "~") return apply(node, std::int64_t{0}, operand);
    if (!std::holds_alternative<std::int64_t>(operand)) throw Mistake(node.at, "'~' needs a whole number");
    return ~std::get<std::int64_t>(operand);
  }

  Value binary(const Node& node) const {
    const Value left = value(node.operands[0]);
    if (node.text != "and" && node.text != "or") return apply(node, left, value(node.operands[1]));
    return is_true(left) == (node.text == "or") ? left : value(node.operands[1]);
  }

  bool all_hold(const Node& chain) const {
    Value left = value(chain.operands[0]);
    for (const Node& link : std::span(chain.operands).subspan(1)) {
      const Node& side = link.operands[0];
      if (link.text == "in" || link.text == "not") {
        if (side.kind != Kind::List || &link != &chain.operands.back())
          throw Mistake(link.at, "'in' takes a list, such as (1, 2, 4), and ends the comparison");
        return std::ranges::any_of(items(side), [&](const Value& item) { return are_equal(left, item); }) ==
               (link.text == "in");
      }
      Value right = value(side);
      if (!compare(link, left, right)) return false;
      left = std::move(right);
    }
    return true;
  }

  const Bindings& bindings_;
};

void find_names(const Node& node, std::map<std::string, std::size_t>& places) {
  if (node.kind == Kind::Name) places.emplace(node.text, node.at);
  for (const Node& operand : node.operands) find_names(operand, places);
}

}  // namespace
}  // namespace formula

struct Formula::Parsed {
  std::string text;
  std::string origin;
  formula::Node root;
  std::map<std::string, std::size_t> names;  // with the first place of each

  [[noreturn]] void refuse(std::size_t at, const std::string& why) const {
    throw InputError(origin, text, {1, static_cast<std::uint32_t>(at + 1)}, why);
  }

  template <class Convert>
  auto evaluate(const Bindings& bindings, const Convert& convert) const {
    std::vector<std::string> values;
    for (const auto& [name, at] : names) {
      if (!bindings.contains(name)) refuse(at, fmt::format("'{}' has no value here", name));
      values.push_back(name + "=" + bindings.at(name));
    }
    try {
      return convert(formula::Evaluator(bindings).value(root));
    } catch (const formula::Mistake& mistake) {
      refuse(mistake.at, fmt::format("{}{}{}", mistake.why, values.empty() ? "" : ", with ", fmt::join(values, ", ")));
    }
  }
};

Formula::Formula(std::string text, std::string origin) {
  Parsed parsed{std::move(text), std::move(origin)};
  try {
    parsed.root = formula::parse(parsed.text);
  } catch (const formula::Mistake& mistake) {
    parsed.refuse(mistake.at, mistake.why);
  }
  formula::find_names(parsed.root, parsed.names);
  parsed_ = std::make_shared<const Parsed>(std::move(parsed));
}

void Formula::require_names(const std::set<std::string>& known) const {
  const std::vector<std::string> names(known.begin(), known.end());
  for (const auto& [name, at] : parsed_->names) {
    if (!known.contains(name))
      parsed_->refuse(at, fmt::format("'{}' is not a parameter; {}", name, suggest(name, names)));
  }
}

bool Formula::is_bound_by(const Bindings& bindings) const {
  return std::ranges::all_of(parsed_->names, [&](const auto& name) { return bindings.contains(name.first); });
}

bool Formula::holds(const Bindings& bindings) const { return parsed_->evaluate(bindings, formula::is_true); }

std::int64_t Formula::whole(const Bindings& bindings, std::int64_t least, std::int64_t most) const {
  return parsed_->evaluate(bindings, [&](const formula::Value& value) {
    const std::int64_t number = formula::truncated(value, {});
    if (number < least || number > most)
      throw formula::Mistake(0, fmt::format("this must be from {} to {}, not {}", least, most, number));
    return number;
  });
}

}  // namespace gpusim::sim
