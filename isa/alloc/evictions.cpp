#include "isa/alloc/evictions.hpp"

#include <span>
#include <tuple>

#include "isa/alloc/supplied_spills.hpp"
#include "isa/ir/tuples.hpp"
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

// Finds values among sorted residents. They must be asked for in order.
class ResidentFinder {
 public:
  explicit ResidentFinder(const Residents& residents) : next_(residents.begin()), end_(residents.end()) {}

  const Resident* find(ValueId value) {
    while (next_ != end_ && next_->value < value) ++next_;
    return next_ != end_ && next_->value == value ? &*next_ : nullptr;
  }

 private:
  Residents::const_iterator next_;
  Residents::const_iterator end_;
};

using Uses = std::span<const Use>;

// Takes one block from the registers at its entry to those at its exit.
class BlockWalk {
 public:
  BlockWalk(const Function& function, const Stage& stage, const SpillFacts& facts, const EvictionRules& rules)
      : function_(function), stage_(stage), facts_(facts), rules_(rules), places_(function, kNotHeld) {}

  void run(BlockId block, const Residents& entry, std::vector<Transfer>& transfers, Residents& exit) {
    transfers_ = &transfers;
    transfers.clear();
    const std::span<const Outline> outlines = facts_.liveness.occurrences.outlines(block);
    const auto may_be_idle = [&](const Resident& resident) { return rules_.spilled_everywhere[resident.value]; };
    if (facts_.uses.in(block).empty() && std::ssize(entry) <= stage_.limit_at(block) &&
        std::ranges::none_of(outlines, &Outline::may_take_registers) && std::ranges::none_of(entry, may_be_idle)) {
      exit = entry;
      return;
    }
    last_position_ = outlines.size() - 1;
    position_ = 0;
    start_ = facts_.liveness.occurrences.start_of(block);
    enter(block, entry);
    limit_ = stage_.limit_at(block);
    Uses rest = facts_.uses.in(block);
    const auto take = [&](bool written) {
      const auto end = std::ranges::find_if(rest, [&](const Use& use) {
        return use.position != position_ || (use.kind == Use::Kind::Written) != written;
      });
      return Uses(std::exchange(rest, Uses(end, rest.end())).begin(), end);
    };
    for (const Outline& outline : outlines) {
      const Uses read = take(false);
      const Uses written = take(true);
      if (!outline.may_take_registers) {
        step(read, written, 0, 0);
        continue;
      }
      const Instruction& instruction = function_.blocks[block].instructions[position_];
      limit_ = stage_.limit_after(instruction, limit_);
      step(read, written, stage_.clobbered_by(instruction), stage_.temporaries_of(instruction));
    }
    leave(block, exit);
  }

 private:
  static constexpr int kNotHeld = -1;

  struct Held {
    Distance next;    // the position of its next read
    Distance weight;  // of that distance, in the choice of a victim
    ValueId value;
    bool is_clean;
  };

  void enter(BlockId block, const Residents& entry) {
    const LiveSet& live = facts_.liveness.in[block];
    const EntryDistances distances = facts_.uses.at_entry(block);
    std::size_t at = 0;
    for (const Resident& resident : entry) {
      while (live[at] != resident.value) ++at;
      note_idle(hold(resident.value, resident.is_clean, distances[at]));
    }
  }

  void leave(BlockId block, Residents& exit) {
    exit.clear();
    exit.reserve(held_.size());
    for (const ValueId value : facts_.liveness.out[block]) {
      const int place = std::exchange(places_[value], kNotHeld);
      if (place != kNotHeld) exit.push_back({value, held_[place].is_clean});
    }
    held_.clear();
  }

  bool is_held(ValueId value) const { return places_[value] != kNotHeld; }

