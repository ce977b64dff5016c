// A finished study's rows, and the files made of them.
#pragma once

#include <functional>

#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/study/study_file.hpp"

namespace gpusim::study {

// The names of a table's two files.
struct TableFiles {
  std::string_view csv;
  std::string_view json_lines;
};
inline constexpr TableFiles kResultFiles{"results.csv", "results.jsonl"};
inline constexpr TableFiles kMeanFiles{"means.csv", "means.jsonl"};

using RowVisitor = std::function<void(const report::Record&)>;
// Gives the rows one at a time, in the study's order, as often as it is called.
using RowSource = std::function<void(const RowVisitor&)>;

inline bool has_failed(const report::Record& row) { return !report::as_text(row.find("error")).empty(); }

// The column that one of a setting's items stands for. Throws InputError at the item.
std::string column_for(const std::vector<std::string>& columns, const sim::Setting& setting, const std::string& name);
// The same for a view with one name, such as "chart.x", if the study has it.
std::optional<std::string> column_in_view(const Study& study, const std::vector<std::string>& columns,
                                          const std::string& key);
// `default` where the row has no value.
std::string parameter_text(const report::Record& row, const std::string& key);

// Holds no rows of its own. The study must outlive it.
class Results {
 public:
  Results(const Study& study, RowSource source);

  const Study& study() const { return study_; }
  const std::vector<std::string>& columns() const { return columns_; }
  std::size_t rows() const { return rows_; }
  std::size_t failures() const { return failures_; }
  const std::string& first_failure() const { return first_failure_; }

  void for_each_row(const RowVisitor& visit) const { source_(visit); }
  // From now on each row passes through `extend`, which adds the same columns to all.
  void add_columns(const std::function<void(report::Record&)>& extend);

  // As CSV or as JSON Lines, a line at a time.
  void print(report::Format format, const std::function<void(std::string_view)>& out) const;
  // Both files, each whole or not at all. Throws InputError.
  void write(const std::filesystem::path& folder, const TableFiles& files) const;

 private:
  const Study& study_;
  RowSource source_;
  std::vector<std::string> columns_;
  report::Record first_row_;
  std::size_t rows_ = 0;
  std::size_t failures_ = 0;
  std::string first_failure_;
};

}  // namespace gpusim::study
