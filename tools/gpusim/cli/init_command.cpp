#include "tools/gpusim/cli/init_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "isa/support/files.hpp"
#include "sim/input/launch_file.hpp"
#include "sim/input/launch_template.hpp"
#include "sim/toolchain/amdgcn_module.hpp"
#include "sim/toolchain/hip.hpp"
#include "tools/gpusim/cli/common_options.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsualArch = "h100";

std::string likely_arch(const sim::Input& input, const fs::path& file) {
  if (input.vendor.built && sim::is_amdgcn_assembly(*input.vendor.built))
    return sim::AmdgcnModule(*input.vendor.built, file.string()).assembly.processor;
  return input.vendor.is_for_amd() || file.extension() == ".hip" ? "mi300x" : kUsualArch;
}

bool is_cuda(const fs::path& file) { return file.extension() == ".cu" && !sim::is_hip(file, read_text_file(file)); }

int init(const Arguments& arguments, Console& console) {
  for (const std::string& file : arguments.files()) {
    if (sim::is_launch_file(file)) throw InputError(file + " is a launch file already; give the program");
  }
  RunSettings settings = read_run_settings(arguments);
  // CUDA may use what only the GPU that is suggested below has.
  if (!settings.arch && !settings.files.empty() && std::ranges::all_of(settings.files, is_cuda))
    settings.arch = kUsualArch;
  const sim::Input input = load_input(settings);
  const fs::path output = arguments.text("output").value_or(fs::path(arguments.files()[0]).stem().string() + ".yaml");
  std::error_code ignored;
  if (output != "-" && fs::exists(output, ignored)) {
    throw InputError(
        fmt::format("{} exists and may hold your edits; remove it, or choose another name with -o", output.string()));
  }
  std::vector<std::string> programs;
  for (const std::string& file : arguments.files()) {
    programs.push_back(fs::proximate(file, fs::absolute(output).parent_path()).string());
  }
  const std::string text = sim::launch_template(input, programs);
  if (output == "-") {
    console.print(text);
    return 0;
  }
  write_file(output, text);
  console.print(fmt::format("Wrote {0}. Edit its sizes and arguments, then: gpusim run --arch {1} {0}\n",
                            output.string(),
                            arguments.text("arch").value_or(likely_arch(input, arguments.files()[0]))));
  return 0;
}

}  // namespace

Command init_command() {
  OptionGroup input = input_options().described();
  std::erase_if(input.options, [](const Option& option) { return option.name == "arg" || option.name == "program"; });
  return {"init",
          "PROGRAM... [-o LAUNCH.yaml]",
          "write a launch file for a kernel, to edit",
          {arch_options().described(),
           input,
           {"Output", {writing({"output", "FILE", "where to write it; - is standard output", 'o'})}}},
          init};
}

}  // namespace gpusim::cli
