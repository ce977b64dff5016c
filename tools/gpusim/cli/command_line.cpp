#include "tools/gpusim/cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "tools/gpusim/cli/run_command.hpp"

namespace gpusim::cli {
namespace {

constexpr int kKernelFaulted = 1;
constexpr int kBadInput = 2;
constexpr int kOurBug = 70;
constexpr int kInterrupted = 130;

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "gpusim allocates a kernel's registers, runs it on a model of a GPU, and says which budget is fastest.\n\n"
      "Usage: gpusim COMMAND [OPTIONS]    (`run` may be left out)\n\n";
  for (const Command& command : commands) text += fmt::format("  {:<12}{}\n", command.name, command.summary);
  return text + "\n`gpusim COMMAND --help` lists a command's options, and `gpusim --version` the version.\n";
}

std::string help(const Command& command) {
  std::string text = fmt::format("Usage: gpusim {} {}\n  {}\n", command.name, command.usage, command.summary);
  for (const OptionGroup& group : command.options) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) {
      const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
      const std::string alias = option.alias.empty() ? "" : fmt::format(" (also --{})", option.alias);
      text += fmt::format("  {:<28}{}{}\n", fmt::format("{}--{} {}", letter, option.name, option.value), option.help,
                          alias);
    }
  }
  return text;
}

// Removes the command's name from `words`.
Command take_command(const std::vector<Command>& commands, std::vector<std::string>& words) {
  const std::string first = words.front();
  if (const auto named = std::ranges::find(commands, lower_case(first), &Command::name); named != commands.end()) {
    words.erase(words.begin());
    return *named;
  }
  std::error_code ignored;
  if (first.find_first_of("-./") != std::string::npos || std::filesystem::exists(first, ignored)) return run_command();
  std::vector<std::string> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Command::name);
  throw InputError(fmt::format("unknown command '{}'; {}", first, suggest(first, names)));
}

Arguments read_arguments(const std::vector<Command>& commands, const Command& command,
                         const std::vector<std::string>& words) {
  try {
    return {command.options, words, command.runs_program};
  } catch (const UnknownOption& unknown) {
    const auto is_meant = [&](const Option& option) {
      return same_letters(unknown.word, fmt::format("--{}", option.name));
    };
    const auto has_it = [&](const OptionGroup& group) { return std::ranges::any_of(group.options, is_meant); };
    std::vector<std::string_view> owners;
    for (const Command& other : commands) {
      if (std::ranges::any_of(other.options, has_it)) owners.push_back(other.name);
    }
    if (owners.empty()) throw;
    throw UnknownOption(unknown.word,
                        fmt::format("it belongs to `{}`, not to `{}`", fmt::join(owners, "`, `"), command.name));
  }
}

int dispatch(std::vector<std::string> words, Console& console) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    console.print_aside(overview(commands));
    return kBadInput;
  }
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  if (words[0] == "--version" || words[0] == "help" || words[0] == "--help" || words[0] == "-h") {
    console.print(words[0] == "--version" ? "gpusim " GPUSIM_VERSION "\n" : overview(commands));
    return 0;
  }
  Command command = take_command(commands, words);
  command.options.push_back(general_options());
  const Arguments arguments = read_arguments(commands, command, words);
  if (arguments.has("help")) {
    console.print(help(command));
    return 0;
  }
  if (arguments.has("verbose")) console.set_verbosity(Verbosity::Verbose);
  if (arguments.has("quiet")) console.set_verbosity(Verbosity::Quiet);
  const PlannedOutputs outputs(checked_outputs(command, arguments, console));
  return command.run(arguments, console);
}

}  // namespace

std::vector<std::filesystem::path> checked_outputs(const Command& command, const Arguments& arguments,
                                                   Console& console) {
  const auto resolved = [](const std::string& file) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(file, ignored), ignored);
  };
  std::vector<std::filesystem::path> taken;
  std::ranges::transform(arguments.files(), std::back_inserter(taken), resolved);
  std::vector<std::filesystem::path> outputs;
  const auto check = [&](const Option& option, std::string file) {
    if (option.value.find('=') != std::string_view::npos) file.erase(0, file.find('=') + 1);
    if ((file == "-" && option.letter == 'o') || file.starts_with("/dev/")) return;
    if (std::ranges::count(taken, resolved(file)) != 0)
      throw InputError(fmt::format("--{} would overwrite {}, which is an input or another output", option.name, file));
    if (file == "-")
      console.note(fmt::format("--{} writes to the name '-'; standard output is /dev/stdout", option.name));
    taken.push_back(resolved(file));
    if (option.value != "FOLDER") check_writable(outputs.emplace_back(file));
  };
  for (const OptionGroup& group : command.options) {
    for (const Option& option : group.options) {
      if (!option.names_output) continue;
      for (const std::string& file : arguments.texts(option.name)) check(option, file);
    }
  }
  return outputs;
}

OptionGroup general_options() {
  return {"General",
          {{"quiet", "", "log nothing but errors", 'q'},
           {"verbose", "", "log each stage, with its time", 'v'},
           {"help", "", "show this", 'h'}}};
}

int run_command_line(std::vector<std::string> words, Console& console) {
  try {
    return dispatch(std::move(words), console);
  } catch (const Interrupted&) {
    console.error("interrupted");
    return kInterrupted;
  } catch (const KernelFault& fault) {
    console.error(fmt::format("kernel fault: {}", fault.what()));
    return kKernelFaulted;
  } catch (const InputError& error) {
    console.error(fmt::format("error: {}", error.what()));
    return kBadInput;
  } catch (const std::filesystem::filesystem_error& error) {
    console.error(fmt::format("error: {}: {}", error.path1().string(), error.code().message()));
    return kBadInput;
  } catch (const std::bad_alloc&) {
    console.error("error: out of memory; --mode sampled and fewer --jobs need less");
    return kBadInput;
  } catch (const std::exception& error) {
    console.error(fmt::format("internal error, please report it: {}", error.what()));
    return kOurBug;
  }
}

}  // namespace gpusim::cli
