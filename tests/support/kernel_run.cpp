#include "tests/support/kernel_run.hpp"

#include <boost/crc.hpp>

#include "isa/support/files.hpp"
#include "sim/config/load.hpp"
#include "sim/exec/functional.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/input/kernel_names.hpp"

namespace gpusim::sim::testing {

KernelRun::KernelRun(const Input& input, const RunOptions& options) {
  const LaunchPlan plan = resolve_launch(input.program, input.launch);
  compiled_ = isa::compile(input.program, load_arch(options.arch).target,
                           {.kernel = input.launch.kernel,
                            .block = plan.block,
                            .dynamic_shared_bytes = plan.shared_bytes,
                            .max_regs = options.max_regs});
  ExecutionOptions device_options;
  device_options.max_instructions = 20'000'000;
  device_options.print = [this](std::string_view text) { printed_ += text; };
  device_options.simd = options.simd;
  staged_ = stage_buffers(plan);
  staged_.launch.module = stage_module(plan, compiled_.program, staged_.context);
  Execution execution(compiled_.program, staged_.context, staged_.launch, device_options);
  run_functional(execution);
}

Input with_launch(isa::Program program, const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
                  const std::vector<std::string>& arguments) {
  isa::LaunchSpec launch{choose_kernel(program, kernel).name, isa::Dim3{blocks}, isa::Dim3{threads}};
  apply_arguments(launch, parse_arguments(arguments));
  return {std::move(program), launch};
}

std::uint32_t crc32(std::span<const std::uint8_t> bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

std::filesystem::path Files::write(const std::string& name, std::string_view content) const {
  std::filesystem::create_directories((folder() / name).parent_path());
  write_file(folder() / name, content);
  return folder() / name;
}

}  // namespace gpusim::sim::testing
