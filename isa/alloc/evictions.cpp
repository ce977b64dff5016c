#include "isa/alloc/evictions.hpp"

#include <tuple>

#include "isa/alloc/demand.hpp"
#include "isa/alloc/next_use.hpp"
#include "isa/support/error.hpp"

namespace gpusim::isa {
namespace {

// The distance to a value's next use is multiplied by these, so that a value that is cheaper to evict goes sooner.
constexpr Distance kDirtyWeight = 2;
constexpr Distance kCleanWeight = 4;
constexpr Distance kCheapestWeight = 32;  // recomputed, or spilled in any case
// Loops are walked a second time only to this depth, since each level doubles the work inside it.
constexpr int kDeepestRetry = 4;

struct Resident {
  ValueId value;
  bool is_clean;  // its slot is up to date
};

// Sorted by value at the ends of blocks.
using Residents = std::vector<Resident>;

const Resident* find_in(const Residents& residents, ValueId value) {
  const auto found = std::ranges::lower_bound(residents, value, {}, &Resident::value);
  return found != residents.end() && found->value == value ? &*found : nullptr;
}

// Takes one block from the registers at its entry to those at its exit.
class BlockWalk {
 public:
  BlockWalk(const Function& function, const Stage& stage, const EvictionRules& rules, const Liveness& liveness,
            const NextUses& uses)
      : function_(function),
        stage_(stage),
        rules_(rules),
        liveness_(liveness),
        uses_(uses),
        next_(function, kNever),
        is_held_(function) {}

  Residents run(BlockId block, Residents entry, std::vector<Transfer>& transfers) {
    transfers_ = &transfers;
    transfers.clear();
    held_ = std::move(entry);
    for (const Resident& resident : held_) is_held_[resident.value] = true;
    const std::vector<Instruction>& instructions = function_.blocks[block].instructions;
    look_ahead(block);
    limit_ = stage_.limit_at(block);
    for (position_ = 0; position_ < instructions.size(); ++position_) {
      const Instruction& instruction = instructions[position_];
      limit_ = stage_.limit_after(instruction, limit_);
      step(demands_[position_], stage_.clobbered_by(instruction), stage_.temporaries_of(instruction));
    }
    for (const Resident& resident : held_) is_held_[resident.value] = false;
    for (const ValueId value : liveness_.out[block]) next_[value] = kNever;
    std::ranges::sort(held_, {}, &Resident::value);
    return std::move(held_);
  }

 private:
  // Stacks up, for each operand from the last to the first, when its value is read next.
  void look_ahead(BlockId block) {
    const std::vector<Instruction>& instructions = function_.blocks[block].instructions;
    uses_.at_exit(block, next_);
    demands_.resize(instructions.size());
    for (Distance at = std::ssize(instructions); at-- > 0;) {
      const Demand& demand = demands_[at] = demand_of(function_, instructions[at], stage_.bank);
      for (const Tuple& tuple : demand.written) {
        for (const ValueId value : tuple.values) ahead_.emplace_back(value, std::exchange(next_[value], kNever));
      }
      for (const Tuple& tuple : demand.read) {
        for (const ValueId value : tuple.values) ahead_.emplace_back(value, std::exchange(next_[value], at));
      }
    }
  }

  void advance(const std::vector<Tuple>& tuples) {
    for (const Tuple& tuple : tuples) {
      for (std::size_t i = 0; i < tuple.values.size(); ++i, ahead_.pop_back())
        next_[ahead_.back().first] = ahead_.back().second;
    }
  }

