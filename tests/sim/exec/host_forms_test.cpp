// The hand-vectorised forms and moves against the general handlers, which define what they must give.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "sim/exec/handlers.hpp"
#include "sim/exec/ops/row_moves.hpp"
#include "sim/exec/x86/forms.hpp"
#include "tests/support/edge_words.hpp"

namespace gpusim::sim::testing {
namespace {

using isa::Flag;
using isa::Mode;
using isa::Opcode;
using isa::Operand;
using isa::Type;

constexpr int kRowsOfHalf = 12;
using Registers = std::array<Row, 2 * kRowsOfHalf>;

std::vector<HostSimd> vector_levels() {
  std::vector<HostSimd> levels;
  for (const HostSimd simd : {HostSimd::Avx2, HostSimd::Avx512}) {
    if (simd <= best_host_simd()) levels.push_back(simd);
  }
  return levels;
}

Registers after(const isa::Instruction& instruction, HostSimd simd, Registers registers, LaneMask lanes, Word result) {
  Wave wave;
  for (int half = 0; half < 2; ++half)
    wave.areas[half][static_cast<int>(Area::PerLane)] = registers[half * kRowsOfHalf].lanes.data();
  Op op;
  EXPECT_TRUE(prepare_operation(op, instruction, simd));
  for (Word i = 0; i < op.sources.size(); ++i) {
    const Operand& operand = instruction.sources[i];
    op.sources[i] = as_source({2 * i * kWarpLanes, Area::PerLane}, operand, source_type(instruction, i));
    for (int half = 0; operand.is_immediate() && half < 2; ++half)
      registers[half * kRowsOfHalf + 2 * i].lanes.fill(static_cast<Word>(operand.bits));
  }
  op.results = {RowRef{result * kWarpLanes, Area::PerLane}, RowRef{10 * kWarpLanes, Area::PerLane}};
  op.run(op, wave, lanes);
  return registers;
}

class HostForms : public ::testing::Test {
 protected:
  void SetUp() override {
    if (vector_levels().empty()) GTEST_SKIP() << "this host runs only the general handlers";
  }

  // Gives whether the operation has a form. Its result may be any of its sources' registers.
  bool check(const isa::Operation& operation, int rounds, std::size_t immediate_at = 4, Word immediate = 0) {
    isa::Instruction instruction = make_instruction(operation, {Operand::physical(isa::Bank::Vector, 0)}, {});
    for (std::size_t i = 0; i < 4; ++i)
      instruction.sources.push_back(i == immediate_at ? Operand::immediate(immediate) : instruction.results[0]);
    if (Op op; !prepare_operation(op, instruction, HostSimd::Baseline) || !host_form(instruction, HostSimd::Avx2))
      return false;
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
      for (Operand& source : instruction.sources) {
        source.negate = round % 2 == 1 && !source.is_immediate() && random_() % 2 == 0;
        source.absolute = round % 2 == 1 && !source.is_immediate() && random_() % 2 == 0;
      }
      const Registers before = random_registers(round % 3 == 0);
      const LaneMask lanes =
          round % 4 < 2 ? kWholeWarp : LaneMask{random_mask(random_)} << 32 * (random_() % 2) | random_mask(random_);
      const Word result = random_() % 9;
      const Registers expected = after(instruction, HostSimd::Baseline, before, lanes, result);
      for (const HostSimd simd : vector_levels()) {
        const Registers got = after(instruction, simd, before, lanes, result);
        for (std::size_t row = 0; row < got.size(); ++row)
          EXPECT_EQ(got[row].lanes, expected[row].lanes) << mnemonic(instruction) << ", immediate " << immediate;
      }
    }
    return true;
  }

  // Tame ones are neither huge nor tiny, since one such lane may send all its neighbours the slow way.
  Registers random_registers(bool are_tame) {
    Registers registers;
    for (std::size_t row = 0; row < registers.size(); ++row) {
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        const Word fresh = are_tame ? (random_() & 0x87FF'87FF) | 0x3800'3800 : random_word(random_);
        const bool repeats = row >= 2 && (lane + row / 2) % 5 == 0;
        registers[row].lanes[lane] = repeats ? registers[row - 2].lanes[lane] : random_() % 4 == 0 ? 0 : fresh;
      }
    }
    return registers;
  }

