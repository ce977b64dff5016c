#include "sim/analyse/formula_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim::formula {
namespace {

// Both bound the depth of the tree.
constexpr std::size_t kLongestFormula = 2000;
constexpr int kDeepestNesting = 50;

// Python's binary operators between comparisons and signs, from the loosest.
const std::array<std::vector<std::string_view>, 6> kLevels{
    {{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "//", "%"}}};
constexpr auto kPairs = std::to_array<std::string_view>({"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});
constexpr auto kKeywords = std::to_array<std::string_view>({"and", "or", "not", "in", "if", "else"});

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) { advance(); }

  Node whole() {
    Node root = choice();
    if (!token_.empty()) unexpected("an operator");
    return root;
  }

 private:
  std::size_t token_length(std::string_view rest) const {
    if (rest.empty()) return 0;
    if (rest[0] == '\'' || rest[0] == '"') {
      const std::size_t close = rest.find(rest[0], 1);
      if (close == std::string_view::npos) throw Mistake(at_, "this string has no end");
      return close + 1;
    }
    const bool is_number = is_digit(rest[0]) || rest[0] == '.';
    const auto continues = [&](std::size_t i) {
      const bool signs_exponent = (rest[i] == '-' || rest[i] == '+') && i > 0 &&
                                  same_letters(rest.substr(i - 1, 1), "e") && !same_letters(rest.substr(0, 2), "0x");
      return is_word_character(rest[i]) || (is_number && (rest[i] == '.' || signs_exponent));
    };
    std::size_t length = 0;
    while (length < rest.size() && continues(length)) ++length;
    return length > 0 ? length : std::ranges::count(kPairs, rest.substr(0, 2)) != 0 ? 2 : 1;
  }

  void advance() {
    at_ = std::min(text_.size(), text_.find_first_not_of(" \t", at_ + token_.size()));
    token_ = text_.substr(at_, token_length(text_.substr(at_)));
  }

  Node take(Kind kind) {
    Node node{kind, std::string(token_), at_};
    advance();
    return node;
  }

  bool is_at(const std::vector<std::string_view>& tokens) const { return std::ranges::count(tokens, token_) != 0; }

  void expect(std::string_view token) {
    if (token_ != token) unexpected(fmt::format("'{}'", token));
    advance();
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    const std::string_view meant = token_ == "&&"   ? "and"
                                   : token_ == "||" ? "or"
                                   : token_ == "!"  ? "not"
                                   : token_ == "="  ? "=="
                                                    : "";
    if (!meant.empty()) throw Mistake(at_, fmt::format("this is Python's syntax: write '{}' for '{}'", meant, token_));
    throw Mistake(at_, fmt::format("expected {}{}", wanted, token_.empty() ? " before the end" : ""));
  }

  Node nested(Node (Parser::*rule)()) {
    if (++depth_ > kDeepestNesting) throw Mistake(at_, fmt::format("a formula nests at most {} deep", kDeepestNesting));
    Node node = (this->*rule)();
    --depth_;
    return node;
  }

  Node prefixed(Node (Parser::*rule)()) {
    Node node = take(Kind::Unary);
    node.operands.push_back(nested(rule));
    return node;
  }

  template <class Rule>
  Node from_the_left(const std::vector<std::string_view>& operators, const Rule& operand) {
    Node left = operand();
    while (is_at(operators)) {
      Node node = take(Kind::Binary);
      node.operands.push_back(std::move(left));
      node.operands.push_back(operand());
      left = std::move(node);
    }
    return left;
  }

  Node choice() {
    Node first = disjunction();
    if (token_ != "if") return first;
    Node node = take(Kind::Choice);
    node.operands.push_back(std::move(first));
    node.operands.push_back(disjunction());
    expect("else");
    node.operands.push_back(nested(&Parser::choice));
    return node;
  }

  Node disjunction() {
    return from_the_left({"or"}, [&] { return from_the_left({"and"}, [&] { return negation(); }); });
  }

  Node negation() { return token_ == "not" ? prefixed(&Parser::negation) : comparisons(); }

  Node comparisons() {
    Node chain{Kind::Comparisons};
    chain.operands.push_back(binary(0));
    while (is_at({"<", "<=", ">", ">=", "==", "!=", "in", "not"})) {
      Node link = take(Kind::Unary);
      if (link.text == "not") expect("in");
      link.operands.push_back(binary(0));
      chain.operands.push_back(std::move(link));
    }
    return std::move(chain.operands.size() == 1 ? chain.operands.front() : chain);
  }

  Node binary(std::size_t level) {
    return level == kLevels.size() ? signed_power() : from_the_left(kLevels[level], [&] { return binary(level + 1); });
  }

  Node signed_power() {
    if (is_at({"-", "+", "~"})) return prefixed(&Parser::signed_power);
    Node base = atom();
    if (token_ != "**") return base;
    Node node = take(Kind::Binary);
    node.operands.push_back(std::move(base));
    node.operands.push_back(nested(&Parser::signed_power));
    return node;
  }

  // After the opening bracket. True if there was a comma.
  bool read_items(Node& node, std::string_view close) {
    bool has_comma = false;
    while (token_ != close) {
      node.operands.push_back(nested(&Parser::choice));
      if (token_ != ",") break;
      has_comma = true;
      advance();
    }
    expect(close);
    return has_comma;
  }

  Node literal() {
    Node node = take(Kind::Literal);
    if (node.text[0] == '\'' || node.text[0] == '"') {
      node.value = node.text.substr(1, node.text.size() - 2);
      return node;
    }
    node.value = value_of(node.text);
    if (std::holds_alternative<std::string>(node.value))
      throw Mistake(node.at, fmt::format("'{}' is not a number", node.text));
    return node;
  }

  Node atom() {
    if (is_at({"(", "[", "{"})) {
      Node list = take(Kind::List);
      const bool has_comma = read_items(list, list.text == "(" ? ")" : list.text == "[" ? "]" : "}");
      return std::move(list.text == "(" && !has_comma && !list.operands.empty() ? list.operands.front() : list);
    }
    const char first = token_.empty() ? ' ' : token_[0];
    if (is_digit(first) || first == '.' || first == '\'' || first == '"' || is_at({"True", "False"})) return literal();
    if (!is_word_character(first) || std::ranges::count(kKeywords, token_) != 0) unexpected("a number or a name");
    Node name = take(Kind::Name);
    if (token_ != "(") return name;
    advance();
    name.kind = Kind::Call;
    read_items(name, ")");
    return name;
  }

  std::string_view text_;
  std::string_view token_;  // empty at the end
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Node parse(std::string_view text) {
  if (text.size() > kLongestFormula)
    throw Mistake(0, fmt::format("a formula has at most {} characters", kLongestFormula));
  return Parser(text).whole();
}

Value value_of(const std::string& text) {
  if (const std::string word = lower_case(text); word == "true" || word == "false") return std::int64_t{word == "true"};
  const std::optional<WideInt> whole = parse_integer(text);
  if (whole && *whole >= INT64_MIN && *whole <= INT64_MAX) return static_cast<std::int64_t>(*whole);
  if (const std::optional<double> real = parse_real(text)) return *real;
  return text;
}

}  // namespace gpusim::sim::formula
