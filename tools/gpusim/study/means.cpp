#include "tools/gpusim/study/means.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace gpusim::study {

using report::Record;

std::vector<std::string> configuration_keys(const Study& study, const Baseline& baseline) {
  std::vector<std::string> keys = study.varying_keys();
  for (const std::string& key : baseline.mean_keys()) std::erase(keys, key);
  return keys;
}

Means::Means(const Results& results, const Normalisation& normalisation)
    : metrics_(normalisation.metrics()), keys_(configuration_keys(results.study(), normalisation.baseline())) {
  std::map<std::vector<std::string>, std::size_t> workload_indices, configuration_indices;
  results.for_each_row([&](const Record& row) {
    const Coordinates point(results.study(), row);
    const auto [workload, is_new_workload] =
        workload_indices.emplace(point.at(normalisation.baseline().mean_keys()), workloads_.size());
    if (is_new_workload) workloads_.push_back(workload->first);
    const auto [configuration, is_new] = configuration_indices.emplace(point.at(keys_), configurations_.size());
    if (is_new) configurations_.push_back({configuration->first});
    Cell cell{.error = report::as_text(row.find(kBaselineError))};
    for (const Metric& metric : metrics_) cell.values.push_back(report::as_number(row.find(metric.column())));
    // A budget that is listed and also one of the steps gives two equal rows, which count once.
    configurations_[configuration->second].cells.emplace(workload->second, std::move(cell));
  });
}

std::optional<double> Means::mean(const Configuration& configuration, std::size_t metric) const {
  if (configuration.cells.size() != workloads_.size()) return std::nullopt;
  double logarithms = 0;
  for (const auto& [workload, cell] : configuration.cells) {
    const double value = cell.values[metric].value_or(0);
    if (value <= 0) return std::nullopt;
    logarithms += std::log(value);
  }
  return std::exp(logarithms / static_cast<double>(workloads_.size()));
}

std::string Means::error_of(const Configuration& configuration) const {
  const auto problem_of = [&](std::size_t workload) -> std::string {
    const auto cell = configuration.cells.find(workload);
    if (cell == configuration.cells.end()) return "the study has no such point";
    if (!cell->second.error.empty()) return cell->second.error;
    for (std::size_t i = 0; i < metrics_.size(); ++i) {
      if (const double value = cell->second.values[i].value_or(0); value <= 0)
        return fmt::format("{} is {:.3g}", short_name(metrics_[i].column()), value);
    }
    return "";
  };
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> problems;
  for (std::size_t workload = 0; workload < workloads_.size() && problems.size() <= kMostNamed; ++workload) {
    if (const std::string problem = problem_of(workload); !problem.empty())
      problems.push_back(fmt::format("{}: {}", fmt::join(workloads_[workload], " "), problem));
  }
  if (problems.size() > kMostNamed) problems.back() = "and more";
  return fmt::to_string(fmt::join(problems, "; "));
}

RowSource Means::rows() const {
  return [this](const RowVisitor& visit) {
    for (const Configuration& configuration : configurations_) {
      Record row;
      row.add("schema", report::kSchema);
      for (std::size_t i = 0; i < keys_.size(); ++i) {
        const std::string& value = configuration.values[i];
        row.add(keys_[i], keys_[i] == "case"  ? value
                          : value == kDefault ? Record::Value()
                                              : report::typed_value(value));
      }
      row.add("workloads", workloads_.size());
      for (std::size_t i = 0; i < metrics_.size(); ++i) {
        const std::optional<double> value = mean(configuration, i);
        row.add(metrics_[i].column(), value ? Record::Value(*value) : Record::Value());
      }
      const std::string error = error_of(configuration);
      visit(row.add("error", error.empty() ? Record::Value() : Record::Value(error)));
    }
  };
}

}  // namespace gpusim::study
