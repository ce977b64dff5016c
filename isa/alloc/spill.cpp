#include "isa/alloc/spill.hpp"

#include "isa/alloc/holds.hpp"

namespace gpusim::isa {
namespace {

// The gaps that tuples can add to an instruction's demand.
constexpr int kTupleSlack = 8;

ValueMap<bool> find_recomputable(const Function& function, const Stage& stage) {
  ValueMap<bool> recomputable(function);
  if (!stage.mechanisms.rematerialization) return recomputable;
  ValueMap<bool> is_written(function);
  for_each_instruction(function, [&](const Instruction& writer) {
    for_each_written(writer, [&](ValueId value) {
      recomputable[value] = !std::exchange(is_written[value], true) && can_rematerialize(writer);
    });
  });
  return recomputable;
}

void find_partners(const Function& function, EvictionRules& rules) {
  for_each_instruction(function, [&](const Instruction& writer) {
    for (const Operand& pair : writer.results) {
      if (!pair.is_value() || pair.high == kNoValue || !rules.spilled_everywhere[pair.value()] ||
          !rules.spilled_everywhere[pair.high])
        continue;
      rules.partners[pair.value()] = pair.high;
      rules.partners[pair.high] = pair.value();
    }
  });
}

}  // namespace

Spiller::Spiller(const Function& function, const Stage& stage)
    : function_(function),
      loops_(function),
      liveness_(compute_liveness(function, in_bank(function, stage.bank))),
      pressure_(stage.pressure(function, liveness_)),
      peak_(peak_of(pressure_)) {}

bool Spiller::surely_fits(const Stage& stage) const {
  if (stage.mechanisms.linear_scan || peak_ + (stage.has_tuples() ? kTupleSlack : 0) > stage.tightest_limit(function_))
    return false;
  return std::ranges::none_of(function_.blocks, [](const Block& block) {
    return std::ranges::count(block.instructions, Opcode::Call, &Instruction::opcode) != 0;
  });
}

// Values that are spilled everywhere may still leave too little room for reloads, so evictions are chosen in any case.
std::optional<Evictions> Spiller::choose(const Stage& stage) {
  if (surely_fits(stage)) return std::nullopt;
  if (!uses_) uses_.emplace(function_, stage.bank, loops_, liveness_, stage.mechanisms.loop_weights);
  if (!rules_) {
    rules_ = {find_recomputable(function_, stage), ValueMap<bool>(function_), ValueMap<ValueId>(function_, kNoValue),
              find_pinned(function_, stage.pins)};
  }
  SpillFacts facts{loops_, liveness_, pressure_, *uses_};
  EvictionRules rules = *rules_;
  if (stage.spill_policy != nullptr)
    facts.supplied = supplied_ ? &*supplied_ : &supplied_.emplace(function_, stage, facts, rules.recomputable);
  if (stage.mechanisms.linear_scan) {
    rules.spilled_everywhere = linear_scan_spills(function_, facts, stage.limit, rules.pinned);
  } else if (!stage.mechanisms.splitting && peak_ > stage.tightest_limit(function_)) {
    if (!cheapest_) cheapest_.emplace(function_, stage, facts, rules);
    rules.spilled_everywhere = cheapest_->to_fit(stage.limit);
    find_partners(function_, rules);
  }
  BlockMap<std::vector<Transfer>> transfers = choose_evictions(function_, stage, facts, rules);
  if (std::ranges::all_of(transfers, &std::vector<Transfer>::empty)) return std::nullopt;
  return Evictions{std::move(rules), std::move(transfers)};
}

int spill(Function& function, const Stage& stage) {
  Spiller spiller(function, stage);
  if (const std::optional<Evictions> evictions = spiller.choose(stage)) insert_spill_code(function, stage, *evictions);
  return spiller.peak();
}

}  // namespace gpusim::isa
