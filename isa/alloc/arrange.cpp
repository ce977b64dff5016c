// Tuples claim windows of registers, for before the instruction and for after it; other values then get out of the way.
#include "isa/alloc/arrange.hpp"

#include <limits>

#include "isa/support/rounding.hpp"

namespace gpusim::isa {
namespace {

// In moves. Leaving the plan tends to cost a move later, unless the register is one that the plan does not need.
constexpr double kOffPlan = 1.5;
constexpr double kIntoGap = 0.1;
constexpr double kImpossible = std::numeric_limits<double>::infinity();

class Arranger {
 public:
  Arranger(const Situation& situation, Method method)
      : s_(situation),
        method_(method),
        width_(std::min(static_cast<int>(situation.file.size()), situation.limit)),
        result_{RegisterFile(situation.file.size(), kNoValue),
                std::vector<int>(situation.demand.written.size(), kNoRegister)},
        overwritten_(width_) {}

  std::optional<Arrangement> run() {
    std::fill_n(overwritten_.begin(), std::min(s_.clobbered, width_), true);
    for (const Tuple& tuple : s_.demand.read) {
      if (tuple.is_fixed && !claim_read(tuple, 0)) return std::nullopt;
    }
    if (method_ == Method::Repack && s_.clobbered == 0 && !pack_tuples()) return std::nullopt;
    for (const Tuple* tuple : widest_first(s_.demand.read)) {
      if (tuple->values.size() == 1 || is_claimed(tuple->values[0])) continue;
      if (!claim_read(*tuple, cheapest(*tuple, [&](ValueId value, int index) { return cost_to_read(value, index); })))
        return std::nullopt;
    }
    for (const Tuple* tuple : widest_first(s_.demand.written)) {
      if (first_written(*tuple) != kNoRegister) continue;
      const int first =
          tuple->is_fixed ? 0 : cheapest(*tuple, [&](ValueId value, int index) { return cost_to_write(value, index); });
      if (!claim_written(*tuple, first)) return std::nullopt;
    }
    if (!place_others(false) || !place_others(true)) return std::nullopt;
    return std::move(result_);
  }

 private:
  static std::vector<const Tuple*> widest_first(const std::vector<Tuple>& tuples) {
    std::vector<const Tuple*> sorted;
    sorted.reserve(tuples.size());
    for (const Tuple& tuple : tuples) sorted.push_back(&tuple);
    std::ranges::stable_sort(sorted, std::greater{}, [](const Tuple* tuple) { return tuple->values.size(); });
    return sorted;
  }

  bool dies(ValueId value) const { return std::ranges::count(s_.dying, value) != 0; }
  bool survives(ValueId value) const { return value != kNoValue && !dies(value); }
  bool is_claimed(ValueId value) const { return std::ranges::find(result_.before, value) != result_.before.end(); }
  int& first_written(const Tuple& tuple) { return result_.first_written[&tuple - s_.demand.written.data()]; }
  bool lies_within(const Tuple& tuple, int first) const {
    return first != kNoRegister && first + std::ssize(tuple.values) <= width_;
  }

  bool claim_read(const Tuple& tuple, int first) {
    if (!lies_within(tuple, first)) return false;
    std::ranges::copy(tuple.values, result_.before.begin() + first);
    return true;
  }

  bool claim_written(const Tuple& tuple, int first) {
    if (!lies_within(tuple, first)) return false;
    first_written(tuple) = first;
    std::fill_n(overwritten_.begin() + first, tuple.values.size(), true);
    return true;
  }

  template <class Cost>
  int cheapest(const Tuple& tuple, const Cost& cost_of) const {
    int best = kNoRegister;
    double least = kImpossible;
    for (int first = 0; least > 0 && first + std::ssize(tuple.values) <= width_;
         first += s_.stage.alignment(tuple.values.size())) {
      double cost = 0;
      for (int i = 0; i < std::ssize(tuple.values) && cost < least; ++i) cost += cost_of(tuple.values[i], first + i);
      if (cost < least) best = first;
      least = std::min(least, cost);
    }
    return best;
  }

