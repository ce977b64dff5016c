#include "sim/exec/meeting.hpp"

#include <algorithm>
#include <array>

#include "sim/exec/convergence.hpp"
#include "sim/exec/faults.hpp"
#include "sim/exec/lanes.hpp"
#include "sim/exec/ops/cross_lane.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

LaneMask members_named(const Op& op, const Wave& wave, LaneMask here, int first) {
  if (is_barrier(op.operation.opcode)) return LaneMask{kWholeWarp} << first;
  std::uint32_t members = 0;
  for_each_lane(here,
                [&](int lane) { members |= wave.word(op.sources[isa::members_source(op.operation.opcode)], lane); });
  return LaneMask{members} << first;
}

// Naming a lane that never comes is only undefined, and common, so the fault waits for the second side.
[[gnu::noinline]] void require_members_together(const Op& op, Wave& wave, int half, std::uint32_t mask) {
  const int first = half * kWarpLanes;
  const LaneMask here = LaneMask{mask} << first;
  const LaneMask members = members_named(op, wave, here, first);
  const LaneMask absent = members & ~here & ~lanes_in_groups(wave);
  LoneLanes& lone = wave.lone;
  if ((absent & (wave.alive | lone.lanes)) == 0) {
    lone = {lone.lanes & ~members, lone.missed & ~members};
    return;
  }
  const LaneMask read = op.operation.opcode == Opcode::Shuffle ? lanes_shuffled_from(op, wave, here) : members;
  const bool is_other_side = (here & lone.lanes) == 0 && (absent & lone.lanes) != 0;
  if (is_other_side && ((here & lone.missed) | (read & absent & lone.lanes)) != 0) {
    fault(wave, first_lane(here),
          "meets lanes on the other side of a branch, or in another turn of a loop, but this GPU's lanes share one "
          "program counter. Choose the value inside the branch, and let the lanes meet once after it");
  }
  lone = {lone.lanes | here, lone.missed | (read & absent)};
}

// The rows of a wave that exists only to hold the operands of all groups.
constexpr std::uint32_t kSourceRows = 8, kResultRows = 3;
constexpr RowRef scratch_row(std::size_t row) { return {static_cast<std::uint32_t>(row * kWarpLanes), Area::PerLane}; }

void gather_sources(const Wave& wave, const LaneGroup& group, const Wave& together) {
  const Op& op = wave.ops[group.pc];
  for (std::size_t index = 0; index < op.sources.size(); ++index) {
    const SourceRef& source = op.sources[index];
    const bool is_predicate = index == 0 && is_one_of(op.operation.opcode, {Opcode::Vote, Opcode::Ballot});
    const bool is_pair = index == 0 && bits_of(op.operation.type) == 64;
    for_each_lane(group.lanes, [&](int lane) {
      const std::uint32_t value = wave.word(source, lane);
      together.word(scratch_row(2 * index), lane) = is_predicate ? (value != 0 ? 1U : 0U) ^ source.flip : value;
      if (is_pair) together.word(scratch_row(2 * index + 1), lane) = wave.word(source.next(), lane);
    });
  }
}

}  // namespace

Step meet(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes != wave.alive || wave.lone.lanes != 0)
    for_each_half(lanes, [&](int half, std::uint32_t mask) { require_members_together(op, wave, half, mask); });
  const Step result = op.inner(op, wave, lanes);
  Divergence& divergence = wave.divergence;
  if ((divergence.answered & lanes) == 0) return result;
  for (std::size_t word = 0; word < op.outputs.size(); ++word) {
    for_each_lane(divergence.answered & lanes,
                  [&](int lane) { wave.word(op.outputs[word], lane) = divergence.answers[word].lanes[lane]; });
  }
  divergence.answered &= ~lanes;
  return result;
}

void trade_values(Wave& wave, std::span<const LaneGroup* const> groups) {
  std::array<Row, kSourceRows + kResultRows> rows{};
  Wave together;
  together.areas[0][static_cast<int>(Area::PerLane)] = rows.data()->lanes.data();
  const auto trades = [&](const LaneGroup* group) {
    return wave.ops[group->pc].run == meet && !wave.ops[group->pc].outputs.empty();
  };
  for (const LaneGroup* group : groups) {
    if (!trades(group)) continue;
    gather_sources(wave, *group, together);
    together.exec = together.alive |= group->lanes;
  }
  wave.divergence.answers.resize(kResultRows);
  for (const LaneGroup* group : groups) {
    if (!trades(group)) continue;
    Op op = wave.ops[group->pc];
    for (std::size_t index = 0; index < op.sources.size(); ++index) op.sources[index] = {scratch_row(2 * index)};
    // A second result is a predicate, which follows a first of one word.
    op.results = {scratch_row(kSourceRows), scratch_row(kSourceRows + 1)};
    op.inner(op, together, together.exec);
    for (std::size_t word = 0; word < kResultRows; ++word) {
      for_each_lane(group->lanes, [&](int lane) {
        wave.divergence.answers[word].lanes[lane] = rows[kSourceRows + word].lanes[lane];
      });
    }
    wave.divergence.answered |= group->lanes;
  }
}

}  // namespace gpusim::sim