  void step(const Demand& demand, int clobbered, int temporaries) {
    if (holds_spilled_everywhere_) evict_spilled_everywhere();
    bring_in(demand);
    advance(demand.read);
    const auto is_kept = [&](ValueId value) { return std::ranges::count(demand.kept, value) != 0; };
    drop_dead(demand.read, is_kept);
    while (std::ssize(held_) + room_needed(demand, clobbered, temporaries) > limit_)
      must_evict([&](ValueId value) { return !is_kept(value); });
    advance(demand.written);
    for (const Tuple& tuple : demand.written) {
      for (const ValueId value : tuple.values) hold(value, false);
    }
    for (const ValueId value : demand.kept) std::ranges::find(held_, value, &Resident::value)->is_clean = false;
    for (const std::vector<Tuple>* tuples : {&demand.read, &demand.written})
      drop_dead(*tuples, [](ValueId) { return false; });
  }

  // Linear scan reloads for every use. Otherwise a later use in this block shares the reload, while there is room.
  void evict_spilled_everywhere() {
    const Distance last_kept = stage_.mechanisms.linear_scan ? position_ : std::ssize(demands_) - 1;
    while (
        evict_furthest([&](ValueId value) { return rules_.spilled_everywhere[value] && next_[value] > last_kept; })) {
    }
    holds_spilled_everywhere_ =
        std::ranges::any_of(held_, [&](const Resident& resident) { return rules_.spilled_everywhere[resident.value]; });
  }

  void bring_in(const Demand& demand) {
    std::vector<ValueId> missing;
    for (const Tuple& tuple : demand.read)
      std::ranges::copy_if(tuple.values, std::back_inserter(missing), [&](ValueId value) { return !is_held_[value]; });
    while (std::ssize(held_) + std::ssize(missing) > limit_)
      must_evict([&](ValueId value) { return !contains(demand.read, value); });
    for (const ValueId value : missing) {
      transfers_->push_back({position_, value, true});
      hold(value, true);
    }
  }

  // The free registers that the results need. A source tuple that stays live in part leaves gaps, which a wide result
  // cannot use.
  int room_needed(const Demand& demand, int clobbered, int temporaries) const {
    int words = 0;
    bool is_wide = false;
    for (const Tuple& tuple : demand.written) {
      words += static_cast<int>(tuple.values.size());
      is_wide |= tuple.values.size() > 1;
    }
    for (std::size_t i = 0; (is_wide || temporaries != 0) && i < demand.read.size(); ++i) {
      const std::vector<ValueId>& values = demand.read[i].values;
      const auto gaps = std::ranges::count_if(values, [&](ValueId value) { return !is_held_[value]; });
      if (gaps != std::ssize(values)) words += static_cast<int>(gaps);
    }
    return std::min(std::max(words + temporaries, clobbered), limit_);
  }

  void hold(ValueId value, bool is_clean) {
    held_.push_back({value, is_clean});
    is_held_[value] = true;
    holds_spilled_everywhere_ |= rules_.spilled_everywhere[value];
  }

  void release(Residents::iterator resident) {
    is_held_[resident->value] = false;
    *resident = held_.back();
    held_.pop_back();
  }

  template <class Keep>
  void drop_dead(const std::vector<Tuple>& tuples, const Keep& keep) {
    for (const Tuple& tuple : tuples) {
      for (const ValueId value : tuple.values) {
        if (is_held_[value] && next_[value] == kNever && !keep(value))
          release(std::ranges::find(held_, value, &Resident::value));
      }
    }
  }

  template <class May>
  bool evict_furthest(const May& may_go) {
    auto victim = held_.end();
    Distance furthest = -1;
    for (auto resident = held_.begin(); resident != held_.end(); ++resident) {
      const bool is_cheapest = rules_.recomputable[resident->value] || rules_.spilled_everywhere[resident->value];
      const Distance weight = is_cheapest ? kCheapestWeight : resident->is_clean ? kCleanWeight : kDirtyWeight;
      const Distance score = rules_.pinned[resident->value] ? 0 : (next_[resident->value] - position_) * weight;
      if (score <= furthest || !may_go(resident->value)) continue;
      victim = resident;
      furthest = score;
    }
    if (victim == held_.end()) return false;
    const ValueId partner = rules_.partners[victim->value];
    evict(victim);
    if (partner != kNoValue && is_held_[partner] && may_go(partner))
      evict(std::ranges::find(held_, partner, &Resident::value));
    return true;
  }

