// Geometric means of normalised results over workloads.
#pragma once

#include "tools/gpusim/study/normalisation.hpp"

namespace gpusim::study {

// A configuration is a value for each key that varies, but for those that tell workloads apart. It has a mean only if
// every workload of the study has a positive value there, so that all means are over the same workloads.
class Means {
 public:
  struct Cell {
    std::vector<std::optional<double>> values;  // by metric
    std::string error;                          // why any is missing
  };
  struct Configuration {
    std::vector<std::string> values;    // by key
    std::map<std::size_t, Cell> cells;  // by workload
  };

  // `results` has been extended by `normalisation`.
  Means(const Results& results, const Normalisation& normalisation);

  const std::vector<Metric>& metrics() const { return metrics_; }
  const std::vector<std::string>& keys() const { return keys_; }
  // Each as its values of the baseline's mean_keys(). These and the configurations are in the study's order.
  const std::vector<std::vector<std::string>>& workloads() const { return workloads_; }
  const std::vector<Configuration>& configurations() const { return configurations_; }

  std::optional<double> mean(const Configuration& configuration, std::size_t metric) const;
  // A row for each configuration, whose `error` says why a mean is missing. This must outlive them.
  RowSource rows() const;

 private:
  std::string error_of(const Configuration& configuration) const;

  std::vector<Metric> metrics_;
  std::vector<std::string> keys_;
  std::vector<std::vector<std::string>> workloads_;
  std::vector<Configuration> configurations_;
};

// Those that make a configuration.
std::vector<std::string> configuration_keys(const Study& study, const Baseline& baseline);

}  // namespace gpusim::study
