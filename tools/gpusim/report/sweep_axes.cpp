#include "tools/gpusim/report/sweep_axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/config/vocabulary.hpp"

namespace gpusim::report {
namespace {

constexpr std::string_view kAutomatic = "auto";

std::string or_automatic(const std::optional<std::uint32_t>& budget) {
  return budget ? std::to_string(*budget) : std::string(kAutomatic);
}

}  // namespace

std::vector<SweepAxis> axes_of(const sim::Arch& arch, const sim::Sweep& sweep) {
  std::vector<SweepAxis> axes;
  for (const auto& constant : sweep.points.front().constants) {
    SweepAxis& axis = axes.emplace_back(SweepAxis{constant.first, {}, true});
    for (const sim::SweepPoint& point : sweep.points) axis.values.push_back(point.constants.at(constant.first));
  }
  SweepAxis scalars{std::string(sim::words_of(arch).sgprs)};
  SweepAxis vectors{std::string(sim::words_of(arch).vgprs)};
  for (const sim::SweepPoint& point : sweep.points) {
    scalars.values.push_back(or_automatic(point.options().max_sgprs));
    const std::optional<std::uint32_t> budget = point.options().max_regs;
    vectors.values.push_back(
        or_automatic(budget || !point.result || sweep.points.size() > 1 || point.result->build.is_real()
                         ? budget
                         : point.result->build.max_regs()));
  }
  const auto varies = [](const SweepAxis& axis) {
    return std::ranges::adjacent_find(axis.values, std::not_equal_to{}) != axis.values.end();
  };
  if (varies(scalars)) axes.push_back(scalars);
  if (varies(vectors) || axes.empty()) axes.push_back(vectors);
  return axes;
}

std::string point_name(const std::vector<SweepAxis>& axes, std::size_t point) {
  if (axes.size() == 1 && !axes[0].is_constant && axes[0].values[point] == kAutomatic) return "today's build";
  std::vector<std::string> parts;
  parts.reserve(axes.size());
  for (const SweepAxis& axis : axes)
    parts.push_back(axis.is_constant ? axis.name + "=" + axis.values[point] : axis.values[point] + " " + axis.name);
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace gpusim::report
