#include "tools/gpusim/study/study_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>
#include <set>

#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "tools/gpusim/options/values.hpp"

namespace gpusim::study {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCases = "cases.";
constexpr std::size_t kMostPoints = 1'000'000;
constexpr auto kViewKeys = std::to_array<std::string_view>({"show", "chart.x", "chart.y", "chart.title"});
constexpr std::string_view kBaseline = "baseline";
constexpr auto kComparisonKeys = std::to_array<std::string_view>({"speedup", "ratio", "mean_over"});

std::string replaced(std::string text, char from, char to) {
  std::ranges::replace(text, from, to);
  return text;
}

std::string head_of(const std::string& key) { return key.substr(0, key.find('.')); }

// Every option of a run is a key of a study, but for the threads, which are the whole study's.
bool is_key(const RunOption& row) { return row.option.name != "jobs"; }

const RunOption* any_option_for(const std::string& key) {
  for (const RunOptionGroup* group : run_option_groups()) {
    if (const RunOption* row = option_for(*group, key); row != nullptr && is_key(*row)) return row;
  }
  return nullptr;
}

// A key that holds names with their values.
bool is_section(const std::string& key) {
  const RunOption* row = any_option_for(key);
  return row != nullptr && row->set_named != nullptr;
}

// Without the baseline's keys, which the name of a case may end in.
std::vector<std::string> known_keys() {
  std::vector<std::string> keys{"workload", "cases", "format", "chart"};
  for (const RunOptionGroup* group : run_option_groups()) {
    for (const RunOption& row : group->options) {
      if (is_key(row)) keys.push_back(replaced(std::string(row.option.name), '-', '_'));
    }
  }
  keys.insert(keys.end(), kViewKeys.begin(), kViewKeys.end());
  return keys;
}

bool is_known(const std::string& key) { return head_of(key) == "workload" || any_option_for(key) != nullptr; }

bool is_view(const std::string& key) {
  return std::ranges::count(kViewKeys, key) != 0 || std::ranges::count(kComparisonKeys, key) != 0;
}

void check_key(const std::string& key, const sim::Setting& setting) {
  const std::string head = head_of(key);
  if (is_view(key) || head == kBaseline)
    setting.refuse_key(
        fmt::format("'{}' is the whole study's; move it out of the case", head == kBaseline ? head : key));
  if (!is_known(key)) {
    std::vector<std::string> known = known_keys();
    known.emplace_back(kBaseline);
    known.insert(known.end(), kComparisonKeys.begin(), kComparisonKeys.end());
    setting.refuse_key(fmt::format("unknown key '{}'; {}", key, suggest(head == "chart" ? key : head, known)));
  }
  if (is_section(head) && head == key)
    setting.refuse_value(fmt::format("'{}' takes names with their values, such as {{NAME: [1, 2]}}", key));
  if (!is_section(head) && head != key) setting.refuse_key(fmt::format("'{}' takes a value or a list of values", head));
}

bool is_nearly_known(const std::string& key) { return did_you_mean(head_of(key), known_keys()).has_value(); }

// A name such as v1.5 has dots of its own, so it runs as far as the YAML key does, unless that holds a study's key too.
std::size_t end_of_case_name(const std::string& key, const sim::Setting& setting) {
  const auto nested = std::ranges::upper_bound(setting.nesting, kCases.size());
  const std::size_t end = nested == setting.nesting.end() ? key.size() : *nested;
  for (const auto starts_key : {is_known, is_nearly_known}) {
    for (std::size_t dot = key.find('.', kCases.size()); dot < end; dot = key.find('.', dot + 1)) {
      if (starts_key(normal_key(key.substr(dot + 1)))) return dot;
    }
  }
  return end;
}

Axis read_axis(const std::string& key, const sim::Setting& setting) {
  check_key(key, setting);
  Axis axis{key, {}, setting};
  if (const auto doubt = find_grouped_thousands(fmt::format("{}", fmt::join(setting.items, ",")));
      doubt &&
      std::ranges::all_of(setting.items, [](const std::string& item) { return parse_integer(item).has_value(); }))
    setting.refuse_value(*doubt);
  for (std::size_t i = 0; i < setting.items.size(); ++i) {
    try {
      std::ranges::move(expand_range(setting.items[i]), std::back_inserter(axis.values));
    } catch (const InputError& error) {
      setting.refuse_item(i, error.what());
    }
    if (axis.values.size() > kMostPoints) setting.refuse_value(fmt::format("a study may have {} points", kMostPoints));
  }
  if (axis.values.empty()) setting.refuse_value(fmt::format("'{}' needs at least one value", key));
  std::set<std::string_view> seen;
  const bool holds_names = key == "workload" || key == "program" || key == "kernel" || key == "arch" ||
                           key == "include" || key == "flag" || key == "compile_commands" || key.starts_with("define.");
  for (std::string& value : axis.values) {
    if (!holds_names && (same_letters(value, kDefault) || same_letters(value, kSteps))) value = lower_case(value);
    if (key == "max_regs" && value.find(',') != std::string::npos)
      setting.refuse_value(fmt::format("a list stands in brackets, as in [{}]", value));
    if (value.empty()) setting.refuse_value(fmt::format("'{}' has an empty value; '{}' leaves it out", key, kDefault));
    if (!seen.insert(value).second) setting.refuse_value(fmt::format("'{}' lists {} twice", key, value));
  }
  return axis;
}

class StudyReader {
 public:
  explicit StudyReader(const fs::path& file) : name_(file.string()), study_{tidy_path(fs::absolute(file))} {}

