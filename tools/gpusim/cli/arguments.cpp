#include "tools/gpusim/cli/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options.hpp>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"

namespace gpusim::cli {
namespace {

namespace po = boost::program_options;

// Boost's own switch for this loses capital letters such as -D.
std::vector<std::string> with_names_in_lower_case(std::vector<std::string> words) {
  for (std::string& word : words) {
    if (word == "--") break;
    const std::size_t end = word.starts_with("--") ? word.find('=') : 0;
    word.replace(0, end, lower_case(word.substr(0, end)));
  }
  return words;
}

std::vector<po::option> tokenise(const std::vector<Option>& options, const std::vector<std::string>& words) {
  po::options_description description;
  std::vector<std::string> spellings;
  for (const Option& option : options) {
    std::string names(option.name);
    if (!option.alias.empty()) names += fmt::format(",{}", option.alias);
    if (option.letter != 0) names += fmt::format(",{}", option.letter);
    if (option.value.empty()) {
      description.add_options()(names.c_str(), "");
    } else {
      description.add_options()(names.c_str(), po::value<std::string>(), "");
    }
    spellings.push_back(fmt::format("--{}", option.name));
  }
  try {
    // A shortened option would stop working as soon as another shared its start.
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(with_names_in_lower_case(words)).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const std::string word = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw UnknownOption(word, suggest(word, spellings));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

// Removes the first operand and all that follows it from `words`.
std::vector<std::string> take_operands(const std::vector<Option>& options, std::vector<std::string>& words) {
  const auto takes_value = [&](const std::string& word) {
    return std::ranges::any_of(options, [&](const Option& option) {
      return !option.value.empty() &&
             (same_letters(word, fmt::format("--{}", option.name)) || word == std::string{'-', option.letter});
    });
  };
  auto end = words.begin();
  while (end != words.end() && *end != "--" && end->starts_with('-'))
    end += takes_value(*end) && end + 1 != words.end() ? 2 : 1;
  std::vector<std::string> operands(end != words.end() && *end == "--" ? end + 1 : end, words.end());
  words.erase(end, words.end());
  return operands;
}

}  // namespace

UnknownOption::UnknownOption(std::string option, std::string_view advice)
    : InputError(fmt::format("unknown option '{}'; {}", option, advice)), word(std::move(option)) {}

Arguments::Arguments(std::span<const OptionGroup> groups, std::vector<std::string> words, bool ends_at_operand) {
  std::vector<Option> options;
  for (const OptionGroup& group : groups) options.insert(options.end(), group.options.begin(), group.options.end());
  if (ends_at_operand) files_ = take_operands(options, words);
  for (const po::option& given : tokenise(options, words)) {
    if (given.string_key.empty()) {
      files_.push_back(given.value.at(0));
      continue;
    }
    std::vector<std::string>& values = values_[given.string_key];
    values.push_back(given.value.empty() ? "" : given.value.front());
    if (values.size() > 1 && !std::ranges::find(options, given.string_key, &Option::name)->repeats) {
      throw InputError(fmt::format("--{} is given twice", given.string_key));
    }
  }
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
  return has(name) ? values_.find(name)->second : std::vector<std::string>();
}

Arguments Arguments::with(std::string_view name, std::vector<std::string> values) const {
  Arguments changed = *this;
  changed.values_.erase(std::string(name));
  if (!values.empty()) changed.values_.emplace(name, std::move(values));
  return changed;
}

std::vector<std::string> Arguments::items(std::string_view name) const {
  std::vector<std::string> all;
  for (const std::string& list : texts(name)) std::ranges::move(split(list, ','), std::back_inserter(all));
  return all;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  return has(name) ? std::optional(texts(name).front()) : std::nullopt;
}

std::optional<std::uint32_t> Arguments::count(std::string_view name, std::uint32_t least, std::uint32_t most) const {
  if (!has(name)) return std::nullopt;
  return static_cast<std::uint32_t>(parse_count(texts(name).front(), name, least, most));
}

}  // namespace gpusim::cli
