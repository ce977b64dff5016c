#include "tools/cli/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options.hpp>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"

namespace gpusim::cli {
namespace {

namespace po = boost::program_options;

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
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const std::string word = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw InputError(fmt::format("unknown option '{}'; {}", word, suggest(word, spellings)));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

}  // namespace

Arguments::Arguments(std::span<const OptionGroup> groups, const std::vector<std::string>& words) {
  std::vector<Option> options;
  for (const OptionGroup& group : groups) options.insert(options.end(), group.options.begin(), group.options.end());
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

std::vector<std::string> Arguments::items(std::string_view name) const {
  std::vector<std::string> all;
  for (const std::string& list : texts(name)) {
    for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = list.find(',', start);
      all.push_back(list.substr(start, end - start));
    }
  }
  return all;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  return has(name) ? std::optional(texts(name).front()) : std::nullopt;
}

std::optional<std::uint32_t> Arguments::count(std::string_view name, std::uint32_t least, std::uint32_t most) const {
  if (!has(name)) return std::nullopt;
  return static_cast<std::uint32_t>(parse_count(texts(name).front(), name, least, most));
}

std::size_t Arguments::index_of_choice(std::string_view name, std::span<const std::string_view> names) const {
  const std::string given = texts(name).front();
  const auto found = std::ranges::find(names, lower_case(given));
  if (found != names.end()) return found - names.begin();
  const std::vector<std::string> candidates(names.begin(), names.end());
  throw InputError(fmt::format("--{} cannot be '{}'; {}", name, given, suggest(given, candidates)));
}

std::uint64_t parse_count(std::string_view text, std::string_view option, std::uint64_t least, std::uint64_t most) {
  const std::optional<WideInt> value = parse_integer(text);
  if (value && *value >= least && *value <= most) return static_cast<std::uint64_t>(*value);
  throw InputError(fmt::format("--{} takes a whole number from {} to {}, not '{}'", option, least, most, text));
}

std::vector<std::uint32_t> parse_counts(std::string_view text, std::string_view option, std::uint32_t least,
                                        std::uint32_t most) {
  std::vector<std::uint32_t> counts;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> range = split(item, ':');
    const std::uint64_t first = parse_count(range[0], option, least, most);
    const std::uint64_t last = range.size() > 1 ? parse_count(range[1], option, least, most) : first;
    const std::uint64_t step = range.size() > 2 ? parse_count(range[2], option, 1, most) : 1;
    if (range.size() > 3 || last < first) {
      throw InputError(fmt::format("--{} takes a range as FIRST:LAST:STEP, such as 24:255:8, not '{}'", option, item));
    }
    for (std::uint64_t count = first; count <= last; count += step) counts.push_back(count);
  }
  return counts;
}

std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view option,
                                                     std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) {
    throw InputError(fmt::format("--{} takes {}, not '{}'", option, form, text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace gpusim::cli
