#include "isa/front/sass/counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "isa/front/sass/statement.hpp"
#include "isa/front/vendor/steps.hpp"
#include "isa/target/costs.hpp"

namespace gpusim::isa::sass {
namespace {

bool is_memory_unit(CostClass cost) { return cost >= CostClass::Global && cost <= CostClass::Texture; }
bool ends_straight_code(const ListedInstruction& one) {
  return one.imported.cost == CostClass::Branch && (!one.continues || one.instruction.opcode != Opcode::Branch);
}

bool is_convergence_barrier(const Operand& operand) {
  return operand.bank == Bank::Vector && operand.index >= kFirstBarrier;
}

struct PendingResult {
  Operand result;
  Operand guard;
  CostClass unit;
  unsigned counters;  // a wait for any of these covers it
};

}  // namespace

void extend_counters(Listing& listing) {
  std::map<CostClass, std::uint8_t> next_counter;
  for (auto one = listing.rbegin(); one != listing.rend(); ++one) {
    Imported& imported = one->imported;
    if (!one->continues) next_counter.clear();
    // The unit for mbarriers keeps no order with the loads from shared memory.
    const bool is_for_mbarrier = has_fact(one->instruction.opcode, Fact::Asynchronous);
    if (!is_memory_unit(imported.cost) || imported.writes.empty() || is_for_mbarrier) continue;
    if (imported.control.write_counter) next_counter[imported.cost] = *imported.control.write_counter;
    if (next_counter.contains(imported.cost)) imported.control.write_counter = next_counter[imported.cost];
  }
}

void find_unwaited_reads(Listing& listing) {
  std::vector<PendingResult> pending;
  for (ListedInstruction& one : listing) {
    Imported& imported = one.imported;
    const ControlFields& control = imported.control;
    const Operand& guard = one.instruction.guard;
    const unsigned waited = control.wait_mask | (control.partial_counter ? 1U << *control.partial_counter : 0);
    std::erase_if(pending,
                  [&](const PendingResult& result) { return one.has_label || (result.counters & waited) != 0; });
    for (const PendingResult& result : pending) {
      // Under two different guards, no lane need do both.
      const bool may_exclude = !result.guard.is_none() && result.guard != guard;
      if (may_exclude || std::ranges::count(imported.reads, result.result) == 0) continue;
      imported.unwaited = fmt::format("{}{}",
                                      result.result.bank == Bank::Vector   ? "R"
                                      : result.result.bank == Bank::Scalar ? "UR"
                                                                           : "P",
                                      result.result.index);
    }
    std::erase_if(pending, [&](const PendingResult& result) {
      return ends_straight_code(one) || std::ranges::count(imported.writes, result.result) != 0;
    });
    // Moves to and from convergence barriers stay in order among themselves.
    if (!control.write_counter || std::ranges::any_of(imported.writes, is_convergence_barrier)) continue;
    const unsigned counter = 1U << *control.write_counter;
    for (PendingResult& result : pending) result.counters |= result.unit == imported.cost ? counter : 0;
    for (const Operand& result : imported.writes) {
      // Whether an atomic was done is known once its address has been read, so a read counter may cover that.
      if (one.instruction.opcode == Opcode::Atomic && result.bank == Bank::Predicate) continue;
      pending.push_back({result, guard, imported.cost, counter});
    }
  }
}

}  // namespace gpusim::isa::sass
