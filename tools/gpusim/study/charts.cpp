#include "tools/gpusim/study/charts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "isa/support/numbers.hpp"
#include "tools/gpusim/report/bar_chart.hpp"
#include "tools/gpusim/report/line_chart.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::study {
namespace {

using report::Chart;
using report::Record;

constexpr std::size_t kMostPlaces = 1000;
constexpr const char* kMeanName = "geomean";

struct ChartPlan {
  // What lies along x: the rows' own values, or with a normalised y the workloads or one key of the configurations.
  enum class Kind : std::uint8_t { Rows, Workloads, Configurations };

  Kind kind = Kind::Rows;
  std::string x;
  std::string y;
  std::optional<std::size_t> metric;  // if y is normalised
  std::vector<std::string> series_keys;
};

bool has_chart(const Study& study) {
  return std::ranges::any_of(study.views, [](const auto& view) { return view.first.starts_with("chart."); });
}

[[noreturn]] void refuse_chart(const Study& study, const std::string& message) {
  study.views.lower_bound("chart.")->second.refuse_key(message);
}

ChartPlan plan_chart(const Study& study, const std::vector<std::string>& columns, const Baseline* baseline,
                     const std::vector<Metric>& metrics) {
  ChartPlan plan;
  plan.y = column_in_view(study, columns, "chart.y").value_or(metrics.empty() ? "timing.time_us" : metrics[0].column());
  const std::optional<std::string> x = column_in_view(study, columns, "chart.x");
  if (const auto metric = std::ranges::find(metrics, plan.y, &Metric::column); metric != metrics.end()) {
    plan.metric = metric - metrics.begin();
    const std::vector<std::string>& mean_keys = baseline->mean_keys();
    plan.series_keys = configuration_keys(study, *baseline);
    const bool is_by_workload = x ? std::ranges::count(mean_keys, *x) != 0 ||
                                        (*x == "workload" && mean_keys == std::vector<std::string>{"case"})
                                  : plan.series_keys.empty();
    if (is_by_workload) {
      plan.kind = ChartPlan::Kind::Workloads;
      plan.x = fmt::to_string(fmt::join(mean_keys, ", "));
      return plan;
    }
    plan.x = x ? *x : plan.series_keys.back();
    if (std::erase(plan.series_keys, plan.x) != 0) {
      plan.kind = ChartPlan::Kind::Configurations;
      return plan;
    }
  }
  std::vector<std::string>& keys = plan.series_keys = study.varying_keys();
  plan.x = x.value_or(keys.empty() ? "point" : keys.back());
  // Where x is a result, it stands for the last parameter that varies.
  if (std::erase(keys, plan.x) == 0 && !keys.empty()) keys.pop_back();
  return plan;
}

void require_few_series(const Study& study, std::size_t series, const std::vector<std::string>& keys) {
  if (series <= report::kMostSeries) return;
  refuse_chart(study, fmt::format("a chart may have {} curves, one for each combination of {}", report::kMostSeries,
                                  report::listed(keys)));
}

std::string series_name(const std::vector<std::string>& keys, const std::vector<std::string>& values) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string& key = keys[i];
    const bool speaks_for_itself = key == "case" || key == "arch" || key == "workload" || key == "strategy";
    parts.push_back((speaks_for_itself ? "" : short_name(key) + "=") + values[i]);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

// Collects values by the names of their series and place.
class ChartBuilder {
 public:
  ChartBuilder(const Study& study, const ChartPlan& plan) : study_(study), plan_(plan) {}

  void add_place(const std::string& place) {
    if (std::ranges::count(places_, place) == 0) places_.push_back(place);
    if (places_.size() > kMostPlaces)
      refuse_chart(study_, fmt::format("a chart may have {} values along x", kMostPlaces));
  }

  // Without a value, it is a gap.
  void add(const std::string& series, const std::string& place, std::optional<double> value) {
    add_place(place);
    if (!values_.contains(series)) series_.push_back(series);
    require_few_series(study_, series_.size(), plan_.series_keys);
    values_[series][place] = value;
    has_values_ = has_values_ || value;
  }

