// Records as JSON and CSV.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/analyse/record.hpp"
#include "tools/gpusim/report/format.hpp"

namespace gpusim::report {

using sim::as_number;
using sim::flattened;
using sim::kSchema;
using sim::Record;

// Reals keep six significant digits. With no indent it is one line.
std::string to_json(const Record& record, int indent = 2);

// Reads what to_json wrote. Throws InputError, naming `file`.
Record from_json(std::string_view text, std::string_view file);

// A number if the text is one, such as 0x10 or 64 KiB, and else the text.
Record::Value typed_value(const std::string& text);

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
