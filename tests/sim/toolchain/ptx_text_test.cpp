// The edits to PTX before ptxas gets it, and the flags that go with it.
#include "sim/toolchain/ptx_text.hpp"

#include <gmock/gmock.h>

#include "isa/support/error.hpp"
#include "sim/toolchain/source_flags.hpp"

namespace gpusim::sim {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(PtxText, OnlyTheDirectiveNamesTheTarget) {
  const std::string ptx = "// .target sm_50\n.version 8.0\n.target /* was sm_80 */ sm_90a, debug\n";
  EXPECT_EQ(target_of_ptx(ptx), "sm_90a");
  EXPECT_EQ(with_target(ptx, "sm_89"), "// .target sm_50\n.version 8.0\n.target /* was sm_80 */ sm_89, debug\n");
}

TEST(PtxText, DirectivesReplaceTheBoundsOfOneKernel) {
  const std::string ptx = ".entry k2() .maxntid 64, 1, 1 {}\n.entry k() .maxntid 256, 1, 1\n.minnctapersm 2\n{}\n";
  EXPECT_THAT(with_directives(ptx, "k", ".maxnreg 40"),
              AllOf(HasSubstr(".maxntid 64"), Not(HasSubstr("256")), Not(HasSubstr(".minnctapersm")),
                    HasSubstr("\n .maxnreg 40 {}")));
}

TEST(PtxText, DirectivesGoToAKernelsDefinition) {
  EXPECT_EQ(with_added_directives(".entry k();\n.entry j() {}\n.entry k() .maxnreg 9 {}", "k", ".x"),
            ".entry k();\n.entry j() {}\n.entry k() .maxnreg 9  .x {}");
}

TEST(PtxText, OnlyCodeNeedsSm90a) {
  EXPECT_EQ(least_hopper_target("// wgmma.fence\n.file 1 \"wgmma.cu\"\ncp.async.bulk.commit_group;"), "sm_90");
  EXPECT_EQ(least_hopper_target("@p setmaxnreg.inc.sync.aligned.u32 232;"), "sm_90a");
}

SourceFlags flags_of(const std::string& command) {
  SourceFlags flags;
  add_flags(flags, split_command(command), "/project");
  return flags;
}

TEST(SourceFlags, ACommandSplitsAsInAShell) {
  EXPECT_THAT(split_command(R"( -DA="b c"  'd\e' f\ g "" )"), ElementsAre("-DA=b c", "d\\e", "f g", ""));
}

TEST(SourceFlags, WhatNamesOutputsAndTargetsIsTakenOut) {
  const SourceFlags flags =
      flags_of("-O3 -c -o k.o -Iinclude -I /abs --generate-code=arch=compute_90a,code=[sm_90a] -MD -MF k.d -DN=4");
  EXPECT_THAT(flags.words, ElementsAre("-O3", "-DN=4"));
  EXPECT_THAT(flags.include_folders, ElementsAre("/project/include", "/abs"));
  EXPECT_THAT(flags.targets, ElementsAre("sm_90a"));
  EXPECT_THROW(flags_of("-O3 -I"), InputError);
}

TEST(SourceFlags, PtxasGetsWhatNvccWouldGiveIt) {
  EXPECT_THAT(ptxas_flags(flags_of("-O3 -Xptxas -v,-O1 -maxrregcount 40 --fmad=false")),
              ElementsAre("-O1", "--maxrregcount=40", "--fmad=false"));
}

}  // namespace
}  // namespace gpusim::sim
