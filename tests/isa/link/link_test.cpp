// Linking, and the passes that give symbols their addresses.
#include "isa/link/link.hpp"

#include <gmock/gmock.h>

#include "isa/compile.hpp"
#include "isa/front/text/parser.hpp"
#include "isa/ir/values.hpp"
#include "isa/link/extract_kernel.hpp"
#include "isa/link/variable_layout.hpp"
#include "isa/support/error.hpp"
#include "tests/isa/snapshot.hpp"

namespace gpusim::isa::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

Program unit(std::string_view text, const char* file) { return parse_isa(text, file).program; }

TEST(Link, ResolvesADeclarationAndKeepsPrivateNamesApart) {
  Snapshot linked{link({unit(R"(
      function f()
      function helper() [private] {
      }
      kernel k() {
          call f
          call helper
      })",
                             "a.isa"),
                        unit(R"(
      function helper() [private] {
          barrier
      }
      function f() {
          call helper
      })",
                             "b.isa")})};
  EXPECT_THAT(linked.program.functions, ElementsAre(Field(&Function::name, "f"), Field(&Function::name, "helper"),
                                                    Field(&Function::name, "k"), Field(&Function::name, "helper$")));
  EXPECT_EQ(linked.code(), lines(R"(
      call &helper$
      return)"));
}

TEST(Link, RefusesTwoDefinitionsUnlessOneIsWeak) {
  const Program strong = unit("function f() {\n}", "a.isa");
  EXPECT_THAT(error_of<InputError>([&] {
                link({strong, unit("function f() {\n}", "b.isa")});
              }),
              HasSubstr("defined twice: in a.isa and in b.isa"));
  EXPECT_FALSE(link({unit("function f() [weak] {\n}", "b.isa"), strong}).functions.at(0).is_weak);
}

TEST(Extract, KeepsWhatTheKernelReachesAndAllGlobals) {
  const Program program = extract_kernel(parse(R"(
      shared unused_tile: u32[4]
      global unused_counter: u32
      function unused() {
      }
      function used() {
      }
      kernel other() {
      }
      kernel k() {
          call used
      })"),
                                         "k");
  EXPECT_THAT(program.functions, ElementsAre(Field(&Function::name, "k"), Field(&Function::name, "used")));
  EXPECT_THAT(program.variables, ElementsAre(Field(&Variable::name, "unused_counter")));
}

TEST(Variables, AreAlignedWithDynamicSharedMemoryLast) {
  Snapshot s = after("calls", R"(
      shared flags: u8[5]
      shared rest: u32[]
      shared tile: u32[3] [align = 8]
      kernel k() {
          store.shared.u8 [flags], 1
          store.shared.u32 [rest], 2
          store.shared.u32 [tile], 3
      })");
  lay_out_variables(s.program);
  EXPECT_EQ(s.function().resources.shared_bytes, 32U);
  resolve_symbols(s.program, s.function());
  EXPECT_EQ(s.code(), lines(R"(
      store.shared.u8 [0], 1
      store.shared.u32 [32], 2
      store.shared.u32 [8], 3
      end)"));
}

TEST(Variables, LocalsOfACalleeLieInItsFrame) {
  Snapshot s = after("promote", R"(
      function f(i: u32) [noinline] {
          local first: u8[6]
          local second: u32[2] [align = 4]
          store.local.u8 [first + i], 1
          store.local.u32 [second + i], 2
      }
      kernel k() {
          call f, %lane
      })",
                     guarded_gpu(), {}, "f");
  lay_out_frame(s.program, s.function());
  EXPECT_EQ(s.function().resources.array_bytes, 16U);
  EXPECT_EQ(s.code(), lines(R"(
      i = arguments
      t = add.u32 %frame, 0
      t2 = mov.b32 t
      t3 = add.u32 i, t2
      store.local.u8 [t3], 1
      t4 = add.u32 %frame, 8
      t5 = mov.b32 t4
      t6 = add.u32 i, t5
      store.local.u32 [t6], 2
      return)"));
}

TEST(Objects, TheirCodeIsTakenAndItsSymbolsResolved) {
  Program program = parse(R"(
      shared first: u32[4]
      shared second: u32
      function f() {
          store.shared.u32 [second], 0
      }
      kernel k() {
          store.shared.u32 [first], 0
          call f
      })");
  add_object_code(program, guarded_gpu(), {.check = true});
  Snapshot object{program};
  object.function().blocks = object.function().linkage.code.at(0).blocks;
  EXPECT_EQ(object.code(), lines(R"(
      v0 = mov.b32 second
      store.shared.u32 [v0], 0
      return)"));

  // The mark shows that the object's code is what is linked, and not its source compiled again.
  program.functions[0].linkage.is_separate = true;
  insert_before_terminator(program.functions[0].linkage.code[0].blocks.back(),
                           make_instruction({Opcode::Fence}, {}, {}));
  const Snapshot linked{compile(program, guarded_gpu(), {.check = true}).program, 1};
  EXPECT_EQ(linked.code(), lines(R"(
      v0 = mov.b32 16
      store.shared.u32 [v0], 0
      fence
      return)"));
}

TEST(Resources, CoverTheDeepestChainOfCalls) {
  constexpr std::string_view kText = R"(
      function f(i: u32) [noinline] {
          local array: u32[10]
          store.local.u32 [array + i], i
      }
      kernel k() {
          local own: u32[3]
          store.local.u32 [own + %lane], 0
          call f, %lane
      })";
  const Resources resources = after("resources", kText).function().resources;
  EXPECT_EQ(resources.frame_bytes, 16U);
  EXPECT_EQ(resources.stack_bytes, 16U + 40U);
}

}  // namespace
}  // namespace gpusim::isa::testing
