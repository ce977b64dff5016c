#include "tools/gpusim/study/results.hpp"

#include <fmt/format.h>

#include <ostream>
#include <unordered_set>

#include "isa/support/files.hpp"

namespace gpusim::study {

using report::Record;

std::string journal_text(const std::vector<Record>& rows) {
  std::string text = report::to_json(Record().add("rows", rows), 0);
  text.pop_back();
  return text;
}

Results::Results(const Study& study, Journal journal, std::vector<PointKey> keys)
    : study_(study), journal_(std::move(journal)), keys_(std::move(keys)) {
  std::unordered_set<std::string> seen;
  for_each_row([&](const Record& row) {
    for (const Record::Field& field : row.fields()) {
      if (seen.insert(field.key).second) columns_.push_back(field.key);
    }
    ++rows_;
    const std::string error = report::as_text(row.find("error"));
    if (!error.empty() && failures_++ == 0) first_failure_ = error;
  });
}

Record Results::parameters_of(std::size_t index) const {
  const Point point = study_.point(index);
  Record row;
  row.add("schema", report::kSchema).add("version", GPUSIM_VERSION).add("point", index);
  if (!point.case_name.empty()) row.add("case", point.case_name);
  for (const std::string& key : study_.keys) {
    const auto given = point.parameters.find(key);
    const bool has_value = given != point.parameters.end() && !(key == "max_regs" && given->second == kSteps);
    row.add(key, has_value ? report::typed_value(given->second) : Record::Value());
  }
  return row.add("status", Record::Value()).add("error", Record::Value());
}

void Results::for_each_row(const std::function<void(const Record&)>& visit) const {
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    const Record entry = report::from_json(journal_.read(keys_[index]), "the journal");
    for (const Record& outcome : std::get<std::vector<Record>>(entry.fields().at(0).value)) {
      Record row = parameters_of(index);
      for (const Record::Field& field : outcome.fields()) row.set(field.key, field.value);
      visit(row);
    }
  }
}

void Results::print(report::Format format, const std::function<void(std::string_view)>& out) const {
  const bool is_csv = format == report::Format::Csv;
  if (is_csv) out(report::csv_header(columns_));
  for_each_row([&](const Record& row) { out(is_csv ? report::csv_line(columns_, row) : report::to_json(row, 0)); });
}

void Results::write(const std::filesystem::path& folder) const {
  for (const report::Format format : {report::Format::Csv, report::Format::Json}) {
    const std::filesystem::path file = folder / (format == report::Format::Csv ? kCsvFile : kJsonLinesFile);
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