  void step(Uses read, Uses written, int clobbered, int temporaries) {
    if (std::exchange(holds_idle_, false)) {
      const auto may_go = [&](const Held& held) { return is_idle(held); };
      while (const Held* idle = furthest_of(may_go)) evict_with_partner(*idle, may_go);
    }
    bring_in(read);
    for (const Use& use : read) {
      held_[places_[use.value]].next = use.next;
      if (use.next == kNever && use.kind != Use::Kind::Kept) release(use.value);
    }
    const auto is_not_kept = [&](const Held& held) {
      return std::ranges::none_of(
          read, [&](const Use& use) { return use.kind == Use::Kind::Kept && use.value == held.value; });
    };
    while (std::ssize(held_) + room_needed(read, written, clobbered, temporaries) > limit_) must_evict(is_not_kept);
    for (const Use& use : written) hold(use.value, false, use.next);
    ++position_;
    for (const Uses uses : {read, written}) {
      for (const Use& use : uses) {
        if (is_held(use.value)) settle(held_[places_[use.value]], use.kind == Use::Kind::Kept);
      }
    }
  }

  void settle(Held& operand, bool was_updated) {
    if (operand.next == kNever) return release(operand.value);
    if (was_updated) operand = {operand.next, weight_of(operand.value, false), operand.value, false};
    note_idle(operand);
  }

  // Linear scan reloads for every use. Otherwise a later use in this block shares the reload, while there is room.
  bool is_idle(const Held& held) const {
    return held.next > (stage_.mechanisms.linear_scan ? position_ : last_position_) &&
           rules_.spilled_everywhere[held.value];
  }

  void note_idle(const Held& held) { holds_idle_ |= is_idle(held); }

  void bring_in(Uses read) {
    ValueList missing;
    for (const Use& use : read) {
      if (!is_held(use.value)) missing.push_back(use.value);
    }
    while (std::ssize(held_) + std::ssize(missing) > limit_)
      must_evict([&](const Held& held) { return std::ranges::count(read, held.value, &Use::value) == 0; });
    for (const ValueId value : missing) {
      transfers_->push_back({position_, value, true});
      hold(value, true, position_);
    }
  }

  // The free registers that the results need. A source tuple that stays live in part leaves gaps, which a wide result
  // cannot use.
  int room_needed(Uses read, Uses written, int clobbered, int temporaries) const {
    auto words = static_cast<int>(written.size());
    if (temporaries != 0 || std::ranges::any_of(written, &Use::joined)) {
      for_each_tuple(read, [&](Uses tuple) {
        const auto gaps = std::ranges::count_if(tuple, [&](const Use& use) { return !is_held(use.value); });
        if (gaps != std::ssize(tuple)) words += static_cast<int>(gaps);
      });
    }
    return std::min(std::max(words + temporaries, clobbered), limit_);
  }

  Distance weight_of(ValueId value, bool is_clean) const {
    if (rules_.pinned[value]) return 0;
    if (rules_.recomputable[value] || rules_.spilled_everywhere[value]) return kCheapestWeight;
    return is_clean ? kCleanWeight : kDirtyWeight;
  }

  [[gnu::always_inline]] const Held& hold(ValueId value, bool is_clean, Distance next) {
    places_[value] = static_cast<int>(held_.size());
    return held_.emplace_back(Held{next, weight_of(value, is_clean), value, is_clean});
  }

  void release(ValueId value) {
    const int place = places_[held_.back().value] = places_[value];
    held_[place] = held_.back();
    held_.pop_back();
    places_[value] = kNotHeld;
  }

  template <class May>
  const Held* furthest_of(const May& may_go) const {
    const Held* victim = nullptr;
    Distance furthest = -1;
    for (const Held& held : held_) {
      const Distance score = (held.next - position_) * held.weight;
      if (score <= furthest || !may_go(held)) continue;
      victim = &held;
      furthest = score;
    }
    return victim;
  }

  // Pinned values are no candidates, so `furthest` must not be one.
  template <class May>
  const Held* ask_for_victim(const Held& furthest, const May& may_go) const {
    const Point at = start_ + 2 * position_;
    std::vector<const Held*> victims;
    std::vector<SpillCandidate> shown;
    for (const Held& held : held_) {
      if (rules_.pinned[held.value] || !may_go(held)) continue;
      victims.push_back(&held);
      shown.push_back(facts_.supplied->describe(held.value, at, held.next - position_, held.is_clean));
    }
    const auto built_in = static_cast<std::size_t>(std::ranges::find(victims, &furthest) - victims.begin());
    return victims[facts_.supplied->choose_eviction(shown, built_in, at, limit_)];
  }

