// Turns settings into typed, range-checked fields, and notices those that nothing asked for.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config/settings.hpp"

namespace gpusim::sim {

enum class Presence : std::uint8_t { Required, Optional };

struct Range {
  std::int64_t least;
  std::int64_t most;
};

// An optional field that is absent keeps its value. Every method throws InputError for a bad value.
class FieldReader {
 public:
  FieldReader(const Settings& settings, std::string file) : settings_(settings), file_(std::move(file)) {}

  // Keys that follow are read below `name`, which is empty or ends in a dot.
  void section(std::string name, Presence presence = Presence::Required);
  void from_here(Presence presence) { presence_ = presence; }

  template <class Integer>
  void integer(std::string_view key, Integer& field, Range range) {
    if (const Setting* setting = find(key)) field = static_cast<Integer>(to_integer(*setting, range));
  }
  template <class Enum>
  void choice(std::string_view key, Enum& field, std::span<const std::string_view> names) {
    if (const Setting* setting = find(key)) field = static_cast<Enum>(to_choice(*setting, names));
  }
  void integers(std::string_view key, std::vector<int>& field, Range range);
  void real(std::string_view key, double& field, double least, double most);
  void flag(std::string_view key, bool& field);
  void text(std::string_view key, std::string& field);
  void texts(std::string_view key, std::vector<std::string>& field);
  // Accepts a key that stored files have and that sets nothing. It is never suggested.
  void ignore(std::string_view key) { ignored_.push_back(section_ + std::string(key)); }

  // Refuses keys that nothing read, and then required ones that were absent.
  void finish() const;

  // Unless `holds`, refuses the value of the whole key `key`.
  void require(bool holds, const std::string& key, std::string_view expectation) const;

 private:
  const Setting* find(std::string_view key);
  const std::string& one(const Setting& setting) const;
  std::int64_t to_integer(const Setting& setting, Range range) const;
  std::int64_t item_to_integer(const Setting& setting, std::size_t index, Range range) const;
  bool is_own(const Setting& setting) const;
  [[noreturn]] void refuse_absent(const std::string& key, std::string_view message) const;
  std::size_t to_choice(const Setting& setting, std::span<const std::string_view> names) const;

  const Settings& settings_;
  std::string file_;
  std::string section_;
  Presence presence_ = Presence::Required;
  std::vector<std::string> known_;  // the last is the key being read
  std::vector<std::string> ignored_;
  std::vector<std::string> missing_;
};

}  // namespace gpusim::sim