  Study read() && {
    const sim::Settings settings = sim::parse_study_settings(sim::read_yaml_source(name_));
    std::vector<std::pair<std::string, sim::Setting>> entries(settings.begin(), settings.end());
    std::ranges::sort(
        entries, {}, [](const auto& entry) { return std::pair(entry.second.key_at.line, entry.second.key_at.column); });
    for (const auto& [key, setting] : entries) add(normal_key(key), setting);
    if (study_.cases.empty()) study_.cases.emplace_back();
    double points = 0;
    for (Case& own : study_.cases) {
      points += complete(own);
      if (points <= kMostPoints) continue;
      std::ranges::max_element(own.axes, {}, [](const Axis& axis) {
        return axis.values.size();
      })->written.refuse_value(fmt::format("it has {:.0f} points, and a study may have {}", points, kMostPoints));
    }
    return std::move(study_);
  }

 private:
  void add(const std::string& key, const sim::Setting& setting) {
    if (head_of(key) == kBaseline) {
      add_to_baseline(key, setting);
    } else if (is_view(key)) {
      if (setting.is_list && head_of(key) == "chart") setting.refuse_value(fmt::format("'{}' takes one value", key));
      if (!study_.views.emplace(key, setting).second) setting.refuse_key(fmt::format("'{}' is given twice", key));
    } else if (key == "cases" || key == "chart") {
      setting.refuse_value(fmt::format("expected, for example, {}", key == "cases"
                                                                        ? "cases: {small: {block: 64}}"
                                                                        : "chart: {x: max_regs, y: time_us}"));
    } else if (key.starts_with(kCases)) {
      add_to_case(key, setting);
    } else {
      add_axis(common_, key, setting);
    }
  }

  // `baseline: NAME` is short for `baseline: {case: NAME}`.
  void add_to_baseline(const std::string& key, const sim::Setting& setting) {
    const bool is_bare = key == kBaseline;
    if (setting.is_list || (is_bare && setting.items[0].find('=') != std::string::npos))
      setting.refuse_value("a baseline has one value for each key that it names, as in baseline: {max_regs: 64}");
    if (!study_.baseline.emplace(is_bare ? "case" : key.substr(kBaseline.size() + 1), setting).second)
      setting.refuse_key(fmt::format("'{}' is given twice", key));
  }

  void add_to_case(const std::string& key, const sim::Setting& setting) {
    const std::size_t dot = end_of_case_name(key, setting);
    const std::string name = key.substr(kCases.size(), dot - kCases.size());
    auto own = std::ranges::find(study_.cases, name, &Case::name);
    if (own == study_.cases.end()) own = study_.cases.insert(own, Case{name});
    if (dot != key.size()) return add_axis(*own, normal_key(key.substr(dot + 1)), setting);
    if (!setting.items.empty()) setting.refuse_value("a case holds keys and values, or {} to change nothing");
  }

  void add_axis(Case& own, const std::string& key, const sim::Setting& setting) {
    if (std::ranges::count(own.axes, key, &Axis::key) != 0) setting.refuse_key(fmt::format("'{}' is given twice", key));
    own.axes.push_back(read_axis(key, setting));
    values_ += own.axes.back().values.size();
    if (values_ > 2 * kMostPoints) setting.refuse_value(fmt::format("a study may have {} points", kMostPoints));
    if (std::ranges::count(study_.keys, key) == 0) study_.keys.push_back(key);
  }

