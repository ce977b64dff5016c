#include "tools/gpusim/report/search_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/support/numbers.hpp"
#include "isa/support/rounding.hpp"
#include "tools/gpusim/report/search_rows.hpp"
#include "tools/gpusim/report/svg.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

class SearchChart {
 public:
  SearchChart(const sim::Arch& arch, const sim::Search& search)
      : search_(search),
        names_(varied_parameters(search)),
        shown_(charted_variants(search)),
        title_(search_title(arch, search)) {
    for (const std::string& name : names_) {
      std::size_t letters = name.size();
      for (const std::size_t index : shown_)
        letters = std::max(letters, parameter_of(search.variants[index], name).size());
      edges_.push_back(edges_.back() + kLetter * real(letters) + kMargin);
    }
  }

  std::string draw() const {
    const double width = std::max(kLeastWidth, edges_.back() + kLeastBars);
    const double panels_top = kFirstRow + kRow * real(shown_.size()) + 64;
    const std::size_t across = std::clamp<std::size_t>(names_.size(), 1, kMostAcross);
    Svg svg(width, panels_top + kPanel * real(divide_up(names_.size(), across)), title_);
    svg.text({kMargin, 28}, title_, {.size = 19, .ink = {"heading", kTextInk.colour}, .bold = true});
    draw_bars(svg, width);
    if (!names_.empty()) {
      svg.text({kMargin, panels_top - 24}, "Speed by parameter: a dot for each variant, and a line through the fastest",
               {.ink = kFaintInk});
    }
    const double pitch = (width - kMargin) / real(across);
    for (std::size_t panel = 0; panel < names_.size(); ++panel)
      draw_panel(svg, names_[panel],
                 {kMargin + pitch * real(panel % across), panels_top + kPanel * real(panel / across)}, pitch - kMargin);
    return svg.str();
  }

 private:
  static constexpr double kLeastWidth = 960, kLeastBars = 380, kMargin = 16, kLetter = 9;
  static constexpr double kFirstRow = 72, kRow = 26, kPanel = 180;
  static constexpr std::size_t kMostAcross = 4;

  static double real(std::size_t count) { return static_cast<double>(count); }
  double speed(std::size_t index) const { return 1 / search_.slowdown(index); }

  Ink ink_of(std::size_t index) const {
    const std::string_view verdict = verdict_of(search_, index);
    return verdict == "best" ? kBestInk : verdict == "tie" ? kTieInk : kOtherInk;
  }

  void draw_bars(Svg& svg, double width) const {
    constexpr double kLabel = 150;
    const double left = edges_.back() + kMargin;
    for (std::size_t column = 0; column < names_.size(); ++column)
      svg.text({edges_[column + 1], kFirstRow - 10}, names_[column], {13, "end", kTextInk, true});
    svg.text({left, kFirstRow - 10}, "speed, higher is better", {.size = 13, .ink = kFaintInk});
    for (std::size_t row = 0; row < shown_.size(); ++row) {
      const std::size_t index = shown_[row];
      const sim::Variant& variant = search_.variants[index];
      const double top = kFirstRow + kRow * real(row), length = speed(index) * (width - left - kLabel);
      svg.rectangle({0, top}, {width, kRow}, {"column", "none"}, fmt::format(R"(data-point="{}")", index));
      for (std::size_t column = 0; column < names_.size(); ++column)
        svg.text({edges_[column + 1], top + 18}, parameter_of(variant, names_[column]),
                 {15, "end", kTextInk, row == 0});
      svg.rectangle({left, top + 4}, {length, kRow - 8}, ink_of(index));
      svg.text(
          {left + length + 8, top + 18},
          fmt::format("{}{} {}", variant.is_estimate ? "~" : "", duration(variant.time()), verdict_of(search_, index)),
          {.bold = row == 0});
    }
  }

  // Numbers rise, and the rest follow as they were listed.
  std::vector<std::string> values_of(const std::string& name) const {
    std::vector<std::string> values;
    for (const sim::Variant& variant : search_.variants) {
      if (const std::string value = parameter_of(variant, name); std::ranges::count(values, value) == 0)
        values.push_back(value);
    }
    std::ranges::stable_sort(values, {},
                             [](const std::string& value) { return parse_integer(value).value_or(INT64_MAX); });
    return values;
  }

  void draw_panel(Svg& svg, const std::string& name, Spot corner, double width) const {
    constexpr double kHeight = 110;
    const std::vector<std::string> values = values_of(name);
    const double floor = corner.y + 20 + kHeight, pitch = width / real(values.size());
    const std::size_t letters = std::ranges::max(values, {}, &std::string::size).size();
    const auto label_step = static_cast<std::size_t>(std::ceil(kLetter * real(letters + 1) / pitch));
    svg.text({corner.x, corner.y + 4}, name, {.bold = true});
    svg.line(std::array{Spot{corner.x, floor}, Spot{corner.x + width, floor}}, kRuleInk, 1);
    std::vector<Spot> fastest;
    std::vector<std::pair<Spot, Ink>> dots;
    for (std::size_t column = 0; column < values.size(); ++column) {
      const double x = corner.x + pitch * (real(column) + 0.5);
      if (column % label_step == 0) svg.text({x, floor + 18}, values[column], {13, "middle"});
      for (const std::size_t index : search_.ranking) {
        if (!search_.ran(index).is_usable() || parameter_of(search_.variants[index], name) != values[column]) continue;
        const Spot spot{x, floor - kHeight * speed(index)};
        if (fastest.empty() || fastest.back().x != x) fastest.push_back(spot);
        dots.emplace_back(spot, ink_of(index));
      }
    }
    svg.line(fastest, {"waves", "#1f6fd0"}, 2);
    // The fastest are drawn last, and so lie on top.
    for (auto dot = dots.rbegin(); dot != dots.rend(); ++dot) svg.dot(dot->first, 4, dot->second);
  }

  const sim::Search& search_;
  std::vector<std::string> names_;
  std::vector<std::size_t> shown_;
  std::string title_;
  std::vector<double> edges_{0};  // where each parameter's column ends, after a 0
};

}  // namespace

std::vector<std::size_t> charted_variants(const sim::Search& search) {
  constexpr std::size_t kMostBars = 12;
  std::vector<std::size_t> shown;
  for (const std::size_t index : search.ranking) {
    if (search.variants[index].is_usable() && shown.size() < kMostBars) shown.push_back(index);
  }
  return shown;
}

std::string search_chart(const sim::Arch& arch, const sim::Search& search) { return SearchChart(arch, search).draw(); }

}  // namespace gpusim::report
