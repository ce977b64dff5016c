#include "tests/support/kernel_run.hpp"

#include <gtest/gtest.h>

#include <boost/crc.hpp>

#include "isa/front/ptx/ptx.hpp"
#include "isa/support/files.hpp"
#include "sim/config/load.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/run/block_threads.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"

namespace gpusim::sim::testing {

KernelRun::KernelRun(const Input& input, const RunOptions& options) {
  const LaunchPlan plan = resolve_launch(input.program, input.launch);
  const Arch arch = load_arch(options.arch, options.settings);
  compiled_ =
      build_kernel(arch, input, {.compile = {.max_regs = options.max_regs}, .compiler = options.compiler}).compiled;
  ExecutionOptions device_options;
  device_options.max_instructions = 20'000'000;
  device_options.print = [this](std::string_view text) { printed_ += text; };
  device_options.simd = options.simd;
  device_options.threads_apart = arch.target.traits.threads_apart;
  staged_ = stage_buffers(plan);
  staged_.launch.module = stage_module(plan, compiled_.program, staged_.context);
  Execution execution(compiled_.program, staged_.context, staged_.launch, device_options);
  run_untimed(execution, {});
}

Input with_launch(isa::Program program, const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
                  const std::vector<std::string>& arguments) {
  isa::LaunchSpec launch{choose_kernel(program, kernel).name, isa::Dim3{blocks}, isa::Dim3{threads}};
  apply_arguments(launch, parse_arguments(arguments));
  return {std::move(program), launch};
}

Input ptx_with_launch(const std::string& ptx, const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
                      const std::vector<std::string>& arguments) {
  Input input = with_launch(isa::parse_ptx(ptx, "test.ptx"), kernel, blocks, threads, arguments);
  input.vendor.units.push_back({"test.ptx", ptx});
  return input;
}

bool has_cuda_tools() {
  const bool has_all = std::ranges::none_of(std::array{"nvcc", "ptxas", "nvlink", "nvdisasm", "cuobjdump"},
                                            [](const char* name) { return find_cuda_tools(name).empty(); });
  EXPECT_TRUE(has_all || std::getenv("GPUSIM_TEST_CUDA") == nullptr) << "run tools/install-cuda";
  return has_all;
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
