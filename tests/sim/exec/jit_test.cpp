// Compiled runs against the general handlers, which define what they must give.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <random>
#include <vector>

#include "isa/ir/imported.hpp"
#include "sim/exec/handlers.hpp"
#include "sim/exec/jit/lowering.hpp"
#include "sim/exec/steps.hpp"
#include "sim/exec/straight_runs.hpp"
#include "tests/support/edge_words.hpp"

namespace gpusim::sim::testing {
namespace {

using isa::Flag;
using isa::Mode;
using isa::Opcode;
using isa::Type;

// More rows than the host has registers, so that values are spilled.
constexpr Word kLaneRows = 40, kWaveRows = 6, kConstantRows = 64;
using WaveRows = std::array<Row, 2 * (kLaneRows + 2) + kWaveRows>;

// Builds a straight run of given operations, on random operands.
class RandomRun {
 public:
  explicit RandomRun(std::mt19937& random) : random_(random) {
    code_.discarded = {kLaneRows * kWarpLanes, Area::PerLane};
    code_.steps.reserve(4096);
    code_.constants.resize(kConstantRows + 1);
    for (Row& row : code_.constants) {
      const std::array<Word, 4> kinds = {random_word(random_), any(70), any(256), any(1 << 16) & 0x7777};
      row.lanes.fill(kinds[any(kinds.size())]);
    }
  }

  // One operation is an instruction, and several are the steps of a machine's. False if one has no handler.
  bool add(std::span<const isa::Operation> operations, bool varies_masking) {
    std::vector<isa::Instruction> steps;
    std::vector<Op> ops(operations.size());
    for (Op& op : ops) {
      const isa::Operand vector = isa::Operand::physical(isa::Bank::Vector, 0);
      steps.push_back(make_instruction(operations[steps.size()], {vector}, {vector, vector, vector, vector}));
      if (!prepare_operation(op, steps.back(), HostSimd::Baseline)) return false;
      choose_operands(op, steps.back(), varies_masking ? any_masking() : Masking::Exec);
    }
    code_.origins.push_back({&instructions_.emplace_back(steps.front())});
    Op& whole = code_.ops.emplace_back(ops.front());
    if (ops.size() == 1) return true;
    auto imported = std::make_shared<isa::Imported>();
    imported->steps.assign(steps.begin(), steps.end());
    instructions_.back().imported = imported;
    code_.steps.insert(code_.steps.end(), ops.begin(), ops.end());
    whole.steps = std::span(code_.steps).last(ops.size());
    whole.masking = any(3) == 0 ? Masking::Guarded : Masking::Exec;
    whole.guard = {any_row(Area::PerLane), ~0U, any(2)};
    whole.run = run_steps;
    return true;
  }

  void set_constant_source(int index, Word value) {
    code_.constants[0].lanes.fill(value);
    code_.ops.back().sources[index] = {{0, Area::Constants}};
  }

  bool last_compiles() const {
    RowValues rows(code_, true);
    return lower_instruction(rows, code_, code_.size() - 1, 1);
  }

  // Gives the first row in which the compiled run differs from the interpreted one, or nothing.
  std::string difference(std::uint32_t warps, int rounds) {
    StraightRuns compiled(code_, HostSimd::Avx2), interpreted(code_, HostSimd::Baseline);
    compiled.compile_at_first_use();
    for (int round = 0; round < rounds; ++round) {
      const LaneMask some = LaneMask{any(5) == 0 ? 0 : random_mask(random_)} << kWarpLanes | random_mask(random_);
      const LaneMask exec = first_lanes(static_cast<int>(warps) * kWarpLanes) & (round % 2 == 0 ? ~LaneMask{0} : some);
      const WaveRows before = random_rows(round % 3 == 2);
      const WaveRows expected = after(interpreted, before, warps, exec), got = after(compiled, before, warps, exec);
      for (std::size_t row = 0; row < got.size(); ++row) {
        if (got[row].lanes != expected[row].lanes)
          return ::testing::PrintToString(std::tuple(row, exec, got[row].lanes, expected[row].lanes));
      }
    }
    return "";
  }

