#include "sim/toolchain/compiler_report.hpp"

#include <gtest/gtest.h>

#include "sim/config/load.hpp"

namespace gpusim::sim {
namespace {

TEST(CompilerOutput, TheFirstErrorIsFoundAmongWarnings) {
  EXPECT_EQ(first_error("k.cu(2): warning: w\nk.cu(8): error #20: e\nk.cu(9): error: f"), "k.cu(8): error #20: e");
  EXPECT_EQ(first_error("k.cu:8:3: fatal error: e\nmore"), "k.cu:8:3: fatal error: e");
  EXPECT_EQ(first_error("killed\nmore"), "killed");
}

TEST(CompilerReports, TheLinkerHasTheLastWord) {
  const std::vector<ReportedKernel> kernels =
      parse_compiler_report(R"(ptxas info    : Compiling entry function 'k' for 'sm_90'
ptxas info    : Used 24 registers, used 1 barriers, 1024 bytes smem
ptxas info    : Compiling entry function 'other' for 'sm_90'
ptxas info    : Used 12 registers, used 16 barriers
nvlink info    : Function properties for 'k':
nvlink info    : used 254 registers, used 2 barriers, 8 stack, 2048 bytes smem, 548 bytes cmem[0], 0 bytes lmem)",
                            "log");
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].barriers, 16);
  EXPECT_EQ(kernels[1].vgprs, 254);
  EXPECT_EQ(kernels[1].barriers, 2);
  EXPECT_EQ(own_shared_bytes(kernels[1], load_arch("h100")), 1024);
}

TEST(CompilerReports, CuobjdumpListsKernelsAmongFunctions) {
  const std::vector<ReportedKernel> kernels = parse_compiler_report(R"(arch = sm_80
Resource usage:
 Function helper:
  REG:0 STACK:0 SHARED:0 LOCAL:0 TEXTURE:0 SURFACE:0 SAMPLER:0
 Function k:
  REG:40 STACK:UNKNOWN SHARED:4096 LOCAL:0 CONSTANT[0]:360 TEXTURE:0 SURFACE:0 SAMPLER:0)",
                                                                    "log");
  ASSERT_EQ(kernels.size(), 1);
  EXPECT_EQ(kernels[0].vgprs, 40);
  EXPECT_EQ(own_shared_bytes(kernels[0], load_arch("a100")), 4096);
}

TEST(CompilerReports, SymbolicCountsAreWorkedOutOrCostOnlyTheirKernel) {
  const std::vector<ReportedKernel> kernels = parse_compiler_report(R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
.amdhsa_kernel a
.set a.num_vgpr, max(41, amdgpu.max_num_vgpr)
; TotalNumSgprs: a.numbered_sgpr+6
; NumVgprs: a.num_vgpr
; NumVGPRsForWavesPerEU: max(totalnumvgprs(8, a.num_vgpr), 1, 0)
.amdhsa_kernel b
.set b.num_vgpr, max(1, b.num_vgpr)
; NumVgprs: b.num_vgpr
.set a.numbered_sgpr, 30
.set amdgpu.max_num_vgpr, 50)",
                                                                    "k.s");
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].vgprs, 50);
  EXPECT_EQ(kernels[0].sgprs, 36);
  EXPECT_EQ(kernels[0].padding.vectors, 60);
  EXPECT_TRUE(kernels[0].problem.empty());
  EXPECT_TRUE(kernels[1].problem.starts_with("k.s:9"));
}

TEST(CompilerReports, PaddingDecidesTheWaves) {
  const isa::Target target = load_arch("mi300x").target;
  const auto waves = [&](const RegisterPadding& padding) {
    return isa::occupancy(target, with_padding(target, {256, 14, 0, 20}, padding)).waves_per_simd;
  };
  EXPECT_EQ(waves({}), 8);
  EXPECT_EQ(waves({.vectors = 257}), 1);
  EXPECT_EQ(waves({.most_waves = 1}), 1);
  EXPECT_EQ(waves({.most_waves = 3}), 3);
}

}  // namespace
}  // namespace gpusim::sim
