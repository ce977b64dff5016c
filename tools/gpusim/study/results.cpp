#include "tools/gpusim/study/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <unordered_set>

#include "isa/support/files.hpp"
#include "tools/gpusim/report/field_names.hpp"

namespace gpusim::study {

using report::Record;

std::string column_for(const std::vector<std::string>& columns, const sim::Setting& setting, const std::string& name) {
  try {
    return report::field_named(name, columns);
  } catch (const InputError& error) {
    setting.refuse_item(std::ranges::find(setting.items, name) - setting.items.begin(), error.what());
  }
}

std::optional<std::string> column_in_view(const Study& study, const std::vector<std::string>& columns,
                                          const std::string& key) {
  const auto given = study.views.find(key);
  if (given == study.views.end()) return std::nullopt;
  return column_for(columns, given->second, given->second.items[0]);
}

std::string parameter_text(const Record& row, const std::string& key) {
  const std::string text = report::as_text(row.find(key));
  return text.empty() ? std::string(kDefault) : text;
}

Results::Results(const Study& study, RowSource source) : study_(study), source_(std::move(source)) {
  std::unordered_set<std::string> seen;
  for_each_row([&](const Record& row) {
    for (const Record::Field& field : row.fields()) {
      if (seen.insert(field.key).second) columns_.push_back(field.key);
    }
    if (rows_++ == 0) first_row_ = row;
    if (has_failed(row) && failures_++ == 0) first_failure_ = report::as_text(row.find("error"));
  });
}

void Results::add_columns(const std::function<void(Record&)>& extend) {
  const std::size_t before = first_row_.fields().size();
  extend(first_row_);
  for (const Record::Field& field : std::span(first_row_.fields()).subspan(before)) columns_.push_back(field.key);
  source_ = [source = std::move(source_), extend](const RowVisitor& visit) {
    source([&](Record row) {
      extend(row);
      visit(row);
    });
  };
}

void Results::print(report::Format format, const std::function<void(std::string_view)>& out) const {
  const bool is_csv = format == report::Format::Csv;
  if (is_csv) out(report::csv_header(columns_));
  for_each_row([&](const Record& row) { out(is_csv ? report::csv_line(columns_, row) : report::to_json(row, 0)); });
}

void Results::write(const std::filesystem::path& folder, const TableFiles& files) const {
  for (const report::Format format : {report::Format::Csv, report::Format::Json}) {
    const std::filesystem::path file = folder / (format == report::Format::Csv ? files.csv : files.json_lines);
    try {
      stream_to_file(file,
                     [&](std::ostream& stream) { print(format, [&](std::string_view line) { stream << line; }); });
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}; every point is kept, and the same command only writes the files", error.what()));
    }
  }
}

}  // namespace gpusim::study
