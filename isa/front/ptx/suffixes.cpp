#include "isa/front/ptx/suffixes.hpp"

#include <algorithm>

#include "isa/support/words.hpp"

namespace gpusim::isa::ptx {
namespace {

constexpr auto kMixedCaseSuffixes = std::to_array<std::string_view>({"L1", "L2", "noComplete"});

std::string suffix_in_ptx_case(std::string_view suffix, bool in_comparison) {
  const auto is_alike = [&](std::string_view known) { return same_letters(known, suffix); };
  if (const auto* hint = std::ranges::find_if(kCacheHints, is_alike); hint != kCacheHints.end())
    return std::string(*hint);
  if (const auto* mixed = std::ranges::find_if(kMixedCaseSuffixes, is_alike); mixed != kMixedCaseSuffixes.end())
    return std::string(*mixed);
  // .nan is a relation, and .NaN says what min and max do with one.
  if (is_alike("nan")) return in_comparison ? "nan" : "NaN";
  std::string lower = lower_case(suffix);
  // Other qualified suffixes, such as .scale_vec::2X, belong to forms that are refused by name.
  const bool is_known =
      lower.find("::") == std::string::npos || lower.starts_with("shared") || lower.starts_with("param");
  return is_known ? lower : std::string(suffix);
}

}  // namespace

std::string in_ptx_case(std::string_view opcode) {
  std::string wanted = lower_case(opcode.substr(0, opcode.find('.')));
  const bool is_comparison = wanted.starts_with("set");
  while (wanted.size() < opcode.size()) {
    const std::string_view rest = opcode.substr(wanted.size() + 1);
    wanted += '.' + suffix_in_ptx_case(rest.substr(0, rest.find('.')), is_comparison);
  }
  return wanted;
}

}  // namespace gpusim::isa::ptx
