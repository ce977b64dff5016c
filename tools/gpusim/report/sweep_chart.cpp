#include "tools/gpusim/report/sweep_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/analyse/rates.hpp"
#include "sim/config/vocabulary.hpp"
#include "tools/gpusim/report/contrast.hpp"
#include "tools/gpusim/report/svg.hpp"
#include "tools/gpusim/report/sweep_axes.hpp"
#include "tools/gpusim/report/sweep_report.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

constexpr double kFullWidth = 960;
constexpr double kLeastWidth = 600;
constexpr double kLeastPitch = 66;
constexpr double kLeft = 156;
constexpr double kRight = 12;
constexpr double kTop = 44;
constexpr double kAxisRow = 24;
constexpr double kLabelLine = 18;
// The least room between two labels.
constexpr double kLabelWidth = 48;

constexpr Ink kWavesInk{"waves", "#1f6fd0"};
constexpr Ink kSpillInk{"spill", "#d6452c"};

struct Panel {
  double top;
  double floor;
  double headroom;  // above its tallest mark, for labels
};
constexpr Panel kSpeed{kTop, kTop + 160, 44};
constexpr Panel kWaves{kSpeed.floor, kSpeed.floor + 120, 48};
constexpr Panel kSpills{kWaves.floor, kWaves.floor + 76, 28};

double width_of(ChartWidth width, std::size_t columns) {
  if (width == ChartWidth::Full) return kFullWidth;
  return std::clamp(kLeft + kLeastPitch * static_cast<double>(columns) + kRight, kLeastWidth, kFullWidth);
}

class SweepChart {
 public:
  SweepChart(const sim::Arch& arch, const sim::Sweep& sweep, ChartWidth width)
      : arch_(arch),
        words_(sim::words_of(arch)),
        sweep_(sweep),
        recommended_(sim::recommend(arch, sweep)),
        axes_(axes_of(arch, sweep)),
        order_(sweep.points.size()),
        width_(width_of(width, order_.size())),
        pitch_((width_ - kLeft - kRight) / static_cast<double>(order_.size())),
        height_(kSpills.floor +
                kAxisRow * static_cast<double>(axes_.size() + (shows_registers() || has_todays_build() ? 1 : 0)) + 14),
        title_(sweep_title(arch, sweep)),
        svg_(width_, height_, title_) {
    std::iota(order_.begin(), order_.end(), 0);
    if (axes_.front().is_constant) return;
    std::ranges::stable_sort(order_, {}, [&](std::size_t point) {
      const isa::CompileOptions& options = sweep.points[point].options();
      const std::uint32_t chosen = sweep.points[point].result ? sweep.result(point).build.max_regs() : 0;
      return std::pair(options.max_sgprs.value_or(0), options.max_regs.value_or(chosen));
    });
  }

  std::string draw() && {
    svg_.text({16, 28}, title_, {.size = 19, .ink = {"heading", kTextInk.colour}, .bold = true});
    for (std::size_t column = 0; column < order_.size(); ++column) {
      svg_.rectangle({left(column), kTop}, {pitch_, height_ - kTop - 4}, {"column", "none"},
                     fmt::format(R"(data-point="{}")", order_[column]));
    }
    draw_speed();
    draw_staircase();
    draw_spills();
    draw_axes();
    draw_row_names();
    return svg_.str();
  }

 private:
  bool shows_registers() const { return axes_.front().is_constant; }
  bool has_todays_build() const { return std::ranges::count(axes_.front().values, kTodaysBuild) > 0; }
  double left(std::size_t column) const { return kLeft + pitch_ * static_cast<double>(column); }
  double centre(std::size_t column) const { return left(column) + pitch_ / 2; }
  bool ran(std::size_t column) const { return sweep_.points[order_[column]].result.has_value(); }

  // Crowded columns are labelled at intervals, counted from the winner.
  bool is_labelled(std::size_t column) const {
    const std::ptrdiff_t best = std::ranges::find(order_, sweep_.best) - order_.begin();
    return (static_cast<std::ptrdiff_t>(column) - best) %
               static_cast<std::ptrdiff_t>(std::ceil(kLabelWidth / pitch_)) ==
           0;
  }

  // Draws the panel's floor, and returns the height on the page of each column's value.
  template <class Measure>
  std::vector<double> open_panel(Panel panel, const Measure& measure) {
    svg_.line(std::array{Spot{kLeft, panel.floor}, Spot{width_ - kRight, panel.floor}}, kRuleInk, 1);
    std::vector<double> heights;
    for (std::size_t column = 0; column < order_.size(); ++column)
      heights.push_back(ran(column) ? measure(order_[column]) : 0);
    const double most = std::max(std::ranges::max(heights), 1e-9);
    for (double& height : heights) height = panel.floor - height / most * (panel.floor - panel.top - panel.headroom);
    return heights;
  }

  void bar(std::size_t column, double top, Panel panel, Ink ink, std::string_view attributes = "") {
    const double width = std::min(pitch_ * 0.66, 84.0);
    svg_.rectangle({centre(column) - width / 2, top}, {width, panel.floor - top}, ink, attributes);
  }

  void label(std::size_t column, double y, std::string_view text, Ink ink = kTextInk) {
    if (is_labelled(column))
      svg_.text({centre(column), y - 7}, text, {16, "middle", ink, order_[column] == sweep_.best});
  }