  void evict(Residents::iterator victim) {
    if (!victim->is_clean) transfers_->push_back({position_, victim->value, false});
    release(victim);
  }

  template <class May>
  void must_evict(const May& may_go) {
    if (!evict_furthest(may_go))
      throw InternalError("an instruction needs more registers than the budget that was checked");
  }

  const Function& function_;
  const Stage& stage_;
  const EvictionRules& rules_;
  const Liveness& liveness_;
  const NextUses& uses_;
  ValueMap<Distance> next_;
  ValueMap<bool> is_held_;
  Residents held_;
  int limit_ = 0;
  bool holds_spilled_everywhere_ = false;
  std::vector<Demand> demands_;
  std::vector<std::pair<ValueId, Distance>> ahead_;
  std::vector<Transfer>* transfers_ = nullptr;
  std::uint32_t position_ = 0;
};

// Chooses what each block finds in registers, and adds transfers on the edges that bring something else.
class Evictor {
 public:
  Evictor(const Function& function, const Stage& stage, const Loops& loops, const Liveness& liveness,
          const EvictionRules& rules)
      : function_(function),
        stage_(stage),
        loops_(loops),
        liveness_(liveness),
        rules_(rules),
        uses_(function, loops, liveness, stage.mechanisms.loop_weights),
        walk_(function, stage, rules, liveness, uses_),
        written_in_(function),
        peaks_(function.blocks.size()),
        entry_(function.blocks.size()),
        exit_(function.blocks.size()),
        transfers_(function.blocks.size()) {}

  BlockMap<std::vector<Transfer>> run() {
    measure_blocks();
    walk_range(kEntryBlock, function_.blocks.end_id());
    for (const BlockId block : function_.blocks.ids()) {
      const std::vector<BlockId>& predecessors = function_.blocks[block].predecessors;
      for (std::size_t i = 0; predecessors.size() > 1 && i < predecessors.size(); ++i)
        reconcile_edge(predecessors[i], block);
    }
    return std::move(transfers_);
  }

 private:
  void measure_blocks() {
    const BlockMap<std::vector<int>> pressure = stage_.pressure(function_, liveness_);
    for (const BlockId block : function_.blocks.ids()) {
      int& peak = peaks_[block] = pressure[block][0];
      std::size_t after = 0;
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        peak = std::max(peak, pressure[block][++after] + stage_.clobbered_by(instruction));
        for_each_written(instruction, [&](ValueId value) { written_in_[value].push_back(block); });
      }
    }
  }

  void walk_range(BlockId first, BlockId end) {
    for (BlockId block = first; block < end; block = next_block(block)) {
      const Loop* loop = loops_.headed_by(block);
      if (loop == nullptr) {
        walk(block, join_entry(block));
        continue;
      }
      walk_loop(*loop, loop_entry(*loop));
      // What one iteration leaves in registers is what the next is best started with.
      std::vector<ValueId> settled;
      for (const Resident& resident : exit_[loop->latch]) settled.push_back(resident.value);
      if (loop->depth <= kDeepestRetry && !std::ranges::equal(settled, entry_[block], {}, {}, &Resident::value))
        walk_loop(*loop, settled);
      block = loop->latch;
    }
  }

  void walk_loop(const Loop& loop, const std::vector<ValueId>& held) {
    walk(loop.header, held);
    walk_range(next_block(loop.header), next_block(loop.latch));
  }

  void walk(BlockId block, std::vector<ValueId> held) {
    std::ranges::sort(held);
    entry_[block].clear();
    for (const ValueId value : held) entry_[block].push_back({value, is_clean_at(block, value)});
    exit_[block] = walk_.run(block, entry_[block], transfers_[block]);
  }

