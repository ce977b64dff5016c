#include "tools/gpusim/study/normalisation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpusim::study {
namespace {

using report::Record;

constexpr std::string_view kDefaultMetric = "timing.time_us";

const sim::Setting& setting_for(const Study& study, const Metric& metric) {
  const auto given = study.views.find(metric.is_speedup ? "speedup" : "ratio");
  return given != study.views.end() ? given->second : study.baseline.begin()->second;
}

// Empty if the metric can be normalised.
std::string obstacle_to(const Metric& metric, std::optional<double> own, std::optional<double> base) {
  const std::string name = short_name(metric.source);
  if (!base) return "the baseline has no " + name;
  if (!own) return "the point has no " + name;
  if (*base == 0) return fmt::format("the baseline's {} is 0", name);
  return metric.is_speedup && *own == 0 ? fmt::format("the point's {} is 0", name) : "";
}

}  // namespace

std::vector<Metric> metrics_of(const Study& study, const std::vector<std::string>& columns) {
  std::vector<Metric> metrics;
  for (const std::string key : {"speedup", "ratio"}) {
    const auto given = study.views.find(key);
    if (given == study.views.end()) continue;
    for (const std::string& name : given->second.items) {
      const Metric metric{column_for(columns, given->second, name), key == "speedup"};
      if (std::ranges::count(metrics, metric.column(), &Metric::column) == 0) metrics.push_back(metric);
    }
  }
  if (metrics.empty()) metrics.push_back({std::string(kDefaultMetric), true});
  return metrics;
}

Normalisation::Normalisation(const Results& results, Baseline baseline)
    : study_(results.study()), baseline_(std::move(baseline)), metrics_(metrics_of(study_, results.columns())) {
  std::vector<bool> is_number(metrics_.size());
  results.for_each_row([&](const Record& row) {
    BaselineRow own{std::get<std::int64_t>(*row.find("point")), has_failed(row)};
    for (std::size_t i = 0; i < metrics_.size(); ++i) {
      own.values.push_back(report::as_number(row.find(metrics_[i].source)));
      if (own.values.back()) is_number[i] = true;
    }
    if (const Coordinates point(study_, row); baseline_.is_at(point))
      rows_.emplace(baseline_.identity_for(point), std::move(own));
  });
  for (std::size_t i = 0; i < metrics_.size(); ++i) {
    if (is_number[i]) continue;
    setting_for(study_, metrics_[i])
        .refuse_value(
            fmt::format("no row has a number for {}; 'speedup' and 'ratio' say what to normalise", metrics_[i].source));
  }
  if (rows_.empty()) {
    study_.baseline.begin()->second.refuse_value(
        fmt::format("the baseline is not in the study: no row has {}", baseline_.description()));
  }
}

void Normalisation::extend(Record& row) const {
  const auto found = rows_.find(baseline_.identity_for(Coordinates(study_, row)));
  const BaselineRow* base = found == rows_.end() ? nullptr : &found->second;
  const std::string row_error = base == nullptr    ? "its baseline is not in the study"
                                : has_failed(row)  ? "the point failed"
                                : base->has_failed ? "its baseline failed"
                                                   : "";
  std::string error = row_error;
  row.add(kBaselinePoint, base != nullptr ? Record::Value(base->point) : Record::Value());
  for (std::size_t i = 0; i < metrics_.size(); ++i) {
    const Metric& metric = metrics_[i];
    Record::Value value;
    if (base != nullptr && row_error.empty()) {
      const std::optional<double> own = report::as_number(row.find(metric.source)), other = base->values[i];
      const std::string obstacle = obstacle_to(metric, own, other);
      if (own && other && obstacle.empty()) value = metric.is_speedup ? *other / *own : *own / *other;
      if (!obstacle.empty()) error += (error.empty() ? "" : "; ") + obstacle;
    }
    row.add(metric.column(), value);
  }
  row.add(kBaselineError, error.empty() ? Record::Value() : Record::Value(error));
}

}  // namespace gpusim::study