  // Gives a case the common axes that it does not restate, and returns its size, which may be far too large.
  double complete(Case& own) const {
    for (const Axis& axis : common_.axes) {
      if (std::ranges::count(own.axes, axis.key, &Axis::key) == 0) own.axes.push_back(axis);
    }
    std::ranges::sort(own.axes, {}, [&](const Axis& axis) { return std::ranges::find(study_.keys, axis.key); });
    for (const std::string key : {"workload", "arch"}) {
      if (std::ranges::count(own.axes, key, &Axis::key) != 0) continue;
      const std::string message =
          fmt::format("'{}' is missing{}; add a line such as '{}: {}'", key,
                      own.name.empty() ? "" : " from the case " + own.name, key, key == "arch" ? "h100" : "kernel.isa");
      if (own.axes.empty()) throw error_in_file(name_, {1, 1}, message);
      own.axes.front().written.refuse_key(message);
    }
    double size = 1;
    for (const Axis& axis : own.axes) size *= static_cast<double>(axis.values.size());
    return size;
  }

  std::string name_;
  Study study_;
  Case common_;
  std::size_t values_ = 0;  // on all axes, so that many long ranges are refused before they fill memory
};

// "a.isa + b.isa" links several.
std::vector<fs::path> workload_files(const fs::path& folder, const std::string& value) {
  std::vector<std::string> names;
  boost::iter_split(names, value, boost::first_finder(" + "));
  std::vector<fs::path> files(names.size());
  std::ranges::transform(names, files.begin(),
                         [&](const std::string& name) { return tidy_path(resolve_path(folder, name)); });
  return files;
}

// A file beside the study, or else the name of a built-in architecture.
std::string arch_named(const fs::path& folder, const std::string& value) {
  // A built-in name never means a file that differs from it in letter case.
  const fs::path path = fs::path(value).has_extension() ? resolve_path(folder, value) : folder / value;
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? path.string() : value;
}

void apply_parameter(const fs::path& folder, const std::string& key, const std::string& value, RunSettings& settings) {
  if (key == "workload") {
    settings.files = workload_files(folder, value);
    return;
  }
  const RunOption& row = *any_option_for(key);
  if (row.set_named != nullptr) return row.set_named(settings, key.substr(key.find('.') + 1), value);
  if (key == "arch") return row.set(settings, arch_named(folder, value));
  if (key == "program" || key == "include" || key == "compile_commands")
    return row.set(settings, resolve_path(folder, value).string());
  if (!row.option.value.empty()) return row.set(settings, value);
  const std::optional<bool> is_on = parse_flag(value);
  if (!is_on) throw InputError(fmt::format("'{}' takes true or false, not '{}'", key, value));
  if (*is_on) row.set(settings, "");
}

}  // namespace

bool Axis::varies() const { return values.size() > 1 || (key == "max_regs" && values[0] == kSteps); }

void Axis::refuse(const std::string& value, std::string_view message) const {
  const auto item = std::ranges::find(written.items, value);
  if (item != written.items.end()) written.refuse_item(item - written.items.begin(), message);
  written.refuse_value(message);
}

std::size_t Case::size() const {
  std::size_t size = 1;
  for (const Axis& axis : axes) size *= axis.values.size();
  return size;
}

Parameters Case::point(std::size_t index) const {
  Parameters parameters;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const std::string& value = axis->values[index % axis->values.size()];
    if (value != kDefault) parameters[axis->key] = value;
    index /= axis->values.size();
  }
  return parameters;
}

std::size_t Study::size() const {
  std::size_t size = 0;
  for (const Case& own : cases) size += own.size();
  return size;
}

Point Study::point(std::size_t index) const {
  auto own = cases.begin();
  for (; index >= own->size(); ++own) index -= own->size();
  return {own->name, own->point(index)};
}

std::vector<std::string> Study::varying_keys() const {
  std::vector<std::string> varying;
  if (cases.size() > 1) varying.emplace_back("case");
  std::ranges::copy_if(keys, std::back_inserter(varying), [&](const std::string& key) {
    return std::ranges::any_of(cases, [&](const Case& own) {
      const auto axis = std::ranges::find(own.axes, key, &Axis::key);
      return axis != own.axes.end() && axis->varies();
    });
  });
  return varying;
}

std::string normal_key(const std::string& key) {
  const std::size_t dot = std::min(key.find('.'), key.size());
  const std::string head = replaced(lower_case(key.substr(0, dot)), '-', '_');
  return head + (head == "set" || head == "chart" ? lower_case(key.substr(dot)) : key.substr(dot));
}

Study read_study(const fs::path& file) { return StudyReader(file).read(); }

RunSettings settings_of(const Study& study, const Parameters& parameters) {
  RunSettings settings;
  for (const auto& [key, value] : parameters) {
    const bool is_left_out = value == kDefault || (key == "max_regs" && value == kSteps);
    if (!is_left_out) apply_parameter(study.file.parent_path(), key, value, settings);
  }
  return settings;
}

const RunOption* option_for(const RunOptionGroup& group, const std::string& key) {
  return group.find(replaced(head_of(key), '_', '-'));
}

}  // namespace gpusim::study