  template <class May>
  void evict_with_partner(const Held& victim, const May& may_go) {
    const ValueId partner = rules_.partners[victim.value];
    evict(victim);
    if (partner != kNoValue && is_held(partner) && may_go(held_[places_[partner]])) evict(held_[places_[partner]]);
  }

  void evict(const Held& victim) {
    if (!victim.is_clean) transfers_->push_back({position_, victim.value, false});
    release(victim.value);
  }

  template <class May>
  void must_evict(const May& may_go) {
    const Held* victim = furthest_of(may_go);
    if (victim == nullptr) throw InternalError("an instruction needs more registers than the budget that was checked");
    if (facts_.supplied != nullptr && !rules_.pinned[victim->value]) victim = ask_for_victim(*victim, may_go);
    evict_with_partner(*victim, may_go);
  }

  const Function& function_;
  const Stage& stage_;
  const SpillFacts& facts_;
  const EvictionRules& rules_;
  std::vector<Held> held_;
  FixedValueMap<int> places_;  // in held_
  int limit_ = 0;
  bool holds_idle_ = false;
  std::vector<Transfer>* transfers_ = nullptr;
  Point start_ = 0;  // of the block
  std::uint32_t position_ = 0;
  std::uint32_t last_position_ = 0;
};

// Chooses what each block finds in registers, and adds transfers on the edges that bring something else.
class Evictor {
 public:
  Evictor(const Function& function, const Stage& stage, const SpillFacts& facts, const EvictionRules& rules)
      : function_(function),
        stage_(stage),
        loops_(facts.loops),
        liveness_(facts.liveness),
        pressure_(facts.pressure),
        rules_(rules),
        uses_(facts.uses),
        supplied_(facts.supplied),
        walk_(function, stage, facts, rules),
        peaks_(function.blocks.size()),
        entry_(function.blocks.size()),
        exit_(function.blocks.size()),
        transfers_(function.blocks.size()) {}

  BlockMap<std::vector<Transfer>> run() {
    measure_blocks();
    walk_range(kEntryBlock, function_.blocks.end_id());
    for (const BlockId block : function_.blocks.ids()) {
      const EdgeList& predecessors = function_.blocks[block].predecessors;
      for (std::size_t i = 0; predecessors.size() > 1 && i < predecessors.size(); ++i)
        reconcile_edge(predecessors[i], block);
    }
    return std::move(transfers_);
  }

 private:
  void measure_blocks() {
    std::vector<std::pair<ValueId, BlockId>> writes;
    for (const BlockId block : function_.blocks.ids()) {
      if (loops_.depth(block) == 0) continue;
      const std::span<const int> live = pressure_[block];
      int& peak = peaks_[block] = std::ranges::max(live);
      const std::span<const Outline> outlines = liveness_.occurrences.outlines(block);
      for (std::size_t at = 0; at < outlines.size(); ++at) {
        if (outlines[at].may_take_registers)
          peak = std::max(peak, live[at + 1] + stage_.clobbered_by(function_.blocks[block].instructions[at]));
      }
      for (const Occurrence occurrence : liveness_.occurrences.in(block)) {
        if (occurrence.is_write()) writes.emplace_back(occurrence.value, block);
      }
    }
    written_in_ = {function_.values.size(), writes};
  }

  void walk_range(BlockId first, BlockId end) {
    for (BlockId block = first; block < end; block = next_block(block)) {
      const Loop* loop = loops_.headed_by(block);
      if (loop == nullptr) {
        if (!continue_into(block)) walk(block, join_entry(block));
        continue;
      }
      walk_loop(*loop, loop_entry(*loop));
      // What one iteration leaves in registers is what the next is best started with.
      const Residents& left = exit_[loop->latch];
      if (loop->depth <= kDeepestRetry &&
          !std::ranges::equal(left, entry_[block], {}, &Resident::value, &Resident::value)) {
        std::vector<ValueId> settled(left.size());
        std::ranges::transform(left, settled.begin(), &Resident::value);
        walk_loop(*loop, settled);
      }
      block = loop->latch;
    }
  }

