// Wide bundles go first, then the rest in the order in which they start: without holes or tuples, that is optimal.
#include "isa/alloc/plan.hpp"

#include <algorithm>
#include <tuple>

#include "isa/alloc/bundles.hpp"
#include "isa/analysis/in_flight.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/prefetch.hpp"

namespace gpusim::isa {
namespace {

constexpr float kCopyWeight = 4;
// Taking over a dying source's register keeps a chain of updates in one place.
constexpr float kChainWeight = 0.25F;

// The two values are better in one register, or, with a negative weight, in different register banks.
struct Affinity {
  ValueId other;
  float weight;
};

class Planner {
 public:
  Planner(Function& function, const Stage& stage, Lifetimes& lifetimes, int peak)
      : function_(function),
        stage_(stage),
        lifetimes_(lifetimes),
        peak_(peak),

        bundles_(function, stage, lifetimes.of),
        affinities_(function),
        plan_{ValueMap<Register>(function, kNoRegister),
              ValueMap<bool>(function),
              {},
              stage.bank == Bank::Vector ? find_wgmma_operands(function) : ValueMap<bool>(function)} {}

  Plan run() {
    tie_tuples();
    find_constraints();
    for (const ValueId value : in_order()) place(bundles_.bundle_of(value));
    return std::move(plan_);
  }

 private:
  void tie_tuples() {
    for (const TupleSite& site : find_tuples(function_, stage_)) {
      const ValueList& values = site.tuple.values;
      const bool anchored = !site.tuple.is_fixed && bundles_.anchor(values[0], 0, values.size());
      for (int i = 0; i < std::ssize(values); ++i) {
        plan_.in_tuple[values[i]] = true;
        if (site.tuple.is_fixed) take(values[i], kFirstRegister + i);
        if (anchored) bundles_.tie(values[0], values[i], i);
      }
    }
  }

  void find_constraints() {
    const Loops loops(function_);
    Point point = 1;
    for (const BlockId block : Prefetched(function_.blocks)) {
      int limit = stage_.limit_at(block);
      std::span<const Occurrence> rest = lifetimes_.liveness.occurrences.in(block);
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        limit = stage_.limit_after(instruction, limit);
        for (Register reg{limit}; index_of(reg) < stage_.limit; reg = reg + 1)
          forbidden_.take(reg, {{point - 1, point + 1}});
        for (const Register reg : first_registers(stage_.destroyed_by(instruction)))
          forbidden_.take(reg, {{point, point + 1}});
        const std::span<const Occurrence> read = take_at(rest, point - 1);
        note_affinities(instruction, read, take_at(rest, point), static_cast<float>(loops.frequency(block)));
        point += 2;
      }
    }
  }

  void note_affinities(const Instruction& instruction, std::span<const Occurrence> read,
                       std::span<const Occurrence> written, float frequency) {
    const auto relate = [&](ValueId a, ValueId b, float weight) {
      affinities_[a].push_back({b, weight * frequency});
      affinities_[b].push_back({a, weight * frequency});
    };
    if (!written.empty() && read.size() == 1 && is_plain_move(instruction)) {
      if (stage_.mechanisms.coalescing) relate(written[0].value, read[0].value, kCopyWeight);
      return;
    }
    for (std::size_t end = read.size(); !written.empty() && end >= written.size(); end -= written.size()) {
      const ValueId source = read[end - written.size()].value;
      if (covers(lifetimes_.of[source], written[0].point)) continue;
      relate(written[0].value, source, kChainWeight);
      break;
    }
    if (stage_.register_banks == 1 || read.size() > 3) return;
    for (std::size_t i = 0; i < read.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) relate(read[i].value, read[j].value, -1);
    }
  }

  // A member of each bundle that is still to place.
  std::vector<ValueId> in_order() {
    std::vector<std::tuple<int, Point, ValueId>> keys;
    for (const ValueId value : value_ids(function_)) {
      if (lifetimes_.of[value].empty() || plan_.registers[value] != kNoRegister) continue;
      const Bundle& bundle = bundles_.bundle_of(value);
      if (bundle.members[0] != value) continue;
      Point start = ~Point{0};
      for (const Lifetime& cell : bundle.cells) start = cell.empty() ? start : std::min(start, cell[0].from);
      keys.emplace_back(-static_cast<int>(bundle.cells.size()), start, value);
    }
    std::ranges::sort(keys);
    std::vector<ValueId> order;
    order.reserve(keys.size());
    for (const auto& key : keys) order.push_back(std::get<ValueId>(key));
    return order;
  }

  bool fits(const Bundle& bundle, Register first) const {
    if (index_of(first) % bundle.alignment != bundle.phase ||
        index_of(first) + std::ssize(bundle.cells) > std::max(stage_.preferred, peak_))
      return false;
    for (int cell = 0; cell < std::ssize(bundle.cells); ++cell) {
      if (!plan_.timeline.is_free(first + cell, bundle.cells[cell]) ||
          !forbidden_.is_free(first + cell, bundle.cells[cell]))
        return false;
    }
    return true;
  }

  void place(const Bundle& bundle) {
    SmallVector<float, 4> by_bank(stage_.register_banks);
    SmallVector<std::pair<Register, float>, 8> preferences;
    for (const ValueId member : bundle.members) {
      for (const Affinity& affinity : affinities_[member]) {
        if (plan_.registers[affinity.other] == kNoRegister) continue;
        const Register first = plan_.registers[affinity.other] - bundles_.offset_of(member);
        if (first < kFirstRegister) continue;
        if (affinity.weight > 0) preferences.emplace_back(first, affinity.weight);
        if (affinity.weight < 0) by_bank[index_of(first) % by_bank.size()] += affinity.weight;
      }
    }
    Register best = kNoRegister;
    float best_score = 0;
    const auto consider = [&](Register first, float bonus) {
      const float score = bonus + by_bank[index_of(first) % by_bank.size()];
      if ((best != kNoRegister && score <= best_score) || !fits(bundle, first)) return;
      best = first;
      best_score = score;
    };
    for (const auto& [first, weight] : preferences) consider(first, weight);
    // No preference is worth a register more than the function needs anyway.
    const int needed = std::max(peak_, static_cast<int>(plan_.timeline.used()));
    for (int first = bundle.phase;
         first < std::max(stage_.preferred, peak_) &&
         (best == kNoRegister || (first + std::ssize(bundle.cells) <= needed && best_score < 0));
         first += bundle.alignment) {
      consider(Register{first}, 0);
    }
    if (best == kNoRegister) return;
    for (const ValueId member : bundle.members) take(member, best + bundles_.offset_of(member));
  }

  void take(ValueId value, Register reg) {
    plan_.registers[value] = reg;
    plan_.timeline.take(reg, lifetimes_.of[value]);
  }

  Function& function_;
  const Stage& stage_;
  Lifetimes& lifetimes_;
  int peak_;

  Bundles bundles_;
  ValueMap<SmallVector<Affinity, 3>> affinities_;
  Timeline forbidden_;  // by calls and by roles
  Plan plan_;
};

}  // namespace

Plan plan_registers(Function& function, const Stage& stage, Lifetimes& lifetimes, int peak) {
  return Planner(function, stage, lifetimes, peak).run();
}

}  // namespace gpusim::isa