  std::mt19937 random_{1};
};

TEST_F(HostForms, ArithmeticGivesTheGeneralBits) {
  int forms = 0;
  for (std::size_t type = 0; type < isa::kTypes.size(); ++type) {
    for (const isa::Flags flags : std::initializer_list<isa::Flags>{
             {}, Flag::FlushToZero, Flag::Saturate, Flag::Relu, Flag::PropagateNan, Flag::Approximate}) {
      using enum Opcode;
      for (const Opcode opcode : {Add, Add3, Sub, Mul, Mad, Div, Min, Max, Reciprocal, Sqrt, Rsqrt, AddCarry, MulHigh,
                                  MadWide, Mov, Select, Pack})
        forms += check({.opcode = opcode, .type = static_cast<Type>(type), .flags = flags}, flags.any() ? 12 : 48);
      for (const Mode mode : {Mode::Eq, Mode::Ne, Mode::Lt, Mode::Le, Mode::Gt, Mode::Ge, Mode::Equ, Mode::Neu,
                              Mode::Ltu, Mode::Leu, Mode::Gtu, Mode::Geu, Mode::Ordered, Mode::Unordered})
        forms += check({.opcode = Compare, .type = static_cast<Type>(type), .mode = mode, .flags = flags}, 8);
    }
  }
  EXPECT_GT(forms, 200);
}

TEST_F(HostForms, DirectedRoundingGivesTheGeneralBits) {
  for (const auto rounding : {isa::Rounding::Zero, isa::Rounding::Down, isa::Rounding::Up}) {
    for (const Opcode opcode : {Opcode::Add, Opcode::Mul, Opcode::Mad}) {
      EXPECT_TRUE(check({.opcode = opcode, .type = Type::F32, .rounding = rounding}, 200));
      EXPECT_TRUE(check({.opcode = opcode, .type = Type::F32, .rounding = rounding, .flags = Flag::FlushToZero}, 200));
      EXPECT_TRUE(check({.opcode = opcode, .type = Type::F64, .rounding = rounding}, 200));
    }
  }
}

TEST_F(HostForms, MultiplyAddsAgreeOnEveryThreeEdges) {
  const auto edge = [](std::size_t index) { return kEdges[index / 2 % kEdges.size()] ^ Word(index % 2) << 31; };
  constexpr std::size_t kCount = 2 * kEdges.size();
  const Operand any = Operand::physical(isa::Bank::Vector, 0);
  for (const auto rounding : {isa::Rounding::Nearest, isa::Rounding::Zero, isa::Rounding::Down, isa::Rounding::Up}) {
    const isa::Instruction instruction = isa::make_instruction(
        {.opcode = Opcode::Mad, .type = Type::F32, .rounding = rounding, .flags = Flag::FlushToZero}, {any},
        {any, any, any, any});
    for (std::size_t first = 0; first < kCount * kCount * kCount; first += kWarpLanes) {
      Registers before{};
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        for (std::size_t row = 0, index = first + lane; row < 6; row += 2, index /= kCount)
          before[row].lanes[lane] = edge(index);
      }
      const Row expected = after(instruction, HostSimd::Baseline, before, kWholeWarp, 8)[8];
      for (const HostSimd simd : vector_levels())
        ASSERT_EQ(after(instruction, simd, before, kWholeWarp, 8)[8].lanes, expected.lanes) << mnemonic(instruction);
    }
  }
}

TEST_F(HostForms, BfloatProductsAreRoundedOnce) {
  for (const Opcode opcode : {Opcode::Mul, Opcode::Mad})
    EXPECT_TRUE(check({.opcode = opcode, .type = Type::BF16x2}, 3000));
}

TEST_F(HostForms, ConversionsGiveTheGeneralBits) {
  int forms = 0;
  for (std::size_t other = 0; other < isa::kTypes.size(); ++other) {
    for (const auto rounding : {isa::Rounding{}, isa::Rounding::Nearest, isa::Rounding::Zero, isa::Rounding::Down}) {
      for (const isa::Flags flags :
           std::initializer_list<isa::Flags>{{}, Flag::FlushToZero, Flag::Saturate, Flag::Finite}) {
        isa::Operation operation = {.opcode = Opcode::Convert, .type = Type::F32, .rounding = rounding, .flags = flags};
        operation.source_type = static_cast<Type>(other);
        forms += check(operation, 48);
        std::swap(operation.type, operation.source_type);
        forms += check(operation, 48);
      }
    }
  }
  EXPECT_GE(forms, 12);
}

TEST_F(HostForms, EveryTableOfLogicHasOne) {
  for (Word table = 0; table < 256; ++table)
    EXPECT_TRUE(check({.opcode = Opcode::Logic3, .type = Type::B32}, 4, 3, table));
}

TEST_F(HostForms, ShiftsHaveOneForAmountsWithinAWord) {
  for (Word amount = 0; amount < 66; ++amount) {
    const bool is_within = amount >= 1 && amount <= 31;
    for (const Type type : {Type::B16, Type::B32, Type::I32, Type::B64, Type::I64}) {
      EXPECT_EQ(check({.opcode = Opcode::ShiftLeft, .type = type}, 4, 1, amount), is_within && type != Type::B16);
      check({.opcode = Opcode::ShiftRight, .type = type}, 4, 1, amount);
    }
    for (const isa::Flags flags : std::initializer_list<isa::Flags>{{}, Flag::Clamp}) {
      for (const Opcode opcode : {Opcode::FunnelLeft, Opcode::FunnelRight})
        EXPECT_EQ(check({.opcode = opcode, .type = Type::B32, .flags = flags}, 4, 2, amount), is_within);
    }
  }
}

