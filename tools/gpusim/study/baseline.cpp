#include "tools/gpusim/study/baseline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "tools/gpusim/options/values.hpp"

namespace gpusim::study {
namespace {

std::string plain_spelling(const std::string& key, const std::string& value) {
  if (key == "case") return value;
  const report::Record::Value typed = report::typed_value(value);
  return report::as_text(&typed);
}

std::vector<std::string> values_in(const Case& own, const std::string& key) {
  if (key == "case") return {own.name};
  const auto axis = std::ranges::find(own.axes, key, &Axis::key);
  if (axis == own.axes.end()) return {std::string(kDefault)};
  std::vector<std::string> values = axis->values;
  for (std::string& value : values) value = plain_spelling(key, value);
  return values;
}

// Which budgets `steps` stands for is known only once the point has run.
bool may_have(const Case& own, const std::string& key, const std::string& value) {
  const std::vector<std::string> values = values_in(own, key);
  if (key == "max_regs" && parse_integer(value) && std::ranges::count(values, kSteps) != 0) return true;
  return std::ranges::count(values, value) != 0;
}

// A key may be named by the end of its dotted name, as the table's heading shows it.
std::string key_named(const Study& study, const std::string& name, const sim::Setting& setting, Position at) {
  std::vector<std::string> keys = study.keys, matches;
  if (!study.cases.front().name.empty()) keys.emplace_back("case");
  for (const std::string& key : keys) {
    if (key == normal_key(name)) return key;
    if (lower_case(key).ends_with("." + lower_case(name))) matches.push_back(key);
  }
  if (matches.size() == 1) return matches.front();
  setting.source->refuse(at, matches.empty() ? fmt::format("the study has no key '{}'; {}", name, suggest(name, keys))
                                             : fmt::format("'{}' could be any of {}", name, fmt::join(matches, ", ")));
}

std::string value_named(const Study& study, const std::string& key, const sim::Setting& setting) {
  std::string wanted = plain_spelling(key, setting.items.front());
  if (key == "max_regs" && same_letters(wanted, kSteps))
    setting.refuse_value(
        fmt::format("'{}' is many budgets, and a baseline is one; give a number or {}", kSteps, kDefault));
  std::vector<std::string> known;
  std::set<std::string> seen;
  for (const Case& own : study.cases) {
    if (may_have(own, key, wanted)) return wanted;
    std::ranges::copy_if(values_in(own, key), std::back_inserter(known),
                         [&](const std::string& value) { return seen.insert(value).second; });
  }
  if (const std::optional<std::size_t> index = match_name(wanted, known)) return known[*index];
  // A number that is one digit off is no misspelling, so numbers are listed.
  constexpr std::size_t kMostListed = 12;
  const bool is_listed = parse_real(wanted) && known.size() <= kMostListed;
  setting.refuse_value(fmt::format(
      "the baseline is not in the study: no point has {} {}; {}", key, wanted,
      is_listed ? fmt::format("add it, or take one of {}", fmt::join(known, ", ")) : suggest(wanted, known)));
}

// Whether the cases only serve to give each workload its own constants and arguments.
bool cases_are_workloads(const Study& study) {
  std::set<std::string> seen;
  return study.cases.size() > 1 && std::ranges::all_of(study.cases, [&](const Case& own) {
           return std::ranges::all_of(values_in(own, "workload"),
                                      [&](const std::string& workload) { return seen.insert(workload).second; });
         });
}

std::vector<std::string> read_mean_keys(const Study& study, const Parameters& named) {
  std::vector<std::string> keys;
  if (const auto given = study.views.find("mean_over"); given != study.views.end()) {
    const sim::Setting& setting = given->second;
    for (std::size_t i = 0; i < setting.items.size(); ++i) {
      const std::string key = key_named(study, setting.items[i], setting, setting.items_at[i]);
      if (named.contains(key))
        setting.refuse_item(i, fmt::format("the baseline fixes '{}', so a mean cannot go over it", key));
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    return keys;
  }
  if (named.contains("workload")) return {};
  if (named.contains("case") || !cases_are_workloads(study)) return {"workload"};
  if (std::ranges::count(study.varying_keys(), "workload") == 0) return {"case"};
  return {"case", "workload"};
}

}  // namespace

Coordinates::Coordinates(const Study& study, std::size_t point) {
  Point given = study.point(point);
  values_ = std::move(given.parameters);
  values_["case"] = given.case_name;
  for (auto& [key, value] : values_) value = plain_spelling(key, value);
}

Coordinates::Coordinates(const Study& study, const report::Record& row)
    : Coordinates(study, static_cast<std::size_t>(std::get<std::int64_t>(*row.find("point")))) {
  if (at("max_regs") == kSteps && report::as_number(row.find("max_regs")))
    values_["max_regs"] = report::as_text(row.find("max_regs"));
}

std::string Coordinates::at(const std::string& key) const {
  const auto given = values_.find(key);
  return given == values_.end() ? std::string(kDefault) : given->second;
}

std::vector<std::string> Coordinates::at(const std::vector<std::string>& keys) const {
  std::vector<std::string> values(keys.size());
  std::ranges::transform(keys, values.begin(), [&](const std::string& key) { return at(key); });
  return values;
}

Baseline::Baseline(const Study& study) {
  for (const auto& [name, setting] : study.baseline) {
    const std::string key = key_named(study, name, setting, setting.key_at);
    if (!values_.emplace(key, value_named(study, key, setting)).second)
      setting.refuse_key(fmt::format("the baseline gives '{}' twice", key));
  }
  mean_keys_ = read_mean_keys(study, values_);
  for (const Case& own : study.cases) {
    if (!std::ranges::all_of(values_, [&](const auto& named) { return may_have(own, named.first, named.second); }))
      continue;
    // A key with one value is part of what the case means, so a row of another case need not share it.
    std::vector<std::string>& held = held_keys_[own.name];
    for (const std::string& key : study.keys) {
      const auto axis = std::ranges::find(own.axes, key, &Axis::key);
      const bool varies = axis != own.axes.end() && axis->varies();
      if (!values_.contains(key) && (varies || key == "workload" || std::ranges::count(mean_keys_, key) != 0))
        held.push_back(key);
    }
  }
  if (held_keys_.empty()) {
    study.baseline.begin()->second.refuse_key(
        fmt::format("the baseline is not in the study: no point has {} together", description()));
  }
}

bool Baseline::is_at(const Coordinates& point) const {
  return std::ranges::all_of(values_, [&](const auto& named) { return point.at(named.first) == named.second; });
}

std::vector<std::string> Baseline::identity_for(const Coordinates& point) const {
  const std::string case_name = values_.contains("case") ? values_.at("case") : point.at("case");
  const auto held = held_keys_.find(case_name);
  std::vector<std::string> identity = held == held_keys_.end() ? std::vector<std::string>() : point.at(held->second);
  identity.push_back(case_name);
  return identity;
}

std::string Baseline::description() const {
  std::vector<std::string> parts;
  for (const auto& [key, value] : values_) parts.push_back(fmt::format("{}={}", short_name(key), value));
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace gpusim::study
