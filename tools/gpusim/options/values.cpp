#include "tools/gpusim/options/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "isa/support/error.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim {

std::uint64_t parse_count(std::string_view text, std::string_view option, std::uint64_t least, std::uint64_t most) {
  const std::optional<WideInt> value = parse_integer(text);
  if (value && *value >= least && *value <= most) return static_cast<std::uint64_t>(*value);
  throw InputError(
      fmt::format("--{} takes a whole number from {} to {}, not '{}'{}", option, least, most, text, number_hint(text)));
}

std::vector<std::uint32_t> parse_counts(std::string_view text, std::string_view option, std::uint32_t least,
                                        std::uint32_t most) {
  std::vector<std::uint32_t> counts;
  if (const auto doubt = find_grouped_thousands(text)) throw InputError(fmt::format("--{}: {}", option, *doubt));
  for (const std::string& item : split(text, ',')) {
    for (const std::string& count : expand_range(item)) counts.push_back(parse_count(count, option, least, most));
  }
  return counts;
}

std::vector<std::string> expand_range(const std::string& text) {
  constexpr std::size_t kMostValues = 100'000;
  const std::vector<std::string> parts = split(text, ':');
  const std::optional<WideInt> first = parse_integer(parts[0]);
  if (parts.size() == 1 || !first) return {text};
  const bool multiplies = parts.size() == 3 && lower_case(parts[2]).starts_with('x');
  const std::optional<WideInt> last = parse_integer(parts[1]);
  const WideInt step = parts.size() == 2 ? 1 : parse_integer(parts[2].substr(multiplies ? 1 : 0)).value_or(0);
  const bool rises = multiplies ? step > 1 && *first > 0 : step > 0;
  if (parts.size() > 3 || !last || *last < *first || !rises || step > INT32_MAX) {
    throw InputError(fmt::format("a range rises as FIRST:LAST:STEP, such as 24:255:8 or 1:1024:x2, not '{}'", text));
  }
  std::vector<std::string> values;
  for (WideInt value = *first; value <= *last; value = multiplies ? value * step : value + step) {
    if (values.size() == kMostValues)
      throw InputError(fmt::format("the range {} has over {} values", text, kMostValues));
    values.push_back(fmt::to_string(value));
  }
  return values;
}

std::vector<std::string> listed_values(const std::string& text, std::string_view origin) {
  if (const auto doubt = find_grouped_thousands(text)) throw InputError(fmt::format("{}: {}", origin, *doubt));
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char letter : text) {
    depth += static_cast<int>(letter == '(' || letter == '{') - static_cast<int>(letter == ')' || letter == '}');
    letter == ',' && depth == 0 ? items.emplace_back() : items.back() += letter;
  }
  std::vector<std::string> values;
  for (const std::string& item : items) std::ranges::move(expand_range(item), std::back_inserter(values));
  return values;
}

std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view option,
                                                     std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) {
    throw InputError(fmt::format("--{} takes {}, not '{}'", option, form, text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::size_t parse_choice(std::string_view text, std::string_view option, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, lower_case(text));
  if (found != names.end()) return found - names.begin();
  throw InputError(fmt::format("--{} cannot be '{}'; {}", option, text, suggest(text, names)));
}

}  // namespace gpusim
