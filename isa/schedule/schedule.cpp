#include "isa/schedule/schedule.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include "isa/analysis/roles.hpp"
#include "isa/schedule/hide_latency.hpp"
#include "isa/schedule/low_pressure.hpp"

namespace gpusim::isa {
namespace {

// What an order costs, with the weightiest field first. Less is better.
struct OrderCost {
  int lost_waves = 0;
  long spilled = 0;  // registers over the budget, summed over positions
  int tuple_words = 0;
  int peak = 0;
  auto operator<=>(const OrderCost&) const = default;
};

// The waves that stay resident with that many vector registers in use.
using WavesAt = std::function<int(int)>;

Order source_order(const Region& region) {
  Order order(region.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

BankCounts peaks_of(const Region& region, const Order& order) {
  BankCounts peaks = region.live_in;
  for (const BankCounts& live : pressure_along(region, order))
    std::ranges::transform(peaks, live, peaks.begin(), std::ranges::max);
  return peaks;
}

// The words of wide results that are live where pressure is highest.
int tuple_words_at(const Region& region, const Order& order, std::size_t position) {
  std::vector<bool> done(region.nodes.size());
  for (std::size_t i = 0; i <= position; ++i) done[order[i]] = true;
  const auto is_live = [&](int value) {
    const RegionValue& written = region.values[value];
    return written.in_tuple &&
           (written.is_live_out || std::ranges::any_of(written.readers, [&](NodeId reader) { return !done[reader]; }));
  };
  int words = 0;
  for (std::size_t i = 0; i <= position; ++i)
    words += static_cast<int>(std::ranges::count_if(region.nodes[order[i]].writes, is_live));
  return words;
}

OrderCost pressure_of(const Region& region, const Order& order, const WavesAt& waves_at, int threshold) {
  OrderCost pressure{.peak = region.live_in[index_of(Bank::Vector)]};
  std::size_t worst = 0;
  const std::vector<BankCounts> live = pressure_along(region, order);
  for (std::size_t position = 0; position < live.size(); ++position) {
    const int vectors = live[position][index_of(Bank::Vector)];
    pressure.spilled += std::max(0, vectors - threshold);
    if (vectors > pressure.peak) worst = position;
    pressure.peak = std::max(pressure.peak, vectors);
  }
  pressure.lost_waves = -waves_at(std::min(pressure.peak, threshold));
  pressure.tuple_words = order.empty() ? 0 : tuple_words_at(region, order, worst);
  return pressure;
}

void reorder(Block& block, const Region& region, Order order) {
  const std::span<Instruction> code = std::span(block.instructions).subspan(region.first);
  // Along the cycles of the permutation, each instruction is moved once.
  for (NodeId start = 0; start < std::ssize(order); ++start) {
    if (order[start] == start) continue;
    Instruction first = std::move(code[start]);
    NodeId place = start;
    for (; order[place] != start; place = std::exchange(order[place], NodeId{place}))
      code[place] = std::move(code[order[place]]);
    code[place] = std::move(first);
    order[place] = place;
  }
}

}  // namespace

Scheduler::Scheduler(Function& function, const Target& target, const Mechanisms& mechanisms, const Budget& budget)
    : function_(function),
      target_(target),
      mechanisms_(mechanisms),
      budget_(budget),
      exit_budgets_(find_exit_budgets(function, budget.vectors)),
      liveness_(compute_liveness(function, any_value)),
      builder_(function, liveness_, target, mechanisms.habits),
      blocks_(function.blocks.size()) {}

int Scheduler::least_peak() {
  int peak = 0;
  for (const BlockId block : Prefetched(function_.blocks)) peak = std::max(peak, least_peak(block));
  return peak;
}

int Scheduler::waves_at(int vectors) {
  const auto [entry, is_new] = waves_.try_emplace(vectors);
  if (is_new) entry->second = expected_waves(target_, budget_, vectors + target_.unusable_vectors());
  return entry->second;
}

const Scheduler::Measured& Scheduler::measured(BlockId block) {
  std::optional<Measured>& known = blocks_[block];
  if (known) return *known;
  Region region = builder_.build(block);
  const int threshold = usable_vectors(target_, exit_budgets_[block]);
  const WavesAt waves = [&](int vectors) { return waves_at(vectors); };
  Order best = source_order(region);
  if (region.nodes.size() <= 2 || mechanisms_.schedule == SchedulePolicy::Source ||
      !mechanisms_.habits.reorders_to_fit) {
    const int peak = peaks_of(region, best)[index_of(Bank::Vector)];
    return known.emplace(Measured{std::move(region), std::move(best), peak});
  }
  OrderCost least = pressure_of(region, best, waves, threshold);
  const auto consider = [&](const Order& order) {
    if (order == best) return;
    const OrderCost pressure = pressure_of(region, order, waves, threshold);
    if (pressure < least) best = order;
    least = std::min(least, pressure);
  };
  const Order sunk = sink_to_uses(region, best);
  const Order raised = raise_last_uses(region, best);
  consider(sunk);
  consider(raised);
  // From the source order, these would only be found again.
  if (!std::ranges::is_sorted(sunk)) consider(raise_last_uses(region, sunk));
  if (!std::ranges::is_sorted(raised)) consider(sink_to_uses(region, raised));
  if (std::ranges::any_of(region.nodes, &Node::is_side_work)) {
    const Order deferred = defer_side_work(region);
    for (const Order& order : {deferred, raise_last_uses(region, deferred), sink_to_uses(region, deferred)})
      consider(order);
  }
  return known.emplace(Measured{std::move(region), std::move(best), least.peak});
}

void Scheduler::apply(const ScheduleLimits& limits) {
  if (mechanisms_.schedule == SchedulePolicy::Source) return;
  // No region can be built once an instruction has moved.
  for (const BlockId block : blocks_.ids()) measured(block);
  BankCounts registers = limits.registers;
  int& vectors = registers[index_of(Bank::Vector)];
  BlockMap<int> at_exit;
  for (const BlockId block : blocks_.ids()) {
    const Measured& own = measured(block);
    const Region& region = own.region;
    if (block != kEntryBlock) vectors = at_exit[std::ranges::min(function_.blocks[block].predecessors)];
    const std::span<const Outline> outlines = liveness_.occurrences.outlines(block);
    for (std::size_t at = 0; at < outlines.size(); ++at) {
      const Instruction& role = function_.blocks[block].instructions[at];
      if (outlines[at].opcode == Opcode::Role && sets_budget(role))
        vectors = static_cast<int>(role.sources[0].bits) - limits.role_reserve;
    }
    at_exit.push_back(vectors);
    if (region.nodes.size() < 2) continue;
    // At the cap, constants give up their registers to early loads, since the spiller will rematerialize them.
    if (limits.is_at_cap && mechanisms_.rematerialization) vectors += region.constants;
    const Order source = source_order(region);
    const BankCounts peaks = peaks_of(region, source);
    const bool source_fits =
        peaks[index_of(Bank::Vector)] <= vectors && peaks[index_of(Bank::Predicate)] <= region.predicates;
    const Order& base = source_fits ? source : own.leanest;
    const Order hiding = hide_latency(region, base, registers);
    const bool hides = hiding != base && estimate_cycles(region, hiding) < estimate_cycles(region, base);
    reorder(function_.blocks[block], region, hides ? hiding : base);
  }
}

}  // namespace gpusim::isa
