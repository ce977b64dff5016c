#include "sim/input/parameter_names.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

// These may end a parameter that has no name.
constexpr auto kTypeWords = std::to_array<std::string_view>(
    {"bool", "char", "short", "int", "long", "unsigned", "float", "double", "const", "__restrict__", "__restrict"});

// Removes and gives a word or one other character; nothing at the end.
std::string_view take_token(std::string_view& text) {
  const auto skip_to = [&](std::size_t at, std::size_t more = 0) {
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + more);
  };
  for (skip_to(text.find_first_not_of(" \t\r\n")); text.starts_with("//") || text.starts_with("/*");
       skip_to(text.find_first_not_of(" \t\r\n")))
    text.starts_with("//") ? skip_to(text.find('\n')) : skip_to(text.find("*/", 2), 2);
  const std::size_t word = std::ranges::find_if_not(text, is_word_character) - text.begin();
  const std::string_view token = text.substr(0, std::max<std::size_t>(word, 1));
  text.remove_prefix(token.size());
  return token;
}

// Of a parameter's tokens outside brackets.
std::string name_among(std::span<const std::string_view> tokens) {
  tokens = tokens.first(std::ranges::find(tokens, "=") - tokens.begin());
  if (tokens.size() < 2 || !is_word_character(tokens.back()[0])) return "";
  const std::string_view before = tokens[tokens.size() - 2];
  const bool is_type =
      std::ranges::count(kTypeWords, tokens.back()) != 0 || before == ":" || (tokens.size() == 2 && before == "const");
  return is_type ? "" : std::string(tokens.back());
}

}  // namespace

std::vector<std::string> parameter_names(std::string_view source, std::uint32_t line, std::string_view kernel) {
  const std::string_view first_line = line_of(source, line);
  if (first_line.find(kernel) == std::string_view::npos || first_line.empty()) return {};
  std::string_view rest = source.substr(first_line.data() - source.data());
  while (!rest.empty() && take_token(rest) != kernel) continue;
  std::vector<std::string> names;
  std::vector<std::string_view> tokens;
  bool is_in_list = false;
  for (int depth = 0; !rest.empty();) {
    const std::string_view token = take_token(rest);
    if (token.empty() || token == "#" || token == ";") break;
    if (is_in_list && depth == 1 && (token == "," || token == ")")) {
      names.push_back(name_among(std::exchange(tokens, {})));
      if (token == ")") return names;
    } else if (token.find_first_of("(<[{") == 0) {
      is_in_list |= depth++ == 0 && token == "(";
    } else if (token.find_first_of(")>]}") == 0) {
      --depth;
    } else if (is_in_list && depth == 1) {
      tokens.push_back(token);
    }
  }
  return {};
}

}  // namespace gpusim::sim
