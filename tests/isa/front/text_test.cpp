#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "isa/alloc/parallel_copy.hpp"
#include "isa/front/text/object.hpp"
#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/support/error.hpp"
#include "isa/support/files.hpp"

namespace gpusim::isa {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string printed(const std::string& text, const ParseOptions& options = {}) {
  return print_isa(parse_isa(text, "k.isa", options).program);
}

template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string refusal(const std::string& body) {
  return refusal_of([&] { parse_isa("kernel k(p: ptr) {\n" + body + "\n}\n", "k.isa"); });
}

TEST(Text, ConstantsRepeatAndMacrosExpand) {
  const std::string text =
      "const N = 2\nmacro twice(x) {\n_t = add.u32 x, x\nx = mov.u32 _t\n}\n"
      "kernel k() {\nrepeat i in 0..N {\nv[i] = mov.u32 10 * i + 1\ntwice(v[i])\n}\n}\n";
  EXPECT_THAT(printed(text), AllOf(HasSubstr("mov.u32 11"), Not(HasSubstr("mov.u32 21"))));
  EXPECT_THAT(printed(text, {{{"N", "1 + 2"}}}), HasSubstr("mov.u32 21"));
}

TEST(Text, ARepeatOrMacroMayFollowABraceOnItsLine) {
  EXPECT_THAT(
      printed("macro set(n) { x = mov.u32 n }\nkernel k(p: ptr) { repeat i in 7..9 { y = mov.u32 i }\n"
              "if cmp.eq.u32 y, 0 { set(11) } else { set(12) }\n{repeat} = load.global.u32 [p] }"),
      AllOf(HasSubstr("mov.u32 8"), HasSubstr("mov.u32 11"), HasSubstr("mov.u32 12"), HasSubstr("load.global")));
}

TEST(Text, AllocatedCodePrintsAsItWasRead) {
  const std::string body =
      "    v[0:1] = mad_wide.i32 v2, 4, param[0]\n    @!p0 v[4:7] = load.global.f32 [v[0:1] + 16]\n    v3 = mad.f32 "
      "-v4, |v5|, 1.5\n"
      "    b0 = park.b32 0, p1\n    spill.local [8], v[4:5]\n    resume.b32 b0\n    end\n";
  std::string again =
      printed("allocated \"h100\" [wave_size = 32]\nkernel k(p: ptr) [frame_bytes = 16] {\n" + body + "}\n");
  EXPECT_EQ(printed(again), again);
  for (std::size_t at = 0; (at = again.find("\n line ")) != std::string::npos;)
    again.erase(at, again.find('\n', at + 1) - at);
  EXPECT_THAT(again, HasSubstr(body));
}

TEST(Text, MistakesNameThePlaceAndTheCure) {
  EXPECT_THAT(refusal("x = addd.u32 1, 2"),
              AllOf(HasSubstr("k.isa:2:5"), HasSubstr("'add'"), HasSubstr("x = addd.u32 1, 2")));
  EXPECT_THAT(refusal("x = add 1, 2"), HasSubstr("needs a type"));
  EXPECT_THAT(refusal("count = mov.u32 1\nx = add.u32 cuont, 2"), AllOf(HasSubstr("k.isa:3:13"), HasSubstr("count")));
  EXPECT_THAT(refusal("x = mov.u32 %thraed.x"), HasSubstr("thread.x"));
  EXPECT_THAT(refusal("x = load.f32 [p]"), HasSubstr("memory space"));
  EXPECT_THAT(refusal("x = add.u32 p, 1"), HasSubstr("k.isa:2:13"));
  EXPECT_THAT(refusal("x = mov.u8 256"), HasSubstr("does not fit"));
  EXPECT_THAT(refusal("jump nowhere"), HasSubstr("nowhere"));
  EXPECT_THAT(refusal("x = fma.f32 1, 2, 3"), HasSubstr("'mad'"));
  EXPECT_THAT(refusal("for i in 0..4 step 0 {\n}"), HasSubstr("never end"));
  EXPECT_THAT(refusal("include \"dma.isa\"\nsequential_fetch(t, 128, 1024)"),
              AllOf(HasSubstr("k.isa:3:1"), HasSubstr("16 for each lane")));
  EXPECT_THAT(refusal("break"), HasSubstr("outside any loop"));
  EXPECT_THAT(refusal("x = park.b32 0, 1"), HasSubstr("virtual code"));
}

TEST(Text, GroupedThousandsAreExplainedOnce) {
  const std::string note = "^\n  1,024 could be one number or two; write 1_024";
  EXPECT_THAT(refusal("x = mov.u32 1,024"), HasSubstr(note));
  EXPECT_THAT(refusal("const N = 1,024"), HasSubstr(note));
  EXPECT_THAT(refusal_of([] { parse_isa("launch k { grid 1,024 }", "k.isa"); }),
              AllOf(HasSubstr("one number or two"), Not(HasSubstr(note))));
}

TEST(Text, CharactersThatCannotBeSeenAreNamed) {
  EXPECT_THAT(refusal("\u00A0x = mov.u32 1"), AllOf(HasSubstr("k.isa:2:1"), HasSubstr("only looks like a space")));
  EXPECT_THAT(refusal("\x1A"), AllOf(HasSubstr("k.isa:2:1"), HasSubstr("U+001A")));
}

TEST(Text, ExpansionHasLimits) {
  EXPECT_THAT(refusal_of([] { parse_isa("macro m() {\nm()\n}\nm()\n", "k.isa"); }), HasSubstr("nest at most"));
  EXPECT_THAT(refusal("repeat 100000 {\nrepeat 100000 {\n}\n}"), HasSubstr("limit"));
}

TEST(Text, NewerFormatsAndBrokenObjectsAreRefused) {
  EXPECT_THAT(refusal_of([] { parse_isa("format 2\n", "k.isa"); }), HasSubstr("install a newer one"));
  const std::string object = print_object(parse_isa("kernel k() {\n}\n", "k.isa").program, std::nullopt, {true, 48});
  EXPECT_EQ(parse_object(object, "k.gobj").program.functions[0].linkage.max_regs, 48U);
  EXPECT_THAT(refusal_of([&] { parse_object(object.substr(0, object.size() - 8), "k.gobj"); }), HasSubstr("cut short"));
  EXPECT_THAT(refusal_of([&] { parse_object("%% object 2" + object.substr(11), "k.gobj"); }),
              HasSubstr("install a newer one"));
  EXPECT_THAT(refusal_of([] { parse_object("kernel k() {\n}\n", "k.gobj"); }), HasSubstr("not a gpusim object"));
}

TEST(Text, TheManualListsEveryOpcode) {
  const std::string manual = read_text_file(GPUSIM_SOURCE_DIR "/docs/reference/isa.md");
  for (const OpcodeInfo& opcode : kOpcodes) {
    const std::string row = "| `" + std::string(opcode.mnemonic) + "` | `" + std::string(opcode.signature) + "` |";
    EXPECT_EQ(manual.find(row) == std::string::npos, opcode.effect == Effect::Internal) << row;
  }
}

TEST(ParallelCopy, AnyPermutationOfAnySubsetArrives) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::vector<int> file(8);
    std::iota(file.begin(), file.end(), 0);
    std::vector<int> sources = file;
    std::shuffle(sources.begin(), sources.end(), random);
    std::vector<Move> moves;
    for (int to = 0; to < 8; ++to) {
      if (random() % 4 != 0) moves.push_back({to, sources[to]});
    }
    for (const Instruction& step : sequence_moves(Bank::Vector, moves, {})) {
      const std::vector<int> before = file;
      for (std::size_t i = 0; i < step.results.size(); ++i) file[step.results[i].index] = before[step.sources[i].index];
    }
    for (const Move& move : moves) ASSERT_EQ(file[move.to], move.from);
  }
}

}  // namespace
}  // namespace gpusim::isa