  void walk_loop(const Loop& loop, const std::vector<ValueId>& held) {
    walk(loop.header, held);
    walk_range(next_block(loop.header), next_block(loop.latch));
  }

  // Walks a block with the registers that its only predecessor leaves, unless it has others or the limit shrinks.
  bool continue_into(BlockId block) {
    const EdgeList& predecessors = function_.blocks[block].predecessors;
    if (predecessors.size() != 1 || std::ssize(exit_[predecessors[0]]) > stage_.limit_at(block)) return false;
    Residents& entry = continued_ = exit_[predecessors[0]];
    const auto drop = [&](ValueId dead) {
      const auto held = std::ranges::lower_bound(entry, dead, {}, &Resident::value);
      if (held != entry.end() && held->value == dead) entry.erase(held);
    };
    for_each_difference(liveness_.out[predecessors[0]], liveness_.in[block], drop, [](ValueId) {});
    walk_.run(block, entry, transfers_[block], exit_[block]);
    return true;
  }

  // `held` is sorted.
  void walk(BlockId block, const std::vector<ValueId>& held) {
    Residents& entry = entry_[block];
    entry.resize(held.size());
    std::ranges::transform(held, entry.begin(), [](ValueId value) { return Resident{value, true}; });
    for (const BlockId from : function_.blocks[block].predecessors) {
      ResidentFinder arriving(exit_[from]);
      for (Resident& resident : entry) {
        if (from < block) {
          const Resident* found = arriving.find(resident.value);
          resident.is_clean &= found == nullptr || found->is_clean;
        } else if (resident.is_clean) {
          resident.is_clean = !is_written_between(block, from, resident.value);
        }
      }
    }
    walk_.run(block, entry, transfers_[block], exit_[block]);
  }

  bool is_written_between(BlockId first, BlockId last, ValueId value) const {
    const std::span<const BlockId> blocks = written_in_[value];
    const auto write = std::ranges::lower_bound(blocks, first);
    return write != blocks.end() && *write <= last;
  }

  // A value stays if it is in a register on most incoming edges, by frequency.
  std::vector<ValueId> join_entry(BlockId block) const {
    const LiveSet& live = liveness_.in[block];
    SmallVector<std::pair<ResidentFinder, double>, 2> edges;
    for (const BlockId from : function_.blocks[block].predecessors)
      edges.push_back({ResidentFinder(exit_[from]), loops_.frequency(from)});
    const EntryDistances distances = uses_.at_entry(block);
    std::vector<std::tuple<double, Distance, ValueId>> ranked;
    ranked.reserve(live.size());
    for (std::size_t i = 0; i < live.size(); ++i) {
      const ValueId value = live[i];
      double present = 0;
      double absent = 0;
      for (auto& [arriving, frequency] : edges) (arriving.find(value) != nullptr ? present : absent) += frequency;
      if (rules_.pinned[value] && present != 0) {
        ranked.emplace_back(-1, 0, value);
      } else if (absent == 0 || (present > absent && !rules_.spilled_everywhere[value])) {
        ranked.emplace_back(absent, distances[i], value);
      }
    }
    const int limit = stage_.limit_at(block);
    const bool overflows = std::ssize(ranked) > limit;
    if (overflows) std::ranges::sort(ranked);
    std::vector<ValueId> held(ranked.size());
    std::ranges::transform(ranked, held.begin(), [](const auto& entry) { return std::get<ValueId>(entry); });
    if (!overflows) return held;
    keep_at_entry(block, held, limit);
    std::ranges::sort(held);
    return held;
  }

  // Cuts a list of values that are live into the block, the most wanted first, to at most `count`.
  void keep_at_entry(BlockId block, std::vector<ValueId>& values, std::ptrdiff_t count) const {
    const LiveSet& live = liveness_.in[block];
    const Point at = liveness_.occurrences.start_of(block);
    while (supplied_ != nullptr && count > 0 && std::ssize(values) > count && !rules_.pinned[values.back()]) {
      // Pinned values come first, and are no candidates.
      const auto first = std::ranges::find_if(values, [&](ValueId value) { return !rules_.pinned[value]; });
      std::vector<SpillCandidate> shown;
      for (const ValueId value : std::span(first, values.end())) {
        const Distance distance = uses_.at_entry(block)[std::ranges::lower_bound(live, value) - live.begin()];
        shown.push_back(supplied_->describe(value, at, distance, false));
      }
      const std::size_t chosen = supplied_->choose_eviction(shown, shown.size() - 1, at, stage_.limit_at(block));
      values.erase(first + static_cast<std::ptrdiff_t>(chosen));
    }
    values.resize(std::clamp<std::ptrdiff_t>(count, 0, std::ssize(values)));
  }

