#include "tools/gpusim/report/sweep_axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/config/vocabulary.hpp"
#include "sim/run/role_budgets.hpp"

namespace gpusim::report {
namespace {

constexpr std::string_view kAutomatic = "auto";
// Behind the split that the source has.
constexpr std::string_view kAsWritten = "*";

std::string or_automatic(const std::optional<std::uint32_t>& budget) {
  return budget ? std::to_string(*budget) : std::string(kAutomatic);
}

std::string split_name(const sim::SweepPoint& point) {
  const std::vector<std::uint32_t> split = split_of(point);
  return split.empty()
             ? "none"
             : fmt::format("{}{}", fmt::join(split, "/"), point.options().role_regs.empty() ? kAsWritten : "");
}

std::string value_name(const SweepAxis& axis, std::size_t point) {
  const std::string& value = axis.values[point];
  if (axis.is_split) return value.ends_with(kAsWritten) ? "today's split" : "a split of " + value;
  return axis.is_constant ? axis.name + "=" + value : value + " " + axis.name;
}

}  // namespace

std::vector<std::uint32_t> split_of(const sim::SweepPoint& point) {
  const std::vector<std::uint32_t>& given = point.options().role_regs;
  return !given.empty() || point.role_waves.empty() ? given : sim::written_role_budgets(point.request.workload->input);
}

std::vector<SweepAxis> axes_of(const sim::Arch& arch, const sim::Sweep& sweep) {
  std::vector<SweepAxis> axes;
  for (const auto& constant : sweep.points.front().constants) {
    SweepAxis& axis = axes.emplace_back(SweepAxis{constant.first, {}, true});
    for (const sim::SweepPoint& point : sweep.points) axis.values.push_back(point.constants.at(constant.first));
  }
  SweepAxis splits{.name = "split", .is_split = true};
  SweepAxis scalars{std::string(sim::words_of(arch).sgprs)};
  SweepAxis vectors{std::string(sim::words_of(arch).vgprs)};
  for (const sim::SweepPoint& point : sweep.points) {
    splits.values.push_back(split_name(point));
    scalars.values.push_back(or_automatic(point.options().max_sgprs));
    vectors.values.push_back(or_automatic(point.options().max_regs));
  }
  const auto varies = [](const SweepAxis& axis) {
    return std::ranges::adjacent_find(axis.values, std::not_equal_to{}) != axis.values.end();
  };
  if (varies(splits)) axes.push_back(splits);
  if (varies(scalars)) axes.push_back(scalars);
  if (varies(vectors) || axes.empty()) axes.push_back(vectors);
  if (axes.size() == 1 && !axes[0].is_constant) std::ranges::replace(axes[0].values, kAutomatic, kTodaysBuild);
  return axes;
}

std::string point_name(const std::vector<SweepAxis>& axes, std::size_t point) {
  if (!axes[0].is_constant && axes[0].values[point] == kTodaysBuild) return std::string(kTodaysBuild);
  std::vector<std::string> parts;
  parts.reserve(axes.size());
  for (const SweepAxis& axis : axes) {
    if (!axes[0].is_split || axis.values[point] != kAutomatic) parts.push_back(value_name(axis, point));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace gpusim::report
