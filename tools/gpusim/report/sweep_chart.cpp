#include "tools/gpusim/report/sweep_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/config/vocabulary.hpp"
#include "tools/gpusim/report/contrast.hpp"
#include "tools/gpusim/report/svg.hpp"
#include "tools/gpusim/report/sweep_axes.hpp"
#include "tools/gpusim/report/sweep_report.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

constexpr double kWidth = 960;
constexpr double kLeft = 170;
constexpr double kRight = 20;
constexpr double kTop = 44;
constexpr double kAxisRow = 24;
// The room above a panel's tallest mark, and the least between two labels.
constexpr double kHeadroom = 28;
constexpr double kLabelWidth = 48;

constexpr Ink kWavesInk{"waves", "#1f6fd0"};
constexpr Ink kSpillInk{"spill", "#d6452c"};

struct Panel {
  double top;
  double floor;
};
constexpr Panel kSpeed{kTop + 16, kTop + 180};
constexpr Panel kWaves{kSpeed.floor, kSpeed.floor + 105};
constexpr Panel kSpills{kWaves.floor, kWaves.floor + 90};

class SweepChart {
 public:
  SweepChart(const sim::Arch& arch, const sim::Sweep& sweep)
      : words_(sim::words_of(arch)),
        sweep_(sweep),
        recommended_(sim::recommend(arch, sweep)),
        axes_(axes_of(arch, sweep)),
        order_(sweep.points.size()),
        pitch_((kWidth - kLeft - kRight) / static_cast<double>(order_.size())),
        height_(kSpills.floor + kAxisRow * static_cast<double>(axes_.size() + (shows_registers() ? 1 : 0)) + 14),
        title_(sweep_title(arch, sweep)),
        svg_(kWidth, height_, title_) {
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
    return svg_.str();
  }

 private:
  bool shows_registers() const { return axes_.front().is_constant; }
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

  // Names the panel, and returns the height on the page of each column's value.
  template <class Measure>
  std::vector<double> open_panel(Panel panel, Ink ink, std::string_view name, std::string_view unit,
                                 const Measure& measure) {
    svg_.text({16, panel.floor - 32}, name, {.size = 17, .ink = ink, .bold = true});
    svg_.text({16, panel.floor - 12}, unit, {.size = 14, .ink = kFaintInk});
    svg_.line(std::array{Spot{16, panel.floor}, Spot{kWidth - kRight, panel.floor}}, kRuleInk, 1);
    std::vector<double> heights;
    for (std::size_t column = 0; column < order_.size(); ++column)
      heights.push_back(ran(column) ? measure(order_[column]) : 0);
    const double most = std::max(std::ranges::max(heights), 1e-9);
    for (double& height : heights) height = panel.floor - height / most * (panel.floor - panel.top - kHeadroom);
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
    const std::vector<double> tops = open_panel(kSpeed, kBestInk, "Speed", "higher is better", speedup);
    for (std::size_t column = 0; column < order_.size(); ++column) {
      const std::string_view verdict = mark_of(sweep_, order_[column], recommended_);
      const bool is_stopped = sweep_.points[order_[column]].is_stopped();
      label(column, tops[column] - (ran(column) ? 18 : 0), verdict, ran(column) && !is_stopped ? kBestInk : kFaintInk);
      if (!ran(column)) continue;
      bar(column, tops[column], kSpeed,
          verdict == "best" || verdict == "advised" ? kBestInk
          : verdict.empty() || is_stopped           ? kOtherInk
                                                    : kTieInk,
          is_stopped ? R"(fill-opacity="0.45")" : "");
      label(column, tops[column], fmt::format("{}{:.2f}×", is_stopped ? "~" : "", speedup(order_[column])));
    }
  }

  void draw_staircase() {
    const auto waves = [&](std::size_t point) { return sweep_.result(point).build.occupancy.waves_per_sm; };
    const std::vector<double> tops =
        open_panel(kWaves, kWavesInk, "Occupancy", fmt::format("{}s per {}", words_.wave, words_.sm), waves);
    std::vector<Spot> stairs;
    for (std::size_t column = 0; column < order_.size(); ++column) {
      svg_.rectangle({left(column), tops[column]}, {pitch_, kWaves.floor - tops[column]}, kWavesInk,
                     R"(fill-opacity="0.14")");
      stairs.insert(stairs.end(), {{left(column), tops[column]}, {left(column + 1), tops[column]}});
      if (ran(column)) label(column, tops[column], grouped(waves(order_[column])));
    }
    svg_.line(stairs, kWavesInk, 3);
  }

  void draw_spills() {
    const auto spills = [&](std::size_t point) { return spilled_bytes(sweep_.result(point).build); };
    const std::vector<double> tops = open_panel(kSpills, kSpillInk, "Spills", "bytes per thread", spills);
    for (std::size_t column = 0; column < order_.size(); ++column) {
      if (!ran(column)) continue;
      bar(column, tops[column], kSpills, kSpillInk);
      label(column, tops[column], grouped(spills(order_[column])));
    }
  }

  void draw_axes() {
    double y = kSpills.floor;
    for (const SweepAxis& axis : axes_) {
      y += kAxisRow;
      svg_.text({16, y},
                axis.is_constant            ? axis.name
                : axis.name == words_.vgprs ? "Register budget"
                                            : "SGPR budget",
                {.size = 17, .bold = true});
      for (std::size_t column = 0; column < order_.size(); ++column) {
        if (is_labelled(column))
          svg_.text({centre(column), y}, axis.values[order_[column]], {17, "middle", kTextInk, true});
      }
    }
    if (shows_registers()) draw_registers(y + kAxisRow);
  }

  void draw_registers(double y) {
    svg_.text({16, y}, fmt::format("{} used", words_.vgprs), {.size = 17, .ink = kFaintInk});
    for (std::size_t column = 0; column < order_.size(); ++column) {
      if (ran(column) && is_labelled(column))
        svg_.text({centre(column), y}, grouped(sweep_.result(order_[column]).build.usage.vgprs),
                  {17, "middle", kTextInk});
    }
  }

  const sim::Words& words_;
  const sim::Sweep& sweep_;
  sim::Recommendation recommended_;
  std::vector<SweepAxis> axes_;
  std::vector<std::size_t> order_;  // the point in each column
  double pitch_;
  double height_;
  std::string title_;
  Svg svg_;
};

}  // namespace

std::string sweep_chart(const sim::Arch& arch, const sim::Sweep& sweep) { return SweepChart(arch, sweep).draw(); }

}  // namespace gpusim::report
