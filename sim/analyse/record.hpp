// Named values in order: the form in which results leave the simulator.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gpusim::sim {

// Raised when a field is removed or changes its meaning.
inline constexpr int kSchema = 1;

class Record {
 public:
  struct Field;
  using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>,
                             std::vector<std::int64_t>, Record, std::vector<Record>>;

  template <class T>
  Record& add(std::string_view key, T value);
  Record& append(const Record& other);

  const std::vector<Field>& fields() const { return fields_; }
  // Null if there is no such key.
  const Value* find(std::string_view key) const;
  // Changes a field where it stands, or adds it.
  Record& set(std::string_view key, Value value);

 private:
  Record& add_value(std::string_view key, Value value);

  std::vector<Field> fields_;
};

struct Record::Field {
  std::string key;
  Value value;
};

template <class T>
Record& Record::add(std::string_view key, T value) {
  if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    return add_value(key, static_cast<std::int64_t>(value));
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return add_value(key, std::string(value));
  } else {
    return add_value(key, std::move(value));
  }
}

// Whether the items of a list of records become fields too, under their indices.
enum class Lists : std::uint8_t { LeftOut, Numbered };
// With nested keys joined by dots.
Record flattened(const Record& record, Lists lists = Lists::LeftOut);

std::optional<double> as_number(const Record::Value* value);

}  // namespace gpusim::sim
