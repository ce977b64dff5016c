// An option as help, completion and the parser know it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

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

}  // namespace gpusim
