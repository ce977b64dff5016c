// The analyses, on graphs small enough to work out by hand.
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "isa/analysis/call_order.hpp"
#include "isa/analysis/graph.hpp"
#include "isa/analysis/lane_flow.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/analysis/uniformity.hpp"
#include "isa/opt/control_flow.hpp"
#include "tests/isa/snapshot.hpp"

namespace gpusim::isa::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

BlockId block(int index) { return static_cast<BlockId>(index); }

// A function of empty blocks with these successors.
Function graph(const std::vector<std::vector<int>>& successors) {
  Function function;
  for (const std::vector<int>& targets : successors) {
    Block& made = function.blocks[function.new_block()];
    for (const int target : targets) made.successors.push_back(block(target));
    const Opcode last = targets.empty() ? Opcode::End : targets.size() == 1 ? Opcode::Jump : Opcode::Branch;
    made.instructions = {make_instruction({Opcode::Fence}, {}, {}), make_instruction({last}, {}, {})};
  }
  compute_predecessors(function);
  return function;
}

Function diamond() { return graph({{1, 2}, {3}, {3}, {}}); }
// The outer loop is blocks 1 to 5, and the inner one 2 and 3.
Function nested_loops() { return graph({{1}, {2}, {3, 4}, {2}, {5, 6}, {1}, {}}); }

template <class Items>
auto listed(const Items& items) {
  return std::vector(items.begin(), items.end());
}

std::vector<std::string> names_of(const Function& function, const LiveSet& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const ValueId value : values) names.push_back(value_of(function, value).name);
  return names;
}

TEST(Loops, NestByTheirBlocks) {
  const Function function = nested_loops();
  const Loops loops(function);
  ASSERT_EQ(loops.all().size(), 2U);
  const Loop& outer = loops.all()[0];
  const Loop& inner = loops.all()[1];
  EXPECT_EQ(std::pair(outer.header, outer.latch), std::pair(block(1), block(5)));
  EXPECT_EQ(std::pair(inner.header, inner.latch), std::pair(block(2), block(3)));
  EXPECT_EQ(inner.parent, &outer);
  EXPECT_EQ(inner.preheader(), block(1));
  std::vector<int> depths;
  for (const BlockId id : function.blocks.ids()) depths.push_back(loops.depth(id));
  EXPECT_THAT(depths, ElementsAre(0, 1, 2, 2, 1, 1, 0));
  EXPECT_EQ(loops.exits(block(2), block(3)), 0);
  EXPECT_EQ(loops.exits(block(2), block(4)), 1);
  EXPECT_EQ(loops.exits(block(2), block(6)), 2);
}

TEST(Loops, GuessEightIterationsAndEvenOdds) {
  const auto frequencies = [](const Function& function) {
    const Loops loops(function);
    std::vector<double> all;
    for (const BlockId id : function.blocks.ids()) all.push_back(loops.frequency(id));
    return all;
  };
  EXPECT_THAT(frequencies(nested_loops()), ElementsAre(1, 8, 64, 64, 8, 8, 1));
  EXPECT_THAT(frequencies(diamond()), ElementsAre(1, 0.5, 0.5, 1));
}

TEST(Dominators, OfAJoinAndOfLoopExits) {
  const Dominators of_diamond(diamond());
  EXPECT_EQ(of_diamond.parent(block(3)), block(0));
  EXPECT_EQ(of_diamond.common(block(1), block(2)), block(0));
  const Dominators of_loops(nested_loops());
  EXPECT_EQ(of_loops.parent(block(2)), block(1));
  EXPECT_EQ(of_loops.parent(block(6)), block(4));
  EXPECT_EQ(of_loops.common(block(3), block(5)), block(2));
}

TEST(Dominators, AreFoundFarUpAChainOfDiamonds) {
  std::string text = "p = load.shared.u32 [0]\n";
  for (int i = 0; i < 20; ++i) text += "if cmp.eq.u32 p, 0 {\n barrier\n } else {\n barrier\n }\n";
  const Function function = after("canonicalise", text + "barrier").function();
  ASSERT_EQ(function.blocks.size(), 61);
  const Dominators dominators(function);
  // Every third block is a fork, and dominates all that follow it.
  for (std::uint32_t late = 1; late < 61; ++late) {
    for (std::uint32_t early = 0; early < late; ++early)
      EXPECT_EQ(dominators.common(block(early), block(late)), block(early / 3 * 3)) << early << " " << late;
  }
}

TEST(StrongComponents, ComeInTopologicalOrder) {
  const NodeLists components = strong_components({4, {{0, 3}, {2, 3}, {2, 1}, {3, 2}}});
  ASSERT_EQ(components.size(), 3U);
  EXPECT_THAT(listed(components[0]), ElementsAre(0));
  EXPECT_THAT(listed(components[1]), ElementsAre(2, 3));
  EXPECT_THAT(listed(components[2]), ElementsAre(1));
}

TEST(LaneFlow, LanesWaitAtTheLaterSideAndThenAtTheJoin) {
  const LaneFlow flow = analyse_lane_flow(diamond(), {true, false, false, false});
  EXPECT_EQ(flow.waiting, (BlockMap<Frontier>{{}, {block(2)}, {block(3)}, {}}));
  EXPECT_EQ(flow.resumes, (BlockMap<bool>{false, false, true, true}));
}

