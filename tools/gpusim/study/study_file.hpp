// Study files, described in docs/guide/studies.md.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/config/settings.hpp"
#include "tools/gpusim/options/run_options.hpp"

namespace gpusim::study {

// As a value: the option is not given.
inline constexpr std::string_view kDefault = "default";

// Values by key, such as "max_regs" or "set.l2.latency".
using Parameters = std::map<std::string, std::string>;

struct Axis {
  std::string key;
  std::vector<std::string> values;
  sim::Setting written;

  bool varies() const;
  // Points at the item of the list that spells the value, if one does.
  [[noreturn]] void refuse(const std::string& value, std::string_view message) const;
};

// The product of its axes, of which the last changes fastest.
struct Case {
  std::string name;  // empty in a study without cases
  std::vector<Axis> axes;

  std::size_t size() const;
  Parameters point(std::size_t index) const;
};

struct Point {
  std::string case_name;
  Parameters parameters;
};

struct Study {
  std::filesystem::path file;  // absolute
  std::vector<Case> cases;
  std::vector<std::string> keys;  // of all the cases, in the file's order
  // What is shown of the results: "show", "chart.x", "speedup" and so on. No point's result depends on these two.
  sim::Settings views;
  sim::Settings baseline;  // by key, as it was written

  std::size_t size() const;
  Point point(std::size_t index) const;
  // "case" if there are several, and the keys that have several values within one.
  std::vector<std::string> varying_keys() const;
};

// Only the user's own names keep their letter case. The part before the first dot may have hyphens.
std::string normal_key(const std::string& key);
// A key or a column without its first part, for headings.
inline std::string short_name(const std::string& column) { return column.substr(column.find('.') + 1); }

// Throws InputError.
Study read_study(const std::filesystem::path& file);

// What a point asks for; a budget of `steps` is left to the caller. Throws InputError.
RunSettings settings_of(const Study& study, const Parameters& parameters);
// Null if the key stands for none of the group's options.
const RunOption* option_for(const RunOptionGroup& group, const std::string& key);

}  // namespace gpusim::study
