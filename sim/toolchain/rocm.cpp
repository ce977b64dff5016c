#include "sim/toolchain/rocm.hpp"

#include <fmt/format.h>

#include <optional>

#include "isa/support/error.hpp"
#include "sim/toolchain/process.hpp"
#include "sim/toolchain/user_folders.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHowToInstall = "run tools/install-hip, or install ROCm";

std::optional<fs::path> chosen_compiler() {
  const std::optional<fs::path> name = folder_in_variable(kHipCompilerVariable);
  if (!name) return std::nullopt;
  if (std::optional<fs::path> found = find_program(name->string())) return found;
  throw InputError(
      fmt::format("{} names {}, which is not there; {}", kHipCompilerVariable, name->string(), kHowToInstall));
}

bool is_hipcc(const fs::path& program) { return program.filename().string().starts_with("hipcc"); }

std::optional<fs::path> find_hipcc() {
  if (const std::optional<fs::path> chosen = chosen_compiler()) return is_hipcc(*chosen) ? chosen : std::nullopt;
  for (const fs::path& place :
       {fs::path("hipcc"), folder_in_variable("ROCM_PATH").value_or("/opt/rocm") / "bin/hipcc"}) {
    if (std::optional<fs::path> found = find_program(place.string())) return found;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> versioned_clangs() {
  constexpr int kOldest = 14, kNewest = 30;
  std::vector<std::string> names;
  for (int version = kNewest; version >= kOldest; --version) names.push_back(fmt::format("clang++-{}", version));
  return names;
}

fs::path require_amd_clang() {
  if (const std::optional<fs::path> chosen = chosen_compiler(); chosen && !is_hipcc(*chosen)) return *chosen;
  std::vector<std::string> names = versioned_clangs();
  names.emplace_back("clang++");
  if (const std::optional<fs::path> hipcc = find_hipcc())
    names.insert(names.begin(), (fs::canonical(*hipcc).parent_path().parent_path() / "llvm/bin/clang++").string());
  for (const std::string& name : names) {
    if (const std::optional<fs::path> found = find_program(name)) return *found;
  }
  throw InputError(fmt::format("neither hipcc nor clang is installed; {}", kHowToInstall));
}

HipCompiler require_hip_compiler() {
  if (const std::optional<fs::path> hipcc = find_hipcc()) return {*hipcc};
  HipCompiler compiler{require_amd_clang()};
  const fs::path root = folder_in_variable("ROCM_PATH").value_or("/usr");
  const fs::path own_libraries = user_folder("XDG_DATA_HOME", ".local/share").value_or("") / "rocm/lib/amdgcn/bitcode";
  const fs::path libraries = folder_in_variable("HIP_DEVICE_LIB_PATH").value_or(own_libraries);
  if (!fs::exists(root / "include/hip/hip_runtime.h"))
    throw InputError(fmt::format("HIP's headers are not installed; {}", kHowToInstall));
  if (!fs::exists(libraries / "ocml.bc"))
    throw InputError(fmt::format("HIP's device libraries are not installed; {}", kHowToInstall));
  compiler.flags = {"--rocm-path=" + root.string(), "--rocm-device-lib-path=" + libraries.string()};
  return compiler;
}

bool has_hip_compiler() {
  try {
    require_hip_compiler();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

fs::path require_llvm_tool(const std::string& name) {
  const fs::path clang = require_amd_clang();
  if (const auto found = find_program((fs::canonical(clang).parent_path() / name).string())) return *found;
  throw InputError(fmt::format("{} is not beside {}; {}", name, clang.string(), kHowToInstall));
}

}  // namespace gpusim::sim
