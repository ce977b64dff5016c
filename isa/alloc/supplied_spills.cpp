#include "isa/alloc/supplied_spills.hpp"

#include <algorithm>

namespace gpusim::isa {
namespace {

// Of the storage that a bank usually spills to; slots get their places only later.
CostClass reload_class(Bank bank) {
  if (bank == Bank::Vector) return CostClass::Global;
  return is_per_wave(bank) ? CostClass::Lane : CostClass::Move;
}

}  // namespace

SuppliedSpills::SuppliedSpills(const Function& function, const Stage& stage, const SpillFacts& facts,
                               const ValueMap<bool>& recomputable)
    : function_(function),
      policy_(*stage.spill_policy),
      bank_(stage.bank),
      lifetimes_(lifetimes_of(function, facts.liveness)),
      values_(function),
      reads_(function) {
  const CostTable& costs = *stage.costs;
  std::vector<double> pressure_before{0};  // summed over the instructions before each
  for (const BlockId block : function.blocks.ids()) {
    const std::vector<Instruction>& instructions = function.blocks[block].instructions;
    const auto depth = static_cast<std::uint32_t>(facts.loops.depth(block));
    loop_depths_.insert(loop_depths_.end(), instructions.size(), depth);
    for (std::size_t i = 0; i < instructions.size(); ++i)
      pressure_before.push_back(pressure_before.back() + facts.pressure[block][i]);
    for (const Occurrence occurrence : facts.liveness.occurrences.in(block)) {
      SpillCandidate& own = values_[occurrence.value];
      own.loop_depth = std::max(own.loop_depth, depth);
      ++(occurrence.is_write() ? own.writes : own.reads);
      (occurrence.is_write() ? own.weighted_writes : own.weighted_reads) += facts.loops.frequency(block);
      if (!occurrence.is_write()) {
        reads_[occurrence.value].push_back(occurrence.point);
      } else if (recomputable[occurrence.value]) {
        const Instruction& writer = instructions[facts.liveness.occurrences.position_of(occurrence, block)];
        own.reload_cycles = cost_of(costs, writer).latency;
      }
    }
  }
  for (const ValueId value : value_ids(function)) {
    SpillCandidate& own = values_[value];
    own.name = value_of(function, value).name;
    own.line = value_of(function, value).location.line;
    own.can_rematerialize = recomputable[value];
    if (!own.can_rematerialize) own.reload_cycles = costs[static_cast<std::size_t>(reload_class(bank_))].latency;
    for (const Span& span : lifetimes_[value])
      own.degree += pressure_before[(span.to + 1) / 2] - pressure_before[(span.from + 1) / 2];
  }
}

SpillCandidate SuppliedSpills::describe(ValueId value, Point at, Distance distance, bool is_stored) const {
  SpillCandidate candidate = values_[value];
  const Point end = lifetimes_[value].empty() ? at : lifetimes_[value].back().to;
  candidate.range_left = (std::max(end, at) - at) / 2;
  candidate.next_use = distance % kLoopExit;
  candidate.loop_exits = static_cast<std::uint32_t>(distance / kLoopExit);
  candidate.is_stored = is_stored;
  return candidate;
}

SpillCandidate SuppliedSpills::describe_range(std::span<const ValueId> values, Point at) const {
  SpillCandidate candidate = describe(values.front(), at, 0, false);
  const SmallVector<Point, 4>& reads = reads_[values.front()];
  const auto next = std::ranges::lower_bound(reads, at);
  // A value with no later read is live round a loop, whose end comes first.
  candidate.next_use = next == reads.end() ? candidate.range_left : (*next - at + 1) / 2;
  candidate.registers = static_cast<std::uint32_t>(values.size());
  return candidate;
}

std::size_t SuppliedSpills::ask(bool is_for_whole_range, std::span<const SpillCandidate> candidates,
                                std::size_t built_in, Point at, int limit) const {
  return policy_({.function = function_.name,
                  .bank = bank_,
                  .is_for_whole_range = is_for_whole_range,
                  .loop_depth = loop_depths_[at / 2],
                  .limit = static_cast<std::uint32_t>(limit),
                  .candidates = candidates,
                  .built_in = built_in});
}

}  // namespace gpusim::isa
