#include "tools/gpusim/study/row_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "isa/support/words.hpp"
#include "tools/gpusim/options/values.hpp"
#include "tools/gpusim/study/normalisation.hpp"

namespace gpusim::study {
namespace {

using report::Record;

Record parameters_of(const Study& study, std::size_t index) {
  const Point point = study.point(index);
  Record row;
  row.add("schema", report::kSchema).add("version", GPUSIM_VERSION).add("point", index);
  if (!point.case_name.empty()) row.add("case", point.case_name);
  for (const std::string& key : study.keys) {
    const auto given = point.parameters.find(key);
    const bool has_value = given != point.parameters.end() && !(key == "max_regs" && given->second == kSteps);
    row.add(key, has_value ? report::typed_value(given->second) : Record::Value());
  }
  return row.add("status", Record::Value()).add("error", Record::Value());
}

// Empty if the row is of that point.
std::string difference_from_point(const Study& study, std::size_t index, const Record& row) {
  if (index >= study.size()) return "the study has no more points";
  const Record wanted = parameters_of(study, index);
  // The parameters are the columns before `status`.
  for (auto field = row.fields().begin(); field != row.fields().end() && field->key != "status"; ++field) {
    if (wanted.find(field->key) == nullptr) return fmt::format("the study has no key '{}'", field->key);
  }
  for (const auto& [key, value] : wanted.fields()) {
    if (row.find(key) == nullptr) return fmt::format("the row has no '{}'", key);
    const std::string given = report::as_text(&value), stored = report::as_text(row.find(key));
    // A run writes these as it resolved them.
    const bool is_resolved = key == "kernel" || (key == "strategy" && (given.empty() || same_letters(given, stored))) ||
                             (key == "max_regs" && Coordinates(study, index).at(key) == kSteps);
    const bool is_parameter = key != "version" && key != "status" && key != "error";
    if (is_parameter && !is_resolved && given != stored) {
      return fmt::format("its {} is {}, not {}", key, stored.empty() ? kDefault : stored,
                         given.empty() ? kDefault : given);
    }
  }
  return std::holds_alternative<std::int64_t>(*row.find("point")) ? "" : "its point is not a whole number";
}

Record without_normalised(const Record& row) {
  Record plain;
  for (auto field = row.fields().begin(); field != row.fields().end() && field->key != kBaselinePoint; ++field)
    plain.add(field->key, field->value);
  return plain;
}

}  // namespace

std::string journal_text(const std::vector<Record>& rows) {
  std::string text = report::to_json(Record().add("rows", rows), 0);
  text.pop_back();
  return text;
}

RowSource journal_rows(const Study& study, Journal journal, std::vector<PointKey> keys) {
  return [&study, journal = std::move(journal), keys = std::move(keys)](const RowVisitor& visit) {
    for (std::size_t index = 0; index < keys.size(); ++index) {
      const Record entry = report::from_json(journal.read(keys[index]), "the journal");
      for (const Record& outcome : std::get<std::vector<Record>>(entry.fields().at(0).value)) {
        Record row = parameters_of(study, index);
        for (const Record::Field& field : outcome.fields()) row.set(field.key, field.value);
        visit(row);
      }
    }
  };
}

RowSource stored_rows(const Study& study, const std::filesystem::path& file) {
  return [&study, file](const RowVisitor& visit) {
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw InputError(fmt::format("cannot read {}; -o names the folder of the results", file.string()));
    const auto refuse = [&](const std::string& why) {
      throw InputError(
          fmt::format("{} does not hold the points of this study: {}; --stored needs the axes that it ran with",
                      file.string(), why));
    };
    std::size_t points = 0, number = 0;
    for (std::string line; std::getline(stream, line);) {
      const Record row =
          without_normalised(report::from_json(line, fmt::format("line {} of {}", ++number, file.string())));
      const bool is_next_step = points > 0 && report::as_number(row.find("point")) == static_cast<double>(points - 1) &&
                                Coordinates(study, points - 1).at("max_regs") == kSteps;
      if (!is_next_step) ++points;
      if (const std::string difference = difference_from_point(study, points - 1, row); !difference.empty())
        refuse(fmt::format("on line {}, {}", number, difference));
      visit(row);
    }
    if (points < study.size()) refuse(fmt::format("it has {} of {}", points, study.size()));
  };
}

}  // namespace gpusim::study