TEST_F(HostForms, PermutationsHaveOneUnlessTheyTakeASign) {
  for (int round = 0; round < 200; ++round) {
    const Word selectors = random_() & (round % 4 == 0 ? ~0U : 0xFFFF'7777);
    EXPECT_EQ(check({.opcode = Opcode::Permute, .type = Type::B32}, 4, 2, selectors), (selectors & 0x8888) == 0);
  }
}

using HostMoves = RowMoves<HostSimd::Avx2>;

TEST_F(HostForms, SurveysOfAddressesAgree) {
  int patterns = 0;
  for (int round = 0; round < 20'000; ++round) {
    const Word bytes = 1U << random_() % 5, stride = bytes * (random_() % 3), mask = random_mask(random_);
    const Word start = random_() % 2 == 0 ? random_() : -(random_() % 512);
    std::array<Row, 2> words;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      const bool is_idle = (mask >> lane & 1) == 0;
      words[0].lanes[lane] = is_idle ? random_() : start + lane * stride;
      words[1].lanes[lane] = is_idle ? random_() : 7;
    }
    if (random_() % 2 == 0) words[random_() % 2].lanes[random_() % kWarpLanes] ^= 1U << random_() % 32;
    const bool is_wide = random_() % 2 == 0;
    const LaneAddresses lanes = {
        words[0].lanes.data(),         is_wide ? words[1].lanes.data() : nullptr, is_wide ? 0U : 48, mask, bytes,
        random_() % 2 == 0 ? bytes : 1};
    LaneSpread expected, got;
    Row expected_offsets, offsets;
    const bool fits = PortableMoves::survey(expected, expected_offsets, lanes);
    ASSERT_EQ(HostMoves::survey(got, offsets, lanes), fits) << round;
    if (!fits) continue;
    ASSERT_EQ(std::tie(got.least, got.most, got.pattern, offsets.lanes),
              std::tie(expected.least, expected.most, expected.pattern, expected_offsets.lanes));
    patterns |= 1 << static_cast<int>(got.pattern);
  }
  EXPECT_EQ(patterns, 7);
}

template <class T, int Count>
void expect_same_moves(std::mt19937& random) {
  std::array<std::uint8_t, 1024> memory, expected_memory{}, got_memory{};
  std::ranges::generate(memory, std::ref(random));
  const auto place_of = [&](int lane) { return &memory[lane * 421 % 1000]; };
  std::array<Row, Count> expected, got;
  const auto words_of = [](std::array<Row, Count>& all) {
    std::array<Word*, Count> words;
    for (int i = 0; i < Count; ++i) words[i] = all[i].lanes.data();
    return words;
  };
  PortableMoves::gather<T, Count>(words_of(expected), place_of);
  HostMoves::gather<T, Count>(words_of(got), place_of);
  std::array<const Word*, Count> rows;
  for (int i = 0; i < Count; ++i) {
    EXPECT_EQ(got[i].lanes, expected[i].lanes);
    rows[i] = expected[i].lanes.data();
  }
  PortableMoves::interleave<T, Count>(&expected_memory[1], rows);
  HostMoves::interleave<T, Count>(&got_memory[1], rows);
  EXPECT_EQ(got_memory, expected_memory);
  for (const bool transposes : {false, true}) {
    PortableMoves::load_matrix(expected[0], place_of, transposes);
    HostMoves::load_matrix(got[0], place_of, transposes);
    EXPECT_EQ(got[0].lanes, expected[0].lanes);
  }
  PortableMoves::load_row(expected[0].lanes.data(), &memory[3]);
  HostMoves::load_row(got[0].lanes.data(), &memory[3]);
  EXPECT_EQ(got[0].lanes, expected[0].lanes);
  Row expected_quads, quads;
  PortableMoves::transpose_quads(expected_quads, rows[0]);
  HostMoves::transpose_quads(quads, rows[0]);
  EXPECT_EQ(quads.lanes, expected_quads.lanes);
}

TEST_F(HostForms, MovesAgree) {
  expect_same_moves<std::int8_t, 1>(random_);
  expect_same_moves<std::uint16_t, 1>(random_);
  expect_same_moves<Word, 1>(random_);
  expect_same_moves<Word, 2>(random_);
  expect_same_moves<Word, 4>(random_);
}

}  // namespace
}  // namespace gpusim::sim::testing
