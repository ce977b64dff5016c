// What a sweep varies, and the names that this gives its points.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/analyse/sweep.hpp"

namespace gpusim::report {

// The build with no budget given, where only the budget is swept. Tables, charts and advice all call it so.
inline constexpr std::string_view kTodaysBuild = "today's build";

// Something that a sweep varies, with its value at each point.
struct SweepAxis {
  std::string name;
  std::vector<std::string> values;
  bool is_constant = false;
  bool is_split = false;  // of the registers between roles
};

// The budgets of the point's roles, from the smallest as written; none if it does not split the registers.
std::vector<std::uint32_t> split_of(const sim::SweepPoint& point);

// Never empty: where nothing varies, it is the budget.
std::vector<SweepAxis> axes_of(const sim::Arch& arch, const sim::Sweep& sweep);

// "128 registers", "a split of 40/232", or "TILE=8, 64 VGPRs".
std::string point_name(const std::vector<SweepAxis>& axes, std::size_t point);

}  // namespace gpusim::report
