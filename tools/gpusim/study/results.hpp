// A finished study's rows, and the files made of them.
#pragma once

#include <functional>

#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/study/journal.hpp"
#include "tools/gpusim/study/study_file.hpp"

namespace gpusim::study {

inline constexpr std::string_view kCsvFile = "results.csv";
inline constexpr std::string_view kJsonLinesFile = "results.jsonl";

// What the journal keeps of a point's rows.
std::string journal_text(const std::vector<report::Record>& rows);

// Holds one point's rows at a time. The study must outlive it.
class Results {
 public:
  // `keys` has one for each point, and the journal has them all.
  Results(const Study& study, Journal journal, std::vector<PointKey> keys);

  const Study& study() const { return study_; }
  const std::vector<std::string>& columns() const { return columns_; }
  std::size_t rows() const { return rows_; }
  std::size_t failures() const { return failures_; }
  const std::string& first_failure() const { return first_failure_; }

  // In the study's order.
  void for_each_row(const std::function<void(const report::Record&)>& visit) const;

  // As CSV or as JSON Lines, a line at a time.
  void print(report::Format format, const std::function<void(std::string_view)>& out) const;
  // Both files, each whole or not at all. Throws InputError.
  void write(const std::filesystem::path& folder) const;

 private:
  report::Record parameters_of(std::size_t index) const;

  const Study& study_;
  Journal journal_;
  std::vector<PointKey> keys_;
  std::vector<std::string> columns_;
  std::size_t rows_ = 0;
  std::size_t failures_ = 0;
  std::string first_failure_;
};

}  // namespace gpusim::study
