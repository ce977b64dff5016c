// The ways to split a block's registers between roles, and how PTX is given one.
#include "sim/analyse/role_splits.hpp"

#include <gmock/gmock.h>

#include "isa/front/ptx/ptx.hpp"
#include "sim/config/load.hpp"
#include "sim/run/role_budgets.hpp"
#include "sim/toolchain/ptx_roles.hpp"

namespace gpusim::sim {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(RoleSplits, FillTheLaunchsRegisters) {
  EXPECT_THAT(role_splits({{40, 4, 9}, {232, 8, 201}}, 168 * 12),
              ElementsAre(Split{24, 240}, Split{40, 232}, Split{56, 224}, Split{72, 216}, Split{88, 208}));
  EXPECT_THAT(role_splits({{40, 4, 25}, {232, 8, 225}}, 168 * 12), ElementsAre(Split{40, 232}));
  EXPECT_THAT(role_splits({{40, 4, 41}, {232, 8, 225}}, 168 * 12), IsEmpty());
}

TEST(RoleSplits, StopAtTheMostThatARoleCanHave) {
  EXPECT_THAT(role_splits({{40, 4}, {232, 4}}, 248 * 8), ElementsAre(Split{240, 256}, Split{248, 248}));
}

TEST(RoleSplits, LeaveARoleThatNoWaveTakesAsItIs) {
  EXPECT_THAT(role_splits({{24, 4}, {32, 0}, {48, 4}}, 32 * 8), ElementsAre(Split{24, 32, 40}, Split{32, 32, 32}));
}

TEST(RoleSplits, AreThinnedAroundTheWrittenOne) {
  const std::vector<RoleShare> roles{{24, 4}, {160, 4}, {200, 8}};
  const std::vector<Split> splits = role_splits(roles, 152 * 16);
  EXPECT_EQ(splits.size(), 12U);
  EXPECT_THAT(splits, Contains(Split{32, 160, 208}));
  for (const Split& split : splits) EXPECT_EQ(registers_of(roles, split), 152U * 16);
}

TEST(RoleCounts, ReplaceOperandsAndDirections) {
  const std::string ptx =
      "setmaxnreg.dec.sync.aligned.u32 \t40;\nmov.u32 %r1, 40;\nsetmaxnreg.inc.sync.aligned.u32 0xE8;\n";
  EXPECT_EQ(with_role_counts(ptx, {{40, {232, true}}, {232, {136, false}}}),
            "setmaxnreg.inc.sync.aligned.u32 \t232;\nmov.u32 %r1, 40;\nsetmaxnreg.dec.sync.aligned.u32 136;\n");
  EXPECT_EQ(with_role_counts(ptx, {{40, {168}}, {232, {168}}}),
            "setmaxnreg.dec.sync.aligned.u32 \t168;\nmov.u32 %r1, 40;\nsetmaxnreg.inc.sync.aligned.u32 168;\n");
}

TEST(RoleCounts, RiseOrFallFromTheBudgetBeforeThem) {
  const Input input = link_sources({{isa::parse_ptx(R"(.version 8.0 .target sm_90a .address_size 64
      .entry k() .maxnreg 168 { .reg .b32 t; .reg .pred p; mov.u32 t, %tid.x; setp.lt.u32 p, t, 128; @p bra first;
        setmaxnreg.dec.sync.aligned.u32 120; setmaxnreg.inc.sync.aligned.u32 232; ret;
      first: setmaxnreg.dec.sync.aligned.u32 40; ret; })",
                                                    "k.ptx")}});
  const auto rises = [&](std::vector<std::uint32_t> split, std::uint32_t written) {
    isa::CompileOptions options;
    options.role_regs = std::move(split);
    return role_counts(load_arch("h100"), input, options).at(written).rises;
  };
  EXPECT_EQ(rises({40, 120, 160}, 232), true);
  EXPECT_EQ(rises({40, 120, 112}, 232), false);
  EXPECT_EQ(rises({176, 120, 160}, 40), true);
  EXPECT_EQ(rises({168, 120, 160}, 40), std::nullopt);
}

}  // namespace
}  // namespace gpusim::sim