  double cost_off_plan(ValueId value, int index) const {
    if (s_.plan.registers[value] == index) return 0;
    const bool has_partners = s_.plan.in_tuple[value] && s_.plan.registers[value] != kNoRegister;
    const double cost = !has_partners && s_.plan.timeline.is_free(index, s_.lifetimes.of[value]) ? kIntoGap : kOffPlan;
    return method_ == Method::FollowPlan ? cost : cost / 16;
  }

  double cost_to_read(ValueId value, int index) const {
    if (result_.before[index] != kNoValue || (overwritten_[index] && !dies(value))) return kImpossible;
    if (s_.file[index] == value) return 0;
    return 1 + (s_.file[index] != kNoValue ? 1 : 0) + cost_off_plan(value, index) / 4;
  }

  double cost_to_write(ValueId value, int index) const {
    const ValueId claimant = result_.before[index];
    if (overwritten_[index] || survives(claimant)) return kImpossible;
    if (method_ == Method::Repack) return claimant != kNoValue ? 0 : survives(s_.file[index]) ? 2 : 1;
    return (claimant == kNoValue && survives(s_.file[index]) ? 1 : 0) + cost_off_plan(value, index);
  }

  // Results lie on top of the tuples that die, and the tuples that survive lie around them, widest first.
  bool pack_tuples() {
    std::vector<const Tuple*> ending;
    std::vector<const Tuple*> lasting;
    for (const Tuple* tuple : widest_first(s_.demand.read)) {
      if (tuple->values.size() == 1 || tuple->is_fixed) continue;
      (std::ranges::all_of(tuple->values, [&](ValueId value) { return dies(value); }) ? ending : lasting)
          .push_back(tuple);
    }
    int next = 0;
    bool fits = true;
    const auto append = [&](const Tuple& tuple, int& at, bool written) {
      at = round_up(at, s_.stage.alignment(tuple.values.size()));
      fits = fits && (written ? claim_written(tuple, at) : claim_read(tuple, at));
      at += static_cast<int>(tuple.values.size());
    };
    const auto narrow = std::ranges::find_if(lasting, [](const Tuple* tuple) { return tuple->values.size() < 4; });
    std::for_each(lasting.begin(), narrow, [&](const Tuple* tuple) { append(*tuple, next, false); });
    int written_end = next;
    for (const Tuple* tuple : ending) append(*tuple, next, false);
    for (const Tuple* tuple : widest_first(s_.demand.written)) {
      if (tuple->values.size() > 1 && !tuple->is_fixed) append(*tuple, written_end, true);
    }
    next = std::max(next, written_end);
    std::for_each(narrow, lasting.end(), [&](const Tuple* tuple) { append(*tuple, next, false); });
    return fits;
  }

  // Survivors choose first, since a dying value can also wait in a register that is about to be overwritten.
  bool place_others(bool dying) {
    const auto allowed = [&](int index) {
      return index < width_ && result_.before[index] == kNoValue && (dying || !overwritten_[index]);
    };
    std::vector<ValueId> displaced;
    for (int index = 0; index < std::ssize(s_.file); ++index) {
      const ValueId value = s_.file[index];
      if (value == kNoValue || dies(value) != dying || is_in_claimed_tuple(value)) continue;
      if (allowed(index)) {
        result_.before[index] = value;
      } else {
        displaced.push_back(value);
      }
    }
    return std::ranges::all_of(displaced, [&](ValueId value) {
      const Tuple alone{{value}};
      return claim_read(alone, cheapest(alone, [&](ValueId, int index) {
                          return allowed(index) ? (s_.file[index] != kNoValue ? 1 : 0) + cost_off_plan(value, index)
                                                : kImpossible;
                        }));
    });
  }

  bool is_in_claimed_tuple(ValueId value) const {
    return std::ranges::any_of(s_.demand.read, [&](const Tuple& tuple) {
      return (tuple.values.size() > 1 || tuple.is_fixed) && std::ranges::count(tuple.values, value) != 0;
    });
  }

  const Situation& s_;
  Method method_;
  int width_;
  Arrangement result_;
  std::vector<bool> overwritten_;
};

}  // namespace

std::optional<Arrangement> arrange(const Situation& situation, Method method) {
  return Arranger(situation, method).run();
}

}  // namespace gpusim::isa
