#include "tools/gpusim/cli/completion.hpp"

#include <algorithm>

#include "tools/gpusim/cli/command_line.hpp"
#include "tools/gpusim/cli/run_command.hpp"

namespace gpusim::cli {
namespace {

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options = general_options().options;
  for (const OptionGroup& group : command.options)
    options.insert(options.end(), group.options.begin(), group.options.end());
  return options;
}

const Option* find_with_value(const std::vector<Option>& options, std::string_view word) {
  const auto found = std::ranges::find_if(options, [&](const Option& option) {
    if (word.size() > 2 && word.starts_with("--"))
      return word.substr(2) == option.name || word.substr(2) == option.alias;
    return word.size() == 2 && word[0] == '-' && word[1] == option.letter;
  });
  return found == options.end() || found->value.empty() ? nullptr : &*found;
}

// `lead` is the part of the word before the value.
Completion values_of(const Option& option, std::string lead, const std::string& typed) {
  const auto names = [&](std::string_view kind) { return option.value.find(kind) != std::string_view::npos; };
  Completion all{{}, names("FILE") || names("FOLDER")};
  if (option.choices == nullptr) return all;
  if (const std::size_t comma = typed.rfind(','); comma != std::string::npos) lead = typed.substr(0, comma + 1);
  for (const std::string& choice : option.choices()) all.candidates.push_back({lead + choice, ""});
  return all;
}

Completion all_that_fit_the_place(std::span<const std::string> words) {
  const std::vector<Command> commands = all_commands();
  const std::string& typed = words.back();
  Completion all;
  if (!typed.starts_with('-') && (words.size() == 1 || (words.size() == 2 && words[0] == "help"))) {
    for (const Command& command : commands)
      all.candidates.push_back({std::string(command.name), std::string(command.summary)});
    all.may_be_file = words.size() == 1;
    return all;
  }
  const auto named = std::ranges::find(commands, words[0], &Command::name);
  const Command command = named == commands.end() ? run_command() : *named;
  const std::vector<Option> options = options_of(command);
  if (const Option* option = words.size() > 1 ? find_with_value(options, words[words.size() - 2]) : nullptr)
    return values_of(*option, "", typed);
  if (!typed.starts_with('-')) {
    if (command.operands == nullptr) return {{}, true};
    for (const std::string& operand : command.operands()) all.candidates.push_back({operand, ""});
    return all;
  }
  if (const std::size_t equals = typed.find('='); equals != std::string::npos) {
    const Option* option = find_with_value(options, typed.substr(0, equals));
    return option == nullptr ? all : values_of(*option, typed.substr(0, equals + 1), typed);
  }
  for (const Option& option : options)
    all.candidates.push_back({"--" + std::string(option.name), std::string(option.help)});
  return all;
}

}  // namespace

Completion complete(std::span<const std::string> words) {
  if (words.empty()) return {};
  Completion completion = all_that_fit_the_place(words);
  std::erase_if(completion.candidates, [&](const Candidate& one) { return !one.word.starts_with(words.back()); });
  return completion;
}

}  // namespace gpusim::cli
