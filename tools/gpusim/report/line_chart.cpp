#include "tools/gpusim/report/line_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gpusim::report {
namespace {

constexpr double kLineChartLeft = 80;
constexpr double kLineChartRight = kChartWidth - 20;
constexpr double kLineChartTop = 72;
constexpr double kFloor = 340;

double value_y(const ValueAxis& axis, double value) { return kFloor - (kFloor - kLineChartTop) * axis.share(value); }

void draw_value_axis(Svg& svg, const Chart& chart, const ValueAxis& axis) {
  const auto rule = [&](double value, Ink ink, double width) {
    const double y = value_y(axis, value);
    svg.line(std::array{Spot{kLineChartLeft, y}, Spot{kLineChartRight, y}}, ink, width);
  };
  for (const double tick : axis.ticks()) {
    rule(tick, kRuleInk, 1);
    svg.text({kLineChartLeft - 8, value_y(axis, tick) + 5}, fmt::format("{:.6g}", tick), {14, "end", kFaintInk});
  }
  if (chart.is_normalised) rule(1, kFaintInk, 1.5);
  svg.text({16, kLineChartTop - 16}, chart.value_name, {.ink = kFaintInk});
}

double place_x(const Chart& chart, std::size_t place) {
  return kLineChartLeft + (kLineChartRight - kLineChartLeft) * (static_cast<double>(place) + 0.5) /
                              static_cast<double>(chart.places.size());
}

void draw_place_axis(Svg& svg, const Chart& chart) {
  double free_from = 0;
  for (std::size_t place = 0; place < chart.places.size(); ++place) {
    const double half = kChartLetterWidth * static_cast<double>(chart.places[place].size() + 1) / 2;
    const double x = place_x(chart, place);
    if (place != 0 && x - half < free_from) continue;
    svg.text({x, kFloor + 22}, chart.places[place], {14, "middle"});
    free_from = x + half;
  }
  svg.text({(kLineChartLeft + kLineChartRight) / 2, kFloor + 46}, chart.place_name, {15, "middle", kFaintInk});
}

// A gap breaks the curve. Its mark stands on the floor, beside those of the other series.
void draw_curve(Svg& svg, const Chart& chart, const ValueAxis& axis, std::size_t index) {
  const Series& series = chart.series[index];
  const Ink ink = ink_of(chart, index);
  const double width = series.is_summary ? 4 : chart.series.back().is_summary ? 1.5 : 2.5;
  std::vector<Spot> spots;
  const auto end_stretch = [&] {
    if (spots.size() > 1) svg.line(spots, ink, width);
    for (const Spot& spot : spots) svg.dot(spot, width + 1.5, ink);
    spots.clear();
  };
  for (std::size_t place = 0; place < series.values.size(); ++place) {
    if (chart.lone_place == place || chart.lone_place == place - 1) end_stretch();
    if (const std::optional<double> value = series.values[place])
      spots.push_back({place_x(chart, place), value_y(axis, *value)});
    if (!series.gaps.contains(place)) continue;
    end_stretch();
    const auto has_gap = [&](const Series& other) { return other.gaps.contains(place); };
    const auto before = static_cast<double>(std::ranges::count_if(std::span(chart.series).first(index), has_gap));
    const auto all = static_cast<double>(std::ranges::count_if(chart.series, has_gap));
    draw_gap(svg, {place_x(chart, place) + 11 * (before - (all - 1) / 2), kFloor}, ink);
  }
  end_stretch();
}

}  // namespace

std::string line_chart(const Chart& chart) {
  Svg svg = start_chart(chart, kFloor + 74);
  const ValueAxis axis(chart, !chart.is_normalised);
  draw_value_axis(svg, chart, axis);
  draw_place_axis(svg, chart);
  for (std::size_t index = 0; index < chart.series.size(); ++index) draw_curve(svg, chart, axis, index);
  return svg.str();
}

}  // namespace gpusim::report
