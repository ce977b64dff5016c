// Tuples claim runs of registers, for before the instruction and for after it; other values are then moved aside.
#include "isa/alloc/arrange.hpp"

#include <limits>

#include "isa/support/rounding.hpp"

namespace gpusim::isa {
namespace {

// In moves. Leaving the plan tends to cost a move later, unless the register is one that the plan does not need.
constexpr double kOffPlan = 1.5;
constexpr double kIntoGap = 0.1;
// How much less the plan counts when the fewest moves are wanted, and for a source than for a result.
constexpr double kFewestMovesDiscount = 16;
constexpr double kSourceDiscount = 4;
// In moves: a wgmma's operand may be in flight, and takes the rest of its tuple with it.
constexpr double kWgmmaDisplacement = 64;
// Repacking puts surviving tuples of this many words ahead of all others, where alignment wastes nothing.
constexpr std::size_t kWideTuple = 4;
constexpr double kImpossible = std::numeric_limits<double>::infinity();

class Arranger {
 public:
  Arranger(const Situation& situation, Method method)
      : situation_(situation),
        method_(method),
        width_(std::min(static_cast<int>(situation.file.size()), situation.limit)),
        result_{RegisterFile(situation.file.size(), kNoValue),
                SmallVector<Register, 2>(situation.demand.written.size(), kNoRegister)},
        overwritten_(width_) {}

  std::optional<Arrangement> run() {
    std::fill_n(overwritten_.begin(), std::min(situation_.clobbered, width_), true);
    for (const Tuple& tuple : situation_.demand.read) {
      if (tuple.is_fixed && !claim_read(tuple, kFirstRegister)) return std::nullopt;
    }
    if (method_ == Method::Repack && !situation_.is_call && !pack_tuples()) return std::nullopt;
    for (const Tuple* tuple : widest_first(situation_.demand.read)) {
      if (tuple->values.size() == 1 || is_claimed(tuple->values[0])) continue;
      if (!claim_read(*tuple, cheapest(*tuple, [&](ValueId value, Register reg) { return cost_to_read(value, reg); })))
        return std::nullopt;
    }
    for (const Tuple* tuple : widest_first(situation_.demand.written)) {
      if (first_written(*tuple) != kNoRegister) continue;
      const Register first =
          tuple->is_fixed ? kFirstRegister
                          : cheapest(*tuple, [&](ValueId value, Register reg) { return cost_to_write(value, reg); });
      if (!claim_written(*tuple, first)) return std::nullopt;
    }
    if (!place_others(false) || !place_others(true)) return std::nullopt;
    return std::move(result_);
  }

 private:
  static SmallVector<const Tuple*, 4> widest_first(const Tuples& tuples) {
    SmallVector<const Tuple*, 4> sorted;
    const auto width = [](const Tuple* tuple) { return tuple->values.size(); };
    for (const Tuple& tuple : tuples)
      sorted.insert(std::ranges::upper_bound(sorted, width(&tuple), std::greater{}, width), &tuple);
    return sorted;
  }

  bool dies(ValueId value) const { return std::ranges::count(situation_.dying, value) != 0; }
  bool survives(ValueId value) const { return value != kNoValue && !dies(value); }
  bool is_claimed(ValueId value) const { return std::ranges::find(result_.before, value) != result_.before.end(); }
  Register& first_written(const Tuple& tuple) {
    return result_.first_written[&tuple - situation_.demand.written.data()];
  }
  bool lies_within(const Tuple& tuple, Register first) const {
    return first != kNoRegister && index_of(first) + std::ssize(tuple.values) <= width_;
  }

  bool claim_read(const Tuple& tuple, Register first) {
    if (!lies_within(tuple, first)) return false;
    std::ranges::copy(tuple.values, result_.before.begin() + index_of(first));
    return true;
  }

  bool claim_written(const Tuple& tuple, Register first) {
    if (!lies_within(tuple, first)) return false;
    first_written(tuple) = first;
    std::fill_n(overwritten_.begin() + index_of(first), tuple.values.size(), true);
    return true;
  }

  template <class Cost>
  Register cheapest(const Tuple& tuple, const Cost& cost_of) const {
    Register best = kNoRegister;
    double least = kImpossible;
    for (Register first = kFirstRegister; least > 0 && lies_within(tuple, first);
         first = first + situation_.stage.alignment(tuple.values.size())) {
      double cost = 0;
      for (int i = 0; i < std::ssize(tuple.values) && cost < least; ++i) cost += cost_of(tuple.values[i], first + i);
      if (cost < least) best = first;
      least = std::min(least, cost);
    }
    return best;
  }

