// Reads a formula into a tree.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gpusim::sim::formula {

// True and False are 1 and 0.
using Value = std::variant<std::int64_t, double, std::string>;

enum class Kind : std::uint8_t {
  Literal,
  Name,
  Call,
  List,
  Unary,
  Binary,
  Comparisons,  // its first operand, then a Unary for each operator with its right side
  Choice,       // A if B else C
};

struct Node {
  Kind kind = Kind::Literal;
  std::string text;    // the name or the operator
  std::size_t at = 0;  // the offset of that
  std::vector<Node> operands;
  Value value;
};

struct Mistake : std::exception {
  Mistake(std::size_t offset, std::string message) : at(offset), why(std::move(message)) {}
  std::size_t at;
  std::string why;
};

// Throws Mistake.
Node parse(std::string_view text);

// A number if the text is one, and else the text.
Value value_of(const std::string& text);

}  // namespace gpusim::sim::formula
