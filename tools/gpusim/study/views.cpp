#include "tools/gpusim/study/views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tools/gpusim/report/text.hpp"
#include "tools/gpusim/study/charts.hpp"

namespace gpusim::study {
namespace {

using report::Record;

constexpr std::size_t kMostTableRows = 100;

std::vector<std::string> shown_columns(const Results& results, const std::vector<Metric>& metrics) {
  const sim::Settings& views = results.study().views;
  std::vector<std::string> columns;
  const auto add = [&](const std::string& column) {
    if (std::ranges::count(columns, column) == 0) columns.push_back(column);
  };
  if (const auto show = views.find("show"); show != views.end()) {
    for (const std::string& name : show->second.items)
      columns.push_back(column_for(results.columns(), show->second, name));
  } else {
    columns = {"allocation.vgprs", "allocation.scratch_bytes", "occupancy.waves_per_sm", "timing.time_us"};
    if (const auto charted = column_in_view(results.study(), results.columns(), "chart.y")) add(*charted);
  }
  for (const Metric& metric : metrics) add(metric.column());
  return columns;
}

// Parameters on the left, then results, then a remark.
class RowTable {
 public:
  RowTable(std::vector<std::string> keys, std::vector<std::string> columns, const std::vector<Metric>& metrics)
      : keys_(std::move(keys)),
        columns_(std::move(columns)),
        metrics_(metrics),
        table_(std::string(keys_.size(), 'l') + std::string(columns_.size(), 'r') + "l") {
    std::vector<std::string> cells;
    for (const auto* names : {&keys_, &columns_}) std::ranges::transform(*names, std::back_inserter(cells), short_name);
    add_cells(std::move(cells), "");
  }

  // Without results, the remark runs on over their columns.
  void add(const Record& row, bool has_results, const std::string& remark) {
    std::vector<std::string> cells(keys_.size());
    std::ranges::transform(keys_, cells.begin(), [&](const std::string& key) { return parameter_text(row, key); });
    for (std::size_t i = 0; has_results && i < columns_.size(); ++i) cells.push_back(cell_of(row, columns_[i]));
    add_cells(std::move(cells), remark);
  }

  std::string str() const { return table_.str() + "\n"; }

 private:
  std::string cell_of(const Record& row, const std::string& column) const {
    const auto* real = std::get_if<double>(row.find(column));
    if (std::ranges::count(metrics_, column, &Metric::column) != 0)
      return real != nullptr ? fmt::format("{:.3f}", *real) : "-";
    return real != nullptr ? report::rough(*real) : report::as_text(row.find(column));
  }

  void add_cells(std::vector<std::string> cells, const std::string& last) {
    cells.push_back(last);
    std::ranges::transform(cells, cells.begin(), report::printable);
    table_.add(std::move(cells));
  }

  std::vector<std::string> keys_, columns_;
  const std::vector<Metric>& metrics_;
  report::Table table_;
};

}  // namespace

void check_views(const Study& study, std::vector<std::string> columns, const Baseline* baseline) {
  // The last is a column only on some architectures.
  columns.insert(columns.end(), {"schema", "version", "point", "case", "error", "occupancy.compiler_waves_per_simd"});
  columns.insert(columns.end(), study.keys.begin(), study.keys.end());
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  std::vector<Metric> metrics;
  if (baseline != nullptr) {
    metrics = metrics_of(study, columns);
    for (const Metric& metric : metrics) columns.push_back(metric.column());
    columns.insert(columns.end(), {std::string(kBaselinePoint), std::string(kBaselineError)});
  }
  if (const auto show = study.views.find("show"); show != study.views.end()) {
    for (const std::string& name : show->second.items) column_for(columns, show->second, name);
  }
  check_chart(study, columns, baseline, metrics);
}

std::string results_table(const Results& results, const std::vector<Metric>& metrics) {
  if (results.failures() == results.rows()) return "";
  RowTable table(results.study().varying_keys(), shown_columns(results, metrics), metrics);
  if (results.rows() > kMostTableRows) return "";
  results.for_each_row([&](const Record& row) {
    table.add(row, !has_failed(row), report::as_text(row.find(has_failed(row) ? "error" : kBaselineError)));
  });
  return table.str();
}

std::string means_table(const Means& means, const Baseline& baseline) {
  if (means.configurations().size() > kMostTableRows) return "";
  std::vector<std::string> columns(means.metrics().size());
  std::ranges::transform(means.metrics(), columns.begin(), &Metric::column);
  RowTable table(means.keys(), columns, means.metrics());
  means.rows()([&](const Record& row) { table.add(row, true, report::as_text(row.find("error"))); });
  return fmt::format("Geometric means over {}, against {}:\n{}", report::counted(means.workloads().size(), "workload"),
                     report::printable(baseline.description()), table.str());
}

}  // namespace gpusim::study
