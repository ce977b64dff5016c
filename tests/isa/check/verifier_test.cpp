// The verifier and the checker: each bug that is planted after a pass must be caught there.
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <set>
#include <string>

#include "isa/check/requirements.hpp"
#include "isa/compile.hpp"
#include "isa/ir/values.hpp"
#include "isa/opt/control_flow.hpp"
#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "tests/isa/snapshot.hpp"

namespace gpusim::isa::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// Every pass has work in it on scalar_gpu(). In canonical form L1 heads a loop, and L2 and L3 meet in L4.
constexpr std::string_view kVictim = R"(
    shared tile: u32[64]
    function helper() [noinline] {
    }
    kernel k(out: ptr) {
        lane = mov.u32 %lane
        index = mul.u32 %block.x, 3
        loop {
            x = load.shared.u32 [tile + lane]
            if cmp.lt.u32 x, index {
                barrier
                x = xor.b32 x, index
            }
            sum = add.u32 sum, x
            break if cmp.gt.u32 sum, 99
        }
        call helper
        store.global.u32 [out], {sum, lane}
    })";

using Bug = std::function<void(Function&)>;

std::string error_with_bug(std::string_view pass, const Bug& bug) {
  const PassObserver plant = [&](std::string_view done, const Program&, Function& function) {
    if (done == pass && function.is_kernel) bug(function);
  };
  return error_of<InternalError>(
      [&] { compile(parse(kVictim), scalar_gpu(), {.max_regs = 24, .check = true, .after_pass = plant}); });
}

void expect_caught(std::string_view pass, const std::string& rule, const Bug& bug) {
  EXPECT_THAT(
      error_with_bug(pass, bug),
      AllOf(StartsWith("the pass '" + std::string(pass) + "' broke the function 'k' in block L"), HasSubstr(rule)));
}

Block& block_with(Function& function, Opcode opcode) {
  for (Block& block : function.blocks) {
    if (std::ranges::count(block.instructions, opcode, &Instruction::opcode) != 0) return block;
  }
  throw std::logic_error("the victim has no " + std::string(name_of(opcode)));
}

Instruction& first(Function& function, Opcode opcode) {
  return *std::ranges::find(block_with(function, opcode).instructions, opcode, &Instruction::opcode);
}

Operand new_value_in(Function& function, Bank bank, bool is_spill_slot = false) {
  const Operand made = function.new_value(bank == Bank::Predicate ? Width::Predicate : Width::Word);
  function.values.back().bank = bank;
  function.values.back().is_spill_slot = is_spill_slot;
  return made;
}

void add_write(Function& function, const Operand& result) {
  insert_before_terminator(function.blocks.front(), make_copy(result, Operand::immediate(0, result.width)));
}

TEST(Verifier, PassesCodeWithoutABug) {
  EXPECT_EQ(error_with_bug("ssa", [](Function&) {}), "");
}

TEST(Verifier, RunsAfterEveryPass) {
  const Bug bug = [](Function& f) { f.blocks.back().instructions.pop_back(); };
  for (const std::string_view pass : kPassNames) {
    if (pass != "lanes" && pass != "converge") expect_caught(pass, "must end in a terminator", bug);
  }
  Target apart = scalar_gpu();
  apart.wave_size = kWarpLanes;
  apart.traits.threads_apart = true;
  apart.traits.dependencies = Dependencies::Scoreboard;
  for (const std::string pass : {"lanes", "converge"}) {
    CompileOptions options{.max_regs = 24, .check = true};
    options.overrides.switches["threads-apart"] = pass == "converge";
    options.after_pass = [&](std::string_view done, const Program&, Function& function) {
      if (done == pass && function.is_kernel) bug(function);
    };
    EXPECT_THAT(error_of<InternalError>([&] { compile(parse(kVictim), apart, options); }), HasSubstr(pass + "' broke"));
  }
}

TEST(Verifier, NamesThePassFunctionInstructionAndRule) {
  EXPECT_THAT(error_with_bug("fuse", [](Function& f) { first(f, Opcode::Barrier).guard = Operand::boolean(true); }),
              "the pass 'fuse' broke the function 'k' in block L2, at `@1 barrier` (k.isa:11): there must be no guard "
              "before if-conversion");
}

