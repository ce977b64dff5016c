#include "tools/gpusim/study/views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tools/gpusim/report/field_names.hpp"
#include "tools/gpusim/report/line_chart.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::study {
namespace {

using report::Record;

constexpr std::size_t kMostTableRows = 100;
constexpr std::size_t kMostPlaces = 1000;

std::string column_for(const std::vector<std::string>& columns, const sim::Setting& setting, const std::string& name) {
  try {
    return report::field_named(name, columns);
  } catch (const InputError& error) {
    setting.refuse_value(error.what());
  }
}

std::optional<std::string> column_in_view(const Study& study, const std::vector<std::string>& columns,
                                          const std::string& key) {
  const auto given = study.views.find(key);
  if (given == study.views.end()) return std::nullopt;
  return column_for(columns, given->second, given->second.items[0]);
}

std::string short_name(const std::string& column) { return column.substr(column.find('.') + 1); }

std::string parameter_text(const Record& row, const std::string& key) {
  const std::string text = report::as_text(row.find(key));
  return text.empty() ? std::string(kDefault) : text;
}

std::vector<std::string> shown_columns(const Results& results) {
  const sim::Settings& views = results.study().views;
  std::vector<std::string> columns;
  if (const auto show = views.find("show"); show != views.end()) {
    for (const std::string& name : show->second.items)
      columns.push_back(column_for(results.columns(), show->second, name));
    return columns;
  }
  columns = {"allocation.vgprs", "allocation.scratch_bytes", "occupancy.waves_per_sm", "timing.time_us"};
  const std::optional<std::string> charted = column_in_view(results.study(), results.columns(), "chart.y");
  if (charted && std::ranges::count(columns, *charted) == 0) columns.push_back(*charted);
  return columns;
}

std::string curve_name(const Record& row, const std::vector<std::string>& keys) {
  std::vector<std::string> parts;
  for (const std::string& key : keys) {
    const bool speaks_for_itself = key == "case" || key == "arch" || key == "workload" || key == "strategy";
    parts.push_back((speaks_for_itself ? "" : short_name(key) + "=") + parameter_text(row, key));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

// In the order of their first rows, unless all are numbers.
std::vector<std::string> places_of(const Results& results, const std::string& x, const sim::Setting& setting) {
  std::vector<std::pair<std::optional<double>, std::string>> places;
  results.for_each_row([&](const Record& row) {
    const std::pair place(report::as_number(row.find(x)), parameter_text(row, x));
    if (row.find(x) != nullptr && std::ranges::count(places, place) == 0) places.push_back(place);
    if (places.size() > kMostPlaces)
      setting.refuse_value(fmt::format("a chart may have {} values along x", kMostPlaces));
  });
  if (std::ranges::all_of(places, [](const auto& place) { return place.first.has_value(); })) std::ranges::sort(places);
  std::vector<std::string> names(places.size());
  std::ranges::transform(places, names.begin(), [](const auto& place) { return place.second; });
  return names;
}

struct ChartPlan {
  std::string x;
  std::string y;
  std::vector<std::string> curve_keys;
};

bool has_chart(const Study& study) { return study.views.size() > study.views.count("show"); }

ChartPlan plan_chart(const Study& study, const std::vector<std::string>& columns) {
  std::vector<std::string> keys = study.varying_keys();
  const std::string x = column_in_view(study, columns, "chart.x").value_or(keys.empty() ? "point" : keys.back());
  // Where x is a result, it stands for the last parameter that varies.
  if (std::erase(keys, x) == 0 && !keys.empty()) keys.pop_back();
  return {x, column_in_view(study, columns, "chart.y").value_or("timing.time_us"), keys};
}

void require_few_curves(const Study& study, std::size_t curves, const std::vector<std::string>& keys) {
  if (curves <= report::kMostCurves) return;
  study.views.begin()->second.refuse_key(fmt::format("a chart may have {} curves, one for each combination of {}",
                                                     report::kMostCurves, report::listed(keys)));
}

}  // namespace

void check_views(const Study& study, std::vector<std::string> columns) {
  // The last is a column only on some architectures.
  columns.insert(columns.end(), {"schema", "version", "point", "case", "error", "occupancy.compiler_waves_per_simd"});
  columns.insert(columns.end(), study.keys.begin(), study.keys.end());
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  if (const auto show = study.views.find("show"); show != study.views.end()) {
    for (const std::string& name : show->second.items) column_for(columns, show->second, name);
  }
  if (!has_chart(study)) return;
  const std::vector<std::string> keys = plan_chart(study, columns).curve_keys;
  std::set<std::vector<std::string>> curves;
  for (std::size_t index = 0; index < study.size(); ++index) {
    Point point = study.point(index);
    point.parameters["case"] = point.case_name;
    std::vector<std::string> values(keys.size());
    std::ranges::transform(keys, values.begin(), [&](const std::string& key) { return point.parameters[key]; });
    curves.insert(std::move(values));
    require_few_curves(study, curves.size(), keys);
  }
}

std::string results_table(const Results& results) {
  if (results.failures() == results.rows()) return "";
  const std::vector<std::string> keys = results.study().varying_keys();
  const std::vector<std::string> columns = shown_columns(results);
  if (results.rows() > kMostTableRows) return "";
  report::Table table(std::string(keys.size(), 'l') + std::string(columns.size(), 'r') + "l");
  std::vector<std::string> cells;
  for (const auto* names : {&keys, &columns}) std::ranges::transform(*names, std::back_inserter(cells), short_name);
  const auto add_cells = [&](const std::string& last) {
    cells.push_back(last);
    std::ranges::transform(cells, cells.begin(), report::printable);
    table.add(std::exchange(cells, {}));
  };
  add_cells("");
  results.for_each_row([&](const Record& row) {
    for (const std::string& key : keys) cells.push_back(parameter_text(row, key));
    const std::string error = report::as_text(row.find("error"));
    if (!error.empty()) return add_cells(error);
    for (const std::string& column : columns) {
      const auto* real = std::get_if<double>(row.find(column));
      cells.push_back(real != nullptr ? report::rough(*real) : report::as_text(row.find(column)));
    }
    add_cells("");
  });
  return table.str() + "\n";
}

std::optional<std::string> results_chart(const Results& results) {
  const sim::Settings& views = results.study().views;
  if (!has_chart(results.study()) || results.failures() == results.rows()) return std::nullopt;
  const sim::Setting& setting = views.begin()->second;
  const ChartPlan plan = plan_chart(results.study(), results.columns());
  const std::string& x = plan.x;
  const std::string& y = plan.y;
  const std::string title =
      views.contains("chart.title") ? views.at("chart.title").items[0] : results.study().file.stem().string();
  report::LineChart chart{title, short_name(x), short_name(y), places_of(results, x, setting)};
  results.for_each_row([&](const Record& row) {
    const std::optional<double> value = report::as_number(row.find(y));
    if (!value || row.find(x) == nullptr) return;
    const std::string name = curve_name(row, plan.curve_keys);
    auto curve = std::ranges::find(chart.curves, name, &report::Curve::name);
    if (curve == chart.curves.end())
      curve = chart.curves.insert(curve, {name, std::vector<std::optional<double>>(chart.places.size())});
    require_few_curves(results.study(), chart.curves.size(), plan.curve_keys);
    curve->values[std::ranges::find(chart.places, parameter_text(row, x)) - chart.places.begin()] = value;
  });
  if (chart.curves.empty()) setting.refuse_key(fmt::format("no row has a number for {}", y));
  return report::to_svg(chart);
}

}  // namespace gpusim::study
