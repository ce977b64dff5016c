#include "sim/source/compile_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <optional>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/source/process.hpp"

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
bool is_inert(std::string_view argument) {
  return std::ranges::none_of(argument,
                              [](char c) { return std::string_view("$`\\\"\n").find(c) != std::string_view::npos; });
}

// As it must stand in a PTX string.
std::string escaped(const std::string& path) {
  std::string text;
  for (const char c : path)
    text += c == '"' || c == '\\' || c == '\n' ? fmt::format("\\{:03o}", int{c}) : std::string{c};
  return text;
}

// HIP runs with warps of 32. Source that works across lanes, writes 64 and never asks for warpSize expects otherwise.
void refuse_fixed_wave_size(const fs::path& file, const std::string& text) {
  std::optional<Position> crosses_lanes;
  bool names_64 = false;
  Position at{1, 1};
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = std::max<std::size_t>(start + 1,
                                std::find_if_not(text.begin() + start, text.end(), is_word_character) - text.begin());
    if (text.compare(start, 2, "//") == 0) end = std::min(text.size(), text.find('\n', start));
    const std::string_view word = std::string_view(text).substr(start, end - start);
    if (word == "warpSize") return;
    names_64 = names_64 || word == "64" || word == "63";
    const bool crosses =
        word.starts_with("__shfl") || word == "__ballot" || word == "__any" || word == "__all" || word == "__lane_id";
    if (crosses && !crosses_lanes) crosses_lanes = at;
    at = word == "\n" ? Position{at.line + 1, 1}
                      : Position{at.line, static_cast<std::uint32_t>(at.column + word.size())};
  }
  if (!crosses_lanes || !names_64) return;
  throw InputError(file.string(), text, *crosses_lanes,
                   "this file seems to assume waves of 64 lanes, but source runs as warps of 32 on every architecture; "
                   "write warpSize for the number of lanes");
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
    command.insert(command.end(), {"-std=c++17", "-I", inside("include")});
    // Links with harmless names keep users' folder names out of the command.
    add_include_link(command, fs::absolute(file_).parent_path());
    for (const fs::path& folder : options_.include_folders) add_include_link(command, fs::absolute(folder));
    command.insert(command.end(), {"-o", inside("kernel.ptx"), inside("kernel.cu")});
    if (with_nvcc && !std::ranges::all_of(command, is_inert))
      throw InputError("nvcc cannot work in this TMPDIR; choose a plainer name");

    if (!run_program(command, inside("log"))) {
      throw InputError(fmt::format("{} could not compile {}:\n{}", compiler_.filename().string(), file_.string(),
                                   with_users_paths(read_text_file(inside("log")), false)));
    }
    return with_users_paths(read_text_file(inside("kernel.ptx")), true);
  }

 private:
  std::string inside(std::string_view name) const { return (folder_.path() / name).string(); }

  // sm_80 has every instruction that gpusim runs, and none of those that it refuses.
  Command nvcc_command() const {
    return {compiler_.string(),         "-ptx",     "-arch=sm_80",      "-lineinfo",
            "--expt-relaxed-constexpr", "-include", inside("prelude.h")};
  }

  Command clang_command() const {
    return {compiler_.string(),
            "-x",
            "cuda",
            "--cuda-device-only",
            "--cuda-gpu-arch=sm_80",
            "-nocudainc",
            "-nocudalib",
            "--cuda-path=" + inside("none"),
            "-Xclang",
            "-target-feature",
            "-Xclang",
            "+ptx70",
            "-S",
            "-O3",
            "-gline-tables-only",
            "-fno-color-diagnostics",
            "-include",
            inside("prelude.h")};
  }

  void write_headers(bool with_nvcc) const {
    fs::create_directories(inside("include/hip"));
    for (const char* name : kHipHeaders) write_file(folder_.path() / "include" / name, "#include <cuda_fp16.h>\n");
    for (const char* name : kCudaHeaders) {
      if (!with_nvcc) write_file(folder_.path() / "include" / name, "");
    }
    const std::string text = read_text_file(file_);
    const bool is_hip =
        lower_case(file_.extension().string()) == ".hip" || text.find("hip/hip_runtime.h") != std::string::npos;
    if (is_hip) refuse_fixed_wave_size(file_, text);
    std::string prelude = is_hip ? "#define GPUSIM_HIP 1\n" : "";
    prelude += kPrelude;
    for (const auto& [name, value] : options_.defines)
      prelude += fmt::format("#define {} {}\n", name, value.empty() ? "1" : value);
    write_file(inside("prelude.h"), prelude);
    // A copy, so that every encoding that gpusim reads will do.
    write_file(inside("kernel.cu"), text);
  }

  void add_include_link(Command& command, const fs::path& folder) {
    const std::string link = inside(fmt::format("folder{}", renamed_.size()));
    fs::create_directory_symlink(folder, link);
    renamed_.emplace_back(link + "/", (folder / "").lexically_normal().string());
    command.insert(command.end(), {"-I", link});
  }

  std::string with_users_paths(std::string text, bool in_quotes) const {
    auto names = renamed_;
    names.emplace_back(inside("kernel.cu"), file_.string());
    names.emplace_back(inside("prelude.h"), "gpusim's prelude");
    for (const auto& [ours, path] : names) {
      const std::string theirs = in_quotes ? escaped(path) : path;
      for (std::size_t at = 0; (at = text.find(ours, at)) != std::string::npos; at += theirs.size()) {
        text.replace(at, ours.size(), theirs);
      }
    }
    return text;
  }

  const fs::path& file_;
  const SourceOptions& options_;
  fs::path compiler_;
  TemporaryFolder folder_;
  std::vector<std::pair<std::string, std::string>> renamed_;
};

}  // namespace

std::string compile_source(const fs::path& file, const SourceOptions& options) {
  return Compilation(file, options).run();
}

}  // namespace gpusim::sim
