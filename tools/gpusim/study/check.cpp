#include "tools/gpusim/study/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/files.hpp"

namespace gpusim::study {
namespace {

// Combinations in which a value that fails alone is tried.
constexpr std::size_t kContexts = 32;

using Reader = void (*)(const RunSettings&);

void read_arch(const RunSettings& settings) { load_arch(settings); }

void read_launch(const RunSettings& settings) { sim::make_workload(load_input(settings)); }

void find_files(const RunSettings& settings) {
  for (const std::filesystem::path& file : settings.files) {
    std::error_code ignored;
    if (!std::filesystem::exists(file, ignored))
      throw InputError(
          fmt::format("there is no file {}; paths start from the study's folder{}", file.string(), suggest_file(file)));
  }
}

class CaseChecker {
 public:
  CaseChecker(const Study& study, const Case& own) : study_(study), case_(own) {}

  void check() const {
    for (const Axis& axis : case_.axes) {
      for (const std::string& value : axis.values) {
        if (const auto problem = try_reading({{axis.key, value}}, axis.key == "arch" ? read_arch : find_files))
          axis.refuse(value, *problem);
      }
    }
    for (const Axis& axis : case_.axes) {
      if (axis.key.starts_with("set.")) check_field(axis);
      if (axis.key.starts_with("define.") || axis.key.starts_with("arg.")) check_name(axis);
    }
  }

  bool launches_somewhere() const { return works_in_some_context(case_.axes.front(), std::nullopt, read_launch); }

  // Refuses a key with one value, without which the launch would be sound.
  void blame_a_constant_key() const {
    for (const Axis& axis : case_.axes) {
      if (axis.values.size() != 1 || axis.key == "workload") continue;
      Parameters without = context(0);
      without.erase(axis.key);
      if (try_reading(without, read_launch)) continue;
      if (const auto problem = try_reading(context(0), read_launch)) axis.written.refuse_value(*problem);
    }
  }

 private:
  std::optional<std::string> try_reading(const Parameters& parameters, Reader reader) const {
    try {
      reader(settings_of(study_, parameters));
      return std::nullopt;
    } catch (const InputError& error) {
      // The study's own line is shown instead of the option's.
      const Diagnostic& why = error.diagnostic();
      return why.file == sim::kOverrideOption ? why.cause : why.summary();
    }
  }

  const std::vector<std::string>& values_of(std::string_view key) const {
    return std::ranges::find(case_.axes, key, &Axis::key)->values;
  }

  std::size_t contexts() const { return std::min(kContexts, case_.size()); }
  Parameters context(std::size_t index) const {
    return case_.point(index * (case_.size() - 1) / std::max<std::size_t>(1, contexts() - 1));
  }

  bool works_in_some_context(const Axis& axis, const std::optional<std::string>& value, Reader reader) const {
    for (std::size_t i = 0; i < contexts(); ++i) {
      Parameters parameters = context(i);
      if (value) parameters[axis.key] = *value;
      if (!try_reading(parameters, reader)) return true;
    }
    return false;
  }

  void check_field(const Axis& axis) const {
    for (const std::string& value : axis.values) {
      std::optional<std::string> problem;
      for (const std::string& arch : values_of("arch")) {
        problem = try_reading({{"arch", arch}, {axis.key, value}}, read_arch);
        if (!problem) break;
      }
      if (problem && !works_in_some_context(axis, value, read_arch)) axis.refuse(value, *problem);
    }
  }

  // A constant or an argument that no workload has.
  void check_name(const Axis& axis) const {
    if (works_in_some_context(axis, std::nullopt, read_launch)) return;
    for (const std::string& workload : values_of("workload")) {
      const auto problem = try_reading({{"workload", workload}, {axis.key, axis.values.back()}}, read_launch);
      if (problem && !try_reading({{"workload", workload}}, read_launch)) axis.written.refuse_key(*problem);
    }
  }

  const Study& study_;
  const Case& case_;
};

}  // namespace

void check_study(const Study& study) {
  for (const Case& own : study.cases) CaseChecker(study, own).check();
  if (std::ranges::none_of(study.cases, [&](const Case& own) { return CaseChecker(study, own).launches_somewhere(); }))
    CaseChecker(study, study.cases.front()).blame_a_constant_key();
}

}  // namespace gpusim::study
