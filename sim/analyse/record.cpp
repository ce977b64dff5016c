#include "sim/analyse/record.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpusim::sim {
namespace {

void flatten(const Record& record, const std::string& prefix, Lists lists, Record& flat) {
  for (const Record::Field& field : record.fields()) {
    const std::string column = prefix + field.key;
    if (const auto* nested = std::get_if<Record>(&field.value)) {
      flatten(*nested, column + ".", lists, flat);
    } else if (const auto* list = std::get_if<std::vector<Record>>(&field.value)) {
      for (std::size_t i = 0; lists == Lists::Numbered && i < list->size(); ++i)
        flatten((*list)[i], fmt::format("{}.{}.", column, i), lists, flat);
    } else {
      flat.add(column, field.value);
    }
  }
}

}  // namespace

Record& Record::add_value(std::string_view key, Value value) {
  fields_.push_back({std::string(key), std::move(value)});
  return *this;
}

const Record::Value* Record::find(std::string_view key) const {
  const auto found = std::ranges::find(fields_, key, &Field::key);
  return found == fields_.end() ? nullptr : &found->value;
}

Record& Record::set(std::string_view key, Value value) {
  const auto found = std::ranges::find(fields_, key, &Field::key);
  if (found == fields_.end()) return add_value(key, std::move(value));
  found->value = std::move(value);
  return *this;
}

Record& Record::append(const Record& other) {
  fields_.insert(fields_.end(), other.fields_.begin(), other.fields_.end());
  return *this;
}

Record flattened(const Record& record, Lists lists) {
  Record flat;
  flatten(record, "", lists, flat);
  return flat;
}

std::optional<double> as_number(const Record::Value* value) {
  if (const auto* whole = std::get_if<std::int64_t>(value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(value)) return *real;
  return std::nullopt;
}

}  // namespace gpusim::sim
