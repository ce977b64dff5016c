#include "sim/toolchain/cuda_toolkit.hpp"

#include <gmock/gmock.h>

#include "tests/support/kernel_run.hpp"
#include "tests/support/variable.hpp"

namespace gpusim::sim::testing {
namespace {

namespace fs = std::filesystem;

TEST(CudaToolkit, ACondaEnvironmentWithoutHeadersComesLastAndGivesNoNvcc) {
  Files files;
  const auto tool = [&](const std::string& name) {
    fs::path path = files.write(name, "#!/bin/sh\n");
    fs::permissions(path, fs::perms::owner_all);
    return path;
  };
  files.write("env/conda-meta/history", "");
  const fs::path nvcc = tool("env/bin/nvcc"), ptxas = tool("env/bin/ptxas"), other_ptxas = tool("other/ptxas");
  const ScopedVariable path("PATH", nvcc.parent_path().string() + ":" + other_ptxas.parent_path().string());
  const ScopedVariable no_only_toolkit(kCudaHomeVariable, "");

  EXPECT_THAT(find_cuda_tools("nvcc"), ::testing::Not(::testing::Contains(nvcc)));
  EXPECT_EQ(find_cuda_tools("ptxas").front(), other_ptxas);
  EXPECT_EQ(find_cuda_tools("ptxas").back(), ptxas);

  files.write("env/targets/x86_64-linux/include/cuda_runtime.h", "");
  EXPECT_EQ(find_cuda_tools("nvcc").front(), nvcc);
  EXPECT_EQ(find_cuda_tools("ptxas").front(), ptxas);
}

}  // namespace
}  // namespace gpusim::sim::testing