 private:
  Word any(std::size_t count) { return random_() % count; }
  Masking any_masking() { return any(2) == 0 ? Masking::Exec : static_cast<Masking>(any(4)); }
  RowRef any_row(Area area) {
    const Word rows = area == Area::PerLane ? kLaneRows : area == Area::PerWave ? kWaveRows : kConstantRows;
    return {any(rows - 1) * kWarpLanes, area};
  }

  void choose_operands(Op& op, const isa::Instruction& instruction, Masking masking) {
    const Area own = masking == Masking::Scalar || masking == Masking::GuardedScalar ? Area::PerWave : Area::PerLane;
    op.masking = masking;
    op.guard = {any_row(own), ~0U, any(2)};
    op.results = {any_row(own), any(2) == 0 ? any_row(own) : code_.discarded};
    for (std::size_t i = 0; i < op.sources.size(); ++i) {
      isa::Operand operand;
      operand.negate = any(4) == 0;
      operand.absolute = any(4) == 0;
      const RowRef row = any_row(any(5) == 0 ? Area::Constants : any(8) == 0 ? Area::PerWave : own);
      op.sources[i] = as_source(row, operand, source_type(instruction, i));
    }
  }

  // Tame words are neither huge nor tiny as floats of any size.
  WaveRows random_rows(bool are_tame) {
    WaveRows rows;
    for (Row& row : rows) {
      for (Word& word : row.lanes) {
        const Word fresh = are_tame ? (random_() & 0x87FF'87FF) | 0x3800'3800 : random_word(random_);
        word = any(4) != 0 ? fresh : any(2) == 0 ? 0 : any(70);
      }
    }
    for (Row& row : std::span(rows).last(kWaveRows)) row.lanes.fill(Word{row.lanes[0]});
    return rows;
  }

  WaveRows after(StraightRuns& runs, WaveRows rows, std::uint32_t warps, LaneMask exec) {
    Wave wave{.ops = code_.ops.data(), .exec = exec, .warps = warps};
    for (int half = 0; half < 2; ++half) {
      wave.areas[half] = {rows[half * (kLaneRows + 2)].lanes.data(), rows[rows.size() - kWaveRows].lanes.data(),
                          code_.constants[0].lanes.data()};
    }
    runs.execute(wave);
    EXPECT_EQ(wave.pc, code_.size());
    EXPECT_EQ(wave.executed, code_.size());
    for (int half = 0; half < 2; ++half) std::fill_n(wave.row(code_.discarded, half), 2 * kWarpLanes, 0);
    return rows;
  }

  std::mt19937& random_;
  std::deque<isa::Instruction> instructions_;
  Code code_;
};

// Every opcode and type with each flag, rounding, relation and source type that could make a difference.
std::vector<isa::Operation> candidate_operations() {
  using enum Opcode;
  std::vector<isa::Operation> all;
  for (std::size_t number = 0; number < isa::kTypes.size(); ++number) {
    const auto type = static_cast<Type>(number);
    for (const isa::Flags flags : std::initializer_list<isa::Flags>{{},
                                                                    Flag::FlushToZero,
                                                                    Flag::Saturate,
                                                                    Flag::Relu,
                                                                    Flag::PropagateNan,
                                                                    Flag::Approximate,
                                                                    Flag::Clamp,
                                                                    Flag::Finite}) {
      for (const auto rounding : {isa::Rounding{}, isa::Rounding::Nearest, isa::Rounding::Zero}) {
        for (const Opcode opcode :
             {Mov,       Select, Pack, Unpack, Add,        Add3,      Sub,        Mul,        Mad,        Div,
              Neg,       Abs,    Min,  Max,    Reciprocal, Sqrt,      Rsqrt,      MulHigh,    MadWide,    AddCarry,
              SubBorrow, And,    Or,   Xor,    Not,        ShiftLeft, ShiftRight, FunnelLeft, FunnelRight})
          all.push_back({.opcode = opcode, .type = type, .rounding = rounding, .flags = flags});
        for (std::size_t from = 0; from < isa::kTypes.size(); ++from)
          all.push_back({Convert, type, static_cast<Type>(from), {}, rounding, {}, flags});
      }
      for (const Mode mode : {Mode::Eq, Mode::Ne, Mode::Lt, Mode::Le, Mode::Gt, Mode::Ge, Mode::Equ, Mode::Neu,
                              Mode::Ltu, Mode::Leu, Mode::Gtu, Mode::Geu, Mode::Ordered, Mode::Unordered})
        all.push_back({.opcode = Compare, .type = type, .mode = mode, .flags = flags});
    }
  }
  return all;
}

class CompiledRuns : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!runs_host_code(best_host_simd())) GTEST_SKIP() << "this host compiles no code";
  }

