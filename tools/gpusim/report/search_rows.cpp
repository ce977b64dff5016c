#include "tools/gpusim/report/search_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "isa/support/symbol_names.hpp"
#include "tools/gpusim/report/contrast.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {

std::string search_title(const sim::Arch& arch, const sim::Search& search) {
  return fmt::format("{} on {}", short_name(search.result(search.best()).build.kernel().name), arch.target.name);
}

std::vector<const sim::Result*> results_of(const sim::Search& search) {
  std::vector<const sim::Result*> results;
  for (const std::size_t index : search.ranking) {
    if (search.variants[index].point.result) results.push_back(&search.result(index));
  }
  return results;
}

std::vector<std::string> varied_parameters(const sim::Search& search) {
  std::vector<std::string> all, varied;
  for (const sim::Variant& variant : search.variants) {
    for (const sim::NamedValue& parameter : variant.parameters) {
      if (std::ranges::count(all, parameter.name) == 0) all.push_back(parameter.name);
    }
  }
  std::ranges::copy_if(all, std::back_inserter(varied), [&](const std::string& name) {
    return std::ranges::any_of(search.variants, [&](const sim::Variant& variant) {
      return parameter_of(variant, name) != parameter_of(search.variants.front(), name);
    });
  });
  return varied.empty() ? all : varied;
}

std::string parameter_of(const sim::Variant& variant, const std::string& parameter) {
  const auto found = std::ranges::find(variant.parameters, parameter, &sim::NamedValue::name);
  return found == variant.parameters.end() ? "-" : found->value;
}

std::string variant_name(const sim::Search& search, std::size_t index) {
  const std::vector<std::string> varied = varied_parameters(search);
  std::vector<std::string> parts;
  for (const auto& [name, value] : search.variants[index].parameters) {
    if (std::ranges::count(varied, name) != 0) parts.push_back(fmt::format("{}={}", name, value));
  }
  return parts.empty() ? fmt::format("variant {}", index) : fmt::to_string(fmt::join(parts, ", "));
}

std::string_view verdict_of(const sim::Search& search, std::size_t index) {
  const sim::Variant& ran = search.ran(index);
  if (!ran.is_usable()) return ran.point.result ? "wrong" : "failed";
  if (ran.is_estimate) return "dropped";
  return index == search.best() ? "best" : search.slowdown(index) <= 1 + sim::kTie ? "tie" : "";
}

std::string why_not_best(const sim::Arch& arch, const sim::Search& search, std::size_t index) {
  const sim::Variant& ran = search.ran(index);
  if (ran.point.failure) return ran.point.failure->cause;
  if (const std::optional<sim::Difference>& difference = ran.difference) {
    if (difference->count == 0) return fmt::format("{} fails the test", difference->buffer);
    return fmt::format("{}[{}] is {}, not {}; {} differ{}", difference->buffer, difference->element, difference->value,
                       difference->expected, counted(difference->count, "element"), difference->count == 1 ? "s" : "");
  }
  if (search.slowdown(index) <= 1 + sim::kTie) return "";
  return why_it_loses(arch, search.result(search.best()), search.result(index));
}

}  // namespace gpusim::report
