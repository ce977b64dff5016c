// Least budgets, and the splits of the registers between roles.
#include <gmock/gmock.h>

#include "tests/support/kernel_run.hpp"
#include "tests/support/program.hpp"

namespace gpusim::cli {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;

constexpr const char* kRoles = " -a h100 @roles.isa --grid 4 --max-regs auto";

std::vector<json> splits_in(const json& sweep) {
  std::vector<json> splits;
  for (const json& point : sweep["points"]) splits.push_back(point["role_regs"]);
  return splits;
}

TEST(SweepOfRoles, TriesEachSplitAndSaysWhatToWrite) {
  const json sweep = as_json(std::string("sweep") + kRoles);
  EXPECT_EQ(json(splits_in(sweep)), json::parse("[[48,80], [24,152], [32,128], [40,104], [56,56]]"));
  EXPECT_EQ(sweep["points"][0]["role_waves"], json::parse("[3, 1]"));
  EXPECT_EQ(sweep["points"][sweep["recommended"].get<int>()]["allocation"]["scratch_bytes"], 0);
  EXPECT_THAT(gpusim(std::string("sweep") + kRoles).out,
              AllOf(HasSubstr("48/80*"), HasSubstr("Use a split of "), HasSubstr("role \"heavy\", 1"),
                    HasSubstr("the 3 warps with 48 and the 1 warp with 80")));
}

TEST(SweepOfRoles, GivesASplitTheTimeThatItHasAlone) {
  const json alone = as_json(std::string("run --role-regs 32/128") + kRoles);
  EXPECT_EQ(alone["timing"]["cycles"], as_json(std::string("sweep") + kRoles)["points"][2]["timing"]["cycles"]);
  EXPECT_EQ(alone["allocation"]["scratch_bytes"], 0);
}

TEST(RoleRegs, MustSuitTheKernel) {
  EXPECT_THAT(refusal(std::string("compile --role-regs 40") + kRoles), HasSubstr("as in 48,80"));
  EXPECT_THAT(refusal(std::string("run --role-regs 48,88") + kRoles), HasSubstr("average at most the 56"));
  EXPECT_THAT(refusal(std::string("compile --role-regs 48,88") + kRoles), HasSubstr("3 x 48 + 1 x 88 average 58"));
  EXPECT_THAT(refusal("compile -a h100 workloads/saxpy.isa --role-regs 40,232"), HasSubstr("no role of saxpy"));
  EXPECT_THAT(refusal("compile -a h100 @hopper/small/specialised_gemm.yaml --role-regs 44,232"),
              HasSubstr("a multiple of 8 from 24 to 256"));
}

void expect_least_budget_to_be_the_edge(const std::string& compiler) {
  const std::string line = "compile -a h100 @hopper/small/wgmma_causal_attention.yaml --compiler " + compiler;
  const int least = as_json(line)["least_budget"];
  EXPECT_THAT(gpusim(line).out, HasSubstr("Least budget  " + std::to_string(least) + " registers, for wgmma"));
  EXPECT_LE(as_json(line + " --max-regs " + std::to_string(least))["allocation"]["vgprs"], least);
  EXPECT_THAT(refusal(line + " --max-regs " + std::to_string(least - 1)),
              HasSubstr("at least " + std::to_string(least)));
}

TEST(LeastBudget, IsTheEdgeForTheBuiltInAllocator) { expect_least_budget_to_be_the_edge("built-in"); }

TEST(LeastBudget, HasOneLineWithBothCompilers) {
  if (!sim::testing::has_cuda_tools()) GTEST_SKIP() << "needs ptxas and nvdisasm";
  const auto place = [](const std::string& compiler) {
    const std::string out = gpusim("compile -a h100 @hopper_forms/small/triton_bf16.yaml --compiler " + compiler).out;
    const std::size_t at = out.find(" at ", out.find("Least budget"));
    return out.substr(at, out.find('\n', at) - at);
  };
  EXPECT_EQ(place("real"), place("built-in"));
}

TEST(LeastBudget, IsTheEdgeForPtxas) {
  if (!sim::testing::has_cuda_tools()) GTEST_SKIP() << "needs ptxas and nvdisasm";
  expect_least_budget_to_be_the_edge("real");
}

TEST(LeastBudget, SaysThatTheRolesNeedMore) {
  const std::string line = "compile -a h100 @hopper/small/specialised_gemm.yaml --compiler built-in";
  EXPECT_THAT(gpusim(line).out, HasSubstr("the roles' average at launch (they ask for 40, 232), and never under 24"));
  if (!sim::testing::has_cuda_tools()) return;
  EXPECT_THAT(refusal("compile -a h100 @hopper/small/specialised_gemm.yaml --compiler real --max-regs 64"),
              HasSubstr("also needs the average of its roles' budgets (40, 232)"));
}

TEST(LeastBudget, IsWhereASweepStarts) {
  const json sweep = as_json("sweep -a h100 @hopper/small/wgmma_matmul_64x64.yaml --compiler built-in");
  for (const json& point : sweep["points"]) {
    EXPECT_NE(point["verdict"], "failed");
    EXPECT_GE(point["max_regs"], sweep["least_budget"]);
  }
}

TEST(SweepOfRoles, NamesTheRowsOfANote) {
  EXPECT_THAT(gpusim("sweep -a h100 workloads/saxpy.isa --grid 4 --max-regs 8,64").log,
              AllOf(HasSubstr("only with 8 registers: "), HasSubstr("cannot fill h100, whose 132 SMs hold ")));
}

TEST(SweepOfRoles, RewritesSetmaxnregForPtxas) {
  if (!sim::testing::has_cuda_tools()) GTEST_SKIP() << "needs ptxas and nvdisasm";
  const std::string gemm = " -a h100 @hopper/small/specialised_gemm.yaml --compiler real";
  EXPECT_THAT(gpusim("compile -o - --role-regs 24,240" + gemm).out,
              AllOf(HasSubstr("DEALLOC.CTAPOOL 0x18"), HasSubstr(", 0xf0")));
  EXPECT_THAT(refusal("compile --role-regs 40,80" + gemm), HasSubstr("the role with 80 needs at least "));
  EXPECT_THAT(splits_in(as_json("sweep" + gemm)), AllOf(Contains(json{40, 232}), Contains(json{168, 168})));
}

}  // namespace
}  // namespace gpusim::cli
