#include "python/native/invocation.hpp"

#include <algorithm>

#include "python/native/binding.hpp"
#include "python/native/sources.hpp"
#include "tools/gpusim/cli/command_line.hpp"
#include "tools/gpusim/cli/common_options.hpp"

namespace gpusim::python {

cli::Command command_named(const std::string& name) {
  std::vector<cli::Command> commands = cli::all_commands();
  const auto found = std::ranges::find(commands, name, &cli::Command::name);
  if (found == commands.end()) throw InternalError("there is no command " + name);
  found->options.push_back(cli::general_options());
  return std::move(*found);
}

cli::Arguments arguments_of(const Invocation& invocation) {
  cli::Arguments arguments(command_named(invocation.command).options, invocation.words);
  arguments.prepare = [&invocation](RunSettings& settings) {
    settings.read_sources = python::read_sources;
    settings.input.complete_launch = [&invocation](sim::Input& input) {
      bind_arguments(invocation.launch, input);
      rename_arguments(invocation.names, input.launch);
    };
    settings.simulation.writes_host_arrays = invocation.writes_arrays;
  };
  return arguments;
}

RunSettings settings_of(const Invocation& invocation) { return cli::read_run_settings(arguments_of(invocation)); }

int run_command(const Invocation& invocation, cli::Console& console) {
  const cli::Command command = command_named(invocation.command);
  const cli::Arguments arguments = arguments_of(invocation);
  if (arguments.has("verbose")) console.set_verbosity(cli::Verbosity::Verbose);
  cli::checked_outputs(command, arguments, console);
  return command.run(arguments, console);
}

}  // namespace gpusim::python
