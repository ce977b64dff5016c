#include "sim/exec/convergence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/exec/execution.hpp"
#include "sim/exec/faults.hpp"
#include "sim/exec/lanes.hpp"
#include "sim/exec/meeting.hpp"

namespace gpusim::sim {
namespace {

using State = LaneGroup::State;
using Groups = std::vector<LaneGroup>;

LaneGroup& suspend(Wave& wave, LaneMask lanes, std::uint32_t pc, State state) {
  wave.exec &= ~lanes;
  return wave.divergence.groups.emplace_back(
      LaneGroup{lanes, pc, state, 0, {}, wave.frame, wave.stack_top, wave.calls, {}});
}

template <class Test>
LaneMask lanes_of(const Groups& groups, const Test& test) {
  LaneMask lanes = 0;
  for (const LaneGroup& group : groups) lanes |= test(group) ? group.lanes : 0;
  return lanes;
}

LaneMask awaited_by(const Wave& wave, const LaneGroup& group) {
  return wave.alive &
         (group.state == State::Rejoining ? wave.word(group.mask, first_lane(group.lanes)) : group.members);
}

// A recursive function uses one convergence register at every depth, so the masks tell the depths apart.
bool wait_together(const Wave& wave, const LaneGroup& a, const LaneGroup& b) {
  if ((a.state == State::Rejoining) != (b.state == State::Rejoining) || b.state < State::Rejoining) return false;
  const bool share_code = a.state >= State::Collective || b.state >= State::Collective;
  return (!share_code || a.state == b.state) && a.mask.offset == b.mask.offset &&
         awaited_by(wave, a) == awaited_by(wave, b);
}

bool at_one_place(const LaneGroup& a, const LaneGroup& b) {
  return a.pc == b.pc && std::ranges::equal(a.calls, b.calls, {}, &CallFrame::return_pc, &CallFrame::return_pc);
}

// Lanes that are released together become one group if they are at one place, or are to run one piece of code.
void add_released(const Wave& wave, LaneGroup group, std::size_t first_of_set, Groups& released) {
  const bool shares_code = group.state >= State::Collective;
  if (shares_code) {
    const std::uint32_t own = group.state == State::AtBarrier ? group.pc + 1 : wave.ops[group.pc - 1].target;
    group.continuations = {{group.lanes, own}};
  }
  const auto first = released.begin() + static_cast<std::ptrdiff_t>(group.state == State::Syncing ? 0 : first_of_set);
  const auto same = std::find_if(first, released.end(), [&](const LaneGroup& other) {
    return other.state == group.state && (shares_code || at_one_place(other, group));
  });
  if (same == released.end()) return released.push_back(std::move(group));
  same->lanes |= group.lanes;
  if (!shares_code) return;
  const auto known = std::ranges::find(same->continuations, group.continuations[0].pc, &Continuation::pc);
  if (known == same->continuations.end()) return same->continuations.push_back(group.continuations[0]);
  known->lanes |= group.lanes;
}

void trade_if_apart(Wave& wave, LaneMask lanes) {
  std::vector<const LaneGroup*> meeting;
  for (const LaneGroup& group : wave.divergence.groups) {
    if ((group.lanes & lanes) != 0) meeting.push_back(&group);
  }
  if (std::ranges::any_of(meeting, [&](const LaneGroup* one) { return !at_one_place(*one, *meeting.front()); }))
    trade_values(wave, meeting);
}

// Places in the order in which one lane would come to them: a call lies before the instruction that it returns to.
bool is_before(const LaneGroup& a, const LaneGroup& b) {
  for (std::size_t depth = 0;; ++depth) {
    const auto place = [&](const LaneGroup& group) {
      const bool is_here = depth == group.calls.size();
      return std::pair(is_here ? group.pc : group.calls[depth].return_pc, is_here);
    };
    if (place(a) != place(b) || place(a).second) return place(a) < place(b);
  }
}

// Moves the group at `index`, and those that wait together with it, to `released`.
void release(Wave& wave, std::size_t index, Groups& released) {
  Groups& groups = wave.divergence.groups;
  const LaneGroup head{groups[index].lanes, 0, groups[index].state, groups[index].members, groups[index].mask};
  const LaneMask awaited = awaited_by(wave, head);
  const LaneMask leaving = lanes_of(groups, [&](const LaneGroup& other) { return wait_together(wave, head, other); });
  if (head.state == State::Syncing) trade_if_apart(wave, leaving);
  const std::size_t first_of_set = released.size();
  for (LaneGroup& group : groups) {
    if ((group.lanes & leaving) != 0) add_released(wave, group, first_of_set, released);
  }
  std::erase_if(groups, [&](const LaneGroup& group) { return (group.lanes & leaving) != 0; });
  // Lanes that come later no longer wait for these.
  for_each_half(head.state == State::Rejoining ? awaited : 0, [&](int half, Word lanes) {
    Word* masks = wave.row(head.mask, half);
    for (int lane = 0; lane < kWarpLanes; ++lane) masks[lane] &= ~(lane_selector(lanes, lane) & half_of(leaving, 0));
  });
}

void make_ready(Groups& released, Groups& groups) {
  for (LaneGroup& group : released) {
    group.state = State::Ready;
    groups.push_back(std::move(group));
  }
}

void release_complete_waits(Wave& wave) {
  Groups& groups = wave.divergence.groups;
  const LaneMask yielded = lanes_of(groups, [](const LaneGroup& group) { return group.state == State::Yielded; });
  const LaneMask ready = lanes_of(groups, [](const LaneGroup& group) { return group.state == State::Ready; });
  Groups released;
  for (std::size_t index = 0; index < groups.size();) {
    const LaneGroup& group = groups[index];
    const auto missing = [&] {
      const LaneMask arrived =
          lanes_of(groups, [&](const LaneGroup& other) { return wait_together(wave, group, other); });
      return awaited_by(wave, group) & ~arrived & ~(group.state == State::Rejoining ? yielded : 0);
    };
    // The test for ready lanes spares the search while the groups that left a loop arrive one by one.
    if (group.state >= State::Rejoining && (awaited_by(wave, group) & ready) == 0 && missing() == 0) {
      release(wave, index, released);
    } else {
      ++index;
    }
  }
  make_ready(released, groups);
}

Groups::iterator last_in_state(Groups& groups, State state) {
  const auto found = std::ranges::find(groups.rbegin(), groups.rend(), state, &LaneGroup::state);
  return found == groups.rend() ? groups.end() : std::prev(found.base());
}

// The built-in compiler's lanes come together because none runs ahead of the others.
Groups::iterator earliest_ready(Groups& groups) {
  auto earliest = last_in_state(groups, State::Ready);
  for (auto group = groups.begin(); group != groups.end(); ++group) {
    if (group->state == State::Ready && is_before(*group, *earliest)) earliest = group;
  }
  return earliest;
}

[[noreturn]] void refuse_stuck_lanes(Wave& wave) {
  const LaneGroup& stuck = wave.divergence.groups.front();
  const LaneMask absent = awaited_by(wave, stuck) & ~stuck.lanes;
  wave.pc = stuck.state == State::AtBarrier ? stuck.pc + 1 : stuck.pc;
  throw Deadlock(blame_instruction(wave, fmt::format("deadlock: in warp {} of {}, {} wait here for {}, which wait "
                                                     "elsewhere, or with another member mask",
                                                     wave.index, describe_block(*wave.block),
                                                     describe_lanes(stuck.lanes), describe_lanes(absent))),
                 false);
}

}  // namespace

LaneMask lanes_in_groups(const Wave& wave) {
  return lanes_of(wave.divergence.groups, [](const LaneGroup&) { return true; });
}

void split_off(Wave& wave, LaneMask lanes, std::uint32_t pc) { suspend(wave, lanes, pc, State::Ready); }

void switch_group(Wave& wave) {
  Groups& groups = wave.divergence.groups;
  release_complete_waits(wave);
  auto next = wave.block->execution().program().imported ? last_in_state(groups, State::Ready) : earliest_ready(groups);
  if (next == groups.end()) next = std::ranges::find(groups, State::Yielded, &LaneGroup::state);
  if (next == groups.end()) {
    // A rejoin does not wait for lanes that are blocked at a sync, which may well be waiting for it.
    const auto rejoining = last_in_state(groups, State::Rejoining);
    if (rejoining == groups.end()) refuse_stuck_lanes(wave);
    Groups released;
    release(wave, rejoining - groups.begin(), released);
    make_ready(released, groups);
    next = std::prev(groups.end());
  }
  wave.exec = next->lanes;
  wave.pc = next->pc;
  wave.frame = next->frame;
  wave.stack_top = next->stack_top;
  wave.calls = std::move(next->calls);
  wave.divergence.continuations = std::move(next->continuations);
  groups.erase(next);
}

void rejoin(Wave& wave, RowRef mask) {
  if (!is_diverged(wave) || (wave.word(mask, first_lane(wave.exec)) & wave.alive & ~wave.exec) == 0) return;
  suspend(wave, wave.exec, wave.pc, State::Rejoining).mask = mask;
  switch_group(wave);
}

void converge(Wave& wave) {
  if (!is_diverged(wave)) return;
  Groups& groups = wave.divergence.groups;
  const std::uint32_t behind = wave.pc;
  LaneGroup own = std::move(suspend(wave, wave.exec, behind, State::Ready));
  groups.pop_back();
  // Those that are about to execute this instruction need not.
  for (LaneGroup& group : groups) {
    if (group.state != State::Ready || group.pc + 1 < behind || group.pc > behind) continue;
    own.pc = group.pc;
    if (at_one_place(own, group)) own.lanes |= std::exchange(group.lanes, 0);
  }
  own.pc = behind;
  std::erase_if(groups, [](const LaneGroup& group) { return group.lanes == 0; });
  groups.push_back(std::move(own));
  switch_group(wave);
}

void leave_convergence(Wave& wave, LaneMask lanes, RowRef mask) {
  const std::uint32_t members = wave.word(mask, first_lane(lanes));
  for_each_lane(members & ~lanes, [&](int lane) {
    if (wave.word(mask, lane) == members) wave.word(mask, lane) &= ~static_cast<std::uint32_t>(lanes);
  });
  for_each_lane(lanes, [&](int lane) { wave.word(mask, lane) = 0; });
}

void yield_lanes(Wave& wave) {
  if (!is_diverged(wave)) return;
  suspend(wave, wave.exec, wave.pc, State::Yielded);
  switch_group(wave);
}

bool has_runnable_group(const Wave& wave) {
  return std::ranges::any_of(wave.divergence.groups,
                             [](const LaneGroup& group) { return group.state <= State::Yielded; });
}

void let_ready_groups_run(Wave& wave) {
  Groups& groups = wave.divergence.groups;
  if (last_in_state(groups, State::Ready) == groups.end()) return;
  suspend(wave, wave.exec, wave.pc, State::Ready);
  std::rotate(groups.begin(), std::prev(groups.end()), groups.end());
  switch_group(wave);
}

void sync_lanes(Wave& wave, RowRef members, State state) {
  const LaneMask active = wave.exec;
  while (wave.exec != 0) {
    const std::uint32_t mask = wave.word(members, first_lane(wave.exec));
    LaneMask same = 0;
    for_each_lane(wave.exec, [&](int lane) { same |= wave.word(members, lane) == mask ? LaneMask{1} << lane : 0; });
    if (same == active && (mask & lanes_in_groups(wave)) == 0) return;
    suspend(wave, same, wave.pc, state).members = mask;
  }
  if (active != 0) switch_group(wave);
}

void end_collective(Wave& wave) {
  for (const Continuation& own : std::exchange(wave.divergence.continuations, {})) {
    if (own.pc != wave.pc) split_off(wave, own.lanes, own.pc);
  }
}

void gather_for_barrier(Wave& wave) {
  const LaneMask members = wave.exec | lanes_in_groups(wave);
  suspend(wave, wave.exec, wave.pc - 1, State::AtBarrier).members = members;
  switch_group(wave);
}

void part_after_barrier(Wave& wave) {
  std::vector<Continuation>& continuations = wave.divergence.continuations;
  if (continuations.empty()) return;
  // Within a collective, each group goes on in its own copy, which may take the barrier's result into another register.
  const std::uint32_t left = continuations.front().pc - wave.pc;
  const auto has_copy = [&](const Continuation& own) {
    if (own.pc <= left) return false;
    const isa::Opcode opcode = wave.ops[own.pc - left - 1].operation.opcode;
    return is_barrier(opcode) || is_cluster_barrier(opcode);
  };
  if (!std::ranges::all_of(continuations, has_copy)) return;
  for (Continuation& own : continuations) own.pc -= left;
  end_collective(wave);
}

}  // namespace gpusim::sim
