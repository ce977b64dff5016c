#include "isa/analysis/lane_dependence.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "isa/analysis/lane_flow.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa {
namespace {

// More masks than this would mostly be spilled, and lanes that part need none.
constexpr std::size_t kMostMasks = 64;

// Instructions meet only those of their own kind.
Opcode meeting_kind(Opcode opcode) {
  return is_barrier(opcode) ? Opcode::Barrier : is_cluster_barrier(opcode) ? Opcode::ClusterArrive : opcode;
}

bool holds_whole_block(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return is_barrier(opcode) && instruction.guard.is_none() && instruction.sources.size() <= barrier_source(opcode) + 1;
}

// Such a wait is a loop in itself.
bool sleeps(const Instruction& instruction) {
  return instruction.opcode == Opcode::MbarrierWait && instruction.results.empty();
}

bool is_poll(const Instruction& instruction, bool calls_count) {
  if (instruction.opcode == Opcode::Call) return calls_count;
  if (is_one_of(instruction.opcode, {Opcode::MbarrierTest, Opcode::MbarrierWait})) return true;
  return !instruction.results.empty() && (is_atomic(instruction.opcode) || instruction.flags.has(Flag::Volatile));
}

bool branches_on_a_poll(const Function& function, const Loop& loop, bool calls_count) {
  std::unordered_set<ValueId> polled;
  bool branches = false;
  for (bool changed = true; changed && !branches;) {
    changed = false;
    for (const BlockId id : loop.blocks()) {
      for (const Instruction& instruction : function.blocks[id].instructions) {
        bool depends = is_poll(instruction, calls_count);
        for_each_read(instruction, [&](ValueId value) { depends |= polled.contains(value); });
        branches |= depends && instruction.opcode == Opcode::Branch;
        if (depends) for_each_written(instruction, [&](ValueId value) { changed |= polled.insert(value).second; });
      }
    }
  }
  return branches;
}

class LaneDependence {
 public:
  LaneDependence(const Function& function, LaneUse use)
      : function_(function), calls_count_(use.callees_involve_lanes), may_yield_(!use.counts_on_lockstep) {
    BlockMap<bool> diverges;
    for (const Block& block : function.blocks) diverges.push_back(block.diverges);
    flow_ = analyse_lane_flow(function, diverges);
  }

  bool needs_it() {
    for (const BlockId id : Prefetched(function_.blocks)) {
      if (flow_.waiting[id].size() > kMostMasks) return true;
      if (flow_.waiting[id].empty()) continue;
      for (const Instruction& instruction : function_.blocks[id].instructions) {
        if (may_meet(instruction) && waiting_lanes_may_meet(id, meeting_kind(instruction.opcode))) return true;
        if (may_yield_ && sleeps(instruction)) return true;
      }
    }
    if (may_yield_ && !function_.is_kernel && has_sleep()) return true;
    const Loops loops(function_);
    return may_yield_ && std::ranges::any_of(loops.all(), [&](const Loop& loop) {
             return keeps_lanes_waiting(loop) && branches_on_a_poll(function_, loop, calls_count_);
           });
  }

 private:
  bool has_sleep() const {
    return std::ranges::any_of(function_.blocks,
                               [](const Block& block) { return std::ranges::any_of(block.instructions, sleeps); });
  }

  bool is_counted_call(const Instruction& instruction) const {
    return calls_count_ && instruction.opcode == Opcode::Call;
  }
  bool may_meet(const Instruction& instruction) const {
    return meets_lanes(instruction) || is_counted_call(instruction);
  }

  bool waiting_lanes_may_meet(BlockId block, Opcode kind) {
    const auto [entry, is_new] = reaches_.try_emplace(kind);
    if (is_new) entry->second = blocks_that_reach(kind);
    const auto& reaches = entry->second;
    return std::ranges::any_of(flow_.waiting[block], [&](BlockId waiting) { return reaches[waiting]; });
  }

  // Whether lanes that start the block meet others before they leave it; nothing if they may leave it without.
  std::optional<bool> meets_within(const Block& block, Opcode kind) const {
    for (const Instruction& instruction : block.instructions) {
      // A caller may go on to anything.
      if (is_counted_call(instruction) || instruction.opcode == Opcode::Return) return true;
      if (meets_lanes(instruction) && (kind == Opcode::Call || kind == meeting_kind(instruction.opcode))) return true;
      if (holds_whole_block(instruction)) return kind == Opcode::Barrier;
    }
    return std::nullopt;
  }

  BlockMap<bool> blocks_that_reach(Opcode kind) const {
    BlockMap<bool> reaches(function_.blocks.size()), lets_through(function_.blocks.size());
    std::vector<BlockId> pending;
    for (const BlockId id : function_.blocks.ids()) {
      const std::optional<bool> meets = meets_within(function_.blocks[id], kind);
      lets_through[id] = !meets;
      reaches[id] = meets.value_or(false);
      if (reaches[id]) pending.push_back(id);
    }
    while (!pending.empty()) {
      const BlockId id = pending.back();
      pending.pop_back();
      for (const BlockId from : function_.blocks[id].predecessors) {
        if (!lets_through[from] || reaches[from]) continue;
        reaches[from] = true;
        pending.push_back(from);
      }
    }
    return reaches;
  }

  // In a function, the caller may have lanes waiting.
  bool keeps_lanes_waiting(const Loop& loop) const {
    return !function_.is_kernel || !flow_.waiting[loop.header].empty();
  }

  const Function& function_;
  bool calls_count_;
  bool may_yield_;
  LaneFlow flow_;
  std::map<Opcode, BlockMap<bool>> reaches_;  // by kind: whether lanes that start a block may come to one
};

}  // namespace

bool involves_other_lanes(const Function& function) {
  bool found = false;
  for_each_instruction(function, [&](const Instruction& one) { found |= meets_lanes(one) || is_poll(one, false); });
  return found;
}

bool counts_on_lockstep(const Function& function) {
  using enum Opcode;
  bool found = false;
  for_each_instruction(function, [&](const Instruction& one) {
    // A ballot of a constant only asks which lanes are active.
    found |= is_one_of(one.opcode, {Shuffle, Vote, Ballot, Match, Reduce}) && !meets_lanes(one) &&
             !(one.opcode == Ballot && one.sources[0].is_immediate());
  });
  return found;
}

bool needs_threads_apart(const Function& function, LaneUse use) { return LaneDependence(function, use).needs_it(); }

void mark_spinning_polls(Function& function, LaneUse use) {
  if (use.counts_on_lockstep) return;
  const Loops loops(function);
  for (const Loop& loop : loops.all()) {
    if (!branches_on_a_poll(function, loop, use.callees_involve_lanes)) continue;
    for (const BlockId id : loop.blocks()) {
      for (Instruction& instruction : function.blocks[id].instructions)
        instruction.may_spin = is_poll(instruction, use.callees_involve_lanes);
    }
  }
  for_each_instruction(function, [](Instruction& instruction) { instruction.may_spin |= sleeps(instruction); });
}

}  // namespace gpusim::isa
