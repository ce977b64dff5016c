#include "sim/config/field_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "isa/support/numbers.hpp"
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

std::int64_t FieldReader::to_integer(const Setting& setting, Range range) const {
  one(setting);
  return item_to_integer(setting, 0, range);
}

std::int64_t FieldReader::item_to_integer(const Setting& setting, std::size_t index, Range range) const {
  const std::string& item = setting.items[index];
  const std::optional<WideInt> value = parse_integer(item);
  if (!value || *value < range.least || *value > range.most) {
    setting.refuse_item(index, fmt::format("{} is '{}'; expected a whole number from {} to {}{}", known_.back(), item,
                                           range.least, range.most, number_hint(item)));
  }
  return static_cast<std::int64_t>(*value);
}

std::size_t FieldReader::to_choice(const Setting& setting, std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, lower_case(one(setting)));
  if (found != names.end()) return found - names.begin();
  setting.refuse_value(fmt::format("{} is '{}'; {}", known_.back(), one(setting), suggest(one(setting), names)));
}

void FieldReader::integers(std::string_view key, std::vector<int>& field, Range range) {
  const Setting* setting = find(key);
  if (setting == nullptr) return;
  field.clear();
  if (const auto doubt = find_grouped_thousands(fmt::format("{}", fmt::join(setting->items, ","))))
    setting->refuse_value(*doubt);
  for (std::size_t i = 0; i < setting->items.size(); ++i)
    field.push_back(static_cast<int>(item_to_integer(*setting, i, range)));
  std::ranges::sort(field);
}

void FieldReader::real(std::string_view key, double& field, double least, double most) {
  const Setting* setting = find(key);
  if (setting == nullptr) return;
  const std::optional<double> value = parse_real(one(*setting));
  if (!value || !(*value >= least && *value <= most)) {
    setting->refuse_value(fmt::format("{} is '{}'; expected a number from {} to {}{}", known_.back(), one(*setting),
                                      least, most, number_hint(one(*setting))));
  }
  field = *value;
}

void FieldReader::flag(std::string_view key, bool& field) {
  const Setting* setting = find(key);
  if (setting == nullptr) return;
  const std::optional<bool> value = parse_flag(one(*setting));
  if (!value) setting->refuse_value(fmt::format("{} is '{}'; expected true or false", known_.back(), one(*setting)));
  field = *value;
}

void FieldReader::text(std::string_view key, std::string& field) {
  if (const Setting* setting = find(key)) field = one(*setting);
}

void FieldReader::texts(std::string_view key, std::vector<std::string>& field) {
  if (const Setting* setting = find(key)) field = setting->items;
}

void FieldReader::finish() const {
  std::vector<std::string> known = known_;
  known.insert(known.end(), ignored_.begin(), ignored_.end());
  std::ranges::sort(known);
  for (const auto& [key, setting] : settings_) {
    if (std::ranges::binary_search(known, key)) continue;
    // Keys of the same section make a better list than the first few of all.
    const bool is_section =
        std::ranges::any_of(known, [&stem = key](auto& name) { return name.starts_with(stem + "."); });
    const std::string section = is_section ? key + "." : key.substr(0, key.rfind('.') + 1);
    std::vector<std::string> near;
    std::ranges::copy_if(known_, std::back_inserter(near), [&](auto& name) { return name.starts_with(section); });
    if (section.empty()) near.insert(near.begin(), "extends");
    setting.refuse_key(fmt::format("unknown key '{}'; {}", key, suggest(key, near.empty() ? known_ : near)));
  }
  if (missing_.empty()) return;
  constexpr std::size_t kMostListed = 8;
  const std::span listed(missing_.data(), std::min(missing_.size(), kMostListed));
  refuse_absent(missing_[0], fmt::format("missing {}{}; a line such as 'extends: h100' supplies every key",
                                         fmt::join(listed, ", "), missing_.size() > kMostListed ? " and more" : ""));
}

void FieldReader::require(bool holds, const std::string& key, std::string_view expectation) const {
  if (holds) return;
  const std::string message = fmt::format("{} must {}", key, expectation);
  const auto found = settings_.find(key);
  // Where the user changed only the other key of the rule, the mistake is there.
  for (const auto& [other, setting] : settings_) {
    if (found != settings_.end() && is_own(found->second)) break;
    if (is_own(setting) && other.find_first_of("._") != std::string::npos &&
        expectation.find(other) != std::string_view::npos)
      setting.refuse_value(message);
  }
  if (found == settings_.end()) refuse_absent(key, message);
  found->second.refuse_value(message);
}

bool FieldReader::is_own(const Setting& setting) const {
  return setting.source && (setting.source->name == file_ || setting.source->name == "--set");
}

// Points at a key of the same section, or else at the first key, in the file that the user named.
void FieldReader::refuse_absent(const std::string& key, std::string_view message) const {
  const std::string section = key.substr(0, key.rfind('.') + 1);
  const auto nearest = std::ranges::min_element(settings_, {}, [&](const auto& entry) {
    const Setting& setting = entry.second;
    return std::tuple(!is_own(setting), !entry.first.starts_with(section), setting.key_at.line);
  });
  if (nearest == settings_.end() || !nearest->second.source) throw InputError(file_, "", {}, message);
  nearest->second.refuse_key(message);
}

}  // namespace gpusim::sim