TEST(Verifier, Edges) {
  expect_caught("guards", "'branch' must have 2 successors, not 1",
                [](Function& f) { block_with(f, Opcode::Branch).successors.pop_back(); });
  expect_caught("guards", "a successor must be a block",
                [](Function& f) { f.blocks.front().successors = {f.blocks.end_id()}; });
  expect_caught("inline", "only a block's last",
                [](Function& f) { insert_before_terminator(f.blocks.front(), make_jump()); });
  expect_caught("calls", "predecessors must be the blocks that lead to it",
                [](Function& f) { f.blocks.back().predecessors.clear(); });
  expect_caught("layout", "second successor must be the next block",
                [](Function& f) { block_with(f, Opcode::Branch).successors[1] = kEntryBlock; });
}

TEST(Verifier, CanonicalForm) {
  const auto redirect = [](int from, int side, int to) {
    return [=](Function& f) {
      f.blocks[static_cast<BlockId>(from)].successors.at(side) = static_cast<BlockId>(to);
      compute_predecessors(f);
    };
  };
  expect_caught("canonicalise", "no edge may lead to the entry", redirect(2, 0, 0));
  expect_caught("canonicalise", "reached from an earlier one", redirect(0, 0, 2));
  expect_caught("canonicalise", "from one latch", redirect(2, 0, 1));
  expect_caught("canonicalise", "must have no other predecessor", redirect(2, 0, 3));
}

TEST(Verifier, Ssa) {
  expect_caught("ssa", "only one definition", [](Function& f) { add_write(f, first(f, Opcode::Xor).results[0]); });
  expect_caught("fold", "must have a definition",
                [](Function& f) { first(f, Opcode::Xor).sources[0] = f.new_value(Width::Word); });
  // From one side of a branch to its join, within one instruction, and along the wrong edge of a phi.
  expect_caught("unroll", "in L2, must dominate",
                [](Function& f) { first(f, Opcode::Store).sources[1] = first(f, Opcode::Xor).results[0]; });
  expect_caught("schedule", "must dominate",
                [](Function& f) { first(f, Opcode::Xor).sources[0] = first(f, Opcode::Xor).results[0]; });
  expect_caught("sink", "must dominate", [](Function& f) { std::ranges::reverse(first(f, Opcode::Phi).sources); });
  expect_caught("narrow", "a source for each of the block's 2 predecessors",
                [](Function& f) { first(f, Opcode::Phi).sources.pop_back(); });
  expect_caught("promote", "a phi must stand ahead", [](Function& f) {
    std::vector<Instruction>& code = block_with(f, Opcode::Phi).instructions;
    code.insert(code.begin(), make_instruction({Opcode::Fence}, {}, {}));
  });
  expect_caught("leave-ssa", "no phi outside SSA", [](Function& f) { first(f, Opcode::Xor).opcode = Opcode::Phi; });
}

TEST(Verifier, Operands) {
  expect_caught("division", "'xor' must have the operands T:TT",
                [](Function& f) { first(f, Opcode::Xor).sources.pop_back(); });
  expect_caught("division", "must name something that exists", [](Function& f) { f.values.clear(); });
  expect_caught("offsets", "the width of its value",
                [](Function& f) { first(f, Opcode::Xor).results[0].width = Width::Pair; });
  expect_caught("symbols", "replaced by addresses",
                [](Function& f) { first(f, Opcode::Xor).sources[1] = Operand::variable(0, Width::Word); });
  expect_caught("select", "split into two words",
                [](Function& f) { first(f, Opcode::Store).sources[0].set_high(kNoValue); });
  expect_caught("predicate", "only a guarded instruction may keep",
                [](Function& f) { first(f, Opcode::Xor).kept = {Operand::immediate(0)}; });
  expect_caught("leave-ssa", "keep its own old value", [](Function& f) {
    first(f, Opcode::Xor).guard = Operand::boolean(true);
    first(f, Opcode::Xor).kept = {Operand::immediate(0)};
  });
}

TEST(Verifier, BanksAndLegalOperands) {
  const auto move_result = [](Opcode opcode, Bank bank) {
    return [=](Function& f) { value_of(f, first(f, opcode).results[0].value()).bank = bank; };
  };
  expect_caught("uniformity", "must read only scalars", move_result(Opcode::Xor, Bank::Scalar));
  expect_caught("uniformity", "a predicate must be in bank p or s", move_result(Opcode::Compare, Bank::Vector));
  expect_caught("banks", "may read an AGPR", move_result(Opcode::Add, Bank::Accumulator));
  expect_caught("banks", "marked as a tuple", [](Function& f) { first(f, Opcode::Store).sources[2].joined = false; });
  expect_caught("banks", "all in vector registers",
                [](Function& f) { first(f, Opcode::Store).sources[1] = first(f, Opcode::Mul).results[0]; });
  expect_caught("remat", "only 1 scalars or constants",
                [](Function& f) { first(f, Opcode::Xor).sources[0] = first(f, Opcode::Mul).sources[0]; });
}

