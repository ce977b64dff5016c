#include "sim/toolchain/compile_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "sim/toolchain/compiler_report.hpp"
#include "sim/toolchain/hip.hpp"
#include "sim/toolchain/process.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

constexpr std::string_view kPrelude =
#include "prelude.inc"
    ;

// The prelude stands in for these, so they only have to exist.
constexpr std::array kHipHeaders{"hip/hip_runtime.h", "hip/hip_runtime_api.h", "hip/hip_fp16.h"};
constexpr std::array kCudaHeaders{"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "cuda_fp16.h",
                                  "device_launch_parameters.h"};
constexpr int kOldestClang = 14, kNewestClang = 30;

fs::path choose_compiler(const fs::path& file, std::string wanted) {
  if (const char* variable = std::getenv("GPUSIM_CUDA_COMPILER"); wanted.empty() && variable != nullptr)
    wanted = variable;
  Command names{"nvcc", "/usr/local/cuda/bin/nvcc", "clang++", "clang"};
  for (int version = kNewestClang; version >= kOldestClang; --version)
    names.push_back(fmt::format("clang++-{}", version));
  for (const std::string& name : wanted.empty() ? names : Command{wanted}) {
    if (const auto found = find_program(name)) return *found;
  }
  throw InputError(wanted.empty()
                       ? fmt::format("{}: compiling source needs nvcc or clang, and neither is on PATH; install "
                                     "clang, or give a .ptx file",
                                     file.string())
                       : fmt::format("{}: cannot find the compiler '{}'", file.string(), wanted));
}

// nvcc hands its arguments to a shell, inside double quotes at best. Nothing that a shell would act on may reach it.
bool is_shell_safe(std::string_view argument) {
  return std::ranges::none_of(argument,
                              [](char c) { return std::string_view("$`\\\"\n").find(c) != std::string_view::npos; });
}

// A PTX string holds only ASCII, and ends at its first quote; other bytes go in octal, as compilers write them.
std::string escape_for_ptx(const std::string& path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    text += c == '"' || c == '\\' || byte < ' ' || byte > '~' ? fmt::format("\\{:03o}", byte) : std::string{c};
  }
  return text;
}

class Compilation {
 public:
  Compilation(const fs::path& file, const SourceOptions& options)
      : file_(file), options_(options), compiler_(choose_compiler(file, options.compiler)) {}

  std::string run() {
    const bool with_nvcc = compiler_.filename().string().starts_with("nvcc");
    Command command = with_nvcc ? nvcc_command() : clang_command();
    if (options_.is_relocatable) command.emplace_back(with_nvcc ? "-rdc=true" : "-fgpu-rdc");
    write_headers(with_nvcc);
    command.insert(command.end(), {"-std=c++17", "-I", scratch_path("include")});
    // Users' folders are reached through symbolic links, so that their names stay out of nvcc's shell.
    add_include_link(command, fs::absolute(file_).parent_path());
    for (const fs::path& folder : options_.include_folders) add_include_link(command, fs::absolute(folder));
    command.insert(command.end(), {"-o", scratch_path("kernel.ptx"), scratch_path("kernel.cu")});
    if (with_nvcc && !std::ranges::all_of(command, is_shell_safe))
      throw InputError("nvcc cannot work in this TMPDIR; choose a plainer name");

    if (!run_program(command, scratch_path("log"))) {
      const std::string heading =
          fmt::format("{} could not compile {}:", compiler_.filename().string(), file_.string());
      const std::string log = restore_paths(read_text_file(scratch_path("log")), false);
      throw InputError({heading + "\n" + log, heading + " " + first_error(log)});
    }
    return restore_paths(read_text_file(scratch_path("kernel.ptx")), true);
  }

 private:
  std::string scratch_path(std::string_view name) const { return (folder_.path() / name).string(); }

  // sm_80 has every instruction that gpusim runs, and none of those that it refuses.
  Command nvcc_command() const {
    return {compiler_.string(),       "-ptx", "-arch=sm_80", "-lineinfo", "--expt-relaxed-constexpr", "-include",
            scratch_path("prelude.h")};
  }

  Command clang_command() const {
    return {compiler_.string(),
            "-x",
            "cuda",
            "--cuda-device-only",
            "--cuda-gpu-arch=sm_80",
            "-nocudainc",
            "-nocudalib",
            "--cuda-path=" + scratch_path("none"),
            "-Xclang",
            "-target-feature",
            "-Xclang",
            "+ptx70",
            "-S",
            "-O3",
            "-gline-tables-only",
            "-fno-dwarf-directory-asm",  // ptxas takes one string after .file
            "-fno-color-diagnostics",
            "-include",
            scratch_path("prelude.h")};
  }

  void write_headers(bool with_nvcc) const {
    fs::create_directories(scratch_path("include/hip"));
    for (const char* name : kHipHeaders) write_file(folder_.path() / "include" / name, "#include <cuda_fp16.h>\n");
    for (const char* name : kCudaHeaders) {
      if (!with_nvcc) write_file(folder_.path() / "include" / name, "");
    }
    const std::string text = read_text_file(file_);
    std::string prelude;
    if (is_hip(file_, text)) {
      refuse_fixed_wave_size(file_, text);
      prelude = "#define GPUSIM_HIP 1\n";
    }
    prelude += kPrelude;
    for (const auto& [name, value] : options_.defines)
      prelude += fmt::format("#define {} {}\n", name, value.empty() ? "1" : value);
    write_file(scratch_path("prelude.h"), prelude);
    // The compiler gets the decoded text, since it may not read UTF-16.
    write_file(scratch_path("kernel.cu"), text);
  }

  void add_include_link(Command& command, const fs::path& folder) {
    const std::string link = scratch_path(fmt::format("folder{}", aliases_.size()));
    fs::create_directory_symlink(folder, link);
    aliases_.emplace_back(link + "/", (folder / "").lexically_normal().string());
    command.insert(command.end(), {"-I", link});
  }

  // Replaces the scratch folder's paths by the user's own.
  std::string restore_paths(std::string text, bool in_quotes) const {
    auto names = aliases_;
    names.emplace_back(scratch_path("kernel.cu"), file_.string());
    names.emplace_back(scratch_path("prelude.h"), "gpusim's prelude");
    for (const auto& [ours, path] : names) boost::replace_all(text, ours, in_quotes ? escape_for_ptx(path) : path);
    return text;
  }

  const fs::path& file_;
  const SourceOptions& options_;
  fs::path compiler_;
  TemporaryFolder folder_;
  std::vector<std::pair<std::string, std::string>> aliases_;  // a scratch path, and the user's path for it
};

}  // namespace

std::string compile_source(const fs::path& file, const SourceOptions& options) {
  return Compilation(file, options).run();
}

}  // namespace gpusim::sim
