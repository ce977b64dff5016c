#include "tools/gpusim/report/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/support/error.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "tools/gpusim/report/field_names.hpp"

namespace gpusim::report {
namespace {

constexpr auto kRelations = std::to_array<std::string_view>({"<", "<=", "=", "==", "!=", ">=", ">"});

bool holds(double value, std::string_view relation, double bound) {
  if (relation == "!=") return value != bound;
  return relation.find(value < bound ? '<' : value > bound ? '>' : '=') != std::string_view::npos;
}

std::pair<std::string, double> field_of(const Record& result, const Limit& limit) {
  const Record flat = flattened(result);
  std::vector<std::string> keys;
  for (const Record::Field& field : flat.fields()) {
    if (as_number(&field.value)) keys.push_back(field.key);
  }
  try {
    const std::string key = field_named(limit.field, keys);
    return {key, as_number(flat.find(key)).value()};
  } catch (const InputError& error) {
    throw InputError(fmt::format("--require {}: {}", limit.text, error.what()));
  }
}

}  // namespace

Limit parse_limit(const std::string& text) {
  constexpr std::string_view kSigns = "<>=!";
  std::string compact = lower_case(text) == "no-spills" ? "spills==0" : text;
  std::erase(compact, ' ');
  const std::size_t start = std::min(compact.find_first_of(kSigns), compact.size());
  const std::size_t end = std::min(compact.find_first_not_of(kSigns, start), compact.size());
  Limit limit{text, compact.substr(0, start), compact.substr(start, end - start)};
  std::string number = compact.substr(end);
  limit.is_relative = number.ends_with('%') && (number.starts_with('+') || number.starts_with('-'));
  if (limit.is_relative) number.pop_back();
  const std::optional<double> bound = parse_real(number.substr(number.starts_with('+') ? 1 : 0));
  if (limit.field.empty() || std::ranges::count(kRelations, limit.relation) == 0 || !bound || !std::isfinite(*bound)) {
    throw InputError(fmt::format(
        "--require takes no-spills, or a comparison in quotes such as 'waves>=4' or 'time_us<=+5%', not '{}'", text));
  }
  limit.bound = *bound;
  return limit;
}

std::optional<std::string> breach_of(const Limit& limit, const Record& result, const Record* earlier) {
  const auto [key, value] = field_of(result, limit);
  double bound = limit.bound;
  std::string before;
  if (limit.is_relative) {
    if (earlier == nullptr)
      throw InputError(
          fmt::format("--require {}: a percentage needs an earlier result, so it goes with `gpusim diff`", limit.text));
    const double old_value = field_of(*earlier, limit).second;
    bound = old_value * (100 + limit.bound) / 100;
    before = fmt::format(", and was {:.9g}", old_value);
  }
  if (holds(value, limit.relation, bound)) return std::nullopt;
  return fmt::format("{} is not met: {} is {:.9g}{}", limit.text, key, value, before);
}

}  // namespace gpusim::report