TEST(Verifier, Registers) {
  expect_caught("convention", "no physical register",
                [](Function& f) { add_write(f, Operand::physical(Bank::Vector, 0)); });
  for (const auto& [pass, bank] : {std::pair{"predicates", Bank::Predicate},
                                   {"agprs", Bank::Accumulator},
                                   {"assign", Bank::Vector},
                                   {"convergence", Bank::Convergence},
                                   {"scalars", Bank::Scalar}})
    expect_caught(pass, "must have been given a register",
                  [left = bank](Function& f) { add_write(f, new_value_in(f, left)); });
  expect_caught("vector-slots", "spill slot", [](Function& f) { add_write(f, new_value_in(f, Bank::Vector, true)); });
  expect_caught("scalar-slots", "spill slot", [](Function& f) { add_write(f, new_value_in(f, Bank::Scalar, true)); });
  EXPECT_EQ(error_with_bug("assign", [](Function& f) { add_write(f, Operand::physical(Bank::Vector, 23)); }), "");
  expect_caught("assign", "only 24 registers of bank v",
                [](Function& f) { add_write(f, Operand::physical(Bank::Vector, 24)); });
  expect_caught("spill", "at most 24 vector values may be live", [](Function& f) {
    for (int i = 0; i < 24; ++i) {
      const Operand extra = f.new_value(Width::Word);
      add_write(f, extra);
      insert_before_terminator(f.blocks.back(), make_copy(extra, extra));
    }
  });
}

TEST(Verifier, Masks) {
  expect_caught("vector-slots", "nothing may touch EXEC",
                [](Function& f) { first(f, Opcode::Branch).sources[0] = Operand::exec(); });
  expect_caught("masks", "must have been lowered", [](Function& f) { block_with(f, Opcode::Branch).diverges = true; });
  expect_caught("masks", "a mask must be in", [](Function& f) {
    first(f, Opcode::Resume).sources[0] = Operand::physical(Bank::Vector, 0, Width::Pair);
  });
  expect_caught("waits", "only mov reads a special register",
                [](Function& f) { first(f, Opcode::Xor).sources[0] = Operand::of(Special::Lane); });
}

// Such code has its form, so only the checker can tell.
TEST(Checker, CatchesTheWrongRegister) {
  EXPECT_THAT(error_with_bug("finish", [](Function& f) { ++first(f, Opcode::Xor).sources[0].index; }),
              HasSubstr("the allocation of 'k' is wrong at `"));
}

TEST(Requirements, AreTheUsersErrors) {
  Target plain = guarded_gpu();
  plain.traits.named_barriers = false;
  EXPECT_THAT(error_of<InputError>([&] { require_compilable(parse("barrier_arrive 1, 32"), plain); }),
              HasSubstr("needs named barriers"));
  Program program = parse("function f(x: u32) {\n}\nkernel k() {\ncall f, 1\n}");
  first(program.functions[1], Opcode::Call).sources.pop_back();
  EXPECT_THAT(error_of<InputError>([&] { require_compilable(program, plain); }), HasSubstr("it takes (b32), not ()"));
}

TEST(Passes, KeepTheReleasedNamesInOrder) {
  auto from = kPassNames.begin();
  for (const std::string_view name : {"ssa", "simplify", "predicate", "unroll", "select", "banks", "sink", "remat",
                                      "schedule", "leave-ssa", "coalesce", "spill", "assign", "masks", "finish"}) {
    from = std::find(from, kPassNames.end(), name);
    ASSERT_NE(from, kPassNames.end()) << name;
  }
  EXPECT_EQ(std::set(kPassNames.begin(), kPassNames.end()).size(), kPassNames.size());
}

TEST(Passes, AreAllInTheManual) {
  const std::string manual = read_text_file(GPUSIM_SOURCE_DIR "/docs/design/passes.md");
  std::size_t from = 0;
  for (const std::string_view name : kPassNames) {
    from = manual.find("\n| `" + std::string(name) + "` |", from);
    ASSERT_NE(from, std::string::npos) << name;
  }
}

TEST(Passes, OneThatIsSwitchedOffIsStillShown) {
  std::set<std::string_view> seen;
  const PassObserver note = [&](std::string_view pass, const Program&, const Function&) { seen.insert(pass); };
  compile(parse("barrier"), guarded_gpu(), {.overrides = {.switches = {{"sinking", false}}}, .after_pass = note});
  EXPECT_TRUE(seen.contains("sink"));
  EXPECT_FALSE(seen.contains("waits"));
}

}  // namespace
}  // namespace gpusim::isa::testing
