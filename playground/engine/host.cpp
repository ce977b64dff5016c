// What the engine has in place of the files that engine.cmake leaves out.
#include <fmt/format.h>
#include <sys/shm.h>

#include <cwchar>

#include "isa/support/error.hpp"
#include "isa/support/unicode.hpp"
#include "sim/input/npz.hpp"
#include "sim/toolchain/debug_info.hpp"

namespace gpusim {

// The browser has decoded each file already.
Utf8Text to_utf8(std::string_view bytes) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return {std::string(bytes.substr(bytes.starts_with(kMark) ? kMark.size() : 0))};
}

int display_width(char32_t code) {
  const int width = wcwidth(static_cast<wchar_t>(code));
  return width < 0 ? 1 : width;
}

sim::NpyArray sim::read_array(const std::filesystem::path& file, const std::string& /*entry*/) {
  throw InputError(fmt::format("{}: the playground holds only text files; give the buffer an `init`", file.string()));
}

// No text file is an ELF file.
std::optional<sim::DeclaredKernel> sim::read_declared_kernel(const std::filesystem::path& /*file*/,
                                                             const std::string& /*symbol*/) {
  return std::nullopt;
}

}  // namespace gpusim

// Boost's mapped files name it, for a kind of mapping that nothing here makes.
int shmdt(const void* /*address*/) { return -1; }
