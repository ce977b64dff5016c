#include "tools/gpusim/report/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "isa/support/rounding.hpp"

namespace gpusim::report {
namespace {

// The darkest is last, since a summary takes it.
constexpr std::array<std::string_view, kMostSeries> kSeriesColours{
    "#1f6fd0", "#d6452c", "#0b8a5f", "#d99a00", "#8a4fc8", "#22b0c8", "#d45fa0", "#8a5a2b", "#8a96a6", "#1b2330"};

// 1, 2 or 5 times a power of ten, such that about five of them span the range.
double tick_step(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 5)));
  for (const double step : {power, 2 * power, 5 * power}) {
    if (range / step <= 6) return step;
  }
  return 10 * power;
}

}  // namespace

ValueAxis::ValueAxis(const Chart& chart, bool starts_at_zero) {
  // A normalised axis spans at least this, so that noise does not look like a trend.
  constexpr double kLeastRange = 0.05;
  double least = starts_at_zero ? 0 : 1, most = chart.is_normalised ? 1 : 0;
  for (const Series& series : chart.series) {
    for (const std::optional<double>& value : series.values) {
      least = std::min(least, value.value_or(least));
      most = std::max(most, value.value_or(most));
    }
  }
  if (chart.is_normalised) most = std::max(most, least + kLeastRange);
  if (most > least) step_ = tick_step(most - least);
  first_ = std::floor(least / step_);
  last_ = std::max(first_ + 1, std::ceil(most / step_));
}

std::vector<double> ValueAxis::ticks() const {
  std::vector<double> values(static_cast<std::size_t>(last_ - first_) + 1);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = (first_ + static_cast<double>(i)) * step_;
  return values;
}

Ink ink_of(const Chart& chart, std::size_t series) {
  return {"curve", chart.series[series].is_summary ? kSeriesColours.back() : kSeriesColours.at(series)};
}

void draw_gap(Svg& svg, Spot centre, Ink ink) {
  for (const double rise : {-4, 4})
    svg.line(std::array{Spot{centre.x - 4, centre.y - rise}, Spot{centre.x + 4, centre.y + rise}}, {"gap", ink.colour},
             2);
}

Svg start_chart(const Chart& chart, double legend_top) {
  constexpr double kLegendLeft = 80, kLegendColumn = 330, kLegendRow = 22;
  const bool has_gaps = std::ranges::any_of(chart.series, [](const Series& series) { return !series.gaps.empty(); });
  const bool has_long_names = std::ranges::any_of(chart.series, [](const Series& series) {
    return kChartLetterWidth * static_cast<double>(series.name.size() + 2) > kLegendColumn;
  });
  const std::size_t names = chart.series.size() > 1 ? chart.series.size() : 0, columns = has_long_names ? 1 : 2;
  const auto row_y = [&](std::size_t row) { return legend_top + kLegendRow * static_cast<double>(row); };
  const std::size_t rows = divide_up(names, columns);
  Svg svg(kChartWidth, row_y(rows + (has_gaps ? 1 : 0)) - 10, chart.title);
  svg.text({16, 28}, chart.title, {.size = 18, .bold = true});
  for (std::size_t index = 0; index < names; ++index) {
    const Spot key{kLegendLeft + kLegendColumn * static_cast<double>(index % columns), row_y(index / columns)};
    svg.dot({key.x + 6, key.y - 5}, 6, ink_of(chart, index));
    svg.text({key.x + 18, key.y}, chart.series[index].name, {.bold = chart.series[index].is_summary});
  }
  if (has_gaps) {
    draw_gap(svg, {kLegendLeft + 6, row_y(rows) - 5}, kFaintInk);
    svg.text({kLegendLeft + 18, row_y(rows)}, chart.meaning_of_gaps, {.size = 14, .ink = kFaintInk});
  }
  return svg;
}

}  // namespace gpusim::report
