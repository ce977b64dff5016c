// Results as multiples of their baselines'.
#pragma once

#include "tools/gpusim/study/baseline.hpp"
#include "tools/gpusim/study/results.hpp"

namespace gpusim::study {

// The columns that normalising adds to a row start with this one.
inline constexpr std::string_view kBaselinePoint = "baseline_point";
inline constexpr std::string_view kBaselineError = "baseline_error";

// A result that is normalised.
struct Metric {
  std::string source;       // its column
  bool is_speedup = false;  // baseline / value; a ratio is value / baseline

  std::string column() const { return source + (is_speedup ? "_speedup" : "_ratio"); }
};

// Those that the study asks for among a run's columns, or else the speed-up in time. Throws InputError.
std::vector<Metric> metrics_of(const Study& study, const std::vector<std::string>& columns);

// Holds the baselines' values, and nothing of the other rows. The study must outlive it.
class Normalisation {
 public:
  // Throws InputError if no row is a baseline, or if a metric is not a number.
  Normalisation(const Results& results, Baseline baseline);

  const Baseline& baseline() const { return baseline_; }
  const std::vector<Metric>& metrics() const { return metrics_; }

  // Adds the baseline's point, each metric, and why any of them is empty.
  void extend(report::Record& row) const;

 private:
  struct BaselineRow {
    std::int64_t point = 0;
    bool has_failed = false;
    std::vector<std::optional<double>> values;  // by metric
  };

  const Study& study_;
  Baseline baseline_;
  std::vector<Metric> metrics_;
  std::map<std::vector<std::string>, BaselineRow> rows_;  // by identity
};

}  // namespace gpusim::study