  bool has_numeric_places() const {
    return std::ranges::all_of(places_, [](const std::string& place) {
      return std::isfinite(parse_real(place).value_or(NAN)) || place == kDefault;
    });
  }

  // Places come in the order in which they were added, unless they are numbers and `sorts` is set.
  Chart build(bool sorts) {
    if (!has_values_) refuse_chart(study_, fmt::format("no row has a number for {}", plan_.y));
    if (sorts && has_numeric_places()) {
      const double place_of_default = places_.front() == kDefault ? -HUGE_VAL : HUGE_VAL;
      std::ranges::sort(places_, {},
                        [&](const std::string& place) { return parse_real(place).value_or(place_of_default); });
    }
    const auto title = study_.views.find("chart.title");
    Chart chart{title != study_.views.end() ? title->second.items[0] : study_.file.stem().string(), short_name(plan_.x),
                short_name(plan_.y), places_};
    if (const auto lone = std::ranges::find(places_, kDefault); lone != places_.end() && has_numeric_places())
      chart.lone_place = lone - places_.begin();
    for (const std::string& name : series_) {
      report::Series& series = chart.series.emplace_back(report::Series{name});
      for (const std::string& place : places_) {
        const auto value = values_[name].find(place);
        const bool is_due = value != values_[name].end();
        if (is_due && !value->second) series.gaps.insert(series.values.size());
        series.values.push_back(is_due ? value->second : std::nullopt);
      }
    }
    return chart;
  }

 private:
  const Study& study_;
  const ChartPlan& plan_;
  std::vector<std::string> places_, series_;
  std::map<std::string, std::map<std::string, std::optional<double>>> values_;
  bool has_values_ = false;
};

void add_rows(ChartBuilder& builder, const Results& results, const ChartPlan& plan) {
  results.for_each_row([&](const Record& row) {
    if (row.find(plan.x) == nullptr) return;
    builder.add_place(parameter_text(row, plan.x));
    const std::optional<double> value = report::as_number(row.find(plan.y));
    if (!value) return;
    std::vector<std::string> values(plan.series_keys.size());
    std::ranges::transform(plan.series_keys, values.begin(),
                           [&](const std::string& key) { return parameter_text(row, key); });
    builder.add(series_name(plan.series_keys, values), parameter_text(row, plan.x), value);
  });
}

// Without the folders and extensions of their files, if that still tells them apart, and none takes the mean's name.
std::vector<std::string> workload_names(const Baseline& baseline, const Means& means) {
  std::vector<std::string> full, brief;
  for (std::vector<std::string> values : means.workloads()) {
    full.push_back(series_name(baseline.mean_keys(), values));
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (baseline.mean_keys()[i] == "workload")
        values[i] = std::filesystem::path(values[i].substr(0, values[i].find(" + "))).stem().string();
    }
    brief.push_back(series_name(baseline.mean_keys(), values));
  }
  std::set<std::string> distinct(brief.begin(), brief.end());
  if (distinct.insert(kMeanName).second && distinct.size() > brief.size()) return brief;
  std::ranges::replace(full, std::string(kMeanName), fmt::format("'{}'", kMeanName));
  return full;
}

void add_by_workload(ChartBuilder& builder, const Means& means, const std::vector<std::string>& names,
                     std::size_t metric) {
  for (const std::string& name : names) builder.add_place(name);
  for (const Means::Configuration& configuration : means.configurations()) {
    const std::string series = series_name(means.keys(), configuration.values);
    for (const auto& [workload, cell] : configuration.cells) builder.add(series, names[workload], cell.values[metric]);
    if (names.size() > 1) builder.add(series, kMeanName, means.mean(configuration, metric));
  }
}

