// Limits that a result must keep, for a user's CI.
#pragma once

#include <optional>
#include <string>

#include "tools/gpusim/report/data_formats.hpp"

namespace gpusim::report {

// FIELD, one of < <= == != >= >, and a number. With a signed percentage, as in "time_us<=+5%", the bound is that far
// from an earlier result's value.
struct Limit {
  std::string text;
  std::string field;
  std::string relation;
  double bound = 0;
  bool is_relative = false;
};

// Throws InputError.
Limit parse_limit(const std::string& text);

// A sentence, if the limit is broken. A relative one needs `earlier`. Throws InputError for an unknown field.
std::optional<std::string> breach_of(const Limit& limit, const Record& result, const Record* earlier = nullptr);

}  // namespace gpusim::report
