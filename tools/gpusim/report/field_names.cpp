#include "tools/gpusim/report/field_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"

namespace gpusim::report {

std::string field_named(const std::string& name, std::span<const std::string> keys) {
  const std::string given = lower_case(name);
  const std::string ending = given == "waves"    ? ".waves_per_simd"
                             : given == "spills" ? ".spill_store_bytes"
                                                 : "." + given;
  const auto depth = [](const std::string& key) { return std::ranges::count(key, '.'); };
  std::vector<std::string> matches;
  std::vector<std::string> known{"waves", "spills"};
  for (const std::string& key : keys) {
    if (key == name) return key;
    if (("." + lower_case(key)).ends_with(ending)) matches.push_back(key);
    known.push_back(depth(name) > 0 ? key : key.substr(key.rfind('.') + 1));
  }
  if (matches.empty()) throw InputError(fmt::format("the result has no field '{}'; {}", name, suggest(name, known)));
  const auto least = depth(std::ranges::min(matches, {}, depth));
  std::erase_if(matches, [&](const std::string& key) { return depth(key) > least; });
  if (matches.size() > 1) throw InputError(fmt::format("'{}' could be any of {}", name, fmt::join(matches, ", ")));
  return matches.front();
}

}  // namespace gpusim::report
