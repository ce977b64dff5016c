// Wide bundles go first, then the rest in the order in which they start: without holes or tuples, that is optimal.
#include "isa/alloc/plan.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "isa/alloc/bundles.hpp"
#include "isa/analysis/in_flight.hpp"
#include "isa/support/flat_lists.hpp"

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

// What is placed at once: a bundle, or a value that is in no tuple.
struct Claim {
  std::span<const ValueId> members;
  std::span<const Lifetime> cells;
  int alignment = 1;
  int phase = 0;
};

class Planner {
 public:
  Planner(Function& function, const Stage& stage, BankAnalyses& analyses, int peak)
      : function_(function),
        stage_(stage),
        analyses_(analyses),
        lifetimes_(analyses.lifetimes()),
        peak_(peak),
        bundles_(function, stage, lifetimes_),
        plan_{ValueMap<Register>(function, kNoRegister),
              ValueMap<bool>(function),
              {},
              stage.bank == Bank::Vector && has_wgmma(analyses.occurrences()) ? find_wgmma_operands(function)
                                                                              : ValueMap<bool>(function)} {}

  Plan run() {
    tie_tuples();
    find_constraints();
    find_affinities();
    for (const ValueId& value : in_order()) place(claim_of(value));
    return std::move(plan_);
  }

 private:
  void tie_tuples() {
    for (const TupleSite& site : find_tuples(function_, stage_, analyses_)) {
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
    const Occurrences& occurrences = analyses_.occurrences();
    if (stage_.entry_limits.empty() && std::ranges::none_of(occurrences.outlines(), &Outline::may_take_registers))
      return;
    for (const BlockId block : function_.blocks.ids()) {
      int limit = stage_.limit_at(block);
      Point point = occurrences.start_of(block) + 1;
      std::size_t position = 0;
      for (const Outline& outline : occurrences.outlines(block)) {
        if (outline.may_take_registers) {
          const Instruction& instruction = function_.blocks[block].instructions[position];
          limit = stage_.limit_after(instruction, limit);
          for (const Register reg : first_registers(stage_.destroyed_by(instruction)))
            forbidden_.take(reg, {{point, point + 1}});
        }
        for (Register reg{limit}; index_of(reg) < stage_.limit; reg = reg + 1)
          forbidden_.take(reg, {{point - 1, point + 1}});
        point += 2;
        ++position;
      }
    }
  }

  void find_affinities() {
    const Occurrences& occurrences = analyses_.occurrences();
    std::vector<std::pair<ValueId, Affinity>> found;
    found.reserve(2 * occurrences.all().size());
    for_each_sighting(occurrences, [&](const Sighting& seen) {
      const auto frequency = static_cast<float>(analyses_.loops().frequency(seen.block));
      for_each_affinity(seen, [&](ValueId a, ValueId b, float weight) {
        found.emplace_back(a, Affinity{b, weight * frequency});
        found.emplace_back(b, Affinity{a, weight * frequency});
      });
    });
    affinities_ = {function_.values.size(), found};
  }

  template <class Relate>
  void for_each_affinity(const Sighting& seen, const Relate& relate) const {
    const std::span<const Occurrence> read = seen.read;
    const std::span<const Occurrence> written = seen.written;
    if (!written.empty() && read.size() == 1 && seen.outline.is_plain_move) {
      if (stage_.mechanisms.coalescing) relate(written[0].value, read[0].value, kCopyWeight);
      return;
    }
    for (std::size_t end = read.size(); !written.empty() && end >= written.size(); end -= written.size()) {
      const ValueId source = read[end - written.size()].value;
      if (covers(lifetimes_[source], written[0].point)) continue;
      relate(written[0].value, source, kChainWeight);
      break;
    }
    if (stage_.register_banks == 1 || read.size() > 3) return;
    for (std::size_t i = 0; i < read.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) relate(read[i].value, read[j].value, -1);
    }
  }

  // It refers to `value`.
  Claim claim_of(const ValueId& value) {
    if (!bundles_.is_tied(value)) return {{&value, 1}, {&lifetimes_[value], 1}};
    const Bundle& bundle = bundles_.bundle_of(value);
    return {{bundle.members.data(), bundle.members.size()},
            {bundle.cells.data(), bundle.cells.size()},
            bundle.alignment,
            bundle.phase};
  }

