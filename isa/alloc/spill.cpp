#include "isa/alloc/spill.hpp"

#include "isa/alloc/holds.hpp"

namespace gpusim::isa {
namespace {

// The gaps that tuples can add to an instruction's demand.
constexpr int kTupleSlack = 8;

ValueMap<bool> find_recomputable(const Function& function, const Stage& stage, const Occurrences& occurrences) {
  ValueMap<bool> recomputable(function);
  if (!stage.mechanisms.rematerialization) return recomputable;
  FixedValueMap<bool> is_written(function);
  for_each_sighting(occurrences, [&](const Sighting& seen) {
    const bool has_source = seen.outline.has_lone_operands && !seen.read.empty();
    for (const Occurrence result : seen.written) {
      recomputable[result.value] = !std::exchange(is_written[result.value], true) && !has_source &&
                                   can_rematerialize(instruction_of(function, seen));
    }
  });
  return recomputable;
}

void find_partners(const Function& function, const Occurrences& occurrences, EvictionRules& rules) {
  for_each_sighting(occurrences, [&](const Sighting& seen) {
    if (seen.written.size() < 2) return;
    for (const Operand& pair : instruction_of(function, seen).results) {
      if (!pair.is_split_pair() || !rules.spilled_everywhere[pair.value()] || !rules.spilled_everywhere[pair.high()])
        continue;
      rules.partners[pair.value()] = pair.high();
      rules.partners[pair.high()] = pair.value();
    }
  });
}

}  // namespace

Spiller::Spiller(const Function& function, const Stage& stage, BankAnalyses& analyses)
    : function_(function),
      analyses_(analyses),
      liveness_(analyses.liveness()),
      pressure_(stage.with_temporaries(analyses.pressure(), function, liveness_.occurrences)),
      peak_(peak_of(pressure_)) {}

bool Spiller::surely_fits(const Stage& stage) const {
  if (stage.mechanisms.linear_scan || peak_ + (stage.has_tuples() ? kTupleSlack : 0) > stage.tightest_limit(function_))
    return false;
  return std::ranges::count(liveness_.occurrences.outlines(), Opcode::Call, &Outline::opcode) == 0;
}

// Values that are spilled everywhere may still leave too little room for reloads, so evictions are chosen in any case.
std::optional<Evictions> Spiller::choose(const Stage& stage) {
  if (surely_fits(stage)) return std::nullopt;
  if (!uses_) uses_.emplace(function_, stage.bank, analyses_.loops(), liveness_, stage.mechanisms.loop_weights);
  if (!rules_) {
    rules_ = {find_recomputable(function_, stage, liveness_.occurrences), ValueMap<bool>(function_),
              ValueMap<ValueId>(function_, kNoValue), find_pinned(function_, stage.pins)};
  }
  SpillFacts facts{analyses_.loops(), liveness_, pressure_, *uses_};
  EvictionRules rules = *rules_;
  if (stage.spill_policy != nullptr)
    facts.supplied = supplied_ ? &*supplied_ : &supplied_.emplace(function_, stage, facts, rules.recomputable);
  if (stage.mechanisms.linear_scan) {
    rules.spilled_everywhere = linear_scan_spills(function_, facts, stage.limit, rules.pinned);
  } else if (!stage.mechanisms.splitting && peak_ > stage.tightest_limit(function_)) {
    if (!cheapest_) cheapest_.emplace(function_, stage, facts, rules, analyses_.lifetimes());
    rules.spilled_everywhere = cheapest_->to_fit(stage.limit);
    find_partners(function_, liveness_.occurrences, rules);
  }
  BlockMap<std::vector<Transfer>> transfers = choose_evictions(function_, stage, facts, rules);
  if (std::ranges::all_of(transfers, &std::vector<Transfer>::empty)) return std::nullopt;
  return Evictions{std::move(rules), std::move(transfers)};
}

int spill(Function& function, const Stage& stage, BankAnalyses& analyses) {
  Spiller spiller(function, stage, analyses);
  if (const std::optional<Evictions> evictions = spiller.choose(stage))
    insert_spill_code(function, stage, *evictions, analyses.occurrences(), analyses);
  return spiller.peak();
}

}  // namespace gpusim::isa
