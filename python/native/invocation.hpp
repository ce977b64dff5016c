// A call from Python as a command takes it: words, and what words cannot say.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "isa/support/virtual_files.hpp"
#include "python/native/given_launch.hpp"
#include "tools/gpusim/cli/command.hpp"
#include "tools/gpusim/options/run_options.hpp"

namespace gpusim::python {

// It keeps its arrays and virtual files alive, so it must outlive whatever is made from it.
struct Invocation {
  std::string command;
  std::vector<std::string> words;
  GivenLaunch launch;
  std::vector<std::string> names;  // of the arguments, by position
  bool writes_arrays = false;
  std::vector<std::shared_ptr<const VirtualFile>> files;
};

// Everything here throws InputError, and needs no GIL.

// With the options that every command has.
cli::Command command_named(const std::string& name);
cli::Arguments arguments_of(const Invocation& invocation);
// For load_request, by a caller that is no command.
RunSettings settings_of(const Invocation& invocation);
// Returns the command's exit status.
int run_command(const Invocation& invocation, cli::Console& console);

}  // namespace gpusim::python
