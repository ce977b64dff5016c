#include "sim/toolchain/assembly_symbols.hpp"

#include <algorithm>
#include <vector>

#include "isa/support/error.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::sim {
namespace {

constexpr int kDeepestExpression = 200;
constexpr std::int64_t kLargestValue = std::int64_t{1} << 40;

void skip_blanks(std::string_view& rest) { rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size())); }

bool take_sign(std::string_view& rest, char sign) {
  skip_blanks(rest);
  const bool found = rest.starts_with(sign);
  rest.remove_prefix(found ? 1 : 0);
  return found;
}

}  // namespace

AssemblySymbols::AssemblySymbols(std::string_view text) {
  constexpr std::string_view kDirective = ".set ";
  for (std::size_t at = text.find(kDirective); at != std::string_view::npos; at = text.find(kDirective, at)) {
    const std::string_view line = line_of(text.substr(at += kDirective.size()), 1);
    at += line.size();
    if (const std::size_t comma = line.find(','); comma != std::string_view::npos)
      definitions_[line.substr(0, comma)] = line.substr(comma + 1);
  }
}

std::optional<std::int64_t> AssemblySymbols::evaluate(std::string_view expression, bool has_unified_file) {
  has_unified_file_ = has_unified_file;
  const std::optional<std::int64_t> value = sum(expression, 0);
  return expression.empty() ? value : std::nullopt;
}

std::optional<std::int64_t> AssemblySymbols::sum(std::string_view& rest, int depth) {
  std::optional<std::int64_t> total = depth < kDeepestExpression ? term(rest, depth + 1) : std::nullopt;
  for (bool adds = false; total && ((adds = take_sign(rest, '+')) || take_sign(rest, '-'));) {
    const std::optional<std::int64_t> next = term(rest, depth + 1);
    total = next && std::abs(*total) < kLargestValue ? std::optional(*total + (adds ? *next : -*next)) : std::nullopt;
  }
  return total;
}

std::optional<std::int64_t> AssemblySymbols::term(std::string_view& rest, int depth) {
  skip_blanks(rest);
  const std::string_view name = rest.substr(0, rest.find_first_of(" \t+-(),"));
  rest.remove_prefix(name.size());
  if (take_sign(rest, '(')) return call(name, rest, depth);
  if (const std::optional<WideInt> number = parse_integer(name))
    return *number < kLargestValue ? std::optional(static_cast<std::int64_t>(*number)) : std::nullopt;
  const auto definition = definitions_.find(name);
  if (definition == definitions_.end()) return std::nullopt;
  // A symbol that is defined by itself finds no value.
  if (const auto [known, is_new] = values_.try_emplace(name); is_new) {
    std::string_view text = definition->second;
    const std::optional<std::int64_t> value = sum(text, depth);
    known->second = text.empty() ? value : std::nullopt;
  }
  return values_[name];
}

std::optional<std::int64_t> AssemblySymbols::call(std::string_view name, std::string_view& rest, int depth) {
  constexpr std::int64_t kAgprAlignment = 4;
  std::vector<std::int64_t> arguments;
  do {
    const std::optional<std::int64_t> argument = sum(rest, depth);
    if (!argument) return std::nullopt;
    arguments.push_back(*argument);
  } while (take_sign(rest, ','));
  if (!take_sign(rest, ')')) return std::nullopt;
  const bool is_total = name == "totalnumvgprs" && arguments.size() == 2;
  if (is_total && has_unified_file_ && arguments[0] > 0) return round_up(arguments[1], kAgprAlignment) + arguments[0];
  if (is_total || name == "max" || (name.empty() && arguments.size() == 1)) return std::ranges::max(arguments);
  return std::nullopt;
}

}  // namespace gpusim::sim
