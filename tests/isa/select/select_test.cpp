// Instruction selection: a few lines before each pass, and the code after it.
#include <gmock/gmock.h>

#include "isa/select/addresses.hpp"
#include "isa/select/banks.hpp"
#include "isa/select/calls.hpp"
#include "isa/select/division.hpp"
#include "isa/select/fuse.hpp"
#include "isa/select/legalise.hpp"
#include "isa/select/pairs.hpp"
#include "isa/select/wide_accesses.hpp"
#include "tests/isa/snapshot.hpp"

namespace gpusim::isa::testing {
namespace {

TEST(Calls, PassPairsAndPredicatesAsWords) {
  Snapshot s = after("call-order", R"(
      function f(wide: u64) -> pred [noinline] {
          is_zero = cmp.eq.u64 wide, 0
          return is_zero
      }
      kernel k() {
          now = mov.u64 %clock
          p = call f, now:u64
      })",
                     guarded_gpu(), {}, "f");
  lower_calls(s.program);
  EXPECT_EQ(s.code(), lines(R"(
      t, t2 = arguments
      wide = pack t, t2
      is_zero = cmp.eq.u64 wide, 0
      t3 = select.b32 is_zero, 1, 0
      return t3)"));
}

TEST(Fuse, BothHalvesOfAProductComeFromOneWideOne) {
  Snapshot s = after("simplify", R"(
      {a, b} = load.shared.u32 [0]
      low = mul.u32 a, b
      high = mul_high.i32 b, a
      alone = mul_high.u32 a, a
      store.shared.u32 [0], {low, high, alone, alone})");
  fuse_arithmetic(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      {a, b} = load.shared.u32 [0]
      t = mad_wide.i32 a, b, 0
      low, high = unpack t
      alone = mul_high.u32 a, a
      store.shared.u32 [0], {low, high, alone, alone}
      end)"));
}

TEST(WideLoads, JoinAsFarAsAlignmentAndStoresAllow) {
  Snapshot s = after("offsets", R"(
      row = shl.b32 %lane, 3
      b = load.shared.f32 [row + 4]
      a = load.shared.f32 [row]
      c = load.shared.f32 [row + 8]
      d = load.shared.f32 [row + 12]
      odd = load.shared.f32 [row + 20]
      even = load.shared.f32 [row + 24]
      store.shared.f32 [0], {a, b, c, d}
      late = load.shared.f32 [row + 28]
      store.shared.f32 [16], {odd, even, late, late})");
  join_shared_loads(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      t = mov.b32 %lane
      row = shl.b32 t, 3
      {a, b} = load.shared.f32 [row]
      {c, d} = load.shared.f32 [row + 8]
      odd = load.shared.f32 [row + 20]
      even = load.shared.f32 [row + 24]
      store.shared.f32 [0], {a, b, c, d}
      late = load.shared.f32 [row + 28]
      store.shared.f32 [16], {odd, even, late, late}
      end)"));
}

TEST(Calls, ThroughAPointerServeOneAddressAtATime) {
  Snapshot s = after("call-order", R"(
      f = load.shared.u64 [%lane]
      call f)");
  lower_calls(s.program);
  EXPECT_EQ(s.code(), lines(R"(
      f = load.shared.u64 [%lane]
      jump L2
  L1:
      end
  L2:
      callee = read_first_lane.b64 f
      t = cmp.eq.u64 callee, f
      branch t, L3
      jump L4
  L3:
      call callee:b64
  L4:
      branch t, L1
      jump L2)"));
}

TEST(Addresses, TakeInOffsetsAndParameters) {
  Snapshot s = after("symbols", R"(
      kernel k(n: u32) {
          row = add.u32 %lane, 3
          at = mad.u32 row, 16, 4
          store.shared.u32 [at], n
      })");
  select_addresses(s.function(), guarded_gpu().traits);
  EXPECT_EQ(s.code(), lines(R"(
      t = mov.b32 %lane
      t2 = shl.u32 t, 4
      store.shared.u32 [t2 + 52], param[0]
      end)"));
}

TEST(Addresses, AreFoldedAgainAfterNarrowing) {
  constexpr std::string_view kText = R"(
      base = load.shared.u64 [0]
      wide = add.u64 base, 8
      at = cvt.u32.u64 wide
      store.shared.u32 [at], 0)";
  EXPECT_EQ(after("offsets", kText).code(), lines(R"(
      base = load.shared.u64 [0]
      t, t2 = unpack base
      store.shared.u32 [t + 8], 0
      end)"));
}

TEST(Fuse, MultiplyAddAndSignsUnlessARoundingIsNamed) {
  Snapshot s = after("simplify", R"(
      {a, b} = load.shared.f32 [0]
      negative = neg.f32 a
      product = mul.f32 negative, b
      fused = add.f32 product, b
      rounded = mul.rn.f32 b, b
      apart = add.f32 rounded, a
      store.shared.f32 [0], {fused, apart})");
  fuse_arithmetic(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      {a, b} = load.shared.f32 [0]
      fused = mad.f32 -a, b, b
      rounded = mul.rn.f32 b, b
      apart = add.f32 rounded, a
      store.shared.f32 [0], {fused, apart}
      end)"));
}

TEST(Fuse, ThreeInputLogicAndShiftedAdds) {
  Snapshot s = after("offsets", R"(
      {a, b, c, d} = load.shared.u32 [0]
      both = and.b32 a, b
      logic = xor.b32 both, c
      shifted = shl.b32 a, 2
      sum = add.u32 shifted, d
      store.shared.u32 [sum], logic)");
  fuse_words(s.function(), guarded_gpu().traits);
  // The table is (0xF0 & 0xCC) ^ 0xAA.
  EXPECT_EQ(s.code(), lines(R"(
      {a, b, c, d} = load.shared.u32 [0]
      logic = logic3 a, b, c, 106
      sum = mad.u32 a, 4, d
      store.shared.u32 [sum], logic
      end)"));
}

TEST(Division, ByAConstantIsAMultiplyAndOneCorrection) {
  Snapshot s = after("fuse", R"(
      x = mov.u32 %lane
      q = div.u32 x, 5
      store.shared.u32 [0], q)");
  expand_division(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      x = mov.u32 %lane
      t = mul_high.u32 x, 0x33333333
      t2 = mad.u32 t, -5, x
      t3 = cmp.ge.u32 t2, 5
      t4 = add.u32 t, 1
      q = select.u32 t3, t4, t
      store.shared.u32 [0], q
      end)"));
}

TEST(Pairs, AShiftNarrowsToAFunnel) {
  Snapshot s = after("unroll", R"(
      x = load.shared.u64 [0]
      y = shl.b64 x, 4
      store.shared.u64 [0], y)");
  narrow_pairs(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      x = load.shared.u64 [0]
      t, t2 = unpack x
      t3 = funnel_left t, t2, 4
      t4 = shl.u32 t, 4
      y = pack t4, t3
      store.shared.u64 [0], y
      end)"));
  split_pairs(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      (x, x2) = load.shared.u64 [0]
      t = funnel_left x, x2, 4
      t2 = shl.u32 x, 4
      store.shared.u64 [0], (t2, t)
      end)"));
}

TEST(Banks, UniformIntegersGoToScalars) {
  Snapshot s = after("select", R"(
      index = mov.u32 %block.x
      uniform = mul.u32 index, 3
      real = cvt.f32.u32 uniform
      varying = xor.b32 uniform, %lane
      store.shared.f32 [varying], real)",
                     scalar_gpu());
  choose_banks(s.function(), scalar_gpu(), {});
  EXPECT_EQ(s.code(), lines(R"(
      index@s = mov.u32 %block.x
      uniform@s = mul.u32 index@s, 3
      real = cvt.f32.u32 uniform@s
      t = mov.b32 %lane
      varying = xor.b32 uniform@s, t
      store.shared.f32 [varying], real
      end)"));
}

TEST(Banks, AScalarLeavesADivergentLoopAsAVectorCopy) {
  Snapshot s = after("select", R"(
      lane = mov.u32 %lane
      loop {
          i = add.u32 i, 1
          break if cmp.gt.u32 i, lane
      }
      store.shared.u32 [lane], i)",
                     scalar_gpu());
  choose_banks(s.function(), scalar_gpu(), {});
  EXPECT_TRUE(s.function().blocks[BlockId{1}].diverges);
  EXPECT_EQ(s.code(), lines(R"(
      lane = mov.u32 %lane
  L1:
      i@s = phi 0, i2@s
      i2@s = add.u32 i@s, 1
      i3 = mov.b32 i2@s
      t = cmp.gt.u32 i2@s, lane
      branch t, L3
      jump L1
  L3:
      store.shared.u32 [lane], i3
      end)"));
}

TEST(Legalise, CopiesASecondScalarSourceAndStoredData) {
  Snapshot s = after("uniformity", R"(
      a = mov.u32 %block.x
      b = mov.u32 %block.y
      x = mad.u32 %lane, a, b
      store.shared.u32 [0], {x, a})",
                     scalar_gpu());
  legalise(s.function(), scalar_gpu().traits);
  EXPECT_EQ(s.code(), lines(R"(
      a@s = mov.u32 %block.x
      b@s = mov.u32 %block.y
      t = mov.b32 %lane
      b2 = mov.b32 b@s
      x = mad.u32 t, a@s, b2
      a2 = mov.b32 a@s
      store.shared.u32 [0], {x, a2}
      end)"));
}

}  // namespace
}  // namespace gpusim::isa::testing
