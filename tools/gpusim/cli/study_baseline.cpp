#include "tools/gpusim/cli/study_baseline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "isa/support/words.hpp"

namespace gpusim::cli {
namespace {

// Its errors quote `text` under the option's name, and point at the items, which are joined by commas at its end.
sim::Setting setting_of(std::string_view option, const std::string& text, const std::vector<std::string>& items) {
  auto column = static_cast<std::uint32_t>(text.size() - fmt::to_string(fmt::join(items, ",")).size() + 1);
  sim::Setting setting{items,
                       false,
                       std::make_shared<const sim::YamlSource>(sim::YamlSource{fmt::format("--{}", option), text}),
                       {1, 1},
                       {1, column}};
  for (const std::string& item : items) {
    setting.items_at.push_back({1, column});
    column += item.size() + 1;
  }
  return setting;
}

// A comma parts two assignments only if an equals sign follows, since a value may have commas.
std::vector<std::string> assignments_in(const std::string& text) {
  std::vector<std::string> assignments;
  for (const std::string& part : split(text, ',')) {
    if (assignments.empty() || part.find('=') != std::string::npos) {
      assignments.push_back(part);
    } else {
      assignments.back() += "," + part;
    }
  }
  return assignments;
}

sim::Settings read_baseline_option(const Arguments& arguments) {
  sim::Settings baseline;
  for (const std::string& text : arguments.texts("baseline")) {
    for (const std::string& assignment : assignments_in(text)) {
      const std::size_t equals = assignment.find('=');
      const bool is_case = equals == std::string::npos;
      const std::string key = is_case ? "case" : assignment.substr(0, equals);
      const std::string value = is_case ? assignment : assignment.substr(equals + 1);
      if (key.empty() || value.empty())
        throw InputError(
            fmt::format("--baseline takes KEY=VALUE, such as max_regs=64, or a case, not '{}'", assignment));
      if (!baseline.emplace(key, setting_of("baseline", assignment, {value})).second)
        throw InputError(fmt::format("--baseline gives '{}' twice", key));
    }
  }
  return baseline;
}

}  // namespace

OptionGroup baseline_options() {
  return {"Normalising",
          {{"baseline", "KEY=VALUE", "compare each point with the one that has this value instead; or name a case", 0,
            true},
           {"speedup", "FIELD", "add the baseline's value over the point's (default: time_us)", 0, true},
           {"ratio", "FIELD", "add the point's value over the baseline's", 0, true},
           {"mean-over", "KEY", "what geometric means go over (default: workload)", 0, true}}};
}

void apply_baseline_options(const Arguments& arguments, study::Study& study) {
  if (arguments.has("baseline")) study.baseline = read_baseline_option(arguments);
  for (const std::string option : {"speedup", "ratio", "mean-over"}) {
    const std::string key = study::normal_key(option);
    if (arguments.has(option)) {
      const std::vector<std::string> items = arguments.items(option);
      study.views[key] = setting_of(option, fmt::to_string(fmt::join(items, ",")), items);
    }
    if (study.baseline.empty() && study.views.contains(key))
      study.views.at(key).refuse_key(
          "this needs a baseline, such as baseline: {max_regs: 64} or --baseline max_regs=64");
  }
}

std::vector<std::string> baseline_words(const Arguments& arguments) {
  std::vector<std::string> words;
  for (const Option& option : baseline_options().options) {
    for (const std::string& text : arguments.texts(option.name))
      words.push_back(fmt::format("--{}={}", option.name, text));
  }
  return words;
}

}  // namespace gpusim::cli
