// A chart of a few curves, as SVG.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpusim::report {

struct Curve {
  std::string name;
  std::vector<std::optional<double>> values;  // one for each of the chart's places
};

// The places are evenly spaced, as the values of a study's axis are listed.
struct LineChart {
  std::string title;
  std::string x_name;
  std::string y_name;
  std::vector<std::string> places;
  std::vector<Curve> curves;
};

inline constexpr std::size_t kMostCurves = 10;

std::string to_svg(const LineChart& chart);

}  // namespace gpusim::report
