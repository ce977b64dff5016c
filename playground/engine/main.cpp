// The command line in WebAssembly. It tells the page of its progress, and gives it each report as JSON too.
#include <emscripten.h>

#include <cstdlib>
#include <iostream>

#include "tools/gpusim/cli/archs_command.hpp"
#include "tools/gpusim/cli/command_line.hpp"
#include "tools/gpusim/cli/compile_command.hpp"
#include "tools/gpusim/cli/init_command.hpp"
#include "tools/gpusim/cli/link_command.hpp"
#include "tools/gpusim/cli/occupancy_command.hpp"
#include "tools/gpusim/cli/run_command.hpp"
#include "tools/gpusim/cli/sweep_command.hpp"

namespace gpusim::cli {
namespace {

// clang-format off
EM_JS(void, tell_progress, (double done), { Module.onProgress(done); });
EM_JS(void, tell_record, (double address), { Module.onRecord(UTF8ToString(address)); });
// clang-format on
EM_JS_DEPS(engine, "$UTF8ToString");

class PageConsole final : public Console {
 public:
  PageConsole() : Console(std::cout, std::cerr) {}

  void show(const Report& report) override {
    print(report.text);
    const std::string record = report.render(report::Format::Json);
    tell_record(static_cast<double>(reinterpret_cast<std::uintptr_t>(record.c_str())));
  }
  void progress(double done) override { tell_progress(done); }
};

}  // namespace

std::vector<Command> all_commands() {
  return {run_command(),       sweep_command(), compile_command(), link_command(),
          occupancy_command(), init_command(),  archs_command()};
}

}  // namespace gpusim::cli

int main(int count, char** words) {
  // Otherwise every run of PTX would advise installing ptxas.
  setenv("GPUSIM_COMPILER", "built-in", 1);
  gpusim::cli::PageConsole console;
  return gpusim::cli::run_command_line({words + 1, words + count}, console);
}
