// The words of a command line, sorted into its options and its files.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.hpp"
#include "tools/gpusim/options/option.hpp"
#include "tools/gpusim/options/values.hpp"

namespace gpusim {
struct RunSettings;
}

namespace gpusim::cli {

struct UnknownOption : InputError {
  UnknownOption(std::string option, std::string_view advice);
  std::string word;
};

// Everything here throws an InputError that names the option and what it accepts.
class Arguments {
 public:
  Arguments(std::span<const OptionGroup> groups, std::vector<std::string> words, bool ends_at_operand = false);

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
    return has(name) ? static_cast<Enum>(parse_choice(texts(name).front(), name, names)) : otherwise;
  }

  // Adds to a run's settings what words cannot say, such as Python's arrays.
  std::function<void(RunSettings&)> prepare;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  std::vector<std::string> files_;
};

}  // namespace gpusim::cli