  void draw_speed() {
    const auto speedup = [&](std::size_t point) { return sweep_.speedup(point, sweep_.baseline); };
    const std::vector<double> tops = open_panel(kSpeed, speedup);
    for (std::size_t column = 0; column < order_.size(); ++column) {
      const std::string_view verdict = mark_of(sweep_, order_[column], recommended_);
      const bool is_stopped = sweep_.points[order_[column]].is_stopped();
      label(column, tops[column] - (ran(column) ? kLabelLine : 0), verdict,
            ran(column) && !is_stopped ? kBestInk : kFaintInk);
      if (!ran(column)) continue;
      bar(column, tops[column], kSpeed,
          verdict == "best" || verdict == "advised" ? kBestInk
          : verdict.empty() || is_stopped           ? kOtherInk
                                                    : kTieInk,
          is_stopped ? R"(fill-opacity="0.45")" : "");
      label(column, tops[column], fmt::format("{}{:.2f}×", is_stopped ? "~" : "", speedup(order_[column])));
    }
  }

  // The line is the occupancy limit, and the bars under it are the waves that were achieved.
  void draw_staircase() {
    const auto waves = [&](std::size_t point) { return sweep_.result(point).build.occupancy.waves_per_sm; };
    const std::vector<double> tops = open_panel(kWaves, waves);
    std::vector<Spot> stairs;
    for (std::size_t column = 0; column < order_.size(); ++column) {
      stairs.insert(stairs.end(), {{left(column), tops[column]}, {left(column + 1), tops[column]}});
      if (!ran(column)) continue;
      const int possible = waves(order_[column]);
      const double achieved = sim::rates_of(arch_, sweep_.result(order_[column]).timing).achieved_waves_per_sm;
      bar(column, kWaves.floor - (kWaves.floor - tops[column]) * achieved / possible, kWaves, kWavesInk,
          R"(fill-opacity="0.4")");
      label(column, tops[column] - kLabelLine, fmt::format("{:.1f}", achieved));
      label(column, tops[column], fmt::format("of {}", possible), kFaintInk);
    }
    svg_.line(stairs, kWavesInk, 3);
  }

  void draw_spills() {
    const auto spills = [&](std::size_t point) { return spilled_bytes(sweep_.result(point).build); };
    const std::vector<double> tops = open_panel(kSpills, spills);
    for (std::size_t column = 0; column < order_.size(); ++column) {
      if (!ran(column)) continue;
      bar(column, tops[column], kSpills, kSpillInk);
      label(column, tops[column], grouped(spills(order_[column])));
    }
  }

  static double axis_y(std::size_t axis) { return kSpills.floor + kAxisRow * static_cast<double>(axis + 1); }

  void draw_axes() {
    constexpr Font kValueFont{17, "middle", kTextInk, true};
    for (std::size_t column = 0; column < order_.size(); ++column) {
      if (!is_labelled(column)) continue;
      for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        const std::string_view value = axes_[axis].values[order_[column]];
        // Today's build is too wide for a column, and takes two lines.
        const std::size_t space = value == kTodaysBuild ? value.find(' ') : std::string_view::npos;
        svg_.text({centre(column), axis_y(axis)}, value.substr(0, space), kValueFont);
        if (space != std::string_view::npos)
          svg_.text({centre(column), axis_y(axis) + kLabelLine}, value.substr(space + 1), kValueFont);
      }
      if (shows_registers() && ran(column)) {
        svg_.text({centre(column), axis_y(axes_.size())}, grouped(sweep_.result(order_[column]).build.usage.vgprs),
                  {17, "middle", kTextInk});
      }
    }
  }

  void name_panel(Panel panel, Ink ink, std::string_view name, const std::vector<std::string>& unit_lines) {
    double y = panel.floor - 10 - kLabelLine * static_cast<double>(unit_lines.size());
    svg_.text({16, y}, name, {.size = 17, .ink = ink, .bold = true});
    for (const std::string& line : unit_lines) svg_.text({16, y += kLabelLine}, line, {.size = 14, .ink = kFaintInk});
  }

  // They come last and on their own background, so that a page can hold them still over columns that scroll.
  void draw_row_names() {
    svg_.open_group("row-names");
    svg_.rectangle({0, kTop}, {kLeft - 2, height_ - kTop}, kPaperInk);
    name_panel(kSpeed, kBestInk, "Speed", {"higher is better"});
    name_panel(kWaves, kWavesInk, "Occupancy",
               {fmt::format("{}s per {}:", words_.wave, words_.sm), "achieved of possible"});
    name_panel(kSpills, kSpillInk, "Spills to memory", {"bytes per thread"});
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const std::string& name = axes_[axis].name;
      svg_.text({16, axis_y(axis)},
                axes_[axis].is_constant || axes_[axis].is_split ? name
                : name == words_.vgprs                          ? "Register budget"
                                                                : "SGPR budget",
                {.size = 17, .bold = true});
    }
    if (shows_registers())
      svg_.text({16, axis_y(axes_.size())}, fmt::format("{} used", words_.vgprs), {.size = 17, .ink = kFaintInk});
    svg_.close_group();
  }

  const sim::Arch& arch_;
  const sim::Words& words_;
  const sim::Sweep& sweep_;
  sim::Recommendation recommended_;
  std::vector<SweepAxis> axes_;
  std::vector<std::size_t> order_;  // the point in each column
  double width_;
  double pitch_;
  double height_;
  std::string title_;
  Svg svg_;
};

}  // namespace

std::string sweep_chart(const sim::Arch& arch, const sim::Sweep& sweep, ChartWidth width) {
  return SweepChart(arch, sweep, width).draw();
}

}  // namespace gpusim::report
