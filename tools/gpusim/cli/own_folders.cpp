#include "tools/gpusim/cli/own_folders.hpp"

#include <fmt/format.h>

#include "isa/support/error.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;

// The paths start from the program's folder, in an installation and in a build folder.
fs::path own_folder(std::string_view contents, const char* when_installed, const char* when_built) {
  std::error_code ignored;
  const fs::path home = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  const fs::path installed = (home / when_installed).lexically_normal();
  for (const fs::path& folder : {installed, home / when_built}) {
    if (fs::is_directory(folder, ignored)) return fs::canonical(folder, ignored);
  }
  throw InputError(fmt::format("{} are not in {}; `cmake --install` puts them there", contents, installed.string()));
}

}  // namespace

fs::path examples_folder() { return own_folder("the examples", GPUSIM_EXAMPLES, "examples"); }
fs::path stand_ins_folder() { return own_folder("the stand-in runtimes", GPUSIM_STAND_INS, "runtime"); }

}  // namespace gpusim::cli
