// Formulas mean what they do in Python.
#include "sim/analyse/formula.hpp"

#include <gmock/gmock.h>

#include "isa/support/error.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::HasSubstr;

std::int64_t formula_value(const std::string& text) {
  return Formula(text, "--restrict")
      .whole({{"x", "64"}, {"tile", "4"}, {"type", "float"}, {"half", "0.5"}}, INT64_MIN, INT64_MAX);
}

std::string formula_error(const std::string& text) {
  try {
    Formula(text, "--restrict").require_names({"x", "tile", "type", "half"});
    return std::to_string(formula_value(text));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Formulas, FollowPython) {
  const std::vector<std::pair<std::string, std::int64_t>> cases{
      {"x*tile <= 256 and tile % 2 == 0", 1},
      {"32 <= x < 64", 0},
      {"32 <= x <= 64 != 3", 1},
      {"-7 // 2", -4},
      {"-7 % 3", 2},
      {"7 % -3", -2},
      {"7 / 2 * 2", 7},
      {"2 ** 3 ** 2", 512},
      {"-2 ** 2", -4},
      {"2 ** -1 == half", 1},
      {"(-1) ** 1001", -1},
      {"1 + 2 << 3 & 0xff | 1", 25},
      {"x & 1 == 0", 1},
      {"not x == 3", 1},
      {"0 or tile", 4},
      {"0 and 1 // 0", 0},
      {"tile in (1, 2, 4)", 1},
      {"tile not in [4]", 0},
      {"type == 'float'", 1},
      {"type != 3", 1},
      {"1 if x > 64 else 2 if tile else 3", 2},
      {"max(x, tile, 70) + min([3, 2]) + abs(-1) + int(2.9)", 75},
      {"7.5 // 2 + 1e-1 * 10", 4},
      {"True + ~0", 0}};
  for (const auto& [text, value] : cases) EXPECT_EQ(formula_value(text), value) << text;
}

TEST(Formulas, PointAtMistakes) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x > 1 && tile", ":1:7: this is Python's syntax: write 'and'"},
      {"x = 1", ":1:3: this is Python's syntax: write '=='"},
      {"x * tiel", ":1:5: 'tiel' is not a parameter; did you mean 'tile'?"},
      {"(x + 1", ":1:7: expected ')'"},
      {"", "expected a number or a name"},
      {"x // (tile - 4)", ":1:3: division by zero, with tile=4, x=64"},
      {"2 ** 63", "does not fit"},
      {"type < 3", "'float' is not a number"},
      {"x in 3", "'in' takes a list"},
      {"log(x)", "there is no function 'log'"},
      {std::string(51, '(') + "1", "nests at most 50 deep"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(formula_error(text), HasSubstr(message)) << text;
}

}  // namespace
}  // namespace gpusim::sim::testing
