#include "tools/gpusim/cli/limit_options.hpp"

namespace gpusim::cli {

OptionGroup limit_options() {
  return {
      "Limits",
      {{"require", "LIMIT,...", "exit with status 3 unless it holds: 'waves>=4', no-spills, 'time_us<100'", 0, true}}};
}

std::vector<report::Limit> read_limits(const Arguments& arguments) {
  std::vector<report::Limit> limits;
  for (const std::string& text : arguments.items("require")) limits.push_back(report::parse_limit(text));
  return limits;
}

int enforce(std::span<const report::Limit> limits, Console& console, const report::Record& result,
            const report::Record* earlier) {
  constexpr int kLimitBroken = 3;
  int status = 0;
  for (const report::Limit& limit : limits) {
    if (const std::optional<std::string> breach = report::breach_of(limit, result, earlier)) {
      console.error("limit " + *breach);
      status = kLimitBroken;
    }
  }
  return status;
}

}  // namespace gpusim::cli
