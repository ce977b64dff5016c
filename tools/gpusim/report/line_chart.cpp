#include "tools/gpusim/report/line_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tools/gpusim/report/svg.hpp"

namespace gpusim::report {
namespace {

constexpr double kLineChartWidth = 760;
constexpr double kLineChartLeft = 80;
constexpr double kLineChartRight = 740;
constexpr double kLineChartTop = 72;
constexpr double kFloor = 340;
constexpr double kLegendTop = kFloor + 74;
constexpr double kLegendRow = 22;
constexpr double kLetterWidth = 8.5;

constexpr std::array<std::string_view, kMostCurves> kColours{"#1f6fd0", "#d6452c", "#0b8a5f", "#d99a00", "#8a4fc8",
                                                             "#1b2330", "#22b0c8", "#d45fa0", "#8a5a2b", "#8a96a6"};

// 1, 2 or 5 times a power of ten, such that about five of them reach `most`.
double tick_step(double most) {
  const double power = std::pow(10, std::floor(std::log10(most / 5)));
  for (const double step : {power, 2 * power, 5 * power}) {
    if (most / step <= 6) return step;
  }
  return 10 * power;
}

// Returns the value at the top.
double draw_value_axis(Svg& svg, const LineChart& chart) {
  double most = 0;
  for (const Curve& curve : chart.curves) {
    for (const std::optional<double>& value : curve.values) most = std::max(most, value.value_or(0));
  }
  const double step = most > 0 ? tick_step(most) : 1;
  const int ticks = std::max(1, static_cast<int>(std::ceil(most / step)));
  for (int tick = 0; tick <= ticks; ++tick) {
    const double y = kFloor - (kFloor - kLineChartTop) * tick / ticks;
    svg.line(std::array{Spot{kLineChartLeft, y}, Spot{kLineChartRight, y}}, kRuleInk, 1);
    svg.text({kLineChartLeft - 8, y + 5}, fmt::format("{:.6g}", tick * step), {14, "end", kFaintInk});
  }
  svg.text({16, kLineChartTop - 16}, chart.y_name, {.ink = kFaintInk});
  return ticks * step;
}

double place_x(const LineChart& chart, std::size_t place) {
  return kLineChartLeft + (kLineChartRight - kLineChartLeft) * (static_cast<double>(place) + 0.5) /
                              static_cast<double>(chart.places.size());
}

void draw_place_axis(Svg& svg, const LineChart& chart) {
  double free_from = 0;
  for (std::size_t place = 0; place < chart.places.size(); ++place) {
    const double half = kLetterWidth * static_cast<double>(chart.places[place].size() + 1) / 2;
    const double x = place_x(chart, place);
    if (place != 0 && x - half < free_from) continue;
    svg.text({x, kFloor + 22}, chart.places[place], {14, "middle"});
    free_from = x + half;
  }
  svg.text({(kLineChartLeft + kLineChartRight) / 2, kFloor + 46}, chart.x_name, {15, "middle", kFaintInk});
}

}  // namespace

std::string to_svg(const LineChart& chart) {
  const std::size_t legend_rows = chart.curves.size() > 1 ? (chart.curves.size() + 1) / 2 : 0;
  Svg svg(kLineChartWidth, kLegendTop - 10 + kLegendRow * static_cast<double>(legend_rows), chart.title);
  svg.text({16, 28}, chart.title, {.size = 18, .bold = true});
  const double top = draw_value_axis(svg, chart);
  draw_place_axis(svg, chart);
  for (std::size_t index = 0; index < chart.curves.size(); ++index) {
    const Curve& curve = chart.curves[index];
    const Ink ink{"curve", kColours.at(index)};
    std::vector<Spot> spots;
    for (std::size_t place = 0; place < curve.values.size(); ++place) {
      if (const std::optional<double> value = curve.values[place])
        spots.push_back({place_x(chart, place), kFloor - (kFloor - kLineChartTop) * *value / top});
    }
    svg.line(spots, ink, 2.5);
    for (const Spot& spot : spots) svg.dot(spot, 4, ink);
    if (legend_rows == 0) continue;
    const std::size_t row = index / 2;
    const Spot key{index % 2 == 0 ? kLineChartLeft : (kLineChartLeft + kLineChartRight) / 2,
                   kLegendTop + kLegendRow * static_cast<double>(row)};
    svg.dot({key.x + 6, key.y - 5}, 6, ink);
    svg.text({key.x + 18, key.y}, curve.name);
  }
  return svg.str();
}

}  // namespace gpusim::report
