#include "sim/input/argument_option.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <map>

#include "isa/ir/types.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/input/data_spec.hpp"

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

bool gives(const DataSpec& spec, std::string_view key) {
  return std::ranges::find(spec.fields, key, &DataSpec::Field::key) != spec.fields.end();
}

void add_field(DataSpec& spec, const std::string& key, const std::string& value) {
  if (gives(spec, key)) refuse_data(spec, {}, fmt::format("'{}' is given twice", key));
  spec.fields.push_back({key, value, {}});
}

bool names_array(std::string_view text) { return lower_case(text).ends_with(".npy"); }

// NAME:TYPE[COUNT]=VALUE, of which any part may be missing.
void read_head(DataSpec& spec, std::string head, bool may_be_name) {
  std::optional<std::string> value = cut_after(head, '=');
  if (!value && (parse_real(head) || names_array(head))) value = std::exchange(head, "");
  const std::optional<std::string> count = cut_after(head, '[');
  std::optional<std::string> type = cut_after(head, ':');
  if (!type && isa::find_type(may_be_name ? head : lower_case(head))) type = std::exchange(head, "");
  spec.name = head;
  if (type) add_field(spec, "type", *type);
  if (count && !count->ends_with(']'))
    refuse_data(spec, {}, "expected a form such as x:f32[1024], x:f32[1_024] or n:i32=5");
  if (count) add_field(spec, "count", count->substr(0, count->size() - 1));
  if (value) add_field(spec, names_array(*value) ? "file" : "value", *value);
}

// Where an argument is to be changed, a head such as F32 is its name.
DataSpec parse_option(const std::string& option, bool changes) {
  DataSpec spec{.origin = "--arg " + option};
  std::vector<std::string> parts = split(option, ',');
  read_head(spec, boost::trim_copy(parts[0]), changes);
  for (std::string& part : std::span(parts).subspan(1)) {
    if (const auto value = cut_after(part, '=')) {
      add_field(spec, lower_case(part), *value);
    } else if (!spec.fields.empty() && spec.fields.back().key == "value") {
      spec.fields.back().value += "," + boost::trim_copy(part);
    } else {
      refuse_data(spec, {}, fmt::format("expected KEY=VALUE after the comma, such as init=random, not '{}'", part));
    }
  }
  return spec;
}

bool gives_size(const DataSpec& spec) { return gives(spec, "count") || gives(spec, "value") || gives(spec, "file"); }

// A file or a value starts the contents afresh, and so does a type if `is_resized`; anything else changes single keys.
void merge(DataSpec& into, const DataSpec& change, bool is_resized) {
  const bool replaces_all = gives(change, "type") && is_resized;
  const bool replaces_contents = gives(change, "file") || gives(change, "value") || gives(change, "init");
  std::erase_if(into.fields, [&](const DataSpec::Field& field) {
    const bool is_shape = field.key == "type" || field.key == "count" || field.key.starts_with("texture.");
    return replaces_all || gives(change, field.key) || (gives(change, "file") && field.key == "count") ||
           (!is_shape && replaces_contents);
  });
  for (DataSpec::Field& field : into.fields) field.position = {};
  into.fields.insert(into.fields.end(), change.fields.begin(), change.fields.end());
  into.origin = change.origin;
  into.position = {};
}

DataSpec& find_named(isa::LaunchSpec& launch, const DataSpec& change) {
  std::vector<std::string> names;
  std::vector<DataSpec*> specs;
  for (std::vector<DataSpec>* list : {&launch.arguments, &launch.globals}) {
    for (DataSpec& spec : *list) {
      names.push_back(spec.name);
      specs.push_back(&spec);
    }
  }
  if (const auto found = match_name(change.name, names); found && !change.name.empty()) return *specs[*found];
  refuse_data(change, {},
              "the launch has its arguments already, so name the one to change; " + suggest(change.name, names));
}

void apply_changes(isa::LaunchSpec& launch, std::span<const std::string> options) {
  std::map<std::pair<const DataSpec*, std::string>, std::string> changed;
  std::vector<DataSpec> changes;
  for (const std::string& option : options) changes.push_back(parse_option(option, true));
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const DataSpec& change = changes[i];
    DataSpec& spec = find_named(launch, change);
    for (const DataSpec::Field& field : change.fields) {
      const auto [first, is_new] = changed.emplace(std::pair(&spec, field.key), field.value);
      if (!is_new && first->second != field.value)
        refuse_data(change, {}, fmt::format("'{}' is given twice, also as {}", field.key, first->second));
    }
    const auto resizes = [&](const DataSpec& other) {
      return &find_named(launch, other) == &spec && gives_size(other);
    };
    merge(spec, change, std::ranges::any_of(std::span(changes).subspan(i), resizes));
  }
}

}  // namespace

void apply_argument_options(isa::LaunchSpec& launch, std::span<const std::string> options) {
  if (launch.arguments.empty()) {
    for (const std::string& option : options) launch.arguments.push_back(parse_option(option, false));
    if (!options.empty()) launch.arguments_at = {};
  } else {
    apply_changes(launch, options);
  }
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    if (launch.arguments[i].name.empty()) launch.arguments[i].name = fmt::format("arg{}", i);
  }
}

}  // namespace gpusim::sim
