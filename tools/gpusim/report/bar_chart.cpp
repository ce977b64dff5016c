#include "tools/gpusim/report/bar_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

class BarChart {
 public:
  explicit BarChart(const Chart& chart) : chart_(chart), axis_(chart, true) {
    std::size_t letters = chart.place_name.size();
    for (const std::string& place : chart.places) letters = std::max(letters, place.size());
    left_ = 34 + kChartLetterWidth * static_cast<double>(std::min(letters, kMostLetters));
  }

  std::string draw() const {
    const double bottom = group_top(chart_.places.size());
    Svg svg = start_chart(chart_, bottom + 48);
    svg.text({16, kTop - 20}, chart_.value_name, {.ink = kFaintInk});
    const auto rule = [&](double value, Ink ink, double width) {
      svg.line(std::array{Spot{x_of(value), kTop - 4}, Spot{x_of(value), bottom}}, ink, width);
    };
    for (const double tick : axis_.ticks()) {
      rule(tick, kRuleInk, 1);
      svg.text({x_of(tick), bottom + 18}, fmt::format("{:.6g}", tick), {14, "middle", kFaintInk});
    }
    svg.text({left_ - 16, bottom + 18}, chart_.place_name, {14, "end", kFaintInk});
    for (std::size_t place = 0; place < chart_.places.size(); ++place) draw_group(svg, place);
    if (chart_.is_normalised) rule(1, kFaintInk, 1.5);
    return svg.str();
  }

 private:
  static constexpr double kTop = 76, kRight = kChartWidth - 80, kThickness = 15, kSpace = 14;
  static constexpr std::size_t kMostLetters = 36;

  double x_of(double value) const { return left_ + (kRight - left_) * axis_.share(value); }
  double group_height() const { return kThickness * static_cast<double>(chart_.series.size()); }
  double group_top(std::size_t place) const { return kTop + (group_height() + kSpace) * static_cast<double>(place); }

  // The numbers stand in a column of their own, where no rule crosses them.
  void draw_group(Svg& svg, std::size_t place) const {
    const bool is_summary = chart_.ends_in_summary && place + 1 == chart_.places.size();
    const double top = group_top(place) + kSpace / 2;
    if (is_summary)
      svg.line(std::array{Spot{16, group_top(place)}, Spot{kChartWidth - 16, group_top(place)}}, kFaintInk, 1);
    // Paths differ at their ends.
    const std::string& name = chart_.places[place];
    svg.text({left_ - 10, top + group_height() / 2 + 5},
             name.size() > kMostLetters ? "..." + name.substr(name.size() - kMostLetters + 3) : name,
             {14, "end", kTextInk, is_summary});
    for (std::size_t index = 0; index < chart_.series.size(); ++index) {
      const Series& series = chart_.series[index];
      const double y = top + kThickness * static_cast<double>(index);
      if (series.gaps.contains(place)) draw_gap(svg, {x_of(0) + 10, y + kThickness / 2}, ink_of(chart_, index));
      const std::optional<double> value = series.values[place];
      if (!value) continue;
      const double from = x_of(std::min(*value, 0.0)), to = x_of(std::max(*value, 0.0));
      svg.rectangle({from, y + 1}, {to - from, kThickness - 2}, ink_of(chart_, index));
      svg.text({kChartWidth - 16, y + 12}, *value < 100 ? fmt::format("{:.3f}", *value) : rough(*value),
               {13, "end", kTextInk, is_summary || series.is_summary});
    }
  }

  const Chart& chart_;
  ValueAxis axis_;
  double left_ = 0;
};

}  // namespace

std::string bar_chart(const Chart& chart) { return BarChart(chart).draw(); }

}  // namespace gpusim::report