  bool compiles(const isa::Operation& operation) {
    RandomRun run(random_);
    return run.add({&operation, 1}, false) && run.last_compiles();
  }

  void expect_agreement(const isa::Operation& operation, int constant_at, Word constant) {
    RandomRun run(random_);
    ASSERT_TRUE(run.add({&operation, 1}, false));
    run.set_constant_source(constant_at, constant);
    EXPECT_TRUE(run.last_compiles());
    EXPECT_EQ(run.difference(1, 2), "") << mnemonic(operation) << " by " << constant;
  }

  std::mt19937 random_{1};
};

TEST_F(CompiledRuns, EachOperationGivesTheGeneralBits) {
  int count = 0;
  for (const isa::Operation& operation : candidate_operations()) {
    if (!compiles(operation)) continue;
    ++count;
    for (int operands = 0; operands < (operation.flags.any() ? 2 : 4); ++operands) {
      RandomRun run(random_);
      run.add({&operation, 1}, false);
      ASSERT_EQ(run.difference(1, 3), "") << mnemonic(operation);
    }
  }
  EXPECT_GT(count, 1000);
}

TEST_F(CompiledRuns, EveryTableAmountAndSelectorIsFolded) {
  for (Word table = 0; table < 256; ++table) expect_agreement({.opcode = Opcode::Logic3, .type = Type::B32}, 3, table);
  for (int round = 0; round < 100; ++round)
    expect_agreement({.opcode = Opcode::Permute, .type = Type::B32}, 2, random_() & 0xFFFF'7777);
  for (Word amount = -2; amount != 67; ++amount) {
    for (const Type type : {Type::U32, Type::I32, Type::U64, Type::I64}) {
      for (const Opcode opcode : {Opcode::ShiftLeft, Opcode::ShiftRight, Opcode::Mul})
        expect_agreement({.opcode = opcode, .type = type}, 1, amount);
    }
    for (const Opcode opcode : {Opcode::FunnelLeft, Opcode::FunnelRight}) {
      expect_agreement({.opcode = opcode, .type = Type::B32}, 2, amount);
      expect_agreement({.opcode = opcode, .type = Type::B32, .flags = Flag::Clamp}, 2, amount);
    }
  }
}

// With guards, scalars, steps, idle lanes, two warps, and operations that are left to their handlers.
TEST_F(CompiledRuns, RandomRunsLeaveTheGeneralRegisters) {
  std::vector<isa::Operation> pool;
  for (const isa::Operation& operation : candidate_operations()) {
    const bool is_plain = !operation.flags.any() || operation.flags.has(Flag::FlushToZero);
    const bool has_no_type =
        is_one_of(operation.opcode, {Opcode::Pack, Opcode::Unpack, Opcode::FunnelLeft, Opcode::FunnelRight});
    if (is_plain && bits_of(operation.type) >= (has_no_type ? 64 : 1) && compiles(operation)) pool.push_back(operation);
  }
  for (int seed = 0; seed < 600; ++seed) {
    // A few kinds in each run, so that results often meet their like.
    std::vector<isa::Operation> kinds(2 + random_() % 12);
    std::ranges::generate(kinds, [&] { return pool[random_() % pool.size()]; });
    if (seed % 4 == 0) kinds.push_back({.opcode = Opcode::PopCount, .type = Type::B32});
    RandomRun run(random_);
    for (Word left = 1 + random_() % (seed % 10 == 0 ? 400 : 40); left > 0; --left) {
      std::vector<isa::Operation> steps(random_() % 6 == 0 ? 3 : 1);
      std::ranges::generate(steps, [&] { return kinds[random_() % kinds.size()]; });
      ASSERT_TRUE(run.add(steps, seed % 3 != 0));
    }
    ASSERT_EQ(run.difference(seed % 5 == 0 ? 2 : 1, 4), "") << seed;
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
