#include "tools/gpusim/cli/examples_command.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "isa/support/error.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;

int examples(const Arguments& arguments, Console& console) {
  if (!arguments.files().empty()) throw InputError("`examples` takes no file; it prints the name of a folder");
  // Found from the program, so that an installation can be moved. A build folder holds a link of the second name.
  std::error_code ignored;
  const fs::path home = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  const fs::path installed = (home / GPUSIM_EXAMPLES).lexically_normal();
  for (const fs::path& folder : {installed, home / "examples"}) {
    if (!fs::is_directory(folder, ignored)) continue;
    console.print(fs::canonical(folder, ignored).string() + "\n");
    return 0;
  }
  throw InputError(fmt::format("the examples are not in {}; `cmake --install` puts them there", installed.string()));
}

}  // namespace

Command examples_command() { return {"examples", "", "print the folder that holds the example kernels", {}, examples}; }

}  // namespace gpusim::cli
