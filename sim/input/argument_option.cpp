#include "sim/input/argument_option.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <map>

#include "isa/front/data_fields.hpp"
#include "isa/ir/types.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

using isa::DataSpec;

// Removes the separator and what follows it from `text`, and gives the latter.
std::optional<std::string> cut_after(std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string::npos) return std::nullopt;
  std::string rest = boost::trim_copy(text.substr(at + 1));
  text = boost::trim_copy(text.substr(0, at));
  return rest;
}

bool names_array(std::string_view text) {
  const std::string name = lower_case(text);
  return name.ends_with(".npy") || name.ends_with(".npz") || name.find(".npz:") != std::string::npos;
}

bool takes_list(const std::string& key) {
  return key == "value" || key == "texture.address" || key == "texture.border" || key.starts_with("tensor_map.");
}

// After a key that takes no list, `items` must be empty.
void refuse_list(const DataSpec& spec, const std::string& items) {
  if (items.empty()) return;
  refuse_data(spec, {},
              fmt::format("expected KEY=VALUE after the comma, such as init=random, not '{}'", split(items, ',')[1]));
}

// NAME:TYPE[COUNT]=VALUE. `more_values` continues a list.
void read_head(DataSpec& spec, std::string head, const std::string& more_values) {
  std::optional<std::string> value = cut_after(head, '=');
  if (!value && (parse_real(head) || names_array(head))) value = std::exchange(head, "");
  const std::optional<std::string> count = cut_after(head, '[');
  std::optional<std::string> type = cut_after(head, ':');
  if (!type && isa::find_type(head)) type = std::exchange(head, "");
  spec.name = head;
  if (!value || names_array(*value)) refuse_list(spec, more_values);
  if (type) read_field(spec, "type", *type);
  if (count && !count->ends_with(']'))
    refuse_data(spec, {}, "expected a form such as x:f32[1024], x:f32[1_024] or n:i32=5");
  if (count) read_field(spec, "count", count->substr(0, count->size() - 1));
  if (value) read_field(spec, names_array(*value) ? "file" : "value", *value + more_values);
}

bool gives_size(const DataSpec& spec) { return spec.is_buffer() || spec.value || spec.buffer; }

// A file or a value starts the contents afresh, and so does a type if `is_resized`; anything else changes single keys.
void merge(DataSpec& into, const DataSpec& change, bool is_resized) {
  const bool replaces_all = change.type && is_resized;
  const bool replaces_contents = change.file || change.value || change.init;
  for_each_field(
      [&](std::string_view key, auto& field, const auto& changed) {
        const bool is_shape =
            key == "type" || key == "count" || key.starts_with("texture.") || key.starts_with("tensor_map.");
        // Other data may point to the buffer, so it stays where it is.
        const bool stays =
            (key == "address" || (key == "offset" && into.address)) && (!replaces_all || change.is_buffer());
        const bool is_cleared = replaces_all || (change.file && key == "count") || (!is_shape && replaces_contents);
        if (changed || (is_cleared && !stays)) field = changed;
        field.at = {};
      },
      into, change);
  into.origin = change.origin;
  into.position = {};
}

DataSpec& find_named(isa::LaunchSpec& launch, const DataSpec& change) {
  std::vector<std::string> names;
  std::vector<DataSpec*> specs;
  for (std::vector<DataSpec>* list : {&launch.arguments, &launch.globals, &launch.memory}) {
    for (DataSpec& spec : *list) {
      names.push_back(spec.name);
      specs.push_back(&spec);
    }
  }
  if (const auto found = match_name(change.name, names); found && !change.name.empty()) return *specs[*found];
  refuse_data(change, {},
              "the launch has its arguments already, so name the one to change; " + suggest(change.name, names));
}

void apply_changes(isa::LaunchSpec& launch, std::span<const DataSpec> changes) {
  std::map<std::pair<const DataSpec*, std::string_view>, std::string> changed;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const DataSpec& change = changes[i];
    DataSpec& spec = find_named(launch, change);
    for (const isa::WrittenField& field : written_fields(change)) {
      const auto [first, is_new] = changed.emplace(std::pair(&spec, field.key), field.text);
      if (!is_new && first->second != field.text)
        refuse_data(change, {}, fmt::format("'{}' is given twice, also as {}", field.key, first->second));
    }
    const auto resizes = [&](const DataSpec& other) {
      return &find_named(launch, other) == &spec && gives_size(other);
    };
    merge(spec, change, std::ranges::any_of(changes.subspan(i), resizes));
  }
}

// Where no argument has a name yet, a head such as F32 is a type.
DataSpec as_new_argument(DataSpec spec) {
  if (!spec.type && isa::find_type(lower_case(spec.name))) read_field(spec, "type", std::exchange(spec.name, ""));
  return spec;
}

}  // namespace

DataSpec parse_argument(const std::string& option) {
  // The head and each KEY=VALUE, with the items that follow it, each after its comma.
  std::vector<std::pair<std::string, std::string>> parts;
  for (const std::string& part : split(option, ',')) {
    if (parts.empty() || part.find('=') != std::string::npos) {
      parts.emplace_back(boost::trim_copy(part), "");
    } else {
      parts.back().second += "," + boost::trim_copy(part);
    }
  }
  DataSpec spec{.origin = "--arg " + option};
  read_head(spec, parts[0].first, parts[0].second);
  for (auto& [key, items] : std::span(parts).subspan(1)) {
    const std::string value = cut_after(key, '=').value_or("");
    if (!takes_list(lower_case(key))) refuse_list(spec, items);
    read_field(spec, lower_case(key), value + items);
  }
  return spec;
}

std::vector<DataSpec> parse_arguments(std::span<const std::string> options) {
  std::vector<DataSpec> specs(options.size());
  std::ranges::transform(options, specs.begin(), parse_argument);
  return specs;
}

void apply_arguments(isa::LaunchSpec& launch, std::span<const DataSpec> given) {
  if (launch.arguments.empty()) {
    std::ranges::transform(given, std::back_inserter(launch.arguments), as_new_argument);
    if (!given.empty()) launch.arguments_at = {};
  } else {
    apply_changes(launch, given);
  }
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    if (launch.arguments[i].name.empty()) launch.arguments[i].name = fmt::format("arg{}", i);
  }
}

}  // namespace gpusim::sim
