// A few series of values over named places, and what their line and bar charts have in common.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/gpusim/report/svg.hpp"

namespace gpusim::report {

struct Series {
  std::string name;
  std::vector<std::optional<double>> values;  // one for each of the chart's places
  std::set<std::size_t> gaps;                 // the places where a value was due and is missing, which are marked
  bool is_summary = false;                    // of the others, and drawn to stand out
};

// The places are evenly spaced, as the values of a study's axis are listed.
struct Chart {
  std::string title;
  std::string place_name;
  std::string value_name;
  std::vector<std::string> places;
  std::vector<Series> series;
  std::optional<std::size_t> lone_place;  // one that is off the scale of the others, so that no curve leads to it
  bool is_normalised = false;             // so that 1 is marked
  bool ends_in_summary = false;           // the last place sums up the others
  std::string meaning_of_gaps;
};

inline constexpr std::size_t kMostSeries = 10;
inline constexpr double kChartWidth = 760;
inline constexpr double kChartLetterWidth = 8.5;

// An axis with about five round steps, which covers the chart's values.
class ValueAxis {
 public:
  ValueAxis(const Chart& chart, bool starts_at_zero);

  std::vector<double> ticks() const;
  // From 0 at the first tick to 1 at the last.
  double share(double value) const { return (value / step_ - first_) / (last_ - first_); }

 private:
  double step_ = 1;
  double first_ = 0, last_ = 1;  // in steps
};

Ink ink_of(const Chart& chart, std::size_t series);
void draw_gap(Svg& svg, Spot centre, Ink ink);

// A sheet with the title at its top and, from `legend_top` down, the names of the series and the meaning of gaps.
Svg start_chart(const Chart& chart, double legend_top);

}  // namespace gpusim::report
