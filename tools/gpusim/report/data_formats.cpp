#include "tools/gpusim/report/data_formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "isa/support/error.hpp"
#include "isa/support/numbers.hpp"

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

// The name of an option starts like a formula, but can compute nothing.
bool may_be_formula(std::string_view text) {
  const bool is_option =
      text.starts_with("--") && text.find_first_not_of("-abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  return !text.empty() && !is_option && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
}

std::string text_cell(std::string text) {
  if (may_be_formula(text)) text.insert(text.begin(), '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

struct TextOf {
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const { return fmt::to_string(rounded(value)); }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(const std::vector<std::string>& items) const { return fmt::to_string(fmt::join(items, " ")); }
  std::string operator()(const std::vector<std::int64_t>& items) const { return fmt::to_string(fmt::join(items, " ")); }
  template <class Other>
  std::string operator()(const Other&) const {
    return "";
  }
};

Record record_of(const Json& object);

Record::Value value_of(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_object()) return record_of(json);
  if (json.is_null()) return {};
  if (json.empty() || json[0].is_string()) return json.get<std::vector<std::string>>();
  if (json[0].is_number()) return json.get<std::vector<std::int64_t>>();
  std::vector<Record> records;
  for (const Json& item : json) records.push_back(record_of(item));
  return records;
}

Record record_of(const Json& object) {
  if (!object.is_object()) throw std::invalid_argument("expected an object in braces");
  Record record;
  for (const auto& item : object.items()) record.add(item.key(), value_of(item.value()));
  return record;
}

}  // namespace

std::string to_json(const Record& record, int indent) {
  return JsonOf()(record).dump(indent > 0 ? indent : -1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Record from_json(std::string_view text, std::string_view file) {
  constexpr int kDeepestNesting = 16;
  const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kDeepestNesting) throw std::invalid_argument("it is nested too deeply");
    return true;
  };
  try {
    return record_of(Json::parse(text, limit_depth));
  } catch (const Json::parse_error& error) {
    // The library's message starts with a code and the place.
    const std::string_view said = error.what();
    const std::string_view before = text.substr(0, std::max<std::size_t>(error.byte, 1) - 1);
    const Position at{static_cast<std::uint32_t>(std::ranges::count(before, '\n') + 1),
                      static_cast<std::uint32_t>(before.size() - (before.rfind('\n') + 1) + 1)};
    throw InputError(file, text, at, fmt::format("not the JSON of --format json{}", said.substr(said.find(": "))));
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: not the JSON of --format json: {}", file, error.what()));
  }
}

Record::Value typed_value(const std::string& text) {
  const std::optional<WideInt> whole = parse_integer(text);
  if (whole && *whole >= INT64_MIN && *whole <= INT64_MAX) return static_cast<std::int64_t>(*whole);
  // One that would be rounded on its way out stays as it was typed.
  const std::optional<double> real = parse_real(text);
  if (real && std::isfinite(*real) && rounded(*real) == *real) return *real;
  return text;
}

std::string as_text(const Record::Value* value) { return value == nullptr ? "" : std::visit(TextOf(), *value); }

std::string csv_header(std::span<const std::string> columns) {
  std::vector<std::string> cells(columns.size());
  std::ranges::transform(columns, cells.begin(), text_cell);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::string csv_line(std::span<const std::string> columns, const Record& row) {
  std::vector<std::string> cells;
  for (const std::string& column : columns) {
    const Record::Value* value = row.find(column);
    cells.push_back(as_number(value) ? as_text(value) : text_cell(as_text(value)));
  }
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::string to_csv(std::span<const Record> rows) {
  std::vector<std::string> columns;
  std::vector<Record> table(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    table[row] = flattened(rows[row], sim::Lists::Numbered);
    for (const Record::Field& field : table[row].fields()) {
      if (std::ranges::find(columns, field.key) == columns.end()) columns.push_back(field.key);
    }
  }
  std::string text = csv_header(columns);
  for (const Record& row : table) text += csv_line(columns, row);
  return text;
}

std::string to_data(Format format, const Record& whole, std::span<const Record> rows) {
  return format == Format::Csv ? to_csv(rows) : to_json(whole);
}

}  // namespace gpusim::report