// With `names`, each workload has a series too.
void add_by_configuration(ChartBuilder& builder, const Means& means, const ChartPlan& plan,
                          const std::vector<std::string>& names, std::size_t metric) {
  const auto x = std::ranges::find(means.keys(), plan.x) - means.keys().begin();
  for (const Means::Configuration& configuration : means.configurations()) builder.add_place(configuration.values[x]);
  for (std::size_t workload = 0; workload < names.size(); ++workload) {
    for (const Means::Configuration& configuration : means.configurations()) {
      if (const auto cell = configuration.cells.find(workload); cell != configuration.cells.end())
        builder.add(names[workload], configuration.values[x], cell->second.values[metric]);
    }
  }
  for (const Means::Configuration& configuration : means.configurations()) {
    std::vector<std::string> others = configuration.values;
    others.erase(others.begin() + x);
    // One workload's ratio may be 0, which has no geometric mean.
    builder.add(others.empty() ? kMeanName : series_name(plan.series_keys, others), configuration.values[x],
                means.workloads().size() > 1 ? means.mean(configuration, metric)
                                             : configuration.cells.begin()->second.values[metric]);
  }
}

std::string normalised_chart(const Results& results, const ChartPlan& plan, const Baseline& baseline,
                             const Means& means, std::size_t metric) {
  using Kind = ChartPlan::Kind;
  const std::vector<std::string> names = workload_names(baseline, means);
  const bool has_means = names.size() > 1 && plan.kind != Kind::Rows;
  const bool shows_each =
      has_means && plan.kind == Kind::Configurations && plan.series_keys.empty() && names.size() < report::kMostSeries;
  ChartBuilder builder(results.study(), plan);
  switch (plan.kind) {
    case Kind::Rows: add_rows(builder, results, plan); break;
    case Kind::Workloads: add_by_workload(builder, means, names, metric); break;
    case Kind::Configurations:
      add_by_configuration(builder, means, plan, shows_each ? names : std::vector<std::string>(), metric);
  }
  Chart chart = builder.build(plan.kind != Kind::Workloads);
  const Metric& shown = means.metrics()[metric];
  chart.value_name = fmt::format(fmt::runtime(shown.is_speedup ? "speed-up in {} over {}" : "{} relative to {}"),
                                 short_name(shown.source), baseline.description());
  if (has_means && plan.kind == Kind::Configurations && !shows_each)
    chart.value_name = fmt::format("{} of {} workloads: {}", kMeanName, names.size(), chart.value_name);
  chart.is_normalised = true;
  chart.ends_in_summary = has_means && plan.kind == Kind::Workloads;
  chart.series.back().is_summary = shows_each;
  chart.meaning_of_gaps =
      has_means ? "no value: a point or its baseline failed, is missing or is 0. A mean needs every workload."
                : "no value: the point or its baseline failed, is missing or is 0";
  const bool has_bars = plan.kind == Kind::Workloads || !builder.has_numeric_places();
  return has_bars ? report::bar_chart(chart) : report::line_chart(chart);
}

}  // namespace

void check_chart(const Study& study, const std::vector<std::string>& columns, const Baseline* baseline,
                 const std::vector<Metric>& metrics) {
  if (!has_chart(study)) return;
  const std::vector<std::string> keys = plan_chart(study, columns, baseline, metrics).series_keys;
  std::set<std::vector<std::string>> series;
  for (std::size_t index = 0; index < study.size(); ++index) {
    series.insert(Coordinates(study, index).at(keys));
    require_few_series(study, series.size(), keys);
  }
}

std::optional<std::string> study_chart(const Results& results, const Baseline* baseline, const Means* means) {
  const Study& study = results.study();
  if (!has_chart(study) || results.failures() == results.rows()) return std::nullopt;
  const ChartPlan plan =
      plan_chart(study, results.columns(), baseline, means != nullptr ? means->metrics() : std::vector<Metric>());
  if (plan.metric) return normalised_chart(results, plan, *baseline, *means, *plan.metric);
  ChartBuilder builder(study, plan);
  add_rows(builder, results, plan);
  return report::line_chart(builder.build(true));
}

}  // namespace gpusim::study
