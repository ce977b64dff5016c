// What the PTX front end accepts and refuses. What its instructions compute is tested in tests/sim.
#include "isa/front/ptx/ptx.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "isa/front/text/printer.hpp"
#include "isa/support/files.hpp"

namespace gpusim::isa {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kHead = ".version 8.0\n.target sm_80\n.address_size 64\n";

// The body starts on line 5.
std::string kernel_with(const std::string& body) {
  return kHead + ".entry k(.param .u64 out) { .reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .pred p;\n" + body + "\n}";
}

std::string error_of(const std::string& text) {
  try {
    parse_ptx(text, "k.ptx");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string corpus_file(const std::string& name) {
  return read_text_file(GPUSIM_SOURCE_DIR "/tests/data/corpus/ptx/" + name);
}

TEST(Ptx, TakesEveryInstructionOfTheCorpus) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(GPUSIM_SOURCE_DIR "/tests/data/corpus/ptx")) {
    for (const Function& function : parse_ptx(read_text_file(entry.path()), entry.path()).functions) {
      EXPECT_THAT(function.unsupported, IsEmpty());
    }
    ++files;
  }
  EXPECT_GE(files, 25);
}

TEST(Ptx, ReadsDirectivesAndLaysOutParameters) {
  const Function kernel = parse_ptx(kHead + R"(.visible .entry k(.param .u8 a, .param .u64 .ptr .global .align 1 b,
      .param .align 16 .b8 c[20]) .maxntid 32, 4 .minnctapersm 3 .maxnreg 40 { .pragma "enable_smem_spilling"; ret; })",
                                    "k.ptx")
                              .functions[0];
  EXPECT_EQ(kernel.directives.max_threads, 128);
  EXPECT_EQ(kernel.directives.min_blocks, 3);
  EXPECT_EQ(kernel.directives.max_regs, 40);
  EXPECT_TRUE(kernel.directives.spill_to_shared);
  EXPECT_EQ(kernel.parameters[1].offset, 8);
  EXPECT_EQ(kernel.parameters[2].offset, 16);
  EXPECT_EQ(kernel.parameters[2].type, Type::None);
}

TEST(Ptx, EvaluatesInitialContents) {
  const Program program = parse_ptx(kHead + R"(
    .const .u8 grid[][3] = {{1 + 2 * 3, 010}, {-1, 0b11 << 2, 5 > 3 ? 9 : 0}};
    .global .f32 real = -1.5e0;
    .global .u8 packed[8] = {0xFF(generic(grid) + 4), 0xFF00(generic(grid) + 4)};)",
                                    "k.ptx");
  EXPECT_THAT(program.variables[0].initial, ElementsAre(7, 8, 0, 255, 12, 9));
  EXPECT_THAT(program.variables[1].initial, ElementsAre(0, 0, 0xC0, 0xBF));
  ASSERT_EQ(program.variables[2].relocations.size(), 1);
  EXPECT_EQ(program.variables[2].relocations[0].target, Operand::variable(0, Width::Pair, 4));
}

TEST(Ptx, GivesALibrarysLinesToTheirCaller) {
  const Program program = parse_ptx(kernel_with(".loc 1 7 1\n.loc 2 90 1, function_name f, inlined_at 1 7 1\ntrap;") +
                                        "\n.file 1 \"\\345\\244\\264.cu\"\n.file 2 \"/cuda/include/cub/util.cuh\"",
                                    "k.ptx");
  EXPECT_EQ(describe(program, program.functions[0].blocks.back().instructions[0].location), "头.cu:7");
}

TEST(Ptx, ListsEverythingThatItRefusesByNameAndLine) {
  const Program program =
      parse_ptx(kernel_with("tcgen05.wait::ld.sync.aligned;\n"
                            "suq.width.b32 %r0, [%rd0];\n"
                            "@p st.bulk [%rd0], 64, 0;\nshlf.b32 %r0, %r0, 1;\nadd.fast.u32 %r0, %r0, 1;") +
                    ".entry other() { ret; }",
                "k.ptx");
  EXPECT_THAT(program.functions[0].unsupported, ElementsAre(HasSubstr("k.ptx:5:1: 'tcgen05.wait::ld.sync.aligned'"),
                                                            AllOf(HasSubstr(":6:"), HasSubstr("surfaces")),
                                                            AllOf(HasSubstr(":7:"), HasSubstr("Blackwell's")),
                                                            HasSubstr("did you mean 'sh"), HasSubstr(".fast")));
  EXPECT_THAT(program.functions[1].unsupported, IsEmpty());
}

TEST(Ptx, NamesThePlaceAndTheCauseOfAMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"add.u32 %r0, %r9, 1;", "k.ptx:5:14: '%r9' is not declared; line 4 declares %r<4>"},
      {"mov.u32 %r0, %tdi.x;", "did you mean '%tid.x'?"},
      {"add.u32 %r0, %r1;", "needs at least 3 operands, not 2"},
      {"add.u32 %r0, %r1, 1, 2;", "k.ptx:5:22: 'add.u32' takes 3 operands, not 4"},
      {"add.u32 %r0, %r1, 1 ret;", "expected ',' or ';', not 'ret'"},
      {"add.u64 %rd0, %r1, 1;", "'%r1' holds at most 32 bits, but this operand is 64 bits"},
      {"loop: bra lop;", "there is no label 'lop'; did you mean 'loop'?"},
      {"{ inner: } bra inner;", "there is no label 'inner'"},
      {"a: a:", "stands twice"},
      {"ld.global.v2.u32 {%r0}, [%rd0];", "expected 2 registers here, not 1"},
      {"mov.u32 %r0, 1 / 0;", "divides by zero"},
      {"mov.u64 %rd0, 99999999999999999999;", "at most 64 bits"},
      {".sharde .b8 x;", "did you mean '.shared'?"},
      {".local .b8 x[0x10000000000];", "is larger than"},
      {"/* open", "k.ptx:5:1: this comment never ends"},
      {std::string(500, '{'), "nest more than 200 deep"},
  };
  for (const auto& [body, message] : mistakes) EXPECT_THAT(error_of(kernel_with(body)), HasSubstr(message));
  EXPECT_THAT(error_of("int main() {}"), HasSubstr("expected PTX"));
  EXPECT_THAT(error_of(".version 8.0 .address_size 32"), HasSubstr("-m64"));
  EXPECT_THAT(error_of(kernel_with("call f;") + ".func f(.param .b32 a) { ret; }"), HasSubstr("'f' takes 4 bytes"));
}

TEST(Ptx, ReadsFilesAsPeopleSaveThem) {
  const std::string text = corpus_file("reduce.ptx");
  std::string windows = "\xEF\xBB\xBF/* 归约 */";
  for (const char c : text) windows += c == '\n' ? std::string("\r\n") : std::string{c};
  EXPECT_EQ(print_isa(parse_ptx(decode_text(windows, "k.ptx"), "k.ptx")), print_isa(parse_ptx(text, "k.ptx")));
}

TEST(Ptx, DamagedTextGivesOnlyInputErrors) {
  const std::string text = corpus_file("corners.ptx");
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string damaged = text;
    damaged.replace(random() % text.size(), random() % 12, text.substr(random() % text.size(), random() % 12));
    refused += error_of(damaged) == "accepted" ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace gpusim::isa
