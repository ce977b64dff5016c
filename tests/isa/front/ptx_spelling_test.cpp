// PTX is spelled as ptxas wants it. The rules were found by trial with ptxas 13.0.
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "isa/front/ptx/ptx.hpp"
#include "isa/support/error.hpp"

namespace gpusim::isa {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const std::string kHeader = ".version 8.0\n.target sm_80\n.address_size 64\n";

// Both put their text on line 5.
std::string in_body(const std::string& text) {
  return kHeader + ".entry k() { .reg .b32 %r<4>; .reg .b64 %rd; .reg .f32 %f; .reg .pred p; .reg .v2 .b32 v;\n" +
         text + "\nret; }\n";
}
std::string in_module(const std::string& text) { return kHeader + "\n" + text + "\n.entry k() { ret; }\n"; }

std::string verdict_on(const std::string& text) {
  try {
    for (const Function& function : parse_ptx(text, "k.ptx").functions) {
      if (!function.unsupported.empty()) return function.unsupported.front();
    }
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

struct Misspelling {
  std::string text;
  int column;
  std::string advice;
};

void expect_refused(std::string (*place)(const std::string&), const std::vector<Misspelling>& misspellings) {
  for (const auto& [text, column, advice] : misspellings)
    EXPECT_THAT(verdict_on(place(text)),
                AllOf(StartsWith("k.ptx:5:" + std::to_string(column) + ": "), HasSubstr(advice)));
}

TEST(PtxSpelling, HasOneLetterCase) {
  expect_refused(in_body, {{"MOV.u32 %r0, 1;", 1, "write 'mov.u32'"},
                           {"mov .U32 %r0, 1;", 1, "write 'mov.u32'"},
                           {"max.nan.f32 %f, %f, %f;", 1, "write 'max.NaN.f32'"},
                           {"setp.NaN.f32 p, %f, %f;", 1, "write 'setp.nan.f32'"},
                           {"ld.global.l2::128b.u32 %r0, [%rd];", 1, "write 'ld.global.L2::128B.u32'"},
                           {"ld.shared::CTA.u32 %r0, [%r0];", 1, "write 'ld.shared::cta.u32'"},
                           {"mbarrier.arrive.nocomplete.shared.b64 %rd, [%r0], 1;", 1, ".noComplete."},
                           {"mov.u32 %r0, %TID.X;", 14, "write '%tid.x'"},
                           {"vadd.u32.u32.u32 %r0, %r1.B0, %r2;", 23, "such as .b0"},
                           {".REG .b32 x;", 1, "write '.reg'"},
                           {".reg .B32 x;", 6, "write '.b32'"},
                           {"t: .callprototype _ (.PARAM .b32 _);", 22, "write '.param'"}});
  expect_refused(in_module, {{".Visible .global .u32 a;", 1, "write '.visible'"},
                             {".global .attribute(.MANAGED) .u32 a;", 20, "write '.managed'"},
                             {".entry e() .MAXNREG 32 { ret; }", 12, "write '.maxnreg'"}});
}

TEST(PtxSpelling, OfNumbers) {
  expect_refused(in_body, {{"mov.u32 %r0, 1_024;", 14, "write 1024"},
                           {"mov.u32 %r0, 0xFF_FF;", 14, "write 0xFFFF"},
                           {"mov.u32 %r0, 64 KiB;", 14, "write 65536"},
                           {"mov.u32 %r0, 5u;", 14, "write 5U"},
                           {"mov.u64 %rd, 5LL;", 14, "write 5\n"},
                           {"mov.u32 %r0, 1e6;", 14, "write 1000000"},
                           {"shl.b32 %r0, %r0, 1e1;", 19, "write 10"},
                           {"mov.u64 %rd, 0xFFFFFFFFFFFFFFFFFF;", 14, "at most 64 bits"},
                           {"bar.sync 1e0;", 10, "write 1"},
                           {"mov.f32 %f, 1.5f;", 13, "write 1.5\n"},
                           {"mov.f32 %f, 1e-320;", 13, "write 0d00000000000007E8"},
                           {"ld.global.u32 %r0, [%rd+1e3];", 24, "write 1000"},
                           {".reg .b32 x<1e1>;", 13, "write 10"}});
  expect_refused(in_module,
                 {{".global .u32 a = 1e3;", 18, "write 1000"}, {".section .debug_str { .b8 1_0 }", 27, "write 10"}});
}

TEST(PtxSpelling, OfExpressions) {
  expect_refused(in_body, {{"ld.global.u32 %r0, [%rd-4];", 24, "write '+-'"},
                           {"mov.f32 %f, -0f3F800000;", 14, "write (0f3F800000)"},
                           {"mov.f32 %f, 0f3F800000 + 1.0;", 13, "write (0f3F800000)"},
                           {"mov.f32 %f, 1.0 + 2;", 17, "write 2.0 for 2"},
                           {"mov.u32 %r0, ~1.5;", 15, "whole number"},
                           {".shared .b8 s[2 * 4];", 15, "write 8"},
                           {".shared .align (4) .b8 s;", 16, "write 4"}});
}

TEST(PtxSpelling, OfNamesAndPunctuation) {
  expect_refused(in_body, {{".reg .b32 a.b;", 11, "write _"},
                           {"a.b:", 1, "write _"},
                           {".reg .b32 $;", 11, "cannot be a name"},
                           {"mov.u32. %r0, 1;", 8, "a dot is followed"},
                           {"mov.u32 %r0, 1;;", 16, "remove it"},
                           {"mov.u32 %r0, %r1.x;", 14, "scalar register"},
                           {"mov.u32 %r0, %envreg32;", 14, "not declared"},
                           {"ld.global.L1::keep.u32 %r0, [%rd];", 1, "suffix .L1::keep"},
                           {".shared .b8 .align 4 s;", 13, "the type comes last"},
                           {"#define A 1", 1, "run cpp"}});
  expect_refused(in_module, {{".func f() { ret; };", 19, "remove it"},
                             {".weak .visible .global .u32 a;", 7, "one linkage"},
                             {R"(.file 1 "src" "a.cu")", 15, "one string"},
                             {R"(.file 1 "a\"b")", 9, "write \\042"},
                             {".file 1 \"头.cu\"", 9, "as in \\345"}});
}

TEST(PtxSpelling, OfTheHeader) {
  EXPECT_THAT(verdict_on(".VERSION 8.0"), HasSubstr("write '.version'"));
  EXPECT_THAT(verdict_on(".version 8"), StartsWith("k.ptx:1:10: expected a version such as 8.0"));
  EXPECT_THAT(verdict_on(".version 8.0 .target SM_80"), StartsWith("k.ptx:1:22: expected a target such as sm_80"));
  EXPECT_THAT(verdict_on(".version 8.0 .target sm_80, DEBUG"), HasSubstr("did you mean 'debug'?"));
  EXPECT_EQ(verdict_on("# 1 \"a.ptx\"\n.version 8.0 .target compute_80, texmode_unified .address_size 0x40"),
            "accepted");
}

TEST(PtxSpelling, TakesWhatPtxasTakes) {
  for (const char* text : {"mov.u32 %r0, 0X1f + 0B11 + 010 + 5U + WARP_SZ;", "mov.f32 %f, 1.E-3 + .5 + -(0F3f800000);",
                           "ld/*a.b*/.global\n.L2::128B .u32 %r0, [%rd+-4];", "mov.u32%r0,%tid .r;",
                           "mov.u32 %r0, v/**/.y;", "mov.u32 %r0, %ntid.w;", "vadd.u32.u32.u32 %r0, %r1 .b0, %r2.h1;",
                           "tex .1d.v4.u32.s32 {%r0, %r1, %r2, %r3}, [%rd, {%r0}];", "max.NaN.f32 %f, %f, %f;",
                           ".reg .b32 %TID, $1, __; mov.u32 %TID, 1;", ".align 4 .shared .b8 s[WARP_SZ];",
                           "#line 5 \"a.cu\"", "mov.u32 %r0,\n  # 5 \"a.cu\" 1 3\n1;", "\f\x1A", "\\ ret;"}) {
    EXPECT_EQ(verdict_on(in_body(text)), "accepted") << text;
  }
  for (const char* text : {R"(.file 1 "C:\a\", 1, 2)", ".pragma \"a\nb\";", ".section .Own { .b8 1 .b32 .Own }",
                           ".entry e(.param .u64 .ptr.global.align 8 a, .align 8 .param .u64 b) { ret; }"}) {
    EXPECT_EQ(verdict_on(in_module(text)), "accepted") << text;
  }
}

TEST(PtxSpelling, LeavesTheSuffixesOfRefusedInstructionsAlone) {
  EXPECT_THAT(verdict_on(in_body("tcgen05.mma.scale_vec::2X [%r0];")), HasSubstr("tensor memory"));
  EXPECT_THAT(verdict_on(in_body("mma.sp.scale_vec::2X %r0;")), HasSubstr("sparse"));
}

TEST(PtxSpelling, NotesGroupedThousandsOnceAndWithoutAnUnderscore) {
  EXPECT_THAT(verdict_on(in_body("add.u32 %r0, %r1, 1,024;")),
              HasSubstr("^\n  1,024 could be one number or two; write 1024,"));
  EXPECT_THAT(verdict_on(in_module(".entry e() .maxntid 1,024 { ret; }")),
              AllOf(HasSubstr("write 1024,"), Not(HasSubstr("^\n"))));
}

}  // namespace
}  // namespace gpusim::isa
