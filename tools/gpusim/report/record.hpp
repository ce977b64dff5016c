// Named values in order: what JSON and CSV reports are made of.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tools/gpusim/report/format.hpp"

namespace gpusim::report {

// Raised when a field is removed or changes its meaning.
inline constexpr int kSchema = 1;

class Record {
 public:
  struct Field;
  using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>,
                             std::vector<std::int64_t>, Record, std::vector<Record>>;

  template <class T>
  Record& add(std::string_view key, T value);
  Record& append(const Record& other);

  const std::vector<Field>& fields() const { return fields_; }
  // Null if there is no such key.
  const Value* find(std::string_view key) const;
  // Changes a field where it stands, or adds it.
  Record& set(std::string_view key, Value value);

 private:
  Record& add_value(std::string_view key, Value value);

  std::vector<Field> fields_;
};

struct Record::Field {
  std::string key;
  Value value;
};

template <class T>
Record& Record::add(std::string_view key, T value) {
  if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    return add_value(key, static_cast<std::int64_t>(value));
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return add_value(key, std::string(value));
  } else {
    return add_value(key, std::move(value));
  }
}

// Reals keep six significant digits. With no indent it is one line.
std::string to_json(const Record& record, int indent = 2);

// Reads what to_json wrote. Throws InputError, naming `file`.
Record from_json(std::string_view text, std::string_view file);

// With nested keys joined by dots, and without lists of records.
Record flattened(const Record& record);

// A number if the text is one, such as 0x10 or 64 KiB, and else the text.
Record::Value typed_value(const std::string& text);

std::optional<double> as_number(const Record::Value* value);
// The items of a list are joined by spaces.
std::string as_text(const Record::Value* value);

// For tables that are too long to hold: the lines of to_csv, one at a time, from flat records.
std::string csv_header(std::span<const std::string> columns);
std::string csv_line(std::span<const std::string> columns, const Record& row);

// A header and a line for each row. Nested keys are joined by dots, and the items of a list by spaces.
std::string to_csv(std::span<const Record> rows);

// The whole as JSON, or its rows as CSV.
std::string to_data(Format format, const Record& whole, std::span<const Record> rows);

}  // namespace gpusim::report
