// What a command is. To add one, write its files and list it in command_line.cpp.
#pragma once

#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/cli/console.hpp"

namespace gpusim::cli {

struct Command {
  std::string_view name;
  std::string_view usage;  // what follows the name
  std::string_view summary;
  std::vector<OptionGroup> options;
  // Returns the exit status; errors are thrown.
  int (*run)(const Arguments&, Console&);
  // What a shell offers after the name, if not files.
  std::vector<std::string> (*operands)() = nullptr;
  // Its first operand is a program, and all that follows is that program's.
  bool runs_program = false;
};

}  // namespace gpusim::cli
