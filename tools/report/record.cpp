#include "tools/report/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "isa/support/words.hpp"

namespace gpusim::report {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double value) { return parse_real(fmt::format("{:.6g}", value)).value_or(value); }

struct JsonOf {
  Json operator()(std::monostate) const { return nullptr; }
  Json operator()(double value) const { return rounded(value); }
  Json operator()(const Record& record) const {
    Json object = Json::object();
    for (const Record::Field& field : record.fields()) object[field.key] = std::visit(*this, field.value);
    return object;
  }
  Json operator()(const std::vector<Record>& records) const {
    Json array = Json::array();
    for (const Record& record : records) array.push_back((*this)(record));
    return array;
  }
  template <class Plain>
  Json operator()(const Plain& value) const {
    return value;
  }
};

std::string text_cell(std::string text) {
  // A spreadsheet would take these for the start of a formula.
  if (!text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos)
    text.insert(text.begin(), '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

struct CellOf {
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const { return fmt::to_string(rounded(value)); }
  std::string operator()(const std::string& text) const { return text_cell(text); }
  std::string operator()(const std::vector<std::string>& items) const {
    return text_cell(fmt::to_string(fmt::join(items, " ")));
  }
  std::string operator()(const std::vector<std::int64_t>& items) const { return fmt::to_string(fmt::join(items, " ")); }
  template <class Other>
  std::string operator()(const Other&) const {
    return "";
  }
};

using Cells = std::map<std::string, std::string>;

void flatten(const Record& record, const std::string& prefix, std::vector<std::string>& columns, Cells& cells) {
  for (const Record::Field& field : record.fields()) {
    const std::string column = prefix + field.key;
    if (const auto* nested = std::get_if<Record>(&field.value)) {
      flatten(*nested, column + ".", columns, cells);
    } else if (const auto* list = std::get_if<std::vector<Record>>(&field.value)) {
      for (std::size_t i = 0; i < list->size(); ++i)
        flatten((*list)[i], fmt::format("{}.{}.", column, i), columns, cells);
    } else {
      if (std::ranges::find(columns, column) == columns.end()) columns.push_back(column);
      cells[column] = std::visit(CellOf(), field.value);
    }
  }
}

}  // namespace

Record& Record::add_value(std::string_view key, Value value) {
  fields_.push_back({std::string(key), std::move(value)});
  return *this;
}

Record& Record::append(const Record& other) {
  fields_.insert(fields_.end(), other.fields_.begin(), other.fields_.end());
  return *this;
}

std::string to_json(const Record& record, int indent) {
  return JsonOf()(record).dump(indent > 0 ? indent : -1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_csv(std::span<const Record> rows) {
  std::vector<std::string> columns;
  std::vector<Cells> table(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) flatten(rows[row], "", columns, table[row]);
  std::vector<std::string> line(columns.size());
  std::ranges::transform(columns, line.begin(), text_cell);
  std::string text = fmt::format("{}\n", fmt::join(line, ","));
  for (Cells& cells : table) {
    std::ranges::transform(columns, line.begin(), [&](const std::string& column) { return cells[column]; });
    text += fmt::format("{}\n", fmt::join(line, ","));
  }
  return text;
}

std::string to_data(Format format, const Record& whole, std::span<const Record> rows) {
  return format == Format::Csv ? to_csv(rows) : to_json(whole);
}

}  // namespace gpusim::report