  // What the loop reads comes first. A value that only passes through stays if the loop never needs its register.
  std::vector<ValueId> loop_entry(const Loop& loop) const {
    const LiveSet live = liveness_.in[loop.header];
    const EntryDistances distances = uses_.at_entry(loop.header);
    using Ranked = std::vector<std::pair<Distance, ValueId>>;
    Ranked read, passers;
    read.reserve(live.size());
    passers.reserve(live.size());
    std::ptrdiff_t passing = 0;
    ResidentFinder arriving(exit_[loop.preheader()]);
    for (std::size_t i = 0; i < live.size(); ++i) {
      const Distance distance = rules_.pinned[live[i]] ? -1 : distances[i];
      passing += distance >= kLoopExit ? 1 : 0;
      if (rules_.spilled_everywhere[live[i]]) continue;
      if (distance < kLoopExit) {
        read.emplace_back(distance, live[i]);
      } else if (arriving.find(live[i]) != nullptr) {
        passers.emplace_back(distance, live[i]);
      }
    }
    int peak = 0;
    for (const BlockId block : loop.blocks()) peak = std::max(peak, peaks_[block]);
    const auto nearest = [&](Ranked& ranked, std::ptrdiff_t count) {
      const bool overflows = std::ssize(ranked) > count;
      if (overflows) std::ranges::sort(ranked);
      std::vector<ValueId> values(ranked.size());
      std::ranges::transform(ranked, values.begin(), &Ranked::value_type::second);
      if (!overflows) return values;
      keep_at_entry(loop.header, values, count);
      std::ranges::sort(values);
      return values;
    };
    const int limit = stage_.limit_at(loop.header);
    const std::vector<ValueId> needed = nearest(read, limit);
    const std::vector<ValueId> kept = nearest(passers, limit - std::max(peak - passing, std::ssize(needed)));
    std::vector<ValueId> held(needed.size() + kept.size());
    std::ranges::merge(needed, kept, held.begin());
    return held;
  }

  void reconcile_edge(BlockId from, BlockId to) {
    const auto position = static_cast<std::uint32_t>(function_.blocks[from].instructions.size() - 1);
    ResidentFinder expected(entry_[to]);
    ResidentFinder arriving(exit_[from]);
    for (const Resident& resident : exit_[from]) {
      const Resident* wanted = expected.find(resident.value);
      if (!resident.is_clean && (wanted == nullptr || wanted->is_clean))
        transfers_[from].push_back({position, resident.value, false});
    }
    for (const Resident& wanted : entry_[to]) {
      if (arriving.find(wanted.value) == nullptr) transfers_[from].push_back({position, wanted.value, true});
    }
  }

  const Function& function_;
  const Stage& stage_;
  const Loops& loops_;
  const Liveness& liveness_;
  const Pressure& pressure_;
  const EvictionRules& rules_;
  const NextUses& uses_;
  const SuppliedSpills* supplied_;
  BlockWalk walk_;
  FlatLists<ValueId, BlockId> written_in_;  // only blocks in loops
  BlockMap<int> peaks_;
  BlockMap<Residents> entry_;  // of the blocks that do not just continue another
  Residents continued_;        // the entry of one that does
  BlockMap<Residents> exit_;
  BlockMap<std::vector<Transfer>> transfers_;
};

}  // namespace

BlockMap<std::vector<Transfer>> choose_evictions(const Function& function, const Stage& stage, const SpillFacts& facts,
                                                 const EvictionRules& rules) {
  return Evictor(function, stage, facts, rules).run();
}

}  // namespace gpusim::isa
