// The options that a command takes, and the values that it was given.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.hpp"

namespace gpusim::cli {

struct Option {
  std::string_view name;
  std::string_view value;  // how help names it; a flag has none
  std::string_view help;
  char letter = 0;
  bool repeats = false;
  std::string_view alias;
  std::vector<std::string> (*choices)() = nullptr;  // what a shell offers for the value
  bool names_output = false;  // a FILE, NAME=FILE or FOLDER to write, which is checked before the work starts
};

inline Option writing(Option option) {
  option.names_output = true;
  return option;
}

inline Option offering(Option option, std::vector<std::string> (*choices)()) {
  option.choices = choices;
  return option;
}

template <const auto& kNames>
std::vector<std::string> names_in() {
  return {kNames.begin(), kNames.end()};
}

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

struct UnknownOption : InputError {
  UnknownOption(std::string option, std::string_view advice);
  std::string word;
};

// Everything here throws an InputError that names the option and what it accepts.
class Arguments {
 public:
  Arguments(std::span<const OptionGroup> groups, const std::vector<std::string>& words);

  const std::vector<std::string>& files() const { return files_; }
  bool has(std::string_view name) const { return values_.contains(name); }
  std::optional<std::string> text(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;
  // Each text, split at commas.
  std::vector<std::string> items(std::string_view name) const;
  std::optional<std::uint32_t> count(std::string_view name, std::uint32_t least, std::uint32_t most) const;

  // A copy in which an option has these values instead, or is not given if there are none.
  Arguments with(std::string_view name, std::vector<std::string> values) const;

  // The enumerators are in the order of `names`.
  template <class Enum>
  Enum choice(std::string_view name, std::span<const std::string_view> names, Enum otherwise) const {
    return has(name) ? static_cast<Enum>(index_of_choice(name, names)) : otherwise;
  }

 private:
  std::size_t index_of_choice(std::string_view name, std::span<const std::string_view> names) const;

  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  std::vector<std::string> files_;
};

std::uint64_t parse_count(std::string_view text, std::string_view option, std::uint64_t least, std::uint64_t most);

// "32,64,128", "24:255:8" (first:last:step), or a mix of both.
std::vector<std::uint32_t> parse_counts(std::string_view text, std::string_view option, std::uint32_t least,
                                        std::uint32_t most);

// The whole numbers of FIRST:LAST or FIRST:LAST:STEP, where a step of x2 doubles. Any other text stands for itself.
std::vector<std::string> expand_range(const std::string& text);

// NAME=VALUE. `form` shows what is expected.
std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view option,
                                                     std::string_view form);

}  // namespace gpusim::cli