  double cost_off_plan(ValueId value, Register reg) const {
    if (situation_.plan.registers[value] == reg) return 0;
    const bool has_partners = situation_.plan.in_tuple[value] && situation_.plan.registers[value] != kNoRegister;
    const double cost =
        !has_partners && situation_.plan.timeline.is_free(reg, situation_.lifetimes[value]) ? kIntoGap : kOffPlan;
    return method_ == Method::FollowPlan ? cost : cost / kFewestMovesDiscount;
  }

  double cost_to_displace(ValueId value) const {
    return value == kNoValue ? 0 : situation_.plan.in_wgmma[value] ? kWgmmaDisplacement : 1;
  }

  double cost_to_read(ValueId value, Register reg) const {
    if (result_.before[reg] != kNoValue || (overwritten_[reg] && !dies(value))) return kImpossible;
    if (situation_.file[reg] == value) return 0;
    return 1 + cost_to_displace(situation_.file[reg]) + cost_off_plan(value, reg) / kSourceDiscount;
  }

  double cost_to_write(ValueId value, Register reg) const {
    const ValueId claimant = result_.before[reg];
    if (overwritten_[reg] || survives(claimant)) return kImpossible;
    if (method_ == Method::Repack) return claimant != kNoValue ? 0 : survives(situation_.file[reg]) ? 2 : 1;
    return (claimant == kNoValue && survives(situation_.file[reg]) ? cost_to_displace(situation_.file[reg]) : 0) +
           cost_off_plan(value, reg);
  }

  // Results lie on top of the tuples that die, and the tuples that survive lie around them, widest first.
  // A sequence has no wide tuples, and only those that die may lie among its temporaries.
  bool pack_tuples() {
    std::vector<const Tuple*> ending;
    std::vector<const Tuple*> lasting;
    for (const Tuple* tuple : widest_first(situation_.demand.read)) {
      if (tuple->values.size() == 1 || tuple->is_fixed) continue;
      (std::ranges::all_of(tuple->values, [&](ValueId value) { return dies(value); }) ? ending : lasting)
          .push_back(tuple);
    }
    int next = 0;
    bool fits = true;
    const auto append = [&](const Tuple& tuple, int& at, bool written) {
      at = round_up(at, situation_.stage.alignment(tuple.values.size()));
      fits = fits && (written ? claim_written(tuple, Register{at}) : claim_read(tuple, Register{at}));
      at += static_cast<int>(tuple.values.size());
    };
    const auto narrow =
        std::ranges::find_if(lasting, [](const Tuple* tuple) { return tuple->values.size() < kWideTuple; });
    std::for_each(lasting.begin(), narrow, [&](const Tuple* tuple) { append(*tuple, next, false); });
    int written_end = std::max(next, situation_.clobbered);
    for (const Tuple* tuple : ending) append(*tuple, next, false);
    for (const Tuple* tuple : widest_first(situation_.demand.written)) {
      if (tuple->values.size() > 1 && !tuple->is_fixed) append(*tuple, written_end, true);
    }
    next = std::max(next, written_end);
    std::for_each(narrow, lasting.end(), [&](const Tuple* tuple) { append(*tuple, next, false); });
    return fits;
  }

  // Survivors choose first, since a dying value can also wait in a register that is about to be overwritten.
  bool place_others(bool dying) {
    const auto allowed = [&](Register reg) {
      return index_of(reg) < width_ && result_.before[reg] == kNoValue && (dying || !overwritten_[reg]);
    };
    std::vector<ValueId> displaced;
    for (const Register reg : situation_.file.ids()) {
      const ValueId value = situation_.file[reg];
      if (value == kNoValue || dies(value) != dying || is_in_claimed_tuple(value)) continue;
      if (allowed(reg)) {
        result_.before[reg] = value;
      } else {
        displaced.push_back(value);
      }
    }
    return std::ranges::all_of(displaced, [&](ValueId value) {
      const Tuple alone{{value}};
      return claim_read(alone, cheapest(alone, [&](ValueId, Register reg) {
                          return allowed(reg) ? (situation_.file[reg] != kNoValue ? 1 : 0) + cost_off_plan(value, reg)
                                              : kImpossible;
                        }));
    });
  }

  bool is_in_claimed_tuple(ValueId value) const {
    return std::ranges::any_of(situation_.demand.read, [&](const Tuple& tuple) {
      return (tuple.values.size() > 1 || tuple.is_fixed) && std::ranges::count(tuple.values, value) != 0;
    });
  }

  const Situation& situation_;
  Method method_;
  int width_;
  Arrangement result_;
  RegisterMap<bool> overwritten_;
};

}  // namespace

std::optional<Arrangement> arrange(const Situation& situation, Method method) {
  return Arranger(situation, method).run();
}

}  // namespace gpusim::isa