  // A member of each claim that is still to place.
  std::vector<ValueId> in_order() {
    std::vector<std::pair<Point, ValueId>> starts;
    for (const ValueId value : value_ids(function_)) {
      if (lifetimes_[value].empty() || plan_.registers[value] != kNoRegister) continue;
      const Claim claim = claim_of(value);
      if (claim.members[0] != value) continue;
      Point start = ~Point{0};
      for (const Lifetime& cell : claim.cells) start = cell.empty() ? start : std::min(start, cell[0].from);
      starts.emplace_back(start, value);
    }
    const FlatLists<Point, ValueId> by_start(2 * analyses_.occurrences().outlines().size(), starts);
    std::map<std::size_t, std::vector<ValueId>, std::greater<>> by_width;
    for (const ValueId& value : by_start.all()) by_width[claim_of(value).cells.size()].push_back(value);
    std::vector<ValueId> order;
    for (const auto& [width, alike] : by_width) order.insert(order.end(), alike.begin(), alike.end());
    return order;
  }

  bool fits(const Claim& claim, Register first) const {
    if (index_of(first) % claim.alignment != claim.phase ||
        index_of(first) + std::ssize(claim.cells) > std::max(stage_.preferred, peak_))
      return false;
    for (int cell = 0; cell < std::ssize(claim.cells); ++cell) {
      if (!plan_.timeline.is_free(first + cell, claim.cells[cell]) ||
          !forbidden_.is_free(first + cell, claim.cells[cell]))
        return false;
    }
    return true;
  }

  void place(const Claim& claim) {
    SmallVector<float, 4> by_bank(stage_.register_banks);
    SmallVector<std::pair<Register, float>, 8> preferences;
    for (const ValueId member : claim.members) {
      for (const Affinity& affinity : affinities_[member]) {
        if (plan_.registers[affinity.other] == kNoRegister) continue;
        const Register first = plan_.registers[affinity.other] - bundles_.offset_of(member);
        if (first < kFirstRegister) continue;
        if (affinity.weight > 0) preferences.push_back({first, affinity.weight});
        if (affinity.weight < 0) by_bank[index_of(first) % by_bank.size()] += affinity.weight;
      }
    }
    Register best = kNoRegister;
    float best_score = 0;
    const auto consider = [&](Register first, float bonus) {
      const float score = bonus + by_bank[index_of(first) % by_bank.size()];
      if ((best != kNoRegister && score <= best_score) || !fits(claim, first)) return;
      best = first;
      best_score = score;
    };
    for (const auto& [first, weight] : preferences) consider(first, weight);
    // No preference is worth a register more than the function needs anyway.
    const int needed = std::max(peak_, static_cast<int>(plan_.timeline.used()));
    const Lifetime& start = claim.cells[0];
    const int limit = std::max(stage_.preferred, peak_);
    const int last_needed = needed - static_cast<int>(claim.cells.size());
    for (int first = claim.phase; first < limit && (best == kNoRegister || (first <= last_needed && best_score < 0));
         first += claim.alignment) {
      // Most registers that will not do are taken where the claim starts.
      if (start.empty() || !plan_.timeline.is_taken_at(Register{first}, start.front().from))
        consider(Register{first}, 0);
    }
    if (best == kNoRegister) return;
    for (const ValueId member : claim.members) take(member, best + bundles_.offset_of(member));
  }

  void take(ValueId value, Register reg) {
    plan_.registers[value] = reg;
    plan_.timeline.take(reg, lifetimes_[value]);
  }

  Function& function_;
  const Stage& stage_;
  BankAnalyses& analyses_;
  ValueMap<Lifetime>& lifetimes_;
  int peak_;

  Bundles bundles_;
  FlatLists<ValueId, Affinity> affinities_;
  Timeline forbidden_;  // by calls and by roles
  Plan plan_;
};

}  // namespace

Plan plan_registers(Function& function, const Stage& stage, BankAnalyses& analyses, int peak) {
  return Planner(function, stage, analyses, peak).run();
}

}  // namespace gpusim::isa
