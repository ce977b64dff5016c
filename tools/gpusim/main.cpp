#include <unistd.h>

#include <csignal>
#include <iostream>

#include "tools/gpusim/cli/command_line.hpp"

int main(int count, char** words) {
  gpusim::cli::stop_cleanly_on_interrupt();
  // A limit on file size is then an error to report, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  gpusim::cli::Console console(std::cout, std::cerr, isatty(STDERR_FILENO) != 0);
  return gpusim::cli::run_command_line({words + 1, words + count}, console);
}
