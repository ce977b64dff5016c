#include "sim/arch/field_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "isa/support/words.hpp"

namespace gpusim::sim {

void FieldReader::section(std::string name, Presence presence) {
  section_ = std::move(name);
  presence_ = presence;
}

const Setting* FieldReader::find(std::string_view key) {
  const std::string& whole = known_.emplace_back(section_ + std::string(key));
  const auto found = settings_.find(whole);
  if (found != settings_.end()) return &found->second;
  if (presence_ == Presence::Required) missing_.push_back(whole);
  return nullptr;
}

const std::string& FieldReader::one(const Setting& setting) const {
  if (setting.is_list) setting.refuse_value(fmt::format("{} takes one value, not a list", known_.back()));
  return setting.items.front();
}

std::int64_t FieldReader::to_integer(const Setting& setting, const std::string& item, Range range) const {
  const std::optional<WideInt> value = parse_integer(item);
  if (!value || *value < range.least || *value > range.most) {
    setting.refuse_value(
        fmt::format("{} is '{}'; expected a whole number from {} to {}", known_.back(), item, range.least, range.most));
  }
  return static_cast<std::int64_t>(*value);
}

std::size_t FieldReader::to_choice(const Setting& setting, std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, lower_case(one(setting)));
  if (found != names.end()) return found - names.begin();
  const std::vector<std::string> candidates(names.begin(), names.end());
  setting.refuse_value(fmt::format("{} is '{}'; {}", known_.back(), one(setting), suggest(one(setting), candidates)));
}

void FieldReader::integers(std::string_view key, std::vector<int>& field, Range range) {
  const Setting* setting = find(key);
  if (setting == nullptr) return;
  field.clear();
  for (const std::string& item : setting->items) field.push_back(static_cast<int>(to_integer(*setting, item, range)));
  std::ranges::sort(field);
}

void FieldReader::real(std::string_view key, double& field, double least, double most) {
  const Setting* setting = find(key);
  if (setting == nullptr) return;
  const std::optional<double> value = parse_real(one(*setting));
  if (!value || !(*value >= least && *value <= most)) {
    setting->refuse_value(
        fmt::format("{} is '{}'; expected a number from {} to {}", known_.back(), one(*setting), least, most));
  }
  field = *value;
}

void FieldReader::flag(std::string_view key, bool& field) {
  choice(key, field, std::to_array<std::string_view>({"false", "true"}));
}

void FieldReader::text(std::string_view key, std::string& field) {
  if (const Setting* setting = find(key)) field = one(*setting);
}

void FieldReader::texts(std::string_view key, std::vector<std::string>& field) {
  if (const Setting* setting = find(key)) field = setting->items;
}

void FieldReader::finish() const {
  std::vector<std::string> known = known_;
  std::ranges::sort(known);
  for (const auto& [key, setting] : settings_) {
    if (std::ranges::binary_search(known, key)) continue;
    // Keys of the same section make a better list than the first few of all.
    const bool is_section =
        std::ranges::any_of(known, [&key = key](auto& name) { return name.starts_with(key + "."); });
    const std::string section = is_section ? key + "." : key.substr(0, key.rfind('.') + 1);
    std::vector<std::string> near;
    std::ranges::copy_if(known_, std::back_inserter(near), [&](auto& name) { return name.starts_with(section); });
    setting.refuse_key(fmt::format("unknown key '{}'; {}", key, suggest(key, near.empty() ? known_ : near)));
  }
  if (missing_.empty()) return;
  constexpr std::size_t kMostListed = 8;
  const std::span listed(missing_.data(), std::min(missing_.size(), kMostListed));
  throw InputError(fmt::format("{}: missing {}{}; a line such as 'extends: h100' supplies every key", file_,
                               fmt::join(listed, ", "), missing_.size() > kMostListed ? " and more" : ""));
}

void FieldReader::require(bool holds, const std::string& key, std::string_view expectation) const {
  if (holds) return;
  const std::string message = fmt::format("{} must {}", key, expectation);
  const auto found = settings_.find(key);
  if (found == settings_.end()) throw InputError(fmt::format("{}: {}", file_, message));
  found->second.refuse_value(message);
}

}  // namespace gpusim::sim
