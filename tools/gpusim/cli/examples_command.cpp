#include "tools/gpusim/cli/examples_command.hpp"

#include "isa/support/error.hpp"
#include "tools/gpusim/cli/own_folders.hpp"

namespace gpusim::cli {
namespace {

int examples(const Arguments& arguments, Console& console) {
  if (!arguments.files().empty()) throw InputError("`examples` takes no file; it prints the name of a folder");
  console.print(examples_folder().string() + "\n");
  return 0;
}

}  // namespace

Command examples_command() { return {"examples", "", "print the folder that holds the example kernels", {}, examples}; }

}  // namespace gpusim::cli