TEST(LaneFlow, AUniformBranchParksNothing) {
  const LaneFlow flow = analyse_lane_flow(diamond(), BlockMap<bool>(4));
  EXPECT_EQ(flow.waiting, BlockMap<Frontier>(4));
  EXPECT_EQ(flow.resumes, BlockMap<bool>(4));
}

TEST(LaneFlow, LanesThatLeftALoopWaitThroughItsHeader) {
  const LaneFlow flow = analyse_lane_flow(graph({{1}, {2, 3}, {1}, {}}), {false, true, false, false});
  EXPECT_EQ(flow.waiting, (BlockMap<Frontier>{{}, {block(3)}, {block(3)}, {}}));
}

constexpr std::string_view kCountingLoop = R"(
    bound = mov.u32 %lane
    later = mov.u32 %block.x
    i = mov.u32 0
top:
    i = add.u32 i, 1
    again = cmp.lt.u32 i, bound
    branch again, top
    last = add.u32 i, later
    store.shared.u32 [0], last)";

TEST(Liveness, ReachesRoundALoop) {
  const Function function = after("canonicalise", kCountingLoop).function();
  const Liveness liveness = compute_liveness(function, any_value);
  EXPECT_THAT(liveness.in[kEntryBlock], IsEmpty());
  EXPECT_THAT(names_of(function, liveness.in[block(1)]), ElementsAre("bound", "later", "i"));
  EXPECT_THAT(names_of(function, liveness.out[block(2)]), ElementsAre("bound", "later", "i"));
  EXPECT_THAT(names_of(function, liveness.in[block(3)]), ElementsAre("later", "i"));
}

TEST(Liveness, APhiReadsAtTheEndOfItsPredecessor) {
  const Function function = after("ssa", kCountingLoop).function();
  const Liveness liveness = compute_liveness(function, any_value);
  EXPECT_THAT(names_of(function, liveness.out[kEntryBlock]), ElementsAre("bound", "later", "i"));
  EXPECT_THAT(names_of(function, liveness.in[block(1)]), ElementsAre("bound", "later"));
}

TEST(Liveness, PressureCountsAResultThatNothingReads) {
  const Function function = after("canonicalise", R"(
      a = mov.u32 1
      unread = mov.u32 2
      b = add.u32 a, a
      store.shared.u32 [a], b)")
                                .function();
  EXPECT_THAT(listed(compute_pressure(function, compute_liveness(function, any_value))[kEntryBlock]),
              ElementsAre(0, 1, 2, 2, 0, 0));
}

TEST(Uniformity, FollowsDataAndControl) {
  const Function function = after("ssa", R"(
      lane = mov.u32 %lane
      index = mov.u32 %block.x
      doubled = add.u32 index, index
      mixed = add.u32 index, lane
      by_lane = mov.u32 1
      by_block = mov.u32 1
      is_first = cmp.eq.u32 lane, 0
      votes = ballot is_first
      if is_first {
          by_lane = mov.u32 2
      }
      if cmp.eq.u32 index, 0 {
          by_block = mov.u32 2
      }
      store.shared.u32 [by_lane], by_block)")
                                .function();
  const Loops loops(function);
  const Uniformity found = analyse_uniformity(function, loops, 32, true);
  for (const char* name : {"lane", "mixed", "by_lane"}) EXPECT_TRUE(found.varies[value_named(function, name)]) << name;
  for (const char* name : {"doubled", "votes", "by_block"})
    EXPECT_FALSE(found.varies[value_named(function, name)]) << name;
  EXPECT_EQ(std::ranges::count(std::vector(found.flow.diverges.begin(), found.flow.diverges.end()), true), 1);
  // A 64-lane wave holds two warps, each with a ballot of its own.
  EXPECT_TRUE(analyse_uniformity(function, loops, 64, true).varies[value_named(function, "votes")]);
  EXPECT_TRUE(analyse_uniformity(function, loops, 32, false).varies[value_named(function, "doubled")]);
}

TEST(Uniformity, ACounterVariesOnlyAfterADivergentLoop) {
  const Function function = after("ssa", kCountingLoop).function();
  const Uniformity found = analyse_uniformity(function, Loops(function), 32, true);
  EXPECT_FALSE(found.varies[value_named(function, "i")]);
  EXPECT_TRUE(found.varies[value_named(function, "last")]);
}

TEST(CallOrder, PutsCalleesFirstAndKnowsWhoNeedsTheStandardConvention) {
  const Program program = parse(R"(
      function leaf() {
      }
      function again() {
          call again
          call leaf
      }
      function pointed_at() {
      }
      kernel k() {
          call again
          f = mov.u64 &pointed_at
          call f
      })");
  EXPECT_THAT(find_recursive(program), ElementsAre(false, true, false, false));
  EXPECT_THAT(find_internal_functions(program), ElementsAre(true, false, false, false));
  EXPECT_THAT(bottom_up_order(program), ElementsAre(0, 1, 2, 3));
}

}  // namespace
}  // namespace gpusim::isa::testing