  bool is_clean_at(BlockId block, ValueId value) const {
    return std::ranges::all_of(function_.blocks[block].predecessors, [&](BlockId from) {
      if (from >= block) {
        const auto write = std::ranges::lower_bound(written_in_[value], block);
        return write == written_in_[value].end() || *write > from;
      }
      const Resident* resident = find_in(exit_[from], value);
      return resident == nullptr || resident->is_clean;
    });
  }

  // A value stays if it is in a register on most incoming edges, by frequency.
  std::vector<ValueId> join_entry(BlockId block) const {
    std::vector<std::tuple<double, Distance, ValueId>> ranked;
    for (std::size_t i = 0; i < liveness_.in[block].size(); ++i) {
      const ValueId value = liveness_.in[block][i];
      double present = 0;
      double absent = 0;
      for (const BlockId from : function_.blocks[block].predecessors)
        (find_in(exit_[from], value) != nullptr ? present : absent) += loops_.frequency(from);
      if (rules_.pinned[value] && present != 0) {
        ranked.emplace_back(-1, 0, value);
      } else if (absent == 0 || (present > absent && !rules_.spilled_everywhere[value])) {
        ranked.emplace_back(absent, uses_.at_entry(block)[i], value);
      }
    }
    std::ranges::sort(ranked);
    std::vector<ValueId> held;
    for (std::size_t i = 0; i < ranked.size() && std::ssize(held) < stage_.limit_at(block); ++i)
      held.push_back(std::get<ValueId>(ranked[i]));
    return held;
  }

  // What the loop reads comes first. A value that only passes through stays if the loop never needs its register.
  std::vector<ValueId> loop_entry(const Loop& loop) const {
    std::vector<std::pair<Distance, ValueId>> ranked;
    for (std::size_t i = 0; i < liveness_.in[loop.header].size(); ++i) {
      const ValueId value = liveness_.in[loop.header][i];
      ranked.emplace_back(rules_.pinned[value] ? -1 : uses_.at_entry(loop.header)[i], value);
    }
    std::ranges::sort(ranked);
    const auto passing = std::ranges::count_if(ranked, [](const auto& entry) { return entry.first >= kLoopExit; });
    int peak = 0;
    for (const BlockId block : loop.blocks()) peak = std::max(peak, peaks_[block]);
    auto spare = stage_.limit_at(loop.header) - (peak - passing);
    std::vector<ValueId> held;
    for (const auto& [distance, value] : ranked) {
      if (rules_.spilled_everywhere[value] || std::ssize(held) == stage_.limit_at(loop.header)) continue;
      if (distance < kLoopExit || (find_in(exit_[loop.preheader()], value) != nullptr && spare-- > 0))
        held.push_back(value);
    }
    return held;
  }

  void reconcile_edge(BlockId from, BlockId to) {
    const auto position = static_cast<std::uint32_t>(function_.blocks[from].instructions.size() - 1);
    for (const Resident& resident : exit_[from]) {
      const Resident* wanted = find_in(entry_[to], resident.value);
      if (!resident.is_clean && (wanted == nullptr || wanted->is_clean))
        transfers_[from].push_back({position, resident.value, false});
    }
    for (const Resident& wanted : entry_[to]) {
      if (find_in(exit_[from], wanted.value) == nullptr) transfers_[from].push_back({position, wanted.value, true});
    }
  }

  const Function& function_;
  const Stage& stage_;
  const Loops& loops_;
  const Liveness& liveness_;
  const EvictionRules& rules_;
  NextUses uses_;
  BlockWalk walk_;
  ValueMap<std::vector<BlockId>> written_in_;
  BlockMap<int> peaks_;
  BlockMap<Residents> entry_;
  BlockMap<Residents> exit_;
  BlockMap<std::vector<Transfer>> transfers_;
};

}  // namespace

BlockMap<std::vector<Transfer>> choose_evictions(const Function& function, const Stage& stage, const Loops& loops,
                                                 const Liveness& liveness, const EvictionRules& rules) {
  return Evictor(function, stage, loops, liveness, rules).run();
}

}  // namespace gpusim::isa
